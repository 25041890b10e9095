import csv
import io
import subprocess
import sys
import zipfile

import numpy as np
import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from knn_lab.data.tables import (
    MAX_BYTES,
    MAX_CLASSES,
    MAX_COLUMNS,
    MAX_FILE_COLUMNS,
    MAX_ROWS,
    choose_table,
    read_sheet,
    read_table,
    write_csv,
)

CLEAN = "width,height,kind\n1.5,-2,pear\n2.25,4,plum\n3,1250.5,pear\n4.5,8,plum\n5,9,pear\n"
X = [[1.5, -2], [2.25, 4], [3, 1250.5], [4.5, 8], [5, 9]]
Y = ["pear", "plum", "pear", "plum", "pear"]
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")
quick = settings(derandomize=True, deadline=None, max_examples=150, database=None)


def read(content, **options):
    return read_table(io.BytesIO(content.encode() if isinstance(content, str) else content), **options)


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    out = io.BytesIO()
    book.save(out)
    return out.getvalue()


def noted(table, text):
    return any(text in note for note in table.notes)


FRUIT = [["width", "height", "kind"], *([*row, label] for row, label in zip(X, Y, strict=True))]
SAME = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "aligned": CLEAN.replace(",", "   ").replace("\n", " \n "),
    "tabs and spaces": CLEAN.replace(",", "\t", 5).replace(",", " "),
    "space after comma": CLEAN.replace(",", ", "),
    "decimal commas": EUROPEAN,
    "spaces and decimal commas": EUROPEAN.replace(";", " "),
    "thousands points": EUROPEAN.replace("1250", "1.250"),
    "thousands spaces": EUROPEAN.replace("1250", "1\u00a0250"),
    "thousands commas": CLEAN.replace("1250.5", '"$1,250.50"'),
    "minus sign": CLEAN.replace("-", "−"),
    "brackets": CLEAN.replace("-2", "(2)"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "bom": CLEAN.encode("utf-8-sig"),
    "empty rows": CLEAN.replace("plum\n", "plum\n\n  \n,,\n"),
    "empty columns": CLEAN.replace("\n", ",,,\n"),
    "longer header": CLEAN.replace("kind", "kind,"),
    "title": "Fruit,,\n" + CLEAN,
    "title above spaces": "Fruit from our own garden\n" + CLEAN.replace(",", " "),
    "details": "Exported by,Ana\nRows,5\n\n" + CLEAN,
    "sep line": "sep=;\n" + EUROPEAN,
    "group names": "size,size,other\n" + CLEAN,
    "units": CLEAN.replace("kind\n", "kind\ncm,cm,\n"),
    "total": CLEAN + "Total,1269.5,\n",
    "fence": f"```csv\n{CLEAN}```\n",
    "letter case": CLEAN.replace("9,pear", "9, Pear."),
    "pandas index": "".join(f"{n - 1 if n else ''},{line}\n" for n, line in enumerate(CLEAN.split())),
    "R row names": "".join(f"{n or ''} {line.replace(',', ' ')}\n" for n, line in enumerate(CLEAN.split())),
    "workbook": workbook(fruit=FRUIT),
    "workbook with notes": workbook(notes=[["Read me"]], fruit=[["Fruit"], [], *([None, *r] for r in FRUIT)]),
}


@pytest.mark.parametrize("form", SAME)
def test_a_file_as_people_save_it_reads_like_the_clean_one(form):
    table = read(SAME[form])
    assert (table.X.tolist(), table.y.tolist()) == (X, Y)
    assert table.feature_names == table.columns == ["width", "height"]
    assert (table.target_name, table.task, table.X.dtype) == ("kind", "classification", np.float64)


def test_paths_and_text_files(tmp_path):
    path = tmp_path / "fruit.csv"
    path.write_text(CLEAN)
    for source in (path, str(path), io.StringIO(CLEAN)):
        assert read_table(source).X.tolist() == X
    for source, cause in [
        (tmp_path / "none.csv", "cannot be read"),
        (tmp_path, "cannot be read"),
        (3, "path"),
    ]:
        with pytest.raises(ValueError, match=cause):
            read_table(source)


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("1,2,A\n3,4,B\n5,6,B\n", 3),
        ("0 A\n5 C\n10 B", 3),
        ("5,4 3,7 A\n4,8 3,4 B\n", 2),
        ("NA,2,A\n3,4,B\n5,6,B\n", 2),
        ("0,1,2\n5.5,3,0\n6.5,4,1\n", 2),
        ("0,1,target\n5.5,3,A\n6.5,4,B\n", 2),
        ("town,2019,2020,2021\nA,5,6,7\nB,1,3,2\n", 2),
        ("red,big,yes\nred,small,no\nblue,big,yes\n", 3),
        ("colour,size,buy\nred,small,no\nblue,big,yes\n", 2),
    ],
)
def test_a_header_is_told_from_data(text, rows):
    assert len(read(text).y) == rows


