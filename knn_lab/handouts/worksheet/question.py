"""What a sheet gives, and its answers. They are worked from the numbers as printed."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from knn_lab.core.arrays import Array
from knn_lab.core.models import KNN, KNNClassifier, KNNRegressor
from knn_lab.core.scaling import Scaler
from knn_lab.figures import words
from knn_lab.scene.scene import Scene, Settings
from knn_lab.scene.sides import Sides
from knn_lab.study.digits import EXACT, all_rounded, number
from knn_lab.study.study import Study
from knn_lab.study.verdict import Verdict, decide

LOO_KS = (1, 3)
MIN_POINTS = max(LOO_KS) + 1
MAX_POINTS = 20
MAX_CLASSES = 6
LONGEST_NUMBER = 10  # characters


@dataclass(frozen=True, eq=False)
class Question:
    X: Array  # (points, one or two features)
    y: Array  # places in `classes`, or values
    query: Array
    settings: Settings
    features: tuple[str, ...]
    classes: tuple[str, ...]  # none for regression
    scaler: Scaler
    names: tuple[str, ...] = ()  # if given, one for each point
    side: int = 0  # If given, the grid runs from 0 to this.

    @property
    def ks(self) -> list[int]:
        """Those that the query is asked for."""
        return sorted({*LOO_KS, min(self.settings.k, len(self.y))})

    @property
    def other_metric(self) -> str | None:
        """For a second 1-NN answer. Along one feature, the two would agree."""
        if len(self.features) == 1:
            return None
        chosen = self.settings
        is_manhattan = (chosen.p if chosen.distance.has_p else chosen.distance.power) == 1
        return "euclidean" if is_manhattan else "manhattan"

    @cached_property
    def model(self) -> KNN:
        """1-NN on the scaled points."""
        return self._fitted(self.settings.metric)

    @cached_property
    def other_model(self) -> KNN | None:
        return self._fitted(self.other_metric) if self.other_metric else None

    @cached_property
    def ranking(self) -> tuple[Array, Array]:
        """Every point's distance from the query and its row, nearest first."""
        return self._ranked_by(self.model)

    @cached_property
    def verdicts(self) -> dict[int, Verdict]:
        return {k: self._vote(self.model, k, *self.ranking) for k in self.ks}

    @cached_property
    def other_verdict(self) -> Verdict | None:
        model = self.other_model
        return self._vote(model, 1, *self._ranked_by(model)) if model else None

    @cached_property
    def left_out(self) -> dict[int, list[Verdict]]:
        """For each k, what the other points say of each point."""
        found = self.model.search.nearest_others(np.arange(len(self.y)), max(LOO_KS) + 1)
        return {k: [self._vote(self.model, k, *nearest) for nearest in zip(*found, strict=True)] for k in LOO_KS}

    def errors(self, k: int) -> Array:
        """Each point's leave-one-out error: 1 if its class is missed, or the squared error of its value."""
        answers = np.array([verdict.answer for verdict in self.left_out[k]])
        return (answers != self.y).astype(int) if self.classes else (answers - self.y) ** 2

    def _fitted(self, metric: str) -> KNN:
        kind = KNNClassifier if self.classes else KNNRegressor
        return kind(1, metric, self.settings.p).fit(self.scaler(self.X), self.y)

    def _ranked_by(self, model: KNN) -> tuple[Array, Array]:
        distances, rows = model.search.nearest(self.scaler(self.query[None]), len(self.y))
        return distances[0], rows[0]

    def _vote(self, model: KNN, k: int, distances: Array, rows: Array) -> Verdict:
        voting = model.with_vote(k, self.settings.weights, self.settings.ties)
        return decide(voting, np.arange(len(self.y)), distances, rows)


