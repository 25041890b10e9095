"""What more data buys: true error against n on new samples from the generator, and the limits that it nears."""

from dataclasses import dataclass
from math import isqrt
from typing import NamedTuple

import numpy as np
from msgspec import structs

from knn_lab.core.arrays import Array
from knn_lab.core.clock import Pausing, through, time_left
from knn_lab.core.models import KNN
from knn_lab.core.workers import chunks
from knn_lab.data.generators import Population, Values
from knn_lab.scene.scene import Settings
from knn_lab.study.jobs import Slices, as_job, showing
from knn_lab.study.sample import Columns
from knn_lab.study.study import Study

# How many samples of each size are averaged. Small ones differ most, and cost least.
REPEATS = {10: 100, 20: 100, 50: 80, 100: 60, 200: 50, 500: 30, 1_000: 16, 2_000: 8, 5_000: 4, 10_000: 3}
PROBES = 10_000  # new points, shared out among the samples of each size
SECONDS_PER_SIZE = 0.1  # Where the model's guess of its own speed is above this, it gets fewer of them.
FEWEST_PROBES = 400
USUAL_K = 7

Errors = tuple[tuple[int, float], ...]  # (n, true error), the smallest n first


class Experiment(NamedTuple):
    """All that the curves depend on. The scene's own sample, query and k are no part of it."""

    population: Population
    columns: Columns
    kind: type[KNN]
    settings: Settings


@dataclass(frozen=True, eq=False)
class Probes:
    X: Array  # as the model gets them
    truth: Array  # the true value, or each class's probability
    noise_size: float


def growing_k(n: int) -> int:
    """The odd number nearest to √n."""
    return isqrt(n) | 1


def fixed_k(study: Study) -> int:
    """The scene's k, unless that is 1, which has a curve already, or would leave too short a curve."""
    return min(study.scene.k if study.scene.k > 1 else USUAL_K, max(REPEATS) // 10)


def _population(study: Study) -> Population:
    if study.population is None:
        raise ValueError(study.why_no_truth)
    return Population(structs.replace(study.population.recipe, size=1, seed=0))


def least_error(study: Study) -> float:
    """The Bayes error or, for values, the noise's variance."""
    return study.memo(Population.least_error, _population(study))


def cover_hart_bound(study: Study) -> float:
    """The most that 1-NN's error can tend to as n grows without end. For values it tends to just this."""
    least, classes = least_error(study), _population(study).recipe.classes
    return least * (2 - least * classes / (classes - 1)) if study.data.classes else 2 * least


def errors(study: Study, k: int | None) -> Errors:
    """As far as they are known, and from the first n that has k points. With no k, it grows with n."""
    settings = structs.replace(study.scene.settings, k=1)
    experiment = Experiment(_population(study), study.columns, study.task.model, settings)
    if (probes := study.memo.job(_probes, experiment.population, experiment.columns)) is None:
        return ()
    return tuple((n, least_error(study) + excess) for n, excess in study.memo.job(_excesses, experiment, probes, k))


def _excesses(experiment: Experiment, probes: Probes, k: int | None) -> Slices[Errors]:
    found: Errors = ()
    yield 0.0, found  # As for the probes, the work waits for a resting hand.
    sizes = [n for n in REPEATS if n >= (k or 1)]
    for n in sizes:
        work = _excess_at(experiment, probes, n, k or growing_k(n))
        found += ((n, (yield from showing(work, (len(found) + 0.5) / len(sizes), found))),)
    yield 1.0, found


def _probes(population: Population, columns: Columns) -> Slices[Probes | None]:
    return as_job(_probing(population, columns))


def _probing(population: Population, columns: Columns) -> Pausing[Probes]:
    yield 0.0  # While a control is dragged, the map needs the frame's time more.
    (X, _), truths = population.sample(PROBES, stream=1), []
    for part in chunks(len(X), 1, 40):  # A meshgrid costs the square of its side.
        truths.append(_truth(population, X[part]))
        if time_left() < 0:
            yield part.start / len(X)
    noise_size = columns.noise_size_for(X)
    return Probes((yield from columns.applying_to(X, noise_size, stream=1)), np.concatenate(truths), noise_size)


def _truth(population: Population, X: Array) -> Array:
    if isinstance(population.shape, Values):
        return population.shape.function(*X.T)
    joint = population.densities(*X.T).diagonal(axis1=1, axis2=2).T  # The points are their own meshgrid's diagonal.
    return joint / joint.sum(axis=1, keepdims=True)


def _excess_at(experiment: Experiment, probes: Probes, n: int, k: int) -> Pausing[float]:
    """The mean error above the least possible, over samples of n points."""
    like = experiment.kind(**structs.asdict(structs.replace(experiment.settings, k=k)))
    repeats = max(REPEATS[n] // (1 + experiment.columns.noise_features // 50), 1)
    excesses = []
    for repeat in range(repeats):
        stream = n * 1_000 + repeat
        X, y = experiment.population.sample(n, stream)
        X = yield from experiment.columns.applying_to(X, probes.noise_size, stream)
        model = yield from like.fitting_to(X, y)
        affordable = max(int(SECONDS_PER_SIZE / model.seconds_per_query(k)), FEWEST_PROBES)
        rows = np.arange(repeat, min(affordable, PROBES), repeats)
        excesses.append((yield from _excess(model, probes.X[rows], probes.truth[rows])))
        if time_left() < 0:
            yield repeat / repeats
    return float(np.mean(excesses))


def _excess(model: KNN, X: Array, truth: Array) -> Pausing[float]:
    """Against the truth itself, not noisy labels, so that a few thousand points give a smooth curve."""
    said = np.empty(len(X))

    def predict(rows: slice) -> None:
        said[rows] = model.predict(X[rows])

    yield from through(len(X), predict, model.seconds_per_query(model.k))
    if truth.ndim == 1:
        return float(np.mean((said - truth) ** 2))
    return float(np.mean(truth.max(axis=1) - truth[np.arange(len(X)), said.astype(int)]))


def largest_n(study: Study) -> int:
    _population(study)
    return max(REPEATS)


def largest_growing_k(study: Study) -> int:
    return growing_k(largest_n(study))


def _at_largest_n(study: Study, k: int | None) -> float | None:
    return dict(errors(study, k)).get(largest_n(study))


def one_nn_error(study: Study) -> float | None:
    """At the largest n, as are the next two. None until the curve gets there."""
    return _at_largest_n(study, 1)


def fixed_k_error(study: Study) -> float | None:
    return _at_largest_n(study, fixed_k(study))


def growing_k_error(study: Study) -> float | None:
    return _at_largest_n(study, None)


def edge(study: Study, features: int) -> float:
    """The side of a cube that holds k of n points spread evenly over a unit cube: (k/n)^(1/d)."""
    n = len(study.sample.train)
    if not n or features < 1:
        raise ValueError("The edge needs at least one training point and one feature.")
    return (min(study.scene.k, n) / n) ** (1 / features)
