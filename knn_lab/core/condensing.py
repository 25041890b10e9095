"""Hart's condensed nearest neighbour: the points that 1-NN needs to get all the others right."""

from collections.abc import Iterator

import numpy as np

from knn_lab.core.arrays import SAME_DISTANCE, Array
from knn_lab.core.models import KNN


def condense(model: KNN) -> Iterator[Array]:
    """Sweep the rows, keeping each that the kept ones get wrong, until a sweep keeps none.

    Yields the mask of kept rows each time it grows; the last is the result.
    """
    labels = model.targets
    points = np.asfortranarray(model.points) if model.points.shape[1] < 16 else model.points  # along the longer side
    kept = np.zeros(len(points), dtype=bool)
    least = np.full(len(points), np.inf)
    nearest = np.zeros(len(points), dtype=int)
    row = 0
    while True:
        kept[row] = True
        distances = model.distance.to_each(points[row], points)
        reach = np.where(row < nearest, 1 + SAME_DISTANCE, 1 - SAME_DISTANCE)  # A tie goes to the earlier row.
        is_nearer = distances <= least * reach
        is_nearer &= (row < nearest) | (least > 0)
        least[is_nearer], nearest[is_nearer] = distances[is_nearer], row
        yield kept
        wrong = np.flatnonzero((labels[nearest] != labels) & ~kept)
        if not len(wrong):
            return
        row = wrong[np.searchsorted(wrong, row) % len(wrong)]
