"""The data as the model gets it: the features that count, any stretch and noise, and the rows that train."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from knn_lab.core import evaluation
from knn_lab.core.arrays import Array
from knn_lab.core.clock import Pausing, time_left, to_the_end
from knn_lab.core.inputs import LARGEST
from knn_lab.core.workers import chunks
from knn_lab.data.dataset import Dataset
from knn_lab.scene.scene import Scene
from knn_lab.scene.sides import Sides


class Columns(NamedTuple):
    used: tuple[int, ...]
    stretch: float = 1.0
    stretched: int = 0  # a place in `used`
    noise_features: int = 0

    @classmethod
    def of(cls, scene: Scene) -> "Columns":
        """Only the map can be stressed, and no stretch may take a value past the limit."""
        if scene.board != "map":
            return cls(scene.used)
        feature, unstretched = scene.axes[0], cls(scene.used, noise_features=scene.noise_features)
        if scene.stretch == 1:
            return unstretched
        values = np.append(scene.data.X[:, feature], [scene.query[feature], *scene.view[:2]])
        if np.abs(values).max() * scene.stretch > LARGEST:
            return unstretched
        return unstretched._replace(stretch=scene.stretch, stretched=scene.used.index(feature))

    def noise_size_for(self, X: Array) -> float:
        """Noise features vary as much as a typical real one."""
        return float(np.median(X[:2000, self.used].std(axis=0))) if len(X) > 1 else 1.0

    def applied_to(self, X: Array, noise_size: float, stream: int) -> Array:
        """Each stream has noise of its own."""
        return to_the_end(self.applying_to(X, noise_size, stream))

    def applying_to(self, X: Array, noise_size: float, stream: int) -> Pausing[Array]:
        if self.used == tuple(range(X.shape[1])) and self.stretch == 1 and not self.noise_features:
            return X
        result, dice = np.empty((len(X), len(self.used) + self.noise_features)), np.random.RandomState(stream)
        for rows in chunks(len(X), result.shape[1], 3e5):
            block = result[rows]
            block[:, : len(self.used)] = X[rows, self.used]
            block[:, self.stretched] *= self.stretch
            noise = noise_size * dice.randn(len(block), self.noise_features)
            block[:, len(self.used) :] = noise.clip(-LARGEST, LARGEST)
            if time_left() < 0:
                yield rows.start / max(len(X), 1)
        return result


@dataclass(frozen=True, eq=False)
class Sample:
    data: Dataset
    columns: Columns
    noise_size: float
    X: Array
    y: Array
    train: Array  # rows
    validation: Array  # none, unless a fold is held out
    test: Array

    @property
    def size(self) -> int:
        return len(self.train) + len(self.validation) + len(self.test)

    def folds(self, count: int, seed: int) -> Iterator["Sample"]:
        """The sample with each fold of its training rows held out in turn."""
        for is_held in evaluation.folds(self.y[self.train], count, bool(self.data.classes), seed):
            yield replace(self, train=self.train[~is_held], validation=self.train[is_held])

    def prepared(self, X: Array, stream: int) -> Array:
        """Other rows of the data's kind, as the model gets them."""
        return self.columns.applied_to(X, self.noise_size, stream)

    def places(self, rows: Array, axes: tuple[int, ...]) -> Array:
        """Where these rows are on the map. With one feature, a point's height is its target."""
        columns = [self.X[rows, axis] for axis in axes]
        return np.column_stack([*columns, self.y[rows]][:2])


def sampling(data: Dataset, columns: Columns, sides: Sides) -> Pausing[Sample]:
    rows = np.flatnonzero(~sides.is_dropped(data))
    is_test = sides.is_test(data)[rows]
    noise_size = columns.noise_size_for(data.X)
    X = yield from columns.applying_to(data.X, noise_size, stream=0)
    return Sample(data, columns, noise_size, X, data.y, train=rows[~is_test], validation=rows[:0], test=rows[is_test])
