"""The models in scikit-learn's own checks and tools."""

import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from sklearn import config_context
from sklearn.base import clone
from sklearn.datasets import make_blobs
from sklearn.inspection import DecisionBoundaryDisplay
from sklearn.model_selection import GridSearchCV, KFold, StratifiedKFold, cross_val_score
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils import estimator_html_repr
from sklearn.utils.estimator_checks import check_estimator

from knn_lab import KNNClassifier, KNNRegressor, decision_grid
from knn_lab.core.metrics import METRICS

FOR_BOTH = {
    "check_fit1d": "A flat X is one feature.",
    "check_fit2d_predict1d": "A flat query is one row.",
    "check_do_not_raise_errors_in_init_or_set_params": "A bad argument is refused on the line that has it.",
}
ANY_LABEL = {"check_classifiers_regression_target": "Labels can be of any type, so 0.5 is a class."}
NEAREST_WINS = {"check_classifiers_train": "A tied vote goes to the nearest class, not to predict_proba's first."}

X, CODES = make_blobs(90, cluster_std=4, shuffle=False, random_state=0)  # in order of class, so plain folds would fail
LABELS, VALUES = np.array(["a", "b", "c"])[CODES], X[:, 0] * X[:, 1]
PAIRS = pytest.mark.parametrize(
    ("model", "peer", "y"),
    [(KNNClassifier(ties="lowest"), KNeighborsClassifier(), LABELS), (KNNRegressor(), KNeighborsRegressor(), VALUES)],
)


@pytest.mark.filterwarnings("ignore:.*does not inherit from")
@pytest.mark.parametrize(
    ("model", "expected"),
    [
        (KNNClassifier(), FOR_BOTH | ANY_LABEL | NEAREST_WINS),
        (KNNClassifier(ties="lowest"), FOR_BOTH | ANY_LABEL),
        (KNNRegressor(), FOR_BOTH),
        (KNNRegressor(metric="minkowski", p=3, weights="distance", scale="standard"), FOR_BOTH),
    ],
)
def test_check_estimator_fails_only_where_expected(model, expected):
    results = check_estimator(model, expected_failed_checks=expected, on_skip=None)
    assert {result["check_name"] for result in results if result["status"] == "xfail"} == set(expected)
    assert len(expected) <= 5
    assert sum(result["status"] == "passed" for result in results) > 45


def test_a_clone_has_the_settings_and_no_points():
    settings = {"k": 2, "metric": "minkowski", "p": 3, "weights": "distance", "ties": "lowest", "scale": "minmax"}
    copy = clone(KNNClassifier(**settings).fit(X, LABELS))
    assert copy.get_params() == settings
    with pytest.raises(ValueError, match="call fit"):
        copy.predict(X)


def test_bad_parameters_are_refused():
    model = KNNClassifier()
    with pytest.raises(ValueError, match=r"no parameter 'n_neighbors'\. It has k,"):
        model.set_params(k=1, n_neighbors=3)
    assert model.k == 5
    with pytest.raises(ValueError, match="k must"):
        model.set_params(k=0).fit(X, LABELS)


@PAIRS
def test_cross_validation_scores_as_the_peer_does(model, peer, y):
    folds = StratifiedKFold(3) if y is LABELS else KFold(3)
    assert cross_val_score(model, X, y, cv=3) == pytest.approx(cross_val_score(peer, X, y, cv=folds))


def test_scores_of_shares():
    ours, theirs = (
        cross_val_score(m, X, LABELS, scoring="roc_auc_ovr") for m in (KNNClassifier(), KNeighborsClassifier())
    )
    assert ours == pytest.approx(theirs)


@PAIRS
@pytest.mark.parametrize("jobs", [1, 2])
def test_a_search_over_a_pipeline(model, peer, y, jobs):
    def search(last, name, jobs):
        pipeline = make_pipeline(StandardScaler(), last)
        return GridSearchCV(pipeline, {f"{pipeline.steps[1][0]}__{name}": [1, 3, 9]}, n_jobs=jobs).fit(X, y)

    ours, theirs = search(model, "k", jobs), search(peer, "n_neighbors", 1)
    assert ours.cv_results_["mean_test_score"] == pytest.approx(theirs.cv_results_["mean_test_score"])
    assert ours.score(X, y) == pytest.approx(theirs.score(X, y))
    assert type(model).__name__ in estimator_html_repr(ours)


def test_a_pipeline_with_metadata_routing():
    with config_context(enable_metadata_routing=True):
        assert make_pipeline(StandardScaler(), KNNClassifier(k=1)).fit(X, LABELS).score(X, LABELS) == 1


@pytest.mark.parametrize("metric", METRICS)
def test_a_used_model_can_be_pickled(metric):
    model = KNNRegressor(metric=metric, p=3, weights="distance", scale="whiten").fit(X.round(), VALUES)
    queries = np.tile(X.round() + 1, (3, 1))
    answers = model.predict(queries)
    assert pickle.loads(pickle.dumps(model)).predict(queries) == pytest.approx(answers)


def test_names_are_kept_only_from_a_frame():
    model = KNNClassifier().fit(pd.DataFrame(X, columns=["h", "w"]), LABELS)
    assert (model.feature_names_in_.tolist(), model.n_features_in_) == (["h", "w"], 2)
    assert not hasattr(model.fit(X, LABELS), "feature_names_in_")


@pytest.mark.parametrize("points", [X, pd.DataFrame(X, columns=["h", "w"])], ids=["array", "frame"])
@pytest.mark.parametrize(
    ("kind", "y", "method"),
    [(KNNClassifier, LABELS, "predict"), (KNNClassifier, LABELS, "auto"), (KNNRegressor, VALUES, "auto")],
)
def test_decision_boundary_display(points, kind, y, method):
    model = kind().fit(points, y)
    shown = DecisionBoundaryDisplay.from_estimator(
        model, points, response_method=method, grid_resolution=20, ax=Figure().subplots()
    )
    if shown.response.ndim == 3:
        wanted = model.predict_proba(np.column_stack([shown.xx0.ravel(), shown.xx1.ravel()])).reshape(20, 20, 3)
    else:
        wanted = decision_grid(model, shown.xx0[0], shown.xx1[:, 0])
    assert shown.response == pytest.approx(model.classes_.searchsorted(wanted) if method == "predict" else wanted)


def test_nothing_heavy_is_loaded_until_it_is_asked_for():
    probe = """
import pickle, sys, knn_lab
def loaded(*names): return [name for name in names if name in sys.modules]
model = knn_lab.KNNClassifier().set_params(k=1).fit([0, 1], ["A", "B"])
pickle.loads(pickle.dumps(model)).predict([0])
print(loaded("sklearn", "streamlit", "plotly", "knn_lab.handouts"), set(knn_lab.__all__) <= set(dir(knn_lab)))
from knn_lab import *
link(model)
print(loaded("sklearn", "streamlit"), hasattr(knn_lab, "plot"))
"""
    printed = subprocess.check_output([sys.executable, "-c", probe], cwd=Path(__file__).parents[1], text=True)
    assert printed.splitlines() == ["[] True", "[] False"]
