"""Scores against k, as jobs: exact at once for small data, and a running estimate for large."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from knn_lab.core import evaluation
from knn_lab.core.arrays import Array
from knn_lab.core.clock import Pausing, time_left
from knn_lab.core.models import KNN, KNNClassifier
from knn_lab.data.generators import Population
from knn_lab.study.jobs import PATIENCE, Slices, paced, part_of, showing
from knn_lab.study.sample import Sample
from knn_lab.study.study import Study

FRESH_POINTS = 20_000
FEWEST_SCORED = 30
WHOLE_CURVE = 500  # points
MAX_K_ANEW = 400  # Where each k must vote anew, a curve's cost grows with the square of its length.


@dataclass(frozen=True, eq=False)
class Series:
    values: Array  # [k - 1]: accuracy, or mean squared error
    covered: int  # how many of the `count` points have been scored
    count: int
    spread: Array | None = None
    by_fold: Array | None = None  # (folds, k): what `values` is the mean of

    @property
    def is_estimate(self) -> bool:
        return self.covered < self.count


@dataclass(frozen=True, eq=False)
class Answers:
    """What the model, at the scene's k, says of rows that it has not seen."""

    rows: Array
    predicted: Array
    count: int


def longest_k(study: Study) -> int:
    """The curve runs to k = 100, and doubles its length as often as it takes to reach the scene's k."""
    longest = min(len(study.sample.train) - 1, study.max_k or 100 << ((study.scene.k - 1) // 100).bit_length())
    return min(longest, MAX_K_ANEW) if study.scene.weighting.power is None else longest


def best_k(study: Study, series: Series) -> int:
    """The smallest among equals."""
    errors = study.task.error(series.values)
    return int(np.argmax(errors <= errors.min() * (1 + 1e-12))) + 1


def curves(study: Study) -> dict[str, Series]:
    """The series that the scene asks for and that have a first answer."""
    scene = study.scene
    if len(study.sample.train) < 2:
        return {}
    names: list[str] = [name for name in ("loo", "folds", "training") if name in scene.curves]
    if scene.show_test and len(study.sample.test):
        names.append("test")
    if scene.truth and study.population:
        names.append("true")
    found = {name: series(study, name) for name in names}
    # An estimate from a handful of points would only mislead, unless it is all that there will be.
    least = FEWEST_SCORED if study.memo.progress < 1 else 0
    return {name: one for name, one in found.items() if one and one.covered >= min(least, one.count)}


def series(study: Study, name: str) -> Series | None:
    job, model, sample, max_k = study.memo.job, study.for_every_k, study.sample, longest_k(study)
    if name == "loo":
        return job(left_out, model, max_k)
    if name == "folds":
        return job(_folds, model, sample, fold_count(study), study.scene.split_seed, max_k)
    max_k += 1  # With no point hidden, one more can vote.
    if name == "true":
        assert study.population
        return job(_on_fresh_points, model, sample, study.population, max_k)
    return job(_on_rows, model, sample, sample.train if name == "training" else sample.test, max_k)


def fresh_points(sample: Sample, population: Population) -> tuple[Array, Array]:
    X, y = population.sample(FRESH_POINTS, stream=1)
    return sample.prepared(X, stream=2), y


def _on_fresh_points(model: KNN, sample: Sample, population: Population, max_k: int) -> Slices[Series]:
    return held_out(model, *fresh_points(sample, population), max_k)


def _on_rows(model: KNN, sample: Sample, rows: Array, max_k: int) -> Slices[Series]:
    return held_out(model, sample.X[rows], sample.y[rows], max_k)


def left_out(model: KNN, max_k: int) -> Slices[Series]:
    return _averaged(model, len(model.points), max_k, lambda rows: evaluation.left_out_sum(model, rows, max_k))


def left_out_at_k(model: KNN) -> Slices[Series]:
    """One value, at the model's own k."""

    def total(rows: Array) -> Array:
        return model.merit(evaluation.left_out_answers(model, rows), model.targets[rows]).sum(keepdims=True)

    return _averaged(model, len(model.points), model.k, total)


def held_out(model: KNN, X: Array, y: Array, max_k: int, patience: float = PATIENCE) -> Slices[Series]:
    if isinstance(model, KNNClassifier):  # A class that the model never saw can only be got wrong.
        y = np.where(np.isin(y, model.classes_), np.searchsorted(model.classes_, y), -1)

    def total(rows: Array) -> Array:
        return evaluation.held_out_sum(model, model.prepare(X[rows]), y[rows], max_k)

    return _averaged(model, len(y), max_k, total, patience)


def _averaged(
    model: KNN, count: int, max_k: int, total: Callable[[Array], Array], patience: float = PATIENCE
) -> Slices[Series]:
    order = _shuffled(count)
    votes = max_k**2 // 2 if model.weighting.power is None else max_k
    # A class-sized problem is always done whole, so that its curve never flickers through an estimate.
    is_small = count <= WHOLE_CURVE and model.points.size < 10_000 and votes <= 6_000
    cost = 1e-9 if is_small else model.seconds_per_query(max_k) + 2e-8 * (votes - max_k)
    for progress, (sums, done) in paced(count, lambda part: total(order[part]), cost, patience):
        sums[:] = [np.sum(sums, axis=0)]
        yield progress, Series(sums[0] / done, done, count)


def _shuffled(count: int) -> Array:
    """An order in which any first part is a fair sample."""
    return np.random.default_rng(0).permutation(count)


def fold_count(study: Study) -> int:
    return min(study.scene.folds, len(study.sample.train))


def fold_models(like: KNN, sample: Sample, count: int, seed: int) -> Iterator[tuple[Pausing[KNN], Array, Array]]:
    """For each fold: the model, scaling included, being learned from the other folds, and the fold's X and y."""
    for fold in sample.folds(count, seed):
        rest, held = fold.train, fold.validation
        yield like.fitting_to(sample.X[rest], sample.y[rest]), sample.X[held], sample.y[held]


def _folds(like: KNN, sample: Sample, count: int, seed: int, max_k: int) -> Slices[Series | None]:
    done: list[Series] = []
    for fitting, X, y in fold_models(like, sample, count, seed):
        model = yield from showing(fitting, len(done) / count, None)
        done.append((yield from part_of(held_out(model, X, y, max_k, PATIENCE / count), len(done), count, None)))
        if len(done) < count and time_left() < 0:
            yield len(done) / count, None
    values = np.array([fold.values for fold in done])
    spread = np.hypot.reduce(values - values.mean(axis=0)) / np.sqrt(count)  # std would overflow on huge errors.
    covered = sum(fold.covered for fold in done)
    yield 1.0, Series(values.mean(axis=0), covered, len(sample.train), spread, values)


def answers(study: Study, on_test: bool) -> Answers:
    """For the test rows, or by leave-one-out for the training rows."""
    return study.memo.job(_answers, study.trained, study.sample, study.sample.test if on_test else None)


def validation_answers(study: Study) -> Answers:
    return study.memo.job(_answers, study.trained, study.sample, study.sample.validation)


def _answers(model: KNN, sample: Sample, unseen: Array | None) -> Slices[Answers]:
    rows = sample.train if unseen is None else unseen
    order = _shuffled(len(rows))

    def predict(part: slice) -> Array:
        if unseen is not None:
            return model.predict(sample.X[rows[order[part]]])
        return model.decode(evaluation.left_out_answers(model, order[part]))

    for progress, (parts, done) in paced(len(rows), predict, model.seconds_per_query(model.k)):
        yield progress, Answers(rows[order[:done]], np.concatenate(parts), len(rows))


def mistakes(study: Study) -> Array:
    """The rows that leave-one-out gets wrong at this k."""
    found = answers(study, on_test=False)
    return found.rows[found.predicted != study.sample.y[found.rows]]