def test_the_header_option_decides():
    assert read("10,20\n1,2\n3,5\n", header=True).feature_names == ["10"]
    assert len(read("red,yes\nblue,no\nblue,no\n", header=False).y) == 3


def test_names_are_unique_and_the_preview_shows_the_first_rows():
    sheet = read_sheet(b"a,a,,class\n1,2,3,x\n4,5,6,y\n")
    assert sheet.names == ("a", "a (2)", "column 3", "class")
    assert sheet.preview(1).to_numpy().tolist() == [["1", "2", "3", "x"]]
    assert sheet.preview(9).shape == (2, 4)


@pytest.mark.parametrize(
    ("text", "target", "task", "features"),
    [
        ("species,mass,year\na,1.5,2007\nb,2,2008\n", "species", "classification", ["mass", "year"]),
        ("id,diagnosis,r\n84,M,1.5\n17,B,2\n", "diagnosis", "classification", ["r"]),
        ("PassengerId,Name,age,ok\n7,Ana,30,1\n3,Bo,41,0\n", "ok", "classification", ["age"]),
        ("x,y\n" + "".join(f"{n},{n * n}\n" for n in range(12)), "y", "regression", ["x"]),
        ("n,a,b\n" + "".join(f"{n},{n / 2},{n % 3}\n" for n in range(12)), "b", "classification", ["a"]),
        ("x,y,value\n1,2,5\n2,1,5\n3,3,7\n4,0,7\n", "value", "regression", ["x", "y"]),
        ("quality,acid\n5,7.4\n6,7.8\n", "quality", "classification", ["acid"]),
        ("species,mass,price\na,1.5,20\nb,2,30\n", "price", "regression", ["mass"]),
        ("a,b,remarks\n" + "1,2.5,ok\n2,3.5,ok\n" * 6, "b", "regression", ["a"]),
        ("y,a,b\n1.5,2,3\n2.5,1,7\n", "y", "regression", ["a", "b"]),
        ("a,b,unused,note\n1,2.5,,\n2,3.5,,\n4,1,,odd\n", "b", "regression", ["a"]),
        ("party,a,b,c\nleft,y,n,y\nright,n,y,n\n", "party", "classification", ["a", "b", "c"]),
    ],
)
def test_proposals(text, target, task, features):
    table = read(text)
    assert (table.target_name, table.task, table.columns) == (target, task, features)


BIRDS = "species,island,mass,sex\nA,Dream,3.5,NA\nB,Biscoe,NA,male\nA,Biscoe,4,male\nB,Dream,5,female\n"


def test_only_missing_values_in_use_drop_a_row():
    table = read(BIRDS)
    assert table.X.tolist() == [[3.5], [4], [5]]
    assert noted(table, "1 row with missing values in “mass”, from line 3 (row 2)")
    assert noted(table, "“island”, “sex”")
    assert len(read(BIRDS, features=["mass", "sex"]).y) == 2


def test_rows_keep_their_numbers_in_the_file():
    assert read(BIRDS).rows.tolist() == [1, 3, 4]
    assert read("Birds,,,\n" + BIRDS.replace("\n", "\n\n"), features=["mass", "sex"]).rows.tolist() == [3, 4]


def test_text_beside_numbers_becomes_indicator_columns():
    table = choose_table(read_sheet(BIRDS.encode()), features=["MASS", "island"])
    assert table.feature_names == ["mass", "island = Biscoe", "island = Dream"]
    assert table.columns == ["mass", "island"]
    assert table.X.tolist() == [[3.5, 0, 1], [4, 1, 0], [5, 0, 1]]


def test_all_text_keeps_a_question_mark_as_a_value_but_not_as_a_class():
    table = read("Class, a, b\nleft,y,?\nright,n,y\n?,n,n\n")
    assert (table.X.tolist(), table.y.tolist()) == ([["y", "?"], ["n", "y"]], ["left", "right"])


def test_bit_strings_give_a_feature_for_each_position():
    assert read("0110 A\n1011 B\n").X.tolist() == [list("0110"), list("1011")]
    mixed = read("code,size,class\n01,2.5,0\n10,3,1\n")
    assert mixed.feature_names == ["code bit 1", "code bit 2", "size"]
    assert mixed.X.tolist() == [[0, 1, 2.5], [1, 0, 3]]
    assert read("age,class\n10,A\n11,B\n").X.tolist() == [[10], [11]]


