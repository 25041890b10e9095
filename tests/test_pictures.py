"""What reaches the marks and the sentences."""

import numpy as np
import plotly.graph_objects as go
import pytest
from PIL import Image, ImageDraw
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from knn_lab import KNNClassifier, decision_grid, leave_one_out
from knn_lab.core import evaluation, steps
from knn_lab.core.condensing import condense
from knn_lab.core.metrics import METRICS
from knn_lab.core.weightings import WEIGHTINGS
from knn_lab.figures import style
from knn_lab.figures.ball import ball
from knn_lab.figures.map import MAX_MARKERS, Map
from knn_lab.figures.style import Screen
from knn_lab.scene import edits
from knn_lab.scene.scene import change
from knn_lab.study import curves, rasters
from knn_lab.study.study import Study
from knn_lab.views import bias_variance, picture
from knn_lab.views.step_through import source
from tests.definition import Definition
from tests.frames import pixels
from tests.scenes import bundled, drawn, finished, generated, own, uploaded


@pytest.mark.parametrize(
    ("scene", "sentence"),
    [
        (drawn([]), "no points yet"),
        (drawn([(1, 1, 2)], k=1), "C wins everywhere: it is the only class"),
        (drawn([(0, 0, 0), (1, 0, 0), (5, 0, 1)], k=4), "k = 4 is above the number of points, so all 3 points vote"),
        (drawn([(-1, 0, 0), (1, 0, 1)], k=1), "A wins: the nearest point is A. Rows 1 and 2 tie in distance"),
        (drawn([(1, 0, 1), (2, 0, 0)], k=2), "B wins a tie: A and B have 1 vote each, and B&#x27;s nearest"),
        (drawn([(1, 0, 1), (2, 0, 0)], k=2, ties="lowest"), "A wins a tie"),
        (drawn([(1, 1, 0), (1, 1, 0), (1, 1, 1)], k=3), "identical"),
        (drawn([(1, 0, 1), (3, 0, 0)], k=2, weights="distance"), "B wins with 75% of the weight"),
    ],
)
def test_the_sentence_says_why(scene, sentence):
    assert sentence in finished(scene)[1]["html:verdict"]


def test_row_numbers_are_those_of_the_file():
    scene = uploaded("x,class\n,A\n1.5,A\n,B\n3.5,B\n9.5,B\n12.5,A\n", query=[2.5], k=1, scale="none")
    first, second, third, _ = scene.data.rows
    assert (second - first, third - second) == (2, 1)
    parts = finished(scene)[1]
    assert f"Rows {first} and {second} tie" in parts["html:verdict"]
    assert f"<td>1</td><td>{first}</td>" in parts["html:detail"]
    assert f"Row {first}: √((1.5 − 2.5)²)" in finished(change(scene, lens="steps"))[1]["html:detail"]
    for conceal in (False, True):
        asked = change(edits.ask_row(scene, 2), conceal=conceal)
        assert f"The query is row {third}," in finished(asked)[1]["html:detail"]


def test_an_image_keeps_its_row_number_when_others_are_erased():
    scene = bundled("digits", hidden=None, k=1, curves=())
    study = Study(edits.erase(scene, np.arange(100)))
    assert f'"Row {study.verdict.rows[0] + 101}"' in picture(study, Screen())["html:board"]


def test_a_stretch_beyond_the_limit_is_not_made_and_the_page_says_so():
    scene = own(np.array([[0, 0], [1e98, 1e98]]), np.arange(2), stretch=10)
    assert finished(scene)[0].sample.X[1, 0] == pytest.approx(1e99)
    study, parts = finished(change(scene, stretch=1000))
    assert study.sample.X[1, 0] == 1e98
    assert "Not stretched" in parts["html:note"]


def test_a_class_that_wins_nowhere_shifts_no_colour():
    line = [(x, 0, label) for label, xs in {0: (0, 1, 2, 3), 2: (20, 21, 22), 1: (40,)}.items() for x in xs]
    colours = pixels(finished(drawn(line, k=3, view=(0, 44, -22, 22)))[1]["map_images"][0])[320, :, :3]
    assert np.unique(colours, axis=0).tolist() == sorted([style.rgb(style.colour(0)), style.rgb(style.colour(2))])
    assert colours[-1].tolist() == style.rgb(style.colour(2))


