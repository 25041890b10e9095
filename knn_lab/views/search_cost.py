"""What a query costs: one search of a k-d tree, step by step, and its count of distances beside brute force."""

from functools import cached_property
from math import inf, isclose
from typing import Any

import numpy as np

from knn_lab.core import kd_tree
from knn_lab.core.arrays import SAME_DISTANCE
from knn_lab.core.kd_tree import Event
from knn_lab.figures import charts, keys, query, style, trees, words
from knn_lab.figures.ball import ball
from knn_lab.figures.keys import Key
from knn_lab.figures.markup import Html, button, join, note, setting, tag
from knn_lab.figures.style import Trace
from knn_lab.scene.scene import Scene
from knn_lab.study import costs
from knn_lab.study.digits import number, to_tell_apart
from knn_lab.study.study import Study
from knn_lab.views.view import View

END = 10_000  # Past the end of any search, so that a finished one stays finished while the query moves.
GREY = style.faded(style.colour(7), 0.32)


class SearchCost(View):
    name, title, place = "tree", "k-d tree search", 8
    needs_query, lists_neighbours = True, False

    @classmethod
    def why_not_now(cls, study: Study) -> str:
        return super().why_not_now(study) or costs.why_no_search(study)

    @classmethod
    def opening(cls, scene: Scene) -> dict[str, Any]:
        return {"search_step": 0}

    @cached_property
    def past(self) -> list[Event]:
        return costs.events_so_far(self.study)

    @cached_property
    def is_finished(self) -> bool:
        return self.scene.search_step > len(costs.events(self.study))

    @property
    def sheet(self) -> trees.Sheet:
        return trees.Sheet(self.study.nearest_voter, self.study.axes, self.map.box)

    def under_points(self) -> list[Trace]:
        return self.memo(trees.cuts, costs.tree(self.study), self.sheet, self.screen)

    def overlay(self) -> list[Trace]:
        study, drawn, screen, past = self.study, self.map, self.screen, self.past
        place, traces = query.place_of(drawn, self.verdict), []
        if pruned := [event.cell for event in past if event.kind == "prune"]:
            traces.append(style.strokes(self.sheet.outlines(pruned), GREY, 0) | {"fill": "toself", "fillcolor": GREY})
        if past and not self.is_finished:
            # An outer cell has open sides, so only a tint shows which side of its outline it is on.
            outline, fill = self.sheet.outlines([past[-1].cell])[0], style.faded(trees.INK, 0.06)
            traces.append(style.line(outline.T, trees.INK, 2.2 * screen.zoom, fill="toself", fillcolor=fill))
        if past and past[-1].radius < inf:
            outline, fill = ball(study, past[-1].radius, drawn.box), style.faded(screen.ink, 0.07)
            traces.append(style.line(outline.T, screen.ink, 1.8 * screen.zoom, fill="toself", fillcolor=fill))
        if measured := list(kd_tree.measured(past)):
            traces.append(drawn.rings(study.voters[measured], screen.soft_ink))
            nearest = [row for _, row in kd_tree.neighbours(past, self.scene.k)]
            if len(nearest) <= query.MAX_RINGS:
                traces.append(query.spokes(drawn, place, study.voters[nearest], 0.8))
        return [*traces, *query.marker(drawn, place, screen.ink)]

    def query_keys(self) -> list[Key]:
        """The same at every step, so that the map keeps its size."""
        return [
            keys.ring("Query", text="?"),
            keys.line("Cut", style.faded(self.screen.soft_ink, 0.6)),
            keys.line("Current cell", trees.INK, width=3),
            keys.patch("Pruned", GREY),
            keys.ring("Measured", self.screen.soft_ink),
            *([keys.line("Nearest", width=1)] if self.scene.k <= query.MAX_RINGS else []),
            keys.dot("Ball", 0.25),
        ]

    def side(self) -> dict[str, Html]:
        """The search takes the place of the vote's bars, which on a phone is the nearest to the map."""
        last = len(costs.events(self.study)) + 1
        step = min(self.scene.search_step, last)
        moves = {
            "start": ("Start", 0),
            "back": ("‹ Step back", max(step - 1, 0)),
            "step": ("Step ›", step + 1),
            "end": ("To the end", last),
        }
        buttons = [
            button(
                label,
                setting("search_step", to if to < last else END),
                id=f"knn-search-{name}",
                aria_disabled=str(min(to, last) == step).lower(),
            )
            for name, (label, to) in moves.items()
        ]
        distances = words.counted(costs.measured_so_far(self.study), "distance")
        count = tag("b", f"Measured {distances}; brute force measures {len(self.study.voters):,}.")
        said = tag("p", self._sentence(), Html("<br>"), count, css="knn-lens")
        return super().side() | {"html:vote": join([tag("div", *buttons, css="knn-steps"), said])}

    def _sentence(self) -> str:
        study = self.study
        if self.is_finished:
            return f"Done: {costs.pruned(study):,} of {words.counted(costs.leaves(study), 'cell')} pruned."
        if not self.past:
            if costs.leaves(study) == 1:
                return "So few points need no cut: they share one cell."
            return f"Cuts at medians make {costs.leaves(study):,} cells."
        *earlier, event = self.past
        points, before = words.counted(len(event.cell.rows), "point"), earlier[-1].radius if earlier else inf
        if event.kind == "prune":
            return f"The ball misses this cell: prune its {points}."
        if event.kind == "descend":
            if not earlier or earlier[-1].kind == "descend":
                return f"Descend to the query's side of the cut: {points}."
            return f"Cross a cut, and descend to the nearer {points}."
        if event.radius == inf:
            return f"Measure {points}: too few yet for a ball."
        if isclose(event.radius, before, rel_tol=SAME_DISTANCE):
            return f"Measure {points}: the ball stays as it is."
        if before == inf:
            return f"Measure {points}: the first ball has radius {number(event.radius)}."
        radius = number(event.radius, to_tell_apart(np.array([event.radius, before])))
        return f"Measure {points}: the ball shrinks to {radius}."

    def chart(self) -> charts.Chart:
        against, k = self.scene.against, costs.charted_k(self.scene)
        switches = [
            button(
                label,
                setting("against", name),
                id=f"knn-against-{name}",
                aria_pressed=str(name == against).lower(),
                aria_label=f"Against the number of {name}",
            )
            for name, label in (("points", "n"), ("features", "Features"))
        ]
        size = costs.SIZES[against][0]
        data = f"{size.points:,} uniform random points"
        if against == "points":
            data = f"uniform random points, {size.features} features"
        heading = [
            tag(
                "div",
                tag("h2", "Mean distances per query"),
                tag("div", *switches, css="knn-modes"),
                css="knn-chart-title",
            ),
            # On a projector, a bare note after the title would be hidden, and the chart would mislead.
            tag("div", note(f"Not the map's data: {data}, k = {k}.")),
        ]
        return charts.Chart(join(heading), trees.growth(costs.growth(self.study, against), against, self.screen))
