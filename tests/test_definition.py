"""Small inputs with known answers, recorded reference cases, and scikit-learn where nothing ties."""

import doctest
import inspect
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn import metrics
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.preprocessing import MinMaxScaler, StandardScaler

from knn_lab import KNNClassifier, KNNRegressor, decision_grid, leave_one_out
from knn_lab.core import evaluation, formulas, steps
from knn_lab.core.weightings import WEIGHTINGS
from tests.definition import Definition

CASES = [json.loads(line) for line in Path(__file__).with_name("reference-cases.jsonl").read_text().splitlines()]


@pytest.mark.parametrize("case", CASES, ids=lambda c: f"{c['kind']}-{c['metric']}-{c['weights']}")
def test_reference_case(case):
    X, y, Q = (np.array(case[name]) for name in ("X", "y", "queries"))
    model = KNNClassifier(case["k"], case["metric"], weights=case["weights"]).fit(X, y)
    assert model.predict(Q).tolist() == case["predict"]
    assert model.kneighbors(Q)[1].tolist() == case["neighbors"]
    assert np.rint(leave_one_out(model, case["max_k"]) * len(X)).tolist() == case["loo_correct"]
    assert Definition(model).predict(Q) == case["predict"]


@pytest.mark.parametrize(
    ("X", "y", "query", "settings", "answer"),
    [
        ([-1, 1], "AB", 0, {"k": 1}, "A"),
        ([0.1, 0.3], "AB", 0.2, {"k": 1}, "A"),
        ([0.1, 0.3], "AB", 0.2, {"k": 2, "weights": "distance"}, "A"),
        ([1, 2], "BA", 0, {"k": 2}, "B"),
        ([1, 2], "BA", 0, {"k": 2, "ties": "lowest"}, "A"),
        ([0, 1e-10, -1e-10], "ABB", 0, {"k": 3, "weights": "distance"}, "A"),
        ([0, 1, 5], "AAB", 5, {"k": 4}, "A"),
        ([1700000003, 1700000001], "AB", 1700000000, {"k": 1}, "B"),
        ([7] * 1200, "A" * 400 + "B" * 800, 7, {"k": 3}, "A"),
        ([(0, 0), (2, 1)], "AB", (0, 4), {"k": 1, "scale": "standard"}, "B"),
    ],
)
def test_small_input(X, y, query, settings, answer):
    model = KNNClassifier(**settings).fit(X, list(y))
    assert model.predict([query]).tolist() == Definition(model).predict([query]) == [answer]


def test_the_definition_runs_when_pasted_into_a_bare_python():
    example = 'print(classify([0], [[1], [2]], [("B",), None], 2), regress([0], [[1], [2], [9]], [10, 20, 99], 2))'
    program = inspect.getsource(formulas) + inspect.getsource(steps) + example
    assert subprocess.check_output([sys.executable, "-I", "-S", "-c", program], text=True) == "('B',) 15.0\n"
    assert doctest.testmod(steps)[:2] == (0, 1)


def test_gaussian_weights_by_hand():
    weights = np.exp([-1 / 32, -1 / 8, -1 / 2])  # At 1, 2 and 4, with the third neighbour's 4 as the bandwidth.
    for unit in (1, 1e-20):
        model = KNNRegressor(3, weights="gaussian").fit(np.array([1, 2, 4, 9]) * unit, [10, 20, 40, 90])
        expected = pytest.approx([weights @ [10, 20, 40] / weights.sum()])
        assert model.predict([0]).tolist() == expected == Definition(model).predict([0])
    assert KNNRegressor(2, weights="gaussian").fit([5, 5], [1, 3]).predict([5]) == 2


def test_exact_matches_share_a_weighted_mean():
    model = KNNRegressor(k=3, weights="distance").fit([0, 0, 1], [10, 20, 99])
    assert model.predict([0])[0] == pytest.approx(15, abs=1e-6)


def test_leave_one_out_hides_by_index():
    assert leave_one_out(KNNClassifier().fit([0, 0, 5, 6], list("ABAA")), 1).tolist() == [0.5]


def test_training_score_is_not_leave_one_out():
    model = KNNClassifier(k=1).fit([0, 1, 2, 3], list("ABAB"))
    assert (model.score([0, 1, 2, 3], list("ABAB")), leave_one_out(model, 1)[0]) == (1, 0)


