"""What follows from a scene: the rows that train, the model, and the one verdict on the query."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from msgspec import structs

from knn_lab.core import steps
from knn_lab.core.condensing import condense
from knn_lab.core.grid import Plane
from knn_lab.core.inputs import LARGEST
from knn_lab.core.models import KNN, KNNClassifier, KNNRegressor
from knn_lab.core.steps import Array
from knn_lab.data.generators import Population, Recipe
from knn_lab.scene import sides
from knn_lab.scene.scene import Box, Lens, Scene, Settings, why_not
from knn_lab.study.jobs import Memo, Slices

MAX_CONDENSED = 20_000


@dataclass(frozen=True, eq=False)
class Sample:
    """The data as the model gets it: the features that count, stretched, with any noise features added."""

    X: Array
    y: Array
    train: Array  # rows
    test: Array
    noise_size: float


@dataclass(frozen=True)
class Verdict:
    """One result for the rings, the table, the bars and the sentence, so that they cannot disagree."""

    rows: Array  # of the data, nearest first
    distances: Array
    votes: Array
    answer: float  # a class, or a value
    totals: dict[int, float]  # for each class that has points
    leaders: list[int]
    left_out: int | None  # a row as near as the last one kept


class Study:
    def __init__(self, scene: Scene, memo: Memo | None = None, name: str = "") -> None:
        """Two studies can share a memo under different names."""
        self.scene, self.data, self.memo, self.name = scene, scene.data, memo or Memo(), name
        on_map = scene.board == "map"
        self.stretch = scene.stretch if on_map and _can_stretch(scene) else 1.0
        self.noise_features = scene.noise_features if on_map else 0
        self.axes = tuple(scene.used.index(axis) for axis in scene.axes)
        self.units = np.array([self.stretch, 1.0])  # from the data's units to the map's

    def finished(self) -> "Study":
        """The same study once it knows its voters, however long condensing takes."""
        if self.lens == "condense" and self.condensed is None:
            self.memo.work(seconds=float("inf"))
        return Study(self.scene, self.memo, self.name)

    @cached_property
    def sample(self) -> Sample:
        scene = self.scene
        stress = self.stretch != 1 and (self.stretch, self.axes[0]), self.noise_features
        split = scene.test_share, scene.split_seed, scene.test_rows
        starving = scene.starved, scene.starved_share, scene.starved_rows
        return self.memo.get("sample", (scene.data, scene.used, stress, split, starving), self._sample)

    def _sample(self) -> Sample:
        scene, (X, y) = self.scene, (self.data.X, self.data.y)
        rows = np.flatnonzero(~sides.is_starved(scene))
        is_test = sides.is_test(scene)[rows]
        noise_size = float(np.median(X[:2000, scene.used].std(axis=0))) if len(X) > 1 else 1.0
        noise_size = min(noise_size, LARGEST / 10)  # The noise must stay within the limit too.
        return Sample(self.prepared(X, noise_size, stream=0), y, rows[~is_test], rows[is_test], noise_size)

    def prepared(self, X: Array, noise_size: float, stream: int, noise_features: int | None = None) -> Array:
        """Rows of the data's kind as the model gets them. Each stream has noise of its own."""
        count = self.noise_features if noise_features is None else noise_features
        if self.scene.used != tuple(range(X.shape[1])) or self.stretch != 1:
            X = X[:, self.scene.used]
            X[:, self.axes[0]] *= self.stretch
        return np.hstack([X, noise_size * np.random.RandomState(stream).randn(len(X), count)]) if count else X

    @cached_property
    def query(self) -> Array:
        if self.scene.hidden is not None:
            return self.sample.X[self.scene.hidden]
        return self.prepared(np.array([self.scene.query]), self.sample.noise_size, stream=1)[0]

    def places(self, rows: Array) -> Array:
        """Where these rows are on the map. With one feature, a point's height is its target."""
        columns = [self.sample.X[rows, axis] for axis in self.axes]
        return np.column_stack([*columns, self.sample.y[rows]][:2])

    def box(self, width: float, height: float) -> Box:
        """The view in the map's units. Where both axes share a unit, it is widened to equal scales."""
        corners = np.reshape(self.scene.view, (2, 2))
        if isinstance(self.data.origin, Recipe) and len(self.axes) == 2:
            half = (np.ptp(corners, axis=1) / [width, height]).max() * np.array([[width], [height]]) / 2
            corners = corners.mean(axis=1, keepdims=True) + half * [-1, 1]
        left, right, bottom, top = (corners * self.units[:, None]).ravel().tolist()
        return left, right, bottom, top

    def fit(self, X: Array, y: Array) -> KNN:
        kind = KNNClassifier if self.data.classes else KNNRegressor
        return kind(**structs.asdict(self.scene.settings)).fit(X, y)

    @property
    def measure_key(self) -> tuple[object, ...]:
        return self.sample, self.scene.metric, self.scene.p, self.scene.scale

    @property
    def curve_key(self) -> tuple[object, ...]:
        return *self.measure_key, self.scene.weights, self.scene.ties

    @cached_property
    def trained(self) -> KNN:
        """The model on every training row, of which there must be one."""
        sample, scene = self.sample, self.scene
        is_whole = len(sample.train) == len(sample.y)
        rows = slice(None) if is_whole else sample.train
        fitted = self.memo.get(f"{self.name}model", self.measure_key, lambda: self.fit(sample.X[rows], sample.y[rows]))
        return fitted.with_vote(scene.k, scene.weights, scene.ties)

    @cached_property
    def condensed(self) -> Array | None:
        """Which training rows condensing keeps, once it has finished."""
        if self.lens != "condense":
            return None
        return self.memo.job("condensed", self.measure_key, lambda: condensing(self.trained))

    @property
    def voters_key(self) -> tuple[object, ...]:
        return *self.measure_key, self.scene.hidden, self.condensed is None

    @cached_property
    def voters(self) -> Array:
        """The rows that may vote on the query and on the map."""
        rows = self.sample.train if self.condensed is None else self.sample.train[self.condensed]
        return rows if self.scene.hidden is None else rows[rows != self.scene.hidden]

    @cached_property
    def model(self) -> KNN:
        """The model on the voters, of which there must be one."""
        if len(self.voters) == len(self.sample.train):
            return self.trained
        places = np.searchsorted(self.sample.train, self.voters)
        fewer = self.memo.get(f"{self.name}voters", self.voters_key, lambda: self.trained.restricted_to(places))
        return fewer.with_vote(self.scene.k, self.scene.weights, self.scene.ties)

    def plane(self, model: KNN) -> Plane:
        return Plane(model, self.query, self.axes)

    @property
    def slice_key(self) -> tuple[object, ...]:
        """The query matters to the map only through the features that are not plotted."""
        return self.axes, np.delete(self.query, self.axes).tobytes()

    def nearest(self, count: int) -> tuple[Array, Array]:
        """The query's nearest voters: their distances and their places in `voters`, each (1, count)."""
        return self.model.search.nearest(self.model.prepare(self.query[None]), count)

    @cached_property
    def verdict(self) -> Verdict | None:
        if not len(self.voters):
            return None
        model, k = self.model, self.scene.k
        found, places = self.nearest(k + 1)
        distances, kept = steps.keep(found, places, k)
        answer = model.decode(model.answer(distances, kept)).item()
        totals, leaders = {}, []
        if isinstance(model, KNNClassifier):
            tally = model.totals(distances, kept)[:, 0]
            totals = dict(zip(model.classes_.tolist(), tally.tolist(), strict=True))
            leaders = model.classes_[steps.leaders(tally)].tolist()
        is_tie = found.shape[1] > k and found[0, k] == found[0, k - 1]
        left_out = int(self.voters[places[0, k]]) if is_tie else None
        return Verdict(self.voters[kept[0]], distances[0], model.votes(distances[0]), answer, totals, leaders, left_out)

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
        if self.data.classes and self.scene.starved_share < 1:
            return "No truth to show: with a class starved, the points no longer follow the generator."
        return ""

    @cached_property
    def lens(self) -> Lens:
        return "none" if self.why_no_lens else self.scene.lens

    @property
    def why_no_lens(self) -> str:
        lens, count = self.scene.lens, len(self.sample.train)
        if lens != "none" and count < 3:
            return "This view needs at least 3 training points."
        if lens == "condense" and count > MAX_CONDENSED:
            return f"Condensing takes up to {MAX_CONDENSED:,} points."
        return why_not(self.scene, lens)

    @cached_property
    def twin(self) -> "Study | None":
        """The same scene under the pinned settings."""
        if self.lens != "compare":
            return None
        pinned: Settings = self.scene.pinned or self.scene.settings
        return Study(structs.replace(self.scene, **structs.asdict(pinned), lens="none"), self.memo, "pinned ")


def _can_stretch(scene: Scene) -> bool:
    """Whether the points, the query and the view all stay within the limit on numbers."""
    if scene.stretch <= 1:
        return True
    axis = scene.axes[0]
    places = np.append(scene.data.X[:, axis], [scene.query[axis], *scene.view[:2]])
    return bool(np.abs(places).max() * scene.stretch <= LARGEST)


def condensing(model: KNN) -> Slices[Array | None]:
    between_pauses = max(2_000_000 // model.points.size, 1)
    for number, kept in enumerate(condense(model), start=1):  # noqa: B007
        if number % between_pauses == 0:
            yield number / (number + len(model.points) / 4), None
    yield 1.0, kept
