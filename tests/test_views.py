"""Each view, as it reaches the frame, against the plain definition, scikit-learn or SciPy."""

from importlib import import_module
from pathlib import Path

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor

from knn_lab.core import evaluation, steps
from knn_lab.core.weightings import WEIGHTINGS
from knn_lab.data.generators import Population
from knn_lab.figures import style
from knn_lab.scene import edits
from knn_lab.scene.scene import change
from knn_lab.study.study import Study
from knn_lab.views import VIEWS, bias_variance
from tests.frames import (
    CHECKED,
    as_written,
    at_each_pixel,
    checks,
    classes_in,
    definition_of,
    few_cells,  # noqa: F401
    frame,
    lines,
    numbers,
    opacity,
    paragraphs,
    places,
    table_rows,
    text,
    thin_borders,
    with_symbol,
)
from tests.scenes import bundled, finished, generated

# With the lowest label winning a tied vote, scikit-learn is a sound reference.
SPIRALS = generated("spirals", {"k": 5, "ties": "lowest"}, size=40)
WAVE = generated("wave", {"k": 5}, size=30)
HILLS = generated("hills", {"k": 5}, size=30)


def test_every_view_has_a_check():
    for path in Path(__file__).parent.glob("test_view_*.py"):
        import_module(f"tests.{path.stem}")
    assert set(VIEWS) == CHECKED


def peer(scene, X=None, y=None):
    kind = KNeighborsClassifier if scene.data.classes else KNeighborsRegressor
    model = kind(scene.k, metric=scene.metric, weights=scene.weights)
    return model.fit(scene.data.X, scene.data.y) if X is None else model.fit(X, y)


def nearest(scene, count):
    distances, rows = peer(change(scene, weights="uniform")).kneighbors([scene.query], count)
    return distances[0], rows[0]


def weights_of(distances, name):
    gaussian = np.exp(-0.5 * (distances / distances[-1]) ** 2)
    return {"uniform": np.ones(len(distances)), "distance": 1 / distances, "gaussian": gaussian}[name]


def noted(parts):
    """The numbers in the view's own sentence."""
    return numbers(*paragraphs(parts["html:detail"], "knn-lens"))


@checks("none")
@pytest.mark.parametrize("weights", ["uniform", "distance", "gaussian"])
def test_the_plain_view_rings_lists_and_tallies_the_neighbours(weights):
    scene = change(SPIRALS, weights=weights)
    parts, (distances, rows) = frame(scene), nearest(scene, 5)
    votes, labels = weights_of(distances, weights), scene.data.y[rows]
    totals = np.bincount(labels, votes, minlength=3)
    assert (places(with_symbol(parts["map_query"], "circle-open")) == scene.data.X[rows]).all()
    listed = table_rows(parts["html:detail"])
    assert [(int(row[1]), row[2]) for row in listed] == [(row + 1, "ABC"[scene.data.y[row]]) for row in rows]
    assert [float(row[3]) for row in listed] == as_written(distances)
    assert [float(row[4]) for row in listed if row[4:]] == as_written([] if weights == "uniform" else votes)
    assert numbers(parts["html:vote"]) == as_written(totals)
    assert parts["html:verdict"].startswith("ABC"[totals.argmax()] + " wins")
    marker, (badge,) = parts["map_query"][-1], [trace for trace in parts["map_query"] if "text" in trace]
    assert places(marker).tolist() == [list(scene.query)]
    assert badge["marker"]["line"]["color"] == style.COLOURS[totals.argmax()]


