"""What the lab takes from SciPy. A browser has none, and gets the same answers more slowly."""

import math

import numpy as np

from knn_lab.core.arrays import Array

try:
    from scipy.spatial import cKDTree
    from scipy.spatial.distance import cdist
    from scipy.special import ndtr

    HAS_SCIPY = True
except ImportError:
    HAS_SCIPY = False
    cKDTree = cdist = None

    def ndtr(z: Array) -> Array:
        return np.vectorize(math.erfc, otypes=[float])(z / -math.sqrt(2)) / 2


__all__ = ["HAS_SCIPY", "cKDTree", "cdist", "ndtr"]
