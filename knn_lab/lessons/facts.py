"""The numbers that lessons quote, each computed from a scene as the page computes it."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from knn_lab.core import evaluation
from knn_lab.core.arrays import Array
from knn_lab.figures import sums
from knn_lab.scene.scene import Scene
from knn_lab.study import curves, digits
from knn_lab.study.study import Study
from knn_lab.study.verdict import Verdict
from knn_lab.views import bias_variance, dimensions, finished_study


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
    return Fact(study.task.shown(value), study.task.written(study.task.shown(value)))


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
    X, y = curves.fresh_points(study.sample, study.population)
    return _merit(study, float(np.mean(study.trained.merit(study.trained.predict(X), y))))


def _floor(study: Study) -> Fact:
    assert study.population
    return _merit(study, study.task.error(study.population.least_error()))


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
    parts = bias_variance.decomposition(study)
    if parts is None:
        return _number(0)
    return Fact(getattr(parts, name)[study.scene.k - 1], parts.written(study.scene.k)[name])


KINDS: dict[str, Callable[[Study], Fact]] = {
    "k": lambda study: _plain(study.scene.k),
    "p": lambda study: _number(study.scene.p),
    "points": lambda study: _plain(len(study.sample.train)),
    "test_points": lambda study: _plain(len(study.sample.test)),
    "features": lambda study: _plain(len(study.query)),
    "noise_features": lambda study: _plain(study.columns.noise_features),
    "stretch": lambda study: _number(study.columns.stretch),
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
    "nearest_over_farthest": lambda study: _whole_share(dimensions.nearest_over_farthest(study)),
}


def compute(kind: str, scene: Scene) -> Fact:
    study = finished_study(Study(scene))
    return study.memo.finished(lambda: KINDS[kind](study))
