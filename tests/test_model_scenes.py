"""A fitted model's scene, link and file answer as the model does."""

import numpy as np
import pandas as pd
import pytest

from knn_lab import KNNClassifier, KNNRegressor, link, save_scene
from knn_lab.handouts.scenes import scene_of
from knn_lab.scene import saved
from knn_lab.study.study import Study
from tests.scenes import Visitor, finished

DICE = np.random.default_rng(0)
X, CODES = DICE.integers(-3, 4, (40, 3)) * [1, 10, 0.1], np.arange(40) % 3
QUERIES = DICE.integers(-3, 4, (12, 3)) * [1, 10, 0.1]
WORDS = np.array(["red", "green", "blue", "10"])[DICE.integers(0, 4, (40, 3))]


def assert_opens_alike(model, queries):
    for query in queries:
        scene = saved.read_link(link(model, [query]).partition("?scene=")[2]).scene
        study = Study(scene)
        distances, rows = study.model.kneighbors([study.query])
        assert rows.tolist() == model.kneighbors([query])[1].tolist()
        assert distances == pytest.approx(model.kneighbors([query])[0], rel=1e-12)
        answer = study.model.predict([study.query])
        assert model.decode(answer).tolist() == model.predict([query]).tolist()
    for scene in (scene_of(model), scene_of(model, [queries[0]])):
        assert len(finished(scene)[0].voters) == len(model.points)


@pytest.mark.parametrize("kind", [KNNClassifier, KNNRegressor])
@pytest.mark.parametrize(
    "settings",
    [
        {"k": np.int64(4)},
        {"k": 4, "ties": "lowest", "scale": "standard", "p": 1000},
        {"k": 10**7, "weights": "distance", "scale": "minmax"},
        {"metric": "minkowski", "scale": "whiten"},
        {"metric": "minkowski", "p": np.float32(1.5), "weights": "gaussian"},
        {"metric": "minkowski", "p": np.inf},
        {"metric": "cosine"},
        {"metric": "hamming", "scale": "standard", "weights": "distance"},
    ],
)
def test_every_setting(kind, settings):
    assert_opens_alike(kind(**settings).fit(X, CODES), [*QUERIES, [0.5, 99, -0.0]])


@pytest.mark.parametrize(
    ("labels", "names"),
    [
        ([10, 9, 2], ("2", "9", "10")),
        ([0.5, 1.5, -1.0], ("-1.0", "0.5", "1.5")),
        ([1, "1", (1,)], ("1", "'1'", "(1,)")),
        (["", "b", "a"], ("''", "'a'", "'b'")),
        (["only"] * 3, ("only",)),
    ],
)
def test_any_labels(labels, names):
    model = KNNClassifier(k=2, ties="lowest").fit(X, [labels[code] for code in CODES])
    assert scene_of(model).data.classes == names
    assert_opens_alike(model, QUERIES)


@pytest.mark.parametrize("kind", [KNNClassifier, KNNRegressor])
@pytest.mark.parametrize(
    ("points", "queries"),
    [
        (WORDS, [*WORDS[:5], ["amber", "red", 10]]),
        (["101", "100", "111"], ["001", "1x1"]),
        ([[1, 0], [1, 1], [1, 0]], [[0, 1], [2, 0.5]]),
        ([["hi"], ["lo"], ["hi"]], ["lo", "new"]),
    ],
)
def test_categories_seen_and_unseen(kind, points, queries):
    assert_opens_alike(kind(k=2, metric="hamming").fit(points, CODES[: len(points)]), queries)


@pytest.mark.parametrize("kind", [KNNClassifier, KNNRegressor])
@pytest.mark.parametrize("points", [[3], [0, 1, 5], [1700000003, 1700000001], [0, 1e-10, -1e-10]])
def test_one_feature(kind, points):
    assert_opens_alike(kind(k=2, weights="distance").fit(points, CODES[: len(points)]), [0, 4])


def test_categories_keep_their_words():
    scene = scene_of(KNNClassifier(metric="hamming").fit(WORDS, CODES), ["amber", "red", "teal"])
    rows = np.vstack([scene.data.X, scene.query]).astype(int)
    words = [[scene.data.categories[feature][place] for feature, place in enumerate(row)] for row in rows]
    assert words == [*WORDS.tolist(), ["amber", "red", "teal"]]


def test_names_axes_view_and_query():
    frame = pd.DataFrame({"same": 1, "h": [150, 160, 190], "w": [50, 80, 70]})
    model = KNNClassifier(scale="standard").fit(frame, pd.Series(["S", "M", "L"], name="size"))
    scene = scene_of(model, pd.Series({"w": 200, "h": 155, "same": 1}))
    assert (scene.data.features, scene.data.target, scene.axes) == (("same", "h", "w"), "size", (1, 2))
    assert (scene.data.X.tolist(), scene.query) == (frame.to_numpy().tolist(), (1, 155, 200))
    assert scene.view[2] < 50 < 200 < scene.view[3]
    assert (scene.hide_query, scene_of(model).hide_query) == (False, True)
    assert model.features.points.flags.writeable


def test_the_lab_opens_the_link():
    start, code = link(KNNClassifier(k=4).fit(X, CODES), QUERIES[0], "https://example.org/lab").split("?scene=")
    scene = Visitor({"scene": code}).lab.scene
    assert (start, scene.k, scene.data.X.tolist()) == ("https://example.org/lab/", 4, X.tolist())


def test_what_is_too_large_for_a_link_goes_in_a_file(tmp_path):
    points = DICE.normal(size=(2000, 2))
    model = KNNRegressor().fit(points, points[:, 0])
    with pytest.raises(ValueError, match=r"2,000 × 2 values.*too large for a link.*save_scene"):
        link(model)
    save_scene(model, tmp_path / "model.knn.json", (1, 2))
    scene = saved.read((tmp_path / "model.knn.json").read_bytes()).scene
    assert (scene.query, scene.data.X.tolist()) == ((1, 2), points.tolist())


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda: scene_of(KNNClassifier()), "call fit"),
        (lambda: scene_of("model"), "not a str"),
        (lambda: scene_of(KNNClassifier().fit(X, CODES), QUERIES), "one query.*12"),
        (lambda: scene_of(KNNClassifier().fit(X, CODES), [1, 2]), "2 features.*3"),
        (lambda: scene_of(KNNClassifier().fit(range(51), range(51))), "51 classes.*50"),
        (lambda: scene_of(KNNRegressor().fit(np.ones(200_001), np.ones(200_001))), "200,001 points.*200,000"),
        (lambda: scene_of(KNNRegressor().fit(np.ones((1, 1001)), [1])), "1,001 features"),
        (lambda: scene_of(KNNClassifier(metric="minkowski", p=101).fit(X, CODES)), "p must.*100"),
        (lambda: link(KNNClassifier().fit(X, CODES), address="localhost"), "http://"),
    ],
)
def test_refusals_name_the_cause(attempt, message):
    with pytest.raises(ValueError, match=message):
        attempt()
