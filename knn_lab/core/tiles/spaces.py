"""A map's cells and a model's points in a few coordinates, between which distance is a Minkowski distance.

What a point has in other directions is the same for every cell: its height above the map.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from knn_lab.core.arrays import SAME_DISTANCE, Array
from knn_lab.core.metrics import direction
from knn_lab.core.models import KNN
from knn_lab.core.workers import chunks, in_parallel

HIGHEST_POWER = 100  # Beyond it, powers of short gaps vanish and no bound tells points apart.
MOST_COORDINATES = 4

Interval = tuple[Array, Array]  # least and greatest


@dataclass(frozen=True, eq=False)
class Space:
    """A cell at the scaled features (x, y) has the coordinates origin + x * steps[0] + y * steps[1]."""

    points: Array  # (coordinates, points)
    heights: Array | None
    power: float
    origin: Array
    steps: Array
    rounding: float = 0  # the relative error that a change of coordinates has brought in
    size: float = 0  # of the vectors whose coordinates were changed

    degree = 1  # The model's distance is factor * length ** degree,
    factor = 1.0
    resolution = 0.0  # and it is 0 for lengths below this.

    def cells(self, xs: Array, ys: Array) -> list[Array]:
        """Each coordinate. One that only x or only y changes keeps the shape of those, which saves work."""
        return [
            sum((step * side for step, side in zip(steps, (xs, ys), strict=True) if step), start)
            for start, steps in zip(self.origin, self.steps.T, strict=True)
        ]

    def boxes(self, xs: Interval, ys: Interval) -> list[Interval]:
        """Each coordinate's range over these tiles."""
        boxes = []
        for start, steps in zip(self.origin, self.steps.T, strict=True):
            low = high = start
            for step, (first, last) in zip(steps, (xs, ys), strict=True):
                if step:
                    low, high = low + step * (first if step > 0 else last), high + step * (last if step > 0 else first)
            boxes.append((low, high))
        return boxes

    def error(self, xs: Array, ys: Array) -> float:
        """How far a length can be from the one that the model itself measures, on this grid."""
        farthest = np.array([np.abs(xs).max(), np.abs(ys).max()])
        return self.rounding * (self.size + float(farthest @ np.abs(self.steps).sum(axis=1)))


class Sphere(Space):
    """Only directions count. Between unit vectors, the cosine distance is half the squared length."""

    degree, factor, resolution = 2, 0.5, 2 * SAME_DISTANCE

    def cells(self, xs: Array, ys: Array) -> list[Array]:
        flat = super().cells(xs, ys)
        length = np.sqrt(sum(side**2 for side in flat))
        length = np.where(length > 0, length, 1)
        return [side / length for side in flat]

    def boxes(self, xs: Interval, ys: Interval) -> list[Interval]:
        """Around the direction of each tile's centre, as far as the tile can turn from it."""
        flat = super().boxes(xs, ys)
        centre = [(low + high) / 2 for low, high in flat]
        length = np.sqrt(sum(side**2 for side in centre))
        radius = np.sqrt(sum((high - low) ** 2 for low, high in flat)) / 2
        is_clear_of_zero = radius < 0.9 * length
        length = np.where(is_clear_of_zero, length, np.inf)
        turn = np.where(is_clear_of_zero, np.arcsin(radius / length), 1)
        return [(side / length - turn, side / length + turn) for side in centre]

    def error(self, xs: Array, ys: Array) -> float:
        return self.rounding


def space_of(model: KNN, through: Array, axes: tuple[int, ...]) -> Space | None:
    """The space of the plane through this point, unless the distance has none."""
    scaler, power = model.scaler, model.distance.power
    if len(axes) != 2 or HIGHEST_POWER < (power or 0) < np.inf:
        return None
    origin = (through - scaler.offset) / scaler.unit
    origin[list(axes)] = 0
    steps = np.equal.outer(axes, np.arange(len(through))).astype(float)
    if power is not None and scaler.mix is None:

        def height(rows: slice) -> Array:
            return model.distance.measure(np.delete(origin, axes), np.delete(model.points[rows], axes, axis=1))

        heights = np.concatenate(in_parallel(height, _blocks(model))) if len(through) > 2 else None
        return Space(model.points.T[list(axes)], heights, power, np.zeros(2), np.eye(2))

    rounding = (4 + len(through) ** 0.5) * float(np.finfo(float).eps)
    size = float(np.abs(origin).sum())
    if scaler.mix is not None:
        stretches = np.linalg.norm(scaler.mix, axis=1)
        origin, steps, size = origin @ scaler.mix, steps @ scaler.mix, float(np.abs(origin) @ stretches)
        if model.distance.metric.is_angle:  # Whitening can cancel digits, which turns a direction.
            rounding *= float(np.linalg.norm(stretches)) * len(through) ** 0.5
    if model.distance.metric.is_angle:
        basis = np.linalg.qr(np.vstack([steps, origin]).T)[0]
        points, heights = _projected(model, direction, basis)
        if not (is_somewhere := model.points.any(axis=1)).all():  # Zero is at right angles to all.
            heights = np.where(is_somewhere, 0 if heights is None else heights, 1.0)
        return Sphere(points, heights, 2, origin @ basis, steps @ basis, rounding)
    size += float(max(model.points.max(), -model.points.min())) * len(through) ** 0.5
    if power == 2:  # Euclidean distance is the same in any orthonormal basis.
        basis = np.linalg.qr(steps.T)[0]
        points, heights = _projected(model, lambda points: points - origin, basis)
        return Space(points, heights, 2, np.zeros(2), np.tril(steps @ basis), rounding, size)
    if power is not None and len(through) <= MOST_COORDINATES:
        return Space(model.points.T, None, power, origin, steps, rounding, size)
    return None


def _projected(model: KNN, moved: Callable[[Array], Array], basis: Array) -> tuple[Array, Array | None]:
    """The points' coordinates in the basis, once they are moved, and their distances from what it spans."""

    def project(rows: slice) -> Array:
        points = moved(model.points[rows])
        coordinates = np.einsum("ij,jk->ki", points, basis)  # Unlike @, it rounds every row alike.
        return np.vstack([coordinates, np.linalg.norm(points - np.einsum("ki,jk->ij", coordinates, basis), axis=1)])

    projected = np.hstack(in_parallel(project, _blocks(model)))
    return projected[:-1], projected[-1] if len(basis) > len(basis.T) else None


def _blocks(model: KNN) -> list[slice]:
    return chunks(len(model.points), model.points.shape[1], 1e5)
