"""Cross-validation, fold by fold, as it reaches the frame, against scikit-learn."""

import json
import re
from html import unescape

import numpy as np
import pytest
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from knn_lab.core import evaluation
from knn_lab.scene import edits
from knn_lab.scene.scene import change
from knn_lab.study import curves
from knn_lab.study.memo import Memo
from knn_lab.study.study import Study
from knn_lab.views import finished_study, folds
from tests.frames import (
    SCREEN,
    as_written,
    at_each_pixel,
    checks,
    classes_in,
    few_cells,  # noqa: F401
    frame,
    numbers,
    paragraphs,
    places,
    table_rows,
    text,
    with_symbol,
)
from tests.scenes import Visitor, bundled, drawn, finished, generated

FIELDS = {"lens": "folds", "k": 5, "folds": 4, "fold": 1, "test_share": 0.25, "split_seed": 3, "scale": "standard"}
CLASSES = generated("moons", FIELDS | {"ties": "lowest"}, size=70, noise=0.8)
VALUES = generated("hills", FIELDS, size=70)


def splits(scene):
    """The training rows and the validation rows of each fold."""
    rows = Study(scene).sample.train
    held = evaluation.folds(scene.data.y[rows], scene.folds, bool(scene.data.classes), scene.split_seed)
    return [(rows[~is_held], rows[is_held]) for is_held in held]


def peer(scene):
    kind = KNeighborsClassifier if scene.data.classes else KNeighborsRegressor
    return make_pipeline(StandardScaler(), kind(scene.k))


def fitted(scene, rows):
    return peer(scene).fit(scene.data.X[rows], scene.data.y[rows])


def peer_scores(scene):
    scoring = "accuracy" if scene.data.classes else "neg_mean_squared_error"
    return np.abs(cross_val_score(peer(scene), scene.data.X, scene.data.y, cv=splits(scene), scoring=scoring))


def dots(parts):
    return [trace for trace in parts["chart"]["data"] if trace.get("marker", {}).get("symbol") == "circle"]


@checks("folds")
@pytest.mark.parametrize("fold", [0, 3, 4])
def test_the_map_and_the_verdict_are_learned_from_the_other_folds(fold):
    scene = change(CLASSES, fold=fold)
    model = fitted(scene, splits(scene)[fold][0] if fold < 4 else Study(scene).sample.train)
    parts = frame(scene)
    (image,) = parts["map_images"]
    assert (classes_in(image) == at_each_pixel(image, model.predict)).all()
    assert parts["html:verdict"].startswith(scene.classes[model.predict([scene.query])[0]])


def test_a_value_is_predicted_from_the_other_folds():
    expected = fitted(VALUES, splits(VALUES)[1][0]).predict([VALUES.query])[0]
    assert numbers(frame(VALUES)["html:verdict"])[0] == as_written(expected)


def test_the_three_kinds_of_point_look_different_and_are_counted():
    parts, looks = frame(CLASSES), {}
    for trace in (trace for trace in parts["map"]["data"] if trace.get("meta") == "points"):
        marker = trace["marker"]
        look = trace["opacity"], marker["symbol"].endswith("-open"), marker["line"].get("color") == SCREEN.ink
        looks.setdefault(look, []).extend(trace["customdata"])
    kinds = dict(
        zip(("training", "validation", "test"), (*splits(CLASSES)[1], Study(CLASSES).sample.test), strict=True)
    )
    assert sorted(map(sorted, looks.values())) == sorted(rows.tolist() for rows in kinds.values())
    assert all(f"{len(rows)} {kind}" in text(parts["html:key"]) for kind, rows in kinds.items())


def test_validation_mistakes_are_ringed_and_counted():
    (rest, held), (X, y) = splits(CLASSES)[1], (CLASSES.data.X, CLASSES.data.y)
    wrong, parts = held[fitted(CLASSES, rest).predict(X[held]) != y[held]], frame(CLASSES)
    assert len(wrong)
    assert places(with_symbol(parts["map"]["data"], "octagon-open")).tolist() == X[wrong].tolist()
    assert numbers(paragraphs(parts["html:detail"], "knn-lens")[0]) == [len(rest), len(held) - len(wrong), len(held)]


