"""Ordinary course files: other encodings and formats, awkward numbers, and targets that are hard to tell."""

import io
import zipfile
from pathlib import Path

import pytest
import xlwt

from knn_lab.data.tables import read_sheet, read_table
from tests.test_tables import CLEAN, FRUIT, X, Y, noted, read

AWKWARD = Path(__file__).parent / "awkward"


@pytest.mark.parametrize(
    ("name", "rows", "features", "target", "classes"),
    [
        ("arff_numeric.arff", 14, ["heat", "damp"], "go", {"yes", "no"}),
        ("arff_comments.arff", 24, ["length", "width"], "class", {"a", "b"}),
        ("orange_text.tab", 24, ["sky", "wind"], "go", {"yes", "no"}),
        ("cp1252.csv", 3, ["Größe", "Gewicht"], "Art", {"a", "b"}),
        ("utf16_bom.txt", 3, ["Größe", "Gewicht"], "Art", {"a", "b"}),
        ("sheet.ods", 2, ["x"], "class", {"a", "b"}),
        ("thousands_points.csv", 6, ["Fläche"], "Preis", None),
        ("units_in_cells.csv", 4, ["height", "width"], "species", {"a", "b"}),
        ("target_x_result.csv", 24, ["size", "roughness"], "diagnosis_result", {0, 1}),
        ("target_x_label_leak.csv", 24, ["mass", "shine"], "nut_label", {1, 2, 3}),
        ("target_constant_remarks.csv", 4, ["area"], "price", None),
        ("symptoms.csv", 8, ["fever", "cough", "rash", "ache"], "class", {"flu", "allergy"}),
    ],
)
def test_awkward_files_need_no_options(name, rows, features, target, classes):
    table = read_table(AWKWARD / name)
    assert (table.feature_names, table.target_name, table.guessed) == (features, target, False)
    assert table.rows.tolist() == list(range(1, rows + 1))
    assert (set(table.y.tolist()) if table.task == "classification" else None) == classes


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
def test_accents_survive(encoding):
    table = read("Größe;Farbe\n1,5;grün\n2;weiß\n".encode(encoding))
    assert (table.feature_names, table.y.tolist()) == (["Größe"], ["grün", "weiß"])
    assert noted(table, "Read the text as Windows-1252") == (encoding == "cp1252")


def test_an_accent_far_down_the_file_counts():
    assert read("x,class\n" + "1,tea\n" * 50_000 + "2,café\n").y[-1] == "café"


def test_the_encoding_option_decides_for_bytes_only():
    text = "x,class\n1,café\n2,thé\n"
    assert read(text.encode("mac_roman"), encoding="mac_roman").y.tolist() == ["café", "thé"]
    assert read_sheet(text, encoding="cp1252").preview(1)["class"].tolist() == ["café"]


def test_an_xls_workbook():
    book, out = xlwt.Workbook(), io.BytesIO()
    sheet = book.add_sheet("fruit")
    for row, cells in enumerate([["Größe", "height", "kind"], *FRUIT[1:]]):
        for place, cell in enumerate(cells):
            sheet.write(row, place, cell)
    book.save(out)
    table = read(out.getvalue())
    assert (table.feature_names, table.X.tolist(), table.y.tolist()) == (["Größe", "height"], X, Y)


def test_an_ods_file_may_repeat_empty_cells_but_not_reach_too_far():
    def followed_by(cell):
        rows = (
            '<table:table-row table:number-rows-repeated="99999"><table:table-cell/></table:table-row>'
            f'<table:table-row><table:table-cell table:number-columns-repeated="200"/>{cell}</table:table-row>'
        )
        out = io.BytesIO()
        with zipfile.ZipFile(AWKWARD / "sheet.ods") as old, zipfile.ZipFile(out, "w") as new:
            for name in old.namelist():
                new.writestr(name, old.read(name).replace(b"</table:table>", f"{rows}</table:table>".encode()))
        return out.getvalue()

    assert read(followed_by("")).X.tolist() == [[1.5], [2.5]]
    with pytest.raises(ValueError, match="row 100,003 and column 201"):
        read(followed_by('<table:table-cell office:value-type="float" office:value="1"/>'))


ARFF = """% Weka's own style
@RELATION trees
@ATTRIBUTE\tclass\t{0, 1}
@attribute 'trunk width' integer [1,10]
@attribute planted date "yyyy-MM-dd"
@attribute soil {'dry, sandy', érable, 007}
@attribute remark string
@data
0,1.5,2020-01-02,'dry, sandy','a b'
% between rows
1,?,2020-01-03,érable,c
{0 1, 1 1.234, 2 2020-01-04, 3 007, 4 d}
"""


def test_arff_is_read_by_its_declarations():
    table = read(ARFF)
    assert (table.feature_names, table.X.tolist()) == (["trunk width"], [[1.5], [1.234]])
    assert (table.y.tolist(), table.rows.tolist()) == (["0", "1"], [1, 3])
    assert noted(table, "from line 11")
    assert read(ARFF, features=["soil"]).X.tolist() == [["dry, sandy"], ["érable"], ["007"]]
    assert read(ARFF.replace("{0, 1}", "numeric")).task == "regression"


