"""The map without its query: regions, points, and whatever the lens adds."""

from collections.abc import Callable
from html import escape
from typing import TypeVar

import numpy as np

from knn_lab.core.steps import Array
from knn_lab.data.generators import REACH, Values
from knn_lab.figures import layers, style, words
from knn_lab.figures.style import Figure, Screen, Trace
from knn_lab.study import curves, experiments, rasters
from knn_lab.study.rasters import Grid
from knn_lab.study.study import Study

T = TypeVar("T")

MAX_MARKERS = 2_000
RECENT = 100


def _look(label: int, suffix: str = "") -> Trace:
    return {"color": style.colour(label), "symbol": style.symbol(label) + suffix}


class Map:
    def __init__(self, study: Study, screen: Screen) -> None:
        self.study, self.screen, self.scene = study, screen, study.scene
        self.box = study.box(screen.width, screen.height)
        columns, rows = screen.cells
        self.grid = Grid(self.box, columns, rows if len(study.axes) == 2 else 1)
        self.is_graph = len(study.axes) == 1 and not study.data.classes  # value against one feature
        self.shows_answers = bool(len(study.voters)) and self.scene.regions != "hidden" and not self.scene.conceal

    def kept(self, name: str, key: tuple[object, ...], make: Callable[[], T]) -> T:
        return self.study.memo.get(f"{self.study.name}drawn {name}", (*key, self.screen), make)

    def figure(self) -> Figure:
        titles = [words.feature_names(self.study)[axis] for axis in self.study.axes] + [self.study.data.target]
        x, y = (
            {
                "title": {"text": escape(title, quote=False), "standoff": 4},
                "showgrid": False,
                "showline": True,
                "mirror": True,
            }
            for title in titles[:2]
        )
        if len(self.study.axes) == 1 and self.study.data.classes:
            y["showticklabels"] = False
        traces = [*self._graphs(), *self._points(), *self._mistakes()]
        return {"data": traces, "layout": style.layout(self.screen, x, y), "legend": self._legend()}

    def _legend(self) -> list[Trace]:
        """Traces with nothing but a key, for a saved figure. The page has its own legend."""
        data, nowhere = self.study.data, ([None], [None])
        if data.classes:
            return [
                style.scatter(nowhere, "markers", marker=_look(label), name=escape(data.classes[label], quote=False))
                for label in np.flatnonzero(np.bincount(data.y)).tolist()
            ]
        scale = [[place / (len(style.VIRIDIS) - 1), ink] for place, ink in enumerate(style.VIRIDIS)]
        bar = {"color": style.value_range(data.y), "colorscale": scale, "showscale": True}
        return (
            [] if self.is_graph else [style.scatter(([None] * 2, [None] * 2), "markers", marker=bar, showlegend=False)]
        )

    def images(self) -> list[Figure]:
        study, screen, grid = self.study, self.screen, self.grid
        if not len(study.voters):
            return []
        images = [self._regions()] if self.shows_answers and not self.is_graph else []
        if study.lens == "voronoi":
            cells = rasters.cells(study, grid)
            images.append(
                self.kept(
                    "cells", (cells,), lambda: layers.inked(layers.edges(cells.layers[0]) * 0.45, self.box, screen)
                )
            )
        if study.lens == "resample" and not self.is_graph and (maps := experiments.resampled_maps(study, grid)):
            images.append(self.kept("resamples", maps, lambda: self._resamples(maps)))
        population = study.population
        if self.scene.truth and population and study.data.classes and len(study.axes) == 2:
            flipped = self.scene.axes[0] == 1
            key = population, grid, study.stretch, flipped
            images.append(
                self.kept("truth", key, lambda: layers.bayes_boundary(population, grid, study.stretch, flipped, screen))
            )
        return images

    def _regions(self) -> Figure:
        raster, data = rasters.regions(self.study, self.grid), self.study.data
        if not data.classes:
            return self.kept("regions", (raster,), lambda: layers.values(raster, *style.value_range(data.y)))
        ties = self.scene.mark_ties
        return self.kept(
            "regions", (raster, ties), lambda: layers.classes(raster, len(data.classes), ties, self.screen)
        )

    def _resamples(self, maps: tuple[rasters.Raster, ...]) -> Figure:
        if self.study.data.classes:
            return layers.borders_overlaid(maps, self.screen)
        spread = np.std([one.at(maps[0].grid) for one in maps], axis=0)
        return layers.inked((spread / (self.study.data.y.std() or 1)).clip(max=0.8), self.box, self.screen)

    def _graphs(self) -> list[Trace]:
        """With one feature and a value: the prediction, its resamples, the truth and a straight line."""
        study, screen = self.study, self.screen
        if not self.is_graph or not len(study.voters):
            return []
        traces, blue = [], style.colour(0)
        if study.lens == "resample":
            for one in experiments.resampled_maps(study, self.grid):
                traces.append(style.line(one.graph, style.faded(blue, 0.55 if screen.dark else 0.3), 1))
        if (
            self.scene.truth
            and study.population
            and isinstance(shape := study.population.shape, Values)
            and shape.features == 1
        ):
            xs = np.linspace(-REACH, REACH, 400)
            traces.append(style.line((xs * study.stretch, shape.function(xs)), screen.ink, 2 * screen.zoom, "dash"))
        if self.scene.line:
            x, y = study.places(study.voters).T
            slope = np.mean((x - x.mean()) * (y - y.mean())) / x.var() if x.var() > 0 else 0.0
            ends = np.array(self.box[:2])
            traces.append(
                style.line((ends, y.mean() + slope * (ends - x.mean())), style.colour(4), 2 * screen.zoom, "dot")
            )
        if self.shows_answers:
            raster = rasters.regions(study, self.grid)
            traces.append(style.line(raster.graph, blue, 3 * screen.zoom))
        return traces

    def shown_rows(self) -> tuple[Array, bool]:
        """The rows that get a marker, and whether some in view go without."""
        sample = self.study.sample
        is_many = len(sample.y) > MAX_MARKERS
        return self.kept("rows", (sample, is_many and (self.box, self.study.axes)), self._thinned)

    def _thinned(self) -> tuple[Array, bool]:
        sample = self.study.sample
        rows = np.concatenate([sample.train, sample.test])
        if len(rows) > MAX_MARKERS:
            places, corners = self.study.places(rows), np.reshape(self.box, (2, 2))
            rows = rows[((places >= corners[:, 0]) & (places <= corners[:, 1])).all(axis=1)]
        if len(rows) <= MAX_MARKERS:
            return rows, False
        # A fixed lottery keeps the same markers from edit to edit, and the newest points always show.
        tickets = np.where(rows < len(sample.y) - RECENT, rows * 0.6180339887 % 1, 0)
        return np.sort(rows[np.argpartition(tickets, MAX_MARKERS)[:MAX_MARKERS]]), True

    @property
    def marker_size(self) -> float:
        by_count = np.interp(len(self.shown_rows()[0]), [30, 250, MAX_MARKERS], [13, 10, 5])
        by_room = np.interp(min(self.screen.width, self.screen.height), [300, 600, 900], [0.75, 1, 1.25])
        return float(by_count * by_room) * self.screen.zoom

    def _points(self) -> list[Trace]:
        study = self.study
        rows, _ = self.shown_rows()

        def traces() -> list[Trace]:
            is_test, votes = np.isin(rows, study.sample.test), np.isin(rows, study.voters)
            dropped = ~is_test & ~votes & (rows != self.scene.hidden)
            return [
                *self.markers(rows[dropped], opacity=0.22),
                *self.markers(rows[is_test], is_hollow=True),
                *self.markers(rows[votes]),
            ]

        return self.kept("points", (study.voters_key, study.axes, rows.tobytes()), traces)

    def markers(self, rows: Array, is_hollow: bool = False, opacity: float = 1.0) -> list[Trace]:
        study, screen = self.study, self.screen
        places, targets, suffix = study.places(rows), study.sample.y[rows], "-open" * is_hollow
        outline = {"width": 1.6} if is_hollow else {"width": 0.8, "color": screen.paper}
        looks: list[tuple[Array | slice, Trace]] = []
        if study.data.classes:
            for label in np.unique(targets).tolist():
                looks.append((targets == label, _look(label, suffix)))
        elif len(rows):
            low, high = style.value_range(study.data.y)
            shades = style.value_colours((targets - low) / (high - low))
            inks = screen.soft_ink if self.is_graph else [style.hex_code(shade) for shade in shades]
            looks.append((slice(None), {"color": inks, "symbol": "circle" + suffix}))
        shared = {"size": self.marker_size, "line": outline}
        return [
            style.scatter(places[part].T, "markers", marker=shared | look, opacity=opacity, meta="points")
            for part, look in looks
        ]

    def rings(self, rows: Array, ink: str, symbol: str = "circle-open") -> Trace:
        size, width = self.marker_size + 9 * self.screen.zoom, 1.7 * self.screen.zoom
        look = {"symbol": symbol, "size": size, "color": ink, "line": {"width": width}}
        return style.scatter(self.study.places(rows).T, "markers", marker=look)

    def _mistakes(self) -> list[Trace]:
        if self.study.lens != "mistakes":
            return []
        rows = np.intersect1d(curves.mistakes(self.study), self.shown_rows()[0])
        return [self.rings(rows, style.ALARM, "octagon-open")]
