"""Putting features on a common footing, so that no unit drowns the others."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from knn_lab.core.arrays import Array

Scale = Literal["none", "standard", "minmax", "whiten"]


@dataclass(frozen=True)
class Scaler:
    """(x - offset) / unit for each feature, then for whitening a mix that removes correlations."""

    offset: Array
    unit: Array
    mix: Array | None = None

    def __call__(self, points: Array) -> Array:
        if not self.offset.any() and (self.unit == 1).all() and self.mix is None:
            return points
        scaled = (points - self.offset) / self.unit
        # Unlike @, einsum rounds every row alike, so duplicates stay at distance 0.
        return scaled if self.mix is None else np.einsum("ij,jk->ik", scaled, self.mix)


def learn_scaling(points: Array, scale: Scale) -> Scaler:
    if scale == "none":
        return Scaler(np.zeros(points.shape[1]), np.ones(points.shape[1]))
    low, span = points.min(axis=0), np.ptp(points, axis=0)
    varies = span > 0  # A constant column becomes 0, not its mean's rounding error blown up.
    if scale == "minmax":
        return Scaler(low, np.where(varies, span, 1))
    spread = points.std(axis=0)
    standard = Scaler(np.where(varies, points.mean(axis=0), low), np.where(varies & (spread > 0), spread, 1))
    if scale == "standard":
        return standard
    scaled = standard(points)
    return whitening(standard, scaled.T @ scaled / len(points))


def whitening(standard: Scaler, correlations: Array) -> Scaler:
    variances, directions = np.linalg.eigh(correlations)
    # Directions in which the data has no spread keep their length.
    stretch = np.where(variances > 1e-12, variances, 1) ** -0.5
    return Scaler(standard.offset, standard.unit, directions * stretch @ directions.T)
