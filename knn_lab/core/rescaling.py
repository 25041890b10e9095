"""`scaling` in pieces, so that a large table can pause. The exported script holds `scaling` alone."""

import numpy as np

from knn_lab.core.arrays import Array
from knn_lab.core.clock import Pausing, time_left
from knn_lab.core.scaling import Scale, Scaler, learn_scaling, whitening
from knn_lab.core.workers import blas_on_one_thread, chunks


def rescaling(points: Array, scale: Scale) -> Pausing[tuple[Scaler, Array]]:
    """The scaler and the scaled points. Each feature is learned by itself, and each row scaled by itself."""
    count, features = points.shape
    if scale == "none":
        return learn_scaling(points, scale), points
    each = []
    for columns in chunks(features, count, max(2e6, 8 * count)):
        if time_left() < 0:
            yield 0.3 * columns.start / features
        each.append(learn_scaling(points[:, columns], "standard" if scale == "whiten" else scale))
    scaler = Scaler(np.concatenate([one.offset for one in each]), np.concatenate([one.unit for one in each]))
    scaled = np.empty_like(points)

    def scaling(scaler: Scaler, start: float, share: float) -> Pausing[None]:
        for rows in chunks(count, features, 1e6 if scaler.mix is None else min(1e6, 1e8 / features)):
            scaled[rows] = scaler(points[rows])
            if time_left() < 0:
                yield start + share * rows.start / count

    yield from scaling(scaler, 0.3, 0.1 if scale == "whiten" else 0.7)
    if scale == "whiten":
        products = np.zeros((features, features))
        for rows in chunks(count, features**2, 1e9):
            with blas_on_one_thread():  # On a busy machine, its threads wait for each other ten times as long.
                products += scaled[rows].T @ scaled[rows]
            if time_left() < 0:
                yield 0.4
        with blas_on_one_thread():
            scaler = whitening(scaler, products / count)
        yield from scaling(scaler, 0.4, 0.6)
    return scaler, scaled
