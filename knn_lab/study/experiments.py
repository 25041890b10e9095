"""Jobs that refit the model many times: resampling, added noise features, and condensing's cost."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from knn_lab.core.models import KNN
from knn_lab.core.steps import Array
from knn_lab.data.generators import Values
from knn_lab.scene.scene import MAX_NOISE_CELLS
from knn_lab.study import curves
from knn_lab.study.jobs import PATIENCE, Slices, part_of
from knn_lab.study.rasters import Grid, Raster, answer_slices, regions
from knn_lab.study.study import Study, condensing

OVERLAID = 20
RESAMPLES = 100
NOISE_COUNTS = (0, 1, 2, 5, 10, 20, 50, 100, 200)
DIMENSION_ROWS = 1_000
MAX_BIAS_K = 200
CONDENSING_FOLDS = 5


@dataclass(frozen=True, eq=False)
class Decomposition:
    """The expected squared error's three parts, for k = 1, 2..."""

    bias: Array  # squared
    variance: Array
    noise: float


@dataclass(frozen=True)
class CondensingCost:
    """Accuracy with all points and with those kept: the mean over the folds, as on the k-fold curve."""

    folds: int
    before: float
    after: float


def _resampled(study: Study, count: int) -> Iterator[KNN]:
    """Models on new samples from the generator or, without one, on bootstrap samples of the data."""
    sample, size = study.sample, len(study.sample.train)
    for stream in range(10, 10 + count):
        if study.population:
            X, y = study.population.sample(size, stream)
            yield study.fit(study.prepared(X, sample.noise_size, stream), y)
        else:
            rows = np.random.RandomState(stream).choice(sample.train, size)
            yield study.fit(sample.X[rows], sample.y[rows])


def resampled_maps(study: Study, grid: Grid) -> tuple[Raster, ...]:
    grid = grid if study.data.classes else grid.with_cells(10_000)

    def slices() -> Slices[tuple[Raster, ...]]:
        maps: tuple[Raster, ...] = ()
        for model in _resampled(study, OVERLAID):
            one = answer_slices(study, model, grid, patience=PATIENCE / OVERLAID)
            maps += ((yield from part_of(one, len(maps), OVERLAID, maps)),)
            yield len(maps) / OVERLAID, maps

    return study.memo.job("resampled", (*study.curve_key, study.scene.k, study.slice_key, grid), slices)


def decomposition(study: Study) -> Decomposition | None:
    """Only a known function has a bias to measure."""
    population = study.population
    if population is None or not isinstance(shape := population.shape, Values):
        return None

    def slices() -> Slices[Decomposition | None]:
        X, _ = population.sample(200, stream=2)
        probes, truth = study.prepared(X, study.sample.noise_size, stream=3), shape.function(*X.T)[:, None]
        max_k = min(len(study.sample.train), MAX_BIAS_K)
        total, squares = np.zeros((2, len(X), max_k))
        for count, model in enumerate(_resampled(study, RESAMPLES), start=1):
            errors = model.answer_by_k(*model.search.nearest(model.prepare(probes), max_k)) - truth
            total, squares = total + errors, squares + errors**2
            if count == 1:
                yield count / RESAMPLES, None
                continue
            variance = ((squares - total**2 / count) / (count - 1)).mean(axis=0)
            bias = (squares.mean(axis=0) / count - variance).clip(0)
            yield count / RESAMPLES, Decomposition(bias, variance, population.least_error())

    return study.memo.job("decomposition", study.curve_key, slices)


def by_dimension(study: Study) -> tuple[float, ...]:
    """The leave-one-out score at this k with each of NOISE_COUNTS, on at most DIMENSION_ROWS rows."""
    sample, scene = study.sample, study.scene
    rows = np.sort(np.random.RandomState(0).permutation(sample.train)[:DIMENSION_ROWS])
    k = min(scene.k, len(rows))

    def with_noise(count: int) -> Array:
        X = study.data.X
        if count * len(X) > MAX_NOISE_CELLS:  # No scene has this much noise, so there is no curve to agree with.
            return study.prepared(X[rows], sample.noise_size, stream=0, noise_features=count)
        # A row's noise depends on its place among all rows.
        return study.prepared(X, sample.noise_size, stream=0, noise_features=count)[rows]

    def slices() -> Slices[tuple[float, ...]]:
        scores: tuple[float, ...] = ()
        for count in NOISE_COUNTS:
            one = curves.left_out(study.fit(with_noise(count), sample.y[rows]), k)
            scores += ((yield from part_of(one, len(scores), len(NOISE_COUNTS), scores)).values[-1],)
            yield len(scores) / len(NOISE_COUNTS), scores

    key = study.data, scene.used, study.stretch, study.axes, rows.tobytes(), scene.settings
    return study.memo.job("dimensions", key, slices)


def condensing_cost(study: Study) -> CondensingCost | None:
    """Each fold is condensed anew, so that no scored point was seen."""
    count = curves.fold_count(study, CONDENSING_FOLDS)

    def slices() -> Slices[CondensingCost | None]:
        scores = []
        for fold, (model, X, y) in enumerate(curves.fold_models(study, count)):
            yield fold / count, None
            kept = yield from part_of(condensing(model), fold, count, None)
            assert kept is not None
            scores.append([np.mean(one.predict(X) == y) for one in (model, model.restricted_to(kept))])
        before, after = np.mean(scores, axis=0)
        yield 1.0, CondensingCost(count, before, after)

    return study.memo.job("condensing cost", (*study.curve_key, study.scene.k), slices)


def disagreement(study: Study, grid: Grid) -> Raster:
    """For each cell, how far the pinned model is from this one: 0 or 1 for classes, else in the target's unit."""
    assert study.twin
    one, other = regions(study, grid), regions(study.twin, grid)

    def compare() -> Raster:
        now, pinned = one.at(grid), other.at(grid)
        apart = now != pinned if study.data.classes else np.abs(now - pinned)
        return Raster(grid, apart[None], one.is_sharp and other.is_sharp)

    return study.memo.get("disagreement", (one, other), compare)
