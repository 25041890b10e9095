"""Ranking and voting for many queries at once. The last axis runs over one query's points."""

from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Ties = Literal["nearest", "lowest"]

# Numbers this close, relatively, differ only by rounding.
SAME_DISTANCE = 1e-10
SAME_TOTAL = 1e-12


def rank(distances: Array) -> tuple[Array, Array]:
    """Sort, nearest first. Among equal distances, the earlier row comes first."""
    order = np.argsort(distances, axis=-1)
    ranked = np.take_along_axis(distances, order, axis=-1)
    # A distance that only rounding sets apart from the one before takes that one's value.
    is_farther = np.diff(ranked, axis=-1, prepend=0) > SAME_DISTANCE * ranked
    ranked = np.maximum.accumulate(np.where(is_farther, ranked, 0), axis=-1)
    by_distance_then_row = np.lexsort((order, ranked), axis=-1)
    return ranked, np.take_along_axis(order, by_distance_then_row, axis=-1)


def keep(distances: Array, order: Array, k: int) -> tuple[Array, Array]:
    """Keep the first k, or all of them if there are fewer."""
    return distances[..., :k], order[..., :k]


def softening(points: Array) -> float:
    """The eps that spares an exact match a division by zero. It shrinks with tiny units."""
    widest = float(np.ptp(np.asfortranarray(points) if points.shape[1] < 16 else points, axis=0).max())
    return 1e-9 * widest if 0 < widest < 1 else 1e-9


def tally(labels: Array, votes: Array, classes: int) -> Array:
    """Add up the votes in rank order: totals[c] is what class c has."""
    slots = labels * len(labels) + np.arange(len(labels))[:, None]
    return np.bincount(slots.ravel(), votes.ravel(), classes * len(labels)).reshape(classes, len(labels))


def running_tally(labels: Array, votes: Array, classes: int) -> Array:
    """The totals after one neighbour, after two, and so on: the vote for every k at once."""
    return np.cumsum(is_class(labels, classes) * votes, axis=-1)


def elect(totals: Array, labels: Array, ties: Ties) -> Array:
    """The class with the most votes wins. A tie rule chooses among several."""
    if ties == "lowest":
        return leaders(totals).argmax(axis=0)
    # Otherwise the leader whose own nearest neighbour ranks first.
    best_rank = is_class(labels, len(totals)).argmax(axis=-1)
    return np.where(leaders(totals), best_rank, np.inf).argmin(axis=0)


def leaders(totals: Array) -> Array:
    """Which classes have the most votes?"""
    return totals >= totals.max(axis=0) * (1 - SAME_TOTAL)


def is_class(labels: Array, classes: int) -> Array:
    """One row for each class, true where a label is that class."""
    return np.equal.outer(np.arange(classes), labels)


def running_average(values: Array, votes: Array) -> Array:
    """Regression takes no vote: it answers the weighted mean. Here too, for every k at once."""
    return np.cumsum(votes * values, axis=-1) / np.cumsum(votes, axis=-1)
