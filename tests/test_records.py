"""A table's rows as records: their names, what each feature adds, and a query that could be one of them."""

import io
import re

import numpy as np
import pytest

from knn_lab import read_table
from knn_lab.figures.records import Focus
from knn_lab.figures.style import Screen
from knn_lab.scene import edits, saved
from knn_lab.scene.scene import change
from knn_lab.scene.work import Work
from knn_lab.study import takeaway
from knn_lab.study.study import Study
from knn_lab.views import picture
from tests.frames import table_rows, text
from tests.scenes import Visitor, bundled, drawn, generated, own, passengers, uploaded

NAMES = ("Passenger, First", "<b>Second</b>", "=Third", "Fourth", "Fifth", "Seventh", "Eighth", "Ninth")


def parts_of(scene, **focus):
    return picture(Study(scene), Screen(), Focus(**focus))


@pytest.mark.parametrize(
    ("columns", "row", "name"),
    [
        ("id,x,y,class", "{i}07,{i},1,{c}", "107"),
        ("id,x,y,class", "{i},{i},1,{c}", None),
        ("City,x,y,class", "Town {i},{i},1,{c}", "Town 1"),
        ("id,date,full name,x,y,class", "{i}07,2020-01-{i},N{i},{i},1,{c}", "N1"),
        ("colour,x,y,class", "red,{i},1,{c}", None),
    ],
)
def test_the_column_that_names_the_rows(columns, row, name):
    rows = [row.format(i=i, c="AB"[i % 2]) for i in range(1, 13)]
    assert read_table(io.StringIO("\n".join([columns, *rows]))).names[:1] == ([name] if name else [])


def test_names_travel_through_edits_links_and_csv():
    scene = passengers()
    assert scene.data.names == NAMES
    scene = edits.add(edits.erase(scene, np.array([3])), np.array([[2.0, 40]]), 0)
    names = (*NAMES[:3], *NAMES[4:], "")
    assert saved.read_link(saved.write_link(Work(scene))).scene.data.names == names
    written = takeaway.points_csv(scene.data)
    again = read_table(io.StringIO(written))
    assert (tuple(again.names), again.X.tolist(), "'=Third" in written) == (names, scene.data.X.tolist(), True)


def test_the_query_starts_as_a_record_that_could_exist():
    scene = passengers()
    assert all(value in column for value, column in zip(scene.query, scene.data.X.T, strict=True))
    form = {field["name"]: field for field in parts_of(scene)["fields"]}
    assert (list(form), form["Sex"]["choices"]) == (["Pclass", "Age", "Sex", "Fare"], ("female", "male"))
    visitor = Visitor().show(scene)
    for choice in (1, 0):
        visitor.do("choose", feature=form["Sex"]["feature"], choice=choice)
        assert (visitor.lab.scene.query[2:4], visitor.parts["fields"][2]["value"]) == ((1 - choice, choice), choice)


@pytest.mark.parametrize(
    ("metric", "shares"),
    [("euclidean", [1, 9, 2, 88]), ("manhattan", [6, 19, 13, 62]), ("chebyshev", [0, 0, 0, 100])],
)
def test_a_card_shows_what_each_field_adds(metric, shares):
    # From the first row, the gaps are 1, 3, twice 1 for the other sex, and 9.75.
    card = parts_of(passengers(scale="none", metric=metric, query=(2, 25, 1, 0, 17)), row=0)["html:card"]
    assert [row[:3] for row in table_rows(card)] == [
        ["Pclass", "3", "2"],
        ["Age", "22", "25"],
        ["Sex", "male", "female"],
        ["Fare", "7.25", "17"],
    ]
    assert [int(row[3].strip("%")) for row in table_rows(card)] == pytest.approx(shares, abs=1)
    assert NAMES[0] in text(card)


def test_the_list_shows_names_and_values_and_says_that_it_is_scaled():
    scene = passengers(query=(1, 38, 1, 0, 71))
    detail = parts_of(scene)["html:detail"]
    first = " ".join(text(detail.split("<tbody")[1].split(">", 1)[1]).split())
    assert re.fullmatch(r"1 <b>Second</b> Survived = 1 0\.\d+ Pclass 1 Age 38 Sex female Fare 71.3", first)
    assert ("Scaled distance" in detail, "Weight" in detail, "<b>Second" in detail) == (True, False, False)
    assert "Scaled" not in parts_of(change(scene, scale="none"))["html:detail"]


@pytest.mark.parametrize("first", [0, 40, 480, 900])
def test_the_list_reaches_every_rank(first):
    scene = generated("moons", {"k": 500}, size=600)
    detail, start = parts_of(scene, first=first)["html:detail"], min(first, 480)
    rows = [row for row in table_rows(detail) if len(row) > 1]
    assert [int(row[1]) - 1 for row in rows] == Study(scene).verdict.rows[start : start + 20].tolist()
    assert sum(map(int, re.findall(r"--ranks:(\d+)", detail))) == 480


def test_a_card_gives_no_hidden_answer_away():
    scene = edits.ask_row(passengers(conceal=True), 2)
    assert parts_of(scene, row=2)["html:card"] == ""
    assert not re.search("istance|say|Adds", parts_of(scene, row=0)["html:card"])


def test_classes_are_renamed_on_the_page_only():
    visitor = Visitor().show(passengers())
    assert visitor.parts["html:verdict"].startswith("Survived = ")
    visitor.do("control", name="renamed", value=["Lost", " <i>Saved "])
    scene = saved.read(visitor.stored).scene
    assert (scene.classes, scene.data.classes) == (("Lost", "<i>Saved"), ("0", "1"))
    assert "&lt;i&gt;Saved" in visitor.parts["html:chips"]
    visitor.do("control", name="renamed", value=["Lost", "Lost"])
    assert "same name" in visitor.parts["html:message"]
    visitor.do("control", name="renamed", value=["", ""])
    assert visitor.lab.scene.renamed == ()


@pytest.mark.parametrize("copies", [3, 2_500])
def test_points_on_each_other_are_counted(copies):
    parts = parts_of(drawn([(1, 1, 0)] * (copies - 1) + [(1, 1, 1), (3, 3, 0)]), row=0)
    assert [trace["text"] for trace in parts["map"]["data"] if "text" in trace] == [[f"×{copies:,}"]]
    assert copies > 3 or [len(t["x"]) for t in parts["map"]["data"] if "meta" not in t] == [2, 1, 1, 1]
    assert f"{copies - 1:,} other points here" in parts["html:card"]


def test_a_slice_says_so_and_one_press_trains_on_the_plotted_two():
    visitor = Visitor().show(bundled("iris", noise_features=2))
    assert "all 6 features" in visitor.parts["html:slice"]
    visitor.press("flatten")
    assert (visitor.lab.study.model.points.shape, visitor.parts["html:slice"]) == ((150, 2), "")


def test_features_of_similar_spread_start_unscaled_on_equal_axes():
    scene = uploaded("x,y,class\n1,1,A\n2,6,A\n7,2,B\n12,5,B\n")
    left, right, bottom, top = picture(Study(scene), Screen(800, 400))["box"]
    assert (scene.scale, (right - left) / (top - bottom)) == ("none", pytest.approx(2))
    unlike = own(scene.data.X * [1, 100], scene.data.y)
    assert (unlike.scale, unlike.equal_axes) == ("standard", False)
