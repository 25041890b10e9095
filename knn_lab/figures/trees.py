"""A k-d tree's cells on the map, and the chart of what its searches cost."""

from collections.abc import Sequence
from math import log10
from typing import NamedTuple

import numpy as np

from knn_lab.core.arrays import Array
from knn_lab.core.kd_tree import Cell
from knn_lab.core.models import KNN
from knn_lab.core.scaling import Scaler
from knn_lab.figures import charts, style
from knn_lab.figures.style import Figure, Screen, Trace
from knn_lab.scene.scene import Box
from knn_lab.study.costs import SIZES, Cost

INK = style.ALARM  # of the tree at work
BEYOND_VIEW = 1  # Where an endless cell is cut off, in widths of the view.


class Sheet(NamedTuple):
    """The map of a model with one or two features. Cells are boxes among its scaled points."""

    model: KNN
    axes: tuple[int, ...]
    box: Box

    def outlines(self, cells: Sequence[Cell]) -> Array:
        """(cells, 5, 2), each closed."""
        return self.corners([cell.low for cell in cells], [cell.high for cell in cells])

    def corners(self, lows: list[list[float]], highs: list[list[float]]) -> Array:
        """Around each box, in the map's units. Whitening slants it, and with one feature it is an upright band."""
        scaler, axes = self.model.scaler, list(self.axes)
        view = np.reshape(self.box, (2, 2))
        view = view + np.ptp(view, axis=1, keepdims=True) * [-BEYOND_VIEW, BEYOND_VIEW]
        is_high = np.array([(0, 0), (1, 0), (1, 1), (0, 1), (0, 0)], dtype=bool)
        frame = np.where(is_high, view[:, 1], view[:, 0])
        limits = scaler(frame[:, np.argsort(axes)])
        scaled = np.where(is_high[:, : len(axes)], np.array(highs)[:, None], np.array(lows)[:, None])
        places = np.tile(frame, (len(lows), 1, 1))
        places[..., : len(axes)] = _unscaled(scaled.clip(limits.min(axis=0), limits.max(axis=0)), scaler)[..., axes]
        return places


def _unscaled(places: Array, scaler: Scaler) -> Array:
    return (places if scaler.mix is None else places @ np.linalg.inv(scaler.mix)) * scaler.unit + scaler.offset


def cuts(tree: Cell, sheet: Sheet, screen: Screen) -> list[Trace]:
    """A cut is the flat box that two halves share. Earlier cuts are bolder, to show the tree's levels."""
    traces: list[Trace] = []
    level = [tree]
    while pairs := [cell.halves for cell in level if cell.halves]:
        corners = sheet.corners([above.low for _, above in pairs], [below.high for below, _ in pairs])
        width = max(2.2 * 0.7 ** len(traces), 0.6) * screen.zoom
        traces.append(style.strokes(corners[:, [0, 2]], style.faded(screen.soft_ink, 0.6), width))
        level = [half for pair in pairs for half in pair]
    return traces


def growth(costs: Sequence[Cost], against: str, screen: Screen) -> Figure:
    """The axes and brute force stand from the start, and the tree's line grows as it is counted."""
    xs, ns = [getattr(size, against) for size in SIZES[against]], [size.points for size in SIZES[against]]
    means = [cost.measured for cost in costs]
    brute = style.line((xs, ns), screen.ink, 2 * screen.zoom, "dash", name="Brute force")
    tree = style.line((xs[: len(means)], means), INK, 2.5 * screen.zoom, name="k-d tree")
    if against == "points":
        scale: Figure = {"type": "log", "tickformat": ","}
        x = scale | {"range": [log10(xs[0] / 1.2), log10(xs[-1] * 1.6)], "tickvals": xs[::2]}
        y = scale | {"range": [0, log10(ns[-1] * 2)], "tickvals": ns[::2]}
        names = [*_name(brute, len(xs) - 3, "right", "bottom"), *_name(tree, len(xs) - 1, "right", "bottom")]
        names = [name | {"x": log10(name["x"]), "y": log10(name["y"])} for name in names]
    else:
        x = {"range": [0.5, xs[-1] + 0.5], "tickvals": [1, *xs[3::4]]}
        y = {"range": [0, ns[-1] * 1.06], "tickvals": [0, ns[-1] / 2, ns[-1]]}
        names = [*_name(brute, 0, "left", "top"), *_name(tree, len(xs) // 2, "left", "top")]
    x |= {"showgrid": False, "title": {"text": f"number of {against}", "standoff": 0}}
    return {"data": [brute, tree], "layout": charts.layout(screen, x, y) | {"annotations": names}}


def _name(line: Trace, vertex: int, across: str, up: str) -> list[Figure]:
    """Beside its line, once that gets so far. A key above the lines would take more height."""
    look = {"text": line["name"], "font": {"color": line["line"]["color"]}, "showarrow": False}
    if vertex >= len(line["x"]):
        return []
    return [look | {"x": line["x"][vertex], "y": line["y"][vertex], "xanchor": across, "yanchor": up}]
