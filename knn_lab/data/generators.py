"""Made-up data whose truth is known: each class's density, or the function behind the values.

A class is an even mixture of squares (or points), blurred by Gaussian noise. That one form gives
every shape both its samples and its exact density. A new shape is one entry in SHAPES.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, NamedTuple

import numpy as np
from msgspec import Meta, Struct

from knn_lab.core.arrays import Array
from knn_lab.core.compiled import ndtr

MAX_SIZE = 100_000
MAX_CLASSES = 8
REACH = 4.0  # Shapes fill about -REACH..REACH.
ALONG = np.linspace(0, 1, 160)  # Close enough that an arc's centres blur into a line.


class Classes(NamedTuple):
    title: str
    centres: Callable[[int, int], Array]  # of (class, number of classes)
    blur: float  # The noise's standard deviation when the noise setting is 1.
    half_side: Callable[[int], float] = lambda classes: 0.0


class Values(NamedTuple):
    title: str
    features: int
    function: Callable[..., Array]


def _polar(radius: Array | float, turns: Array | float) -> Array:
    return np.column_stack([radius * np.cos(2 * np.pi * turns), radius * np.sin(2 * np.pi * turns)])


def _moon(label: int, classes: int) -> Array:
    arc = _polar(1, ALONG / 2) + np.array([label - (classes - 1) / 2, -0.25])
    return arc * [2 * REACH / (classes + 1), 3.4 * (-1) ** label]


def _squares(side: Callable[[int], int]) -> Callable[[int, int], Array]:
    def centres(label: int, classes: int) -> Array:
        cells = np.indices((side(classes),) * 2).reshape(2, -1).T
        return ((cells[cells.sum(axis=1) % classes == label] + 0.5) * 2 / side(classes) - 1) * REACH

    return centres


def _mixture(label: int, classes: int) -> Array:
    """Ten centres drawn around the class's own, as in The Elements of Statistical Learning."""
    return _polar(1.1, label / classes - 0.125) + 1.55 * np.random.RandomState(label + 14).randn(10, 2)


SHAPES: dict[str, Classes | Values] = {
    "spirals": Classes("Spirals", lambda i, n: _polar(0.4 + 3.7 * ALONG**0.7, 0.8 * ALONG**0.7 + i / n), 1.1),
    "blobs": Classes("Blobs", lambda i, n: _polar(1.2 + n / 4, i / n + 0.07), 3.0),
    "moons": Classes("Moons", _moon, 1.7),
    "circles": Classes("Circles", lambda i, n: _polar(REACH * (i + 0.7) / (n - 0.3), ALONG[1:]), 1.4),
    "xor": Classes("XOR", _squares(lambda n: n), 1.2, lambda n: REACH / n),
    "checkerboard": Classes("Checkerboard", _squares(lambda n: n + 2), 0.6, lambda n: REACH / (n + 2)),
    "mixture": Classes("Gaussian mixture", _mixture, 1.8),
    "noise": Classes("Pure noise", lambda i, n: np.zeros((1, 2)), 0.5, lambda n: REACH),
    "wave": Values("Wave", 1, lambda x: 2.2 * np.sin(1.2 * x) + 0.25 * x),
    "line": Values("Straight line", 1, lambda x: 0.8 * x),
    "stairs": Values("Stairs", 1, lambda x: 2.4 * np.round(x / 2.8)),
    "hills": Values("Hills", 2, lambda x, y: 3 * np.sin(0.8 * x) * np.cos(0.6 * y)),
    "slope": Values("Slope", 2, lambda x, y: 0.5 * x + 0.3 * y),
}


class Recipe(Struct, frozen=True, tag="generated", forbid_unknown_fields=True):
    shape: str = "spirals"
    size: Annotated[int, Meta(ge=1, le=MAX_SIZE)] = 200
    classes: Annotated[int, Meta(ge=2, le=MAX_CLASSES)] = 3
    noise: Annotated[float, Meta(ge=0, le=1)] = 0.4
    balance: Annotated[float, Meta(ge=0.01, le=1)] = 1.0  # The last class's size over the first's.
    seed: Annotated[int, Meta(ge=0, le=2**31)] = 1

    def __post_init__(self) -> None:
        if self.shape not in SHAPES:
            raise ValueError(f"There is no generator called {self.shape[:40]!r}")


@dataclass(frozen=True)
class Population:
    """The distribution that a recipe draws from."""

    recipe: Recipe

    @property
    def shape(self) -> Classes | Values:
        return SHAPES[self.recipe.shape]

    @property
    def sigma(self) -> float:
        if isinstance(self.shape, Values):
            return 2 * self.recipe.noise
        return max(self.shape.blur * self.recipe.noise, 0.08)  # A density needs some width.

    @property
    def priors(self) -> Array:
        sizes = np.geomspace(1, self.recipe.balance, self.recipe.classes)
        return sizes / sizes.sum()

    def sample(self, size: int, stream: int = 0) -> tuple[Array, Array]:
        """Stream 0 is the recipe's own data; each other stream is independent of it."""
        # Links hold only the recipe, and RandomState is the generator that NumPy promises not to change.
        random = np.random.RandomState([self.recipe.seed, stream])
        shape = self.shape
        if isinstance(shape, Values):
            X = random.uniform(-REACH, REACH, (size, shape.features)).round(4)
            return X, (shape.function(*X.T) + self.sigma * random.randn(size)).round(4)
        y = np.searchsorted(np.cumsum(self.priors), (random.permutation(size) + 0.5) / size)
        X = self.sigma * random.randn(size, 2)
        X += shape.half_side(self.recipe.classes) * random.uniform(-1, 1, (size, 2))
        for label in range(self.recipe.classes):
            centres = shape.centres(label, self.recipe.classes)
            X[y == label] += centres[(random.rand((y == label).sum()) * len(centres)).astype(int)]
        return X.round(4), y

    def densities(self, xs: Array, ys: Array) -> Array:
        """Prior times density on the meshgrid: (classes, len(ys), len(xs))."""
        shape, classes = self.shape, self.recipe.classes
        assert isinstance(shape, Classes)
        half, sigma = shape.half_side(classes), self.sigma

        def along(places: Array, centres: Array) -> Array:
            gaps = np.abs(places[:, None] - centres)
            if half:
                return (ndtr((half - gaps) / sigma) - ndtr((-half - gaps) / sigma)) / (2 * half)
            return np.exp(-0.5 * np.minimum(gaps / sigma, 25) ** 2) / (sigma * np.sqrt(2 * np.pi))

        layers = []
        for label, prior in enumerate(self.priors):
            centres = shape.centres(label, classes)
            layers.append(along(ys, centres[:, 1]) @ along(xs, centres[:, 0]).T * prior / len(centres))
        return np.array(layers)

    def least_error(self) -> float:
        """What no model can beat: the Bayes error, or for values the noise's variance."""
        if isinstance(self.shape, Values):
            return self.sigma**2
        places, step = np.linspace(-1, 1, 700, retstep=True)
        reach = REACH + 2.5 + 5 * self.sigma
        joint = self.densities(places * reach, places * reach)
        return float((joint.sum(axis=0) - joint.max(axis=0)).sum() * (step * reach) ** 2)
