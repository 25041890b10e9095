"""Hart's condensing: only the points that 1-NN needs may vote, and cross-validation tells what that costs."""

from typing import NamedTuple

import numpy as np

from knn_lab.core.arrays import Array
from knn_lab.core.clock import Pausing, through, time_left
from knn_lab.core.condensing import condense
from knn_lab.core.models import KNN
from knn_lab.figures import keys
from knn_lab.figures.keys import Key
from knn_lab.study import curves
from knn_lab.study.digits import percent
from knn_lab.study.jobs import Slices, part_of, showing
from knn_lab.study.sample import Sample
from knn_lab.study.study import Study
from knn_lab.views.view import View

MAX_POINTS = 20_000
FOLDS = 5


class Condensing(View):
    name, title, place = "condense", "Hart's condensing", 4
    needs_map, needs_classes, own_k = False, True, 1
    scored_model = "Before condensing"

    @classmethod
    def why_not_now(cls, study: Study) -> str:
        if len(study.sample.train) > MAX_POINTS:
            return f"Condensing takes up to {MAX_POINTS:,} points."
        return super().why_not_now(study)

    def narrowed(self, study: Study) -> Study:
        """A row that is the query is hidden first, or its going could leave a hole among the few that are kept."""
        kept = study.memo.job(_kept_rows, study.nearest_voter)
        if kept is not None:
            kept = study.memo(_among_training_rows, kept, study.voters, study.sample)
        return Study(study.scene, study.memo, condensed=kept)

    def keys(self) -> list[Key]:
        return [keys.dot("Dropped point", 0.25)]

    def note(self) -> str:
        study, kept = self.study, self.study.condensed
        cost = None if kept is None else self.memo.job(_cost, study.trained, study.sample, self.scene.split_seed)
        if kept is None or cost is None:
            return "Condensing…"
        return (
            f"Hart's rule keeps {kept.sum():,} of {len(kept):,} points, enough for 1-NN. "
            f"At k = {self.scene.k:,}, the condensed model's {cost.folds}-fold accuracy is {percent(cost.after)}, "
            f"against {percent(cost.before)} with all points."
        )


class Cost(NamedTuple):
    """Accuracy with all points and with those kept: the mean over the folds, as on the k-fold curve."""

    folds: int
    before: float
    after: float


def _kept_rows(model: KNN) -> Slices[Array | None]:
    for number, kept in enumerate(condense(model), start=1):  # noqa: B007
        if time_left() < 0:
            yield number / (number + len(model.points) / 4), None
    yield 1.0, kept


def _among_training_rows(kept: Array, voters: Array, sample: Sample) -> Array:
    return np.isin(sample.train, voters[kept])


def _cost(trained: KNN, sample: Sample, seed: int) -> Slices[Cost | None]:
    """Each fold is condensed anew, so that no scored point was seen."""
    count, scores = min(FOLDS, len(sample.train)), []
    for fold, (fitting, X, y) in enumerate(curves.fold_models(trained, sample, count, seed)):
        yield fold / count, None
        model = yield from showing(fitting, fold / count, None)
        kept = yield from part_of(_kept_rows(model), fold, count, None)
        assert kept is not None
        both = []
        for one in (model, model.restricted_to(kept)):
            both.append((yield from showing(_accuracy(one, X, y), (fold + 0.5) / count, None)))
        scores.append(both)
    before, after = np.mean(scores, axis=0)
    yield 1.0, Cost(count, before, after)


def _accuracy(model: KNN, X: Array, y: Array) -> Pausing[float]:
    is_right = np.zeros(len(y), dtype=bool)

    def score(rows: slice) -> None:
        is_right[rows] = model.predict(X[rows]) == y[rows]

    yield from through(len(y), score, model.seconds_per_query(model.k))
    return float(is_right.mean())
