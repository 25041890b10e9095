"""k-fold cross-validation, a fold at a time: each score joins a table, and their mean is a point on the curve."""

from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np

from knn_lab.core.arrays import Array
from knn_lab.figures import charts, keys, style, words
from knn_lab.figures.keys import Key
from knn_lab.figures.markers import BEHIND_A_FOLD
from knn_lab.figures.markup import Html, button, note, setting, tag
from knn_lab.figures.style import Trace
from knn_lab.scene.scene import Scene, change
from knn_lab.study import curves
from knn_lab.study.sample import Sample
from knn_lab.study.study import Study
from knn_lab.views.view import View

MAX_COLUMNS = 5  # folds that fit side by side, with their mean
INK = style.colour(3)  # the k-fold curve's


class FoldStudy(Study):
    """The scene with its fold held out, so that the model and its scaling are learned from the other folds."""

    @cached_property
    def sample(self) -> Sample:
        whole = Study(self.scene, self.memo)
        return self.memo(_held_out, whole.sample, curves.fold_count(whole), self.scene.split_seed, self.scene.fold)


def _held_out(sample: Sample, count: int, seed: int, fold: int) -> Sample:
    return next(islice(sample.folds(count, seed), fold, None))


class Folds(View):
    name, title, place = "folds", "Cross-validation", 9
    needs_map = lists_neighbours = shows_vote = False
    scored_model = "With no fold held out"

    @classmethod
    def opening(cls, scene: Scene) -> dict[str, Any]:
        return {"fold": 0}

    def narrowed(self, study: Study) -> Study:
        return FoldStudy(study.scene, study.memo) if study.scene.fold < curves.fold_count(study) else study

    @property
    def is_done(self) -> bool:
        return self.study is self.whole

    def mistakes(self) -> Array:
        """Among the validation rows. Values are never quite right, so none is singled out."""
        if self.is_done or not self.study.data.classes:
            return np.empty(0, dtype=int)
        found = curves.validation_answers(self.study)
        return found.rows[found.predicted != self.study.sample.y[found.rows]]

    def over_points(self) -> list[Trace]:
        return [self.map.rings(np.intersect1d(self.mistakes(), self.map.shown.rows), style.ALARM, "octagon-open")]

    def point_keys(self) -> list[Key]:
        sample = self.study.sample
        found = [keys.dot(f"{len(sample.train):,} training", 1 if self.is_done else BEHIND_A_FOLD)]
        if len(sample.validation):
            found.append(keys.dot(f"{len(sample.validation):,} validation", 1))
        if len(sample.test):
            found.append(keys.dot(f"{len(sample.test):,} test", 1, is_hollow=True))
        return found

    def keys(self) -> list[Key]:
        return [keys.ring("Mistake", style.ALARM)] if len(self.mistakes()) else []

    def note(self) -> str:
        sample = self.study.sample
        if self.is_done:
            test = "The test points took no part." if len(sample.test) else "Each was held out once."
            return f"The folds are done, and all {len(sample.train):,} training points vote again. {test}"
        points = words.counted(len(sample.validation), "validation point")
        outcome = f"is scored on {points}"
        if self.study.data.classes and len(curves.validation_answers(self.study).rows) == len(sample.validation):
            outcome = f"gets {len(sample.validation) - len(self.mistakes()):,} of {points} right"
        return f"Trained on {words.counted(len(sample.train), 'point')}, the model {outcome}."

    def details(self) -> list[Html]:
        """A button for each fold and one for the mean, each with its score once it has been reached."""
        count, scores = curves.fold_count(self.whole), self._written_scores()
        step, is_narrow = min(self.scene.fold, count), count > MAX_COLUMNS
        names = [*(f"{fold + 1}" if is_narrow else f"Fold {fold + 1}" for fold in range(count)), "Mean"]
        cells = scores[: step + 1] + ["·"] * (count - step)

        def choice(fold: int, label: str) -> Html:
            return button(label, setting("fold", fold), aria_pressed=str(fold == step).lower(), id=f"knn-fold-{fold}")

        if is_narrow:
            labels = [f"{name}: {cells[fold]}" if fold <= step else name for fold, name in enumerate(names)]
            return [tag("div", *(choice(fold, label) for fold, label in enumerate(labels)), css="knn-choices")]
        head = [tag("div", choice(fold, name), css="knn-steps") for fold, name in enumerate(names)]
        row = [tag("b" if fold == step else "span", cell) for fold, cell in enumerate(cells)]
        top = tag("tr", *(tag("th", cell, scope="col") for cell in head))
        bottom = tag("tr", *(tag("td", cell) for cell in row))
        return [tag("table", top, bottom, css="knn-folds")]

    def _written_scores(self) -> list[str]:
        """Each fold's, and then the mean."""
        series, scores, mean = _series(self.whole), fold_scores(self.whole), mean_score(self.whole)
        if series is None or scores is None:
            return ["…"] * (curves.fold_count(self.whole) + 1)
        task = self.whole.task
        return ["≈ " * series.is_estimate + task.written(task.shown(score)) for score in [*scores, mean]]

    def chart(self) -> charts.Chart:
        whole, series = self.whole, _series(self.whole)
        if series is None or series.by_fold is None:
            return charts.Chart(note("Working on the folds…"))
        axis = charts.KAxis(whole, self.screen, curves.longest_k(whole))
        k, so_far = min(self.scene.k, axis.last), whole.task.shown(series.by_fold[: self.scene.fold + 1])
        dots = [axis.mark(k, values, "circle", INK, 6) for values in so_far]
        if self.is_done:
            only_folds = Study(change(self.scene, curves=("folds",)), self.memo)
            return charts.scores(only_folds, self.screen, behind=dots)
        lines = [style.line((axis.ks**axis.power, values[axis.ks - 1]), style.faded(INK, 0.3), 1) for values in so_far]
        lines[-1]["line"] |= {"color": INK, "width": 1.5 * self.screen.zoom}
        title = f"Fold {len(so_far)}: validation {whole.task.score} {self._written_scores()[self.scene.fold]}"
        traces = [*lines, *dots[:-1], axis.mark(k, so_far[-1], "circle", INK, 9)]
        return charts.Chart(tag("h2", axis.at_its_end(title)), axis.figure(traces, charts.score_axis(whole)))