def test_labels():
    assert read("x,class\n1,1.0\n2,0\n").y.dtype == np.int64
    assert read("x,class\n1,1\n2,0\n", task="regression").y.dtype == np.float64
    assert read("x,class\n1,AA\n2,Aa\n3,aa\n").y.tolist() == ["AA", "Aa", "aa"]
    assert read("x,class\n1,+\n2,-\n3,None\n").y.tolist() == ["+", "-", "None"]
    assert read("x,class\n1,caf\u00e9\n2,cafe\u0301\n").y.tolist() == ["café", "café"]
    assert read("x,class\n1,1\n2,2\n3,2\n4,other\n").y.tolist() == ["1", "2", "2", "other"]
    assert read("class,x\nmax,1\nmin,2\nmean,3\n").y.tolist() == ["max", "min", "mean"]


def test_duplicates_are_counted_in_the_columns_in_use():
    assert noted(read("id,x,class\n1,5,A\n2,5,A\n3,5,A\n4,5,B\n"), "2 duplicate rows")
    assert read(CLEAN).notes == []


def test_a_comma_before_three_digits_needs_evidence_or_an_option():
    text = "a;class\n1,250;A\n2,500;B\n"
    with pytest.raises(ValueError, match=r"Line 2: “1,250”.*Choose the decimal mark.*\nIn Python, pass decimal="):
        read(text)
    assert read(text, decimal=",").X.tolist() == [[1.25], [2.5]]
    assert read(text, decimal=".").X.tolist() == [[1250], [2500]]
    assert read("a;b;class\n1,250;0,5;A\n").X.tolist() == [[1.25, 0.5]]
    assert read("a;b;class\n1.250;0,5;A\n").X.tolist() == [[1250, 0.5]]
    assert read(workbook(s=[["a", "b", "class"], [1.234, "0,5", "A"]])).X.tolist() == [[1.234, 0.5]]


def test_the_worksheet_option():
    content = workbook(fruit=FRUIT, small=[["x", "class"], [7, "A"]])
    assert noted(read(content), "“fruit”")
    assert read(content, worksheet="small").X.tolist() == [[7]]
    with pytest.raises(ValueError, match="“fruit”, “small”"):
        read(content, worksheet="other")


@pytest.mark.parametrize(
    ("content", "options", "cause"),
    [
        ("", {}, "empty"),
        ("x,y,class\n", {}, "no rows"),
        ("1\n2\n3\n", {}, "one column"),
        (CLEAN.replace("4.5", "about 4"), {}, "Line 5: “about 4” in the column “width”"),
        (CLEAN.replace("4.5", "inf"), {}, "Line 5: “inf”"),
        (CLEAN.replace("4.5", "4_5"), {}, "Line 5: “4_5”"),
        (CLEAN.replace("4.5", "4,5"), {}, "Line 5 has 4 cells"),
        ("x,y,class\n1,5,2,5,A\n3,5,4,5,B\n", {}, "Line 2 has 5 cells"),
        ("1 2 A\n3 B\n5 6 A\n7 8 B\n", {}, "Line 2 has 2 cells"),
        (CLEAN.replace("4,plum", '4,"plum'), {}, "Line 3.*quotation marks"),
        ("a,b,class\n1,,A\n,2,B\n", {}, "Every row has a missing value"),
        (CLEAN, {"target": "colour"}, "no column “colour”.*“width”"),
        (CLEAN, {"features": []}, "at least one feature"),
        (CLEAN, {"target": "width", "features": ["width"]}, "is the target"),
        (CLEAN, {"target": "kind", "task": "regression"}, "Line 2: “pear”"),
        (CLEAN, {"task": "clustering"}, "task must be"),
        (CLEAN, {"decimal": ";"}, "decimal must be"),
        (CLEAN, {"encoding": "other"}, "no text encoding"),
        (b"PK\x03\x04 cut short", {}, "damaged"),
        (b"\xd0\xcf\x11\xe0", {}, "xls"),
    ],
)
def test_bad_input_names_its_cause(content, options, cause):
    with pytest.raises(ValueError, match=cause):
        read(content, **options)


def test_a_bad_cell_in_an_unused_column_does_no_harm():
    assert len(read(CLEAN.replace("4.5", "about 4"), features=["height"]).y) == 5


def test_limits_of_size():
    with pytest.raises(ValueError, match="50 MB"):
        read_sheet(bytes(MAX_BYTES + 1))
    assert len(read("x,class\n" + "2,A\n" * MAX_ROWS).y) == MAX_ROWS
    with pytest.raises(ValueError, match="200,000 rows"):
        read("x,class\n" + "2,A\n" * (MAX_ROWS + 1))
    names = [f"x{place}" for place in range(MAX_COLUMNS)]
    assert read(f"id,{','.join(names)},class\n" + ("2," * (MAX_COLUMNS + 1) + "A\n") * 2).feature_names == names
    with pytest.raises(ValueError, match="1,010 columns"):
        read(("2," * MAX_FILE_COLUMNS + "A\n") * 2)
    with pytest.raises(ValueError, match="1,000 features"):
        read("01" * MAX_COLUMNS + ",A\n")


