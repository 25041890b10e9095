"""True error against n and the edge against d, as they reach the frame, against scikit-learn and closed forms."""

from functools import cache

import numpy as np
import pytest
from scipy import integrate, stats
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from knn_lab.data.generators import Population
from knn_lab.scene import edits
from knn_lab.scene.scene import change
from knn_lab.study import growth
from knn_lab.study.memo import Memo
from knn_lab.study.study import Study
from knn_lab.views import picture
from knn_lab.visitor.choices import new_sample
from tests.frames import SCREEN, as_written, checks, few_cells, frame, numbers, paragraphs, places, text  # noqa: F401
from tests.scenes import Visitor, bundled, finished, generated

FIELDS = {"lens": "more_data", "k": 5}
BLOBS = generated("blobs", FIELDS, classes=2, noise=0.7)
SPIRALS = generated("spirals", FIELDS | {"ties": "lowest"}, balance=0.4)
WAVE = generated("wave", FIELDS)


@pytest.fixture
def few_sizes(monkeypatch):
    monkeypatch.setattr(growth, "REPEATS", {10: 2, 100: 2})
    monkeypatch.setattr(growth, "PROBES", 200)


@cache
def whole(name):
    return finished({"blobs": BLOBS, "wave": WAVE}[name], SCREEN)


def curves_in(parts):
    return {trace["name"]: dict(zip(trace["x"], trace["y"], strict=True)) for trace in parts["chart"]["data"]}


def said(parts):
    return text(paragraphs(parts["html:detail"], "knn-lens")[0])


def peer_error(scene, n, k):
    """By counting mistakes on labelled points, from other samples than the lab's."""
    population, dice, errors = Population(scene.data.origin), np.random.default_rng(0), []
    kind = KNeighborsClassifier if scene.data.classes else KNeighborsRegressor
    for stream in range(60):
        (X, y), (new, truth) = population.sample(n, 2 * stream + 5), population.sample(500, 2 * stream + 6)
        points, size = np.vstack([X, new]), np.median(X.std(axis=0))
        points[:, 0] *= scene.stretch
        points = np.hstack([points, dice.normal(0, size, (len(points), scene.noise_features))])
        scaler = StandardScaler() if scene.scale == "standard" else "passthrough"
        model = make_pipeline(scaler, kind(k, metric=scene.metric, weights=scene.weights))
        answers = model.fit(points[:n], y).predict(points[n:])
        errors.append(np.mean(answers != truth if scene.data.classes else (answers - truth) ** 2))
    return np.mean(errors)


@checks("more_data")
@pytest.mark.parametrize(
    "scene",
    [
        SPIRALS,
        change(SPIRALS, metric="cosine"),
        change(SPIRALS, weights="distance", k=25),
        change(SPIRALS, stretch=30),
        change(SPIRALS, stretch=30, scale="standard"),
        change(SPIRALS, noise_features=2),
        WAVE,
    ],
    ids=["plain", "distance", "weights", "stretch", "scaling", "noise", "values"],
)
def test_the_true_errors_are_scikit_learns(scene, monkeypatch):
    monkeypatch.setattr(growth, "REPEATS", {100: 60, 250: 1})
    found = curves_in(frame(scene))
    for name, k in {"k = 1": 1, f"k = {scene.k}": scene.k, "k ≈ √n": 11}.items():
        assert found[name][100] == pytest.approx(peer_error(scene, 100, k), rel=0.06), name


def test_two_gaussians_near_their_known_limits():
    """Their centres are 3.4 apart, and 1-NN's error tends to the mean of 2p(1 - p)."""
    one, other = stats.norm(-1.7, 2.1).pdf, stats.norm(1.7, 2.1).pdf
    bayes = stats.norm.cdf(-1.7 / 2.1)
    limit = integrate.quad(lambda x: one(x) * other(x) / (one(x) + other(x)), -20, 20)[0]
    _, parts = whole("blobs")
    ends = {name: curve[10_000] for name, curve in curves_in(parts).items()}
    assert (ends["Bayes"], ends["Bound"]) == pytest.approx((bayes, 2 * bayes * (1 - bayes)), abs=1e-4)
    assert (ends["k = 1"], ends["k ≈ √n"]) == pytest.approx((limit, bayes), abs=0.005)
    assert ends["Bound"] > ends["k = 1"] > ends["k = 5"] > ends["k ≈ √n"] > ends["Bayes"]
    labels = {label["text"] for label in parts["chart"]["layout"]["annotations"]}
    assert labels == {f"{name}: {error:.1%}" for name, error in ends.items()}
    assert "holds only as" in said(parts)
    assert parts["chart"]["layout"]["shapes"][0]["x0"] == 200


