"""The answer for the query, with all that went into it."""

from dataclasses import dataclass

import numpy as np

from knn_lab.core import arrays
from knn_lab.core.arrays import Array
from knn_lab.core.models import KNN, KNNClassifier


@dataclass(frozen=True)
class Verdict:
    """One result for the rings, the table, the bars and the sentence, so that they cannot disagree."""

    rows: Array  # of the data, nearest first
    distances: Array
    votes: Array
    answer: float  # a class, or a value
    totals: dict[int, float]  # for each class that has points
    leaders: list[int]
    left_out: int | None  # a row as near as the last one kept


def decide(model: KNN, voters: Array, nearest: Array, places: Array) -> Verdict:
    """`voters` are the model's rows of the data. The k + 1 nearest have these distances, and places in `voters`."""
    k, found, places = model.k, nearest[None], places[None]
    distances, kept = arrays.keep(found, places, k)
    answer = model.decode(model.answer(distances, kept)).item()
    totals, leaders = {}, []
    if isinstance(model, KNNClassifier):
        tally = model.totals(distances, kept)[:, 0]
        totals = dict(zip(model.classes_.tolist(), tally.tolist(), strict=True))
        leaders = np.compress(arrays.leaders(tally), model.classes_).tolist()
    is_tie = found.shape[1] > k and found[0, k] == found[0, k - 1]
    left_out = int(voters[places[0, k]]) if is_tie else None
    return Verdict(voters[kept[0]], distances[0], model.votes(distances[0]), answer, totals, leaders, left_out)
