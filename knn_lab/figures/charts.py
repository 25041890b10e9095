"""The chart under the vote: scores against k, and the parts from which a view can make another."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from knn_lab.core.arrays import Array
from knn_lab.data.generators import Population
from knn_lab.figures import style, words
from knn_lab.figures.markup import Html, button, join, note, setting, tag
from knn_lab.figures.style import Figure, Screen, Trace
from knn_lab.study import curves
from knn_lab.study.study import Study

SERIES = {  # name, dash, and the colour's number (or the theme's ink)
    "loo": ("Leave-one-out", "solid", None),
    "training": ("Training", "dot", 5),
    "folds": ("k-fold", "dash", 3),
    "test": ("Test", "dashdot", 4),
    "true": ("True", "solid", 2),
}
MAX_VERTICES = 300
SHARES = {"tickformat": ".3~%", "autorangeoptions": {"clipmin": -0.02, "clipmax": 1.02}}


class Chart(NamedTuple):
    heading: Html
    figure: Figure | None = None


def scores(study: Study, screen: Screen, scored_model: str = "", behind: Sequence[Trace] = ()) -> Chart:
    if len(study.sample.train) < 2:
        return Chart(note("The curve needs at least 2 points: one to hide and one to ask."))
    scene, task, found = study.scene, study.task, curves.curves(study)
    if not found:
        return Chart(note("Working on the curve…" if scene.curves else "Choose a curve under Evaluate."))
    axis = KAxis(study, screen, curves.longest_k(study))
    traces, notes = [*behind], [words.scored_points(study)]
    title: list[Html] = []
    for name, series in found.items():
        label, dash, number = SERIES[name]
        label = f"{curves.fold_count(study)}-fold" if name == "folds" else label
        ink, values = screen.ink if number is None else style.colour(number), task.shown(series.values)
        if series.spread is not None:
            traces.append(axis.band(values - series.spread, values + series.spread, ink))
        score = task.written(values[min(scene.k, axis.last if axis.ends_early else len(values)) - 1])
        if series.is_estimate:
            score = f"≈ {score}"
            notes.append(f"{label}: estimated from {series.covered:,} of {series.count:,} points.")
        if name == "test" and "training" not in scene.curves:  # A whole curve would invite choosing k by it.
            mark = axis.mark(min(scene.k, axis.last), values, "diamond", ink, 11)
            traces.append(mark | {"name": f"{label} {score}", "showlegend": True})
        else:
            traces.append(axis.line(values, ink, dash, f"{label} {score}"))
        title = title or [tag("h2", axis.at_its_end(words.scored(scored_model, f"{label} {task.score} {score}")))]
    if scene.truth and study.population:
        best_possible = task.shown(task.error(study.memo(Population.least_error, study.population)))
        label = f"{task.least_error} {task.written(best_possible)}"
        traces.append(axis.line(np.full(axis.last, best_possible), screen.soft_ink, "dot", label))
    # The test score never has a say in the best k.
    if judge := found.get("loo") or found.get("folds"):
        values, best = task.shown(judge.values), curves.best_k(study, judge)
        traces.append(axis.mark(best, values, "star", style.colour(1), 15))
        traces.append(axis.mark(min(scene.k, axis.last), values, "circle", screen.ink, 8))
        title.append(
            button(f"★ Best k = {best:,}: {task.written(values[best - 1])}", setting("k", best), id="knn-best")
        )
        notes.append(words.curve_shape(study, judge.values))
    heading = join([tag("div", *title, css="knn-chart-title"), note(" ".join(filter(None, notes)))])
    return Chart(heading, axis.figure(traces, score_axis(study)))


def score_axis(study: Study) -> Figure:
    return SHARES if study.data.classes else {}


class KAxis:
    """A logarithmic axis of k, or of 1/k, that the browser can read a click from."""

    def __init__(self, study: Study, screen: Screen, last: int) -> None:
        self.scene, self.screen, self.last = study.scene, screen, last
        self.ends_early = last < min(study.scene.k, len(study.sample.train) - 1)
        is_long = last > MAX_VERTICES
        self.ks = (
            np.unique(np.geomspace(1, last, MAX_VERTICES).round().astype(int)) if is_long else np.arange(1, last + 1)
        )
        self.power = -1.0 if study.scene.inverse_k else 1.0

    def at_its_end(self, text: str) -> str:
        return f"At k = {self.last}, where the chart ends: {text}" if self.ends_early else text

    def line(self, values: Array, ink: str, dash: str, name: str) -> Trace:
        return style.line((self.ks**self.power, values[self.ks - 1]), ink, 2 * self.screen.zoom, dash, name=name)

    def band(self, low: Array, high: Array, ink: str) -> Trace:
        xs, ys = np.append(self.ks, self.ks[::-1]), np.append(low[self.ks - 1], high[self.ks[::-1] - 1])
        return style.line(
            (xs**self.power, ys), ink, 0, fill="toself", fillcolor=style.faded(ink, 0.2), showlegend=False
        )

    def mark(self, k: int, values: Array, symbol: str, ink: str, size: int) -> Trace:
        look = {"symbol": symbol, "color": ink, "size": size * self.screen.zoom}
        return style.scatter(
            ([k**self.power], values[k - 1 : k]), "markers", marker=look, showlegend=False, cliponaxis=False
        )

    def figure(self, traces: list[Trace], y: Figure) -> Figure:
        ticks = [
            k
            for size in 10 ** np.arange(6)
            for k in size * np.array([1, 2, 5] if self.last < 600 else [1])
            if k <= self.last
        ]
        x = {
            "type": "log",
            "range": sorted([-0.04 * self.power, (np.log10(max(self.last, 2)).item() + 0.04) * self.power]),
            "tickvals": [float(k) ** self.power for k in ticks],
            "ticktext": [f"{k:,}" if self.power > 0 or k == 1 else f"1/{k}" for k in ticks],
            "title": {"text": "k" if self.power > 0 else "1/k", "standoff": 0},
            "showgrid": False,
        }
        look = layout(self.screen, x, ranged(traces, y), keys=sum("name" in trace for trace in traces))
        look["shapes"] = [upright(min(self.scene.k, self.last) ** self.power, self.screen)]
        look["meta"] = {"power": self.power, "last": self.last}
        return {"data": traces, "layout": look}


def ranged(traces: list[Trace], y: Figure) -> Figure:
    """The axis, with a range for these traces."""
    return y | {"range": _round_range(traces, from_zero=y.get("rangemode") == "tozero", is_share=y is SHARES)}


def _round_range(traces: list[Trace], from_zero: bool, is_share: bool) -> list[float]:
    """It holds every value, and ends near round numbers so that an edit seldom moves the axis."""
    values = np.concatenate([[0.0] * from_zero, *(trace["y"] for trace in traces)])
    if np.ptp(values) <= 1e-9 * np.abs(values).max():
        values = np.append(values, np.clip(values[0] * np.array([0.8, 1.2]), 0, 1 if is_share else None))
    low, high = style.value_range(values) if values.any() else (0, 1)
    room = (high - low) * 0.03
    return [low - room, high + room]


def layout(screen: Screen, x: Figure, y: Figure, keys: int = 0) -> Figure:
    margin = {"l": 46, "r": 10, "t": 8 if keys < 2 else 8 + 19 * ((keys + 1) // 2), "b": 36}
    legend = {
        "orientation": "h",
        "x": -0.12,
        "y": 1,
        "yanchor": "bottom",
        "entrywidth": 0.5,
        "entrywidthmode": "fraction",
        "font": {"size": 12 * screen.zoom},
    }
    margins = {side: size * screen.zoom for side, size in margin.items()} | {"autoexpand": False}
    return style.layout(screen, x, {"nticks": 6} | y, margin=margins, showlegend=keys > 1, legend=legend)


def upright(x: float, screen: Screen) -> Figure:
    look = {"color": screen.soft_ink, "width": 1, "dash": "dot"}
    return {"type": "line", "x0": x, "x1": x, "yref": "paper", "y0": 0, "y1": 1, "line": look}
