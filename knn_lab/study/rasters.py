"""Answers for every cell in view, as jobs: whole if that is quick, and otherwise coarse first."""

from collections.abc import Generator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from knn_lab.core import clock
from knn_lab.core.arrays import Array
from knn_lab.core.changes import changed_points, within_reach
from knn_lab.core.grid import Plane
from knn_lab.core.models import KNN, KNNClassifier
from knn_lab.core.tiles.summaries import Means, Summary, Votes
from knn_lab.scene.scene import Box
from knn_lab.study.jobs import GLIMPSE, PATIENCE, Slices
from knn_lab.study.study import Slice, Study

MOST_K_TO_TOUCH_UP = 200  # With more, an edit reaches far, and finding out how far takes long.
WHOLE = 0.075  # seconds that a map may take before a coarse one is shown in its place


class Grid(NamedTuple):
    box: Box
    columns: int
    rows: int

    def centres(self) -> tuple[Array, Array]:
        left, right, bottom, top = self.box
        xs = left + (np.arange(self.columns) + 0.5) * (right - left) / self.columns
        return xs, bottom + (np.arange(self.rows) + 0.5) * (top - bottom) / self.rows

    def with_cells(self, cells: float) -> "Grid":
        """The same box in about this many cells, if that is fewer."""
        share = min(max(cells, 0) / self.cells, 1) ** (1 if self.rows == 1 else 0.5)
        return Grid(self.box, max(round(self.columns * share), 4), max(round(self.rows * share), min(self.rows, 4)))

    @property
    def cells(self) -> int:
        return self.columns * self.rows


@dataclass(frozen=True, eq=False)
class Raster:
    grid: Grid
    layers: Array  # (layers, rows, columns), the bottom row first
    is_sharp: bool

    @property
    def graph(self) -> tuple[Array, Array]:
        """With one row of cells: their places and their values."""
        return self.grid.centres()[0], self.layers[0, 0]

    def at(self, grid: Grid) -> Array:
        """The first layer, on another grid over the same box."""
        if grid == self.grid:
            return self.layers[0]
        rows = (np.arange(grid.rows) + 0.5) * self.grid.rows / grid.rows
        columns = (np.arange(grid.columns) + 0.5) * self.grid.columns / grid.columns
        return self.layers[0][np.ix_(rows.astype(int), columns.astype(int))]


class Painted(NamedTuple):
    plane: Plane
    summary: Summary
    raster: Raster


class LastMaps:
    """After two slow maps in a row the next starts coarse at once, so that a drag neither lags nor flickers."""

    slow_ones = 0
    sharp: "Painted | None" = None  # the latest, of which an edit changes only a part


def regions(study: Study, grid: Grid) -> Raster | None:
    """For classes: the winner, whether the vote is tied and, if shaded, the winner's share. Else the value."""
    is_shaded = study.scene.regions == "shares" and bool(study.data.classes)
    return study.memo.job(answer_slices, study.model, study.slice, grid, is_shaded, study.memo(LastMaps))


def answer_slices(
    model: KNN, where: Slice, grid: Grid, is_shaded: bool, last: LastMaps, patience: float = PATIENCE
) -> Slices[Raster | None]:
    summary = Votes(model, is_shaded) if isinstance(model, KNNClassifier) else Means(model)
    return sharpening(where.of(model), summary, grid, last, patience)


