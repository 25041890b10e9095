"""Lengths raised to their power. These rank as distances do, and add up coordinate by coordinate."""

from collections.abc import Iterable
from functools import reduce
from typing import NamedTuple

import numpy as np

from knn_lab.core.arrays import SAME_DISTANCE, Array
from knn_lab.core.tiles.batch import at_ranks, count, first_few
from knn_lab.core.tiles.spaces import Space

HAIR = SAME_DISTANCE / 5


class Choice(NamedTuple):
    is_chosen: Array  # (candidates, cells)
    is_clear: Array  # whether rounding cannot have changed a cell's choice
    last: Array  # the raised length of the farthest that is chosen


class Ruler:
    def __init__(self, space: Space, unit: float, error: float, dtype: type[np.floating]) -> None:
        """Lengths are in a unit that no gap exceeds, so that no power overflows."""
        self.space, self.unit, self.error, self.dtype = space, unit, error / unit, dtype
        self.exponent = 1.0 if space.power == np.inf else float(space.power)
        self.is_precise = dtype == np.float64
        self.rounding = 1.1 * HAIR if self.is_precise else 2e-6
        limits = np.finfo(dtype)
        self.shortest = float(limits.tiny) ** 0.5
        # A raised length below this may have lost its digits.
        lost = max((self.shortest / float(limits.eps)) ** (1 / space.degree), space.resolution / unit)
        self.vanishing = max(lost**self.exponent, float(limits.tiny) * 1e8)

    def raised(self, gaps: Array) -> Array:
        gaps = gaps.astype(self.dtype, copy=False)
        return gaps * gaps if self.exponent == 2 else np.abs(gaps) if self.exponent == 1 else abs(gaps) ** self.exponent

    def combined(self, terms: Iterable[Array], order: str = "K") -> Array:
        join = np.maximum if self.space.power == np.inf else np.add
        return reduce(lambda one, other: join(one, other, order=order), sorted(terms, key=np.size))  # type: ignore[call-overload]

    def lengths(self, raised: Array) -> Array:
        return raised if self.exponent == 1 else raised ** (1 / self.exponent)

    def distances(self, raised: Array) -> Array:
        """As the model measures them, in units of `distance_unit`."""
        return raised if self.exponent == self.space.degree else self.lengths(raised)

    @property
    def distance_unit(self) -> float:
        return self.space.factor * self.unit**self.space.degree

    def margin(self, links: Array | int) -> Array | float:
        """Ties can form a chain, whose every link is equal to the next but for rounding."""
        return self.rounding + links * SAME_DISTANCE

    def beyond(self, raised: Array, links: Array | int) -> Array:
        """What a raised length must exceed to be surely farther than this one."""
        if self.error:
            raised = self.raised(self.lengths(raised) + 2 * self.error)
        return raised * (1 + self.margin(links)) ** self.exponent + self.vanishing

    def before(self, raised: Array, links: Array | int) -> Array:
        """What it must be below to be surely nearer."""
        raised = np.maximum(raised * (1 - self.margin(links)) ** self.exponent - self.vanishing, 0)
        return self.raised(np.maximum(self.lengths(raised) - 2 * self.error, 0)) if self.error else raised

    @property
    def blur(self) -> float:
        """The most that a distance can be off, besides its relative rounding."""
        return float(self.distances(np.array(self.vanishing))) + 4 * self.space.degree * self.error

    def nearest(self, raised: Array, wanted: int, links: int) -> Choice:
        """Each cell's nearest few candidates. Among equal distances, the earlier row comes first."""
        last = at_ranks(raised, wanted - 1, wanted - 1)[0]
        within = raised <= self.beyond(last, links)
        found = count(within)
        is_clear = found == wanted
        if not self.is_precise or is_clear.all():
            return Choice(within, is_clear, last)
        # Those a hair from the last are tied with it. If no other is near enough to join them, rows decide.
        ahead = raised < last * (1 - HAIR)
        tied = (raised <= last * (1 + HAIR)) ^ ahead
        places = wanted - count(ahead)
        is_apart = count(raised < self.before(last, links)) + count(tied) == found
        has_digits = last > max(self.vanishing * 1e12, (self.error * self.exponent / HAIR) ** self.exponent)
        return Choice(ahead | first_few(tied, places), is_clear | (is_apart & has_digits), last)
