"""Every fast path is held to the plain definition, on data made to provoke it."""

import os

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from knn_lab import KNNClassifier, KNNRegressor, decision_grid, leave_one_out
from knn_lab.core import arrays, metrics, weightings
from knn_lab.core.grid import Plane
from knn_lab.core.tiles.summaries import Means, Votes, nearest_rows
from knn_lab.core.tiles.tiling import Tiling
from tests.definition import Definition

SHAPES = {
    "smooth": lambda random, size: random.normal(size=size),
    "lattice": lambda random, size: random.integers(-4, 5, size) / 2,
    "tenths": lambda random, size: random.integers(-20, 21, size) * 0.1,
    "bits": lambda random, size: random.integers(2, size=size) * 1.0,
    "clumps": lambda random, size: random.integers(-2, 3, size) + random.normal(size=size) * 1e-7,
    "copies": lambda random, size: random.normal(size=size)[random.integers(size[0] // 6 + 1, size=size[0])],
    "far row": lambda random, size: random.normal(size=size) * np.r_[1e6, np.ones(size[0] - 1)][:, None],
    "outliers": lambda random, size: random.standard_cauchy(size) ** 3,
    "unequal": lambda random, size: random.normal(size=size) * np.geomspace(1, 1e-3, size[1]),
}
METRICS = [
    *((name, 2) for name, metric in metrics.METRICS.items() if not metric.has_p),
    *(("minkowski", p) for p in (1, 1.5, 3, 7, 100, 500, np.inf)),
]


@st.composite
def problems(draw, features, sizes=(1, 2, 7, 60, 400)):
    random = np.random.default_rng(draw(st.integers(0, 2**32)))
    shape, width, count = (
        SHAPES[draw(st.sampled_from(list(SHAPES)))],
        draw(features),
        draw(st.sampled_from(sizes)),
    )
    unit, offset = draw(st.sampled_from([(1, 0), (1, 0), (1e-12, 0), (1e20, 0), (1, 1.7e9)]))
    X = shape(random, (count, width))
    classes = draw(st.sampled_from([1, 2, 3, 8]))
    by_place = (X[:, 0] * 2 + random.normal(size=count) * 0.3).clip(-99, 99).astype(int) % classes
    y = by_place if draw(st.booleans()) else random.integers(classes, size=count)
    metric, p = draw(st.sampled_from(METRICS))
    # Where all directions nearly agree, rounding alone orders the angles, and any two programs can differ.
    assume(metric != "cosine" or width <= 2 or not (offset or shape is SHAPES["clumps"]))
    model = KNNClassifier(
        draw(st.sampled_from([1, 2, 3, 4, 9, 30, 500])),
        metric,
        p,
        draw(st.sampled_from(list(weightings.WEIGHTINGS))),
        draw(st.sampled_from(["nearest", "lowest"])),
        draw(st.sampled_from(["none", "none", "none", "standard", "whiten"])),
    ).fit(X * unit + offset, y)
    return model, shape(random, (draw(st.sampled_from([1, 40])), width)) * unit + offset, unit, offset


def some_of(count, most):
    return np.random.default_rng(count).permutation(count)[:most]


def check_answers(model, queries, answers):
    """Plain Python is slow, so it answers a sample. The search, which is held to it below, answers all."""
    assert (answers == model.predict(queries)).all()
    sample = some_of(len(queries), 12)
    assert answers[sample].tolist() == Definition(model).predict(queries[sample])


def check_search(model, queries, most):
    definition, (distances, rows), answers = Definition(model), model.kneighbors(queries), model.predict(queries)
    for number in some_of(len(queries), most):
        neighbours = definition.rank(model.prepare(queries)[number])[: model.k]
        assert rows[number].tolist() == [row for _, row in neighbours]
        assert np.allclose(distances[number], [distance for distance, _ in neighbours], rtol=1e-9, atol=0)
        assert answers[number] == definition.answer(neighbours)


@settings(max_examples=500)
@given(problems(st.sampled_from([1, 2, 3, 6, 20]), sizes=(1, 2, 7, 60, 400, 2500)))
def test_search_and_vote(problem):
    model, queries, _, _ = problem
    check_search(model, queries, most=4 + 30_000 // model.points.size)


@settings(max_examples=200)
@given(problems(st.sampled_from([1, 2, 12]), sizes=(2, 7, 60, 200)), st.booleans())
def test_leave_one_out(problem, are_values):
    model = problem[0]
    if are_values:
        settings = model.k, model.metric, model.p, model.weights
        model = KNNRegressor(*settings, scale=model.scale).fit(model.features.points, model.targets)
    definition, merits = Definition(model), np.zeros(5)
    for row, target in enumerate(definition.targets):
        neighbours = definition.left_out(row, 5)
        answers = np.array([definition.answer(neighbours[:k]) for k in range(1, 6)])
        merits += (answers - target) ** 2 if are_values else answers == target
    assert leave_one_out(model, 5) == pytest.approx(merits / len(model.points), rel=1e-9, abs=1e-12)


REACHES = st.sampled_from([2, 2, -2, 50, 1e4, 1e7, 1e10])
MAPS = int(os.environ.get("KNN_LAB_MAPS", 300))


@settings(max_examples=MAPS)
@given(problems(st.just(2)), st.sampled_from([(1, 1), (3, 70), (41, 41), (65, 33), (129, 129)]), REACHES)
def test_grid(problem, size, reach):
    model, _, unit, offset = problem
    assume(model.k * size[0] * size[1] < 1e6)
    xs, ys = (np.linspace(-reach, reach, count) * unit + offset for count in size)
    cells = np.stack(np.meshgrid(xs, ys), axis=-1).reshape(-1, 2)
    check_answers(model, cells, decision_grid(model, xs, ys).ravel())


def slice_of(problem, reach):
    """A plane's through-point and axes, its xs and ys, and its cells as queries."""
    _, queries, unit, offset = problem
    xs = ys = np.linspace(-reach, reach, 33) * unit + offset
    cells = np.tile(queries[0], (33 * 33, 1))
    cells[:, [-1, 0]] = np.stack(np.meshgrid(xs, ys), axis=-1).reshape(-1, 2)
    return (queries[0], (cells.shape[1] - 1, 0)), (xs, ys), cells


@settings(max_examples=MAPS)
@given(problems(st.sampled_from([2, 3, 6, 9])), REACHES, st.booleans())
def test_slices_with_their_ties_and_shares(problem, reach, has_shares):
    model, (where, grid, cells) = problem[0], slice_of(problem, reach)
    winners, tied, *shares = Plane(model, *where).paint(Votes(model, has_shares), *grid)
    check_answers(model, cells, model.classes_[winners].ravel())
    wanted = model.predict_proba(cells)
    assert (tied.ravel() == (arrays.leaders(wanted.T).sum(axis=0) > 1)).all()
    if has_shares:
        assert np.allclose(shares[0].ravel(), wanted.max(axis=1), rtol=0, atol=1e-5)


@settings(max_examples=MAPS)
@given(problems(st.sampled_from([2, 2, 3, 6])), REACHES)
def test_means_and_nearest_rows(problem, reach):
    like, (where, grid, cells) = problem[0], slice_of(problem, reach)
    values = np.random.default_rng(0).normal(size=len(like.points))
    model = KNNRegressor(like.k, like.metric, like.p, like.weights, scale=like.scale).fit(like.features.points, values)
    means = Plane(model, *where).paint(Means(model), *grid)[0]
    assert np.allclose(means.ravel(), model.predict(cells), rtol=0, atol=1e-8)
    nearest = model.with_vote(1, "uniform", "nearest")
    rows = Plane(nearest, *where).paint(nearest_rows(nearest), *grid)[0]
    assert (rows.ravel() == model.kneighbors(cells)[1][:, 0]).all()


@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "cosine"])
@pytest.mark.parametrize("ties", ["nearest", "lowest"])
def test_a_large_map_with_ties_nearly_everywhere(metric, ties):
    random, xs = np.random.default_rng(0), np.linspace(-1, 1, 400)
    model = KNNClassifier(4, metric, ties=ties).fit(random.uniform(-1, 1, (80, 2)), random.integers(6, size=80))
    cells = np.stack(np.meshgrid(xs, xs), axis=-1).reshape(-1, 2)
    check_answers(model, cells, decision_grid(model, xs, xs).ravel())


@pytest.mark.parametrize("ties", ["nearest", "lowest"])
def test_weighted_votes_that_tie_between_copies(ties):
    random, xs = np.random.default_rng(0), np.linspace(-3, 3, 200)
    X = random.integers(-3, 4, (300, 2))
    model = KNNClassifier(4, weights="distance", ties=ties).fit(X, random.integers(3, size=300))
    cells = np.stack(np.meshgrid(xs, xs), axis=-1).reshape(-1, 2)
    winners, tied = Plane(model, np.zeros(2), (0, 1)).paint(Votes(model), xs, xs)
    check_answers(model, cells, winners.ravel())
    assert (tied.ravel() == (arrays.leaders(model.predict_proba(cells).T).sum(axis=0) > 1)).all() and tied.mean() > 0.1


def test_a_large_map_keeps_its_one_cell_islands():
    random = np.random.default_rng(5)
    X, y = random.random((20_000, 2)), random.random(20_000) < 0.02
    model, xs = KNNClassifier(k=1).fit(X, y), np.linspace(0, 1, 300)
    cells = np.stack(np.meshgrid(xs, xs), axis=-1).reshape(-1, 2)
    assert (decision_grid(model, xs, xs).ravel() == model.predict(cells)).all()


def test_empty_queries_give_empty_answers():
    model = KNNClassifier(k=2).fit([(0, 0), (1, 1)], ["A", "B"])
    assert model.predict([]).shape == (0,)
    assert model.kneighbors(np.empty((0, 2)))[1].shape == (0, 2)
    assert decision_grid(model, [], [1]).shape == (1, 0)


@pytest.mark.parametrize(("metric", "p"), METRICS[:7])
@pytest.mark.parametrize("shape", ["smooth", "bits"])
@pytest.mark.parametrize("features", [206, 784, 1000, 2000])
def test_many_features(features, shape, metric, p):
    """More than 400 points and more than 8 queries, so that the tree and the matrix product are both considered."""
    random = np.random.default_rng(features)
    X, queries = SHAPES[shape](random, (410, features)), SHAPES[shape](random, (9, features))
    model = KNNClassifier(3, metric, p).fit(X, random.integers(3, size=len(X)))
    check_search(model, queries, most=1)


def test_entries_with_only_their_definition_are_declined_and_come_out_right(monkeypatch):
    def canberra(query, point):
        return sum(abs(a - b) / (abs(a) + abs(b) or 1) for a, b in zip(query, point, strict=True))

    def on_arrays(query, points):
        return (np.abs(points - query) / np.maximum(np.abs(points) + np.abs(query), 1e-300)).sum(axis=-1)

    def triangle(distance, farthest, eps=None):
        return 1.5 - distance / (farthest + 1e-30)

    monkeypatch.setitem(metrics.METRICS, "canberra", metrics.Metric("Canberra", canberra, on_arrays, ""))
    monkeypatch.setitem(weightings.WEIGHTINGS, "triangle", weightings.Weighting("Triangle", triangle, triangle, ""))
    random, xs = np.random.default_rng(0), np.linspace(-2, 2, 30)
    X, y = random.normal(size=(500, 2)), random.integers(3, size=500)
    cells = np.stack(np.meshgrid(xs, xs), axis=-1).reshape(-1, 2)
    for settings_ in ({"metric": "canberra"}, {"weights": "triangle"}):
        model = KNNClassifier(6, **settings_).fit(X, y)
        assert decision_grid(model, xs, xs).ravel().tolist() == Definition(model).predict(cells)


def test_tiles_with_one_candidate_each_share_a_batch(monkeypatch):
    batches, split, xs = [], Tiling._split, np.linspace(0, 1, 512)
    monkeypatch.setattr(Tiling, "_split", lambda tiling, batch: batches.append(batch) or split(tiling, batch))
    decision_grid(KNNClassifier(1, weights="gaussian").fit([(0, 0), (1, 1)], ["A", "B"]), xs, xs)
    assert len(batches) < 50
