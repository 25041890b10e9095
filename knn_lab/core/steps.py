"""k-nearest neighbours in four steps: measure, rank, keep k, vote.

This is the definition, and it needs only Python. Paste it, and try:

>>> classify((1, 1), [(0, 0), (1, 0), (5, 5)], ["A", "A", "B"], k=3)
'A'

`distance` and `weight` can be any of the functions in formulas.py. A tied vote goes to the class
of the nearest neighbour or, with ties="lowest", to the lowest label.
"""

from collections.abc import Callable
from itertools import pairwise
from math import dist, isclose
from typing import Any


def equal(distance: float, farthest: float) -> float:
    return 1  # Other weights use this distance and the k-th.


def classify(
    query: list,
    points: list,
    labels: list,
    k: int,
    distance: Callable = dist,
    weight: Callable = equal,
    ties: str = "nearest",
) -> Any:
    neighbours = keep(rank(measure(query, points, distance)), k)
    return elect(tally(neighbours, labels, weight), ties)


def regress(
    query: list, points: list, values: list, k: int, distance: Callable = dist, weight: Callable = equal
) -> float:
    neighbours = keep(rank(measure(query, points, distance)), k)
    return average(neighbours, values, weight)


def measure(query: list, points: list, distance: Callable) -> list:
    return [distance(query, point) for point in points]


def rank(distances: list) -> list:
    rows = range(len(distances))
    # Pairs sort by distance first, and then by row.
    return sorted(zip(without_rounding(distances), rows))


def keep(ranked: list, k: int) -> list:
    return ranked[:k]


def tally(neighbours: list, labels: list, weight: Callable) -> dict:
    farthest, _ = neighbours[-1]
    totals: dict = {}  # The nearest class comes first.
    for distance, row in neighbours:
        totals.setdefault(labels[row], 0)
        totals[labels[row]] += weight(distance, farthest)
    return totals


def elect(totals: dict, ties: str) -> Any:
    enough = max(totals.values()) * (1 - 1e-12)  # rounding
    leaders = [c for c in totals if totals[c] >= enough]
    return leaders[0] if ties == "nearest" else min(leaders)


def average(neighbours: list, values: list, weight: Callable) -> float:
    farthest, _ = neighbours[-1]
    total = total_weight = 0.0
    for distance, row in neighbours:
        total += weight(distance, farthest) * values[row]
        total_weight += weight(distance, farthest)
    return total / total_weight


def without_rounding(distances: list) -> list:
    """To a computer, 0.3 - 0.2 is not quite 0.2 - 0.1. Distances this close become equal."""
    same = {distance: distance for distance in distances}
    for nearer, farther in pairwise(sorted(distances)):
        if isclose(nearer, farther, rel_tol=1e-10):
            same[farther] = same[nearer]
    return [same[distance] for distance in distances]
