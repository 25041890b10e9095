"""The program in an exported script: a scene's answers by the four plain steps, beside scikit-learn's.

`script.py` copies this file's source, so it may use nothing of the lab but `steps`, imported by name.
"""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.spatial.distance import cdist
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor

from knn_lab.core.arrays import Array
from knn_lab.core.steps import average, elect, keep, measure, rank, tally

Ranking = list[tuple[float, int]]  # one query's distances and rows, nearest first
MOST_NEIGHBOURS = 20_000_000  # scikit-learn holds every query's neighbours in memory at once.


@dataclass(frozen=True)
class Model:
    """All that k-NN remembers."""

    points: Array
    targets: Any  # values, or places in `classes`
    classes: tuple[str, ...]  # none for regression
    k: int
    distance: Callable[[list, list], float]
    weight: Callable[[float, float], float]
    ties: str
    peer: dict[str, Any]  # the same distance and weights in scikit-learn's words, where it has any
    rough: tuple[str, float] | None  # a SciPy distance, and the factor within which it ranks as `distance` does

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


def answer(model: Model, ranking: Ranking) -> float:
    """Steps 3 and 4: keep k, then vote or average."""
    neighbours = keep(ranking, model.k)
    if model.classes:
        return elect(tally(neighbours, model.targets, model.weight), model.ties)
    return average(neighbours, model.targets, model.weight)


def rankings(model: Model, queries: Array | None, only: Array | None = None) -> Iterator[Ranking]:
    """Steps 1 and 2 for each query, or `only` these: measure and rank, to at least one place beyond k."""
    is_leave_one_out = queries is None
    queries = model.points if queries is None else queries
    numbers = np.arange(len(queries)) if only is None else only
    for number, rows in zip(numbers, shortlists(model, queries[numbers]), strict=True):
        if is_leave_one_out:
            rows = rows[rows != number]  # Hidden by its index, so its duplicates still vote.
        distances = measure(queries[number].tolist(), model.points[rows].tolist(), model.distance)
        yield [(distance, rows[place]) for distance, place in rank(distances)]


def shortlists(model: Model, queries: Array) -> Iterator[Array]:
    """For each query, the rows that could be among its k + 2 nearest. All rows would do, but slowly."""
    last = min(model.k + 1, len(model.points) - 1)
    for query in queries:
        if model.rough is None:
            yield np.arange(len(model.points))
            continue
        rough = cdist(query[None], model.points, model.rough[0])[0]
        # Written so that a distance that SciPy cannot give (NaN) leaves no row out.
        yield np.flatnonzero(~(rough > np.partition(rough, last)[last] * model.rough[1] * 1.001 + 1e-12))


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

    def weights(distances: Array) -> Array:
        return np.array([[model.weight(distance, row[-1]) for distance in row] for row in distances.tolist()])

    peer = kind(min(model.k, available), **({"metric": model.distance, "weights": weights} | model.peer))
    return peer.fit(model.points, model.targets)


def differs(model: Model, ours: Array, theirs: Array) -> Array:
    """Values count as the same within a millionth of the targets' range."""
    return ~np.isclose(ours, theirs, rtol=1e-14, atol=1e-6 * np.ptp(model.targets))


def reason_for(model: Model, ranking: Ranking, their_rows: Array) -> str:
    """Why scikit-learn, which kept `their_rows`, gave another answer."""
    neighbours = keep(ranking, model.k)
    if {row for _, row in neighbours} != set(their_rows):
        if len(ranking) > model.k and ranking[model.k][0] == neighbours[-1][0]:
            return "a tie in distance, where the lab keeps the earlier row and scikit-learn any"
    elif model.classes and answer(model, ranking) != answer(replace(model, ties="lowest"), ranking):
        return "a tied vote, which the lab gives to the nearest and scikit-learn to the lowest label"
    elif model.peer.get("weights") == "distance" and neighbours[0][0] * model.weight(0, 0) < 1e7:
        return "a very near point, which weighs 1 / (distance + eps) in the lab and 1 / distance in scikit-learn"
    return "rounding, which scikit-learn suffers from with large offsets, tiny units or a large p"
