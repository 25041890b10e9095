"""The numbers and sentences beside the map, as they reach the frame."""

import numpy as np
import pytest
from sklearn import metrics
from sklearn.neighbors import KNeighborsClassifier

from knn_lab.core import evaluation
from knn_lab.scene import edits
from knn_lab.scene.scene import change
from tests.frames import as_written, few_cells, frame, numbers, places, table_rows, text, with_symbol  # noqa: F401
from tests.scenes import drawn, generated, own

UNEVEN = generated("blobs", {"k": 5, "ties": "lowest"}, size=60, balance=0.3)


def left_out(k):
    return KNeighborsClassifier(k).fit(UNEVEN.data.X, UNEVEN.data.y).predict(None)


def test_the_scores_and_the_confusion_matrix_are_scikit_learns():
    y, said = UNEVEN.data.y, left_out(5)
    scores, *matrix = table_rows(frame(change(UNEVEN, scores=True))["html:detail"])
    shares = metrics.accuracy_score(y, said), metrics.balanced_accuracy_score(y, said), np.bincount(y).max() / len(y)
    assert numbers(" ".join(scores)) == as_written([100 * share for share in shares])
    expected = metrics.confusion_matrix(y, said)
    assert (expected != expected.T).any()
    assert [[int(cell) for cell in row[1:4]] for row in matrix] == expected.tolist()


@pytest.mark.parametrize(("classes", "k"), [(2, 5), (2, 150), (3, 5), (8, 40), (50, 3)])
def test_precision_recall_and_f1_are_scikit_learns(classes, k):
    dice = np.random.default_rng(1)
    y = np.append(np.arange(classes), (classes * dice.random(150) ** 2).astype(int))
    X = dice.normal(size=(len(y), 2)) + y[:, None]
    said = KNeighborsClassifier(k).fit(X, y).predict(None)
    expected = np.transpose(metrics.precision_recall_fscore_support(y, said, zero_division=np.nan)[:3])
    assert np.isnan(expected).any() == (k != 5)
    scene = drawn(np.column_stack([X, y]), k=k) if classes < 9 else own(X, y, k=k)
    rows = table_rows(frame(change(scene, scores=True, ties="lowest"))["html:detail"])
    assert len(rows) == 1 + classes * (1 if classes <= 3 else 2)
    written = [["–" if np.isnan(share) else f"{share:.1%}" for share in row] for row in expected]
    assert [row[-3:] for row in rows[-classes:]] == written


def test_a_class_with_no_points_has_no_recall():
    scores = evaluation.scores_by_class(np.array([[3, 1, 0], [0, 0, 0], [0, 0, 0]]))
    np.testing.assert_allclose(list(scores.values()), [[1, 0, np.nan], [0.75, np.nan, np.nan], [6 / 7, 0, np.nan]])


def test_the_star_is_at_the_best_k_and_the_dot_at_the_scenes():
    scores = [np.mean(left_out(k) == UNEVEN.data.y) for k in range(1, 60)]
    best, traces = np.argmax(scores) + 1, frame(UNEVEN)["chart"]["data"]
    assert best not in (1, 5)
    assert places(with_symbol(traces, "star"))[0] == pytest.approx([best, max(scores)])
    assert places(with_symbol(traces, "circle"))[0] == pytest.approx([5, scores[4]])


def test_each_fold_gets_its_share_of_each_class():
    y = np.repeat([0, 1, 2], [40, 15, 5])
    assert [np.bincount(y[is_held]).tolist() for is_held in evaluation.folds(y, 5, True, 1)] == [[8, 3, 1]] * 5


def test_the_query_is_stretched_with_the_points():
    parts = frame(drawn([(1, 1, 0), (2, 0, 1)], query=(2, 1), k=2, stretch=10))
    assert places(parts["map_query"][-1]).tolist() == [[20, 1]]
    assert [(row[2], row[3]) for row in table_rows(parts["html:detail"])] == [("B", "1"), ("A", "10")]


def test_a_tie_names_its_rows_when_an_earlier_row_has_no_vote():
    scene = edits.ask_row(drawn([(0, 0, 0), (-1, 0, 0), (1, 0, 1)], k=1), 0)
    assert "Rows 2 and 3 tie" in frame(scene)["html:verdict"]


@pytest.mark.parametrize(
    ("row", "words"), [(0, "really A , so the vote is right"), (2, "really B , so the vote is wrong")]
)
def test_an_asked_row_says_whether_its_vote_is_right(row, words):
    scene = edits.ask_row(drawn([(0, 0, 0), (1, 0, 0), (3, 0, 1)], k=1), row)
    assert words in " ".join(text(frame(scene)["html:detail"]).split())
