"""One prediction, step by step: each formula with its real numbers, beside the lines that do it."""

import ast
import inspect
from collections.abc import Callable
from functools import cache

from knn_lab.core import steps
from knn_lab.figures import panels, words
from knn_lab.figures.digits import number, to_tell_apart
from knn_lab.figures.markup import Html, button, join, note, setting, tag
from knn_lab.figures.sums import Written, abridged
from knn_lab.study.study import Study, Verdict

TITLES = ("Measure", "Rank", "Keep k", "Vote")
EXAMPLES = 3
RANKED = 10


def walkthrough(study: Study, result: Verdict) -> Html:
    step = study.scene.step
    titles = (*TITLES[:3], TITLES[3] if study.data.classes else "Average")
    tabs = [
        button(f"{i + 1} {title}", setting("step", i), aria_pressed=str(i == step).lower(), id=f"knn-step-{i}")
        for i, title in enumerate(titles)
    ]
    sentence, formulas, functions = (_measure, _rank, _keep, _vote)[step](study, result)
    code = "\n\n".join(source(function, study.scene.metric) for function in functions)
    return join(
        [
            tag("div", *tabs, css="knn-steps"),
            tag("p", sentence),
            *(tag("p", formula, css="knn-formula") for formula in formulas),
            panels.vote(study) if step == 3 else "",
            tag("pre", code),
            note("From knn_lab/core/steps.py."),
        ]
    )


@cache
def source(function: Callable[..., object], metric: str) -> str:
    """The function's live source, less its docstring and the cases for other metrics."""
    text = inspect.getsource(function)
    tree = ast.parse(text)
    cases = [node for node in ast.walk(tree) if isinstance(node, ast.match_case)]
    docstring = tree.body[0].body[0]  # type: ignore[attr-defined]
    spans = [(docstring.lineno, docstring.end_lineno)]
    spans += [(c.pattern.lineno, c.body[-1].end_lineno) for c in cases if ast.unparse(c.pattern) != repr(metric)]
    lines = enumerate(text.splitlines(), start=1)
    return "\n".join(line for at, line in lines if not any(first <= at <= last for first, last in spans))


Explained = tuple[str, list[str], list[Callable[..., object]]]


def _measure(study: Study, result: Verdict) -> Explained:
    scene, written = study.scene, Written(study, result)
    examples = enumerate(result.rows[:EXAMPLES])
    formulas = [f"Row {study.data.rows[row]}: {written.distance_worked_out(rank)}" for rank, row in examples]
    scaled = " after scaling" * (scene.scale != "none" and scene.metric != "hamming")
    every = words.counted(len(study.voters), "point")
    return f"Measure from the query to each of the {every}{scaled}. For example:", formulas, [steps.measure]


def _in_order(distances: steps.Array, digits: int) -> str:
    return " ≤ ".join(abridged([number(distance, digits) for distance in distances[:RANKED]], len(distances)))


def _rank(study: Study, result: Verdict) -> Explained:
    distances = study.nearest(RANKED + 1)[0][0]
    digits = max(Written(study, result).distance_digits, to_tell_apart(distances))
    return (
        "Sort, nearest first. Among equal distances, the earlier row is first.",
        [_in_order(distances, digits)],
        [steps.rank],
    )


def _keep(study: Study, result: Verdict) -> Explained:
    written = Written(study, result)
    sentence = f"Keep the first {len(result.rows):,}: all lie within {written.distance(-1)} of the query."
    return sentence, [_in_order(result.distances, written.distance_digits)], [steps.keep]


def _vote(study: Study, result: Verdict) -> Explained:
    if not study.data.classes:
        return words.verdict(study), [], [steps.weigh, steps.running_average]
    written, names = Written(study, result), study.data.classes
    formulas = [f"{names[label]}: {written.total_worked_out(label)}" for label, total in result.totals.items() if total]
    return words.verdict(study), formulas, [steps.weigh, steps.running_tally, steps.elect]
