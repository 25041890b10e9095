"""A warm cache draws what a cold one does, whichever field of the scene has changed."""

import pytest

from knn_lab.data.dataset import build
from knn_lab.data.generators import Recipe
from knn_lab.figures.style import Screen
from knn_lab.scene.scene import Scene, change
from knn_lab.study.memo import Memo
from knn_lab.study.study import Study
from knn_lab.views import VIEWS, picture
from tests.scenes import finished, generated
from tests.test_cross_product import less_of_the_same_work  # noqa: F401

ALL_ON = {
    "k": 4,
    "metric": "minkowski",
    "test_share": 0.25,
    "show_test": True,
    "curves": ("loo", "training", "folds"),
    "truth": True,
    "pinned": {"k": 9},
}
BASES = {
    "classes": generated("spirals", ALL_ON, size=32),
    "one feature": generated("wave", ALL_ON, size=32),
    "values": generated("hills", ALL_ON, size=32),
}
CHANGES = {
    "k": 7,
    "metric": "cosine",
    "p": 1.1,
    "weights": "gaussian",
    "ties": "lowest",
    "scale": "whiten",
    "data": None,  # a new sample
    "query": None,
    "view": (-2, 3, -1, 4),
    "used": None,
    "axes": None,
    "hidden": 3,
    "regions": "shares",
    "mark_ties": True,
    "truth": False,
    "line": True,
    "as_map": True,
    "conceal": True,
    "hide_query": True,
    "equal_axes": True,
    "grid": True,
    "snap": True,
    "labels": True,
    "renamed": None,
    "k_aside": 3,
    "lens": "none",
    "step": 3,
    "pinned": {"k": 2, "metric": "chebyshev"},
    "test_share": 0.5,
    "split_seed": 2,
    "test_rows": b"\xf0\x0f\x00\x01",
    "show_test": False,
    "curves": ("folds",),
    "folds": 3,
    "as_error": True,
    "inverse_k": True,
    "scores": True,
    "stretch": 5,
    "noise_features": 2,
    "search_step": 3,
    "fold": 2,
    "against": "features",
    "minority": 1,
    "minority_share": 0.5,
    "dropped_rows": b"\x0f\x00\xf0\x00",
}


def changes(scene, field):
    """The scene before and after. Some fields only tell beside another."""
    origin, width = scene.data.origin, len(scene.query)
    if field == "data":
        return scene, change(scene, data=build(Recipe(origin.shape, origin.size, seed=5)))
    if field == "query":  # With only one feature plotted, the others' values move the map.
        scene = change(scene, noise_features=1)
        return scene, change(scene, query=[1.5] * width)
    if field in ("used", "axes"):
        return scene, change(scene, **({"used": [0], "axes": [0]} if field == "used" else {"axes": scene.axes[::-1]}))
    if field == "renamed":
        return scene, change(scene, renamed=[name * 2 for name in scene.data.classes])
    if field == "minority":
        scene = change(scene, minority_share=0.5)
    return scene, change(scene, **{field: CHANGES[field] if scene.data.classes or field != "minority" else 0})


def test_every_field_is_changed():
    assert set(CHANGES) == set(Scene.__struct_fields__)


@pytest.mark.parametrize("view", VIEWS)
@pytest.mark.parametrize("base", BASES)
def test_a_warm_cache_draws_what_a_cold_one_does(base, view):
    memo = Memo()
    for field in CHANGES:
        before, after = changes(change(BASES[base], lens=view), field)
        finished(before, memo=memo)
        assert finished(after, memo=memo)[1] == finished(after)[1], field
    for screen in (Screen(dark=True), Screen(large=True), Screen(300, 500)):
        assert finished(after, screen, memo)[1] == finished(after, screen)[1]


def test_the_cache_does_not_grow():
    memo, sizes = Memo(), []
    for k in range(1, 6):
        picture(Study(change(BASES["classes"], k=k, lens="compare"), memo), Screen())
        sizes.append(sum(map(len, memo._earlier.values())))
    assert max(sizes[1:]) == min(sizes[1:]) > 0


def test_a_function_that_could_read_more_than_its_arguments_is_refused():
    scene = BASES["classes"]
    for function in (lambda: scene.k, Study(scene).nearest):
        with pytest.raises(AssertionError):
            Memo()(function)
