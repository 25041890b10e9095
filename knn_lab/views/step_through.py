"""One prediction by the plain definition, step by step: each formula with its numbers, beside the lines that ran."""

import ast
import inspect
import re
from collections.abc import Callable
from dataclasses import replace
from functools import cache, cached_property
from typing import Any, NamedTuple

import numpy as np

from knn_lab.core import steps
from knn_lab.core.arrays import Array
from knn_lab.figures import keys, panels, query, words
from knn_lab.figures.charts import Chart
from knn_lab.figures.keys import Key
from knn_lab.figures.markup import Html, button, join, setting, tag
from knn_lab.figures.style import Trace
from knn_lab.figures.sums import Written, abridged
from knn_lab.scene.scene import Scene
from knn_lab.study.digits import number, to_tell_apart
from knn_lab.study.verdict import Verdict
from knn_lab.views.view import View

TITLES = ("Measure", "Rank", "Keep k", "Vote")
EXAMPLES = 3
RANKED = 10
NUMBERED = 20
PLAIN_VALUES = 2_000  # The definition measures every point of data this small, and otherwise the nearest.
MAX_VALUES = 40_000  # among the k nearest. Plain Python would take too long over more.


class Explained(NamedTuple):
    sentence: str
    formulas: list[str]
    functions: list[Callable[..., Any]]


class StepThrough(View):
    name, title, place = "steps", "Step through the vote", 1
    layout = "wide-side"
    needs_map, needs_query = False, True

    @classmethod
    def opening(cls, scene: Scene) -> dict[str, Any]:
        return {"step": 0}

    @cached_property
    def verdict(self) -> Verdict | None:
        """Worked out by the definition."""
        study, quick = self.study, self.study.verdict
        if quick is None or len(quick.rows) * len(study.query) > MAX_VALUES:
            return quick
        model, weight = study.model, study.model.weighting.plain_with(study.model.eps)
        places = np.sort(study.nearest(max(model.k, PLAIN_VALUES // len(study.query)))[1])
        place, points = model.prepare(study.query[None])[0].tolist(), model.points[places].tolist()
        targets = study.sample.y[study.voters[places]].tolist()

        neighbours = steps.keep(steps.rank(steps.measure(place, points, model.distance.plain)), model.k)
        totals = steps.tally(neighbours, targets, weight) if study.data.classes else {}
        answer = steps.elect(totals, model.ties) if totals else steps.average(neighbours, targets, weight)

        distances, rows = zip(*neighbours, strict=True)
        return replace(
            quick,
            rows=study.voters[places[list(rows)]],
            distances=np.array(distances, float),
            votes=np.array([weight(distance, distances[-1]) for distance in distances], float),
            answer=answer,
            totals={label: totals.get(label, 0) for label in quick.totals},
        )

    def overlay(self) -> list[Trace]:
        study, drawn, step = self.study, self.map, self.scene.step
        if step >= 2:
            return query.overlay(drawn, self.verdict, shows_winner=step == 3)
        rows = study.voters[study.nearest(NUMBERED if step == 1 else query.MAX_SPOKES)[1]]
        place = query.place_of(drawn, self.verdict)
        texts = [str(rank + 1) for rank in range(len(rows))]
        if step == 0:  # The rows that the examples name.
            texts = [f"Row {study.data.rows[row]}" for row in rows[:EXAMPLES]]
        written = drawn.labels(rows[: len(texts)], texts)
        return [query.spokes(drawn, place, rows, 0.22), written, *query.marker(drawn, place, self.screen.ink)]

    def query_keys(self) -> list[Key]:
        if self.scene.step >= 2:
            return super().query_keys()
        ranks = [keys.text("Rank", "1")] if self.scene.step == 1 else []
        return [keys.ring("Query", text="?"), keys.line("Distance measured", width=1), *ranks]

    def chart(self) -> Chart:
        return Chart(Html())

    def side(self) -> dict[str, Html]:
        result, step = self.verdict, self.scene.step
        assert result
        titles = (*TITLES[:3], TITLES[3] if self.study.data.classes else "Average")
        tabs = [
            button(f"{i + 1} {title}", setting("step", i), aria_pressed=str(i == step).lower(), id=f"knn-step-{i}")
            for i, title in enumerate(titles)
        ]
        explained = (self._measure, self._rank, self._keep, self._vote)[step](result, Written(self.study, result))
        code = "\n\n".join(map(source, explained.functions))
        detail = [
            tag("div", *tabs, css="knn-steps"),
            tag("p", explained.sentence),
            *(tag("p", formula, css="knn-formula") for formula in explained.formulas),
            panels.vote(self.study, result) if step == 3 else "",
            tag("pre", code, style=f"--columns:{max(map(len, code.splitlines()))}"),
            tag("p", "From steps.py and formulas.py, in knn_lab/core.", css="knn-note knn-source"),
        ]
        return {"html:detail": join(detail)}

    def _measure(self, result: Verdict, written: Written) -> Explained:
        study, examples = self.study, enumerate(result.rows[:EXAMPLES])
        formulas = [f"Row {study.data.rows[row]}: {written.distance_worked_out(rank)}" for rank, row in examples]
        points = words.counted(len(study.voters), "point")
        if self.scene.scale != "none" and not self.scene.distance.is_categorical:
            points += " after scaling"
        sentence = f"Measure from the query to each of the {points}. For example:"
        return Explained(sentence, formulas, [steps.measure, self.scene.distance.plain])

    def _rank(self, result: Verdict, written: Written) -> Explained:
        distances, _ = self.study.nearest(RANKED + 1)
        ranked = _in_order(distances, max(written.distance_digits, to_tell_apart(distances)))
        return Explained(
            "Sort, nearest first. Among equal distances, the earlier row is first.", [ranked], [steps.rank]
        )

    def _keep(self, result: Verdict, written: Written) -> Explained:
        sentence = f"Keep the first {len(result.rows):,}: all lie within {written.distance(-1)} of the query."
        return Explained(sentence, [_in_order(result.distances, written.distance_digits)], [steps.keep])

    def _vote(self, result: Verdict, written: Written) -> Explained:
        sentence, names, weighting = words.verdict(self.study, result), self.scene.classes, self.scene.weighting
        weight = [] if weighting.is_equal else [weighting.plain]
        if not names:
            return Explained(sentence, [], [*weight, steps.average])
        formulas = [
            f"{names[label]}: {written.total_worked_out(label)}" for label, total in result.totals.items() if total
        ]
        return Explained(sentence, formulas, [*weight, steps.tally, steps.elect])


def _in_order(distances: Array, digits: int) -> str:
    return " ≤ ".join(abridged([number(distance, digits) for distance in distances[:RANKED]], len(distances)))


@cache
def source(function: Callable[..., Any]) -> str:
    """The function's live source, less its type annotations."""
    text = inspect.getsource(function)
    definition = ast.parse(text).body[0]
    assert isinstance(definition, ast.FunctionDef)
    for argument in definition.args.args:
        argument.annotation = None
    body = [re.sub(r"^( *\w+): \w+ =", r"\1 =", line) for line in text.splitlines()[1:]]
    return "\n".join([f"def {definition.name}({ast.unparse(definition.args)}):", *body])