def test_large_p_does_not_overflow():
    model = KNNClassifier(k=1, metric="minkowski", p=100).fit([(4000, 0), (3000, 3000)], ["A", "B"])
    assert model.predict([(0, 0)])[0] == "B"
    assert model.kneighbors([(0, 0)])[0][0, 0] == pytest.approx(3020.87, abs=0.005)


def test_small_integers_do_not_wrap():
    model = KNNClassifier(k=1).fit(np.array([[20]], np.uint8), ["A"])
    assert model.kneighbors(np.array([[10]], np.uint8))[0][0, 0] == 10


@pytest.mark.parametrize("scale", ["standard", "minmax", "whiten"])
def test_constant_column_scales_to_zero(scale):
    assert KNNClassifier(scale=scale).fit([0.1] * 3, list("ABA")).points.tolist() == [[0], [0], [0]]


@pytest.mark.parametrize("point", [["1011"], [[1, 0, 1, 1]], [list("1011")]])
@pytest.mark.parametrize("query", ["1110", ["1110"], [[1, 1, 1, 0]], np.array([[1.0, 1, 1, 0]])])
def test_hamming_counts_positions(point, query):
    assert KNNClassifier(metric="hamming").fit(point, ["A"]).kneighbors(query)[0].tolist() == [[2]]


def test_hamming_takes_categories_and_unseen_values():
    model = KNNClassifier(k=2, metric="hamming").fit([["red", "S"], ["blue", "L"]], [1, 2])
    distances, rows = model.kneighbors([["green", "L"]])
    assert (distances.tolist(), rows.tolist()) == ([[1, 2]], [[1, 0]])


def test_three_classes_in_a_row_leave_no_sliver():
    model = KNNClassifier(k=1).fit([(0, 0), (5, 0), (10, 0)], list("ACB"))
    xs = np.linspace(0.01, 9.99, 500)
    assert (decision_grid(model, xs, [0, 1]) == np.select([xs < 2.5, xs < 7.5], ["A", "C"], "B")).all()


@pytest.mark.parametrize("labels", [[1, "a"], [(1, 2), (3, 4)], [True, False], [0.5, 2.5], ["b", "a"]])
def test_labels_keep_their_type(labels):
    assert KNNClassifier(k=1).fit([0, 1], labels).predict([0, 1]).tolist() == labels


def fitted():
    return KNNClassifier().fit([(0, 0), (1, 1)], ["A", "B"])


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda: fitted().predict([(1, 2, 3, 4)]), "4 features.*has 2"),
        (lambda: fitted().predict([(1, np.nan)]), "missing value.*row 0"),
        (lambda: fitted().fit([(0, 0), (1, np.inf)], [1, 2]), "inf.*row 1"),
        (lambda: fitted().fit([(0, 0), (1,)], [1, 2]), "different lengths"),
        (lambda: fitted().fit([("a", "b")], [1]), "hamming"),
        (lambda: fitted().fit([], []), "empty"),
        (lambda: fitted().fit([1, 2], [1]), "2 rows.*has 1"),
        (lambda: fitted().fit([1, 2], ["A", None]), "missing label in row 1"),
        (lambda: fitted().fit([1, 2], [1, np.nan]), "missing label in row 1"),
        (lambda: KNNRegressor().fit([1, 2], ["A", "B"]), "y must hold numbers"),
        (lambda: KNNClassifier(metric="hamming").fit(["10", "101"], [1, 2]), "lengths 2 and 3"),
        (lambda: KNNClassifier(k=0), "k must"),
        (lambda: KNNClassifier(k=2.5), "k must"),
        (lambda: KNNClassifier(p=0.5), "p must"),
        (lambda: KNNClassifier(metric="taxi"), "manhattan.*taxi"),
        (lambda: KNNClassifier().predict([1]), "fit"),
        (lambda: leave_one_out(KNNClassifier().fit([1], [1]), 1), "at least 2"),
        (lambda: leave_one_out(fitted(), 0), "max_k"),
        (lambda: decision_grid(KNNClassifier().fit([1], [1]), [0], [0]), "2 features.*has 1"),
        (lambda: decision_grid(fitted(), range(20_000), range(20_000)), "limit"),
    ],
)
def test_bad_input_names_its_cause(attempt, message):
    with pytest.raises(ValueError, match=message):
        attempt()


def test_changing_the_metric_after_fit_is_refused():
    model = fitted()
    model.metric = "manhattan"
    with pytest.raises(ValueError, match="fit"):
        model.predict([(0, 0)])


