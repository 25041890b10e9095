"""The map without its query: the view's box, the regions and the points."""

from functools import cached_property
from html import escape
from typing import NamedTuple

import numpy as np

from knn_lab.core.arrays import Array
from knn_lab.data.generators import REACH, Recipe, Values
from knn_lab.figures import layers, style, words
from knn_lab.figures.style import Figure, Screen, Trace
from knn_lab.scene.scene import Box
from knn_lab.study import rasters
from knn_lab.study.rasters import Grid
from knn_lab.study.sample import Sample
from knn_lab.study.study import Study

MAX_MARKERS = 2_000
RECENT = 100


class Shown(NamedTuple):
    rows: Array  # those that get a marker
    is_thinned: bool  # whether some in view go without


class Map:
    def __init__(self, study: Study, screen: Screen) -> None:
        self.study, self.screen, self.scene, self.memo = study, screen, study.scene, study.memo
        self.box = _box(study, screen)
        columns, rows = screen.cells
        self.grid = Grid(self.box, columns, rows if len(study.axes) == 2 else 1)
        self.is_graph = len(study.axes) == 1 and not study.data.classes  # value against one feature

    def places(self, rows: Array) -> Array:
        return self.study.sample.places(rows, self.study.axes)

    def figure(self, traces: list[Trace]) -> Figure:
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

    def regions(self, is_shown: bool) -> list[Figure]:
        if not is_shown or self.is_graph or not (raster := rasters.regions(self.study, self.grid)):
            return []
        data = self.study.data
        if not data.classes:
            return [self.memo(layers.values, raster, *style.value_range(data.y))]
        return [self.memo(layers.classes, raster, len(data.classes), self.scene.mark_ties, self.screen)]

    def truth(self) -> list[Figure]:
        study = self.study
        if not (self.scene.truth and study.population and study.data.classes and len(study.axes) == 2):
            return []
        stretch, is_flipped = study.columns.stretch, self.scene.axes[0] == 1
        return [self.memo(layers.bayes_boundary, study.population, self.grid, stretch, is_flipped, self.screen)]

    def graphs(self, shows_prediction: bool) -> list[Trace]:
        """With one feature and a value: the truth, a straight line and the prediction."""
        study, screen, traces = self.study, self.screen, []
        if not self.is_graph or not len(study.voters):
            return []
        shape = study.population and study.population.shape
        if self.scene.truth and isinstance(shape, Values) and shape.features == 1:
            xs = np.linspace(-REACH, REACH, 400)
            curve = xs * study.columns.stretch, shape.function(xs)
            traces.append(style.line(curve, screen.ink, 2 * screen.zoom, "dash"))
        if self.scene.line:
            x, y = self.places(study.voters).T
            slope = np.mean((x - x.mean()) * (y - y.mean())) / x.var() if x.var() > 0 else 0.0
            ends = np.array(self.box[:2])
            heights = y.mean() + slope * (ends - x.mean())
            traces.append(style.line((ends, heights), style.colour(4), 2 * screen.zoom, "dot"))
        if shows_prediction and (raster := rasters.regions(study, self.grid)):
            traces.append(style.line(raster.graph, style.colour(0), 3 * screen.zoom))
        return traces

    @cached_property
    def shown(self) -> Shown:
        sample = self.study.sample
        is_many = len(sample.train) + len(sample.test) > MAX_MARKERS
        return self.memo(_thinned, sample, self.study.axes, self.box) if is_many else self.memo(_all_rows, sample)

    @cached_property
    def marker_size(self) -> float:
        by_count = np.interp(len(self.shown.rows), [30, 250, MAX_MARKERS], [13, 10, 5])
        by_room = np.interp(min(self.screen.width, self.screen.height), [300, 600, 900], [0.75, 1, 1.25])
        return float(by_count * by_room) * self.screen.zoom

    @property
    def _pen(self) -> "_Pen":
        return _Pen(self.study.sample, self.study.axes, self.marker_size, self.screen)

    def points(self) -> list[Trace]:
        return self.memo(_points, self._pen, self.shown.rows, self.study.voters, self.scene.hidden)

    def markers(self, rows: Array) -> list[Trace]:
        return self._pen.markers(rows)

    def rings(self, rows: Array, ink: str, symbol: str = "circle-open") -> Trace:
        size, width = self.marker_size + 9 * self.screen.zoom, 1.7 * self.screen.zoom
        look = {"symbol": symbol, "size": size, "color": ink, "line": {"width": width}}
        return style.scatter(self.places(rows).T, "markers", marker=look)


