"""The map without its query: the view's box, the regions and the points."""

from functools import cached_property
from html import escape

import numpy as np

from knn_lab.core.arrays import Array
from knn_lab.data.generators import REACH, Recipe, Values
from knn_lab.figures import layers, style, words
from knn_lab.figures.labels import labels
from knn_lab.figures.markers import MAX_MARKERS, Pen, Shown, Writing, all_rows, points, thinned, writing
from knn_lab.figures.style import Figure, Screen, Trace
from knn_lab.figures.truth import Truth, bayes_boundary
from knn_lab.scene.scene import Box
from knn_lab.study import rasters
from knn_lab.study.rasters import Grid
from knn_lab.study.study import Study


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
                "showgrid": self.scene.grid,
                "showline": True,
                "mirror": True,
            }
            for title in titles[:2]
        )
        for axis, span in zip((x, y), np.ptp(np.reshape(self.box, (2, 2)), axis=1), strict=True):
            if self.scene.grid:
                axis |= {"gridcolor": style.faded(self.screen.soft_ink, 0.3)} | ({"dtick": 1} if 2 < span < 30 else {})
        if len(self.study.axes) == 1 and self.study.data.classes:
            y["showticklabels"] = False
        return {"data": traces, "layout": style.layout(self.screen, x, y), "paper": self.screen.paper}

    def regions(self, is_shown: bool) -> list[Figure]:
        if not is_shown or self.is_graph or not (raster := rasters.regions(self.study, self.grid)):
            return []
        data = self.study.data
        if not data.classes:
            return [self.memo(layers.values, raster, *style.scale_of(data))]
        return [self.memo(layers.classes, raster, len(data.classes), self.scene.mark_ties, self.screen)]

    @property
    def truth(self) -> Truth | None:
        """If it is asked for, is known, and covers the plane."""
        study = self.study
        if not (self.scene.truth and study.population and len(study.axes) == 2):
            return None
        return Truth(study.population, self.grid, study.columns.stretch, self.scene.axes[0] == 1)

    @property
    def bayes_boundary(self) -> Figure | None:
        return self.memo(bayes_boundary, self.truth, self.screen) if self.truth and self.study.data.classes else None

    @property
    def has_true_curve(self) -> bool:
        return self.is_graph and self.scene.truth and bool(self.study.population) and len(self.scene.query) == 1

    def graphs(self, shows_prediction: bool) -> list[Trace]:
        """With one feature and a value: the truth, a straight line and the prediction."""
        study, screen, traces = self.study, self.screen, []
        if not self.is_graph or not len(study.voters):
            return []
        if self.has_true_curve:
            shape = study.population and study.population.shape
            assert isinstance(shape, Values)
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
        is_many = sample.size > MAX_MARKERS
        return self.memo(thinned, sample, self.study.axes, self.box) if is_many else self.memo(all_rows, sample)

    @cached_property
    def marker_size(self) -> float:
        by_count = np.interp(len(self.shown.rows), [30, 250, MAX_MARKERS], [13, 10, 5])
        by_room = np.interp(min(self.screen.width, self.screen.height), [300, 600, 900], [0.75, 1, 1.25])
        return float(by_count * by_room) * self.screen.zoom

    @property
    def _pen(self) -> Pen:
        return Pen(self.study.sample, self.study.axes, self.marker_size, self.screen)

    def points(self) -> list[Trace]:
        return self.memo(points, self._pen, self.shown.rows, self.study.voters, self.scene.hidden)

    def pixels(self, places: Array) -> Array:
        return (places - self.box[::2]) / self.screen.grain(self.box)

    def labels(self, rows: Array, texts: list[str]) -> Trace:
        return labels(self.places(rows), texts, self.box, self.screen, self.marker_size)

    @property
    def writing(self) -> Writing:
        """Beside the points: how many lie on each other and, if asked, their names."""
        hidden = self.scene.hidden
        return self.memo(writing, self._pen, self.shown.rows, hidden, self.box, self.scene.labels)

    def markers(self, rows: Array) -> list[Trace]:
        return self._pen.markers(rows)

    def rings(self, rows: Array, ink: str, symbol: str = "circle-open") -> Trace:
        size, width = self.marker_size + 9 * self.screen.zoom, 1.7 * self.screen.zoom
        look = {"symbol": symbol, "size": size, "color": ink, "line": {"width": width}}
        return style.scatter(self.places(rows).T, "markers", marker=look)


def _box(study: Study, screen: Screen) -> Box:
    """The scene's view in the map's units. Where both axes share a unit, it is widened to equal scales."""
    corners, size = np.reshape(study.scene.view, (2, 2)), np.array([screen.width, screen.height])
    if (isinstance(study.data.origin, Recipe) or study.scene.equal_axes) and len(study.axes) == 2:
        half = (np.ptp(corners, axis=1) / size).max() * size[:, None] / 2
        corners = corners.mean(axis=1, keepdims=True) + half * [-1, 1]
    left, right, bottom, top = corners.ravel().tolist()
    return left * study.columns.stretch, right * study.columns.stretch, bottom, top
