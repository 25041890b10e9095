"""The model refitted on many samples: how its answers scatter and, where the truth is known, its error's parts."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from knn_lab.core.arrays import Array
from knn_lab.core.clock import Pausing, through
from knn_lab.core.models import KNN
from knn_lab.data.generators import Population, Values
from knn_lab.figures import charts, keys, layers, query, style, words
from knn_lab.figures.keys import Key
from knn_lab.figures.markup import tag
from knn_lab.figures.style import Figure, Screen, Trace
from knn_lab.study.digits import all_rounded, number, to_check
from knn_lab.study.jobs import PATIENCE, Slices, part_of, showing
from knn_lab.study.rasters import Grid, LastMaps, Raster, answer_slices
from knn_lab.study.sample import Sample
from knn_lab.study.study import Slice, Study
from knn_lab.views.view import View

OVERLAID = 20
RESAMPLES = 100
MAX_K = 200


class BiasVariance(View):
    name, title, place = "resample", "Bias and variance", 5
    needs_map = lists_neighbours = False

    def refits(self) -> tuple[Raster, ...]:
        study, grid = self.study, self.map.grid
        grid = grid if study.data.classes else grid.with_cells(10_000)
        return self.memo.job(_refitted_maps, study.trained, study.sample, study.population, study.slice, grid)

    def images(self) -> list[Figure]:
        if self.map.is_graph or not (maps := self.refits()):
            return []
        if self.study.data.classes:
            return [self.memo(_boundaries, maps, self.screen)]
        return [self.memo(_scatter, maps, float(self.study.data.y.std()), self.screen)]

    def under_points(self) -> list[Trace]:
        ink = style.faded(style.colour(0), 0.55 if self.screen.dark else 0.3)
        return [style.line(one.graph, ink, 1) for one in self.refits()] if self.map.is_graph else []

    def overlay(self) -> list[Trace]:
        return query.overlay(self.map, self.verdict, has_rings=False)  # They would cover what is on show.

    def query_keys(self) -> list[Key]:
        return [key for key in super().query_keys() if key != keys.ring("Neighbour")]

    def keys(self) -> list[Key]:
        if self.map.is_graph:
            return [keys.line("Other samples' fits", style.colour(0), width=1)]
        if self.study.data.classes:
            return [keys.line("Other samples' boundaries", width=1)]
        return [keys.fading("Spread of the predictions")]

    def note(self) -> str:
        source = "new samples from the generator" if self.study.population else "bootstrap samples of the data"
        if self.scene.board != "map":
            return f"Over {OVERLAID} {source}, {self._answers()}. The more they differ, the higher the variance."
        what = "The shade is the spread of the predictions over"
        if self.study.data.classes:
            what = "The decision boundaries from"
        elif self.map.is_graph:
            what = "The fits to"
        return f"{what} {OVERLAID} {source}. Their scatter is the variance."

    def _answers(self) -> str:
        """Without a map, the query's own answers show the scatter."""
        study = self.study
        if self.scene.hide_query:
            return "the answer to a query can change"
        answers = self.memo.job(_refitted_answers, study.trained, study.sample, study.voters, tuple(study.query))
        if answers is None:
            return "the answers are being worked out"
        if not study.data.classes:
            return f"the prediction ranges from {number(min(answers))} to {number(max(answers))}"
        counts = Counter(answers).most_common()
        return "the answers are " + words.listed([f"“{self.scene.classes[c]}” in {n}" for c, n in counts])

    def chart(self) -> charts.Chart:
        if (parts := decomposition(self.study)) is None:
            return super().chart()
        axis = charts.KAxis(self.study, self.screen, len(parts.bias))
        traces = [
            axis.line(parts.bias + parts.variance + parts.noise, self.screen.ink, "solid", "Total"),
            axis.line(parts.bias, style.colour(4), "dash", "Bias²"),
            axis.line(parts.variance, style.colour(0), "dashdot", "Variance"),
            axis.line(np.full(axis.last, parts.noise), self.screen.soft_ink, "dot", "Noise"),
        ]
        terms = parts.written(min(self.scene.k, axis.last))
        text = axis.at_its_end("Bias² {bias} + variance {variance} + noise {noise} = {total}".format(**terms))
        return charts.Chart(tag("h2", text), axis.figure(traces, {"rangemode": "tozero"}))


