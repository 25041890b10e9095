"""Undo keeps the rows that changed, and gives back exactly what was there."""

import gc
import random
import tracemalloc

import numpy as np
import pytest

from knn_lab.data.dataset import Dataset, Own
from knn_lab.scene import edits, saved
from knn_lab.scene.history import History
from knn_lab.scene.scene import change
from knn_lab.visitor.lab import Lab
from tests.scenes import bundled, generated, own


def named():
    X, y, names = np.arange(40.0).reshape(20, 2) % 7, np.arange(20) % 2, tuple("abcdefghijklmnopqrst")
    data = Dataset(Own("named"), X, y, ("a", "b"), "c", ("A", "B"), rows=np.arange(40, 0, -2), names=names)
    return edits.scene_of(data)


STARTS = {
    "drawn": lambda: generated("moons", {"test_share": 0.3}, size=50),
    "values": lambda: generated("line", size=20),
    "bundled": lambda: bundled("iris"),
    "duplicates": lambda: own(np.zeros((30, 3)), np.arange(30) % 2),
    "named": named,
}


def some_edit(scene, dice):
    count, place = len(scene.data.y), (dice.choice([0.0, -0.0, 1.5]), dice.choice([0.0, -0.0]))
    rows, roll = np.array(dice.sample(range(count), min(count, 3)), dtype=int), dice.random()
    if roll < 0.25 or not count:
        return edits.add(scene, np.array([place]), 1)
    if roll < 0.5:
        return edits.move(scene, rows[0], place)
    if roll < 0.7:
        return edits.erase(scene, rows)
    if roll < 0.8:
        return edits.relabel(scene, rows, 0)
    if roll < 0.96:
        return change(scene, k=scene.k + 1)
    return edits.clear(scene) if roll < 0.98 else STARTS[dice.choice(list(STARTS))]()


def written(scene):
    """As text, so that the test keeps no data alive for the history to find."""
    return saved.write(saved.Work(change(scene, view=edits.HOME)))


@pytest.mark.parametrize("start", STARTS)
def test_any_walk_back_and_forth_meets_the_same_scenes(start):
    dice, history = random.Random(start), History(STARTS[start]())
    texts, place = [written(history.scene)], 0
    for stroke in range(90):
        steps = len(history.past)
        for _ in range(dice.randint(1, 3)):
            history.do(some_edit(history.scene, dice), stroke)
        if len(history.past) > steps:
            texts, place = [*texts[: place + 1], written(history.scene)], place + 1
        for move in dice.choices([-1, 1], k=dice.choice([0, 0, 0, 6])):
            history.undo() if move < 0 else history.redo()
            place = min(max(place + move, 0), len(texts) - 1)
            assert written(history.scene) == texts[place]
    assert place > 20
    for text in reversed(texts[:place]):
        history.undo()
        assert written(history.scene) == text


LARGE_EDITS = {
    "move": lambda scene, number: edits.move(scene, number, (0, 0)),
    "add": lambda scene, number: edits.add(scene, np.zeros((1, 2)), 0),
    "erase": lambda scene, number: edits.erase(scene, np.array([number, 5_000, 15_000])),
    "new sample": lambda scene, number: generated("blobs", size=20_000, seed=number),
}


@pytest.mark.parametrize("edit", LARGE_EDITS)
def test_forty_edits_take_less_memory_than_five_copies(edit):
    lab = Lab()
    lab.apply(lambda _: generated("blobs", size=20_000))
    tracemalloc.start()
    for number in range(40):
        lab.apply(lambda scene: LARGE_EDITS[edit](scene, number))  # noqa: B023
    gc.collect()
    held, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert len(lab.history.past) == 41
    assert held < 5 * lab.scene.data.nbytes


def test_data_comes_back_as_itself_while_it_is_held_and_always_with_its_origin():
    history = History(named())
    origin, held = history.scene.data.origin, None
    for row in range(3):
        history.do(edits.move(history.scene, row, (9, 9)))
        held = held or history.scene.data
    for _ in range(2):
        history.undo()
    assert history.scene.data is held
    history.undo()
    assert history.scene.data.origin is origin


def test_a_copy_is_not_disturbed_by_a_stroke_that_goes_on():
    history = History(named())
    before = written(history.scene)
    history.do(edits.erase(history.scene, np.array([1])), 1)
    copy = history.copy()
    history.do(edits.erase(history.scene, np.array([5])), 1)
    copy.undo()
    assert written(copy.scene) == before
