"""The program in an exported script: a scene's answers by the four plain steps, beside scikit-learn's.

`script.py` copies this file's source, so it may use nothing of the lab but `steps` and `scaling`, imported by name.
"""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from sklearn.metrics import pairwise_distances
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor

from knn_lab.core.steps import (
    Array,
    Metric,
    Ties,
    Weights,
    direction,
    elect,
    keep,
    leaders,
    measure,
    rank,
    running_average,
    tally,
    weigh,
)

Ranking = tuple[Array, Array]  # one query's distances and rows, nearest first
MOST_NEIGHBOURS = 20_000_000  # scikit-learn holds every query's neighbours in memory at once.


@dataclass(frozen=True)
class Model:
    """All that k-NN remembers."""

    points: Array
    targets: Array  # values, or places in `classes`
    classes: tuple[str, ...]  # none for regression
    k: int
    metric: Metric
    p: float
    weights: Weights
    ties: Ties
    eps: float

    def restricted_to(self, rows: Array) -> "Model":
        return replace(self, points=self.points[rows], targets=self.targets[rows])


def print_prediction(model: Model, query: Array) -> None:
    def written(answers: Array) -> str:
        return model.classes[answers[0]] if model.classes else str(answers[0])

    print_both("prediction", model, query[None], written)


def print_score(title: str, model: Model, queries: Array | None, truth: Array, as_error: bool = False) -> None:
    """Without queries it is leave-one-out: each point is hidden in turn, and predicted from the rest."""

    def written(answers: Array) -> str:
        if not model.classes:
            return str(np.mean((answers - truth) ** 2))
        count = np.sum(answers != truth) if as_error else np.sum(answers == truth)
        return f"{count / len(truth):.1%} ({count} of {len(truth)})"

    print_both(title, model, queries, written)


def print_both(title: str, model: Model, queries: Array | None, written: Callable[[Array], str]) -> None:
    ours = predict(model, queries)
    print(f"{title}: {written(ours)}", flush=True)
    try:
        theirs, reasons = compare(model, queries, ours)
    except ValueError as error:
        print(f"  scikit-learn has no answer: {error}")
        return
    print(f"  scikit-learn: {written(theirs)}")
    for reason, count in reasons.items():
        share = f" on {count} of {len(ours)} points" if len(ours) > 1 else ""
        print(f"  It differs{share} because of {reason}.")


def predict(model: Model, queries: Array | None) -> Array:
    return np.array([answer(model, ranking) for ranking in rankings(model, queries)])


def answer(model: Model, ranking: Ranking) -> Array:
    """Steps 3 and 4: keep k, then vote or average."""
    distances, rows = keep(*ranking, model.k)
    votes, targets = weigh(distances, model.weights, model.eps), model.targets[rows]
    if model.classes:
        return elect(tally(targets, votes, len(model.classes)), targets, model.ties)
    return running_average(targets, votes)[-1]


def rankings(model: Model, queries: Array | None, only: Array | None = None) -> Iterator[Ranking]:
    """Steps 1 and 2 for each query, or `only` these: measure and rank, to at least one place beyond k."""
    is_leave_one_out = queries is None
    queries = model.points if queries is None else queries
    numbers = np.arange(len(queries)) if only is None else only
    for number, rows in zip(numbers, shortlists(model, queries[numbers]), strict=True):
        if is_leave_one_out:
            rows = rows[rows != number]  # Hidden by its index, so its duplicates still vote.
        distances, order = rank(measure(queries[number], model.points[rows], model.metric, model.p))
        yield distances, rows[order]


def shortlists(model: Model, queries: Array) -> Iterator[Array]:
    """For each query, the rows that could be among its k + 2 nearest. All rows would do, but slowly."""
    points, rough_metric, factor, slack = model.points, str(model.metric), 1.001, 0.0
    if model.metric == "euclidean":  # scikit-learn's own "euclidean" loses digits far from the origin.
        rough_metric = "sqeuclidean"
    elif model.metric == "minkowski":  # It is between the largest gap and features^(1/p) times that.
        rough_metric, factor = "chebyshev", factor * points.shape[1] ** (1 / model.p)
    elif model.metric == "cosine":  # The rough one is right only to so many decimal places.
        points, queries, slack = direction(points), direction(queries), 1e-9
    last = min(model.k + 1, len(points) - 1)
    for start in range(0, len(queries), 100):
        for rough in pairwise_distances(queries[start : start + 100], points, metric=rough_metric):
            yield np.flatnonzero(rough <= np.partition(rough, last)[last] * factor + slack)


def compare(model: Model, queries: Array | None, ours: Array) -> tuple[Array, Counter[str]]:
    """scikit-learn's answers, and how many of them differ from ours for each reason."""
    peer = scikit_learn(model, is_leave_one_out=queries is None)
    if peer.n_neighbors * len(ours) > MOST_NEIGHBOURS:
        raise ValueError("it would need too much memory for so large a k.")
    with np.errstate(all="ignore"):
        theirs = peer.predict(queries)
        differing = np.flatnonzero(differs(model, ours, theirs))
        if not len(differing):
            return theirs, Counter()
        their_rows = peer.kneighbors(queries, return_distance=False)[differing]
    pairs = zip(rankings(model, queries, only=differing), their_rows, strict=True)
    return theirs, Counter(reason_for(model, ranking, rows) for ranking, rows in pairs)


def scikit_learn(model: Model, is_leave_one_out: bool) -> Any:
    """The same model, as nearly as scikit-learn has it. It refuses a k above the number of points."""
    kind = KNeighborsClassifier if model.classes else KNeighborsRegressor
    available = len(model.points) - 1 if is_leave_one_out else len(model.points)
    peer = kind(min(model.k, available), metric=model.metric, p=model.p, weights=model.weights)
    return peer.fit(model.points, model.targets)


def differs(model: Model, ours: Array, theirs: Array) -> Array:
    """Values count as the same within a millionth of the targets' range."""
    return ~np.isclose(ours, theirs, rtol=1e-14, atol=1e-6 * np.ptp(model.targets))


def reason_for(model: Model, ranking: Ranking, their_rows: Array) -> str:
    """Why scikit-learn, which kept `their_rows`, gave another answer."""
    distances, rows = keep(*ranking, model.k)
    if set(rows) != set(their_rows):
        if len(ranking[0]) > model.k and ranking[0][model.k] == distances[-1]:
            return "a tie in distance, where the lab keeps the earlier row and scikit-learn any"
    elif model.classes and model.ties == "nearest" and is_tied(model, distances, rows):
        return "a tied vote, which the lab gives to the nearest and scikit-learn to the lowest label"
    elif model.weights == "distance" and distances[0] < 1e7 * model.eps:
        return "a very near point, which weighs 1 / (distance + eps) in the lab and 1 / distance in scikit-learn"
    return "rounding, which scikit-learn suffers from with large offsets, tiny units or a large p"


def is_tied(model: Model, distances: Array, rows: Array) -> bool:
    totals = tally(model.targets[rows], weigh(distances, model.weights, model.eps), len(model.classes))
    return bool(leaders(totals).sum() > 1)
