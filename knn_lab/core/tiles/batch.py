"""Many tiles at once. Arrays are (candidates, parts): the parts of every tile, against their tile's candidates."""

from functools import cached_property
from itertools import pairwise
from typing import Literal

import numpy as np

from knn_lab.core.arrays import Array
from knn_lab.core.workers import IN_A_BROWSER

SHORT_LISTS = 300  # Up to this many steps of insertion beat a sort,
MANY_COLUMNS = 200  # given this many columns for each candidate to spread NumPy's calls over.
# NumPy's usual sort relies on vector instructions. A browser emulates them, and takes five times as long.
SORT: Literal["stable"] | None = "stable" if IN_A_BROWSER else None
PARTITIONED = 20 if IN_A_BROWSER else 256  # Longer lists are quicker to partition than to sort.


class Batch:
    def __init__(self, level: int, across: Array, down: Array, candidates: Array, k: int) -> None:
        """Tiles are counted across and down. Candidates are (width, tiles): rows in order, then a point at infinity."""
        self.level, self.across, self.down, self.k = level, across, down, k
        self.width, self.count = candidates.shape
        # NumPy is quick along the axis that is contiguous in memory, so that must be the long one.
        is_short = self.width * min(k + 1, self.width - k + 1) <= SHORT_LISTS and self.count >= self.width
        self.order: Literal["C", "F"] = "C" if is_short else "F"
        self.candidates = np.asarray(candidates, order=self.order)

    def only(self, tiles: Array) -> "Batch":
        return Batch(self.level, self.across[tiles], self.down[tiles], self.candidates[:, tiles], self.k)

    def gather(self, values: Array) -> Array:
        """Each candidate's value, to broadcast against (rows, columns, tiles) of parts."""
        return _take(values, self.candidates)[:, None, None]


class Parts:
    """A batch's tiles, each cut into rows and columns."""

    def __init__(self, batch: Batch, rows: int, columns: int) -> None:
        self.batch, self.shape = batch, (rows, columns, batch.count)
        self.across = batch.across * columns + np.arange(columns)[None, :, None]
        self.down = batch.down * rows + np.arange(rows)[:, None, None]

    def flat(self, values: Array) -> Array:
        """(..., rows, columns, tiles) as (..., parts)."""
        lead = np.shape(values)[:-3]
        if np.shape(values)[-3:] != self.shape:
            values = np.broadcast_to(values, lead + self.shape)
        return values.reshape((*lead, -1), order=self.batch.order)

    @cached_property
    def tiles(self) -> Array:
        """The tile that each part is of."""
        return self.flat(np.arange(self.batch.count))

    def gather(self, values: Array, parts: Array) -> Array:
        """Each candidate's value, for these parts only."""
        return columns_of(_take(values, self.batch.candidates), self.tiles[parts])

    def totals(self, votes: Array, table: Array) -> Array:
        """The sum of each candidate's vote times its row of the table: (the table's columns, parts)."""
        batch = self.batch
        if batch.order == "F":
            table = table.take(batch.candidates.T, axis=0)
            dtype = np.result_type(votes, table, np.float32)
            by_tile = votes.T.astype(dtype, copy=False).reshape(batch.count, -1, batch.width)
            return np.ascontiguousarray((by_tile @ table.astype(dtype, copy=False)).reshape(-1, table.shape[-1]).T)
        table, votes = table.T.take(batch.candidates, axis=1), votes.reshape(batch.width, -1, batch.count)
        if votes.dtype == table.dtype == bool:
            return np.array([count(votes & column[:, None]).ravel() for column in table])
        dtype = np.result_type(votes, table)
        by_part = np.einsum("wpt,cwt->cpt", votes.astype(dtype, copy=False), table.astype(dtype, copy=False))
        return by_part.reshape(len(table), -1)


def _take(values: Array, places: Array) -> Array:
    """values[places], laid out in memory as the places are."""
    return values.take(places) if places.flags.c_contiguous else values.take(places.T).T


def columns_of(values: Array, columns: Array) -> Array:
    """values[:, columns], laid out in memory as the values are."""
    return values.take(columns, axis=1) if values.flags.c_contiguous else values.T.take(columns, axis=0).T


def count(flags: Array) -> Array:
    """How many candidates are flagged. Bytes add up many at a time."""
    return flags.view(np.uint8).sum(axis=0, dtype=np.uint8 if len(flags) < 256 else np.int32).astype(np.int32)


def first_few(flags: Array, allowed: Array) -> Array:
    """Of each column's flags, only the first so many."""
    if not flags.flags.c_contiguous or len(flags) > 255:
        return flags & (allowed >= np.cumsum(flags.T, axis=1, dtype=np.int32).T)
    so_far = flags.astype(np.uint8)
    for above, row in pairwise(so_far):  # cumsum is slow down so short an axis.
        row += above
    return flags & (so_far <= allowed.astype(np.uint8))


def at_ranks(values: Array, first: int, last: int) -> Array:
    """np.sort(values, axis=0)[first : last + 1]"""
    width = len(values)
    if last == 0:
        return values.min(axis=0, keepdims=True)
    is_short = width * min(last + 1, width - first) <= SHORT_LISTS and values.shape[1] > MANY_COLUMNS * width
    if not (is_short and values.flags.c_contiguous):
        if width > PARTITIONED and last - first < 2:
            values = np.partition(values.T, last).T
            return values[last : last + 1] if first == last else np.array([values[:last].max(axis=0), values[last]])
        ranked = values.T.copy()
        ranked.sort(kind=SORT)
        return ranked.T[first : last + 1]
    if last + 1 <= width - first:
        return _inserted(values, last + 1, np.minimum, np.maximum)[first:]
    return _inserted(values, width - first, np.maximum, np.minimum)[::-1][: last + 1 - first]


def _inserted(values: Array, length: int, better: np.ufunc, worse: np.ufunc) -> Array:
    """The best few of each column, in order: an insertion sort of all columns at once."""
    best, displaced = np.empty((2, length, values.shape[1]), values.dtype)
    best[0] = values[0]
    for seen, row in enumerate(values[1:], start=1):
        moving = min(seen, length - 1)
        worse(best[:moving], row, out=displaced[:moving])
        if seen < length:
            best[seen] = displaced[seen - 1]
            moving -= 1
        better(best[1 : moving + 1], displaced[:moving], out=best[1 : moving + 1])
        better(best[0], row, out=best[0])
    return best