def test_the_curves_are_smooth():
    for name in ("k = 1", "k = 5", "k ≈ √n"):
        assert np.diff(list(curves_in(whole("blobs")[1])[name].values())).max() < 0.006


def test_with_values_1_nn_nears_twice_the_noise():
    ends = {name: curve[10_000] for name, curve in curves_in(whole("wave")[1]).items()}
    times_noise = {"2 × noise": 2, "k = 1": 2, "k = 5": 1.2, "k ≈ √n": 1.01, "Noise": 1}
    assert ends == pytest.approx({name: times * 0.8**2 for name, times in times_noise.items()}, rel=0.02)


def test_the_bound_counts_the_classes():
    """With labels that owe nothing to the place, the bound meets the Bayes error."""
    assert growth.cover_hart_bound(Study(generated("noise", classes=4))) == pytest.approx(0.75, abs=1e-3)


def test_at_k_1_the_fixed_k_is_another(few_sizes):
    assert {"k = 1", "k = 7"} < set(curves_in(frame(change(BLOBS, k=1))))


def test_a_large_k_starts_where_there_are_enough_points(monkeypatch):
    monkeypatch.setattr(growth, "REPEATS", {10: 1, 500: 1, 3_000: 1})
    monkeypatch.setattr(growth, "PROBES", 50)
    assert list(curves_in(frame(change(BLOBS, k=5_000)))["k = 300"]) == [500, 3_000]


def test_names_of_lines_that_end_together_keep_apart(few_sizes):
    heights = [label["y"] for label in frame(generated("blobs", FIELDS, noise=0))["chart"]["layout"]["annotations"]]
    assert (len(heights), min(heights) >= 0, max(heights) <= 1, np.diff(heights).min() > 0.09) == (5, True, True, True)


def test_a_new_query_or_sample_starts_no_curve_again():
    memo = Memo()
    before = finished(BLOBS, SCREEN, memo)[1]["chart"]
    for scene in (change(BLOBS, query=(1, 1)), new_sample(BLOBS, None)):
        assert picture(Study(scene, memo), SCREEN)["chart"] == before


@pytest.mark.parametrize(("k", "share"), [(5, 5 / 150), (500, 1)])
def test_the_edge_holds_k_of_n(k, share):
    parts = frame(change(BLOBS, against="features", k=k, test_share=0.25, noise_features=3))
    curve, own = map(places, parts["chart"]["data"])
    assert curve[:, 1] ** curve[:, 0] == pytest.approx(np.full(100, share))
    assert own[0] == pytest.approx([5, share**0.2])
    edges = [number for d in (5, 10, 100) for number in (100 * share ** (1 / d), d)]
    assert numbers(said(parts)) == as_written([150 * share, 150, *edges])


def test_the_buttons_choose_the_chart(few_sizes):
    visitor = Visitor().show(BLOBS)
    for name, title in (("features", "Edge"), ("points", "True error")):
        visitor.do("set", name="against", value=name)
        assert f'aria-pressed="true" id="knn-against-{name}"' in visitor.parts["html:chart"]
        assert title in visitor.parts["html:chart"]


def test_a_distance_that_cannot_reach_the_limits_says_so(few_sizes):
    for scene in (change(BLOBS, metric="cosine"), change(BLOBS, used=(0,), axes=(0,))):
        assert "This one does not" in said(frame(scene))


@pytest.mark.parametrize(
    "scene", [bundled("iris", **FIELDS), edits.erase(BLOBS, np.array([0]))], ids=["real", "edited"]
)
def test_without_a_truth_it_gives_the_reason(scene):
    assert said(frame(scene)) == Study(scene).why_no_truth
    for ask in (growth.one_nn_error, growth.cover_hart_bound, growth.largest_n):
        with pytest.raises(ValueError, match="truth"):
            ask(Study(scene))


def test_the_numbers_for_lessons():
    study, parts = whole("blobs")
    asked = growth.cover_hart_bound, growth.one_nn_error, growth.fixed_k_error, growth.growing_k_error
    assert [ask(study) for ask in asked] == [curve[10_000] for curve in curves_in(parts).values()][:4]
    assert (growth.largest_n(study), growth.largest_growing_k(study)) == (10_000, 101)
    assert growth.one_nn_error(Study(BLOBS)) is None
