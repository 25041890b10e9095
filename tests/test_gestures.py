"""Gestures through the channel: each applied once, undone in one step, and stored."""

import numpy as np
import pytest

from knn_lab.scene import history
from tests.scenes import Visitor, bundled, drawn, generated


@pytest.fixture
def visitor():
    visitor = Visitor()
    visitor.lab.stage.history = history.History(drawn([(0, 0, 0), (1, 0, 1), (3, 3, 1)], query=(2, 2)))
    return visitor


def points(visitor):
    data = visitor.lab.scene.data
    return np.column_stack([data.X, data.y]).tolist()


def test_a_resent_gesture_is_applied_once(visitor):
    add = {"type": "add", "at": (1.25, -2), "reach": (1, 1), "target": 7}
    visitor.send([(1, add)])
    visitor.send([(1, add), (2, add)])
    assert points(visitor)[3:] == [[1.25, -2, 7]] * 2
    assert visitor.frame["acknowledged"] == 2


def test_a_batch_for_another_session_is_ignored(visitor):
    visitor.send([(1, {"type": "press", "button": "clear"})], session="gone")
    assert len(points(visitor)) == 3


def test_a_drag_holds_its_point_and_is_one_step(visitor):
    before = visitor.lab.scene
    visitor.touch("move", 3, 3, to=(1, 0), stroke=1)
    visitor.touch("move", 1, 0, to=(5, 5), stroke=1)
    assert points(visitor) == [[0, 0, 0], [1, 0, 1], [5, 5, 1]]
    visitor.press("undo")
    assert visitor.lab.scene == before
    visitor.press("redo")
    assert points(visitor)[2] == [5, 5, 1]


def test_erase_relabel_and_clear(visitor):
    visitor.touch("erase", 0.1, 0)
    visitor.touch("relabel", 3, 3.1, target=4)
    assert points(visitor) == [[1, 0, 1], [3, 3, 4]]
    visitor.press("clear")
    assert points(visitor) == []
    visitor.press("undo")
    assert len(points(visitor)) == 2


def test_zoom_is_no_undo_step_and_survives_undo(visitor):
    visitor.touch("add", 2, 1)
    visitor.do("view", box=(0, 1, 0, 1))
    visitor.press("undo")
    assert (len(points(visitor)), visitor.lab.scene.view) == (3, (0, 1, 0, 1))


def test_gestures_are_in_stretched_units(visitor):
    visitor.set(stretch=10)
    visitor.touch("add", 20, 1)
    visitor.do("type", feature=0, value=5)
    assert (points(visitor)[-1], visitor.lab.scene.query) == ([2, 1, 0], (0.5, 2))


@pytest.mark.parametrize(
    "gesture",
    [
        {"type": "add", "at": (float("nan"), 0), "reach": (1, 1)},
        {"type": "add", "at": (0, 0), "reach": (1, 1), "target": 8},
        {"type": "set", "name": "k", "value": 0},
        {"type": "view", "box": (1, 1, 0, 1)},
        {"type": "dance"},
    ],
)
def test_a_bad_gesture_changes_nothing_and_says_so(visitor, gesture):
    before = visitor.lab.scene
    visitor.send([(1, gesture)])
    assert visitor.lab.scene == before
    assert visitor.parts["html:message"]


@pytest.mark.parametrize("scene", [generated("moons"), bundled("iris")])
def test_moving_the_query_leaves_the_map_and_the_curve_alone(scene):
    visitor = Visitor()
    visitor.lab.history.do(scene)
    while visitor.do("rest") or visitor.frame["pending"]:
        pass
    jobs = set(visitor.lab.memo.wanted)
    visitor.touch("query", 2, 1)
    assert visitor.lab.memo.wanted == jobs
    assert "map_query" in visitor.frame["parts"]
    assert not visitor.frame["parts"].keys() & {"map", "map_images", "chart"}


def test_clicking_a_mistake_replays_its_vote(visitor):
    visitor.set(lens="mistakes", k=1)
    visitor.touch("add", -0.28, 0)  # On the ring, which is wider than the pointer's reach.
    assert (visitor.lab.scene.hidden, len(points(visitor))) == (0, 3)
    assert "wrong" in visitor.parts["html:detail"]


def test_a_drawn_stroke_is_read_as_a_one():
    visitor = Visitor()
    visitor.lab.history.do(bundled("digits"))
    for height in np.linspace(0.02, 0.98, 25).tolist():
        visitor.do("paint", at=(0.52, height), stroke=1)
    assert visitor.parts["html:verdict"].startswith("1 wins")


@pytest.mark.parametrize("address", [{"scene": "nonsense"}, {"lesson": "99"}, {"lesson": "three"}])
def test_a_bad_address_changes_nothing(visitor, address):
    visitor.touch("add", 2, 1)
    guest = Visitor(address, visitor.stored)
    assert (points(guest), guest.lab.lesson) == (points(visitor), None)
    assert guest.parts["html:message"]


@pytest.mark.parametrize("lesson", ["3", "03", "choosing-k"])
def test_a_lesson_opens_by_its_number_or_its_name(lesson):
    assert "Lesson 3: Choosing k" in Visitor({"lesson": lesson}).parts["html:lesson"]


@pytest.mark.parametrize("tool", ["erase", "relabel", "spray", "add"])
def test_a_tool_stops_at_the_edge_of_the_map(visitor, tool):
    before = points(visitor)
    visitor.do(tool, at=(3.01, 3), reach=(0.2, 0.2), box=(-2, 2.5, -5, 5), target=4)
    assert points(visitor) == before
    visitor.do(tool, at=(3.01, 3), reach=(0.2, 0.2), box=(-2, 5, -5, 5), target=4)
    assert points(visitor) != before


def test_a_stroke_that_is_taken_back_leaves_no_trace(visitor):
    visitor.touch("add", 2, 1, stroke=1)
    before = points(visitor)
    visitor.do("takeback", stroke=2)
    visitor.touch("erase", 0, 0, stroke=3)
    visitor.do("takeback", stroke=3)
    assert (points(visitor), visitor.parts["history"]) == (before, {"undo": True, "redo": False})


@pytest.mark.parametrize(
    ("gesture", "message"),
    [
        ({"type": "set", "name": "k", "value": 300_000}, "k must be a whole number from 1 to 200,000."),
        ({"type": "type", "feature": 0, "value": 1e200}, "The query must stay within ±1e+100."),
    ],
)
def test_a_refusal_is_in_the_words_of_the_page(visitor, gesture, message):
    visitor.do(**gesture)
    assert message in visitor.parts["html:message"]


def test_history_is_bounded(visitor, monkeypatch):
    monkeypatch.setattr(history, "MAX_BYTES", 1)
    for _ in range(30):
        visitor.touch("add", 0, 0)
    assert len(visitor.lab.history.past) == 1
    for k in range(1, 300):
        visitor.set(k=k)
    assert len(visitor.lab.history.past) == history.MAX_STEPS
