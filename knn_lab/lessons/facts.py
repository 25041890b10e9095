"""The numbers that lessons quote, each computed from a scene as the page computes it."""

from collections.abc import Callable
from typing import Any, NamedTuple

from knn_lab.core import evaluation
from knn_lab.figures import charts, words
from knn_lab.scene import curves, experiments
from knn_lab.scene.jobs import Memo
from knn_lab.scene.scene import Scene
from knn_lab.scene.study import Study


class Fact(NamedTuple):
    value: Any
    text: str


def _plain(value: Any) -> Fact:
    return Fact(value, str(value))


def _number(value: float) -> Fact:
    return Fact(value, words.number(value))


def _share(value: float) -> Fact:
    return Fact(value, words.percent(value))


def _score(study: Study, name: str, k: int | None = None) -> Fact:
    series = curves.series(study, name)
    value = series.values[min(k or study.scene.k, len(series.values)) - 1] if series else 0.0
    return _share(value) if study.data.classes else _number(value)


def _best_k(study: Study) -> int:
    series = curves.series(study, "loo")
    assert series
    return curves.best_k(study, series)


def _verdict(study: Study) -> Any:
    return study.verdict


def _confusion(study: Study) -> Any:
    found = curves.answers(study, on_test=False)
    return evaluation.confusion(found.predicted, study.sample.y[found.rows], len(study.data.classes))


def _recall(study: Study) -> Fact:
    row = _confusion(study)[study.scene.starved]
    return _share(row[study.scene.starved] / max(row.sum(), 1))


def _part(study: Study, name: str) -> Fact:
    parts = experiments.decomposition(study)
    return _number(getattr(parts, name)[study.scene.k - 1] if parts else 0.0)


def _floor(study: Study) -> Fact:
    assert study.population
    least = study.population.least_error()
    return _share(1 - least) if study.data.classes else _number(least)


def _nearest_over_farthest(study: Study) -> Fact:
    distances = charts.relative_distances(study)
    return Fact(distances.min() / distances.max(), f"{distances.min() / distances.max():.0%}")


KINDS: dict[str, Callable[[Study], Fact]] = {
    "k": lambda study: _plain(study.scene.k),
    "points": lambda study: _plain(len(study.sample.train)),
    "test_points": lambda study: _plain(len(study.sample.test)),
    "features": lambda study: _plain(len(study.query)),
    "stretch": lambda study: _number(study.stretch),
    "winner": lambda study: _plain(study.data.classes[_verdict(study).answer]),
    "winner_votes": lambda study: _number(max(_verdict(study).totals.values())),
    "leaders": lambda study: _plain(len(_verdict(study).leaders)),
    "prediction": lambda study: _number(_verdict(study).answer),
    "radius": lambda study: _number(_verdict(study).distances[-1]),
    "loo": lambda study: _score(study, "loo"),
    "training": lambda study: _score(study, "training"),
    "test": lambda study: _score(study, "test"),
    "true": lambda study: _score(study, "true"),
    "best_k": lambda study: _plain(_best_k(study)),
    "best_loo": lambda study: _score(study, "loo", _best_k(study)),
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
