"""The model's answer at every cell of a meshgrid."""

from typing import Any

import numpy as np
from scipy.spatial.distance import cdist

from knn_lab.core import arrays
from knn_lab.core.arrays import Array
from knn_lab.core.inputs import as_numbers
from knn_lab.core.models import KNN, Conclude, KNNClassifier
from knn_lab.core.tiles import HIGHEST_POWER, UNDECIDED, Tiling
from knn_lab.core.workers import chunks

MAX_CELLS = 100_000_000
STRIPS = 8


def decision_grid(model: KNN, xs: Any, ys: Any) -> Array:
    """`model.predict` on the meshgrid of xs and ys: (len(ys), len(xs))."""
    model.check_ready()
    if model.features.width != 2:
        raise ValueError(f"A grid has 2 features, but the data has {model.features.width}.")
    xs, ys = as_numbers(xs, "xs"), as_numbers(ys, "ys")
    if xs.ndim != 1 or ys.ndim != 1:
        raise ValueError("xs and ys must each be one row of numbers, such as np.linspace gives.")
    if len(xs) * len(ys) > MAX_CELLS:
        raise ValueError(f"The grid has {len(xs) * len(ys):,} cells; the limit is {MAX_CELLS:,}.")
    plane = Plane(model, np.zeros(2), (0, 1))
    if isinstance(model, KNNClassifier):
        return model.decode(plane.winners(xs, ys)[0])
    return plane.answers(xs, ys)


class Plane:
    """The flat slice through a point in which only the features `axes` vary. With one, rows are alike."""

    def __init__(self, model: KNN, through: Array, axes: tuple[int, ...]) -> None:
        self.model, self.through, self.axes = model, through, axes
        self.power = model.distance.power

    @property
    def has_tiles(self) -> bool:
        """Tiles need a distance that adds up feature by feature, and weights that are equal or 1 / distance."""
        if self.model.weighting.power not in (0, 1):
            return False
        is_separable = self.power is not None and self.model.scaler.mix is None
        return is_separable and len(self.axes) == 2 and not HIGHEST_POWER < (self.power or 0) < np.inf

    def answers(self, xs: Array, ys: Array, how: Conclude | None = None) -> Array:
        """What the model, or `how`, makes of each cell's neighbours."""
        cells = np.arange(len(xs) * len(ys))
        return self._at(xs, ys, cells, how or self.model.answer).reshape(len(ys), len(xs))

    @np.errstate(under="ignore")  # The tiles allow for powers that vanish.
    def winners(self, xs: Array, ys: Array) -> tuple[Array, Array]:
        """Each cell's winning class, and whether its vote is tied."""
        if self.has_tiles and len(xs) and len(ys):
            winners, tied = self._tiling().paint(self._scaled(xs, 0), self._scaled(ys, 1))
        else:
            winners, tied = np.full((len(ys), len(xs)), UNDECIDED), np.zeros((len(ys), len(xs)), bool)
        cells = np.flatnonzero(winners == UNDECIDED)
        if len(cells):
            winners.flat[cells], tied.flat[cells], _ = self._at(xs, ys, cells, self._vote).T
        return winners, tied

    def shares(self, xs: Array, ys: Array) -> tuple[Array, Array, Array]:
        """As `winners`, with each winner's share of the vote. No tile can be skipped for that."""
        votes = self._at(xs, ys, np.arange(len(xs) * len(ys)), self._vote)
        winners, tied, shares = votes.T.reshape(3, len(ys), len(xs))
        return winners.astype(int), tied.astype(bool), shares

    def _vote(self, distances: Array, rows: Array) -> Array:
        model = self.model
        assert isinstance(model, KNNClassifier)
        totals = model.totals(distances, rows)
        winners = arrays.elect(totals, model.targets[rows], model.ties)
        tied = arrays.leaders(totals).sum(axis=0) > 1
        return np.column_stack([winners, tied, totals.max(axis=0) / totals.sum(axis=0)])

    def _at(self, xs: Array, ys: Array, cells: Array, how: Conclude) -> Array:
        model, conclude = self.model, how
        if self.power == 2 and len(self.through) > 3 and len(cells) > 500:
            rows = self._within_reach(xs, ys)
            model, conclude = model.restricted_to(rows), lambda distances, found: how(distances, rows[found])
        pieces = []
        for part in chunks(len(cells), len(self.through), 2e6):
            down, across = np.divmod(cells[part], max(len(xs), 1))
            pieces.append(model.answers(self._queries(xs[across], ys[down]), conclude))
        return np.concatenate(pieces)

    def _queries(self, xs: Array, ys: Array) -> Array:
        queries = np.tile(self.through, (len(xs), 1))
        for axis, places in zip(self.axes, (xs, ys), strict=False):
            queries[:, axis] = places
        return self.model.prepare(queries)

    def _within_reach(self, xs: Array, ys: Array) -> Array:
        """The rows that could be a Euclidean neighbour of any cell.

        Two points' squared distances differ by a linear function of the cell. So a point that is
        behind the same k others at all four corners of a strip is behind them all over it.
        """
        model, edges = self.model, np.linspace(ys.min(), ys.max(), STRIPS + 1)
        corners = self._queries(np.tile([xs.min(), xs.max()], STRIPS + 1), edges.repeat(2))
        distances = cdist(corners, model.points)
        could = np.zeros(len(model.points), dtype=bool)
        for strip in range(STRIPS):
            four = distances[2 * strip : 2 * strip + 4]
            rivals = np.argsort(four.sum(axis=0))[: model.k]
            could |= (four <= four[:, rivals].max(axis=1, keepdims=True) * 1.0001).any(axis=0)
        return np.flatnonzero(could)

    def _scaled(self, places: Array, side: int) -> Array:
        scaler, axis = self.model.scaler, self.axes[side]
        return (places - scaler.offset[axis]) / scaler.unit[axis]

    def _tiling(self) -> Tiling:
        model = self.model
        assert isinstance(model, KNNClassifier) and self.power is not None
        heights = None
        if len(self.through) > 2:
            others = np.delete(np.arange(len(self.through)), self.axes)
            through = model.scaler(self.through[None])[0]
            heights = model.distance.measure(through[others], model.points[:, others])
        return Tiling(model, model.points[:, self.axes], heights, self.power)
