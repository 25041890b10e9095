"""Cases small enough to work by hand. Coordinates are whole numbers, so rounding never makes or hides a tie."""

import random
from functools import cache
from math import dist
from typing import NamedTuple


class Case(NamedTuple):
    query: list[float]
    points: list[list[float]]
    labels: list[str]
    k: int
    hint: str = ""  # the rule that it was made to try
    weighted: bool = False


def _case(query: tuple, points: list[tuple], labels: str, k: int, hint: str = "", weighted: bool = False) -> Case:
    """Floats, with which ^ in place of ** fails aloud."""
    return Case(list(map(float, query)), [list(map(float, p)) for p in points], list(labels), k, hint, weighted)


_ALL_FEATURES = "The distance takes every feature, however many there are."
_EQUAL_DISTANCES = "Of points at the same distance, the earlier row ranks first."
_TIED_VOTE = "A tied vote goes to the tied class whose neighbour ranks first."
_WEIGHT = "Each neighbour weighs 1 / (distance + 1e-9)."

_BY_HAND = [
    _case((0, 0), [(6, 8), (3, 4)], "AB", 1),
    _case((0, 0), [(0, 1), (3, 4), (6, 8)], "ABB", 1),
    _case((0, 0), [(8, 6), (0, 1), (3, 4), (2, 0), (0, 9)], "BBAAB", 3),
    _case((0, 0), [(0, 1), (2, 0), (3, 4), (0, 6)], "ABBA", 3),
    _case((0, 0), [(0, 1), (2, 0), (3, 4), (0, 6), (8, 6)], "AABBB", 5),
    _case((0, 0), [(6, 0), (3, 4)], "AB", 1),
    _case((0, 0), [(3, 4), (0, 1), (-2, 2)], "ABC", 1),
    _case((5, 5), [(1, 2), (5, 7), (11, 13)], "ABC", 1),
    _case((0, 0), [(4, 4), (5, 0)], "AB", 1),
    _case((0, 0, 0), [(1, 0, 9), (2, 1, 2)], "AB", 1, _ALL_FEATURES),
    _case((4,), [(0,), (5,), (9,)], "ABC", 1, _ALL_FEATURES),
    _case((1, 1), [(4, 5), (1, 1), (1, 3)], "ABA", 1, "A point at distance 0 is a neighbour like any other."),
    _case((5, 0), [(0, 0), (1, 0), (5, 1)], "AAB", 4, "With fewer than k points, keep them all."),
    _case((0, 0), [(-1, 0), (1, 0)], "AB", 1, _EQUAL_DISTANCES),
    _case((0, 0), [(1, 0), (-1, 0)], "BA", 1, _EQUAL_DISTANCES),
    _case((0, 0), [(1, 0), (0, 1), (-1, 0), (5, 0)], "ABBA", 3, "Points at the same distance each have a vote."),
    _case((0, 0), [(0, 2), (2, 0), (1, 0), (-2, 0), (0, -2)], "BBAAA", 3, _EQUAL_DISTANCES),
    _case((0, 0), [(2, 0), (1, 0)], "AB", 2, _TIED_VOTE),
    _case((0, 0), [(1, 0), (2, 0)], "AB", 2, _TIED_VOTE),
    _case((0, 0), [(1, 0), (2, 0), (3, 0), (4, 0)], "BAAB", 4, _TIED_VOTE),
    _case((0, 0), [(5, 0), (4, 0), (3, 0), (2, 0), (1, 0)], "BCBCA", 5, _TIED_VOTE),
    # 1/2 < 1/3 + 1/3, but 1/4 > 1/9 + 1/9: only a weighted vote shows a missing square root.
    _case((0, 0), [(2, 0), (0, 3), (-3, 0)], "ABB", 3, _WEIGHT, weighted=True),
    _case((0, 0), [(1, 0), (0, 4), (3, 4)], "ABB", 3, _WEIGHT, weighted=True),
    _case((0, 0), [(0, 1), (0, 0), (1, 0)], "ABA", 3, f"{_WEIGHT} That spares a division by zero.", weighted=True),
]


@cache
def cases() -> list[Case]:
    """The simplest first. Seeded ones follow, which tell apart slips that agree on those."""
    dice = random.Random(0)
    drawn: list[Case] = []
    while len(drawn) < 60:
        width, count = dice.choice([2, 2, 3]), dice.randint(6, 9)
        query, *points = [tuple(dice.randint(-6, 6) for _ in range(width)) for _ in range(count + 1)]
        labels = "".join(dice.choices("AB", k=count))
        if len({round(dist(query, point), 6) for point in points}) == count:
            drawn.append(_case(query, points, labels, dice.choice([1, 3, 5]), weighted=len(drawn) >= 40))
    return _BY_HAND + drawn