# For the table and for lessons. Scores are merits, as in curves.Series, and None until the folds are scored.


def _whole(study: Study) -> Study:
    whole = Study(study.scene, study.memo)
    if reason := Folds.why_not_now(whole):
        raise ValueError(reason)
    return whole


def _series(study: Study) -> curves.Series | None:
    return curves.series(_whole(study), "folds")


def _at_k(study: Study, values: Array) -> Array:
    return values[..., min(study.scene.k, values.shape[-1]) - 1]


def fold_scores(study: Study) -> Array | None:
    series = _series(study)
    return None if series is None or series.by_fold is None else _at_k(study, series.by_fold)


def mean_score(study: Study) -> float | None:
    return float(_at_k(study, series.values)) if (series := _series(study)) else None


def best_k(study: Study) -> int | None:
    return curves.best_k(study, series) if (series := _series(study)) else None


def lowest_score(study: Study) -> float | None:
    """The merit of the fold whose score, as the scene shows it, is lowest."""
    scores = fold_scores(study)
    return None if scores is None else float(min(scores, key=study.task.shown))


def highest_score(study: Study) -> float | None:
    scores = fold_scores(study)
    return None if scores is None else float(max(scores, key=study.task.shown))


def _fold(study: Study) -> int:
    if study.scene.fold >= curves.fold_count(_whole(study)):
        raise ValueError("No fold is held out: the scene shows their mean.")
    return study.scene.fold


def held_out_score(study: Study) -> float | None:
    fold, scores = _fold(study), fold_scores(study)
    return None if scores is None else float(scores[fold])


def validation_points(study: Study) -> int:
    _fold(study)
    return len(FoldStudy(study.scene, study.memo).sample.validation)


def training_points(study: Study) -> int:
    """Those of the other folds."""
    return len(_whole(study).sample.train) - validation_points(study)
