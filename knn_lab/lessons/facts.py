"""The numbers that lessons quote, each computed from a scene as the page computes it.

One that has no meaning for the scene, or whose job has no first answer yet, raises ValueError.
"""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

import numpy as np

from knn_lab.core import evaluation
from knn_lab.core.arrays import Array
from knn_lab.core.models import KNN
from knn_lab.data.generators import Population
from knn_lab.figures import sums
from knn_lab.scene.scene import Scene
from knn_lab.study import costs, curves, digits, growth, rasters
from knn_lab.study.jobs import Slices
from knn_lab.study.sample import Sample
from knn_lab.study.study import Study
from knn_lab.study.verdict import Verdict
from knn_lab.views import bias_variance, dimensions, folds, view_of

T = TypeVar("T")


class Fact(NamedTuple):
    value: Any
    text: str


class Kind(NamedTuple):
    fact_of: Callable[[Study], Fact]
    is_share: bool = False  # It is written as a percentage, where there are classes.


def _known(value: T | None) -> T:
    if value is None:
        raise ValueError("That is not known for this scene.")
    return value


def _with_points(study: Study, least: int = 2) -> Study:
    return _known(study if len(study.sample.train) >= least else None)


def _with_classes(study: Study) -> Study:
    return _known(study if study.data.classes else None)


def _count(read: Callable[[Study], int | None]) -> Kind:
    return Kind(lambda study: Fact(count := int(_known(read(study))), f"{count:,}"))


def _number(read: Callable[[Study], float | None]) -> Kind:
    return Kind(lambda study: Fact(value := float(_known(read(study))), digits.number(value)))


def _share(read: Callable[[Study], float | None], written: Callable[[float], str] = digits.percent) -> Kind:
    return Kind(lambda study: Fact(value := float(_known(read(study))), written(value)), is_share=True)


def _score(read: Callable[[Study], float | None]) -> Kind:
    """An accuracy or a mean squared error, as the scene's chart shows it."""

    def fact_of(study: Study) -> Fact:
        shown = float(study.task.shown(_known(read(_with_points(study)))))
        return Fact(shown, study.task.written(shown))

    return Kind(fact_of, is_share=True)


def _class(read: Callable[[Study], float]) -> Kind:
    def fact_of(study: Study) -> Fact:
        label = int(read(_with_classes(study)))
        return Fact(study.data.classes[label], study.scene.classes[label])

    return Kind(fact_of)


def _on_curve(study: Study, name: str) -> float:
    _known(name != "test" or len(study.sample.test) or None)
    values = _known(curves.series(study, name)).values
    return values[min(study.scene.k, len(values)) - 1]


def _true_score(study: Study) -> float:
    """One point of the true curve, which costs far less than the whole of it."""
    return study.memo.job(_on_fresh_points, study.trained, study.sample, _known(study.population)).values[-1]


def _on_fresh_points(model: KNN, sample: Sample, population: Population) -> Slices[curves.Series]:
    return curves.held_out(model, *curves.fresh_points(sample, population), min(model.k, len(model.points)))


def _verdict(study: Study) -> Verdict:
    return _known(study.verdict)


def _winner_votes(study: Study) -> Fact:
    verdict = _verdict(_with_classes(study))
    return Fact(verdict.totals[int(verdict.answer)], sums.Written(study, verdict).total(int(verdict.answer)))


def _winner_share(study: Study) -> float:
    verdict = _verdict(_with_classes(study))
    return max(verdict.totals.values()) / verdict.votes.sum()


def _prediction(study: Study) -> Fact:
    verdict = _known(None if study.data.classes else study.verdict)
    return Fact(verdict.answer, sums.Written(study, verdict).prediction)


def _radius(study: Study) -> Fact:
    return Fact(_verdict(study).distances[-1], sums.Written(study, _verdict(study)).distance(-1))


def _regions(study: Study) -> int:
    """How many classes win somewhere in the view."""
    _verdict(_with_classes(study))
    grid = rasters.Grid(study.scene.view, 128, 128 if len(study.axes) == 2 else 1)
    cells = study.memo.job(rasters.answer_slices, study.model, study.slice, grid, False, study.memo(_new_maps))
    return len(np.unique(_known(cells).layers[0]))


def _new_maps() -> rasters.LastMaps:
    return rasters.LastMaps()


def _confusion(study: Study) -> Array:
    found = curves.answers(_with_points(_with_classes(study)), on_test=False)
    return evaluation.confusion(found.predicted, study.sample.y[found.rows], len(study.data.classes))


def _of_the_minority(score: str) -> Kind:
    def read(study: Study) -> float | None:
        value = evaluation.scores_by_class(_confusion(study))[score][study.scene.minority]
        return None if np.isnan(value) else value

    return _share(read)