@pytest.mark.parametrize("scene", [CLASSES, change(CLASSES, as_error=True), VALUES], ids=["accuracy", "error", "MSE"])
def test_scores_join_the_table_and_their_mean_is_on_the_curve(scene):
    scores = 1 - peer_scores(scene) if scene.as_error else peer_scores(scene)
    unit = 100 if scene.data.classes else 1
    for fold in range(5):
        parts, so_far = frame(change(scene, fold=fold)), np.append(scores, scores.mean())[: fold + 1]
        (row,) = table_rows(re.sub(' style="[^"]*"', "", parts["html:detail"]))
        assert numbers(" ".join(row)) == as_written(so_far * unit)
        assert places(*dots(parts)) == pytest.approx(np.array([(5, score) for score in so_far]))
    (curve,) = [trace for trace in parts["chart"]["data"] if "name" in trace]
    assert curve["name"] == f"4-fold {row[-1]}"
    assert dots(parts)[-1]["y"] == [curve["y"][4]]


@pytest.mark.parametrize("fold", [1, 4])
def test_the_test_points_take_no_part(fold):
    scene, X = change(CLASSES, fold=fold), CLASSES.data.X.copy()
    X[Study(scene).sample.test] *= 3
    before, after = frame(scene), frame(edits.with_points(scene, X, scene.data.y))
    assert all(before[name] == after[name] for name in ("map_images", "chart", "html:detail", "html:verdict"))


@pytest.mark.parametrize("count", [4, 20])
def test_the_buttons_keep_their_ids_and_set_the_fold(count):
    visitor = Visitor().show(change(CLASSES, folds=count))
    for fold in (0, 2, count):
        buttons = dict(
            found[::-1] for found in re.findall('data-gesture="(.*?)".*? id="(.*?)"', visitor.parts["html:detail"])
        )
        assert list(buttons) == [f"knn-fold-{fold}" for fold in range(count + 1)]
        visitor.do(**json.loads(unescape(buttons[f"knn-fold-{fold}"])))
        assert f'aria-pressed="true" id="knn-fold-{fold}"' in visitor.parts["html:detail"]


def test_it_works_without_a_map():
    scene = bundled("digits", lens="folds", fold=5, k=3)
    study, parts = finished(scene)
    assert f"<b>{curves.series(study, 'folds').values[2]:.1%}</b>" in parts["html:detail"]
    assert "360 validation points right" in frame(change(scene, fold=0))["html:detail"]


def test_a_new_query_or_fold_does_not_score_the_folds_again():
    memo, scenes = Memo(), (CLASSES, change(CLASSES, query=(1, 1)), change(CLASSES, fold=2))
    studies = [finished(scene, SCREEN, memo)[0] for scene in scenes]
    assert studies[0].model is studies[1].model
    assert len({id(folds.fold_scores(study).base) for study in studies}) == 1


@pytest.mark.parametrize("scene", [CLASSES, VALUES], ids=["classes", "values"])
def test_the_numbers_for_lessons(scene):
    study, scores = finished_study(Study(scene)), peer_scores(scene)
    asked = folds.held_out_score, folds.lowest_score, folds.highest_score, folds.mean_score
    found = study.memo.finished(lambda: [ask(study) for ask in asked])
    assert found == pytest.approx([scores[1], scores.min(), scores.max(), scores.mean()])
    assert [folds.training_points(study), folds.validation_points(study)] == [*map(len, splits(scene)[1])]
    means = np.array([peer_scores(change(scene, k=k)).mean() for k in range(1, 31)]).round(10)
    assert folds.best_k(study) == 1 + (means.argmax() if scene.data.classes else means.argmin())


def test_lessons_are_told_what_a_scene_does_not_allow():
    for ask in (folds.held_out_score, folds.validation_points, folds.training_points):
        with pytest.raises(ValueError, match="No fold is held out"):
            ask(Study(change(CLASSES, fold=4)))
    with pytest.raises(ValueError, match="at least 3"):
        folds.mean_score(Study(drawn([(0, 0, 0)])))
