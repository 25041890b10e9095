"""After an edit only part of the map is painted again, and the whole is what a fresh painting gives."""

import numpy as np
import pytest

from knn_lab.core.grid import Plane
from knn_lab.scene import edits
from knn_lab.scene.scene import change
from knn_lab.study import rasters
from knn_lab.study.memo import Memo
from knn_lab.study.rasters import Grid
from knn_lab.study.study import Study
from tests.scenes import drawn, generated

GRID = Grid((-5, 5, -4, 6), 150, 130)
LATTICE = [(x % 7 - 3, x % 5 - 2, x % 3) for x in range(60)]


def layers(scene, memo):
    with memo.picture():
        return memo.finished(lambda: rasters.regions(Study(scene, memo), GRID)).layers


def random_edit(scene, dice):
    row, place = int(dice.integers(len(scene.data.y))), dice.integers(-8, 9, 2) / 2
    choices = [
        lambda: edits.add(scene, place[None], int(dice.integers(5))),
        lambda: edits.move(scene, row, tuple(place)),
        lambda: edits.erase(scene, np.array([row])),
        lambda: edits.relabel(scene, np.array([row]), int(dice.integers(5))),
        lambda: edits.ask_row(scene, row),
        lambda: change(scene, k=int(dice.integers(1, 9))),
    ]
    return choices[dice.integers(len(choices))]()


@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "chebyshev", "cosine"])
@pytest.mark.parametrize(
    "scene",
    [
        generated("spirals", {"mark_ties": True, "k": 4}),
        generated("hills", {"weights": "distance"}),
        generated("moons", {"scale": "standard", "regions": "shares"}, size=60),
        drawn(LATTICE, weights="gaussian", regions="shares"),
    ],
    ids=["classes", "values", "scaled", "lattice"],
)
def test_a_touched_up_map_is_the_fresh_one(scene, metric):
    scene, memo, dice = change(scene, metric=metric), Memo(), np.random.default_rng(0)
    for _ in range(25):
        assert np.allclose(layers(scene, memo), layers(scene, Memo()), rtol=0, atol=1e-5)
        scene = random_edit(scene, dice)


def test_a_click_paints_a_small_part(monkeypatch):
    scene, memo, painted, painting = generated("spirals", size=1000), Memo(), [], Plane.painting
    layers(scene, memo)
    monkeypatch.setattr(Plane, "painting", lambda *all_: painted.append(len(all_[2]) * len(all_[3])) or painting(*all_))
    layers(edits.add(scene, np.zeros((1, 2)), 0), memo)
    assert 0 < sum(painted) < GRID.cells / 8
