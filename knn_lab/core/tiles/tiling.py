"""Splitting a grid into ever smaller tiles, and filling in what each settles."""

from math import prod

import numpy as np

from knn_lab.core.arrays import Array
from knn_lab.core.clock import Pausing, time_left
from knn_lab.core.tiles.batch import Batch, Parts
from knn_lab.core.tiles.bounds import Bounds, Points
from knn_lab.core.tiles.ruler import Ruler
from knn_lab.core.tiles.spaces import Space
from knn_lab.core.tiles.summaries import Summary
from knn_lab.core.workers import CORES, in_parallel

BATCH = 220_000  # Pairs of part and candidate handled at once.
LEAF_HALVINGS = 4  # The smallest tiles hold 2^4 cells.
HALVINGS = 3  # Larger tiles split into 2^3 parts.
FROM_AFAR = 32  # how much more work a candidate makes, where comparing has left hundreds
FIRST_BATCH = 40_000  # With few points, the first split goes straight to small tiles.


class Tiling:
    def __init__(self, space: Space, summary: Summary, xs: Array, ys: Array) -> None:
        """xs and ys are scaled, and rise."""
        self.space, self.summary, self.k = space, summary, summary.k
        self.extent = len(xs), len(ys)
        boxes = space.boxes((xs[0], xs[-1]), (ys[0], ys[-1]))
        spans = [np.ptp([*box, side.min(), side.max()]) for box, side in zip(boxes, space.points, strict=True)]
        reach = max(*spans, 0 if space.heights is None else space.heights.max())
        self.unit = 2.0 ** int(np.frexp(reach)[1])  # A power of two divides exactly.
        self.precise = Ruler(space, self.unit, space.error(xs, ys), np.float64)
        is_steep = self.precise.exponent > 4
        self.rough = self.precise if is_steep else Ruler(space, self.unit, space.error(xs, ys), np.float32)
        self.copy_numbers = summary.model.search.copy_numbers
        self.points = Points(self.precise, self.copy_numbers)

        size = [1 << (count - 1).bit_length() for count in self.extent]
        self.xs, self.ys = (
            np.append(side, np.full(s - len(side), side[-1])) for side, s in zip((xs, ys), size, strict=True)
        )
        self.layers = [np.zeros(size[::-1], dtype) for dtype in summary.dtypes]
        self.is_open = np.zeros(size[::-1], dtype=bool)
        cell = [np.ptp(side) / len(side) for side in (xs, ys)] * np.linalg.norm(space.steps, axis=1)
        self.sizes = _tile_sizes(size, cell, len(self.copy_numbers))

    def painting(self) -> Pausing[tuple[list[Array], Array]]:
        """Returns the summary's layers, and which cells are left for the search. At a deadline, yields its progress."""
        origin = np.zeros(1, dtype=np.intp)
        # Only the first k copies of a point can ever be kept, however many there are.
        rows = np.append(np.flatnonzero(self.copy_numbers < self.k), len(self.copy_numbers))
        waiting = [Batch(0, origin, origin, rows[:, None], self.k)]
        while waiting:
            # Threads cost more than they save until there is plenty to share out.
            if len(waiting) >= CORES and sum(batch.candidates.size for batch in waiting) >= BATCH / 4:
                in_parallel(self._work_through, [waiting] * CORES)
            else:
                waiting += self._split(waiting.pop(0))
            if waiting and time_left() < 0:
                yield 1 - sum(batch.count * prod(self.sizes[batch.level]) for batch in waiting) / self.is_open.size
        inside = np.s_[: self.extent[1], : self.extent[0]]
        return [layer[inside] for layer in self.layers], self.is_open[inside]

    def _work_through(self, waiting: list[Batch]) -> None:
        while True:
            try:
                batch = waiting.pop()
            except IndexError:
                return
            waiting.extend(self._split(batch))
            if time_left() < 0:
                return

    def _parts(self, batch: Batch) -> Parts:
        (wide, high), (part_wide, part_high) = self.sizes[batch.level : batch.level + 2]
        return Parts(batch, high // part_high, wide // part_wide)

    @np.errstate(under="ignore")  # The margins allow for powers that vanish.
    def _split(self, batch: Batch) -> list[Batch]:
        """Settle what parts of these tiles can be settled, and return the others."""
        level = batch.level + 1
        if level == len(self.sizes) - 1:
            is_tied = self.points.copy_numbers is not None and self.k > 1
            self._ask_cells(batch, self.precise if self.summary.needs_precision or is_tied else self.rough)
            return []
        parts, (wide, high) = self._parts(batch), self.sizes[level]
        xs = self.xs[parts.across * wide], self.xs[parts.across * wide + wide - 1]
        ys = self.ys[parts.down * high], self.ys[parts.down * high + high - 1]
        boxes = [(low / self.unit, top / self.unit) for low, top in self.space.boxes(xs, ys)]
        bounds = Bounds(parts, boxes, self.points, self.rough, self.precise)
        across, down = parts.flat(parts.across), parts.flat(parts.down)
        is_open = (across * wide < self.extent[0]) & (down * high < self.extent[1])

        def fill(layer: Array, chosen: Array, values: Array) -> None:
            blocks = layer.reshape(-1, high, layer.shape[1] // wide, wide)
            blocks[down[chosen], :, across[chosen]] = values[chosen, None, None]

        if found := self.summary.of_tiles(bounds):
            is_settled, layers = found
            for layer, values in zip(self.layers, layers, strict=False):
                fill(layer, np.flatnonzero(is_open & is_settled & (values != 0)), values)
            is_open &= ~is_settled
        if self.space.heights is None and self.space.degree == 1:
            work = bounds.counts.copy()
            work[bounds.distant] += FROM_AFAR * np.maximum(work[bounds.distant] - 200 - 4 * self.k, 0)
            is_crowded = is_open & (work > wide * high * (8 + self.k))  # There the tree is quicker.
            fill(self.is_open, np.flatnonzero(is_crowded), is_crowded)
            is_open &= ~is_crowded
        return self._batches(level, across, down, bounds, np.flatnonzero(is_open))

    def _ask_cells(self, batch: Batch, ruler: Ruler) -> None:
        parts = self._parts(batch)
        places = self.space.cells(self.xs[parts.across], self.ys[parts.down])
        terms = [ruler.raised(batch.gather(heights)) for heights in self.points.heights]
        for side, place in zip(self.points.coordinates, places, strict=True):
            terms.append(ruler.raised(np.subtract(batch.gather(side), place / self.unit, order=batch.order)))
        raised = parts.flat(ruler.combined(terms, batch.order))
        is_sure, layers = self.summary.of_cells(parts, raised, ruler.nearest(raised, self.k, links=1), ruler)
        cells = parts.flat(np.add(parts.down * len(self.xs), parts.across, order=batch.order))
        for layer, values in zip(self.layers, layers, strict=True):
            layer.ravel()[cells] = values
        if not len(unsure := np.flatnonzero(~is_sure)):
            return
        if ruler.is_precise or len(unsure) < 20:
            self.is_open.ravel()[cells[unsure]] = True
        else:
            self._ask_cells(batch.only(np.flatnonzero(np.bincount(parts.tiles[unsure]))), self.precise)

    def _batches(self, level: int, across: Array, down: Array, bounds: Bounds, chosen: Array) -> list[Batch]:
        """Pack the possible points, with tiles of like counts together so that little is padding."""
        chosen = chosen[np.argsort(bounds.counts[chosen])]
        counts, parent = bounds.counts[chosen], bounds.parts.batch
        slots = np.flatnonzero(bounds.possible.T[chosen])
        slots += np.repeat((bounds.parts.tiles[chosen] - np.arange(len(chosen))) * parent.width, counts)
        packed = np.append(parent.candidates.T.take(slots), len(self.copy_numbers))
        starts, batches, end = np.cumsum(counts) - counts, [], len(chosen)
        parts = prod(self.sizes[level]) // prod(self.sizes[level + 1])
        while end:
            width = max(int(counts[end - 1]), self.k) + 1
            start = max(end - max(BATCH // (width * parts), 1), 0)
            narrow = int(np.searchsorted(counts, (width - 1) * 0.6))
            if (narrow - start) * width * parts > BATCH / 8:
                start = min(narrow, end - 1)
            some, places, end = slice(start, end), np.arange(width)[:, None], start
            candidates = packed.take(np.where(places < counts[some], starts[some] + places, -1))
            batches.append(Batch(level, across[chosen[some]], down[chosen[some]], candidates, self.k))
        return batches


def _tile_sizes(size: list[int], cell: Array, points: int) -> list[tuple[int, ...]]:
    """From the whole grid down to one cell. Halving the longer side keeps tiles square as the distance sees them."""
    size, halved = list(size), [tuple(size)]
    while size != [1, 1]:
        size[max((0, 1), key=lambda side: (size[side] > 1, size[side] * cell[side]))] //= 2
        halved.append(tuple(size))
    first = max(2, int(np.log2(FIRST_BATCH / points)))
    middle = halved[-1 - LEAF_HALVINGS : first - 1 : -HALVINGS][::-1] if len(halved) > LEAF_HALVINGS else []
    return [halved[0], *middle, halved[-1]]