def _error(read: Callable[[Study], float | None]) -> Kind:
    """Shown as an error, whatever the scene's chart shows."""
    return Kind(lambda study: Fact(error := float(_known(read(study))), study.task.written(error)), is_share=True)


def _part_of_error(name: str) -> Kind:
    def fact_of(study: Study) -> Fact:
        parts = _known(bias_variance.decomposition(_with_points(study)))
        k = _known(study.scene.k if study.scene.k <= len(parts.bias) else None)
        return Fact(getattr(parts, name)[k - 1], parts.written(k)[name])

    return Kind(fact_of)


def _span(side: int) -> Kind:
    return _number(lambda study: np.ptp(_with_points(study).sample.places(study.sample.train, study.axes)[:, side]))


_whole_percent = "{:.0%}".format

KINDS: dict[str, Kind] = {
    "k": _count(lambda study: study.scene.k),
    "p": _number(lambda study: study.scene.p),
    "points": _count(lambda study: len(study.sample.train)),
    "voters": _count(lambda study: len(study.voters)),
    "test_points": _count(lambda study: len(study.sample.test)),
    "features": _count(lambda study: len(study.query)),
    "noise_features": _count(lambda study: study.columns.noise_features),
    "stretch": _number(lambda study: study.columns.stretch),
    "across": _span(0),
    "up": _span(1),
    "winner": _class(lambda study: _verdict(study).answer),
    "hidden_class": _class(lambda study: study.sample.y[_known(study.scene.hidden)]),
    "winner_votes": Kind(_winner_votes),
    "winner_share": _share(_winner_share, _whole_percent),
    "leaders": _count(lambda study: len(_verdict(_with_classes(study)).leaders)),
    "regions": _count(_regions),
    "prediction": Kind(_prediction),
    "radius": Kind(_radius),
    "loo": _score(lambda study: _on_curve(study, "loo")),
    "training": _score(lambda study: _on_curve(study, "training")),
    "test": _score(lambda study: _on_curve(study, "test")),
    "true": _score(_true_score),
    "bayes_error": _error(growth.least_error),
    "best_k": _count(lambda study: curves.best_k(study, _known(curves.series(_with_points(study), "loo")))),
    "mistakes": _count(lambda study: len(curves.mistakes(_with_points(_with_classes(study))))),
    "balanced": _share(lambda study: evaluation.class_scores(_confusion(study))["Balanced accuracy"]),
    "baseline": _share(lambda study: evaluation.class_scores(_confusion(study))["Majority baseline"]),
    "minority_points": _count(lambda study: (study.sample.y[study.sample.train] == study.scene.minority).sum()),
    "minority_precision": _of_the_minority("Precision"),
    "minority_recall": _of_the_minority("Recall"),
    "minority_f1": _of_the_minority("F1"),
    "bias": _part_of_error("bias"),
    "variance": _part_of_error("variance"),
    "nearest_over_farthest": _share(
        lambda study: dimensions.nearest_over_farthest(_with_points(study)), _whole_percent
    ),
    "cells": _count(costs.leaves),
    "pruned": _count(costs.pruned),
    "measured": _count(costs.measured),
    "measured_so_far": _count(costs.measured_so_far),
    "most_points": _count(lambda study: _known(costs.at_most_points(study)).points),
    "cost_at_most_points": _count(lambda study: round(_known(costs.at_most_points(study)).measured)),
    "features_past_half": _count(costs.features_past_half),
    "folds": _count(lambda study: study.scene.folds),
    "fold_score": _score(folds.held_out_score),
    "fold_points": _count(folds.validation_points),
    "fold_training_points": _count(folds.training_points),
    "lowest_fold": _score(folds.lowest_score),
    "highest_fold": _score(folds.highest_score),
    "mean_of_folds": _score(folds.mean_score),
    "best_k_by_folds": _count(folds.best_k),
    "largest_n": _count(growth.largest_n),
    "growing_k": _count(growth.largest_growing_k),
    "limit_of_1nn": _error(growth.one_nn_error),
    "limit_of_fixed_k": _error(growth.fixed_k_error),
    "limit_of_growing_k": _error(growth.growing_k_error),
    "cover_hart": _error(growth.cover_hart_bound),
    "edge": _share(lambda study: growth.edge(study, len(study.query))),
}


def compute(kind: str, study: Study) -> Fact:
    """From the jobs' best answers so far."""
    return _known(KINDS.get(kind)).fact_of(view_of(study).study)


def is_share(kind: str, scene: Scene) -> bool:
    return (
        kind in KINDS
        and KINDS[kind].is_share
        and (bool(scene.data.classes) or kind in ("nearest_over_farthest", "edge"))
    )