def test_the_image_is_upright_and_the_axes_have_one_scale():
    parts = finished(drawn([(0, 3, 0), (0, -3, 1)], k=1), Screen(800, 600))[1]
    left, right, bottom, top = parts["box"]
    assert (right - left) / 800 == pytest.approx((top - bottom) / 600)
    assert pixels(parts["map_images"][0])[0, 0, :3].tolist() == style.rgb(style.colour(0))


@pytest.mark.parametrize("scale", ["none", "standard", "whiten"])
@pytest.mark.parametrize("used", [(0, 1), (0, 1, 2, 3)])
@pytest.mark.parametrize("metric", [name for name, metric in METRICS.items() if not metric.is_categorical])
def test_the_ball_holds_the_places_within_the_kth_neighbours_distance(metric, used, scale):
    scene = change(edits.choose_features(bundled("penguins"), used, (0, 1)), metric=metric, scale=scale, k=40)
    study, definition = Study(scene), Definition(Study(scene).model)
    corners = np.reshape(scene.view, (2, 2))
    outline = (ball(study, study.verdict.distances[-1], scene.view) - corners[:, 0]) / np.ptp(corners, axis=1)
    filled = Image.new("1", (2000, 2000))
    ImageDraw.Draw(filled).polygon([tuple(corner) for corner in outline * 2000], fill=1)
    shares = np.random.default_rng(0).random((2_000, 2))
    places = np.tile(study.query, (len(shares), 1))
    places[:, :2] = corners[:, 0] + shares * np.ptp(corners, axis=1)
    query = study.model.prepare([study.query])[0].tolist()
    distances = np.array([definition.distance(query, place) for place in study.model.prepare(places).tolist()])
    is_drawn = np.array([bool(filled.getpixel(tuple(pixel))) for pixel in (shares * 2000).astype(int).tolist()])
    assert is_drawn.sum() > 20
    assert (is_drawn != (distances <= study.verdict.distances[-1])).sum() <= 8


def test_manhattan_spokes_follow_city_blocks():
    spokes = finished(drawn([(1, 2, 0)], metric="manhattan"))[1]["map_query"][1]
    assert (spokes["x"], spokes["y"]) == ([0, 0, 1, None], [0, 2, 2, None])


def test_a_large_map_is_exact_with_only_some_markers():
    scene = generated("spirals", {"k": 15}, size=10_000)
    study, parts = finished(scene)
    drawn_map = Map(study, Screen())
    model = KNNClassifier(15).fit(scene.data.X, scene.data.y)
    assert (rasters.regions(study, drawn_map.grid).layers[0] == decision_grid(model, *drawn_map.grid.centres())).all()
    assert (curves.series(study, "loo").values == leave_one_out(model, 100)).all()
    assert sum(len(trace["x"]) for trace in parts["map"]["data"]) == MAX_MARKERS
    assert "every point votes" in parts["html:note"]


def test_k_fold_learns_its_scaling_anew_in_each_fold():
    study, _ = finished(bundled("wine", curves=("folds",), ties="lowest"))
    X, y = study.data.X, study.data.y
    folds = [(np.flatnonzero(~held), np.flatnonzero(held)) for held in evaluation.folds(y, 5, True, 1)]
    theirs = cross_val_score(make_pipeline(StandardScaler(), KNeighborsClassifier(9)), X, y, cv=folds)
    ours = curves.series(study, "folds")
    assert (ours.values[8], ours.spread[8]) == pytest.approx((theirs.mean(), theirs.std()))


def test_the_test_score_is_hidden_and_has_no_say():
    scene = bundled("penguins", test_share=0.3, scores=True)
    study, hidden = finished(scene)
    assert "Test" not in str(hidden)
    assert sum(len(t["x"]) for t in hidden["map"]["data"] if "-open" in str(t.get("marker"))) == len(study.sample.test)
    X = scene.data.X.copy()
    X[study.sample.test] *= 3
    spoiled = change(edits.with_points(scene, X, scene.data.y), show_test=True)
    revealed = finished(spoiled)[1]
    assert "Test scores" in revealed["html:detail"]
    assert revealed["html:chart"] == hidden["html:chart"]


def test_the_best_k_is_the_smallest_among_equals():
    assert "Best k = 1: 100" in finished(generated("blobs", noise=0))[1]["html:chart"]


