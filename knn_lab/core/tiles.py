"""The map, tile by tile: most cells are proved without being asked.

From anywhere in a tile, a point is between a nearest and a farthest distance. Those bounds sort
the points into the surely kept, the possibly kept and the rest, and so bound each class's votes.
Where one class must win, the tile is settled. Elsewhere it is split, and its parts inherit only
the possible points. Every comparison keeps a margin far above rounding, and a cell within that
margin stays UNDECIDED for the caller to put to the four steps.
"""

from typing import NamedTuple

import numpy as np

from knn_lab.core.arrays import SAME_DISTANCE, Array
from knn_lab.core.models import KNNClassifier
from knn_lab.core.workers import CORES, in_parallel

UNDECIDED = -1
HIGHEST_POWER = 100  # Beyond it, powers of short gaps vanish and no bound tells points apart.
BATCH = 250_000  # Pairs of tile and point handled at once.
LEAF_HALVINGS = 4  # The smallest tiles hold 2^4 cells.
HALVINGS = 3  # Larger tiles split into 2^3 parts.
FIRST_BATCH = 40_000  # With few points, the first split goes straight to small tiles.


class Tiles(NamedTuple):
    """Tiles of one size, and for each the rows of its possible points, padded with a point at infinity."""

    level: int
    across: Array  # (tiles,), counted in tiles
    down: Array  # (tiles,)
    candidates: Array  # (tiles, width)