def _box(study: Study, screen: Screen) -> Box:
    """The scene's view in the map's units. Where both axes share a unit, it is widened to equal scales."""
    corners, size = np.reshape(study.scene.view, (2, 2)), np.array([screen.width, screen.height])
    if isinstance(study.data.origin, Recipe) and len(study.axes) == 2:
        half = (np.ptp(corners, axis=1) / size).max() * size[:, None] / 2
        corners = corners.mean(axis=1, keepdims=True) + half * [-1, 1]
    left, right, bottom, top = corners.ravel().tolist()
    return left * study.columns.stretch, right * study.columns.stretch, bottom, top


def _all_rows(sample: Sample) -> Shown:
    return Shown(np.concatenate([sample.train, sample.test]), is_thinned=False)


def _thinned(sample: Sample, axes: tuple[int, ...], box: Box) -> Shown:
    rows, corners = _all_rows(sample).rows, np.reshape(box, (2, 2))
    places = sample.places(rows, axes)
    rows = rows[((places >= corners[:, 0]) & (places <= corners[:, 1])).all(axis=1)]
    if len(rows) <= MAX_MARKERS:
        return Shown(rows, is_thinned=False)
    # A fixed lottery keeps the same markers from edit to edit, and the newest points always show.
    tickets = np.where(rows < len(sample.y) - RECENT, rows * 0.6180339887 % 1, 0)
    return Shown(np.sort(rows[np.argpartition(tickets, MAX_MARKERS)[:MAX_MARKERS]]), is_thinned=True)


def _look(label: int, suffix: str = "") -> Trace:
    return {"color": style.colour(label), "symbol": style.symbol(label) + suffix}


class _Pen(NamedTuple):
    sample: Sample
    axes: tuple[int, ...]
    size: float
    screen: Screen

    def markers(self, rows: Array, is_hollow: bool = False, opacity: float = 1.0) -> list[Trace]:
        sample, screen = self.sample, self.screen
        places, targets, suffix = sample.places(rows, self.axes), sample.y[rows], "-open" if is_hollow else ""
        outline = {"width": 1.6} if is_hollow else {"width": 0.8, "color": screen.paper}
        looks: list[tuple[Array | slice, Trace]] = []
        if sample.data.classes:
            looks = [(targets == label, _look(label, suffix)) for label in np.unique(targets).tolist()]
        elif len(rows):
            low, high = style.value_range(sample.y)
            shades = style.value_colours((targets - low) / (high - low))
            inks = screen.soft_ink if len(self.axes) == 1 else [style.hex_code(shade) for shade in shades]
            looks = [(slice(None), {"color": inks, "symbol": "circle" + suffix})]
        shared = {"size": self.size, "line": outline}
        return [
            style.scatter(places[part].T, "markers", marker=shared | look, opacity=opacity, meta="points")
            for part, look in looks
        ]


def _points(pen: _Pen, rows: Array, voters: Array, hidden: int | None) -> list[Trace]:
    is_test, votes = np.isin(rows, pen.sample.test), np.isin(rows, voters)
    dropped = ~is_test & ~votes & (rows != hidden)
    return [
        *pen.markers(rows[dropped], opacity=0.22),
        *pen.markers(rows[is_test], is_hollow=True),
        *pen.markers(rows[votes]),
    ]
