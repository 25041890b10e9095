"""Frames, Series, text and odd containers are read as their owner means them, or refused with the cause."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from knn_lab import KNNClassifier, KNNRegressor

FRAME = pd.DataFrame({"h": [0, 9], "w": [9, 0]})


def fitted(X, **settings):
    return KNNClassifier(k=1, **settings).fit(X, ["A", "B"])


@pytest.mark.parametrize(
    ("X", "query", "answers"),
    [
        (FRAME, FRAME[["w", "h"]], "AB"),
        (FRAME, FRAME[["w", "h"]].iloc[0], "A"),
        (FRAME, FRAME.iloc[1], "B"),
        (FRAME, FRAME[["w", "h"]].to_numpy(), "BA"),
        (FRAME.to_numpy(), FRAME[["w", "h"]], "BA"),
        (FRAME.to_numpy(), FRAME.iloc[1], "B"),
        (FRAME[["h"]], FRAME["h"], "AB"),
        (FRAME[["h"]], FRAME[["h"]].iloc[1], "B"),
        (FRAME["h"], FRAME[["h"]], "AB"),
        (FRAME["h"], pd.Series([8, 1, 7]), "BAB"),
        (FRAME.convert_dtypes(), FRAME.convert_dtypes()[["w", "h"]], "AB"),
    ],
)
def test_names_are_matched_where_both_sides_have_them(X, query, answers):
    assert fitted(X).predict(query).tolist() == list(answers)


def test_three_columns_are_put_in_the_order_of_the_data():
    frame = pd.DataFrame({"a": [1, 0], "b": [2, 0], "c": [3, 0]})
    assert fitted(frame).kneighbors(frame[["b", "c", "a"]])[0].tolist() == [[0], [0]]


@pytest.mark.parametrize(
    ("X", "query", "message"),
    [
        (FRAME, FRAME.set_axis(["age", "pay"], axis=1), "lacks 'h', 'w' and has 'age', 'pay'"),
        (FRAME, FRAME.rename(columns={"w": "W"}).iloc[0], "lacks 'w' and has 'W'"),
        (FRAME, FRAME.assign(label=1), "it has 'label'"),
        (FRAME, FRAME[["h"]], r"lacks 'w'\."),
        (FRAME, FRAME["h"], "lacks 'h', 'w'"),
        (FRAME["h"], FRAME["w"], "lacks 'h' and has 'w'"),
        (FRAME[["h", "h", "w"]], FRAME[["w", "h", "h"]], "several are called 'h'"),
        (FRAME, pd.DataFrame(np.eye(30)), "6, 7 and 22 more"),
    ],
)
def test_other_names_are_refused(X, query, message):
    with pytest.raises(ValueError, match=message):
        fitted(X).predict(query)


@pytest.mark.parametrize(
    ("X", "query", "distances"),
    [
        ([["hi", "lo"], ["lo", "hi"]], ["hi", "lo"], [[0, 2]]),
        ([["hi", "lo"], ["lo", "hi"]], ["hi", "unseen"], [[1, 2]]),
        (pd.DataFrame({"a": ["hi", "lo"], "b": ["lo", "hi"]}), pd.Series({"b": "lo", "a": "hi"}), [[0, 2]]),
        (np.array([["hi", "lo"], ["lo", "hi"]], dtype="T"), ["hi", "lo"], [[0, 2]]),
        ([["y", "n"], ["n", "y"]], ["y", "n"], [[0, 2]]),
        ([[10, 20], [20, 10]], ["10", "20"], [[0, 2]]),
        ([["red"], ["blue"]], ["red", "green"], [[0, 1], [1, 1]]),
        (["hi", "lo"], ["hi", "ho"], [[0, 2], [1, 1]]),
        (pd.Series(["10", "01"], name="bits"), pd.Series(["10", "11"], name="bits"), [[0, 2], [1, 1]]),
    ],
)
def test_hamming_reads_a_flat_query_as_it_read_the_data(X, query, distances):
    assert KNNClassifier(k=2, metric="hamming").fit(X, ["A", "B"]).kneighbors(query)[0].tolist() == distances


@pytest.mark.parametrize(
    ("labels", "truth", "message"),
    [
        (["0", "1"], [0, 1], r"0 \(number\).*'0', '1' \(text\)"),
        ([0, 1], pd.Series(["0", "1"]), r"'0' \(text\).*0, 1 \(number\)"),
        (["a", "b"], [b"a", b"b"], "bytes"),
        ([0, 1], [0, np.nan], "missing label in row 1"),
        (["a", "b"], ["a", pd.NA], "missing label in row 1"),
    ],
)
def test_score_refuses_labels_that_could_never_match(labels, truth, message):
    with pytest.raises(ValueError, match=message):
        KNNClassifier(k=1).fit([0, 1], labels).score([0, 1], truth)


@pytest.mark.parametrize(
    ("labels", "truth", "score"),
    [([0, 1], [0.0, 1.0], 1), ([0, 1], [False, True], 1), (["a", "b"], ["a", "c"], 0.5), ([1, "a"], [2, "b"], 0)],
)
def test_score_takes_equal_numbers_and_unseen_classes(labels, truth, score):
    assert KNNClassifier(k=1).fit([0, 1], labels).score([0, 1], truth) == score


@pytest.mark.parametrize(
    ("X", "message"),
    [
        (FRAME.assign(w=pd.array([1, pd.NA], dtype="Int64")), "missing value in row 1, column 'w'"),
        (FRAME.assign(w=[1, np.nan]), "missing value in row 1, column 'w'"),
        ([[0, 1], [pd.NA, 2]], "missing value in row 1, column (0|'h')"),
        ([[0, 1], [2, None]], "missing value in row 1, column (1|'w')"),
        (FRAME.assign(w=["red", "blue"]), "the text 'red' in row 0, column 'w'"),
        (FRAME.assign(w=pd.to_datetime(["2020", "2021"])), "Timestamp in row 0, column 'w'"),
        ([[0, 1], [2, 10**400]], "beyond the limit.*row 1"),
        (sparse.csr_matrix(np.eye(2)), "sparse matrix.*toarray"),
        (sparse.coo_array(np.eye(2)), "sparse matrix.*toarray"),
        (np.ma.masked_equal([[0, 1], [2, -99]], -99), "masked value in row 1"),
        (np.eye(2) * 1j, "complex"),
    ],
)
def test_what_is_no_number_is_named(X, message):
    for attempt in (fitted, fitted(FRAME).predict):
        with pytest.raises(ValueError, match=message) as refusal:
            attempt(X)
        assert "hamming" not in str(refusal.value)


@pytest.mark.parametrize("missing", [None, np.nan, pd.NA])
def test_a_missing_value_is_no_category(missing):
    with pytest.raises(ValueError, match="missing value in row 1, column 0"):
        fitted([["a", "b"], [missing, "c"]], metric="hamming")


def test_a_missing_target_is_named():
    with pytest.raises(ValueError, match="y has a missing value in row 1"):
        KNNRegressor().fit([0, 1], [1.5, pd.NA])
