"""Work is cut by the clock, and ends on the same answer. The clock here ticks whenever it is read."""

import itertools

import numpy as np
import pytest

from knn_lab import KNNClassifier, KNNRegressor, decision_grid
from knn_lab.core import clock, rescaling, scaling
from knn_lab.core.grid import Plane
from knn_lab.core.tiles.summaries import Means
from knn_lab.figures.map import Map
from knn_lab.figures.style import Screen
from knn_lab.scene import saved
from knn_lab.scene.scene import change
from knn_lab.study import rasters
from knn_lab.study.study import Study
from knn_lab.views import VIEWS
from tests.scenes import Visitor, finished, generated, own


@pytest.fixture
def tick(monkeypatch):
    def set_tick(seconds):
        readings = itertools.count(step=seconds)
        monkeypatch.setattr(clock, "now", lambda: next(readings))

    return set_tick


def test_a_piece_that_runs_over_is_abandoned_and_tried_smaller(monkeypatch):
    time, covered, longest = 0.0, [], 0.0
    monkeypatch.setattr(clock, "now", lambda: time)

    def work(piece):
        nonlocal time
        for item in range(1000)[piece]:
            clock.checkpoint()
            time += 0.03 if 500 <= item < 600 else 1e-5
        covered.extend(range(1000)[piece])

    pieces, done = clock.in_pieces(1000, work, seconds_each=1e-9), 0
    while done < 1000:
        started = time
        with clock.deadline(0.1):
            done = next(pieces)
        longest = max(longest, time - started)
    assert (covered, longest < 0.14) == (list(range(1000)), True)


@pytest.mark.parametrize("metric", ["euclidean", "hamming"], ids=["tiled", "searched"])
def test_a_map_pauses_at_every_deadline_and_loses_nothing(tick, metric):
    random, xs = np.random.default_rng(0), np.linspace(-3, 3, 100)
    model = KNNRegressor(5, metric, weights="distance").fit(random.normal(size=(300, 2)), random.normal(size=300))
    wanted = decision_grid(model, xs, xs)
    tick(0.004)
    painting, shares = Plane(model, np.zeros(2), (0, 1)).painting(Means(model), xs, xs), []
    with pytest.raises(StopIteration) as end:
        while True:
            with clock.deadline(0.002 if metric == "euclidean" else 0.05):
                shares.append(next(painting))
    assert len(shares) > 1 and shares == sorted(shares) and shares[-1] < 1
    assert np.allclose(end.value.value[0], wanted, rtol=1e-12, atol=0)


@pytest.mark.parametrize("scale", ["standard", "minmax", "whiten"])
def test_scaling_in_pieces_is_scaling(scale):
    points = np.random.default_rng(0).normal(size=(30_000, 100)) * np.arange(100)
    with clock.deadline(0):
        assert next(rescaling.rescaling(points, scale)) < 1
    scaler, scaled = clock.to_the_end(rescaling.rescaling(points, scale))
    assert np.allclose(scaled, scaling.learn_scaling(points, scale)(points), rtol=0, atol=1e-9)
    assert (scaler(points[-1:]) == scaled[-1:]).all()


def test_a_slow_map_starts_coarse_and_ends_exact(tick):
    scene = generated("spirals", {"k": 15}, size=10_000)
    tick(0.005)
    study = Study(scene)
    grid = Map(study, Screen()).grid
    while not (first := rasters.regions(study, grid)):
        study.memo.work()
    assert not first.is_sharp
    study.memo.finish()
    model = KNNClassifier(15).fit(scene.data.X, scene.data.y)
    assert (rasters.regions(study, grid).layers[0] == decision_grid(model, *grid.centres())).all()


def test_a_picture_that_runs_over_leaves_the_last_one_marked_as_outdated(tick):
    visitor = Visitor()
    before = visitor.parts["html:verdict"]
    tick(0.05)
    visitor.report("set", name="k", value=30)
    visitor.report("add", at=(0, 0), reach=(0.1, 0.1))
    visitor.ask(visitor.log)
    assert (visitor.frame["parts"]["is_outdated"], visitor.frame["pending"]) == (True, True)
    assert (visitor.frame["acknowledged"], "html:verdict" in visitor.frame["parts"]) == (visitor.count, False)
    visitor.send([])
    assert (visitor.parts["is_outdated"], visitor.parts["html:verdict"] != before) == (None, True)


@pytest.mark.parametrize("lens", VIEWS)
@pytest.mark.parametrize("has_classes", [True, False])
def test_every_view_ends_on_the_same_picture_however_it_is_cut(tick, monkeypatch, lens, has_classes):
    monkeypatch.setattr(rasters, "sharpening", _patient(rasters.sharpening))
    random = np.random.default_rng(0)
    y = np.arange(40) % 3 if has_classes else random.integers(9, size=40) / 2
    scene = change(own(random.normal(size=(40, 3)), y), lens=lens, scale="whiten", curves=("loo", "folds"), scores=True)
    wanted = finished(scene)[1]
    visitor = Visitor()
    tick(0.003)
    visitor.show(scene)
    while visitor.frame["pending"]:
        visitor.do("rest")
    for name in ("html:verdict", "html:detail", "html:chart", "map_images"):
        assert visitor.parts.get(name) == wanted.get(name)


def _patient(sharpening):
    return lambda plane, summary, grid, last, patience=None: sharpening(plane, summary, grid, last, 1e9)


def test_large_data_is_stored_in_slices_and_whole(tick):
    scene, visitor = own(np.random.default_rng(0).normal(size=(3_000, 20)), np.arange(3_000) % 2), Visitor()
    tick(0.02)
    visitor.lab.apply(lambda _: change(scene, conceal=True))
    visitor.ask([])
    assert (visitor.frame["updates"], visitor.frame["pending"]) == ([], True)
    assert "state" not in visitor.frame["parts"], "Nothing is shown that a reload would lose."
    while visitor.frame["pending"]:
        visitor.do("rest")
    assert (saved.read(visitor.stored).scene.data.X == scene.data.X).all()


def test_a_drag_is_stored_at_its_start_and_when_the_hand_rests(monkeypatch):
    visitor, stored = Visitor(), []
    monkeypatch.setattr(clock, "now", lambda: 0.0)
    for k in (3, 4, 5):
        visitor.do("set", name="k", value=k, stroke=1)
        stored.append(saved.read(visitor.stored).scene.k)
    visitor.do("rest")
    assert [*stored, saved.read(visitor.stored).scene.k] == [3, 3, 3, 5]


def test_ties_are_marked_on_a_map_of_one_feature():
    scene = own(np.arange(6.0)[:, None], np.arange(6) % 2, k=2)
    assert finished(change(scene, mark_ties=True))[1]["map_images"] != finished(scene)[1]["map_images"]
