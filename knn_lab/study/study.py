"""A scene's sample, models and verdict, each worked out when it is first asked for."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from knn_lab.core.arrays import Array
from knn_lab.core.clock import Pausing
from knn_lab.core.grid import Plane
from knn_lab.core.models import KNN
from knn_lab.core.scaling import Scale
from knn_lab.data.generators import Population, Recipe
from knn_lab.scene.scene import Scene
from knn_lab.scene.sides import Sides
from knn_lab.study.memo import Memo
from knn_lab.study.sample import Columns, Sample, sampling
from knn_lab.study.task import task_of
from knn_lab.study.verdict import Verdict, decide

LISTED = 300


class Slice(NamedTuple):
    """The plane that the map shows. The query matters to it only through the features that are not plotted."""

    axes: tuple[int, ...]
    through: tuple[float, ...]

    def of(self, model: KNN) -> Plane:
        return Plane(model, np.array(self.through), self.axes)


class Study:
    def __init__(
        self, scene: Scene, memo: Memo | None = None, condensed: Array | None = None, max_k: int | None = None
    ) -> None:
        """`condensed` marks the training rows that may vote, if not all of them may. `max_k` ends the curves."""
        self.max_k = max_k
        self.scene, self.data, self.memo, self.condensed = scene, scene.data, memo or Memo(), condensed
        self.task, self.columns = task_of(scene), Columns.of(scene)
        self.axes = tuple(scene.used.index(axis) for axis in scene.axes)  # among the model's features

    @cached_property
    def sample(self) -> Sample:
        return self.memo.whole(sampling, self.data, self.columns, Sides.of(self.scene))

    @cached_property
    def query(self) -> Array:
        if self.scene.hidden is not None:
            return self.sample.X[self.scene.hidden]
        return self.sample.prepared(np.array([self.scene.query]), stream=1)[0]

    @cached_property
    def slice(self) -> Slice:
        through = self.query.copy()
        through[list(self.axes)] = 0
        return Slice(self.axes, tuple(through.tolist()))

    @cached_property
    def voters(self) -> Array:
        """The rows that may vote on the query and on the map."""
        return self.memo(_voters, self.sample, self.condensed, self.scene.hidden)

    # Each model needs at least one row. The first two are 1-NN, for what owes nothing to the vote.

    @cached_property
    def nearest_trained(self) -> KNN:
        return self.memo.whole(
            _fitting, self.task.model, self.sample, self.scene.metric, self.scene.p, self.scene.scale
        )

    @cached_property
    def nearest_voter(self) -> KNN:
        if len(self.voters) == len(self.sample.train):
            return self.nearest_trained
        return self.memo(_restrict, self.nearest_trained, self.sample, self.voters)

    @cached_property
    def for_every_k(self) -> KNN:
        """On every training row, with the scene's vote but not its k."""
        return self._voting(self.nearest_trained, k=1)

    @cached_property
    def trained(self) -> KNN:
        """On every training row. Scores are this model's."""
        return self._voting(self.nearest_trained, self.scene.k)

    @cached_property
    def model(self) -> KNN:
        """On the voters. The map and the verdict are this model's."""
        return self._voting(self.nearest_voter, self.scene.k)

    def _voting(self, model: KNN, k: int) -> KNN:
        return self.memo(KNN.with_vote, model, k, self.scene.weights, self.scene.ties)

    def nearest(self, count: int) -> tuple[Array, Array]:
        """The query's nearest voters: their distances, and their places in `voters`."""
        listed = max(count, self.scene.k + 1, LISTED)  # One search serves all that a picture asks.
        distances, places = self.memo(_nearest, self.nearest_voter, tuple(self.query.tolist()), listed)
        return distances[:count], places[:count]

    @cached_property
    def verdict(self) -> Verdict | None:
        return decide(self.model, self.voters, *self.nearest(self.scene.k + 1)) if len(self.voters) else None

    @property
    def population(self) -> Population | None:
        """The distribution behind the data, while the data is still a fair sample of it."""
        origin = self.data.origin
        return Population(origin) if isinstance(origin, Recipe) and not self.why_no_truth else None

    @property
    def why_no_truth(self) -> str:
        if not isinstance(self.data.origin, Recipe):
            return "The truth is known only for generated data."
        if self.data.edited:
            return "No truth to show: edited points no longer follow the generator. Undo, or take a new sample."
        if self.data.classes and self.scene.minority_share < 1:
            return "No truth to show: with a class made rare, the points no longer follow the generator."
        return ""


def _voters(sample: Sample, condensed: Array | None, hidden: int | None) -> Array:
    rows = sample.train if condensed is None else sample.train[condensed]
    return rows if hidden is None else rows[rows != hidden]


def _fitting(kind: type[KNN], sample: Sample, metric: str, p: float, scale: Scale) -> Pausing[KNN]:
    rows = slice(None) if len(sample.train) == len(sample.y) else sample.train
    return kind(1, metric, p, scale=scale).fitting_to(sample.X[rows], sample.y[rows])


def _nearest(model: KNN, query: tuple[float, ...], count: int) -> tuple[Array, Array]:
    distances, places = model.search.nearest(model.prepare(np.array([query])), count)
    return distances[0], places[0]


def _restrict(model: KNN, sample: Sample, voters: Array) -> KNN:
    return model.restricted_to(np.searchsorted(sample.train, voters))
