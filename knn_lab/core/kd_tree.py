"""A k-d tree: the neighbours that steps.py finds, without measuring every point.

>>> tree = plant([[x, x % 7] for x in range(100)])
>>> events = list(search(tree, [42, 1], k=2))
>>> neighbours(events, k=2), len(measured(events))
([(1.0, 42), (1.0, 43)], 9)

`distance` must never fall when a gap along one axis grows. Euclidean, Manhattan, Chebyshev
and Minkowski distance are like that, and cosine distance is not.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import dist, inf
from typing import Literal, NamedTuple

from knn_lab.core import steps

LEAF = 5  # A cell with no more points than this is not cut.


@dataclass(eq=False)
class Cell:
    """A box, from `low` to `high` in each feature, and the rows of the points in it."""

    points: list
    rows: list
    low: list
    high: list

    @cached_property
    def halves(self) -> tuple["Cell", ...]:
        """Cut at the median of the widest feature, once, when first needed. A leaf has none."""
        if len(self.rows) <= LEAF:
            return ()
        columns = zip(*(self.points[row] for row in self.rows), strict=True)
        widths = [max(column) - min(column) for column in columns]
        axis = widths.index(max(widths))
        rows = sorted(self.rows, key=lambda row: self.points[row][axis])
        middle = len(rows) // 2
        low, high = self.low.copy(), self.high.copy()
        low[axis] = high[axis] = (self.points[rows[middle - 1]][axis] + self.points[rows[middle]][axis]) / 2
        return Cell(self.points, rows[:middle], self.low, high), Cell(self.points, rows[middle:], low, self.high)

    def nearest_place(self, query: list) -> list:
        sides = zip(query, self.low, self.high, strict=True)
        return [low if x < low else high if x > high else x for x, low, high in sides]


class Event(NamedTuple):
    kind: Literal["descend", "measure", "prune"]
    cell: Cell
    radius: float  # of the ball afterwards: the k-th least distance so far
    distances: Sequence[float] = ()  # to a measured leaf's rows


def plant(points: list) -> Cell:
    features = len(points[0])
    return Cell(points, list(range(len(points))), [-inf] * features, [inf] * features)


def cells(tree: Cell) -> Iterator[Cell]:
    yield tree
    for half in tree.halves:
        yield from cells(half)


def search(tree: Cell, query: list, k: int, distance: Callable = dist) -> Iterator[Event]:
    least: list = []
    radius = inf  # Until k points are measured, any point could be a neighbour.
    # A point on the rim can still win by its row, and so can one that a chain of roundings ties to it.
    rounding = 1 + 2e-10 * len(tree.rows)
    waiting = [tree]
    while waiting:
        cell = waiting.pop()
        if distance(query, cell.nearest_place(query)) > radius * rounding:
            yield Event("prune", cell, radius)
        elif cell.halves:
            below, above = cell.halves
            is_below = below.nearest_place(query) == cell.nearest_place(query)
            near, far = (below, above) if is_below else (above, below)
            waiting += [far, near]  # The last one in is the first one out.
            yield Event("descend", near, radius)
        else:
            distances = steps.measure(query, [cell.points[row] for row in cell.rows], distance)
            least = sorted(least + distances)[:k]
            radius = least[-1] if len(least) == k else inf
            yield Event("measure", cell, radius, distances)


def measured(events: list) -> dict:
    """The distance to each row that was measured."""
    leaves = [event for event in events if event.kind == "measure"]
    return {row: d for leaf in leaves for row, d in zip(leaf.cell.rows, leaf.distances, strict=True)}


def neighbours(events: list, k: int) -> list:
    """Rank and keep as the definition does, among the measured points only."""
    distances = measured(events)
    rows = sorted(distances)
    ranked = steps.rank([distances[row] for row in rows])
    return [(distance, rows[place]) for distance, place in steps.keep(ranked, k)]
