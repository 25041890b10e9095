"""Who waits for whom. Heavy work is held by an event, so nothing here depends on how long anything takes."""

import asyncio
import json
import threading
from contextlib import contextmanager

import numpy as np
import pytest

from knn_lab.data import pace, tables
from knn_lab.scene import saved
from knn_lab.scene.work import Work
from knn_lab.study import takeaway
from knn_lab.study.study import Study
from knn_lab.ui import conversation, lanes
from knn_lab.ui.conversation import Conversation
from knn_lab.ui.visits import Visit
from tests.browser import PATIENCE
from tests.scenes import generated, own, run_async

SECONDS = PATIENCE / 1000  # after which a test gives up
ADD = {"type": "add", "at": [1, 1], "reach": [0.1, 0.1]}


@pytest.fixture(autouse=True)
def no_frame_is_slow(monkeypatch):
    monkeypatch.setattr(conversation, "SLOW", float("inf"))


@contextmanager
def held(context):
    """Another thread is inside this context meanwhile."""
    is_in, may_leave = threading.Event(), threading.Event()

    def hold():
        with context:
            is_in.set()
            may_leave.wait()

    thread = threading.Thread(target=hold)
    thread.start()
    try:
        assert is_in.wait(SECONDS)
        yield
    finally:
        may_leave.set()
        thread.join()


class Page:
    def __init__(self, scene=None):
        self.visit, self.frames, self.count = Visit(), asyncio.Queue(), 0
        self.conversation = Conversation(self.visit, self.frames.put)
        if scene:
            self.visit.lab.apply(lambda _: scene)

    def send(self, gesture, **more):
        self.count += 1
        batch = {"session": self.visit.channel.session, "seen": 0, "screen": {}, "gestures": [[self.count, gesture]]}
        self.answering = asyncio.create_task(self.conversation.answer(json.dumps(batch | more)))
        return self

    async def frame(self):
        return json.loads(await asyncio.wait_for(self.frames.get(), SECONDS))

    async def points(self):
        return (await self.frame())["parts"]["state"]["points"]


def in_a_loop(test):
    return lambda monkeypatch: run_async(test(monkeypatch))


HEAVY = {
    "a large scene": lambda: Page(generated("blobs", size=5_000)).send(ADD),
    "a scene that grows large": lambda: Page().send({"type": "control", "name": "size", "value": 5_000}),
    "a restore": lambda: Page().send(ADD, stored=saved.write(Work(generated("blobs")))),
    "a link": lambda: Page().send({"type": "visit", "scene": saved.write_link(Work(generated("blobs")))}),
}


@pytest.mark.parametrize("kind", HEAVY)
def test_heavy_work_waits_its_turn_and_a_light_edit_does_not(kind):
    async def test():
        with held(lanes.turns()):
            heavy, light = HEAVY[kind](), Page()
            assert [await light.send(ADD).points() for _ in range(2)] == [201, 202]
            assert heavy.frames.empty()
        assert await heavy.points()

    run_async(test())


@in_a_loop
async def test_a_small_scene_with_slow_frames_is_heavy(monkeypatch):
    monkeypatch.setattr(conversation, "SLOW", -1)
    slow = Page()
    with held(lanes.turns()):
        for _ in range(conversation.SLOW_RUN):
            await slow.send(ADD).frame()
        slow.send(ADD)
        await Page().send(ADD).frame()
        assert slow.frames.empty()
    assert await slow.points() == 203


@in_a_loop
async def test_a_busy_sidebar_holds_up_only_its_own_canvas(_):
    busy = Page()
    with held(busy.visit.lab.lock):
        busy.send(ADD)
        assert await Page().send(ADD).points() == 201
    assert await busy.points() == 201


@in_a_loop
async def test_a_slice_that_has_to_wait_delays_no_edit_and_comes_later(monkeypatch):
    page, slices = Page(), []
    monkeypatch.setattr(type(page.visit.lab.memo), "progress", property(lambda _: 1.0 if slices else 0.5))
    monkeypatch.setattr(page.visit.lab.memo, "work", lambda: slices.append(1))
    with held(lanes.turns()):
        assert (await page.send({"type": "rest"}).frame())["pending"]
        assert await page.send(ADD).points() == 201
        assert not slices
    assert not (await page.frame())["pending"]


def test_a_long_task_lets_the_next_in_line_go(monkeypatch):
    monkeypatch.setattr(lanes, "TURN", 0)
    has_run = threading.Event()

    def other():
        with lanes.turns():
            has_run.set()

    with lanes.turns():
        threading.Thread(target=other).start()
        for _ in pace.through(range(int(SECONDS * 100)), "Working"):
            if has_run.wait(0.01):
                break
        assert has_run.is_set()


@pytest.mark.parametrize(("credit", "order"), [(SECONDS, ["light", "heavy"]), (0, ["heavy", "light"])])
def test_a_long_task_gives_way_to_light_work_but_not_for_ever(credit, order, monkeypatch):
    for name, value in {"GLANCE": 0, "TURN": float("inf"), "MOST_CREDIT": credit}.items():
        monkeypatch.setattr(lanes, name, value)
    monkeypatch.setattr(lanes._Turn, "credit", credit)
    done, has_started, may_end = [], threading.Event(), threading.Event()

    def light():
        has_started.set()
        may_end.wait(0.3 if credit else SECONDS)
        done.append("light")

    thread = threading.Thread(target=lambda: asyncio.run(lanes.light(light)))
    with lanes.turns():
        thread.start()
        has_started.wait(SECONDS)
        pace.report("Working", 0.5)
        done.append("heavy")
        may_end.set()
    thread.join()
    assert done == order


LARGE = own(np.random.default_rng(0).normal(size=(10_000, 20)), np.arange(10_000) % 2)
LONG_TASKS = {
    "Writing the rows": lambda: takeaway.csv_file(LARGE.data),
    "Reading the rows": lambda: tables.read_sheet("a,b\n" + "1.25,2.125\n" * 150_000),
    "Reading the values": lambda: tables.choose_table(tables.read_sheet(takeaway.points_csv(LARGE.data)[:9_000])),
    "Packing the points": lambda: saved.write_file(Work(LARGE)),
    "Unpacking the points": lambda: saved.read(saved.write(Work(LARGE))),
    "Asking scikit-learn": lambda: takeaway.check_with_scikit_learn(Study(LARGE)),
}


@pytest.mark.parametrize("stage", LONG_TASKS)
def test_a_long_task_reports_in_small_steps(stage):
    shares = [0.0]
    with pace.listening(lambda name, share: shares.append(share) if name == stage else None):
        LONG_TASKS[stage]()
    assert np.diff([*shares, 1]).max() < 0.1
