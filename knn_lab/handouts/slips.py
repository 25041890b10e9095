"""The usual slips, each as the definition with one part replaced. A slip is known by the answers that it gives."""

from collections.abc import Callable
from math import dist
from typing import NamedTuple

from knn_lab.core import formulas, steps
from knn_lab.handouts.cases import Case


class Slip(NamedTuple):
    name: str
    advice: str
    part: str  # a key of RIGHT
    instead: Callable


class Working(NamedTuple):
    distances: list[float]
    ranked: list[int]
    neighbours: list[int]
    totals: dict[str, float]
    answers: list[str]  # Several if any of them could come out, and none if nobody votes.


def _by(key: Callable[[float, int, str], object]) -> Callable:
    return lambda distances, labels: [r for _, r in sorted((key(d, r, labels[r]), r) for r, d in enumerate(distances))]


def _leaders(totals: dict, best: Callable) -> list:
    return [label for label in totals if totals[label] == best(totals.values())]


RIGHT: dict[str, Callable] = {
    "measure": dist,
    "rank": lambda distances, labels: [row for _, row in steps.rank(distances)],
    "keep": steps.keep,
    "weigh": formulas.inverse,
    "vote": lambda totals: [steps.elect(totals, "nearest")],
}

_PYTHAGORAS = "Square each gap, add the squares, and take the square root of the sum."
_BACKWARDS = "sorting the wrong way", "The farthest points were kept. The smallest distance ranks first."
_EQUAL = "ties in distance"
_WRONG_K = "the wrong k"

SLIPS = [
    Slip(
        "no square root",
        "These are squared distances. They rank the points in the same order, but they give other weights.",
        "measure",
        lambda query, point: dist(query, point) ** 2,
    ),
    Slip("gaps added without squaring", f"That is Manhattan distance. {_PYTHAGORAS}", "measure", formulas.manhattan),
    Slip("gaps that cancel", _PYTHAGORAS, "measure", lambda query, point: abs(sum(query) - sum(point))),
    Slip("gaps that cancel", _PYTHAGORAS, "measure", lambda query, point: sum(query) - sum(point)),
    Slip("gaps that cancel", _PYTHAGORAS, "measure", lambda query, point: sum(point) - sum(query)),
    Slip("features left out", "Only the first feature counts.", "measure", lambda q, p: dist(q[:1], p[:1])),
    Slip("features left out", "Only the last feature counts.", "measure", lambda q, p: dist(q[-1:], p[-1:])),
    Slip("features left out", "Only two features count.", "measure", lambda q, p: dist(q[:2], p[:2])),
    Slip(*_BACKWARDS, "rank", _by(lambda distance, row, label: -distance)),
    Slip(*_BACKWARDS, "rank", _by(lambda distance, row, label: (-distance, -row))),
    Slip(*_BACKWARDS, "rank", _by(lambda distance, row, label: (-distance, -ord(label)))),
    Slip("no sorting", "The rows are still in the data's order.", "rank", _by(lambda distance, row, label: row)),
    Slip(
        _EQUAL,
        "Of points at the same distance, the later row ranked first. It should be the earlier.",
        "rank",
        _by(lambda distance, row, label: (distance, -row)),
    ),
    Slip(
        _EQUAL,
        "Sorting (distance, label) pairs lets the label settle equal distances. The earlier row should rank first.",
        "rank",
        _by(lambda distance, row, label: (distance, label)),
    ),
    Slip(
        _EQUAL,
        "Looking a row up by its distance, as .index() does, finds the same row for all points at that distance.",
        "rank",
        lambda distances, labels: [distances.index(distance) for distance in sorted(distances)],
    ),
    Slip(
        _EQUAL,
        "A dictionary keyed by distance keeps only one of the points at each distance.",
        "rank",
        lambda distances, labels: [row for _, row in sorted({d: row for row, d in enumerate(distances)}.items())],
    ),
    Slip(*_BACKWARDS, "keep", lambda ranked, k: ranked[-k:]),
    Slip(_WRONG_K, "k + 1 neighbours were kept. [:k] gives exactly k.", "keep", lambda ranked, k: ranked[: k + 1]),
    Slip(_WRONG_K, "k − 1 neighbours were kept. [:k] gives exactly k.", "keep", lambda ranked, k: ranked[: k - 1]),
    Slip(_WRONG_K, "Only the nearest point counts, whatever k is.", "keep", lambda ranked, k: ranked[:1]),
    Slip(_WRONG_K, "3 neighbours were kept, whatever k is.", "keep", lambda ranked, k: ranked[:3]),
    Slip(_WRONG_K, "5 neighbours were kept, whatever k is.", "keep", lambda ranked, k: ranked[:5]),
    Slip(_WRONG_K, "Every point votes, whatever k is.", "keep", lambda ranked, k: ranked),
    Slip("the nearest point skipped", "Python counts from 0.", "keep", lambda ranked, k: ranked[1 : k + 1]),
    Slip("the nearest point skipped", "Python counts from 0.", "keep", lambda ranked, k: ranked[1:k]),
    Slip("weights left out", "With weighted=True, each weighs 1 / (distance + 1e-9).", "weigh", steps.equal),
    Slip("weights upside down", "Nearer points weigh more: 1 / (distance + 1e-9).", "weigh", lambda near, far: near),
    Slip(
        "ties in the vote",
        "A tied vote goes to the tied class whose neighbour ranks first.",
        "vote",
        lambda totals: _leaders(totals, max),
    ),
    Slip("the fewest votes win", "The class with the most should.", "vote", lambda totals: _leaders(totals, min)),
    Slip(
        "labels compared in place of votes",
        "max() of a dictionary compares its keys. Give it key=totals.get.",
        "vote",
        lambda totals: [max(totals)],
    ),
]


def worked(case: Case, *slips: Slip) -> Working:
    """The four steps, with these slips."""
    parts = RIGHT | {slip.part: slip.instead for slip in slips}
    distances = steps.measure(case.query, case.points, parts["measure"])
    ranked = parts["rank"](distances, case.labels)
    rows = parts["keep"](ranked, case.k)
    if not rows:
        return Working(distances, ranked, rows, {}, [])
    weight = parts["weigh"] if case.weighted else steps.equal
    voters = [(abs(distances[row]), row) for row in rows]  # Gaps that cancel can leave a negative distance.
    totals = steps.tally(voters, case.labels, weight)
    return Working(distances, ranked, rows, totals, parts["vote"](totals))
