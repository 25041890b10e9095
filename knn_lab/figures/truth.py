"""What a generator knows: the Bayes boundary between its classes, or the surface behind its values."""

from typing import NamedTuple

import numpy as np

from knn_lab.core.arrays import Array
from knn_lab.core.grid import decision_grid
from knn_lab.core.models import KNNClassifier
from knn_lab.data.generators import Classes, Population, Values
from knn_lab.figures import layers
from knn_lab.figures.style import Figure, Screen
from knn_lab.study.rasters import Grid, Raster


class Truth(NamedTuple):
    """A population as the map shows it."""

    population: Population
    grid: Grid
    stretch: float
    is_flipped: bool

    @property
    def places(self) -> tuple[Array, Array]:
        """The grid along the generator's own x and y."""
        across, up = self.grid.centres()
        return (up, across / self.stretch) if self.is_flipped else (across / self.stretch, up)

    def upright(self, layer: Array) -> Array:
        return layer.T if self.is_flipped else layer


def bayes_boundary(truth: Truth, screen: Screen) -> Figure | None:
    """None if one class is the best guess all over the view."""
    joint = truth.population.densities(*truth.places)
    best, is_remote = joint.argmax(axis=0), joint.max(axis=0) < 1e-100
    if is_remote.any():  # There the densities are too small to compare, and the nearest centre's is the largest.
        best[is_remote] = decision_grid(_centres(truth.population), *truth.places)[is_remote]
    boundary = layers.edges(truth.upright(best), both_sides=True)
    return layers.inked(boundary | layers.edges(boundary), truth.grid.box, screen) if boundary.any() else None


def _centres(population: Population) -> KNNClassifier:
    shape, classes = population.shape, population.recipe.classes
    assert isinstance(shape, Classes)
    centres = [shape.centres(label, classes) for label in range(classes)]
    return KNNClassifier(1).fit(np.vstack(centres), np.repeat(np.arange(classes), list(map(len, centres))))


def surface(truth: Truth, low: float, high: float) -> Figure:
    shape, (xs, ys) = truth.population.shape, truth.places
    assert isinstance(shape, Values)
    return layers.values(Raster(truth.grid, truth.upright(shape.function(xs, ys[:, None]))[None], True), low, high)
