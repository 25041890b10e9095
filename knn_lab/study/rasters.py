"""Answers for every cell in view, as jobs: whole if that is quick, and otherwise coarse first."""

from collections.abc import Callable, Generator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from knn_lab.core.arrays import Array
from knn_lab.core.grid import Plane
from knn_lab.core.models import KNN, KNNClassifier
from knn_lab.scene.scene import Box
from knn_lab.study.jobs import AT_ONCE, PATIENCE, Slices, Stopwatch, paced, seconds_per_query
from knn_lab.study.study import Slice, Study

SLOW = 0.1  # seconds for a whole map
Evaluate = Callable[[Array, Array], Array]  # xs, ys -> (layers, len(ys), len(xs))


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
        share = min(cells / self.cells, 1) ** (1 if self.rows == 1 else 0.5)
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


def regions(study: Study, grid: Grid) -> Raster:
    """For classes: the winner, whether the vote is tied and, if shaded, the winner's share. Else the value."""
    is_shaded = study.scene.regions == "shares" and bool(study.data.classes)
    return study.memo.job(_timed_regions, study.model, study.slice, grid, is_shaded, study.memo(Stopwatch))


def _timed_regions(model: KNN, where: Slice, grid: Grid, is_shaded: bool, last: Stopwatch) -> Slices[Raster]:
    """How much the tiles can skip depends on the data, which only the last map's time can tell."""
    return last.timing(answer_slices(model, where, grid, is_shaded, was_slow=last.seconds > SLOW))


def answer_slices(
    model: KNN, where: Slice, grid: Grid, is_shaded: bool = False, patience: float = PATIENCE, was_slow: bool = False
) -> Slices[Raster]:
    plane, has_classes = where.of(model), isinstance(model, KNNClassifier)

    def evaluate(xs: Array, ys: Array) -> Array:
        if not has_classes:
            return plane.answers(xs, ys)[None]
        winners, *others = plane.shares(xs, ys) if is_shaded else plane.winners(xs, ys)
        labels = model.decode(np.arange(model.outcomes)).astype(np.uint8).take(winners)
        return np.array([labels, *others], dtype=np.float32 if is_shaded else np.uint8)

    cost = seconds_per_query(model, model.k)
    is_tiled = has_classes and not is_shaded and plane.has_tiles
    return sharpening(evaluate, grid, cost, is_tiled and _tiles_are_quick(plane) and not was_slow, patience)


def _tiles_are_quick(plane: Plane) -> bool:
    count, features = plane.model.points.shape
    k = min(plane.model.k, count)
    is_small = count <= (2_000 if features == 2 else 600) and k * count <= 50_000 and k * plane.model.outcomes <= 600
    return is_small and k <= max(0.75 * count, 20)  # Near n, balanced classes tie everywhere.


def sharpening(
    evaluate: Evaluate, full: Grid, cost: float, is_quick: bool = False, patience: float = PATIENCE
) -> Slices[Raster]:
    grid = full if is_quick else full.with_cells(AT_ONCE / cost)
    raster = Raster(grid, evaluate(*grid.centres()), grid == full)
    spent = 0.0
    while not raster.is_sharp:
        # One more pass if the whole is within a few seconds, otherwise a middling one first.
        affordable = (patience - spent) / cost / 2
        is_last = cost * full.cells < 3 or cost * raster.grid.cells > 0.2
        grid = full.with_cells(affordable if is_last else min(affordable, 1 / cost))
        if grid.cells < 1.5 * raster.grid.cells and grid != full:
            break
        share = 0.1 if raster.grid.cells * cost > 0.2 else 0.0
        yield share, raster
        layers, took = yield from _in_bands(evaluate, grid, cost, raster, share, 1 if is_last else 0.1)
        raster, cost, spent = Raster(grid, layers, grid == full), took / grid.cells, spent + took
    yield 1.0, raster


def _in_bands(
    evaluate: Evaluate, grid: Grid, cost: float, meanwhile: Raster, start: float, end: float
) -> Generator[tuple[float, Raster], None, tuple[Array, float]]:
    """The grid's layers, a few columns at a time, and the seconds that they took."""
    xs, ys = grid.centres()
    watch = Stopwatch()
    slices = paced(len(xs), lambda part: evaluate(xs[part], ys), cost * len(ys), patience=np.inf)
    for progress, (bands, _) in watch.timing(slices):  # noqa: B007
        if progress < 1:
            yield start + (end - start) * progress, meanwhile
    return np.concatenate(bands, axis=2), watch.seconds
