"""The numbers that lessons quote, each computed from a scene as the page computes it."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from knn_lab.core import evaluation
from knn_lab.core.steps import Array
from knn_lab.figures import charts, digits, sums
from knn_lab.scene.scene import Scene
from knn_lab.study import curves, experiments
from knn_lab.study.jobs import Memo
from knn_lab.study.study import Study, Verdict


class Fact(NamedTuple):
    value: Any
    text: str


def _plain(value: Any) -> Fact:
    return Fact(value, str(value))


def _number(value: float) -> Fact:
    return Fact(value, digits.number(value))


def _share(value: float) -> Fact:
    return Fact(value, digits.percent(value))


def _whole_share(value: float) -> Fact:
    return Fact(value, f"{value:.0%}")


def _merit(study: Study, value: float) -> Fact:
    """An accuracy or a mean squared error, as the scene's chart shows it."""
    if not study.data.classes:
        return _number(value)
    return _share(1 - value if study.scene.as_error else value)


def _series(study: Study, name: str) -> curves.Series:
    series = curves.series(study, name)
    assert series
    return series


def _score(study: Study, name: str, k: int) -> Fact:
    values = _series(study, name).values
    return _merit(study, values[min(k, len(values)) - 1])


def _best_k(study: Study) -> int:
    return curves.best_k(study, _series(study, "loo"))


def _true_score(study: Study) -> Fact:
    """One point of the true curve, which costs far less than the whole of it."""
    assert study.population
    X, y = study.population.sample(curves.FRESH_POINTS, stream=1)
    predicted = study.trained.predict(study.prepared(X, study.sample.noise_size, stream=2))
    return _merit(study, float(np.mean(predicted == y if study.data.classes else (predicted - y) ** 2)))


def _floor(study: Study) -> Fact:
    assert study.population
    least = study.population.least_error()
    return _merit(study, 1 - least if study.data.classes else least)


def _verdict(study: Study) -> Verdict:
    assert study.verdict
    return study.verdict


def _written(study: Study) -> sums.Written:
    return sums.Written(study, _verdict(study))


def _winner_votes(study: Study) -> Fact:
    winner = int(_verdict(study).answer)
    return Fact(_verdict(study).totals[winner], _written(study).total(winner))


def _weight_share(study: Study) -> Fact:
    verdict = _verdict(study)
    return _whole_share(max(verdict.totals.values()) / verdict.votes.sum())


def _confusion(study: Study) -> Array:
    found = curves.answers(study, on_test=False)
    return evaluation.confusion(found.predicted, study.sample.y[found.rows], len(study.data.classes))


def _recall(study: Study) -> Fact:
    row = _confusion(study)[study.scene.starved]
    return _share(row[study.scene.starved] / max(row.sum(), 1))


def _part(study: Study, name: str) -> Fact:
    parts = experiments.decomposition(study)
    if parts is None:
        return _number(0)
    return Fact(getattr(parts, name)[study.scene.k - 1], sums.error_parts(parts, study.scene.k)[name])


def _nearest_over_farthest(study: Study) -> Fact:
    distances = charts.relative_distances(study)
    return _whole_share(distances.min() / distances.max())


KINDS: dict[str, Callable[[Study], Fact]] = {
    "k": lambda study: _plain(study.scene.k),
    "p": lambda study: _number(study.scene.p),
    "points": lambda study: _plain(len(study.sample.train)),
    "test_points": lambda study: _plain(len(study.sample.test)),
    "features": lambda study: _plain(len(study.query)),
    "noise_features": lambda study: _plain(study.noise_features),
    "stretch": lambda study: _number(study.stretch),
    "across": lambda study: _number(np.ptp(study.sample.X[:, study.axes[0]])),
    "up": lambda study: _number(np.ptp(study.sample.X[:, study.axes[1]])),
    "winner": lambda study: _plain(study.data.classes[int(_verdict(study).answer)]),
    "winner_votes": _winner_votes,
    "winner_share": _weight_share,
    "leaders": lambda study: _plain(len(_verdict(study).leaders)),
    "hidden_class": lambda study: _plain(study.data.classes[study.sample.y[study.scene.hidden]]),
    "prediction": lambda study: Fact(_verdict(study).answer, _written(study).prediction),
    "radius": lambda study: Fact(_verdict(study).distances[-1], _written(study).distance(-1)),
    "loo": lambda study: _score(study, "loo", study.scene.k),
    "training": lambda study: _score(study, "training", study.scene.k),
    "test": lambda study: _score(study, "test", study.scene.k),
    "true": _true_score,
    "best_k": lambda study: _plain(_best_k(study)),
    "mistakes": lambda study: _plain(len(curves.mistakes(study))),
    "balanced": lambda study: _share(evaluation.class_scores(_confusion(study))["Balanced accuracy"]),
    "baseline": lambda study: _share(evaluation.class_scores(_confusion(study))["Majority baseline"]),
    "starved_points": lambda study: _plain(int((study.sample.y[study.sample.train] == study.scene.starved).sum())),
    "starved_recall": _recall,
    "floor": _floor,
    "bias": lambda study: _part(study, "bias"),
    "variance": lambda study: _part(study, "variance"),
    "nearest_over_farthest": _nearest_over_farthest,
}


def compute(kind: str, scene: Scene) -> Fact:
    """Asking once starts the jobs that the fact needs; asking again reads their finished answers."""
    memo = Memo()
    KINDS[kind](Study(scene, memo))
    memo.work(seconds=float("inf"))
    return KINDS[kind](Study(scene, memo))
