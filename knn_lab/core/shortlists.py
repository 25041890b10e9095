"""Quick ways to name the few points that could be a query's nearest.

None has to be exact. Each gives a floor: no point left off the list is nearer than that.
`search` asks for a longer list wherever the floor does not prove the short one complete.
"""

import math
from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

import numpy as np

from knn_lab.core.arrays import Array
from knn_lab.core.compiled import HAS_SCIPY, cdist, cKDTree
from knn_lab.core.metrics import Distance
from knn_lab.core.workers import chunks

QUICK_POWERS = (1, 2, np.inf) if HAS_SCIPY else ()  # SciPy has code of its own for these.
HUGE = 1e30  # Squared lengths between 1 / HUGE and HUGE are safe in single precision.


class Shortlist(NamedTuple):
    distances: Array  # (queries, width), nearest first but for rounding
    rows: Array  # (queries, width)
    floor: Array  # (queries,)


class Shortlister:
    def __init__(self, points: Array, distance: Distance) -> None:
        self.points, self.distance = points, distance
        self.power, self.embedding = distance.power, distance.metric.embedding
        self._asked = 0  # queries so far

    def method_for(self, queries: int, width: int) -> tuple[Callable[[Array, int], Shortlist], float]:
        """The quickest way to list, and how many queries to give it at once: at worst, some 30 ms of work."""
        count, features = self.points.shape
        self._asked += queries
        if self._prefers_tree(width):
            return self.from_tree, min(max(4e4 / (width + 10), queries / 32), max(5e7 / self.points.size, 64))
        fits_in_memory = (4e5 + 2 * self.points.size) / (count + width * features)
        if width < count and self._has_products():
            return self.from_scan, min(fits_in_memory, 2e9 / self.points.size, 2e6 / (width * features))
        is_compiled = width < count and (self.power in QUICK_POWERS or self.distance.metric.scan)
        return self.from_scan, min(fits_in_memory, (2e7 if is_compiled else 1e6) / self.points.size, 1e5 / width)

    def _prefers_tree(self, width: int) -> bool:
        """A k-d tree repays its building only with enough queries, few features and short lists."""
        count, features = self.points.shape
        if not HAS_SCIPY:
            return False
        if self.power is None or width * 3 > count or (self.power not in QUICK_POWERS and features > 4):
            return False
        if self.power == 2 and count <= 400:  # So few points are quicker to scan than to look up.
            return False
        is_worth_building = self._asked > (120 if self.power == 2 else 40)
        # Each feature doubles the points that a look-up visits. Logarithms compare that without overflowing.
        visited_at_least = (width + 10) * (4 if self.power == 2 else 1)
        return is_worth_building and (features <= 3 or features < math.log2(count / visited_at_least))

    def from_tree(self, queries: Array, width: int) -> Shortlist:
        assert self.power is not None
        if self.power in QUICK_POWERS:
            distances, rows = self._tree.query(queries, range(1, width + 1), p=self.power)
            return Shortlist(distances, rows, distances[:, -1])
        # Other powers are slow in the tree and can overflow, so a norm that bounds them stands in.
        stand_in = 2 if self.power <= 4 else np.inf
        at_least = min(1, self.points.shape[1] ** (1 / self.power - 1 / stand_in))
        width = min(width * 3 // 2 + 2, len(self.points))
        distances, rows = self._tree.query(queries, range(1, width + 1), p=stand_in)
        return self._measured(queries, rows, distances[:, -1] * at_least)

    def from_scan(self, queries: Array, width: int) -> Shortlist:
        if width >= len(self.points) or (width * 2 > len(self.points) and self.points.size > 1e5):
            every_row = np.broadcast_to(np.arange(len(self.points)), (len(queries), len(self.points)))
            return Shortlist(*_nearest_first(self._every_distance(queries), every_row), np.full(len(queries), np.inf))
        if self._has_products():
            return self._from_products(queries, width)
        if self.power in QUICK_POWERS:
            distances = cdist(queries, self.points, "minkowski", p=self.power)
        elif self.distance.metric.scan:
            distances = self.distance.metric.scan(queries, self.points)
        else:
            distances = self._every_distance(queries)
        distances, rows = _smallest(distances, width)
        return Shortlist(distances, rows, distances[:, -1])

    def _every_distance(self, queries: Array) -> Array:
        if self.points.size > 1e5:
            return np.array([self.distance.to_each(query, self.points) for query in queries])
        parts = chunks(len(queries), self.points.size, 4e5)
        return np.vstack([self.distance.measure(queries[part, None], self.points) for part in parts])

    def _has_products(self) -> bool:
        is_worth_preparing = self._asked > 8 or (self.embedding is not None and self.points.size < 1e6)
        return is_worth_preparing and (self.power == 2 or self.embedding is not None) and self._factors is not None

    def _from_products(self, queries: Array, width: int) -> Shortlist:
        """|q - x|² = |x|² - 2 x·q + |q|²: one matrix product, at low precision, for all pairs."""
        assert self._factors
        centre, factors = self._factors
        terms = _terms(
            self.embedding.places(queries, True) if self.embedding else queries, centre, factors.dtype, length_at=-1
        )
        lengths = terms[:, -1].astype(float)
        terms[~(lengths < HUGE)] = 0  # Such a query gets a floor of 0, and so a longer list.
        terms[:, :-2] *= -2
        scores, rows = _smallest(terms @ factors.T, width)
        # Rounding is within error * (|q| + |x|)², and |x| is at most |q| plus the distance.
        error = (len(centre) + 6) * float(np.finfo(factors.dtype).eps)
        squared = np.fmax((scores[:, -1] - 8 * error * lengths - 1 / HUGE) * (1 - 2 * error), 0)
        if self.embedding:
            return self._measured(queries, rows, self.embedding.at_least(squared))
        gaps = self.points.take(rows, axis=0)
        gaps -= queries[:, None]
        return Shortlist(np.sqrt(np.einsum("ijk,ijk->ij", gaps, gaps)), rows, np.sqrt(squared))

    def _measured(self, queries: Array, rows: Array, floor: Array) -> Shortlist:
        distances = self.distance.measure(queries[:, None], self.points.take(rows, axis=0))
        return Shortlist(*_nearest_first(distances, rows), floor)

    @cached_property
    def _tree(self) -> cKDTree:
        return cKDTree(self.points, balanced_tree=False, compact_nodes=False)

    @cached_property
    def _factors(self) -> tuple[Array, Array] | None:
        """A centre and the points' terms, unless their squares would overflow or vanish."""
        if self.embedding and not self.embedding.holds_for(self.points):
            return None
        places = self.embedding.places(self.points, False) if self.embedding else self.points
        centre = np.sort(places[:: len(places) // 15 + 1], axis=0)
        centre = centre[len(centre) // 2]
        # In few dimensions neighbours are very close, and single precision could not tell them apart.
        is_crowded = math.log10(len(places)) > 1.5 * len(centre)
        factors = _terms(places, centre, np.dtype(float if is_crowded else np.float32), length_at=-2)
        return (centre, factors) if 1e10 / HUGE < factors[:, -2].max() < HUGE else None


def _terms(places: Array, centre: Array, dtype: np.dtype, length_at: int) -> Array:
    """Each place from the centre, then its squared length and a 1."""
    terms = np.empty((len(places), places.shape[1] + 2), dtype)
    with np.errstate(over="ignore"):
        centred = np.subtract(places, centre, out=terms[:, :-2], casting="same_kind")
        terms[:, -2:] = 1
        terms[:, length_at] = np.einsum("ij,ij->i", centred, centred)
    return terms


def _smallest(scores: Array, width: int) -> tuple[Array, Array]:
    """Each row's `width` smallest scores, smallest first, and their columns. No other is below the last."""
    queries, count = scores.shape
    depth = int(np.sqrt(count / width) / 2)
    if depth < 3:
        columns = np.argpartition(scores, width - 1, axis=1)[:, :width]
        return _nearest_first(_pick(scores, columns), columns)
    # They lie in the `width` groups with the smallest minima, which one cheap pass finds.
    groups = count // depth
    minima = scores[:, : groups * depth].reshape(queries, depth, groups).min(axis=1)
    best = np.argpartition(minima, width - 1, axis=1)[:, :width]
    members = (best[:, None] + groups * np.arange(depth)[:, None]).reshape(queries, -1)
    left_over = np.broadcast_to(np.arange(groups * depth, count), (queries, count - groups * depth))
    columns = np.hstack([members, left_over])
    smallest, places = _smallest(_pick(scores, columns), width)
    return smallest, _pick(columns, places)


def _nearest_first(distances: Array, rows: Array) -> tuple[Array, Array]:
    order = np.argsort(distances, axis=1)
    return _pick(distances, order), _pick(rows, order)


def _pick(values: Array, columns: Array) -> Array:
    """np.take_along_axis for the last of two axes, at a third of the cost."""
    return values.take(columns + values.shape[1] * np.arange(len(values))[:, None])
