"""What is on show: the key, what can be hidden, the aids for work by hand, and every view on every kind of data."""

import re

import numpy as np
import pytest

from knn_lab.data.generators import SHAPES
from knn_lab.figures import style
from knn_lab.figures.labels import labels
from knn_lab.figures.style import Screen
from knn_lab.scene import edits
from knn_lab.scene.scene import change
from knn_lab.study import curves
from knn_lab.views import VIEWS
from knn_lab.visitor.controls import CONTROLS
from tests.frames import at_each_pixel, opacity, pixels, places, text
from tests.scenes import Visitor, bundled, drawn, finished, generated, own

BITS = own(np.where(np.random.default_rng(0).random((30, 8)) > 0.5, "1", "0"), np.array(list("AB" * 15)), k=3)


@pytest.mark.parametrize(
    ("fields", "keys"),
    [
        ({}, ["Query", "Neighbour", "Reach of k = 7", "Decision boundary"]),
        ({"regions": "shares", "mark_ties": True}, ["Vote share", "Tied vote"]),
        ({"truth": True, "test_share": 0.25}, ["Bayes boundary", "10 test points"]),
        *(({"lens": lens}, [key]) for lens, key in [("mistakes", "Mistake"), ("voronoi", "Voronoi cell")]),
        *(({"lens": lens}, [key]) for lens, key in [("condense", "Dropped"), ("compare", "disagree")]),
        ({"lens": "resample"}, ["Other samples"]),
    ],
)
def test_what_is_drawn_has_a_key(fields, keys):
    shown, plain = (text(finished(generated("moons", some, size=40))[1]["html:key"]) for some in (fields, {}))
    assert all(key in shown and (not fields or key not in plain) for key in keys)


@pytest.mark.parametrize("lens", VIEWS)
@pytest.mark.parametrize("scene", [generated("moons", size=40), BITS], ids=["map", "bits"])
def test_a_hidden_query_is_nowhere_in_the_frame(scene, lens):
    queries = [0.0] * len(scene.query), [1.0] * len(scene.query)
    one, other = (finished(change(scene, lens=lens, hide_query=True, query=query))[1] for query in queries)
    assert one == other


def test_one_press_hides_the_answer_and_one_brings_it_back():
    visitor = Visitor()
    for button, said in [("conceal", "guess"), ("conceal", "wins"), ("hide_query", "hidden"), ("hide_query", "wins")]:
        visitor.press(button)
        assert said in visitor.parts["html:verdict"]


def test_points_and_the_query_snap_and_points_are_labelled():
    visitor = Visitor().show(drawn([], snap=True, labels=True, grid=True))
    visitor.touch("add", 1.3, -0.2)
    visitor.touch("add", -2.6, 3.4)
    visitor.touch("move", 1, 0, to=(2.2, 0.9), stroke=1)
    visitor.touch("query", 0.6, -1.2)
    assert (visitor.lab.scene.data.X.tolist(), visitor.lab.scene.query) == ([[2, 1], [-3, 3]], (1, -1))
    figure = visitor.parts["map"]
    assert (sorted(figure["data"][-1]["text"]), figure["layout"]["xaxis"]["dtick"]) == (["1", "2"], 1)


def test_labels_cover_neither_each_other_nor_their_points():
    crowd = np.random.default_rng(0).normal(size=(20, 2)) * 30 + 300
    written = labels(crowd, ["88"] * 20, (0, 600, 0, 600), Screen(600, 600), marker_size=10)
    at = places(written)
    assert len(at) > 12
    assert ((np.abs(at[:, None] - at) < (16, 12)).all(axis=2).sum(axis=1) == 1).all()
    assert not (np.abs(at[:, None] - crowd) < (12, 10)).all(axis=2).any()


def test_the_query_covers_no_point_and_many_neighbours_get_no_rings():
    over, apart = (finished(drawn([(1, 1, 0)], query=query))[1]["map_query"] for query in [(1, 1.05), (3, 3)])
    assert (over[-1]["marker"]["symbol"], over[-2]["text"], apart[-1]["text"]) == ("circle-open", ["?"], ["?"])
    assert np.linalg.norm(places(over[-2]) - (1, 1)) > 0.4
    assert [len(finished(generated("moons", {"k": k, "query": (5, 5)}))[1]["map_query"]) for k in (20, 21)] == [4, 2]


