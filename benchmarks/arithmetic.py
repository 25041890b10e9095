"""The core beside scikit-learn. Every timing starts from raw arrays, `fit` included."""

import tracemalloc
from collections.abc import Callable
from functools import partial
from statistics import geometric_mean
from typing import Any

import numpy as np
from sklearn.neighbors import KNeighborsClassifier

from benchmarks.timing import Rows, beside, ms, seconds
from knn_lab import KNNClassifier, decision_grid, leave_one_out
from knn_lab.core.arrays import Array

MAPS = [  # points, k, classes, layout, p, weights
    (100, 1, 2, "overlapping", 2, "uniform"),
    (150, 100, 2, "overlapping", 1, "uniform"),
    (200, 7, 3, "apart", 2, "uniform"),
    (200, 15, 2, "overlapping", 1, "distance"),
    (300, 3, 2, "overlapping", 1.5, "distance"),
    (400, 4, 8, "random labels", 2, "uniform"),
    (500, 7, 8, "overlapping", np.inf, "uniform"),
    (1_000, 15, 4, "overlapping", 3, "uniform"),
    (1_000, 30, 8, "overlapping", 2, "distance"),
    (2_000, 5, 3, "random labels", 2, "uniform"),
    (2_000, 10, 3, "unequal axes", 2, "uniform"),
    (3_000, 21, 2, "unequal axes", np.inf, "distance"),
    (5_000, 100, 3, "overlapping", 2, "uniform"),
    (5_000, 50, 5, "random labels", 1, "distance"),
    (10_000, 9, 4, "apart", 2, "distance"),
    (20_000, 1, 2, "random labels", 2, "uniform"),
    (20_000, 25, 4, "overlapping", 2, "distance"),
    (20_000, 100, 8, "random labels", 2, "uniform"),
]


def sample(
    count: int, classes: int = 3, layout: str = "overlapping", features: int = 2, seed: int | None = None
) -> tuple[Array, Array]:
    random = np.random.default_rng(count if seed is None else seed)
    y = random.integers(classes, size=count)
    if layout == "random labels":
        return random.uniform(-3, 3, (count, features)), y
    X = random.normal(size=(count, features)) * (0.45 if layout == "apart" else 1)
    turns = 2 * np.pi * y / classes
    X[:, :2] += np.column_stack([np.cos(turns), np.sin(turns)]) * (1.2 if classes < 4 else 2.2)
    X[:, 0] *= 1000 if layout == "unequal axes" else 1
    return X, y


def _axes(X: Array) -> list[Array]:
    return [np.linspace(side.min(), side.max(), 512) for side in X.T]


def _map(count: int, k: int, classes: int, layout: str, p: float, weights: Any) -> tuple[float, float, int]:
    X, y = sample(count, classes, layout)
    xs, ys = _axes(X)
    cells = np.stack(np.meshgrid(xs, ys), axis=-1).reshape(-1, 2)
    model = KNNClassifier(k, "minkowski", p, weights)
    ours = seconds(lambda: decision_grid(model.fit(X, y), xs, ys))
    theirs = seconds(lambda: KNeighborsClassifier(k, p=p, weights=weights, n_jobs=-1).fit(X, y).predict(cells))
    return ours, theirs, int((decision_grid(model, xs, ys).ravel() != model.predict(cells)).sum())


def maps() -> Rows:
    yield "Points", "k", "Classes", "Layout", "p", "Weights", "KNN Lab", "scikit-learn", "Ratio", "Cells wrong"
    ratios = []
    for case in MAPS:
        ours, theirs, wrong = _map(*case)
        ratios.append(theirs / ours)
        yield *map(str, case), *beside(ours, theirs), str(wrong)
    yield "Geometric mean", *[""] * 7, f"{geometric_mean(ratios):.1f}x", ""


def their_curve(X: Array, y: Array, max_k: int, **options: Any) -> list[float]:
    peer = KNeighborsClassifier(**options).fit(X, y)
    return [np.mean(peer.set_params(n_neighbors=k).predict(None) == y) for k in range(1, max_k + 1)]


def _our_curve(X: Array, y: Array) -> Array:
    return leave_one_out(KNNClassifier().fit(X, y), 50)


def curves() -> Rows:
    yield "Points", "KNN Lab", "scikit-learn", "Ratio"
    for count in (200, 1_000, 5_000, 50_000):
        X, y = sample(count)
        theirs = min(seconds(partial(their_curve, X, y, 50, n_jobs=jobs)) for jobs in (None, -1))
        yield f"{count:,}", *beside(seconds(partial(_our_curve, X, y)), theirs)


def _search_ratio(count: int, features: int, queries: int, method: str) -> float:
    (X, y), (Q, _) = sample(count, features=features), sample(queries, features=features)

    def timed(make: Callable[[], Any]) -> float:
        return seconds(lambda: getattr(make().fit(X, y), method)(Q))

    # Settings that are many times slower than another at this size are not worth the wait.
    peers = [("kd_tree", None), ("kd_tree", -1)] * (features <= 8) + [("brute", None)] * (
        features > 2 or count * queries < 1e8
    )
    theirs = min(timed(partial(KNeighborsClassifier, algorithm=way, n_jobs=jobs)) for way, jobs in peers)
    return theirs / timed(KNNClassifier)


def searches() -> Rows:
    queries = (1, 100, 3_000, 100_000)
    yield "Points", "Features", *(f"{count:,} queries" if count > 1 else "1 query" for count in queries)
    for count in (200, 5_000, 20_000):
        for features in (2, 8, 64):
            ratios = [[_search_ratio(count, features, q, m) for m in ("predict", "kneighbors")] for q in queries]
            yield f"{count:,}", str(features), *("{:.1f}x, {:.1f}x".format(*pair) for pair in ratios)


def _cost(call: Callable[[], object]) -> str:
    tracemalloc.start()
    call()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return f"{ms(seconds(call))}, {peak / 1e6:.0f} MB"


def _our_map(X: Array, y: Array, k: int) -> Array:
    return decision_grid(KNNClassifier(k).fit(X, y), *_axes(X))


def sizes() -> Rows:
    yield "Points", "Map, k = 15", "Map, k = 1,000", "Curve, k = 1..50"
    for count in (10_000, 100_000):
        X, y = sample(count)
        calls = partial(_our_map, X, y, 15), partial(_our_map, X, y, 1_000), partial(_our_curve, X, y)
        yield f"{count:,}", *map(_cost, calls)
