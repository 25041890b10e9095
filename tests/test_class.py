"""A live class: its answers and its points, and what its sockets let whom do."""

import asyncio
import csv
import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from knn_lab.core.tiles.tiling import Tiling
from knn_lab.live import survey
from knn_lab.live.feed import SCREENS, Feed
from knn_lab.live.polls import Poll, tallies_csv
from knn_lab.live.room import Record, Room, Shown
from knn_lab.live.survey import Feature, Survey
from knn_lab.scene import edits
from knn_lab.ui.classes import sockets
from tests.classes import Lecturer, Phone
from tests.scenes import Visitor, generated, run_async, uploaded

ONE, TWO = "1" * 32, "2" * 32
FEATURES = Feature("sleep", 0, 14), Feature("minutes", 0, 120)


@given(st.lists(st.one_of(st.integers(-50, 50), st.floats(-1e100, 1e100)), max_size=60), st.integers(-50, 50))
def test_every_number_is_in_one_bar_of_a_few(numbers, right):
    poll = Poll(
        "number", "", "k", rounds=[{f"{n:032x}": (float(value),) for n, value in enumerate(numbers)}], right=right
    )
    bars = poll.bars()
    assert (sum(counts[0] for _, counts, _ in bars), len(bars) <= 10) == (len(numbers), True)
    assert sum(is_right for *_, is_right in bars) <= 1


def test_only_an_offered_answer_to_the_open_round_counts():
    room = Room(Record([Poll("choice", "=1+1", "a step", options={0: "@a", 2: "b"})], current=0))
    first = room.task
    for value in ((0,), (2,)):
        room.take(ONE, first, value)
    for value in ((1,), (0.5,), (0, 0)):
        with pytest.raises(ValueError, match="not one of the answers"):
            room.take(TWO, first, value)
    room.poll.is_open = False
    with pytest.raises(ValueError, match="closed"):
        room.take(ONE, first, (0,))
    room.poll.ask_again()
    with pytest.raises(ValueError, match="closed"):
        room.take(TWO, first, (0,))
    rows = list(csv.reader(io.StringIO(tallies_csv(room.record.polls))))
    assert rows[1:3] == [["1", "'=1+1", "1", "'@a", "0", ""], ["1", "'=1+1", "1", "b", "1", ""]]


def test_points_are_placed_once_whatever_is_heard_again():
    scene, points = Survey(FEATURES, ("Tea", "Coffee")).first_scene(), {ONE: (7, 20, 0), TWO: (7, 20, 0)}
    scene = survey.with_points(scene, points, {})
    assert len(scene.data.y) == 2
    assert len(survey.with_points(scene, points, {ONE: points[ONE]}).data.y) == 2  # as after a restart
    assert survey.with_points(scene, points | {TWO: (8, 5, 1)}, points).data.X.tolist() == [[8, 5], [7, 20]]
    assert len(survey.with_points(edits.clear(scene), points, points).data.y) == 0


def test_consent_is_for_one_upload_and_outlasts_edits_and_a_restart():
    table, room, visitor = "a,b,class\n1.5,2,P\n3,4.5,Q\n", Room(Record()), Visitor()

    def is_shown(room):
        room.follow(visitor.lab.stage)
        return room.shown.scene is not None

    visitor.show(uploaded(table))
    assert not is_shown(room)
    room.agree(visitor.lab.scene)
    visitor.touch("add", 2, 3)
    assert is_shown(room)
    visitor.connect()
    room = Room(room.record)
    assert is_shown(room)
    visitor.show(uploaded(table + "9,9,Q\n"))
    assert not is_shown(room)


def test_the_editor_is_not_followed_and_a_lessons_question_keeps_its_answers():
    room, visitor = Room(Record()), Visitor({"lesson": "7"})
    room.follow(visitor.lab.stage)
    room.take(ONE, room.task, (1,))
    for button in ("next", "next", "back", "back"):
        visitor.press(button)
        room.follow(visitor.lab.stage)
    assert (len(room.record.polls), room.poll.rounds, room.poll.is_open) == (1, [{ONE: (1,)}], False)
    visitor.press("edit")
    room.follow(visitor.lab.stage)
    assert room.shown.scene is None


def test_one_map_serves_every_layout(monkeypatch):
    painted, start = [], Tiling.__init__
    monkeypatch.setattr(Tiling, "__init__", lambda *arguments: painted.append(start(*arguments)))
    drawn = Feed().draw(Shown(generated("moons"), excuse=""), None, set(SCREENS), may_work=False)
    assert (len(drawn.pictures), len(painted), drawn.is_finished) == (4, 1, True)


def test_a_code_lets_a_phone_answer_but_not_steer(server):
    async def lecture():
        lecturer, other = await Lecturer().start(server), await Lecturer().start(server)
        phone = await Phone().join(server, lecturer.code.lower(), device=ONE)
        elsewhere, lost = await Phone().join(server, other.code), await Phone().join(server, "A" * 12)
        await phone.hears('"points":200')
        await lecturer.lead.asks("done", type="ask", spot="k")
        task = (await phone.hears("Which k"))["parts"]["class"]["task"]
        since = len(phone.heard) - 1
        assert (await phone.asks("copy", type="copy")) == {"copy": None}
        again = await Phone().join(server, lecturer.code, device=ONE)
        for one, value in ((phone, 3), (again, 9)):
            await one.asks(f'"kept":[{value}', type="answer", task=task, value=[value])
        await lecturer.lead.hears(f'{ONE}\\":[9')
        await lecturer.lead.hears("1 of 1 answered")
        assert not [text for _, text in phone.heard[since:] if "Best k" in text or "wins" in text]

        await phone.send(type="reveal")
        await phone.socket.wait_closed()
        assert phone.socket.close_code == 1003
        await lecturer.lead.asks("done", type="reveal")
        await again.hears("Answer: 9")
        await lost.hears("No class")
        assert "Which k" not in json.dumps(elsewhere.heard)
        assert lecturer.secret not in json.dumps([again.heard, lecturer.lead.heard, lecturer.canvas.heard])
        for one in (lecturer, other):
            await one.lead.asks("has ended", type="end")

    run_async(lecture())


def test_a_stuck_phone_is_sent_nothing_more_and_then_catches_up(server):
    async def lecture():
        lecturer, stuck = await Lecturer().start(server), Phone()
        stuck.is_stuck = True
        phone, _ = await Phone().join(server, lecturer.code), await stuck.join(server, lecturer.code)
        await stuck.hears('"points":200')
        for count in (201, 202, 203):
            await lecturer.do(type="add", at=(count / 100, 4), reach=(0.1, 0.1))
            await phone.hears(f'"points":{count}')
        assert len(stuck.heard) == 2
        assert (await stuck.asks("serial", type="seen"))["parts"]["state"]["points"] == 203
        await lecturer.lead.asks("has ended", type="end")

    run_async(lecture())


def test_an_idle_class_is_forgotten(monkeypatch):
    async def leave():
        monkeypatch.setattr(sockets, "CLASSES", {name: sockets.Broadcast(name, Record()) for name in ("old", "new")})
        old = sockets.CLASSES["old"]
        old.last_used -= sockets.MAX_IDLE + 1
        sockets.end_idle_classes()
        await asyncio.sleep(0)
        return list(sockets.CLASSES), old.has_ended

    assert run_async(leave()) == (["new"], True)