def test_each_ringed_mistake_fails_again_when_replayed():
    scene = bundled("iris", lens="mistakes", k=3)
    study, _ = finished(scene)
    replayed = [Study(edits.ask_row(scene, row)).verdict.answer for row in range(150)]
    assert sorted(curves.mistakes(study)) == np.flatnonzero(replayed != scene.data.y).tolist() != []


@pytest.mark.parametrize("digits", [4, 0])
def test_condensing_keeps_1_nn_right_on_every_dropped_point(digits):
    data = generated("moons", size=400, noise=0.2).data
    model = KNNClassifier(k=1).fit(data.X.round(digits), data.y)
    *_, kept = condense(model)
    assert kept.sum() < 200
    assert model.restricted_to(kept).score(model.points[~kept], data.y[~kept]) == 1


def test_the_truth_switches_off_once_a_point_is_edited():
    scene = generated("moons", {"truth": True})
    study, parts = finished(scene)
    assert len(parts["map_images"]) == 2
    assert (1 - curves.series(study, "true").values).min() > study.population.least_error() - 0.01
    parts = finished(edits.move(scene, 0, (0, 0)))[1]
    assert len(parts["map_images"]) == 1
    assert "no longer" in parts["html:note"]
    assert "Bayes" not in str(parts["chart"])


def test_variance_is_noise_over_k_where_the_truth_is_smooth():
    study, _ = finished(generated("line", {"lens": "resample"}, size=500, noise=1))
    parts = bias_variance.decomposition(study)
    assert parts.variance[[0, 9]] == pytest.approx([4, 0.4], rel=0.1)
    assert parts.bias[0] < 0.1 < parts.bias[-1]


def test_compare_measures_the_area_of_disagreement():
    scene = drawn([(-1, 0, 0), (1, 0, 1), (1, 0, 1)], k=3, lens="compare", pinned={"k": 1})
    assert "disagree on 50.0%" in finished(scene)[1]["html:detail"]


def test_the_step_through_runs_the_definition_and_shows_the_lines_that_ran(monkeypatch):
    scene = drawn([(3, 4, 0)] * 3, lens="steps")
    detail = finished(scene)[1]["html:detail"]
    assert "√((3 − 0)² + (4 − 0)²) = 5" in detail
    assert "def measure(query, points, distance):\n    return [distance(query, point) for point in points]" in detail
    monkeypatch.setattr(steps, "without_rounding", lambda distances: [distance * 2 for distance in distances])
    assert "= 10</p>" in finished(scene)[1]["html:detail"]


def test_every_line_of_the_step_through_is_short():
    functions = [entry.plain for entry in (*METRICS.values(), *WEIGHTINGS.values())]
    for function in [*functions, steps.measure, steps.rank, steps.keep, steps.tally, steps.elect, steps.average]:
        lines = source(function).splitlines()
        assert (len(lines) <= 7, max(map(len, lines)) <= 64) == (True, True), function
        compile(source(function), "shown", "exec")


def test_hamming_marks_the_positions_that_differ():
    scene = uploaded("a,b,c,class\nx,y,z,P\nx,n,z,Q\nq,n,z,Q\n", k=2)
    assert finished(scene)[1]["html:board"].count("<mark>") == 3


@pytest.mark.parametrize("fields", [{"scores": True}, {"lens": "steps", "step": 3}])
def test_names_stay_text(fields):
    rows = "".join(f"{i % 5}.5,{i * 7 % 3}.1,<i>{i % 2}</i>\n" for i in range(12))
    parts = picture(Study(uploaded("<b>x</b>,<img src=x>,class\n" + rows, **fields)), Screen())
    shown = str([value for name, value in parts.items() if name != "fields"])
    assert "&lt;b&gt;x" in shown
    assert not any(markup in shown for markup in ("<b>x", "<img", "<i>0"))


@pytest.mark.parametrize(
    "scene",
    [
        generated("xor", {"truth": True, "curves": ("loo", "folds", "training"), "regions": "shares"}),
        generated("wave", {"truth": True, "line": True, "lens": "resample"}),
        generated("hills", {"lens": "dimensions", "test_share": 0.2}),
    ],
)
def test_plotly_accepts_the_figures(scene):
    parts = finished(scene, Screen(large=True))[1]
    layout = parts["map"]["layout"] | {"images": parts["map_images"]}
    figures = [{"data": parts["map"]["data"] + parts["map_query"], "layout": layout}, parts["chart"]]
    assert all(go.Figure(figure).data for figure in [*figures, parts.get("histogram")] if figure)
