"""A class's questions and points, whatever else the lecturer does meanwhile."""

import pytest

from knn_lab.live import cards, survey
from knn_lab.live.polls import Poll
from knn_lab.live.room import Record, Room
from knn_lab.live.survey import Feature, Survey
from knn_lab.scene import edits, saved
from knn_lab.scene.history import History
from knn_lab.scene.scene import change
from tests.classes import Lecturer, Phone
from tests.scenes import Visitor, generated, run_async

ONE, TWO = "1" * 32, "2" * 32
FEATURES = Feature("sleep", 0, 14), Feature("minutes", 0, 120)


def test_undo_takes_back_the_lecturers_edits_and_never_a_students_point():
    asked, before = Survey(FEATURES, ("Tea", "Coffee")), generated("moons")
    history = History(before)
    history.do(asked.first_scene())

    def arrive(points, placed):
        history.amend(lambda scene: survey.with_points(scene, points, placed) if asked.is_of(scene) else scene)

    first = {ONE: (7, 20, 0)}
    arrive(first, {})
    history.do(edits.clear(history.scene))
    history.do(change(history.scene, k=5))
    history.undo()
    arrive(first | {TWO: (5, 60, 1)}, first)
    seen = []
    for move in (history.redo, history.undo, history.undo):
        move()
        seen.append((history.scene.k, history.scene.data.X.tolist()))
    assert seen == [(5, [[5, 60]]), (3, [[5, 60]]), (3, [[7, 20], [5, 60]])]
    history.undo()
    assert history.scene == before


@pytest.mark.parametrize("is_revealed", [False, True])
def test_a_question_on_the_spot_stays_with_its_scene(is_revealed):
    room, visitor, moons = Room(Record()), Visitor(), generated("moons", {"conceal": True})

    def show(scene):
        visitor.show(scene)
        room.follow(visitor.lab.stage)

    show(moons)
    room.ask("class", "")
    show(change(moons, k=1, conceal=not is_revealed))
    assert room.poll.is_revealed == is_revealed
    show(generated("circles"))
    assert (room.poll, room.asked, room.record.polls[0].is_revealed) == (None, None, is_revealed)
    show(moons)
    assert bool(room.poll and room.poll.is_open) != is_revealed


@pytest.mark.parametrize("has_answers", [False, True])
def test_a_lessons_question_can_be_asked_after_one_click_too_many(has_answers):
    room, visitor = Room(Record()), Visitor({"lesson": "7"})
    room.follow(visitor.lab.stage)
    if has_answers:
        room.take(ONE, room.task, (1,))
    for button in ("next", "back"):
        visitor.press(button)
        room.follow(visitor.lab.stage)
    assert (room.poll.is_open, room.poll.is_revealed) == (not has_answers, False)
    assert ("Ask again" in cards.for_the_projector(room, 1)[1]) == has_answers


@pytest.mark.parametrize(("source", "unit", "value"), [("k", "", 0), ("k", "", 2.5), ("", "%", 725), ("", "%", -1)])
def test_an_impossible_number_is_refused(source, unit, value):
    with pytest.raises(ValueError, match="Could you check that"):
        Poll("number", "", source, unit=unit).take(ONE, (value,))


def test_wild_numbers_do_not_stretch_the_ranges():
    numbers = [0.7, 50, 55, 60, 62, 65, 70, 75, 80, 90, 725, 5000]
    bars = Poll("number", "", "", rounds=[{f"{n:032x}": (value,) for n, value in enumerate(numbers)}]).bars()
    assert [(name, counts[0]) for name, counts, _ in (bars[0], bars[2], bars[-1])] == [
        ("under 50", 1),
        ("60 to under 70", 3),
        ("100 or more", 2),
    ]


def test_undo_keeps_a_question_open_and_the_clicker_reveals_it(server):
    async def lecture():
        lecturer = await Lecturer().start(server)
        phone = await Phone().join(server, lecturer.code)
        await lecturer.do(type="visit", scene=None, lesson="6")
        await lecturer.do(type="press", button="next")
        await lecturer.lead.asks("done", type="ask", spot="class")
        await phone.hears("Which class wins")
        for button in ("undo", "redo", "undo"):
            await lecturer.do(type="press", button=button)
        assert (await phone.asks("copy", type="copy")) == {"copy": None}
        await lecturer.do(type="press", button="next")
        await phone.hears("Answer: Adelie.")
        assert saved.read((await phone.asks('"copy"', type="copy"))["copy"]).scene.scale == "none"
        await lecturer.lead.asks("has ended", type="end")

    run_async(lecture())


def test_a_question_interrupts_a_collection_until_it_is_put_away(server):
    async def lecture():
        lecturer = await Lecturer().start(server)
        features = [{"name": name, "low": 0, "high": 99} for name in "ab"]
        await lecturer.lead.asks("done", type="collect", features=features, groups="Tea, Coffee")
        for point in ([7, 20, 0], [5, 60, 1]):
            phone = await Phone().join(server, lecturer.code)
            await phone.send(type="answer", task="survey 1", value=point)
        await phone.hears('"points":2')
        await lecturer.lead.asks("done", type="ask", spot="class")
        await lecturer.lead.asks("knn-tally", type="tally")
        await lecturer.lead.asks("Put away", type="reveal")
        since = len(phone.heard)
        await lecturer.lead.asks("Stop collecting", type="away")
        assert await phone.hears('"kept"', since) == {"task": "survey 1", "kept": [5, 60, 1]}
        await lecturer.lead.asks("has ended", type="end")

    run_async(lecture())
