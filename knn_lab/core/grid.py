"""The model's answer at every cell of a meshgrid."""

from functools import cached_property
from typing import Any

import numpy as np

from knn_lab.core.arrays import Array
from knn_lab.core.clock import Pausing, through, time_left, to_the_end
from knn_lab.core.inputs import as_numbers
from knn_lab.core.models import KNN, KNNClassifier
from knn_lab.core.tiles.spaces import Space, space_of
from knn_lab.core.tiles.summaries import Means, Summary, Votes
from knn_lab.core.tiles.tiling import Tiling
from knn_lab.core.workers import chunks

MAX_CELLS = 100_000_000
FEW_CELLS = 64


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
        return model.decode(plane.paint(Votes(model), xs, ys)[0])
    return plane.paint(Means(model), xs, ys)[0]


class Plane:
    """The flat slice through a point in which only the features `axes` vary. With one, rows are alike."""

    def __init__(self, model: KNN, point: Array, axes: tuple[int, ...]) -> None:
        self.model, self.point, self.axes = model, point, axes

    def paint(self, summary: Summary, xs: Array, ys: Array) -> list[Array]:
        """The summary's layers, each (len(ys), len(xs))."""
        return to_the_end(self.painting(summary, xs, ys))

    def painting(self, summary: Summary, xs: Array, ys: Array) -> Pausing[list[Array]]:
        """The same, but at a deadline it yields its progress."""
        if (np.diff(xs) < 0).any() or (np.diff(ys) < 0).any():
            back = np.ix_(np.argsort(np.argsort(ys)), np.argsort(np.argsort(xs)))
            return [layer[back] for layer in (yield from self.painting(summary, np.sort(xs), np.sort(ys)))]
        if self.is_tiled(len(xs) * len(ys)):
            assert self._space
            if time_left() < 0:
                yield 0.0
            layers, is_open = yield from Tiling(
                self._space, summary, self._scaled(xs, 0), self._scaled(ys, 1)
            ).painting()
        else:
            layers = [np.zeros((len(ys), len(xs)), dtype) for dtype in summary.dtypes]
            is_open = np.ones((len(ys), len(xs)), dtype=bool)
        cells = np.flatnonzero(is_open)

        def search(piece: slice) -> None:
            for part in chunks(len(cells[piece]), len(self.point), 1e6):
                down, across = np.divmod(cells[piece][part], len(xs))
                found = self.model.answers(self._queries(xs[across], ys[down]), summary.of_neighbours)
                for layer, values in zip(layers, found.T, strict=False):
                    layer[down, across] = values

        for share in through(len(cells), search, self.model.seconds_per_query(self.model.k)):
            yield 1 - (1 - share) * len(cells) / is_open.size
        return layers

    def is_tiled(self, cells: int) -> bool:
        """Tiles begin with a pass over all points, which a few cells do not repay."""
        count, features = self.model.points.shape
        is_worth_it = cells > FEW_CELLS and (features > 3 or cells * (self.model.k + 8) > 2 * count)
        return is_worth_it and self._space is not None

    @cached_property
    def _space(self) -> Space | None:
        with np.errstate(under="ignore"):
            return space_of(self.model, self.point, self.axes)

    def _queries(self, xs: Array, ys: Array) -> Array:
        queries = np.tile(self.point, (len(xs), 1))
        for axis, places in zip(self.axes, (xs, ys), strict=False):
            queries[:, axis] = places
        return self.model.prepare(queries)

    def _scaled(self, places: Array, side: int) -> Array:
        scaler, axis = self.model.scaler, self.axes[side]
        return (places - scaler.offset[axis]) / scaler.unit[axis]
