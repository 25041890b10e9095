"""The classifier and the regressor: one search, then a vote or a mean."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from copy import copy
from numbers import Integral, Real
from typing import Any, Self, get_args

import numpy as np

from knn_lab.core import arrays
from knn_lab.core.arrays import Array, Ties
from knn_lab.core.clock import Pausing, checkpoint, to_the_end
from knn_lab.core.estimator import Estimator, not_fitted, warn_if_column
from knn_lab.core.inputs import Features, as_classes, as_column, as_numbers, check_comparable, column_names
from knn_lab.core.metrics import METRICS, Distance
from knn_lab.core.rescaling import rescaling
from knn_lab.core.scaling import Scale
from knn_lab.core.search import Search
from knn_lab.core.weightings import WEIGHTINGS, Weighting
from knn_lab.core.workers import chunks, in_parallel

Conclude = Callable[[Array, Array], Array]  # neighbours' distances and rows -> something for each query


def check_count(value: Any, name: str) -> None:
    if not isinstance(value, Integral) or isinstance(value, bool) or int(value) < 1:
        raise ValueError(f"{name} must be a whole number of at least 1, not {value!r}.")


class KNN(Estimator, ABC):
    """What both tasks share. Within the core, targets are numbers: values, or places in `classes_`."""

    _eps: float | None

    def __init__(
        self,
        k: int = 5,
        metric: str = "euclidean",
        p: float = 2,
        weights: str = "uniform",
        ties: Ties = "nearest",
        scale: Scale = "none",
    ) -> None:
        self.k, self.metric, self.p = k, metric, p
        self.weights, self.ties, self.scale = weights, ties, scale
        self._fitted_with: tuple[str, float, Scale] | None = None
        self._check_settings()

    def fit(self, X: Any, y: Any) -> Self:
        """Remember the points, X (n, features), and their targets, y (n,)."""
        warn_if_column(y)
        to_the_end(self._fitting(X, y, may_change=True))
        if self.weighting.power:  # Predicting then changes no attribute, as scikit-learn requires.
            self._eps = self.eps
        return self

    def _fitting(self, X: Any, y: Any, may_change: bool) -> Pausing[Self]:
        self._check_settings()
        is_categorical = METRICS[self.metric].is_categorical
        features = Features(X, allow_text=is_categorical)
        if may_change:
            features.points = features.points.copy()
        self._remember(as_column(y, len(features.points)))
        self._features, self.target_name_ = features, next(iter(column_names(y)), None)
        self._scaler, points = yield from rescaling(features.points, "none" if is_categorical else self.scale)
        self._search = Search(points, self.distance)
        self._eps = None
        self._fitted_with = self.metric, self.p, self.scale
        return self

    def kneighbors(self, Q: Any) -> tuple[Array, Array]:
        """Distances and row indices, each (len(Q), k), nearest first."""
        queries = self.prepare(Q)
        return self.search.nearest(queries, self.k)

    def predict(self, Q: Any) -> Array:
        return self.decode(self.answers(self.prepare(Q)))

    def prepare(self, Q: Any) -> Array:
        """Queries as the distance sees them: numbers, scaled."""
        self.check_ready()
        return self.scaler(self.features.read(Q))

    def answers(self, queries: Array, how: Conclude | None = None) -> Array:
        """`answer`, or `how`, for prepared queries, in pieces of bounded size."""
        conclude = how or self.answer
        kept = min(self.k, len(self.points))
        pieces = []
        for part in chunks(len(queries), kept, 4e6):
            distances, rows = self.search.nearest(queries[part], self.k)
            smaller = chunks(len(rows), kept * self.outcomes, 2e5)
            pieces += in_parallel(lambda found: conclude(*found), [(distances[s], rows[s]) for s in smaller])
        return np.concatenate(pieces)

    def seconds_per_query(self, k: int) -> float:
        """A rough guess, good enough to size a first piece of work. The clock corrects it."""
        count, features = self.points.shape
        power = self.distance.power
        vote = 4e-7 + min(k, count) * (5e-8 + 5e-9 * self.outcomes + 3e-9 * features)
        if features <= 3 and power is not None:
            return vote
        if power == 2 or self.search.has_embedding:
            return vote + count * (1e-9 + 2e-11 * features)
        return vote + count * features * (6e-10 if power in (1, np.inf, None) else 1e-8)

    def votes(self, distances: Array) -> Array:
        return self.weighting.arrays(distances, distances[..., -1:], self.eps if self.weighting.power else 0)

    @property
    def distance(self) -> Distance:
        return Distance(self.metric, float(self.p))  # A float32 would round 1 / p.

    @property
    def weighting(self) -> Weighting:
        return WEIGHTINGS[self.weights]

    def answer_by_k(self, distances: Array, rows: Array) -> Array:
        """Step 4 for the first neighbour, the first two and so on: (queries, k)."""
        if self.weighting.power is not None:
            return self._running_answer(distances, rows)
        # Another k gives other weights, so each k votes anew.
        answers = []
        for k in range(1, rows.shape[1] + 1):
            checkpoint()
            answers.append(self.answer(*arrays.keep(distances, rows, k)))
        return np.column_stack(answers)

    @property
    def eps(self) -> float:
        if self._eps is None:
            self._eps = arrays.softening(self.points)
        return self._eps

    def with_vote(self, k: int, weights: str, ties: Ties) -> Self:
        """A model that votes differently, and shares this one's search."""
        other = copy(self)
        other.k, other.weights, other.ties = k, weights, ties
        return other

    def fitting_to(self, X: Array, y: Array) -> Pausing[Self]:
        """A model with these settings, on other data, which nobody will change."""
        return copy(self)._fitting(X, y, may_change=False)

    def restricted_to(self, rows: Array) -> Self:
        """A model that remembers only these rows, and measures as this one does."""
        other = copy(self)
        other._eps, other._targets = self.eps, self.targets[rows]
        other._search = Search(self.points[rows], self.distance)
        return other

    def check_ready(self) -> None:
        self._check_settings()
        if self._fitted_with is None:
            raise not_fitted("The model has no points yet: call fit(X, y) first.")
        if self._fitted_with != (self.metric, self.p, self.scale):
            raise ValueError("metric, p or scale has changed since fit: call fit(X, y) again.")

    def _check_settings(self) -> None:
        check_count(self.k, "k")
        if not isinstance(self.p, Real) or not float(self.p) >= 1:
            raise ValueError(f"p must be a number of at least 1, not {self.p!r}.")
        for name, choices in _CHOICES.items():
            if getattr(self, name) not in tuple(choices):
                raise ValueError(f"{name} must be one of {', '.join(choices)}, not {getattr(self, name)!r}.")

    def _scored(self, X: Any, y: Any) -> tuple[Array, Array]:
        predicted = self.predict(X)
        if not len(predicted):
            raise ValueError("X is empty: a score needs at least one row.")
        return predicted, as_column(y, len(predicted))

    def __repr__(self) -> str:
        settings = ", ".join(f"{name}={getattr(self, name)!r}" for name in ("k", "p", *_CHOICES))
        return f"{type(self).__name__}({settings})"

    @property
    def outcomes(self) -> int:
        """How many totals a query's vote keeps."""
        return 1

    def decode(self, answers: Array) -> Array:
        return answers

    @abstractmethod
    def _remember(self, column: Array) -> None: ...

    @abstractmethod
    def answer(self, distances: Array, rows: Array) -> Array:
        """Step 4 for neighbours (queries, k): one answer a query."""

    @abstractmethod
    def _running_answer(self, distances: Array, rows: Array) -> Array:
        """`answer_by_k` in one pass, for weights that are the same at every k."""

    @abstractmethod
    def merit(self, answers: Array, truth: Array) -> Array:
        """What a curve averages: being right, or the squared error."""


