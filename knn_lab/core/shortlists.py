"""Quick ways to name the few points that could be a query's nearest.

None has to be exact. Each gives a floor: no point left off the list is nearer than that.
`search` asks for a longer list wherever the floor does not prove the short one complete.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.spatial import cKDTree
from scipy.spatial.distance import cdist

from knn_lab.core.steps import Array, Metric, direction, measure

POWERS = {"euclidean": 2.0, "manhattan": 1.0, "chebyshev": np.inf}


class Shortlist(NamedTuple):
    distances: Array  # (queries, width), nearest first
    rows: Array  # (queries, width)
    floor: Array  # (queries,)


def power_of(metric: Metric, p: float) -> float | None:
    """The p of the Minkowski distance that this metric is, if it is one."""
    return p if metric == "minkowski" else POWERS.get(metric)


class Shortlister:
    def __init__(self, points: Array, metric: Metric, p: float) -> None:
        self.points, self.metric, self.p = points, metric, p
        self.power = power_of(metric, p)

    def prefers_tree(self, queries: int, width: int) -> bool:
        """A k-d tree repays its building only with enough queries, few features and short lists."""
        count, features = self.points.shape
        if self.power is None or width * 3 > count:
            return False
        if self.power not in POWERS.values() and features > 4:
            return False
        is_worth_building = queries > 24 or "_tree" in vars(self)
        reach = 2.0**features * (width + 10) * (1.5 if self.power == 2 else 0.2)
        return is_worth_building and (features <= 3 or reach < count)

    def from_tree(self, queries: Array, width: int) -> Shortlist:
        assert self.power is not None
        if self.power in POWERS.values():
            distances, rows = self._tree.query(queries, range(1, width + 1), p=self.power)
            return Shortlist(distances, rows, distances[:, -1])
        # Other powers are slow in the tree and can overflow, so a norm that bounds them stands in.
        stand_in = 2 if self.power <= 4 else np.inf
        at_least = min(1, self.points.shape[1] ** (1 / self.power - 1 / stand_in))
        width = min(width * 3 // 2 + 2, len(self.points))
        distances, rows = self._tree.query(queries, range(1, width + 1), p=stand_in)
        return self._measured(queries, rows, distances[:, -1] * at_least)

    def from_scan(self, queries: Array, width: int) -> Shortlist:
        if width >= len(self.points):
            every_row = np.broadcast_to(np.arange(len(self.points)), (len(queries), len(self.points)))
            return self._measured(queries, every_row, np.full(len(queries), np.inf))
        if self.uses_products(len(queries)):
            return self._from_products(queries, width)
        if self.power in POWERS.values():
            distances = cdist(queries, self.points, "minkowski", p=self.power)
        elif self.metric == "hamming":
            distances = np.rint(cdist(queries, self.points, "hamming") * self.points.shape[1])
        else:
            distances = np.array([measure(query, self.points, self.metric, self.p) for query in queries])
        distances, rows = _nearest_first(*_smallest(distances, width))
        return Shortlist(distances, rows, distances[:, -1])

    def uses_products(self, queries: int) -> bool:
        if self.metric == "hamming":
            return queries > 8 and self._is_binary
        return self.metric == "cosine" or (self.power == 2 and (queries > 8 or "_factors" in vars(self)))

    def _from_products(self, queries: Array, width: int) -> Shortlist:
        """|q - x|² = |q|² - 2 q·x + |x|²: one matrix product, in single precision, for all pairs."""
        centre, unit, factors = self._factors
        centred = (self._as_euclidean(queries, zero_at=-1) - centre) / unit
        lengths = np.einsum("ij,ij->i", centred, centred)
        padded = np.ones((len(queries), len(factors)), dtype=np.float32)
        padded[:, :-1] = centred.clip(-1e15, 1e15)
        scores, rows = _smallest(padded @ factors, width + 2)
        # Rounding is within error * (|q| + |x|)², and |x| is at most |q| plus the distance.
        error = (len(factors) + 4) * 2.0**-23
        squared = (scores.max(axis=1) + lengths * (1 - 8 * error) - 1e-30) * (1 - 2 * error)
        squared = np.where(lengths < 1e30, squared.clip(0), 0) * unit**2
        floor = {"cosine": squared / 2, "hamming": np.ceil(squared)}.get(self.metric, np.sqrt(squared))
        return self._measured(queries, rows, floor)

    def _as_euclidean(self, points: Array, zero_at: int) -> Array:
        """Places whose squared Euclidean distances rise with this metric's."""
        if self.metric == "hamming":  # A value that is no bit differs from both, by more than a half.
            return np.where((points == 0) | (points == 1), points, 0.5)
        if self.metric != "cosine":
            return points
        places = np.pad(direction(points), ((0, 0), (0, 2)))
        places[:, zero_at] = ~points.any(axis=1)  # Zero is at right angles to all, other zeros too.
        return places

    def _measured(self, queries: Array, rows: Array, floor: Array) -> Shortlist:
        distances = measure(queries[:, None], self.points.take(rows, axis=0), self.metric, self.p)
        return Shortlist(*_nearest_first(distances, rows), floor)

    @cached_property
    def _tree(self) -> cKDTree:
        return cKDTree(self.points, balanced_tree=False)

    @cached_property
    def _is_binary(self) -> bool:
        return bool(((self.points == 0) | (self.points == 1)).all())

    @cached_property
    def _factors(self) -> tuple[Array, float, Array]:
        places = self._as_euclidean(self.points, zero_at=-2)
        centre = np.median(places[:: len(places) // 32 + 1], axis=0)
        centred = places - centre
        lengths = np.einsum("ij,ij->i", centred, centred)
        unit = float(np.sqrt(lengths.max())) or 1.0
        factors = np.empty((len(places), places.shape[1] + 1), dtype=np.float32)
        np.multiply(centred, -2 / unit, out=factors[:, :-1], casting="same_kind")
        factors[:, -1] = lengths / unit**2
        return centre, unit, factors.T


def _smallest(scores: Array, width: int) -> tuple[Array, Array]:
    """Each row's `width` smallest scores and their columns, in no order."""
    queries, count = scores.shape
    width = min(width, count)
    depth = int(np.sqrt(count / width) / 2)
    if depth < 3:
        columns = np.argpartition(scores, width - 1, axis=1)[:, :width]
        return np.take_along_axis(scores, columns, axis=1), columns
    # They lie in the `width` groups with the smallest minima, which one cheap pass finds.
    groups = count // depth
    minima = scores[:, : groups * depth].reshape(queries, depth, groups).min(axis=1)
    best = np.argpartition(minima, width - 1, axis=1)[:, :width]
    members = (best[:, None] + groups * np.arange(depth)[:, None]).reshape(queries, -1)
    left_over = np.broadcast_to(np.arange(groups * depth, count), (queries, count - groups * depth))
    columns = np.hstack([members, left_over])
    chosen = scores.ravel().take(columns + count * np.arange(queries)[:, None])
    places = np.argpartition(chosen, width - 1, axis=1)[:, :width]
    return np.take_along_axis(chosen, places, axis=1), np.take_along_axis(columns, places, axis=1)


def _nearest_first(distances: Array, rows: Array) -> tuple[Array, Array]:
    order = np.argsort(distances, axis=1)
    return np.take_along_axis(distances, order, axis=1), np.take_along_axis(rows, order, axis=1)
