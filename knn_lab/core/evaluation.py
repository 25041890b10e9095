"""Scoring a model for every k from one ranking: accuracy for classes, mean squared error for values."""

from collections.abc import Callable, Iterator

import numpy as np

from knn_lab.core.arrays import Array
from knn_lab.core.models import KNN, check_count, r_squared
from knn_lab.core.workers import chunks, in_parallel

MAX_CURVE = 10_000_000


def leave_one_out(model: KNN, max_k: int) -> Array:
    """Hide each point, predict it from the rest, and score: [k - 1] is for k neighbours."""
    model.check_ready()
    check_count(max_k, "max_k")
    if max_k > MAX_CURVE:
        raise ValueError(f"max_k is {max_k:,}; the limit is {MAX_CURVE:,}.")
    if len(model.points) < 2:
        raise ValueError("Leave-one-out needs at least 2 points: one to hide and one to ask.")
    return left_out_sum(model, np.arange(len(model.points)), max_k) / len(model.points)


def left_out_sum(model: KNN, rows: Array, max_k: int) -> Array:
    """The merit of these rows when each is hidden in turn, summed, for k = 1..max_k."""
    return _sum_by_k(model, lambda part: model.search.nearest_others(rows[part], max_k), model.targets[rows], max_k)


def held_out_sum(model: KNN, queries: Array, truth: Array, max_k: int) -> Array:
    """The same for prepared queries, whose true targets are numbered as the model's are."""
    return _sum_by_k(model, lambda part: model.search.nearest(queries[part], max_k), truth, max_k)


def _sum_by_k(model: KNN, neighbours: Callable[[slice], tuple[Array, Array]], truth: Array, max_k: int) -> Array:
    kept = min(max_k, len(model.points))

    def merit_of(found: tuple[Array, Array, Array]) -> Array:
        distances, rows, wanted = found
        return model.merit(model.answer_by_k(distances, rows), wanted[:, None]).sum(axis=0)

    sums: list[Array] = []
    for part in chunks(len(truth), kept, 4e6):
        distances, rows = neighbours(part)
        smaller = chunks(len(rows), kept * model.outcomes, 2e5)
        sums += in_parallel(merit_of, [(distances[s], rows[s], truth[part][s]) for s in smaller])
    total = np.sum(sums, axis=0).astype(float)
    return np.pad(total, (0, max_k - len(total)), mode="edge")  # A larger k finds no more points.


def left_out_answers(model: KNN, rows: Array) -> Array:
    """What the model, at its own k, says of each of these rows while that row is hidden."""
    return model.answer(*model.search.nearest_others(rows, model.k))


def _spread_out(y: Array, stratified: bool, seed: int) -> Array:
    """The rows in a seeded order, class by class if stratified, ready to be dealt out like cards."""
    order = np.random.RandomState(seed).permutation(len(y))
    return order[np.argsort(y[order], kind="stable")] if stratified else order


def split(y: Array, share: float, stratified: bool, seed: int) -> Array:
    """True for the test rows: that share of the data, and of each class."""
    is_test = np.zeros(len(y), dtype=bool)
    is_test[_spread_out(y, stratified, seed)] = np.diff(np.floor(np.arange(len(y) + 1) * share + 0.499)) > 0
    return is_test


def folds(y: Array, count: int, stratified: bool, seed: int) -> Iterator[Array]:
    """For each fold, true for the rows that it holds out."""
    fold_of = np.empty(len(y), dtype=int)
    fold_of[_spread_out(y, stratified, seed)] = np.arange(len(y)) % count
    return (fold_of == fold for fold in range(min(count, len(y))))


def confusion(predicted: Array, truth: Array, classes: int) -> Array:
    """Counts, with the true class down and the predicted class across."""
    return np.bincount(truth * classes + predicted, minlength=classes**2).reshape(classes, classes)


def scores_by_class(matrix: Array) -> dict[str, Array]:
    """NaN where undefined: precision for a class never predicted, recall for one with no points, F1 if both."""
    right, said, sizes = matrix.diagonal(), matrix.sum(axis=0), matrix.sum(axis=1)
    with np.errstate(invalid="ignore"):
        return {"Precision": right / said, "Recall": right / sizes, "F1": 2 * right / (said + sizes)}


def class_scores(matrix: Array) -> dict[str, float]:
    return {
        "Accuracy": matrix.trace() / matrix.sum(),
        "Balanced accuracy": np.nanmean(scores_by_class(matrix)["Recall"]),
        "Majority baseline": matrix.sum(axis=1).max() / matrix.sum(),
    }


def value_scores(predicted: Array, truth: Array) -> dict[str, float]:
    mse = float(np.mean((predicted - truth) ** 2))
    mae = float(np.mean(np.abs(predicted - truth)))
    return {"MSE": mse, "RMSE": mse**0.5, "MAE": mae, "R²": r_squared(predicted, truth)}
