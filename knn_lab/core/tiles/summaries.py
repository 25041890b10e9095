"""What a map shows of each cell's neighbours, in one or more layers.

A summary can be reached three ways: for a whole tile from its bounds, for a cell from its tile's
candidates, and from the neighbours that the search finds. The first two also say where they are sure.
"""

from abc import ABC, abstractmethod

import numpy as np
from numpy.typing import DTypeLike

from knn_lab.core import arrays
from knn_lab.core.arrays import Array
from knn_lab.core.models import KNN, KNNClassifier
from knn_lab.core.tiles.batch import Parts, at_ranks, columns_of, count
from knn_lab.core.tiles.bounds import Bounds
from knn_lab.core.tiles.ruler import Choice, Ruler

Found = tuple[Array, list[Array]]  # where it is sure, and each layer's values

LEVEL = arrays.SAME_TOTAL / 10  # Weighted totals this close are surely tied.
WORTH_SETTLING = 100  # tiles whose vote is tied throughout


class Summary(ABC):
    dtypes: list[DTypeLike]  # of its layers
    needs_precision: bool

    def __init__(self, model: KNN) -> None:
        self.model, self.k = model, min(model.k, len(model.points))
        self.is_inverse = model.weighting.power == 1
        self.is_equal = model.weighting.is_equal or (self.is_inverse and self.k == 1)

    @abstractmethod
    def of_tiles(self, bounds: Bounds) -> Found | None: ...

    @abstractmethod
    def of_cells(self, parts: Parts, raised: Array, kept: Choice, ruler: Ruler) -> Found: ...

    @abstractmethod
    def of_neighbours(self, distances: Array, rows: Array) -> Array:
        """(cells, layers)"""

    def _inverse(self, distances: Array, ruler: Ruler) -> Array:
        """In the ruler's unit, which changes no share."""
        eps = min(max(self.model.eps / ruler.distance_unit, ruler.shortest), 1 / ruler.shortest)
        return self.model.weighting.arrays(distances, distances, eps)

    def _votes(self, raised: Array, kept: Choice, ruler: Ruler) -> tuple[Array, Array]:
        """Each candidate's vote, and how far rounding can have moved a cell's totals, relatively."""
        if self.is_inverse:
            weights = self._inverse(ruler.distances(raised), ruler)
        else:
            distances, farthest = (
                ruler.distances(part) * ruler.distance_unit for part in (np.minimum(raised, kept.last), kept.last)
            )
            weights = self.model.weighting.arrays(distances, farthest, self.model.eps)
        weights *= kept.is_chosen
        if not ruler.error and raised.min() > ruler.vanishing * 1e6:
            return weights, np.zeros(1, ruler.dtype)
        nearest = raised.min(axis=0)
        doubt = np.where(nearest > ruler.vanishing * 1e6, ruler.dtype(0), 1)
        if ruler.error:
            doubt += 4 * ruler.error / (ruler.lengths(nearest) + ruler.error)
        return weights, doubt


