"""Saved figures: whole, true to the map, and legible without colour."""

import json
import random
import re

import numpy as np
import plotly.graph_objects as go
import pytest
from hypothesis import given
from hypothesis.extra.numpy import arrays
from PIL import Image
from sklearn.neighbors import KNeighborsClassifier

from knn_lab.handouts import panels
from knn_lab.handouts.figure import Wish, figure
from knn_lab.handouts.outlines import outlines
from knn_lab.scene import edits
from knn_lab.scene.edits import opening_scene, rename_classes
from knn_lab.scene.scene import change
from knn_lab.study.rasters import Grid
from knn_lab.visitor.channel import encoded
from tests.scenes import Visitor, bundled, generated, own
from tests.test_browser_lecture import downloaded
from tests.test_cross_product import cases, check_finite, less_of_the_same_work, scene_for  # noqa: F401

CASES = cases()
MOONS = generated("moons", size=40, classes=2)
WISHES = [
    Wish(shows, size, ink)
    for shows in ("all", "map", "chart")
    for size in ("slide", "column")
    for ink in ("colour", "dark", "black")
]


def winding(rings, places):
    """How often the rings go round each place."""
    turns = [np.angle(np.divide(*(side @ [1, 1j] - places[:, None] for side in (r[1:], r[:-1])))) for r in rings]
    return np.round(sum((turn.sum(axis=1) for turn in turns), np.zeros(len(places))) / 2 / np.pi)


def written(drawn):
    names = [trace["name"] for trace in drawn["data"] if trace.get("showlegend") and "name" in trace]
    return names, " ".join(note["text"].replace("<br>", " ") for note in drawn["layout"]["annotations"])


@given(arrays(bool, (5, 7)))
def test_outlines_hold_exactly_their_cells(is_inside):
    grid = Grid((2, 9, -1, 14), 7, 5)
    xs, ys = grid.centres()
    assert (np.abs(winding(outlines(is_inside, grid), (xs + 1j * ys[:, None]).ravel())) == is_inside.ravel()).all()


@pytest.mark.parametrize("number", range(150))
def test_anything_on_stage_makes_a_valid_figure(number):
    case, wish = random.Random(number).choice(CASES), WISHES[number % len(WISHES)]
    drawn = json.loads(encoded(figure(scene_for(case), wish)))
    check_finite(drawn)
    go.Figure(drawn)
    assert "currentColor" not in json.dumps(drawn)
    if wish.ink == "black":
        colours = re.findall(r"#(\w\w)(\w\w)(\w\w)|rgba\((\d+),(\d+),(\d+)", json.dumps(drawn))
        assert all(len(set(colour) - {""}) == 1 for colour in colours), case


def test_it_has_its_key_and_names_its_settings():
    scene = rename_classes(change(MOONS, metric="manhattan", weights="distance", scale="standard"), {0: "<b>Cats"})
    names, words = written(figure(scene, Wish()))
    assert names[:2] == ["&lt;b&gt;Cats", "B"]
    assert {"Neighbour", "Decision boundary"} <= set(names)
    assert "40 training points: k = 7, Manhattan, weights: By distance, standard." in words
    assert "<b>Cats" not in words


@pytest.mark.parametrize(
    ("scene", "shows", "plots", "said"),
    [
        (change(MOONS, lens="compare", pinned={"k": 1}), "map", 2, "Pinned: k = 1"),
        (change(MOONS, lens="dimensions"), "chart", 2, "Distances from the query"),
        (change(MOONS, lens="dimensions"), "all", 3, "against dimension"),
        (generated("hills", {"truth": True}, size=30), "map", 2, "The true surface"),
        (bundled("digits"), "map", 1, "0 wins"),
    ],
)
def test_every_plot_on_stage_is_in_it(scene, shows, plots, said):
    drawn = figure(scene, Wish(shows))
    assert (sum(name.startswith("xaxis") for name in drawn["layout"]), said in written(drawn)[1]) == (plots, True)


def test_fifty_long_names_leave_room_for_the_map():
    scene = own(np.random.default_rng(0).random((100, 2)), np.array([f"{n % 50} " + "long " * 20 for n in range(100)]))
    assert np.ptp(figure(scene, Wish(ink="black"))["layout"]["yaxis"]["domain"]) > 0.35