class Tiling:
    def __init__(self, model: KNNClassifier, places: Array, heights: Array | None, power: float) -> None:
        """`places` are the points' two coordinates in the plane, and `heights` their distances from it."""
        self.model, self.places, self.heights, self.power = model, places, heights, power
        self.k = min(model.k, len(places))
        self.is_weighted = not model.weighting.is_equal and self.k > 1
        self.exponent = 1 if power == np.inf else power
        self.dtype = np.float32 if self.exponent <= 4 else np.float64
        self.margin = 2e-6 + len(places) * SAME_DISTANCE
        self.vanishing = np.finfo(self.dtype).tiny * 1e8  # A power below this may have lost its digits.
        self.slack = 4 * self.margin + self.k * 1e-7 if self.is_weighted else 0  # The margin on totals.
        self.labels = np.append(model.targets, 0)
        self.one_hot = np.eye(model.outcomes, dtype=self.dtype)[self.labels]

    def paint(self, xs: Array, ys: Array) -> tuple[Array, Array]:
        """Each cell's winner or UNDECIDED, and whether its vote is tied."""
        if (np.diff(xs) < 0).any() or (np.diff(ys) < 0).any():
            back = np.ix_(np.argsort(np.argsort(ys)), np.argsort(np.argsort(xs)))
            winners, tied = self.paint(np.sort(xs), np.sort(ys))
            return winners[back], tied[back]
        self._lay_out(xs, ys)
        origin = np.zeros(1, dtype=np.intp)
        batches = [Tiles(0, origin, origin, np.arange(len(self.places) + 1)[None])]
        # Threads cost more than they save until there is plenty to share out.
        while batches and (len(batches) < 2 * CORES or sum(tiles.candidates.size for tiles in batches) < BATCH / 4):
            batches = [part for tiles in batches for part in self._split(tiles)]
        in_parallel(self._finish, sorted(batches, key=lambda tiles: -tiles.candidates.size))
        return self.winners[: len(ys), : len(xs)], self.tied[: len(ys), : len(xs)]

    def _lay_out(self, xs: Array, ys: Array) -> None:
        self.extent = len(xs), len(ys)
        reach = max(
            max(grid[-1], points.max()) - min(grid[0], points.min())
            for grid, points in zip((xs, ys), self.places.T, strict=True)
        )
        if self.heights is not None:
            reach = max(reach, self.heights.max())
        self.unit = 2.0 ** np.frexp(reach)[1]  # A power of two divides exactly, and no gap then exceeds 1.
        self.points = [np.append(side / self.unit, np.inf) for side in self.places.T]
        if self.heights is not None:
            self.lift = self._raised(np.append(self.heights / self.unit, 0))
        size = [1 << (count - 1).bit_length() for count in self.extent]
        self.grid = [np.append(g, [g[-1]] * (s - len(g))) / self.unit for g, s in zip((xs, ys), size, strict=True)]
        self.winners = np.full(size[::-1], UNDECIDED, dtype=np.min_scalar_type(-self.model.outcomes - 1))
        self.tied = np.zeros(size[::-1], dtype=bool)
        # Halving the longer side keeps tiles square as the distance sees them.
        cell = [(g[-1] - g[0]) / len(g) for g in (xs, ys)]
        halved = [tuple(size)]
        while size != [1, 1]:
            size[max((0, 1), key=lambda side: (size[side] > 1, size[side] * cell[side]))] //= 2
            halved.append(tuple(size))
        first = max(2, int(np.log2(FIRST_BATCH / len(self.places))))
        middle = halved[-1 - LEAF_HALVINGS : first - 1 : -HALVINGS][::-1] if len(halved) > LEAF_HALVINGS else []
        self.sizes = [halved[0], *middle, halved[-1]]

    def _finish(self, tiles: Tiles) -> None:
        for part in self._split(tiles):
            self._finish(part)

    def _split(self, tiles: Tiles) -> list[Tiles]:
        """Settle what parts of these tiles can be settled, and return the others."""
        level = tiles.level + 1
        (wide, high), (part_wide, part_high) = self.sizes[tiles.level : level + 1]
        columns, rows = wide // part_wide, high // part_high
        across = tiles.across[:, None] * columns + np.arange(columns)
        down = tiles.down[:, None] * rows + np.arange(rows)
        near_x, far_x = self._gaps(0, across, part_wide, tiles.candidates)
        near_y, far_y = self._gaps(1, down, part_high, tiles.candidates)
        near = self._join(near_x, near_y)
        across, down = np.tile(across, rows).ravel(), down.repeat(columns, axis=1).ravel()
        one_hot = self.one_hot.take(tiles.candidates, axis=0)
        if level == len(self.sizes) - 1:
            cells = down * self.winners.shape[1] + across
            self.winners.ravel()[cells], self.tied.ravel()[cells] = self._vote(near, one_hot, tiles.candidates)
            return []
        winners, possible = self._bound(near, self._join(far_x, far_y), one_hot)
        blocks = self.winners.reshape(-1, part_high, self.winners.shape[1] // part_wide, part_wide)
        done = np.flatnonzero(winners != UNDECIDED)
        blocks[down[done], :, across[done]] = winners[done, None, None]
        is_open = (winners == UNDECIDED) & (across * part_wide < self.extent[0]) & (down * part_high < self.extent[1])
        parts = np.flatnonzero(is_open)
        inherited = tiles.candidates.take(parts // (columns * rows), axis=0)
        return self._batches(level, across[parts], down[parts], inherited, possible.take(parts, axis=0))

    def _gaps(self, side: int, parts: Array, size: int, candidates: Array) -> tuple[Array, Array]:
        """Along one axis, the least and greatest gap from each part to each point, raised to the power."""
        points = self.points[side].take(candidates)[:, None]
        past_start = (points - self.grid[side][parts * size, None]).astype(self.dtype)
        if size == 1:
            near = far = self._raised(np.abs(past_start))
        else:
            before_end = (self.grid[side][parts * size + size - 1, None] - points).astype(self.dtype)
            near = self._raised(np.maximum(-np.minimum(past_start, before_end), 0))
            far = self._raised(np.maximum(past_start, before_end))
        if side == 0 and self.heights is not None:
            lift = self.lift.take(candidates)[:, None]
            return self._combine(near, lift), self._combine(far, lift)
        return near, far

    def _raised(self, gaps: Array) -> Array:
        gaps = gaps.astype(self.dtype, copy=False)
        return gaps if self.exponent == 1 else gaps ** float(self.exponent)

    def _combine(self, one: Array, other: Array) -> Array:
        return np.maximum(one, other) if self.power == np.inf else one + other

    def _join(self, along_x: Array, along_y: Array) -> Array:
        """Distances raised to the power, which rank as distances do: (tiles, parts, candidates)."""
        return self._combine(along_x[:, None], along_y[:, :, None]).reshape(len(along_x), -1, along_x.shape[-1])

    def _beyond(self, raised: Array) -> Array:
        """What a raised distance must exceed to be surely farther than this one."""
        return raised * float((1 + self.margin) ** self.exponent) + self.vanishing

    def _totals(self, votes: Array, one_hot: Array) -> Array:
        """(classes, tiles * parts)"""
        totals = votes.astype(self.dtype, copy=False) @ one_hot
        return np.ascontiguousarray(totals.reshape(-1, one_hot.shape[-1]).T)

    def _weights(self, raised: Array) -> Array:
        distances = raised if self.exponent == 1 else raised ** float(1 / self.exponent)
        return 1 / (distances + self.dtype(max(self.model.eps / self.unit, 1e-30)))

    def _bound(self, near: Array, far: Array, one_hot: Array) -> tuple[Array, Array]:
        """Each part's sure winner or UNDECIDED, and which points it could keep."""
        k = self.k
        far = self._beyond(far)
        possible = near <= _at_rank(far, k - 1)
        sure = far < _at_rank(near, k)
        most = self._totals(possible, one_hot)
        is_alone = (most > 0).sum(axis=0) == 1
        if self.is_weighted:
            least = self._totals(sure * self._weights(far), one_hot) * (1 - self.slack)
            most = self._totals(possible * self._weights(near * (near > self.vanishing)), one_hot)
        else:
            least = self._totals(sure, one_hot)
            # Exactly k are kept, so a class gains no more than the free places, nor less than the others leave.
            free, spare = k - least.sum(axis=0), most.sum(axis=0) - k
            least, most = np.maximum(least, most - spare), np.minimum(most, least + free)
        contenders = most >= least.max(axis=0)
        contenders &= most > 0
        winners = np.where((contenders.sum(axis=0) == 1) | is_alone, _first(contenders), UNDECIDED)
        return winners, possible.reshape(-1, possible.shape[-1])

    def _vote(self, raised: Array, one_hot: Array, candidates: Array) -> tuple[Array, Array]:
        """Each cell's winner or UNDECIDED, and whether its vote is tied."""
        ranked = np.sort(raised, axis=-1)
        last = ranked[..., self.k - 1, None]
        is_clear = (self._beyond(last) < ranked[..., self.k, None]).ravel()
        kept = raised <= last
        totals = self._totals(kept * self._weights(raised) if self.is_weighted else kept, one_hot)
        leaders = totals >= totals.max(axis=0) * (1 - self.slack)
        winners, tied = _first(leaders), leaders.sum(axis=0) > 1
        if self.is_weighted:
            is_clear &= ~tied & (ranked[..., 0] > self.vanishing).ravel()
        elif self.model.ties == "nearest" and tied.any():
            cells = np.flatnonzero(tied)
            labels = self.labels.take(candidates).take(cells // raised.shape[1], axis=0)
            leads = leaders.ravel().take(labels * len(tied) + cells[:, None])
            rivals = np.where(leads, raised.reshape(len(tied), -1).take(cells, axis=0), np.inf)
            first = rivals.argmin(axis=1) + np.arange(len(cells)) * rivals.shape[1]
            winners[cells] = labels.take(first)
            close = (rivals <= self._beyond(rivals.take(first))[:, None]) & (labels != winners[cells, None])
            is_clear[cells[np.flatnonzero(close) // close.shape[1]]] = False
        return np.where(is_clear, winners, UNDECIDED), tied

    def _batches(self, level: int, across: Array, down: Array, rows: Array, possible: Array) -> list[Tiles]:
        """Pack the possible points, with tiles of like counts together so that little is padding."""
        counts = np.count_nonzero(possible, axis=1)
        starts, packed = np.cumsum(counts) - counts, np.append(rows[possible], len(self.places))
        cells = self.sizes[level][0] * self.sizes[level][1]
        parts = cells // (self.sizes[level + 1][0] * self.sizes[level + 1][1])
        order = np.argsort(counts)
        if self.heights is None:  # With so many points still possible, the tree is quicker.
            order = order[counts[order] <= cells * (8 + self.k)]
        in_order, batches, end = counts[order], [], len(order)
        while end:
            width = in_order[end - 1] + 1
            start = max(end - max(BATCH // (width * parts), 1), 0)
            narrow = np.searchsorted(in_order, width * 0.6)
            if (narrow - start) * width * parts > BATCH / 8:
                start = min(narrow, end - 1)
            chosen, places, end = order[start:end], np.arange(width), start
            slots = np.where(places < counts[chosen, None], starts[chosen, None] + places, -1)
            batches.append(Tiles(level, across[chosen], down[chosen], packed.take(slots)))
        return batches


def _at_rank(values: Array, rank: int) -> Array:
    ordered = np.sort(values) if values.shape[-1] <= 256 else np.partition(values, rank)
    return ordered[..., rank, None]


def _first(flags: Array) -> Array:
    """The first class whose flag is set. argmax is slow down so short an axis."""
    countdown = np.arange(len(flags), 0, -1, dtype=np.min_scalar_type(-len(flags) - 1))[:, None]
    return len(flags) - (flags * countdown).max(axis=0)
