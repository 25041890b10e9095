"""Every score says which model it belongs to, and one model has one score."""

import numpy as np
import pytest

from knn_lab import KNNClassifier
from knn_lab.core.clock import to_the_end
from knn_lab.core.condensing import condense
from knn_lab.figures import charts
from knn_lab.figures.style import Screen
from knn_lab.scene import edits
from knn_lab.scene.scene import change
from knn_lab.study import curves, jobs
from knn_lab.study.study import Study
from knn_lab.views import bias_variance, dimensions, view_of
from tests.scenes import drawn, finished, generated, own

SMALL = Screen(200, 200)


def keys(parts):
    return [trace["name"] for trace in parts["chart"]["data"] if "name" in trace]


@pytest.mark.parametrize("fields", [{"minority_share": 0.5}, {"test_share": 0.3}, {"stretch": 5, "scale": "standard"}])
def test_the_dimension_chart_agrees_with_the_curve(fields):
    study = Study(generated("spirals", {"noise_features": 2, **fields}))
    dimensions.by_dimension(study)
    study.memo.finish()
    assert dimensions.by_dimension(study)[dimensions.NOISE_COUNTS.index(2)] == curves.series(study, "loo").values[6]


def test_condensing_names_the_model_of_each_score():
    study, parts = finished(generated("spirals", {"lens": "condense", "scores": True, "curves": ("folds",)}, size=62))
    scores = []
    for fitting, X, y in curves.fold_models(study.trained, study.sample, 5, 1):
        model = to_the_end(fitting)
        *_, kept = condense(model)
        scores.append(KNNClassifier(7).fit(model.points[kept], model.targets[kept]).score(X, y))
    before, after = f"{curves.series(study, 'folds').values[6]:.1%}", f"{np.mean(scores):.1%}"
    assert before != after
    assert f"Before condensing: 5-fold accuracy {before}" in parts["html:chart"]
    assert f"all 62 training points, not the {len(study.voters)} that vote" in parts["html:chart"]
    assert f"condensed model&#x27;s 5-fold accuracy is {after}, against {before} with all" in parts["html:detail"]
    assert "Before condensing: leave-one-out scores" in parts["html:detail"]


def test_compare_says_that_the_scores_are_of_the_current_settings():
    scene = generated("spirals", {"lens": "compare", "pinned": {"k": 30}, "scores": True}, size=60)
    alone, parts = finished(change(scene, lens="none"))[0], finished(scene)[1]
    assert f"Now: leave-one-out accuracy {curves.series(alone, 'loo').values[6]:.1%}" in parts["html:chart"]
    assert "Now: leave-one-out scores" in parts["html:detail"]


def test_scores_say_that_they_count_a_hidden_row():
    scene = generated("spirals", size=60)
    assert "all 60 training points, the hidden one included" in finished(edits.ask_row(scene, 3))[1]["html:chart"]
    assert "training points" not in finished(scene)[1]["html:chart"]


def test_with_k_above_n_the_curves_score_the_model_shown():
    scene = generated("line", {"k": 50, "test_share": 0.5, "show_test": True, "curves": ("training",)}, size=8)
    study, parts = finished(scene)
    train, test = (scene.data.y[rows] for rows in (study.sample.train, study.sample.test))
    assert keys(parts) == [f"Training {train.var():.3g}", f"Test {np.mean((test - train.mean()) ** 2):.3g}"]


def test_fewer_points_than_folds_are_fewer_folds():
    assert keys(finished(drawn([(0, 0, 0), (1, 0, 0), (2, 0, 0)], curves=("folds",)))[1]) == ["3-fold 100.0%"]


def test_the_error_parts_name_their_k_beyond_the_chart(monkeypatch):
    monkeypatch.setattr(bias_variance, "RESAMPLES", 2)
    scene = generated("wave", {"lens": "resample", "k": 250}, size=300)
    assert "At k = 200, where the chart ends: Bias²" in finished(scene)[1]["html:chart"]


def test_an_estimate_says_so(monkeypatch):
    monkeypatch.setattr(jobs, "GLIMPSE", 1e-4)
    monkeypatch.setattr(curves, "FEWEST_SCORED", 1)
    study = Study(generated("spirals", {"lens": "mistakes"}, size=3_000))
    heading, tried = charts.scores(study, SMALL).heading, len(curves.answers(study, on_test=False).rows)
    assert "accuracy ≈ " in heading
    assert f"estimated from {curves.series(study, 'loo').covered} of 3,000 points" in heading
    assert f"The other {3_000 - tried:,} have not been tried" in view_of(study).note()


def test_the_folds_spread_scales_with_huge_values():
    X, y = np.arange(20.0)[:, None], np.sin(np.arange(20))
    usual, huge = (curves.series(Study(own(X, y * unit, curves=("folds",))), "folds").spread for unit in (1, 1e99))
    assert huge == pytest.approx(usual * 1e198)
