"""`check`: a student's k-NN against the definition, with the first difference worked out."""

import inspect
import io
import reprlib
import traceback
from collections.abc import Callable
from contextlib import redirect_stdout
from copy import deepcopy
from itertools import chain, combinations
from math import isclose
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from knn_lab.handouts.cases import Case, cases
from knn_lab.handouts.slips import SLIPS, Slip, Working, worked


class Exercise(NamedTuple):
    takes: tuple[str, ...]  # fields of Case or Working
    gives: str  # a field of Working
    in_words: str


EXERCISES = {
    "measure": Exercise(("query", "points"), "distances", "a list with one distance for each point"),
    "rank": Exercise(("distances",), "ranked", "a list of row numbers, nearest first"),
    "keep": Exercise(("ranked", "k"), "neighbours", "a list of row numbers"),
    "vote": Exercise(("neighbours", "labels"), "answers", "one of the labels"),
    "my_classify": Exercise(("query", "points", "labels", "k"), "answers", "one of the labels"),
}
_SHORT = reprlib.Repr()
_SHORT.maxlist = _SHORT.maxtuple = 10


class Attempt(NamedTuple):
    case: Case
    exercise: Exercise
    result: Any
    error: Exception | None
    changed: list[str]  # the arguments that are no longer what was passed
    printed: str

    def agrees_with(self, *slips: Slip) -> bool:
        wanted, result = getattr(worked(self.case, *slips), self.exercise.gives), self.result
        if self.exercise.gives == "answers":
            return result in wanted if isinstance(result, str) else result is None and not wanted
        if not _are_numbers(result) or len(result) != len(wanted):
            return False
        return all(isclose(one, other, rel_tol=1e-6) for one, other in zip(result, wanted, strict=True))


def check(
    my_classify: Callable | None = None,
    *,
    measure: Callable | None = None,
    rank: Callable | None = None,
    keep: Callable | None = None,
    vote: Callable | None = None,
) -> bool:
    """Whether the functions agree with the definition. Prints the first case that differs, and the likely slip.

    my_classify(query, points, labels, k) gives a label. If it takes `weighted`, it is also tried with weighted=True.
    The steps are measure(query, points), rank(distances), keep(ranked, k) and vote(neighbours, labels), where
    `ranked` and `neighbours` are row numbers. Each is given right input, whatever the others do.
    """
    given = zip(EXERCISES, (measure, rank, keep, vote, my_classify), strict=True)
    functions = {name: function for name, function in given if function is not None}
    if not functions or not all(map(callable, functions.values())):
        raise ValueError("Pass the function itself, without calling it: check(my_classify).")
    is_weighted = my_classify is not None and "weighted" in inspect.signature(my_classify).parameters
    for name, function in functions.items():
        tried = [case for case in cases() if not case.weighted or (is_weighted and name == "my_classify")]
        attempts = [_attempt(function, EXERCISES[name], case) for case in tried]
        if first := next((attempt for attempt in attempts if attempt.changed or not attempt.agrees_with()), None):
            print(_report(name, first, attempts))
            return False
        print(f"{name} agrees with the definition on all {len(tried)} cases.")
    if my_classify is not None and measure is None and not is_weighted:
        print("A missing square root changes no plain vote. To check for one, also pass measure=your_function.")
    return True


def _attempt(function: Callable, exercise: Exercise, case: Case) -> Attempt:
    known = case._asdict() | worked(case)._asdict()
    arguments = {name: deepcopy(known[name]) for name in exercise.takes}
    result, error = None, None
    with redirect_stdout(io.StringIO()) as printed:
        try:
            result = function(*arguments.values(), **({"weighted": True} if case.weighted else {}))
        except Exception as raised:
            error = raised
    if isinstance(result, np.ndarray | np.generic):
        result = result.tolist()
    changed = [name for name, value in arguments.items() if repr(value) != repr(known[name])]
    return Attempt(case, exercise, result, error, changed, printed.getvalue())


def _are_numbers(result: Any) -> bool:
    return isinstance(result, list | tuple | range) and all(isinstance(value, Real) for value in result)