@pytest.mark.parametrize("weights", ["uniform", "distance"])
@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "chebyshev", "minkowski", "cosine"])
@pytest.mark.parametrize("features", [2, 5, 40])
def test_agrees_with_scikit_learn(features, metric, weights):
    random = np.random.default_rng(features)
    X, Q = random.normal(size=(900, features)), random.normal(size=(80, features))
    labels, values = random.integers(3, size=900), random.normal(size=900)
    shared = {"metric": metric, "p": 3, "weights": weights}
    ours = KNNClassifier(7, ties="lowest", **shared).fit(X, labels)
    theirs = KNeighborsClassifier(7, **shared).fit(X, labels)
    assert (ours.kneighbors(Q)[1] == theirs.kneighbors(Q)[1]).all()
    assert np.allclose(ours.kneighbors(Q)[0], theirs.kneighbors(Q)[0])
    assert (ours.predict(Q) == theirs.predict(Q)).all()
    assert leave_one_out(ours, 7)[-1] == np.mean(theirs.predict(None) == labels)
    if metric != "cosine":  # Its distances are so small here that eps shows.
        assert np.allclose(ours.predict_proba(Q), theirs.predict_proba(Q))
        ours, theirs = (
            KNNRegressor(7, **shared).fit(X, values),
            KNeighborsRegressor(7, **shared).fit(X, values),
        )
        assert ours.score(Q, values[:80]) == pytest.approx(theirs.score(Q, values[:80]))
        assert leave_one_out(ours, 7)[-1] == pytest.approx(np.mean((theirs.predict(None) - values) ** 2))


def test_scalings_match_their_references():
    X = np.random.default_rng(0).normal(size=(50, 3)) @ [[1, 2, 0], [0, 30, 1], [0, 0, 0.1]]
    scaled = {s: KNNRegressor(scale=s).fit(X, X[:, 0]).points for s in ("standard", "minmax", "whiten")}
    assert np.allclose(scaled["standard"], StandardScaler().fit_transform(X))
    assert np.allclose(scaled["minmax"], MinMaxScaler().fit_transform(X))
    mahalanobis = cdist(X, X, "mahalanobis", VI=np.linalg.inv(np.cov(X.T, bias=True)))
    assert np.allclose(cdist(scaled["whiten"], scaled["whiten"]), mahalanobis)


def test_split_and_folds_are_seeded_and_stratified():
    y = np.repeat([0, 1, 2], [100, 60, 20])
    is_test = evaluation.split(y, 0.25, True, seed=1)
    assert np.bincount(y[is_test]).tolist() == [25, 15, 5]
    assert (is_test == evaluation.split(y, 0.25, True, seed=1)).all()
    assert (is_test != evaluation.split(y, 0.25, True, seed=2)).any()
    folds = list(evaluation.folds(y, 5, True, seed=1))
    assert (np.sum(folds, axis=0) == 1).all()
    assert all(np.bincount(y[fold]).tolist() == [20, 12, 4] for fold in folds)


def test_scores_match_scikit_learn():
    truth, predicted = np.random.default_rng(0).choice(3, size=(2, 90), p=[0.6, 0.3, 0.1])
    matrix = evaluation.confusion(predicted, truth, 3)
    assert (matrix == metrics.confusion_matrix(truth, predicted)).all()
    balanced = evaluation.class_scores(matrix)["Balanced accuracy"]
    assert balanced == pytest.approx(metrics.balanced_accuracy_score(truth, predicted))
    scores = evaluation.value_scores(predicted, truth)
    assert scores["MAE"] == pytest.approx(metrics.mean_absolute_error(truth, predicted))
    assert scores["R²"] == pytest.approx(metrics.r2_score(truth, predicted))


def test_the_core_imports_neither_streamlit_nor_scikit_learn():
    probe = "import sys, knn_lab; print({'streamlit', 'sklearn', 'pandas'} & set(sys.modules))"
    root = Path(__file__).parents[1]
    assert subprocess.check_output([sys.executable, "-c", probe], cwd=root, text=True).strip() == "set()"


@pytest.mark.parametrize("name", WEIGHTINGS)
@pytest.mark.parametrize(("distance", "farthest"), [(0, 0), (0, 2), (1, 2), (2, 2)])
def test_every_neighbour_has_some_weight(name, distance, farthest):
    assert WEIGHTINGS[name].plain(distance, farthest) > 0
