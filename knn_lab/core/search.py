"""Measure, rank and keep k, with the answers of `steps` but without measuring every pair."""

from functools import cached_property

import numpy as np

from knn_lab.core.arrays import SAME_DISTANCE, Array, keep, rank
from knn_lab.core.metrics import Distance
from knn_lab.core.shortlists import Shortlister
from knn_lab.core.workers import chunks, in_parallel


class Search:
    def __init__(self, points: Array, distance: Distance) -> None:
        self.points = points
        self._shortlister = Shortlister(points, distance)
        self._thinned: tuple[int, Array, Search] | None = None

    def __reduce__(self) -> tuple[type, tuple[Array, Distance]]:
        """A pickle holds no tree or other cache."""
        return Search, (self.points, self._shortlister.distance)

    @cached_property
    def has_embedding(self) -> bool:
        embedding = self._shortlister.embedding
        return embedding is not None and embedding.holds_for(self.points)

    @np.errstate(under="ignore")  # High powers of short gaps vanish harmlessly, whatever the caller's np.seterr.
    def nearest(self, queries: Array, k: int) -> tuple[Array, Array]:
        """Distances and rows, each (queries, k), or as wide as there are points."""
        k = min(k, len(self.points))
        return self._nearest(queries, k, width=k + 1)

    def nearest_others(self, rows: Array, k: int) -> tuple[Array, Array]:
        """The same for the data's own rows, each hidden from itself by index, not by distance."""
        distances, found = self.nearest(self.points[rows], k + 1)
        is_self = found == rows[:, None]
        is_self[:, -1] |= ~is_self.any(axis=1)  # Earlier duplicates can crowd a point off its own list.
        shape = (len(rows), found.shape[1] - 1)
        return distances[~is_self].reshape(shape), found[~is_self].reshape(shape)

    def _nearest(self, queries: Array, k: int, width: int) -> tuple[Array, Array]:
        width = min(width, len(self.points))
        distances = np.empty((len(queries), k))
        rows = np.empty((len(queries), k), dtype=np.intp)
        is_open = np.zeros(len(queries), dtype=bool)
        if not len(queries):
            return distances, rows
        lister = self._shortlister
        find, at_once = lister.method_for(len(queries), width)

        def settle(part: slice) -> None:
            found, candidates, floor = find(queries[part], width)
            is_close = found[:, 1:] * (1 - 2 * SAME_DISTANCE) <= found[:, :-1]
            if is_close.any():
                tied = np.unique(np.flatnonzero(is_close) // is_close.shape[1])
                found[tied], candidates[tied] = _rank_rows(found[tied], candidates[tied])
            # A run of equal distances can reach this far beyond the k-th.
            is_open[part] = floor <= found[:, k - 1] * (1 + SAME_DISTANCE * (found.shape[1] + 2))
            distances[part], rows[part] = keep(found, candidates, k)

        in_parallel(settle, chunks(len(queries), 1, at_once))
        if is_open.any():
            distances[is_open], rows[is_open] = self._look_further(queries[is_open], k, width)
        return distances, rows

    def _look_further(self, queries: Array, k: int, width: int) -> tuple[Array, Array]:
        is_worth_checking = len(queries) > 8 and (width > 4 * k + 16 or self.points.shape[1] <= 8)
        if is_worth_checking and self.copy_numbers.max() >= k:
            # Only the first k copies of a point can ever be kept, however many there are.
            if self._thinned is None or self._thinned[0] != k:
                kept = np.flatnonzero(self.copy_numbers < k)
                self._thinned = k, kept, Search(self.points[kept], self._shortlister.distance)
            _, kept, thinned = self._thinned
            distances, rows = thinned.nearest(queries, k)
            return distances, kept[rows]
        return self._nearest(queries, k, width * 3 + 8)

    @cached_property
    def copy_numbers(self) -> Array:
        """For each row, how many earlier rows are the same. Rarely it says fewer, which only costs time."""
        sums = np.einsum("ij,j->i", self.points, np.cos(np.arange(self.points.shape[1])))  # Copies have equal sums.
        numbers = np.zeros(len(sums), dtype=np.intp)
        if np.diff(np.sort(sums)).all():
            return numbers
        order, places = np.argsort(sums, kind="stable"), np.arange(len(sums))
        in_order = self.points.take(order, axis=0)
        is_first = np.append(True, (in_order[1:] != in_order[:-1]).any(axis=1))
        numbers[order] = places - np.maximum.accumulate(places * is_first)
        return numbers


def _rank_rows(distances: Array, rows: Array) -> tuple[Array, Array]:
    """Rank a shortlist as the whole data would be: in row order first, since that settles ties."""
    by_row = np.argsort(rows, axis=1)
    distances, order = rank(np.take_along_axis(distances, by_row, axis=1))
    return distances, np.take_along_axis(rows, np.take_along_axis(by_row, order, axis=1), axis=1)