def test_orange_flags_choose_the_target_and_the_features():
    text = "legs\tmass\tweight\tzone\tfins\nd\tc\tc\t1 2\tcontinuous\nclass\t\tmeta\n4\t1.5\t7\t1\t0\n2\t?\t8\t2\t1\n"
    table = read(text)
    assert (table.target_name, table.y.tolist(), table.columns) == ("legs", ["4"], ["mass", "fins"])
    assert noted(table, "“weight” (not a feature, the file says)")
    assert read("a\tb\tkind\nc\tc\td\n\n1\t2\tx\n3\t4\ty\n").y.tolist() == ["x", "y"]


def test_letters_that_look_like_orange_flags_are_data():
    assert len(read("cap,stem,class\nc,d,s\nm,i,c\nc,d,s\n").y) == 3


def test_thousands_points():
    table = read_table(AWKWARD / "thousands_points.csv")
    assert table.y.tolist() == [250_000, 410_500, 198_000, 1_250_000, 305_000, 720_000]
    unproved = "area;price\n80;250.000\n65;198.500\n"
    assert read(unproved).y.tolist() == [250, 198.5]
    assert noted(read(unproved), "If it marks thousands")
    assert read(unproved, decimal=",").y.tolist() == [250_000, 198_500]


def test_a_unit_is_dropped_only_where_the_column_shares_it():
    assert read_table(AWKWARD / "units_in_cells.csv").X[:, 0].tolist() == [12.5, 14, 9.5, 20]
    assert read("t;class\n1,5°C;A\n-2 °C;B\n;B\n3;A\n4°C;A\n").X.tolist() == [[1.5], [-2], [3], [4]]
    with pytest.raises(ValueError, match="Line 4: “2 m”"):
        read("h,w,class\n12 cm,1,A\n14 cm,2,B\n2 m,3,A\n")
    assert read("x,class\n1,3G\n2,4G\n").y.tolist() == ["3G", "4G"]
    assert read("x,class\n1e3,A\n2e3,B\n").X.tolist() == [[1000], [2000]]


@pytest.mark.parametrize("error", ["#N/A", "#NV", "#N/D", "#DIV/0!", "#WERT!", "#¡VALOR!", "#NOM?", "#Н/Д"])
def test_spreadsheet_errors_are_missing_in_any_language(error):
    assert read(f"x,class\n1,#1\n{error},#2\n3,{error}\n4,#red\n").y.tolist() == ["#1", "#red"]


def test_the_preview_shows_values_as_they_were_read():
    sheet = read_sheet("price;size;kind\n1.250.000;1,5 cm;Pear\n250.000;#NV;Pear\n3;2 cm;pear.\nfour;3 cm;NA\n")
    assert sheet.preview(4).to_dict("list") == {
        "price": ["1250000", "250000", "3", "four"],
        "size": ["1.5", "", "2", "3"],
        "kind": ["Pear", "Pear", "Pear", ""],
    }
    assert read_sheet("a;class\n1,250;A\n").preview(1)["a"].tolist() == ["1,250"]


def test_a_twin_of_the_target_is_no_feature_unless_chosen():
    path = AWKWARD / "target_x_label_leak.csv"
    assert noted(read_table(path), "“nut_name” (the target under another name")
    assert read_table(path, target="nut_name").columns == ["mass", "shine"]
    assert read_table(path, target="nut_name", features=["nut_label"]).columns == ["nut_label"]
    assert read("zip code,class\n1,A\n2,A\n1,B\n2,B\n").notes == []


@pytest.mark.parametrize(
    ("text", "target"),
    [
        ((AWKWARD / "target_price_middle.csv").read_text(), "price"),
        ("a,b,c\n1.5,2,3.5\n2.5,1,7\n4,4,1\n", "c"),
        ("sex,length,rings\nM,1.5,15\nF,2,7\nM,3,9\nF,4,10\n", "sex"),
        ("price,rooms,town\n10,1,Ash\n20,3,Elm\n40,2,Oak\n", "town"),
        ("a,b,class\n1.5,2.5,A\n2,3.5,A\n", "b"),
    ],
)
def test_a_guessed_target_says_so_until_it_is_named(text, target):
    table = read(text)
    assert (table.target_name, table.guessed, noted(table, "is a guess")) == (target, True, True)
    named = read(text, target=target)
    assert (named.guessed, noted(named, "guess")) == (False, False)


def archive():
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as file:
        file.writestr("fruit.csv", CLEAN)
    return out.getvalue()


@pytest.mark.parametrize(
    ("content", "options", "cause"),
    [
        ((AWKWARD / "saved_web_page.txt").read_bytes(), {}, "web page"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", {}, "neither text nor a workbook"),
        (archive(), {}, "another kind of document or archive"),
        ((AWKWARD / "cp1252.csv").read_bytes(), {"encoding": "UTF-8"}, "Line 1 is not UTF-8"),
        ("a;class\n1,250;A\n", {}, "Choose the decimal mark"),
        ('a,class\n1,"A"B\n', {}, "Line 2.*quotation marks"),
        (ARFF.replace("0,1.5", "7,1.5"), {}, "Line 9 of this ARFF file"),
        (ARFF.replace("0,1.5", "0,wide"), {}, "Line 9 of this ARFF file"),
        (ARFF.replace("string", "relational"), {}, "Line 7 of this ARFF file"),
        (ARFF[: ARFF.index("0,1.5")], {}, "no rows"),
    ],
)
def test_a_refusal_names_its_cause_without_python(content, options, cause):
    with pytest.raises(ValueError, match=cause) as refusal:
        read(content, **options)
    assert not [word for word in ("=", "`", "cp1252", "expected", "Python") if word in str(refusal.value)]
