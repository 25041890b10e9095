"""k-nearest neighbours in four steps: measure, rank, keep k, vote.

k-NN is supervised and lazy: "training" only remembers the labelled points, and all the
work happens when a query arrives. This file is the definition. The rest of the core finds
the same answers sooner, and the tests hold it to them.

Each function also takes many queries at once: the last axis runs over one query's points.
"""

from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Metric = Literal["euclidean", "manhattan", "chebyshev", "minkowski", "cosine", "hamming"]
Weights = Literal["uniform", "distance"]
Ties = Literal["nearest", "lowest"]

# To a computer, 0.3 - 0.2 is not quite 0.2 - 0.1. Numbers this close, relatively, are equal.
SAME_DISTANCE = 1e-10
SAME_TOTAL = 1e-12


def classify(
    query: Array,
    points: Array,
    labels: Array,
    k: int,
    metric: Metric = "euclidean",
    p: float = 2,
    weights: Weights = "uniform",
    ties: Ties = "nearest",
) -> Array:
    """The class that the k points nearest to the query vote for. Classes are 0, 1, 2..."""
    distances = measure(query, points, metric, p)
    distances, order = rank(distances)
    distances, neighbours = keep(distances, order, k)
    votes = weigh(distances, weights, softening(points))
    totals = tally(labels[neighbours], votes, classes=labels.max() + 1)
    return elect(totals, labels[neighbours], ties)


def measure(query: Array, points: Array, metric: Metric, p: float = 2) -> Array:
    """Step 1. How far is each point from the query?"""
    gaps = np.abs(points - query)  # one gap for each feature
    match metric:
        case "euclidean":  # as the crow flies
            return np.sqrt((gaps**2).sum(axis=-1))
        case "manhattan":  # along city blocks
            return gaps.sum(axis=-1)
        case "chebyshev":  # the largest gap alone
            return gaps.max(axis=-1)
        case "minkowski":  # (sum of gap^p)^(1/p), in units of the largest gap, lest it overflow
            largest = gaps.max(axis=-1, keepdims=True)
            shares = gaps / np.where(largest > 0, largest, 1)
            return largest[..., 0] * (shares**p).sum(axis=-1) ** (1 / p)
        case "hamming":  # how many positions differ
            return (gaps > 0).sum(axis=-1, dtype=float)
        case "cosine":  # 1 - cos(angle), which is half the squared gap between directions
            apart = ((direction(points) - direction(query)) ** 2).sum(axis=-1) / 2
            apart = np.where(apart < SAME_DISTANCE**2, 0, apart)
            return np.where(points.any(axis=-1) & query.any(axis=-1), apart, 1.0)


def direction(points: Array) -> Array:
    """The points at length 1. Zero has no direction: cosine puts it at distance 1 from all."""
    lengths = np.linalg.norm(points, axis=-1, keepdims=True)
    return points / np.where(lengths > 0, lengths, 1)


def rank(distances: Array) -> tuple[Array, Array]:
    """Step 2. Sort, nearest first. Among equal distances, the earlier row comes first."""
    order = np.argsort(distances, axis=-1)
    ranked = np.take_along_axis(distances, order, axis=-1)
    # A distance that only rounding sets apart from the one before takes that one's value.
    is_farther = np.diff(ranked, axis=-1, prepend=0) > SAME_DISTANCE * ranked
    ranked = np.maximum.accumulate(np.where(is_farther, ranked, 0), axis=-1)
    by_distance_then_row = np.lexsort((order, ranked), axis=-1)
    return ranked, np.take_along_axis(order, by_distance_then_row, axis=-1)


def keep(distances: Array, order: Array, k: int) -> tuple[Array, Array]:
    """Step 3. Keep the first k, or all of them if there are fewer."""
    return distances[..., :k], order[..., :k]


def weigh(distances: Array, weights: Weights, eps: float) -> Array:
    """Step 4 begins. Each neighbour has one vote, or the more the nearer it is."""
    if weights == "uniform":
        return np.ones_like(distances)
    return 1 / (distances + eps)


def softening(points: Array) -> float:
    """The eps that spares an exact match a division by zero. It shrinks with tiny units."""
    widest = float(np.ptp(np.asfortranarray(points), axis=0).max())
    return 1e-9 * widest if 0 < widest < 1 else 1e-9


def tally(labels: Array, votes: Array, classes: int) -> Array:
    """Add up the votes in rank order: totals[c] is what class c has."""
    return running_tally(labels, votes, classes)[..., -1]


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