def _likely_slips(name: str, first: Attempt, attempts: list[Attempt]) -> tuple[Slip, ...]:
    """The fewest slips, up to three, that would give this answer here, and the student's on every other case."""
    slips = [slip for slip in SLIPS if name in (slip.part, "my_classify")]
    # A crash on a later case is another matter, and will have its turn.
    answered = [first, *(attempt for attempt in attempts if not attempt.error)]
    for suspects in chain.from_iterable(combinations(slips, count) for count in (1, 2, 3)):
        are_apart = len({slip.part for slip in suspects}) == len(suspects)
        if are_apart and all(attempt.agrees_with(*suspects) for attempt in answered):
            return suspects
    return ()


def _diagnosis(name: str, first: Attempt, attempts: list[Attempt]) -> list[str]:
    exercise, result, hint = first.exercise, first.result, first.case.hint
    if first.changed:
        return [f"Likely slip: changing its arguments. It changed {' and '.join(first.changed)}. Work on a copy."]
    has_results = any(attempt.result is not None for attempt in attempts)
    if has_results and (slips := _likely_slips(name, first, attempts)):
        return [f"Likely slip: {slip.name}. {slip.advice}" for slip in slips]
    if first.error:
        return [hint or f"It is called as {name}({', '.join(exercise.takes)}), with plain lists rather than arrays."]
    if result is None:
        return [f"Likely slip: no return. It must return {exercise.in_words}. {hint}".strip()]
    is_label = isinstance(result, str) and result in first.case.labels
    if not (is_label if exercise.gives == "answers" else _are_numbers(result)):
        return [f"Likely slip: the wrong kind of result. It must return {exercise.in_words}."]
    if name == "rank" and list(result) == sorted(worked(first.case).distances):
        return [f"Likely slip: the wrong kind of result. These are distances. It must return {exercise.in_words}."]
    return [
        f"None of the usual slips explains all its answers. {hint or 'Print each step for this case, and compare.'}"
    ]


def _report(name: str, first: Attempt, attempts: list[Attempt]) -> str:
    if all(isinstance(attempt.error, NotImplementedError) for attempt in attempts):
        return f"{name} is not written yet."
    case, exercise, right = first.case, first.exercise, worked(first.case)
    known = case._asdict() | right._asdict()
    arguments = [f"{argument}={_written(known[argument])}" for argument in exercise.takes]
    wanted = right.answers[0] if exercise.gives == "answers" else known[exercise.gives]
    number = next(number for number, attempt in enumerate(attempts, start=1) if attempt is first)
    lines = [
        f"{name} differs from the definition on case {number} of {len(attempts)}:",
        "",
        f"    {name}({', '.join(arguments + ['weighted=True'] * case.weighted)})",
        "",
        *(f"    {line}" for line in _working(case, right)),
        "",
        f"The definition gives {_written(wanted)}.",
        _outcome(first),
    ]
    if first.printed:
        lines.append(f"It printed:\n{first.printed[:1000].rstrip()}")
    return "\n".join([*lines, "", *_diagnosis(name, first, attempts)])


def _outcome(attempt: Attempt) -> str:
    if attempt.error is None:
        return f"Yours gives {_written(attempt.result)}."
    frames = traceback.extract_tb(attempt.error.__traceback__)[1:]
    own = [frame for frame in frames if "site-packages" not in frame.filename and frame.line]
    where = f"\n    in {own[-1].name}: {own[-1].line}" if own else ""
    return f"Yours raised {traceback.format_exception_only(attempt.error)[-1].strip()}{where}"


def _working(case: Case, right: Working) -> list[str]:
    lines = [f"From the query {_written(case.query)}, nearest first:", "row  point         label  distance"]
    for row in right.ranked:
        squares = " + ".join(f"{abs(a - b):g}²" for a, b in zip(case.query, case.points[row], strict=True))
        distance = f"√({squares}) = {right.distances[row]:.4g}"
        kept = "kept" if row in right.neighbours else ""
        lines.append(f"{row:>3}  {_written(case.points[row]):<13} {case.labels[row]:<6} {distance:<26} {kept}".rstrip())
    votes = ", ".join(f"{label} {total:.4g}" for label, total in right.totals.items())
    return [*lines, f"{'Weighted votes' if case.weighted else 'Votes'} with k = {case.k}: {votes}"]


def _written(value: Any) -> str:
    if isinstance(value, list) and len(value) <= _SHORT.maxlist:
        return f"[{', '.join(map(_written, value))}]"
    return f"{value:.7g}" if isinstance(value, float) else _SHORT.repr(value)
