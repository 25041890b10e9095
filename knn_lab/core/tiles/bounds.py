"""Which of its candidates each part of a tile could keep, and which it must."""

from functools import cached_property, reduce

import numpy as np

from knn_lab.core.arrays import Array
from knn_lab.core.tiles.batch import Parts, at_ranks, columns_of, count
from knn_lab.core.tiles.ruler import Ruler
from knn_lab.core.tiles.spaces import Interval
from knn_lab.core.workers import chunks

WORTH_COMPARING = 1_000  # candidates to be rid of
COMPARED_AT_ONCE = 32_000  # With more, the memory is given back and fetched anew, which takes three times as long.


class Points:
    """The points in the ruler's unit, and after them a point at infinity."""

    def __init__(self, ruler: Ruler, copy_numbers: Array) -> None:
        space = ruler.space
        self.coordinates = [np.append(side / ruler.unit, np.inf) for side in space.points]
        self.heights = [] if space.heights is None else [np.append(space.heights / ruler.unit, 0)]
        self.copy_numbers = np.append(copy_numbers, 0) if copy_numbers.any() else None


class Bounds:
    def __init__(self, parts: Parts, boxes: list[Interval], points: Points, ruler: Ruler, precise: Ruler) -> None:
        self.parts, self.boxes, self.points, self.ruler, self.precise = parts, boxes, points, ruler, precise
        batch = parts.batch
        self.k = batch.k
        nears = [ruler.raised(batch.gather(heights)) for heights in points.heights]
        fars = list(nears)
        for side, (low, high) in zip(points.coordinates, boxes, strict=True):
            places = batch.gather(side)
            past_low = np.subtract(places, low, order=batch.order).astype(ruler.dtype, copy=False)
            before_high = np.subtract(high, places, order=batch.order).astype(ruler.dtype, copy=False)
            nears.append(ruler.raised(np.minimum(np.minimum(past_low, before_high), 0)))
            fars.append(ruler.raised(np.maximum(past_low, before_high)))
        self.near, self.far = (parts.flat(ruler.combined(terms, batch.order)) for terms in (nears, fars))

        copies = None if points.copy_numbers is None else parts.flat(batch.gather(points.copy_numbers))
        self._kth_far, limits = self._limits(self.far, copies)
        self.possible = self.near <= ruler.beyond(limits, batch.width)
        self.counts = count(self.possible)
        self._proved: list[tuple[Array, Array]] = []
        self.distant = self._seen_from_afar()
        if len(self.distant):
            self._compare_in_turn(copies)

    @cached_property
    def sure(self) -> Array:
        sure = self.possible & (self.counts == self.k)
        if self.k > 1:
            sure |= self.far < self.ruler.before(at_ranks(self.near, self.k, self.k), len(sure))
        for distant, proved in self._proved:
            sure[:, distant] |= proved
        return sure

    def _limits(self, far: Array, copies: Array | None) -> tuple[Array, Array]:
        """The k-th greatest distance, and the one that each point must beat. A copy follows its earlier copies."""
        if copies is None:
            kth = at_ranks(far, self.k - 1, self.k - 1)[0]
            return kth, kth
        ranked = at_ranks(far, 0, self.k - 1)
        return ranked[-1], np.asarray(np.take_along_axis(ranked, self.k - 1 - copies, 0), order=self.parts.batch.order)

    def _seen_from_afar(self) -> Array:
        """The parts that have ruled out hardly any point, and keep far more than an even spread would give."""
        inherited = count(self.parts.batch.candidates < len(self.points.coordinates[0]) - 1)
        is_stuck = self.counts >= self.parts.flat(np.maximum(0.9 * inherited - 1, self.k + 1))
        radius = self.parts.flat(np.sqrt(sum((high - low) ** 2 for low, high in self.boxes))) / 2
        reach = self.ruler.lengths(self._kth_far)
        extra = (self.counts - self.k) * (reach - radius) ** 2
        distant = np.flatnonzero(is_stuck & (reach > 1.5 * radius) & (extra > 8 * (self.k + 2) * reach * radius))
        return distant if (self.counts[distant] - self.k).sum() >= WORTH_COMPARING else distant[:0]

    def _compare_in_turn(self, copies: Array | None) -> None:
        parts, points = self.parts, self.points
        sides = [parts.batch.gather(side)[:, 0, 0] for side in (*points.heights, *points.coordinates)]
        boxes = [(np.zeros(1), np.zeros(1))] * len(points.heights) + self.boxes
        boxes = [(parts.flat(low), parts.flat(high)) for low, high in boxes]
        for some in chunks(len(self.distant), parts.batch.width, COMPARED_AT_ONCE):
            distant, gaps = self.distant[some], []
            for side, (low, high) in zip(sides, boxes, strict=True):
                places = columns_of(side, parts.tiles[distant])
                gaps.append((places - low[distant], places - high[distant]))
            self._compare(distant, gaps, None if copies is None else columns_of(copies, distant))

    @np.errstate(invalid="ignore")  # The point at infinity is not possible anyway.
    def _compare(self, distant: Array, gaps: list[Interval], copies: Array | None) -> None:
        """From afar, crossing a tile changes all distances much alike. So bound their differences instead.

        Along one coordinate, the difference between two points' raised gaps only rises or only falls,
        so it is least and greatest at the tile's edges. Each point is compared with the k-th.
        """
        ruler, k = self.precise, self.k
        terms = [(ruler.raised(to_low), ruler.raised(to_high)) for to_low, to_high in gaps]
        if ruler.space.power == np.inf:  # Either gap can be the widest, so the point to beat must be near along both.
            ranking = reduce(np.add, (at_low + at_high for at_low, at_high in terms))
            is_kth = ranking == at_ranks(ranking, k - 1, k - 1)
        else:
            is_kth = columns_of(self.far, distant) == self._kth_far[distant]
        kth = is_kth.argmax(axis=0), np.arange(len(distant))
        changes = [(at_low - at_low[kth], at_high - at_high[kth]) for at_low, at_high in terms]
        lows, highs = [np.minimum(*change) for change in changes], [np.maximum(*change) for change in changes]
        if ruler.space.power == np.inf:  # Only a coordinate that can have the widest gap counts.
            near = ruler.combined(np.maximum(-to_low, to_high) for to_low, to_high in gaps)
            can_lead = [np.maximum(*term) >= near for term in terms]
            low = reduce(np.minimum, (np.where(can[kth], one, np.inf) for can, one in zip(can_lead, lows, strict=True)))
            high = reduce(np.maximum, (np.where(can, one, -np.inf) for can, one in zip(can_lead, highs, strict=True)))
        else:
            low, high = ruler.combined(lows), ruler.combined(highs)
        possible, counts = columns_of(self.possible, distant), self.counts[distant]
        low, high = np.where(possible, low, np.inf), np.where(possible, high, np.inf)
        reach = self.ruler.beyond(self._kth_far[distant], len(possible)).astype(float)
        limits, links = self._limits(high, copies)[1], np.array(np.inf)
        while counts.sum() < 0.5 * links.sum():  # Fewer points make shorter chains of ties, and so a finer margin.
            margin, links = ruler.beyond(reach, counts) - reach, counts
            possible &= low <= limits + margin
            counts = count(possible)
        self.possible[:, distant], self.counts[distant] = possible, counts
        if k > 1:
            self._proved.append((distant, high < at_ranks(low, k, k) - margin))