@pytest.mark.parametrize("weights", WEIGHTINGS)
@pytest.mark.parametrize(
    "scene",
    [SPIRALS, change(SPIRALS, ties="nearest"), change(SPIRALS, metric="minkowski", p=1.3), WAVE],
    ids=["lowest", "nearest", "p", "values"],
)
def test_the_curve_is_leave_one_out_at_each_k(scene, weights):
    scene = change(scene, weights=weights)
    definition, y = definition_of(scene), scene.data.y
    rankings = [definition.left_out(row, len(y)) for row in range(len(y))]
    answers = np.array([[definition.answer(ranking[:k]) for ranking in rankings] for k in range(1, len(y))])
    scores = np.mean(answers == y if scene.data.classes else (answers - y) ** 2, axis=1)
    parts = frame(scene)
    curve = parts["chart"]["data"][0]
    assert curve["x"] == list(range(1, len(y)))
    assert curve["y"] == pytest.approx(scores)
    assert numbers(parts["html:chart"])[0] == as_written(scores[scene.k - 1] * (100 if scene.data.classes else 1))


@pytest.mark.parametrize("view", VIEWS)
@pytest.mark.parametrize(
    "scene",
    [
        change(SPIRALS, mark_ties=True, regions="shares", scores=True),
        WAVE,
        HILLS,
        edits.ask_row(bundled("digits"), 2),
    ],
    ids=["classes", "one feature", "values", "digits"],
)
def test_a_concealed_frame_is_the_same_whatever_the_answer(scene, view):
    one = change(scene, k=1, lens=view, step=3, conceal=True)
    other = change(one, k=2000, metric="manhattan", weights="gaussian")
    assert Study(one).verdict.answer != Study(other).verdict.answer
    first, second = frame(one), frame(other)
    assert (first["state"].pop("k"), second["state"].pop("k")) == (1, 2000)
    assert first == second


@pytest.mark.parametrize("view", VIEWS)
def test_a_concealed_frame_is_the_same_whatever_the_asked_row_really_is(view):
    scenes = [SPIRALS, edits.relabel(SPIRALS, np.array([7]), (SPIRALS.data.y[7] + 1) % 3)]
    first, second = (frame(change(edits.ask_row(scene, 7), lens=view, conceal=True)) for scene in scenes)
    assert first == second


@checks("steps")
def test_the_step_through_measures_ranks_and_keeps():
    scene = change(SPIRALS, lens="steps", metric="manhattan")
    distances, rows = nearest(scene, 20)
    measure, rank, keep = (finished(change(scene, step=step))[1] for step in range(3))
    examples = [numbers(formula) for formula in paragraphs(measure["html:detail"], "knn-formula")]
    assert [example[0] for example in examples] == list(rows[:3] + 1)
    assert [example[-1] for example in examples] == as_written(distances[:3])
    (ranks,) = [trace for trace in rank["map_query"] if trace["mode"] == "text"]
    named = scene.data.X[rows[[int(place) - 1 for place in ranks["text"]]]]
    assert (len(named) > 14, np.abs(places(ranks) - named).max() < 0.4) == (True, True)
    assert [trace["text"] for trace in measure["map_query"] if trace["mode"] == "text"] == [
        [f"Row {row + 1}" for row in rows[:3]]
    ]
    ranked = numbers(*paragraphs(rank["html:detail"], "knn-formula"))
    assert len(ranked) > 5
    assert ranked == as_written(distances[: len(ranked)])
    assert numbers(*paragraphs(keep["html:detail"], "knn-formula")) == as_written(distances[:5])
    assert (places(with_symbol(keep["map_query"], "circle-open")) == scene.data.X[rows[:5]]).all()


@pytest.mark.parametrize("weights", ["uniform", "distance", "gaussian"])
def test_the_step_through_votes_and_averages(weights):
    scene = change(SPIRALS, lens="steps", step=3, weights=weights)
    distances, rows = nearest(scene, 5)
    totals = np.bincount(scene.data.y[rows], weights_of(distances, weights))
    sums = {line[0]: numbers(line)[-1] for line in paragraphs(frame(scene)["html:detail"], "knn-formula")}
    assert sums == as_written({"ABC"[label]: totals[label] for label in np.flatnonzero(totals)})

    scene = change(WAVE, lens="steps", step=3, weights=weights)
    distances, rows = nearest(scene, 5)
    mean, parts = np.average(scene.data.y[rows], weights=weights_of(distances, weights)), frame(scene)
    assert numbers(*paragraphs(parts["html:detail"], "knn-formula"))[-1] == as_written(mean)
    assert parts["map_query"][-1]["y"] == pytest.approx([mean])


