"""Which of its candidates each part of a tile could keep, and which it must."""

from functools import cached_property

import numpy as np

from knn_lab.core.arrays import Array
from knn_lab.core.tiles.batch import Parts, at_ranks, columns_of, count
from knn_lab.core.tiles.ruler import Ruler
from knn_lab.core.tiles.spaces import Interval

WORTH_COMPARING = 1_000  # candidates to be rid of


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
        self._proved: tuple[Array, Array] | None = None
        if len(distant := self._seen_from_afar()):
            self._compare(distant, None if copies is None else columns_of(copies, distant))

    @cached_property
    def sure(self) -> Array:
        sure = self.possible & (self.counts == self.k)
        if self.k > 1:
            sure |= self.far < self.ruler.before(at_ranks(self.near, self.k, self.k), len(sure))
        if self._proved:
            distant, proved = self._proved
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

    @np.errstate(invalid="ignore")  # The point at infinity is not possible anyway.
    def _compare(self, distant: Array, copies: Array | None) -> None:
        """From afar, crossing a tile changes all distances much alike. So bound their differences instead.

        Along one coordinate, the difference between two points' raised gaps only rises or only falls,
        so it is least and greatest at the tile's edges. Each point is compared with the k-th.
        """
        ruler, k, parts = self.precise, self.k, self.parts
        kth = (columns_of(self.far, distant) == self._kth_far[distant]).argmax(axis=0), np.arange(len(distant))
        terms = [
            (lifts, lifts, lifts)
            for lifts in (ruler.raised(parts.gather(heights, distant)) for heights in self.points.heights)
        ]
        for side, box in zip(self.points.coordinates, self.boxes, strict=True):
            places = parts.gather(side, distant)
            to_low, to_high = (places - parts.flat(edge)[distant] for edge in box)
            at_low, at_high = ruler.raised(to_low), ruler.raised(to_high)
            terms.append((at_low, at_high, np.minimum(at_low, at_high) * ((to_low < 0) | (to_high > 0))))
        changes = [(at_low - at_low[kth], at_high - at_high[kth]) for at_low, at_high, _ in terms]
        lows, highs = [np.minimum(*change) for change in changes], [np.maximum(*change) for change in changes]
        if ruler.space.power == np.inf:  # Only a coordinate that can have the widest gap counts.
            near = ruler.combined(least for _, _, least in terms)
            can_lead = [np.maximum(at_low, at_high) >= near for at_low, at_high, _ in terms]
            low = np.min([np.where(can[kth], one, np.inf) for can, one in zip(can_lead, lows, strict=True)], axis=0)
            high = np.max([np.where(can, one, -np.inf) for can, one in zip(can_lead, highs, strict=True)], axis=0)
        else:
            low, high = ruler.combined(lows), ruler.combined(highs)
        possible = columns_of(self.possible, distant)
        low, high = np.where(possible, low, np.inf), np.where(possible, high, np.inf)
        reach = self.ruler.beyond(self._kth_far[distant], len(possible)).astype(float)
        margin = ruler.beyond(reach, self.counts[distant]) - reach
        possible &= low <= self._limits(high, copies)[1] + margin
        self.possible[:, distant], self.counts[distant] = possible, count(possible)
        self._proved = distant, high < at_ranks(low, k, k) - margin
