"""The distances, one entry each. An entry needs only its first four fields; the rest let fast paths take it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from knn_lab.core import formulas
from knn_lab.core.arrays import SAME_DISTANCE, Array
from knn_lab.core.compiled import cdist
from knn_lab.core.workers import chunks, in_parallel


class Embedding(NamedTuple):
    """Places whose squared Euclidean distances rise with a metric's, so that one matrix product can shortlist."""

    places: Callable[[Array, bool], Array]  # of points, or (True) of queries
    at_least: Callable[[Array], Array]  # the least distance, given a squared distance between places
    holds_for: Callable[[Array], bool] = lambda points: True


@dataclass(frozen=True)
class Metric:
    title: str
    plain: Callable[..., float]  # its twin in the definition
    arrays: Callable[..., Array]  # the same for queries and points that broadcast, with features last
    formula: str  # For the page. Each «term» is repeated for every feature, joined by "+", or by "," if it ends in one.
    has_p: bool = False
    power: float | None = None  # the p of the Minkowski distance that it is
    embedding: Embedding | None = None
    scan: Callable[[Array, Array], Array] | None = None  # every query against every point, quicker than `arrays`
    is_angle: bool = False  # It is 1 - cos(angle), and zero is at right angles to all.
    is_categorical: bool = False  # It asks only whether values are equal, so it takes text and no scaling.
    peer: str | None = None  # its name in scikit-learn and SciPy
    at_zero: str = ""  # what to say in place of the formula if either point is the origin


class Distance:
    """A metric with its p."""

    def __init__(self, name: str, p: float) -> None:
        self._arguments = name, p
        self.metric = metric = METRICS[name]
        self.power = p if metric.has_p else metric.power
        self.plain: Callable[..., float] = partial(metric.plain, p=p) if metric.has_p else metric.plain
        self.measure: Callable[[Array, Array], Array] = partial(metric.arrays, p=p) if metric.has_p else metric.arrays

    def __reduce__(self) -> tuple[type, tuple[str, float]]:
        """By name, because the table's lambdas cannot be pickled."""
        return Distance, self._arguments

    def parts(self, query: Array, point: Array) -> Array | None:
        """Numbers in proportion to what each feature adds, if the distance is made feature by feature."""
        gaps = np.abs(point - query)
        if self.power is not None:
            return (gaps / (gaps.max() or 1)) ** self.power
        if self.metric.is_angle:
            return (direction(point) - direction(query)) ** 2
        return (gaps > 0).astype(float) if self.metric.is_categorical else None

    def to_each(self, query: Array, points: Array) -> Array:
        """`measure` from one query, a block of rows at a time, which then stays in the processor's cache."""
        blocks = chunks(len(points), points.shape[1], 1e5)
        return np.concatenate(in_parallel(lambda rows: self.measure(query, points[rows]), blocks))


def _minkowski(query: Array, points: Array, p: float) -> Array:
    gaps = np.abs(points - query, dtype=float)
    largest = gaps.max(axis=-1, keepdims=True)
    gaps /= np.where(largest > 0, largest, 1)
    np.maximum(gaps, 1e-30 ** (1 / p) * (p < np.inf), out=gaps)  # Smaller powers add nothing, and are slow to take.
    return largest[..., 0] * np.power(gaps, p, out=gaps).sum(axis=-1) ** (1 / p)


def _cosine(query: Array, points: Array) -> Array:
    apart = ((direction(points) - direction(query)) ** 2).sum(axis=-1) / 2
    return np.where(points.any(axis=-1) & query.any(axis=-1), np.where(apart < SAME_DISTANCE**2, 0, apart), 1.0)


def direction(points: Array) -> Array:
    lengths = np.linalg.norm(points, axis=-1, keepdims=True)
    return points / np.where(lengths > 0, lengths, 1)


def _on_the_sphere(points: Array, are_queries: bool) -> Array:
    places = np.pad(direction(points), ((0, 0), (0, 2)))
    places[:, -1 if are_queries else -2] = ~points.any(axis=1)  # Zero is at right angles to all, other zeros too.
    return places


def _is_bit(points: Array) -> Array:
    return (points == 0) | (points == 1)


METRICS = {
    "euclidean": Metric(
        "Euclidean",
        formulas.euclidean,
        lambda query, points: np.sqrt(((points - query) ** 2).sum(axis=-1)),
        "√(«({a} − {b})²»)",
        power=2,
        peer="euclidean",
    ),
    "manhattan": Metric(
        "Manhattan",
        formulas.manhattan,
        lambda query, points: np.abs(points - query).sum(axis=-1),
        "«|{a} − {b}|»",
        power=1,
        peer="cityblock",
    ),
    "chebyshev": Metric(
        "Chebyshev",
        formulas.chebyshev,
        lambda query, points: np.abs(points - query).max(axis=-1),
        "max(«|{a} − {b}|,»)",
        power=np.inf,
        peer="chebyshev",
    ),
    "minkowski": Metric(
        "Minkowski", formulas.minkowski, _minkowski, "(«|{a} − {b}|^{p}»)^(1/{p})", has_p=True, peer="minkowski"
    ),
    "cosine": Metric(
        "Cosine",
        formulas.cosine,
        _cosine,
        "1 − («{a} × {b}») / √((«{a}²») × («{b}²»))",
        # The very smallest distances count as 0.
        embedding=Embedding(_on_the_sphere, lambda squared: squared / 2 * (squared > 4 * SAME_DISTANCE**2)),
        is_angle=True,
        peer="cosine",
        at_zero="zero has no direction",
    ),
    "hamming": Metric(
        "Hamming",
        formulas.hamming,
        lambda query, points: (points != query).sum(axis=-1, dtype=float),
        "«[{a} ≠ {b}]»",
        # A query's value that is no bit differs from both, by more than a half.
        embedding=Embedding(
            lambda points, _: np.where(_is_bit(points), points, 0.5),
            np.ceil,
            lambda points: bool(_is_bit(points).all()),
        ),
        scan=cdist and (lambda queries, points: np.rint(cdist(queries, points, "hamming") * points.shape[1])),
        is_categorical=True,
        peer="hamming",
    ),
}
