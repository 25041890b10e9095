"""The chart under the vote: scores against k, or what a lens puts in their place."""

from typing import NamedTuple

import numpy as np

from knn_lab.core import steps
from knn_lab.core.steps import Array
from knn_lab.figures import digits, style, sums, words
from knn_lab.figures.markup import Html, button, join, note, setting, tag
from knn_lab.figures.style import Figure, Screen, Trace
from knn_lab.study import curves, experiments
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


def chart(study: Study, screen: Screen) -> Chart:
    if study.scene.conceal or study.lens == "steps":
        return Chart(Html())
    if len(study.sample.train) < 2:
        return Chart(note("The curve needs at least 2 points: one to hide and one to ask."))
    if study.lens == "dimensions":
        return _by_dimension(study, screen)
    if study.lens == "resample" and (parts := experiments.decomposition(study)):
        return _decomposition(study, screen, parts)
    return _scores(study, screen)


def _scores(study: Study, screen: Screen) -> Chart:
    scene, found = study.scene, curves.curves(study)
    has_classes = bool(study.data.classes)
    quantity = ("error" if scene.as_error else "accuracy") if has_classes else "MSE"
    written = digits.percent if has_classes else digits.number

    def shown(values: Array) -> Array:
        return 1 - values if quantity == "error" else values

    axis = _KAxis(study, screen, curves.longest_k(study))
    traces, notes = [], [words.scored_points(study)]
    title: list[Html] = []
    for name, series in found.items():
        label, dash, number = SERIES[name]
        label = f"{curves.fold_count(study, scene.folds)}-fold" if name == "folds" else label
        ink, values = screen.ink if number is None else style.colour(number), shown(series.values)
        if series.spread is not None:
            traces.append(axis.band(values - series.spread, values + series.spread, ink))
        score = written(values[min(scene.k, len(values)) - 1])
        if series.is_estimate:
            score = f"≈ {score}"
            notes.append(f"{label}: estimated from {series.covered:,} of {series.count:,} points.")
        traces.append(axis.line(values, ink, dash, f"{label} {score}"))
        title = title or [tag("h2", words.scored(study, f"{label} {quantity} {score}"))]
    if scene.truth and (population := study.population):
        least = study.memo.get("least error", population, population.least_error)
        floor = np.full(axis.last, 1 - least if quantity == "accuracy" else least)
        label = f"{'Bayes' if has_classes else 'Noise'} {written(floor[0])}"
        traces.append(axis.line(floor, screen.soft_ink, "dot", label))
    # The test score never has a say in the best k.
    if judge := found.get("loo") or found.get("folds"):
        values, best = shown(judge.values), curves.best_k(study, judge)
        traces.append(axis.mark(best, values, "star", style.colour(1), 15))
        traces.append(axis.mark(min(scene.k, axis.last), values, "circle", screen.ink, 8))
        title.append(button(f"★ Best k = {best:,}: {written(values[best - 1])}", setting("k", best), id="knn-best"))
        notes.append(words.curve_shape(study, judge.values))
    if not found:
        return Chart(note("Working on the curve…" if scene.curves else "Choose a curve under Evaluate."))
    heading = join([tag("div", *title, css="knn-chart-title"), note(" ".join(filter(None, notes)))])
    return Chart(heading, axis.figure(traces, SHARES if has_classes else {}))


def _decomposition(study: Study, screen: Screen, parts: experiments.Decomposition) -> Chart:
    axis = _KAxis(study, screen, len(parts.bias))
    total = parts.bias + parts.variance + parts.noise
    traces = [
        axis.line(total, screen.ink, "solid", "Total"),
        axis.line(parts.bias, style.colour(4), "dash", "Bias²"),
        axis.line(parts.variance, style.colour(0), "dashdot", "Variance"),
        axis.line(np.full(axis.last, parts.noise), screen.soft_ink, "dot", "Noise"),
    ]
    k = min(study.scene.k, axis.last)
    text = "Bias² {bias} + variance {variance} + noise {noise} = {total}".format(**sums.error_parts(parts, k))
    if k < min(study.scene.k, len(study.sample.train)):
        text = f"At k = {k}, where the chart ends: {text}"
    heading = tag("h2", text)
    return Chart(heading, axis.figure(traces, {"rangemode": "tozero"}))


class _KAxis:
    """A logarithmic axis of k, or of 1/k, that the browser can read a click from."""

    def __init__(self, study: Study, screen: Screen, last: int) -> None:
        self.scene, self.screen, self.last = study.scene, screen, last
        is_long = last > MAX_VERTICES
        self.ks = (
            np.unique(np.geomspace(1, last, MAX_VERTICES).round().astype(int)) if is_long else np.arange(1, last + 1)
        )
        self.power = -1.0 if study.scene.inverse_k else 1.0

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
        layout = _layout(self.screen, x, y, keys=sum("name" in trace for trace in traces))
        layout["shapes"] = [_upright(min(self.scene.k, self.last) ** self.power, self.screen)]
        layout["meta"] = {"power": self.power, "last": self.last}
        return {"data": traces, "layout": layout}


def _layout(screen: Screen, x: Figure, y: Figure, keys: int = 0) -> Figure:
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


def _upright(x: float, screen: Screen) -> Figure:
    look = {"color": screen.soft_ink, "width": 1, "dash": "dot"}
    return {"type": "line", "x0": x, "x1": x, "yref": "paper", "y0": 0, "y1": 1, "line": look}


def _by_dimension(study: Study, screen: Screen) -> Chart:
    scores = experiments.by_dimension(study)
    counts = np.array(experiments.NOISE_COUNTS) + len(study.scene.used)
    trace = style.line((counts[: len(scores)], scores), screen.ink, 2 * screen.zoom) | {"mode": "lines+markers"}
    x = {"type": "log", "range": np.log10(counts[[0, -1]] * [0.9, 1.1]).tolist(), "showgrid": False}
    x |= {"tickvals": counts[[0, 3, 5, 6, 8]].tolist(), "title": {"text": "features, noise included", "standoff": 0}}
    layout = _layout(screen, x, SHARES if study.data.classes else {})
    layout["shapes"] = [_upright(len(study.query), screen)]
    heading = tag("h2", f"Leave-one-out {'accuracy' if study.data.classes else 'MSE'} against dimension")
    if len(study.sample.train) > experiments.DIMENSION_ROWS:
        heading = join([heading, note(f"For a model of only {experiments.DIMENSION_ROWS:,} of the points.")])
    return Chart(heading, {"data": [trace], "layout": layout})


def relative_distances(study: Study) -> Array:
    """The query's distance to each point (or to a few thousand of them), over the mean distance."""
    model = study.model
    points = model.points[:: len(model.points) // 5_000 + 1]
    distances = steps.measure(model.prepare(study.query[None])[0], points, model.metric, model.p)
    return distances / (distances.mean() or 1)


def distance_histogram(study: Study, screen: Screen) -> Figure:
    counts, edges = np.histogram(relative_distances(study).clip(max=2.5), bins=50, range=(0, 2.5))
    bars = {
        "type": "bar",
        "x": (edges[1:] - 0.025).tolist(),
        "y": counts.tolist(),
        "marker": {"color": style.colour(0)},
    }
    x = {
        "range": [0, 2.5],
        "showgrid": False,
        "title": {"text": "distance / mean distance", "standoff": 0},
    }
    return {"data": [bars], "layout": _layout(screen, x, {"nticks": 3}) | {"bargap": 0.1}}
