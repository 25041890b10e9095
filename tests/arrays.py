"""Scenes from plain arrays."""

from knn_lab.data.dataset import Own, labelled
from knn_lab.scene import edits
from knn_lab.scene.scene import change


def own(X, y, **fields):
    """Floats in y are values, and anything else is classes."""
    data = labelled(Own("mine"), X, y, [f"f{i}" for i in range(X.shape[1])], "target")
    return change(edits.scene_of(data), **fields)