def test_a_concealed_scene_gives_nothing_away():
    drawn = figure(change(MOONS, conceal=True), Wish())
    assert not re.findall("wins|region|accuracy|Neighbour", json.dumps(drawn))


def test_in_black_no_two_classes_or_curves_look_alike():
    scene = generated("blobs", {"curves": ("loo", "training", "folds"), "truth": True}, classes=7, noise=0.05)
    data = figure(scene, Wish(ink="black"))["data"]
    patterns = [trace["fillpattern"]["shape"] for trace in data if str(trace.get("meta")).startswith("region")]
    dashes = [trace["line"]["dash"] for trace in data if trace.get("xaxis") == "x2" and "name" in trace]
    assert (len(set(patterns)), len(set(dashes))) == (7, 5)


def test_in_black_hollow_means_held_out_if_any_point_is():
    data = figure(generated("moons", {"test_share": 0.3, "show_test": True}, classes=2), Wish(ink="black"))["data"]
    looks = {(one["marker"]["symbol"], one["marker"]["color"]) for one in data if one.get("meta") == "points"}
    assert looks == {(shape + end, "#000000") for shape in ("circle", "square") for end in ("", "-open")}


def test_the_caption_explains_the_star_and_owns_up_to_edits():
    words = written(figure(edits.add(MOONS, np.array([[0.0, 0.0]]), 0), Wish()))[1].replace("<br>", " ")
    assert re.search(r"Moons \(edited\), 41 training points.*The star: best k = \d+: [\d.]+%", words)


def test_a_fault_in_a_figure_leaves_the_scene_alone(monkeypatch):
    monkeypatch.setattr(panels, "key", None)
    visitor = Visitor().show(MOONS)
    visitor.send([], wish={})
    assert ("could not be made" in visitor.parts["figure"]["problem"], visitor.lab.scene) == (True, MOONS)


def test_a_saved_svg_is_vectors_that_match_the_map(visit):
    lab, data = visit().set_k(1), opening_scene().data
    lab.button("Save a figure").click()
    assert Image.open(downloaded(lab, "Save as PNG")).size == (2560, 1440)
    lab.page.get_by_role("combobox", name="Show").select_option("map")
    svg = downloaded(lab, "Save as SVG").read_text(encoding="utf-8")
    assert ("<image" in svg, "k = 1, Euclidean" in svg, "Leave-one-out" in svg) == (False, True, False)

    # The markers tie the drawing's pixels to the data's units.
    lab.page.set_content(svg)
    moves = lab.page.locator(".scatterlayer .point").evaluate_all("all => all.map(p => p.getAttribute('transform'))")
    pixels = np.array([re.findall(r"-?[\d.]+", move) for move in moves[: len(data.y)]], dtype=float)
    in_order = data.X[np.argsort(data.y, kind="stable")]
    places = np.random.default_rng(0).uniform(-4.5, 4.5, (1_500, 2))
    asked = np.column_stack([np.polyval(np.polyfit(in_order[:, s], pixels[:, s], 1), places[:, s]) for s in (0, 1)])
    inside = """(paths, asked) => paths.filter(p => p.getAttribute('d')).slice(0, 3)
      .map(path => asked.map(([x, y]) => path.isPointInFill(new DOMPoint(x, y))))"""
    found = np.array(lab.page.locator(".scatterlayer .js-fill").evaluate_all(inside, asked.tolist()))
    peer = KNeighborsClassifier(1).fit(data.X, data.y)
    is_clear = np.ptp([peer.predict(places + 0.012 * (np.array(step) - 1)) for step in np.ndindex(3, 3)], 0) == 0
    assert is_clear.mean() > 0.95
    assert (np.eye(3, dtype=bool)[peer.predict(places)] == found.T)[is_clear].all()


def test_it_is_copied_as_a_picture(visit):
    lab = visit(permissions=["clipboard-read", "clipboard-write"])
    lab.button("Save a figure").click()
    lab.page.get_by_role("combobox", name="For").select_option("column")
    lab.button("Copy").click()
    lab.page.get_by_text("Copied").wait_for()
    read = """navigator.clipboard.read().then(([item]) => item.getType('image/png'))
      .then(createImageBitmap).then(({ width }) => width)"""
    assert lab.page.evaluate(read) == 1680
