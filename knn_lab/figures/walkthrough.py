"""One prediction, step by step: each formula with its real numbers, beside the lines that do it."""

import ast
import inspect
from collections.abc import Callable
from functools import cache

import numpy as np

from knn_lab.core import steps
from knn_lab.figures import panels, words
from knn_lab.figures.markup import Html, button, join, note, setting, tag
from knn_lab.figures.words import number
from knn_lab.scene.study import Study, Verdict

TITLES = ("Measure", "Rank", "Keep k", "Vote")
TERMS = 4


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
    model, scene = study.model, study.scene
    query = model.prepare(study.query[None])[0]
    formulas = []
    for row, distance in zip(result.rows[:3], result.distances, strict=False):
        point = model.points[np.searchsorted(study.voters, row)]
        pairs = [
            (number(a), f"({number(b)})" if b < 0 else number(b)) for a, b in zip(point[:TERMS], query, strict=False)
        ]
        term, between, whole = {
            "euclidean": ("({} − {})²", " + ", "√({})"),
            "manhattan": ("|{} − {}|", " + ", "{}"),
            "chebyshev": ("|{} − {}|", ", ", "max({})"),
            "minkowski": (f"|{{}} − {{}}|^{scene.p:g}", " + ", f"({{}})^(1/{scene.p:g})"),
            "hamming": ("[{} ≠ {}]", " + ", "{}"),
            "cosine": (
                "{} × {}",
                " + ",
                f"1 − ({{}}) / ({number(np.hypot.reduce(point))} × {number(np.hypot.reduce(query))})",
            ),
        }.get(scene.metric, ("({}, {})", ", ", scene.metric + "({})"))
        terms = [term.format(*pair) for pair in pairs] + ["…"] * (len(point) > TERMS)
        formulas.append(f"Row {row + 1}: {whole.format(between.join(terms))} = {number(distance)}")
    scaled = " after scaling" * (scene.scale != "none" and scene.metric != "hamming")
    every = words.counted(len(study.voters), "point")
    return f"Measure from the query to each of the {every}{scaled}. For example:", formulas, [steps.measure]


def _in_order(distances: steps.Array) -> str:
    return " ≤ ".join([number(d) for d in distances[:10]] + ["…"] * (len(distances) > 10))


def _rank(study: Study, result: Verdict) -> Explained:
    distances, _ = study.nearest(11)
    return (
        "Sort, nearest first. Among equal distances, the earlier row is first.",
        [_in_order(distances[0])],
        [steps.rank],
    )


def _keep(study: Study, result: Verdict) -> Explained:
    sentence = f"Keep the first {len(result.rows):,}: all lie within {number(result.distances[-1])} of the query."
    return sentence, [_in_order(result.distances)], [steps.keep]


def _vote(study: Study, result: Verdict) -> Explained:
    if not study.data.classes:
        return words.verdict(study), [], [steps.weigh, steps.running_average]
    formulas = []
    for label, total in result.totals.items():
        distances = result.distances[study.sample.y[result.rows] == label]
        terms = [f"1/{number(d)}" if study.scene.weights == "distance" else "1" for d in distances[:8]]
        if terms:
            formulas.append(
                f"{study.data.classes[label]}: {' + '.join(terms + ['…'] * (len(distances) > 8))} = {number(total)}"
            )
    return words.verdict(study), formulas, [steps.weigh, steps.running_tally, steps.elect]