@checks("mistakes")
@pytest.mark.parametrize("settings", [{}, {"k": 2, "weights": "distance", "metric": "manhattan"}], ids=str)
def test_the_rings_are_on_the_points_that_leave_one_out_gets_wrong(settings):
    scene = change(SPIRALS, lens="mistakes", **settings)
    parts, is_wrong = frame(scene), peer(scene).predict(None) != scene.data.y
    assert places(with_symbol(parts["map"]["data"], "octagon-open")).tolist() == scene.data.X[is_wrong].tolist()
    assert noted(parts) == [is_wrong.sum(), 40]


@checks("voronoi")
@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
def test_voronoi_lines_run_where_the_nearest_point_changes(metric):
    scene = change(SPIRALS, lens="voronoi", metric=metric)
    _, image = frame(scene)["map_images"]
    borders = thin_borders(at_each_pixel(image, lambda cells: cdist(cells, scene.data.X, metric).argmin(axis=1)))
    assert opacity(image)[borders].min() > 0.3
    assert opacity(image)[~borders].max() == 0


def hart(X, y):
    """The rows that Hart's rule keeps."""
    kept, size = [0], 0
    while len(kept) > size:
        size = len(kept)
        for row in range(len(y)):
            if steps.classify(X[row], X[kept], y[kept], k=1) != y[row]:
                kept.append(row)
    return sorted(kept)


@checks("condense")
@pytest.mark.parametrize("k", [1, 3])
def test_condensing_keeps_harts_points_and_tells_the_cost(k):
    scene = generated("moons", {"lens": "condense", "k": k, "ties": "lowest"}, size=60, seed=2)
    X, y, parts = scene.data.X, scene.data.y, frame(scene)
    kept = hart(X, y)
    solid = places(*(trace for trace in parts["map"]["data"] if trace["opacity"] == 1))
    assert sorted(solid.tolist()) == sorted(X[kept].tolist())
    (image,) = parts["map_images"]
    assert (classes_in(image) == at_each_pixel(image, peer(scene, X[kept], y[kept]).predict)).all()

    before, after = [], []
    for is_held in evaluation.folds(y, 5, True, scene.split_seed):
        points, labels = X[~is_held], y[~is_held]
        few = hart(points, labels)
        before.append(100 * peer(scene, points, labels).score(X[is_held], y[is_held]))
        after.append(100 * peer(scene, points[few], labels[few]).score(X[is_held], y[is_held]))
    assert np.mean(before) != np.mean(after)
    assert noted(parts) == as_written([len(kept), 60, 1, k, 5, np.mean(after), np.mean(before)])


def refits(scene, count=bias_variance.OVERLAID):
    """scikit-learn's models on the samples that the view draws: new ones, or bootstrap ones of edited data."""
    data, models = scene.data, []
    for stream in range(10, 10 + count):
        if data.edited:
            rows = np.random.RandomState(stream).choice(len(data.y), len(data.y))
            models.append(peer(scene, data.X[rows], data.y[rows]))
        else:
            models.append(peer(scene, *Population(data.origin).sample(len(data.y), stream)))
    return models


@checks("resample")
@pytest.mark.parametrize("scene", [SPIRALS, edits.move(SPIRALS, 0, (1, 1))], ids=["generated", "edited"])
def test_the_ink_deepens_with_the_refits_whose_border_passes(scene):
    _, image = frame(change(scene, lens="resample"))["map_images"]
    crossings = sum(thin_borders(at_each_pixel(image, model.predict)) for model in refits(scene))
    assert np.abs(opacity(image) - 0.55 * (1 - 0.5**crossings)).max() < 0.04


def test_the_ink_is_the_spread_of_the_refits_values():
    _, image = frame(change(HILLS, lens="resample"))["map_images"]
    spread = np.std([at_each_pixel(image, model.predict) for model in refits(HILLS)], axis=0)
    assert np.abs(opacity(image) - np.minimum(spread / HILLS.data.y.std(), 0.8)).max() < 0.04


