"""Scores against k, as jobs: exact at once for small data, and a running estimate for large."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from knn_lab.core import evaluation
from knn_lab.core.models import KNN, KNNClassifier
from knn_lab.core.steps import Array
from knn_lab.study.jobs import PATIENCE, Slices, paced, part_of, seconds_per_query
from knn_lab.study.study import Study

FRESH_POINTS = 20_000
WHOLE_CURVE = 500  # points


@dataclass(frozen=True, eq=False)
class Series:
    values: Array  # [k - 1]: accuracy, or mean squared error
    covered: int  # how many of the `count` points have been scored
    count: int
    spread: Array | None = None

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
    return min(len(study.sample.train) - 1, 100 << ((study.scene.k - 1) // 100).bit_length())


def best_k(study: Study, series: Series) -> int:
    """The smallest among equals."""
    loss = -series.values if study.data.classes else series.values
    return int(np.argmax(loss <= loss.min() + 1e-12 * abs(loss.min()))) + 1


def curves(study: Study) -> dict[str, Series]:
    """The series that the scene asks for and that have a first answer."""
    scene = study.scene
    if len(study.sample.train) < 2:
        return {}
    names: list[str] = [name for name in ("loo", "folds", "training") if name in scene.curves]
    names += ["test"] * bool(scene.show_test and len(study.sample.test))
    names += ["true"] * bool(scene.truth and study.population)
    found = {name: series(study, name) for name in names}
    return {name: one for name, one in found.items() if one}


def series(study: Study, name: str) -> Series | None:
    key = *study.curve_key, longest_k(study), name == "folds" and study.scene.folds
    return study.memo.job(f"{name} curve", key, lambda: _slices(study, name))


def _slices(study: Study, name: str) -> Slices[Series | None]:
    model, sample, max_k = study.trained, study.sample, longest_k(study)
    if name == "loo":
        return left_out(model, max_k)
    if name == "folds":
        return _folds(study, max_k)
    max_k += 1  # With no point hidden, one more can vote.
    if name == "true":
        assert study.population
        X, y = study.population.sample(FRESH_POINTS, stream=1)
        return held_out(model, study.prepared(X, sample.noise_size, stream=2), y, max_k)
    rows = sample.train if name == "training" else sample.test
    return held_out(model, sample.X[rows], sample.y[rows], max_k)


def left_out(model: KNN, max_k: int) -> Slices[Series]:
    return _averaged(model, len(model.points), max_k, lambda rows: evaluation.left_out_sum(model, rows, max_k))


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
    # A class-sized problem is always done whole, so that its curve never flickers through an estimate.
    cost = 1e-9 if count <= WHOLE_CURVE and model.points.size < 10_000 else seconds_per_query(model, max_k)
    for progress, (sums, done) in paced(count, lambda part: total(order[part]), cost, patience):
        sums[:] = [np.sum(sums, axis=0)]
        yield progress, Series(sums[0] / done, done, count)


def _shuffled(count: int) -> Array:
    """An order in which any first part is a fair sample."""
    return np.random.default_rng(0).permutation(count)


def fold_count(study: Study, wanted: int) -> int:
    return min(wanted, len(study.sample.train))


def fold_models(study: Study, count: int) -> Iterator[tuple[KNN, Array, Array]]:
    """For each fold: the model, scaling included, learned from the other folds, and the fold's X and y."""
    sample = study.sample
    for is_held in evaluation.folds(sample.y[sample.train], count, bool(study.data.classes), study.scene.split_seed):
        rest, held = sample.train[~is_held], sample.train[is_held]
        yield study.fit(sample.X[rest], sample.y[rest]), sample.X[held], sample.y[held]


def _folds(study: Study, max_k: int) -> Slices[Series | None]:
    count = fold_count(study, study.scene.folds)
    done: list[Series] = []
    for model, X, y in fold_models(study, count):
        done.append((yield from part_of(held_out(model, X, y, max_k, PATIENCE / count), len(done), count, None)))
        if len(done) < count and model.points.size > 2_000:
            yield len(done) / count, None
    values = np.array([fold.values for fold in done])
    spread = np.hypot.reduce(values - values.mean(axis=0)) / np.sqrt(count)  # std would overflow on huge errors.
    covered = sum(fold.covered for fold in done)
    yield 1.0, Series(values.mean(axis=0), covered, len(study.sample.train), spread)


def answers(study: Study, on_test: bool) -> Answers:
    """For the test rows, or by leave-one-out for the training rows."""
    model, sample = study.trained, study.sample
    rows = sample.test if on_test else sample.train

    def slices() -> Slices[Answers]:
        order = _shuffled(len(rows))

        def predict(part: slice) -> Array:
            if on_test:
                return model.predict(sample.X[rows[order[part]]])
            return model.decode(evaluation.left_out_answers(model, order[part]))

        for progress, (parts, done) in paced(len(rows), predict, seconds_per_query(model, model.k)):
            yield progress, Answers(rows[order[:done]], np.concatenate(parts), len(rows))

    return study.memo.job("test answers" if on_test else "answers", (*study.curve_key, model.k), slices)


def mistakes(study: Study) -> Array:
    """The rows that leave-one-out gets wrong at this k."""
    found = answers(study, on_test=False)
    return found.rows[found.predicted != study.sample.y[found.rows]]