def test_limits_of_classes_and_categories():
    def labelled(count):
        return "x,class\n" + "".join(f"{n / 2},c{n}\n" for n in range(count))

    assert len(set(read(labelled(MAX_CLASSES)).y)) == MAX_CLASSES
    with pytest.raises(ValueError, match="51 classes, and the limit is 50"):
        read(labelled(MAX_CLASSES + 1))
    with pytest.raises(ValueError, match="“class” has 51 different values"):
        read(labelled(MAX_CLASSES + 1), target="x", features=["class"])


def test_limits_of_workbooks():
    padded = io.BytesIO(workbook(fruit=FRUIT))
    with zipfile.ZipFile(padded, "a", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("xl/media/padding", bytes(MAX_BYTES))
    with pytest.raises(ValueError, match=r"unpacks to .* 50 MB"):
        read(padded.getvalue())
    with pytest.raises(ValueError, match="row 1,006 and column 16,384"):
        read(workbook(fruit=[*FRUIT, *[[]] * 999, {"XFD": "stray"}]))


@quick
@given(st.binary(max_size=60) | st.text('01.,;\t "\n\rax-', max_size=60).map(str.encode))
def test_any_content_gives_a_table_or_a_value_error(content):
    try:
        table = read(content)
    except ValueError as error:
        assert type(error) is ValueError
    else:
        assert table.X.shape == (len(table.y), len(table.feature_names))
        assert table.X.dtype.kind == "U" or np.isfinite(table.X).all()


def test_ordinary_exports_are_plain_csv():
    assert write_csv(["x", "y"], [[0.1, -2]], "class", ["A"]) == "x,y,class\n0.1,-2.0,A\n"
    assert write_csv(["x"], [[1], [2]], "y", [0.5, -3.0]) == "x,y\n1.0,0.5\n2.0,-3.0\n"
    assert write_csv(["x", "y"], [], "class", []) == "x,y,class\n"


def test_exports_defuse_formulas_and_leave_markup():
    labels = ["=1+1", "@x", "+a", "<b>x</b>", "$a$", "![](x)"]
    text = write_csv(["=A1"], np.arange(6)[:, None] / 2, "class", labels)
    rows = list(csv.reader(io.StringIO(text)))
    assert rows[0] == ["'=A1", "class"]
    assert [row[1] for row in rows[1:]] == ["'=1+1", "'@x", "'+a", *labels[3:]]
    assert (read(text).feature_names, read(text).y.tolist()) == (["=A1"], labels)


def test_an_export_tags_its_header_where_the_proposal_would_differ():
    text = write_csv(["id"], [[7], [8]], "score", [1.0, 2.0])
    assert text == '"id [number]","score [regression]"\n7.0,1.0\n8.0,2.0\n'
    assert (read(text).feature_names, read(text).task) == (["id"], "regression")


def test_a_bad_export_names_its_cause():
    with pytest.raises(ValueError, match=r"\(1, 2\)"):
        write_csv(["x"], [[1, 2]], "class", ["A"])
    with pytest.raises(ValueError, match="missing or infinite"):
        write_csv(["x"], [[np.nan]], "class", ["A"])


AWKWARD = [
    "id",
    "class",
    "x",
    "y",
    "1",
    "007",
    "NA",
    "?",
    "Total",
    "yes",
    "Yes",
    "'=1",
    "-",
    "1,234",
    "a [text]",
]
names = st.sampled_from(AWKWARD) | st.text("ab1 ,;\"'=@é±→字", min_size=1, max_size=6).map(str.strip).filter(bool)
floats = st.floats(allow_nan=False, allow_infinity=False) | st.sampled_from([0.0, 1.0, 1.234])


@quick
@given(st.data(), st.lists(names, min_size=2, max_size=4, unique=True), st.integers(1, 5))
def test_an_export_reads_back_the_same(data, header, rows):
    def cells(values, count):
        return st.lists(values, min_size=count, max_size=count)

    features = data.draw(cells(cells(data.draw(st.sampled_from([floats, names])), len(header) - 1), rows))
    target = data.draw(cells(data.draw(st.sampled_from([floats, names, st.integers(-2, 11)])), rows))
    encoding = data.draw(st.sampled_from(["utf-8", "utf-8-sig"]))
    table = read(write_csv(header[:-1], features, header[-1], target).encode(encoding))
    assert [*table.feature_names, table.target_name] == header
    assert (table.X.tolist(), table.y.tolist()) == (features, target)
    assert table.y.dtype.kind == np.asarray(target).dtype.kind


def test_reading_and_writing_import_no_heavy_library():
    code = (
        "import sys; from knn_lab.data.tables import write_csv; write_csv(['x'], [[1]], 'class', ['A']);"
        "print([name for name in ('pandas', 'duckdb', 'streamlit', 'sklearn') if name in sys.modules])"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"