def question_of(scene: Scene) -> Question:
    """The points that vote, and the query. Raises ValueError, saying what to change, if no sheet can hold them."""
    exact = as_it_stands(scene)
    if scene.scale == "whiten":
        raise ValueError("Whitened distances cannot be worked by hand. Choose another Scaling.")
    for extra in range(LONGEST_NUMBER):
        short = _rounded(exact, extra)
        printed = np.concatenate([short.X.ravel(), short.query, short.y]).tolist()
        if max(len(number(value, EXACT)) for value in printed) > LONGEST_NUMBER:
            break
        if _outcome(short) == _outcome(exact):
            return short
    raise ValueError(
        f"These points need numbers of over {LONGEST_NUMBER} characters. "
        "Put them and the query on rounder numbers, or give them in other units."
    )


def as_it_stands(scene: Scene) -> Question:
    """With every digit of the scene."""
    _check(scene)
    study = Study(scene)
    rows, axes, y = study.voters, list(study.axes), study.sample.y[study.voters]
    classes: tuple[str, ...] = ()
    if scene.classes:
        present, y = np.unique(y, return_inverse=True)
        classes = tuple(scene.classes[label] for label in present)
        if not 2 <= len(classes) <= MAX_CLASSES:
            raise ValueError(
                f"A worksheet takes points of 2 to {MAX_CLASSES} classes, and these have {len(classes)}. "
                "Add or remove a class."
            )
    scaler, features = study.nearest_voter.scaler, words.feature_names(study)
    return Question(
        study.sample.X[rows][:, axes],
        y,
        study.query[axes],
        scene.settings,
        tuple(features[axis] for axis in axes),
        classes,
        Scaler(scaler.offset[axes], scaler.unit[axes]),
        tuple(scene.data.names[row] for row in rows) if scene.data.names else (),
    )


def _check(scene: Scene) -> None:
    """Before any sample is made, so that a large scene is refused at once."""
    sides = Sides.of(scene)
    votes = ~(sides.is_dropped(scene.data) | sides.is_test(scene.data))
    if scene.hidden is not None:
        votes[scene.hidden] = False
    if not MIN_POINTS <= (count := int(votes.sum())) <= MAX_POINTS:
        raise ValueError(
            f"A worksheet takes {MIN_POINTS} to {MAX_POINTS} training points, and this scene has {count:,}. "
            + (
                "Add some."
                if count < MIN_POINTS
                else "Draw a few on a cleared map, or make variants of the classic question."
            )
        )
    if scene.board != "map":
        raise ValueError("A worksheet needs points on a grid, not images, bits or categories. Choose other data.")
    if scene.noise_features:
        raise ValueError("A worksheet's grid cannot show noise features. Set them to 0.")
    if len(scene.used) > 2:
        raise ValueError(f"A worksheet's grid shows 1 or 2 features, and {len(scene.used):,} count. Use only two.")


def _rounded(exact: Question, extra: int) -> Question:
    """To three digits of each column's spread, and `extra` more."""

    def decimals(values: Array) -> int:
        spread = np.ptp(values) or np.abs(values).max() or 1
        return max(2 - int(np.floor(np.log10(spread))), 0) + extra

    def short(values: Array, places: list[int]) -> Array:
        return np.array([[round(v, d) for v, d in zip(row, places, strict=True)] for row in values.tolist()])

    points = np.vstack([exact.X, exact.query, exact.scaler.offset])
    points = short(points, [decimals(column) for column in points[:-1].T])
    y = exact.y if exact.classes else short(exact.y[:, None], [decimals(exact.y)])[:, 0]
    scaler = Scaler(points[-1], all_rounded(exact.scaler.unit, 3 + extra))
    return replace(exact, X=points[:-2], y=y, query=points[-2], scaler=scaler)


def _outcome(question: Question) -> list[tuple[list[int], list[int]]]:
    """What rounding must not change, if the key is to agree with the lab: who votes, and who leads."""
    verdicts = [*question.verdicts.values(), question.other_verdict, *question.left_out[max(LOO_KS)]]
    return [(verdict.rows.tolist(), verdict.leaders) for verdict in verdicts if verdict]