def test_the_note_on_k_2_shows_only_near_it():
    notes = (finished(generated("moons", {"k": k}, classes=2))[1]["html:chart"] for k in (2, 15))
    assert ["k = 2," in note for note in notes] == [True, False]


@pytest.mark.parametrize("is_flipped", [False, True])
def test_the_true_surface_is_the_generators_function(is_flipped):
    scene = generated("hills", {"truth": True, "axes": (1, 0) if is_flipped else (0, 1)})
    (image,) = finished(scene)[1]["twin_images"]
    low, high = style.scale_of(scene.data)
    wanted = at_each_pixel(image, lambda at: SHAPES["hills"].function(*(at.T[::-1] if is_flipped else at.T)))
    assert np.abs(pixels(image)[..., :3] - style.value_colours((wanted - low) / (high - low))).max() < 4


def test_the_bayes_boundary_runs_to_the_edge_or_is_said_to_be_absent():
    line = opacity(finished(generated("blobs", {"truth": True}, noise=0, classes=2))[1]["map_images"][-1]) > 0
    assert line.any(axis=1).all()
    parts = finished(generated("noise", {"truth": True}))[1]
    assert ("no Bayes boundary" in parts["html:note"], "Bayes" in parts["html:key"]) == (True, False)


def test_views_work_on_bits():
    study, mistakes = finished(change(BITS, lens="mistakes"))
    assert re.findall(r">Row (\d+)<", mistakes["html:detail"]) == [str(r + 1) for r in sorted(curves.mistakes(study))]
    scene = change(BITS, pinned={"k": 1, "metric": "hamming"})
    said = {lens: text(finished(change(scene, lens=lens))[1]["html:detail"]) for lens in VIEWS}
    assert sum(map(int, re.findall(r"” in (\d+)", said["resample"]))) == 20
    assert f"accuracy is {curves.series(study, 'loo').values[0]:.1%}" in said["compare"]
    assert ("keeps" in said["condense"], "8 features" in said["dimensions"]) == (True, True)
    assert [title for title in CONTROLS["lens"].widget(BITS).options.values() if "(" in title] == [
        "Voronoi cells (needs the map)",
        "k-d tree search (needs the map)",
    ]


def test_regression_rings_its_largest_errors():
    study, parts = finished(generated("hills", {"lens": "mistakes"}, size=30))
    found = curves.answers(study, on_test=False)
    worst = found.rows[np.argsort(-np.abs(found.predicted - study.data.y[found.rows]))[:3]]
    assert places(parts["map"]["data"][-1]).tolist() == study.data.X[np.sort(worst)].tolist()


def test_condensing_leaves_the_asked_row_out_first():
    scene = edits.ask_row(drawn([(0, 0, 0), (0.1, 0, 0), (5, 5, 1), (5, 4, 1)], lens="condense", k=1), 0)
    assert finished(scene)[1]["html:verdict"].startswith("A wins: the nearest")


def test_condensing_gives_k_back():
    visitor, ks = Visitor(), []
    for lens in ("condense", "voronoi", "condense"):
        visitor.do("control", name="lens", value=lens)
        ks.append(visitor.lab.scene.k)
    visitor.do("set", name="k", value=3)
    visitor.do("control", name="lens", value="none")
    assert [*ks, visitor.lab.scene.k] == [1, 7, 1, 3]


def test_other_data_keeps_the_settings_that_suit_it_and_not_the_zoom():
    visitor = Visitor().show(generated("spirals", {"metric": "manhattan", "truth": True, "lens": "steps"}))
    for source in ("moons", "hills"):
        visitor.do("view", box=(0, 1, 0, 1))
        visitor.do("control", name="source", value=source)
        scene = visitor.lab.scene
        assert (scene.metric, scene.truth, scene.lens, scene.view[0] < -4) == ("manhattan", True, "steps", True)
    visitor.do("control", name="source", value="digits_bw")
    assert (visitor.lab.scene.metric, visitor.lab.scene.truth) == ("hamming", False)


def test_fit_brings_the_query_back_and_only_classes_with_points_can_be_made_rare():
    left, right, bottom, top = edits.fit_view(bundled("iris", query=(5, 3, 40, -9))).view
    assert (left < 1 < 40 < right, bottom < -9 < 2.5 < top) == (True, True)
    assert list(CONTROLS["minority"].widget(generated("moons", classes=2)).options.values()) == ["A", "B"]
