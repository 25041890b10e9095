"""Every fast path is held to the four plain steps, on data made to provoke it."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from knn_lab import KNNClassifier, KNNRegressor, decision_grid, leave_one_out
from knn_lab.core import steps
from knn_lab.core.grid import Plane

SHAPES = {
    "smooth": lambda random, size: random.normal(size=size),
    "lattice": lambda random, size: random.integers(-4, 5, size) / 2,
    "tenths": lambda random, size: random.integers(-20, 21, size) * 0.1,
    "bits": lambda random, size: random.integers(2, size=size) * 1.0,
    "clumps": lambda random, size: random.integers(-2, 3, size) + random.normal(size=size) * 1e-7,
    "outliers": lambda random, size: random.standard_cauchy(size) ** 3,
    "unequal": lambda random, size: random.normal(size=size) * np.geomspace(1, 1e-3, size[1]),
}
METRICS = [
    *((name, 2) for name in ("euclidean", "manhattan", "chebyshev", "cosine", "hamming")),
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
    model = KNNClassifier(
        draw(st.sampled_from([1, 2, 3, 4, 9, 30, 500])),
        metric,
        p,
        draw(st.sampled_from(["uniform", "distance"])),
        draw(st.sampled_from(["nearest", "lowest"])),
        draw(st.sampled_from(["none", "none", "none", "standard", "whiten"])),
    ).fit(X * unit + offset, y)
    return model, shape(random, (draw(st.sampled_from([1, 40])), width)) * unit + offset, unit, offset


def plainly(model, queries):
    rules = model.k, model.metric, model.p, model.weights, model.ties
    return model.classes_[steps.classify(model.prepare(queries)[:, None], model.points, model.targets, *rules)]


@settings(max_examples=500)
@given(problems(st.sampled_from([1, 2, 3, 6, 20]), sizes=(1, 2, 7, 60, 400, 2500)))
def test_search_and_vote(problem):
    model, queries, _, _ = problem
    measured = steps.measure(model.prepare(queries)[:, None], model.points, model.metric, model.p)
    distances, rows = steps.keep(*steps.rank(measured), model.k)
    assert (model.kneighbors(queries)[1] == rows).all()
    assert np.allclose(model.kneighbors(queries)[0], distances, rtol=1e-13, atol=0)
    assert (model.predict(queries) == plainly(model, queries)).all()


@settings(max_examples=200)
@given(problems(st.sampled_from([1, 2, 12]), sizes=(2, 7, 60, 200)))
def test_leave_one_out(problem):
    model = problem[0]
    right = np.zeros(5)
    for row, point in enumerate(model.points):
        others = np.delete(np.arange(len(model.points)), row)
        distances, order = steps.rank(steps.measure(point, model.points[others], model.metric, model.p))
        for k in range(1, 6):
            labels, votes = (
                model.targets[others][order[:k]],
                steps.weigh(distances[:k], model.weights, model.eps),
            )
            winner = steps.elect(steps.tally(labels, votes, model.outcomes), labels, model.ties)
            right[k - 1] += winner == model.targets[row]
    assert (leave_one_out(model, 5) == right / len(model.points)).all()


@settings(max_examples=400)
@given(problems(st.just(2)), st.sampled_from([(1, 1), (3, 70), (41, 41), (65, 33)]), st.sampled_from([2, -2, 50]))
def test_grid(problem, size, reach):
    model, _, unit, offset = problem
    xs, ys = (np.linspace(-reach, reach, count) * unit + offset for count in size)
    cells = np.stack(np.meshgrid(xs, ys), axis=-1).reshape(-1, 2)
    assert (decision_grid(model, xs, ys).ravel() == plainly(model, cells)).all()


@settings(max_examples=150)
@given(problems(st.sampled_from([2, 3, 6, 9])))
def test_slices_and_their_ties(problem):
    model, queries, unit, offset = problem
    xs = ys = np.linspace(-2, 2, 33) * unit + offset
    cells = np.tile(queries[0], (33 * 33, 1))
    cells[:, [-1, 0]] = np.stack(np.meshgrid(xs, ys), axis=-1).reshape(-1, 2)
    winners, tied = Plane(model, queries[0], (cells.shape[1] - 1, 0)).winners(xs, ys)
    assert (model.classes_[winners].ravel() == plainly(model, cells)).all()
    assert (tied.ravel() == (steps.leaders(model.predict_proba(cells).T).sum(axis=0) > 1)).all()


@settings(max_examples=60)
@given(problems(st.just(6)), st.sampled_from(["none", "whiten"]))
def test_pruned_euclidean_slices(problem, scale):
    model, queries, unit, offset = problem
    model = KNNRegressor(model.k, weights=model.weights, scale=scale).fit(model.features.points, model.targets)
    xs = ys = np.linspace(-2, 2, 33) * unit + offset
    cells = np.tile(queries[0], (33 * 33, 1))
    cells[:, :2] = np.stack(np.meshgrid(xs, ys), axis=-1).reshape(-1, 2)
    last_kept = Plane(model, queries[0], (0, 1)).answers(xs, ys, lambda _, rows: rows[:, -1])
    assert (last_kept.ravel() == model.kneighbors(cells)[1][:, -1]).all()


def test_a_large_map_keeps_its_one_cell_islands():
    random = np.random.default_rng(5)
    X, y = random.random((20_000, 2)), random.random(20_000) < 0.02
    model, xs = KNNClassifier(k=1).fit(X, y), np.linspace(0, 1, 300)
    cells = np.stack(np.meshgrid(xs, xs), axis=-1).reshape(-1, 2)
    assert (decision_grid(model, xs, xs).ravel() == model.predict(cells)).all()


def test_regression_grid_equals_predict():
    random = np.random.default_rng(1)
    model = KNNRegressor(4, weights="distance").fit(random.normal(size=(50, 2)), random.normal(size=50))
    xs, ys = np.linspace(-2, 2, 20), np.linspace(-1, 1, 9)
    cells = np.stack(np.meshgrid(xs, ys), axis=-1).reshape(-1, 2)
    assert (decision_grid(model, xs, ys) == model.predict(cells).reshape(9, 20)).all()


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
    distances, rows = steps.keep(*steps.rank(steps.measure(queries[:, None], X, metric, p)), model.k)
    found_distances, found_rows = model.kneighbors(queries)
    assert (found_rows == rows).all()
    assert np.allclose(found_distances, distances, rtol=1e-12, atol=0)