_CHOICES: dict[str, Iterable[str]] = {
    "metric": METRICS,
    "weights": WEIGHTINGS,
    "ties": get_args(Ties),
    "scale": get_args(Scale),
}


class KNNClassifier(KNN):
    """Answers with the label that the k nearest points vote for."""

    _kind = "classifier"

    def predict_proba(self, Q: Any) -> Array:
        """Each class's share of the vote, (len(Q), classes), in the order of `classes_`."""
        totals = self.answers(self.prepare(Q), lambda distances, rows: self.totals(distances, rows).T)
        return totals / totals.sum(axis=1, keepdims=True)

    def score(self, X: Any, y: Any) -> float:
        """Accuracy: the share of rows predicted right."""
        predicted, truth = self._scored(X, y)
        check_comparable(truth, self.classes_)
        return float(np.mean(predicted.astype(object) == truth.astype(object)))

    def _remember(self, column: Array) -> None:
        self.classes_, self._targets = as_classes(column)

    @property
    def outcomes(self) -> int:
        return len(self.classes_)

    def decode(self, answers: Array) -> Array:
        return self.classes_.take(answers)

    def totals(self, distances: Array, rows: Array) -> Array:
        return arrays.tally(self.targets[rows], self.votes(distances), self.outcomes)

    def answer(self, distances: Array, rows: Array) -> Array:
        return arrays.elect(self.totals(distances, rows), self.targets[rows], self.ties)

    def _running_answer(self, distances: Array, rows: Array) -> Array:
        labels = self.targets[rows]
        totals = arrays.running_tally(labels, self.votes(distances), self.outcomes)
        return arrays.elect(totals, labels[:, None], self.ties)

    def merit(self, answers: Array, truth: Array) -> Array:
        return answers == truth


class KNNRegressor(KNN):
    """Answers with the mean value of the k nearest points."""

    _kind = "regressor"

    def score(self, X: Any, y: Any) -> float:
        """R²: 1 is perfect, and 0 is no better than the mean."""
        predicted, truth = self._scored(X, y)
        return r_squared(predicted, as_numbers(truth, "y"))

    def _remember(self, column: Array) -> None:
        self._targets = as_numbers(column, "y").copy()

    def answer(self, distances: Array, rows: Array) -> Array:
        return self._running_answer(distances, rows)[:, -1].copy()

    def _running_answer(self, distances: Array, rows: Array) -> Array:
        return arrays.running_average(self.targets[rows], self.votes(distances))

    def merit(self, answers: Array, truth: Array) -> Array:
        return (answers - truth) ** 2


def r_squared(predicted: Array, truth: Array) -> float:
    if np.ptp(truth) == 0:  # There is no variance to explain.
        return float(np.allclose(predicted, truth, rtol=1e-12, atol=0))
    unit = np.ptp(truth)  # Squares of tiny values would vanish.
    return float(1 - np.mean(((predicted - truth) / unit) ** 2) / (truth / unit).var())