class _Pass:
    """One grid being painted, or the part of it that has changed since an earlier map."""

    def __init__(self, plane: Plane, summary: Summary, grid: Grid, full: Grid, earlier: Painted | None = None) -> None:
        self.grid, self.progress, self.seconds = grid, 0.0, 0.0
        self.raster: Raster | None = None
        self._earlier, self._changed = earlier, None
        if earlier and (earlier.raster.grid, earlier.summary.dtypes) == (grid, summary.dtypes):
            is_upright = earlier.plane.axes == plane.axes == (0, 1) and len(plane.point) == 2
            if is_upright and plane.model.k <= MOST_K_TO_TOUCH_UP:
                self._changed = changed_points(earlier.plane.model, plane.model)
        self._steps = self._painting(plane, summary, grid == full)

    @property
    def is_a_touch_up(self) -> bool:
        return self._changed is not None

    def _painting(self, plane: Plane, summary: Summary, is_sharp: bool) -> clock.Pausing[None]:
        model, (xs, ys), rows, columns = plane.model, self.grid.centres(), slice(None), slice(None)
        if self._changed is not None:
            rows, columns = within_reach(model, self._changed, xs, ys)
        painted = yield from plane.painting(summary, xs[columns], ys[rows])
        if isinstance(summary, Votes):
            painted[0] = model.decode(np.arange(model.outcomes)).astype(np.uint8).take(painted[0])
        if self._earlier and self.is_a_touch_up:
            layers = self._earlier.raster.layers.copy()
            layers[:, rows, columns] = painted
        else:
            layers = np.array(painted)
        self.raster = Raster(self.grid, layers, is_sharp)

    def work(self) -> None:
        started = clock.now()
        self.progress = next(self._steps, 1.0)
        self.seconds += clock.now() - started

    @property
    def seconds_per_cell(self) -> float:
        return self.seconds / self.grid.cells / max(self.progress, 0.01)


def sharpening(
    plane: Plane, summary: Summary, full: Grid, last: LastMaps, patience: float = PATIENCE
) -> Slices[Raster | None]:
    """The whole map if that is quick. Otherwise ever finer ones, and None until there is a first."""
    cost = plane.model.seconds_per_query(plane.model.k)  # of a cell
    whole = _Pass(plane, summary, full, full, last.sharp)
    could_be_quick = cost * full.cells < WHOLE or (last.slow_ones < 2 and plane.is_tiled(full.cells))
    if clock.time_left() > 0 and (could_be_quick or whole.is_a_touch_up):
        with clock.deadline(WHOLE):
            whole.work()
    last.slow_ones += 1
    done = whole if whole.raster else (yield from _glimpse(plane, summary, full, cost))
    spent = 0.0
    while done.grid != full:
        # One more pass if the whole is within a few seconds, otherwise a middling one first.
        cost, seconds = done.seconds_per_cell, (patience - spent) / 2
        is_last = cost * full.cells < 3 or spent > 0.3
        grid = full.with_cells((seconds if is_last else min(seconds, 1)) / cost)
        if grid != full and grid.cells < 1.5 * done.grid.cells:
            break
        finer = whole if grid == full else _Pass(plane, summary, grid, full)
        start, end = (0.1 if spent else 0.0), (0.99 if is_last else 0.1)
        while not finer.raster and spent + finer.seconds < patience:
            yield start + (end - start) * finer.progress, done.raster
            finer.work()
        if not finer.raster:
            break
        done, spent = finer, spent + finer.seconds
    if whole.raster:
        last.sharp = Painted(plane, summary, whole.raster)
        if whole.seconds < 0.8 * WHOLE:
            last.slow_ones = 0
    yield 1.0, done.raster


def _glimpse(plane: Plane, summary: Summary, full: Grid, cost: float) -> Generator[tuple[float, None], None, _Pass]:
    """A first, coarse map. It gets some overtime, because a frame with no map at all would blink."""
    coarse = _Pass(plane, summary, full.with_cells(GLIMPSE / 3 / cost), full)
    if clock.time_left() > -GLIMPSE:
        with clock.deadline(GLIMPSE + 1e-6 * len(plane.model.points), is_overtime=True):
            coarse.work()
    while not coarse.raster:
        yield 0.0, None
        coarse.work()
        if coarse.seconds > 5 * GLIMPSE and coarse.progress < 0.3 and coarse.grid.cells > 100:  # The guess was far out.
            coarse = _Pass(plane, summary, full.with_cells(coarse.grid.cells / 10), full)
    return coarse