@dataclass(frozen=True, eq=False)
class Decomposition:
    """The expected squared error's three parts, for k = 1, 2..."""

    bias: Array  # squared
    variance: Array
    noise: float

    def written(self, k: int) -> dict[str, str]:
        """The parts at this k, with enough digits to give their total."""
        terms = np.array([self.bias[k - 1], self.variance[k - 1], self.noise])
        digits = to_check(lambda digits: all_rounded(terms, digits).sum(), terms.sum(), result_digits=2, least=2)
        bias, variance, noise = (number(term, digits) for term in terms)
        return {"bias": bias, "variance": variance, "noise": noise, "total": number(terms.sum(), 2)}


def decomposition(study: Study) -> Decomposition | None:
    """Only a known function has a bias to measure."""
    if study.population is None or not isinstance(shape := study.population.shape, Values):
        return None
    return study.memo.job(_decompose, study.for_every_k, study.sample, study.population, shape)


def _decompose(like: KNN, sample: Sample, population: Population, shape: Values) -> Slices[Decomposition | None]:
    X, _ = population.sample(200, stream=2)
    probes, truth = sample.prepared(X, stream=3), shape.function(*X.T)[:, None]
    max_k = min(len(sample.train), MAX_K)
    total, squares = np.zeros((2, len(X), max_k))
    parts = None
    for count, fitting in enumerate(_refits(like, sample, population, RESAMPLES), start=1):
        errors = (yield from showing(_answers_by_k(fitting, probes, max_k), (count - 1) / RESAMPLES, parts)) - truth
        total, squares = total + errors, squares + errors**2
        if count > 1:
            variance = ((squares - total**2 / count) / (count - 1)).mean(axis=0)
            bias = (squares.mean(axis=0) / count - variance).clip(0)
            parts = Decomposition(bias, variance, population.least_error())
        yield count / RESAMPLES, parts


def _answers_by_k(fitting: Pausing[KNN], probes: Array, max_k: int) -> Pausing[Array]:
    model, answers = (yield from fitting), np.empty((len(probes), max_k))

    def answer(rows: slice) -> None:
        answers[rows] = model.answer_by_k(*model.search.nearest(model.prepare(probes[rows]), max_k))

    yield from through(len(probes), answer, model.seconds_per_query(max_k))
    return answers


def _refits(like: KNN, sample: Sample, population: Population | None, count: int) -> Iterator[Pausing[KNN]]:
    """Models on new samples from the generator or, without one, on bootstrap samples of the data."""
    for stream in range(10, 10 + count):
        if population:
            X, y = population.sample(len(sample.train), stream)
            yield like.fitting_to(sample.prepared(X, stream), y)
        else:
            rows = np.random.RandomState(stream).choice(sample.train, len(sample.train))
            yield like.fitting_to(sample.X[rows], sample.y[rows])


def _refitted_maps(
    like: KNN, sample: Sample, population: Population | None, where: Slice, grid: Grid
) -> Slices[tuple[Raster, ...]]:
    maps: tuple[Raster, ...] = ()
    for fitting in _refits(like, sample, population, OVERLAID):
        model = yield from showing(fitting, len(maps) / OVERLAID, maps)
        slices = answer_slices(model, where, grid, False, LastMaps(), PATIENCE / OVERLAID)
        one = yield from part_of(slices, len(maps), OVERLAID, maps)
        assert one
        maps += (one,)
        yield len(maps) / OVERLAID, maps


def _refitted_answers(like: KNN, sample: Sample, voters: Array, query: tuple[float, ...]) -> Slices[list[Any] | None]:
    answers: list[Any] = []
    for fitting in _refits(like, replace(sample, train=voters), None, OVERLAID):
        model = yield from showing(fitting, len(answers) / OVERLAID, None)
        answers.append(model.predict([query]).item())
    yield 1.0, answers


def _boundaries(maps: tuple[Raster, ...], screen: Screen) -> Figure:
    grid = min((one.grid for one in maps), key=lambda grid: grid.cells)
    crossings = sum(layers.edges(one.at(grid)).astype(np.uint8) for one in maps)
    return layers.inked((0.55 - 0.55 * 0.5 ** np.arange(len(maps) + 1))[crossings], grid.box, screen)


def _scatter(maps: tuple[Raster, ...], unit: float, screen: Screen) -> Figure:
    spread = np.std([one.at(maps[0].grid) for one in maps], axis=0)
    return layers.inked((spread / (unit or 1)).clip(max=0.8), maps[0].grid.box, screen)