class Votes(Summary):
    """The winning class, whether the vote is tied and, if asked, the winner's share."""

    model: KNNClassifier

    def __init__(self, model: KNNClassifier, has_shares: bool = False) -> None:
        super().__init__(model)
        self.has_shares = has_shares
        self.dtypes = [np.min_scalar_type(model.outcomes), bool]
        if has_shares:
            self.dtypes.append(np.float32)
        self.needs_precision = not (self.is_equal or self.is_inverse)
        self.labels = np.append(model.targets, 0).astype(self.dtypes[0])
        self.one_hot = np.equal.outer(self.labels, np.arange(model.outcomes))

    def _slack(self, ruler: Ruler) -> float:
        """The margin on weighted totals."""
        return 4 * float(ruler.margin(self.k)) + self.k * float(np.finfo(ruler.dtype).eps)

    def of_tiles(self, bounds: Bounds) -> Found | None:
        if self.needs_precision:  # Nothing is known of the weights.
            return None
        parts, ruler, k = bounds.parts, bounds.ruler, self.k
        most = parts.totals(bounds.possible, self.one_hot)
        is_alone = count(most > 0) == 1
        if k == 1 or bounds.counts.min() > 3 * k + 3 or (self.has_shares and not self.is_equal):
            return is_alone, [_first(most > 0), np.zeros_like(is_alone), np.ones(len(is_alone))]
        if self.is_equal:
            least = parts.totals(bounds.sure, self.one_hot)
            # Exactly k are kept, so a class gains no more than the free places, nor less than the others leave.
            free, spare = k - least.sum(axis=0, dtype=least.dtype), bounds.counts - k
            least, most = np.maximum(least, most - spare), np.minimum(most, least + free)
        else:
            lightest = self._inverse(ruler.distances(bounds.far) + ruler.blur, ruler)
            heaviest = self._inverse(np.maximum(ruler.distances(bounds.near) - ruler.blur, 0), ruler)
            least = parts.totals(lightest * bounds.sure, self.one_hot) * (1 - self._slack(ruler))
            most = parts.totals(heaviest * bounds.possible, self.one_hot)
        best = least.max(axis=0)
        contenders = (most >= best) & (most > 0)
        winners, tied = _first(contenders), count(contenders) > 1
        if not self.is_equal:
            return ~tied, [winners, tied]
        is_fixed = most.max(axis=0) == best
        is_sure = ~tied & is_fixed if self.has_shares else ~tied
        level = np.flatnonzero(tied & is_fixed & ~(contenders & (least < best)).any(axis=0))
        if len(level) > WORTH_SETTLING:
            is_sure[level] = True
            if self.model.ties == "nearest":
                labels, behind = self._rivals(parts, level, contenders)
                nearest = (columns_of(bounds.far, level) + behind).min(axis=0)
                could = columns_of(bounds.near, level) + behind <= ruler.beyond(nearest, len(labels))
                winners[level] = (labels * could).max(axis=0)
                is_sure[level] = ~(could & (labels != winners[level])).any(axis=0)
        return is_sure, [winners, tied, best / k]

    def _rivals(self, parts: Parts, tied: Array, leaders: Array) -> tuple[Array, Array]:
        """For these parts: their candidates' labels, and a handicap that puts all but the leaders' out of reach."""
        labels = parts.gather(self.labels, tied)
        is_out = np.ones_like(labels, dtype=bool)
        for label, leads in enumerate(leaders.take(tied, axis=1)):
            is_out ^= (labels == label) & leads
        return labels, is_out * np.float32(1e35)

    def of_cells(self, parts: Parts, raised: Array, kept: Choice, ruler: Ruler) -> Found:
        votes, doubt = (kept.is_chosen, None) if self.is_equal else self._votes(raised, kept, ruler)
        totals = parts.totals(votes, self.one_hot)
        best, is_sure = totals.max(axis=0), kept.is_clear
        leaders = totals == best if doubt is None else totals >= best * (1 - self._slack(ruler) - doubt)
        winners, tied = _first(leaders), count(leaders) > 1
        if doubt is not None:
            is_level = tied & (doubt < LEVEL) & (leaders == (totals >= best * (1 - LEVEL))).all(axis=0)
            is_sure = is_sure & (doubt < 1e-6) & (~tied | _owe_nothing_to_rounding(is_level, raised, ruler))
        if self.model.ties == "nearest" and len(cells := np.flatnonzero(tied & is_sure)):
            labels, behind = self._rivals(parts, cells, leaders)
            first = ruler.nearest(columns_of(raised, cells) + behind, 1, links=len(labels))
            winners[cells] = (labels * first.is_chosen).max(axis=0)
            is_sure[cells] = first.is_clear
        shares = [best / np.maximum(totals.sum(axis=0), ruler.vanishing)] if self.has_shares else []
        return is_sure, [winners, tied, *shares]

    def of_neighbours(self, distances: Array, rows: Array) -> Array:
        totals = self.model.totals(distances, rows)
        winners = arrays.elect(totals, self.model.targets[rows], self.model.ties)
        tied = arrays.leaders(totals).sum(axis=0) > 1
        return np.column_stack([winners, tied, totals.max(axis=0) / totals.sum(axis=0)])


class Means(Summary):
    """The weighted mean of the targets, or of other values, one for each point."""

    def __init__(self, model: KNN, values: Array | None = None) -> None:
        super().__init__(model)
        self.dtypes, self.needs_precision = [float], not self.is_equal
        self.values = np.append(model.targets if values is None else values, 0.0)[:, None]

    def of_tiles(self, bounds: Bounds) -> Found | None:
        if not self.is_equal:
            return None
        return bounds.counts == self.k, [bounds.parts.totals(bounds.possible, self.values)[0] / self.k]

    def of_cells(self, parts: Parts, raised: Array, kept: Choice, ruler: Ruler) -> Found:
        if self.is_equal:
            return kept.is_clear, [parts.totals(kept.is_chosen, self.values)[0] / self.k]
        votes, doubt = self._votes(raised, kept, ruler)
        return kept.is_clear & (doubt < 1e-9), [parts.totals(votes, self.values)[0] / votes.sum(axis=0)]

    def of_neighbours(self, distances: Array, rows: Array) -> Array:
        return arrays.running_average(self.values[rows, 0], self.model.votes(distances))[:, -1:].copy()


def nearest_rows(model: KNN) -> Summary:
    """For a model with k = 1: the mean of one neighbour's row number is that number."""
    return Means(model, np.arange(len(model.points)))


def _owe_nothing_to_rounding(is_level: Array, raised: Array, ruler: Ruler) -> Array:
    """Of these cells with level totals, those where the tie rule makes no unequal distances equal."""
    is_clean = np.zeros_like(is_level)
    if ruler.is_precise and len(cells := np.flatnonzero(is_level)):
        ranked = at_ranks(columns_of(raised, cells), 0, len(raised) - 1)
        is_nudged = (ranked[1:] > ranked[:-1] * (1 + LEVEL / 10)) & (ranked[1:] <= ruler.beyond(ranked[:-1], 1))
        is_clean[cells] = ~is_nudged.any(axis=0)
    return is_clean


def _first(flags: Array) -> Array:
    """The first class whose flag is set. argmax is slow down so short an axis."""
    countdown = np.arange(len(flags), 0, -1, dtype=np.min_scalar_type(len(flags)))[:, None]
    return len(flags) - (flags * countdown).max(axis=0)
