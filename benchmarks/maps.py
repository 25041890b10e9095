"""Maps of every kind beside scikit-learn and pykdtree, on inputs drawn afresh from a seed.

Every timing starts from raw arrays, with scaling and `fit` included.
"""

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from statistics import geometric_mean
from typing import Any

import numpy as np
from pykdtree.kdtree import KDTree
from sklearn.decomposition import PCA
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor

from benchmarks.arithmetic import sample
from benchmarks.timing import Rows, ms, seconds
from knn_lab import KNNClassifier, KNNRegressor, decision_grid
from knn_lab.core.arrays import Array
from knn_lab.core.grid import Plane
from knn_lab.core.tiles.summaries import Votes, nearest_rows

SEED = int(os.environ.get("KNN_LAB_SEED", 0))
SIDE = 512
SIZES = ((30, 300), (300, 3_000), (3_000, 20_000))  # Each kind gets one case from each range.


@dataclass(frozen=True)
class Case:
    X: Array
    y: Array
    k: int
    metric: str
    weights: Any
    shows: str = "classes"  # or "shares", "values" or "rows"
    scale: Any = "none"
    zoom: float = 1

    @property
    def axes(self) -> list[Array]:
        return [
            side.mean() + (np.linspace(side.min(), side.max(), SIDE) - side.mean()) * self.zoom for side in self.X.T
        ]

    @property
    def cells(self) -> Array:
        return np.stack(np.meshgrid(*self.axes), axis=-1).reshape(-1, 2)


def _with_values(case: Case, random: np.random.Generator) -> Case:
    return replace(case, y=np.sin(case.X).sum(axis=1) + random.normal(size=len(case.y)), shows="values")


def _whitened(case: Case, random: np.random.Generator) -> Case:
    return replace(case, X=case.X @ random.normal(size=(2, 2)) * [1, 50], scale="whiten")


def _with_far_row(case: Case, random: np.random.Generator) -> Case:
    return replace(case, X=np.vstack([case.X[1:], 10 ** random.uniform(3, 7, 2)]))


KINDS: dict[str, Callable[[Case, np.random.Generator], Case]] = {
    "Classes": lambda case, random: case,
    "Regression": _with_values,
    "Vote shares": lambda case, random: replace(case, shows="shares"),
    "Voronoi": lambda case, random: replace(case, shows="rows", k=1, weights="uniform"),
    "Whitened": _whitened,
    "Cosine": lambda case, random: replace(case, metric="cosine"),
    "Duplicates": lambda case, random: replace(case, X=case.X[random.integers(len(case.X) // 8, size=len(case.X))]),
    "Whole numbers": lambda case, random: replace(case, X=np.round(case.X * random.uniform(1, 4))),
    "A far row": _with_far_row,
    "A far zoom": lambda case, random: replace(case, zoom=10 ** random.uniform(2, 6)),
}


def cases(seed: int) -> Iterator[tuple[str, Case]]:
    random = np.random.default_rng(seed)
    for kind, make in KINDS.items():
        for sizes in SIZES:
            count, k = (int(np.exp(random.uniform(*np.log(ends)))) for ends in (sizes, (1, min(sizes[0], 60))))
            layout = random.choice(["overlapping", "apart", "random labels"])
            X, y = sample(count, random.integers(2, 7), layout, seed=random.integers(2**32))
            metric = str(random.choice(["euclidean", "manhattan", "chebyshev"], p=[0.6, 0.2, 0.2]))
            yield kind, make(Case(X, y, k, metric, str(random.choice(["uniform", "distance"]))), random)


def _model(case: Case) -> Any:
    kind = KNNRegressor if case.shows == "values" else KNNClassifier
    return kind(case.k, case.metric, weights=case.weights, scale=case.scale).fit(case.X, case.y)


def ours(case: Case, xs: Array, ys: Array) -> Array:
    model = _model(case)
    plane = Plane(model, np.zeros(2), (0, 1))
    if case.shows == "shares":
        return plane.paint(Votes(model, has_shares=True), xs, ys)[2]
    return plane.paint(nearest_rows(model), xs, ys)[0] if case.shows == "rows" else decision_grid(model, xs, ys)


def cells_wrong(case: Case) -> int:
    """Against the lab's own search. Means and shares are added up in another order, so they may differ by rounding."""
    model, found = _model(case), ours(case, *case.axes).ravel()
    if case.shows == "shares":
        return int((np.abs(found - model.predict_proba(case.cells).max(axis=1)) > 1e-5).sum())
    wanted = model.kneighbors(case.cells)[1][:, 0] if case.shows == "rows" else model.predict(case.cells)
    return int((np.abs(found - wanted) > 1e-9).sum())


def _scaled(case: Case, cells: Array) -> tuple[Array, Array]:
    if case.scale == "none":
        return case.X, cells
    whitening = PCA(whiten=True).fit(case.X)
    return whitening.transform(case.X), whitening.transform(cells)


def scikit_learn(case: Case, cells: Array) -> Any:
    X, cells = _scaled(case, cells)
    kind = KNeighborsRegressor if case.shows == "values" else KNeighborsClassifier
    peer = kind(case.k, metric=case.metric, weights=case.weights, n_jobs=-1).fit(X, case.y)
    if case.shows == "rows":
        return peer.kneighbors(cells, return_distance=False)
    return peer.predict_proba(cells) if case.shows == "shares" else peer.predict(cells)


def pykdtree(case: Case, cells: Array) -> Array:
    X, cells = _scaled(case, cells)
    distances, rows = (found.reshape(len(cells), -1) for found in KDTree(X).query(cells, case.k))
    if case.shows == "rows":
        return rows
    targets, votes = case.y[rows], 1 / (distances + 1e-9) if case.weights == "distance" else None
    if case.k == 1:
        return targets
    if case.shows == "values":
        return np.average(targets, axis=1, weights=votes)
    classes = case.y.max() + 1
    slots = (targets + classes * np.arange(len(cells))[:, None]).ravel()
    totals = np.bincount(slots, None if votes is None else votes.ravel(), classes * len(cells)).reshape(-1, classes)
    return totals / totals.sum(axis=1, keepdims=True) if case.shows == "shares" else totals.argmax(axis=1)


def _timed(case: Case) -> tuple[float, float, float | None]:
    (xs, ys), cells = case.axes, case.cells
    tree = seconds(lambda: pykdtree(case, cells)) if case.metric == "euclidean" else None
    return seconds(lambda: ours(case, xs, ys)), seconds(lambda: scikit_learn(case, cells)), tree


def every_kind() -> Rows:
    yield "Kind", "Points", "k", "Distance", "Weights", "KNN Lab", "scikit-learn", "pykdtree", "Cells wrong"
    ratios: tuple[list[float], list[float]] = [], []
    for kind, case in cases(SEED):
        time, *peers = _timed(case)
        for peer, found in zip(peers, ratios, strict=True):
            found += [peer / time] if peer else []
        beside = (f"{peer / time:.1f}x" if peer else "" for peer in peers)
        yield (
            kind,
            f"{len(case.X):,}",
            str(case.k),
            case.metric,
            case.weights,
            ms(time),
            *beside,
            str(cells_wrong(case)),
        )
    for title, summary in (("Geometric mean", geometric_mean), ("Worst", min)):
        yield title, *[""] * 5, *(f"{summary(found):.1f}x" for found in ratios), ""
