"""What more points can do for the true error, and what more features do to the neighbourhood."""

from typing import NamedTuple

import numpy as np

from knn_lab.figures import charts, style, words
from knn_lab.figures.markup import button, setting, tag
from knn_lab.figures.style import Figure, Screen, Trace
from knn_lab.study import growth
from knn_lab.study.digits import percent
from knn_lab.study.study import Study
from knn_lab.views.view import View

FEATURES = (1, 2, 5, 10, 20, 50, 100)
ENDLESS = "n\u00a0→\u00a0∞"  # Its spaces do not break.
CHARTS = {"points": "Points n", "features": "Features d"}


class Line(NamedTuple):
    name: str
    errors: growth.Errors
    ink: str
    dash: str = "solid"


class MoreData(View):
    name, title, place = "more_data", "More data", 10
    needs_map = lists_neighbours = shows_vote = False

    @classmethod
    def why_not_now(cls, study: Study) -> str:
        return study.why_no_truth or super().why_not_now(study)

    def note(self) -> str:
        study, scene = self.study, self.scene
        if scene.against == "features":
            n = len(study.sample.train)
            edges = [f"{percent(growth.edge(study, d))} at d = {d}" for d in sorted({len(study.query), 10, 100})]
            return f"To hold {min(scene.k, n):,} of {n:,} evenly spread points, a cube's edge is {words.listed(edges)}."
        if scene.metric == "cosine" or len(scene.used) < len(study.data.features):
            return (
                f"The limits are for {ENDLESS}, and for a distance that sees all of a point's place. This one does not."
            )
        if study.data.classes:
            return f"Each line is a mean over many samples. The Cover–Hart bound on 1-NN holds only as {ENDLESS}."
        return f"The limit on 1-NN is asymptotic: its MSE tends to twice the noise as {ENDLESS}."

    def chart(self) -> charts.Chart:
        against = self.scene.against
        choices = [
            button(label, setting("against", name), aria_pressed=str(name == against).lower(), id=f"knn-against-{name}")
            for name, label in CHARTS.items()
        ]
        if against == "points":
            title, figure = "True error" if self.study.data.classes else "True MSE", self._against_points()
        else:
            title, figure = tag("span", "Edge = (k/n)", tag("sup", "1/d")), self._edges()
        heading = tag("div", tag("h2", title), tag("div", *choices, css="knn-choices"), css="knn-chart-title")
        return charts.Chart(heading, figure)

    def _lines(self) -> list[Line]:
        study, k, ends = self.study, growth.fixed_k(self.study), (min(growth.REPEATS), max(growth.REPEATS))
        limit = "Bound" if study.data.classes else "2 × noise"
        bound, least = growth.cover_hart_bound(study), growth.least_error(study)
        return [
            Line(limit, tuple((n, bound) for n in ends), style.colour(4), "dot"),
            Line("k = 1", growth.errors(study, 1), style.colour(4)),
            Line(f"k = {k:,}", growth.errors(study, k), style.colour(0)),
            Line("k ≈ √n", growth.errors(study, None), style.colour(2)),
            Line(study.task.least_error, tuple((n, least) for n in ends), self.screen.soft_ink, "dot"),
        ]

    def _against_points(self) -> Figure:
        study, screen, n = self.study, self.screen, len(self.study.sample.train)
        lines = [line for line in self._lines() if line.errors]
        traces = [
            style.line(zip(*line.errors, strict=True), line.ink, 2 * screen.zoom, line.dash, name=line.name)
            for line in lines
        ]
        y = charts.ranged(traces, charts.score_axis(study))
        ends = [min(n, *growth.REPEATS), max(n, max(growth.REPEATS))]
        ticks = [10**power for power in range(1, 6)]
        layout = _layout(screen, "training points", ends, ticks, ("n", n), y)
        layout["margin"]["r"] = 105 * screen.zoom  # for the lines' names
        _label_ends(layout, [line for line in lines if line.errors[-1][0] == max(growth.REPEATS)], study, screen)
        return {"data": traces, "layout": layout}

    def _edges(self) -> Figure:
        study, screen, d = self.study, self.screen, len(self.study.query)
        counts = range(1, max(d, *FEATURES) + 1)
        look = {"color": screen.ink, "size": 8 * screen.zoom}
        traces: list[Trace] = [
            style.line((counts, [growth.edge(study, count) for count in counts]), style.colour(0), 2 * screen.zoom),
            style.scatter(([d], [growth.edge(study, d)]), "markers", marker=look, cliponaxis=False),
        ]
        y = charts.SHARES | {"range": [0, 1.04], "dtick": 0.25}
        layout = _layout(screen, "features", [1, counts[-1]], list(FEATURES), ("d", d), y)
        layout["margin"]["r"] *= 2  # for the last tick
        return {"data": traces, "layout": layout}


def _layout(screen: Screen, title: str, ends: list[int], ticks: list[int], own: tuple[str, int], y: Figure) -> Figure:
    """A logarithmic axis, on which the scene's own value is marked."""
    symbol, value = own
    x = {
        "type": "log",
        "range": (np.log10(ends) + np.array([-0.03, 0.01])).tolist(),
        "tickvals": ticks,
        "tickformat": ",d",
        "tickangle": 0,
        "title": {"text": f"{title}; here {symbol} = {value:,}", "standoff": 0, "font": {"size": 13 * screen.zoom}},
        "showgrid": False,
    }
    return charts.layout(screen, x, y) | {"shapes": [charts.upright(value, screen)], "annotations": []}


def _label_ends(layout: Figure, lines: list[Line], study: Study, screen: Screen) -> None:
    """Lines that end close together would overprint their names, so those are spread out and led to their lines."""
    (low, high), gap = layout["yaxis"]["range"], 0.17 if screen.large else 0.1
    lines = sorted(lines, key=lambda line: line.errors[-1][1])
    ends = (np.array([line.errors[-1][1] for line in lines]) - low) / (high - low)
    steps = gap * np.arange(len(lines))
    heights = np.maximum.accumulate(ends - steps).clip(max=1 - steps[-1]) + steps
    lead, on_paper = 12 * screen.zoom, {"xref": "paper", "yref": "paper"}
    for line, end, height in zip(lines, ends.tolist(), heights.tolist(), strict=True):
        text = f"{line.name}: {study.task.written(line.errors[-1][1])}"
        place = {"x": 1, "xshift": lead, "xanchor": "left", "y": height, "yanchor": "middle", "showarrow": False}
        font = {"color": line.ink, "size": 12 * screen.zoom, "weight": 600}
        layout["annotations"].append(on_paper | place | {"text": text, "font": font})
        leader = {"type": "line", "xsizemode": "pixel", "xanchor": 1, "x0": 2, "x1": lead, "y0": end, "y1": height}
        layout["shapes"].append(on_paper | leader | {"line": {"color": style.faded(line.ink, 0.5), "width": 1}})