def test_the_refits_graphs_and_the_parts_of_their_error():
    parts = frame(change(WAVE, lens="resample"))
    for graph, model in zip(lines(parts)[:-1], refits(WAVE), strict=True):
        assert graph["y"] == pytest.approx(model.predict(places(graph)[:, :1]))

    probes, _ = Population(WAVE.data.origin).sample(200, stream=2)
    answers = np.array([model.predict(probes) for model in refits(WAVE, bias_variance.RESAMPLES)])
    truth = (2.2 * np.sin(1.2 * probes) + 0.25 * probes).ravel()
    variance, noise = answers.var(axis=0, ddof=1).mean(), 0.8**2
    # The mean of the refits still scatters a little, and that is not bias.
    bias = np.mean((answers.mean(axis=0) - truth) ** 2) - variance / len(answers)
    expected = {"Bias²": bias, "Variance": variance, "Noise": noise, "Total": bias + variance + noise}
    drawn = {trace["name"]: trace["y"][WAVE.k - 1] for trace in parts["chart"]["data"]}
    assert drawn == pytest.approx(expected, rel=1e-3)  # A few of the 20,000 answers meet a tie in distance.
    assert numbers(parts["html:chart"]) == pytest.approx(list(expected.values()), rel=0.05)


@checks("dimensions")
def test_the_score_falls_as_noise_features_are_added():
    X, y = SPIRALS.data.X, SPIRALS.data.y
    (curve,) = frame(change(SPIRALS, lens="dimensions"))["chart"]["data"]
    assert curve["x"] == [2, 3, 4, 7, 12, 22, 52, 102, 202]
    for features, score in places(curve):
        noise = np.median(X.std(axis=0)) * np.random.RandomState(0).randn(len(X), int(features) - 2)
        assert score == pytest.approx(np.mean(peer(SPIRALS, np.hstack([X, noise]), y).predict(None) == y))


@pytest.mark.parametrize("count", [0, 50])
def test_the_histogram_counts_the_querys_distances(count):
    parts, X = frame(change(SPIRALS, lens="dimensions", noise_features=count)), SPIRALS.data.X
    size = np.median(X.std(axis=0))
    query = np.append(SPIRALS.query, size * np.random.RandomState(1).randn(count))
    distances = cdist([query], np.hstack([X, size * np.random.RandomState(0).randn(len(X), count)]))[0]
    (bars,) = parts["histogram"]["data"]
    assert np.repeat(bars["x"], bars["y"]) == pytest.approx(np.sort(distances / distances.mean()), abs=0.025)
    assert noted(parts) == [2 + count, round(100 * distances.min() / distances.max())]


@checks("compare")
def test_compare_draws_both_settings_and_hatches_where_they_disagree():
    parts = frame(change(SPIRALS, lens="compare", pinned={"k": 1, "metric": "manhattan"}))
    answers = []
    for name, scene in {"map": SPIRALS, "twin": change(SPIRALS, k=1, metric="manhattan")}.items():
        regions, _ = parts[f"{name}_images"]
        answers.append(at_each_pixel(regions, peer(scene).predict))
        assert (classes_in(regions) == answers[-1]).all()
        rings = with_symbol(parts[f"{name}_query"], "circle-open")
        assert (places(rings) == scene.data.X[nearest(scene, scene.k)[1]]).all()
    disagree = answers[0] != answers[1]
    for name in ("map", "twin"):
        assert ((opacity(parts[f"{name}_images"][1]) > 0) == disagree).all()
    assert noted(parts) == as_written([100 * disagree.mean()])
    assert ("k = 5" in text(parts["html:now"]), "k = 1" in text(parts["html:twin"])) == (True, True)


def test_compare_gives_the_mean_difference_in_value():
    parts = frame(change(HILLS, lens="compare", pinned={"k": 1}))
    now, pinned = (at_each_pixel(parts["map_images"][0], peer(change(HILLS, k=k)).predict) for k in (5, 1))
    assert noted(parts) == as_written([np.abs(now - pinned).mean()])
