"""How heavy a scene is for whoever serves it, as far as its size can tell."""

from knn_lab.scene import saved
from knn_lab.scene.scene import Scene
from knn_lab.scene.work import Work

MANY_POINTS = 2_000
MANY_VALUES = 20_000
COPIES = 5  # of the values, in samples, models, searches and the browser's copy on its way


def is_large(scene: Scene) -> bool:
    return len(scene.data.y) > MANY_POINTS or _values(scene) > MANY_VALUES


def _values(scene: Scene) -> int:
    return scene.data.X.size + len(scene.data.y) * scene.noise_features


def to_show(scene: Scene) -> int:
    """A generous guess at the bytes that its pictures take. Each point has indices and scores beside its values."""
    return 8 * COPIES * (_values(scene) + 8 * len(scene.data.y))


def to_hold(work: Work) -> int:
    return to_show(work.scene) + sum(data.nbytes for data in saved.datasets_in(work))
