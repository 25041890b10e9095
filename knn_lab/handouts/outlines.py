"""The regions of a map as vector outlines."""

import numpy as np

from knn_lab.core.arrays import Array
from knn_lab.study.rasters import Grid


def outlines(is_inside: Array, grid: Grid) -> list[Array]:
    """Closed rings, each (corners, 2), that hold the centres of exactly these cells. A hole runs the other way round.

    A region that reaches the map's edge is closed beyond it, so that only true boundaries are in view.
    """
    from contourpy import FillType, contour_generator  # Only now, so that a site starts sooner.

    left, right, bottom, top = grid.box
    cells = np.pad(is_inside, 3, mode="edge").astype(float)
    generator = contour_generator(z=cells, fill_type=FillType.ChunkCombinedOffset)
    corners, starts = (chunks[0] for chunks in generator.filled(0.5, 2))
    if corners is None or starts is None:
        return []
    cell = np.array([(right - left) / grid.columns, (top - bottom) / grid.rows])
    return [(_turns(ring) - 2.5) * cell + [left, bottom] for ring in np.split(corners, starts[1:-1].astype(int))]


def _turns(ring: Array) -> Array:
    """Without the corners that lie on a straight stretch."""
    steps = np.diff(ring, axis=0)
    is_turn = steps[:-1, 0] * steps[1:, 1] != steps[:-1, 1] * steps[1:, 0]
    return ring[np.concatenate([[True], is_turn, [True]])]
