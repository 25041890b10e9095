"""At the memory budget a heavy request is refused and loses nothing, and light ones go on. The budget is the test's."""

import asyncio
import math
from weakref import WeakKeyDictionary

import numpy as np
import pytest

from knn_lab.data import room, tables
from knn_lab.data.dataset import from_table
from knn_lab.data.room import NoRoom
from knn_lab.scene import saved, sources
from knn_lab.scene.work import Work
from knn_lab.study import takeaway
from knn_lab.study.study import Study
from knn_lab.ui import memory
from knn_lab.ui.data_dialogs import editor
from knn_lab.visitor import weight
from tests.scenes import Visitor, generated, own, run_async

X = np.random.default_rng(0).normal(size=(25_000, 30))
LARGE = own(X, np.arange(len(X)) % 2)
SAMPLE = generated("blobs", size=50_000)
NO_CHANGES = {"edited_rows": {}, "added_rows": [], "deleted_rows": []}


@pytest.fixture
def leave(monkeypatch):
    """Sets how many bytes are free."""
    monkeypatch.setattr(room, "_promised", WeakKeyDictionary())
    return lambda size: monkeypatch.setattr(room, "free", lambda wanted: size)


@pytest.fixture(scope="module")
def text():
    return takeaway.points_csv(LARGE.data)


REQUESTS = {
    "reading a table": lambda text: (tables.read_sheet, text),
    "choosing its columns": lambda text: (tables.choose_table, tables.read_sheet(text)),
    "using it": lambda text: (from_table, tables.choose_table(tables.read_sheet(text)), "mine"),
    "reading a file": lambda _: (saved.read, saved.write(Work(own(X.round(), np.arange(len(X)) % 2)))),
    "writing a file": lambda _: (saved.write_file, Work(LARGE)),
    "CSV": lambda _: (takeaway.csv_file, LARGE.data),
    "script": lambda _: (takeaway.script_file, Study(LARGE)),
    "check": lambda _: (takeaway.check_with_scikit_learn, Study(LARGE)),
    "opening Edit": lambda _: (editor._cells, LARGE.data, slice(5_000)),
    "applying it": lambda _: (editor.with_changes, LARGE.data, NO_CHANGES, 0),
}


@pytest.mark.parametrize("name", REQUESTS)
def test_a_heavy_request_is_refused(name, text, leave, monkeypatch):
    monkeypatch.setattr(tables.export, "MAX_BYTES", 0)  # Or reading the CSV back would be what is refused.
    function, *arguments = REQUESTS[name](text)
    leave(0)
    with pytest.raises(NoRoom, match="short of memory"):
        function(*arguments)


@pytest.mark.parametrize(
    "gesture",
    [
        {"type": "control", "name": "size", "value": 100_000},
        {"type": "visit", "scene": saved.write_link(Work(SAMPLE))},
        {"type": "open", "form": saved.write(Work(LARGE))},
    ],
    ids=lambda gesture: gesture["type"],
)
def test_a_refused_gesture_changes_nothing_and_the_visitor_carries_on(gesture, leave):
    leave(0)
    visitor = Visitor()
    visitor.touch("add", 1, 1)
    work, stored = visitor.lab.work, visitor.stored
    visitor.do(**gesture)
    assert "short of memory" in visitor.parts["html:message"]
    assert (visitor.lab.work, visitor.stored) == (work, stored)
    visitor.touch("add", 2, 2)
    assert visitor.parts["state"]["points"] == 202
    leave(math.inf)
    visitor.do(**gesture)
    assert visitor.parts["state"]["points"] > 20_000


def test_large_data_that_is_open_can_still_be_edited(leave):
    visitor = Visitor().show(SAMPLE)
    leave(0)
    visitor.touch("add", 0, 0)
    assert visitor.parts["state"]["points"] == 50_001


def test_two_visitors_are_not_promised_the_same_memory(leave):
    first, second = Visitor(), Visitor()
    leave(1.5 * weight.to_show(SAMPLE))
    first.lab.apply(lambda _: SAMPLE)
    with pytest.raises(NoRoom):
        second.lab.apply(lambda _: SAMPLE)
    first.do("resize")  # From here on the memory is taken, and the host's own count has it.
    second.lab.apply(lambda _: SAMPLE)


def returning(leave):
    visitor = Visitor().show(LARGE)
    stored = visitor.stored
    visitor.report("add", at=(0, 0), reach=(1, 1))  # It has had no answer.
    leave(0)
    visitor.connect()
    return visitor, stored


def test_work_that_there_is_no_room_to_restore_waits_in_the_browser(leave):
    visitor, stored = returning(leave)
    assert "safe in this browser" in visitor.parts["html:message"]
    assert [update["set_aside"] for update in visitor.frame["updates"]] == [False]
    assert not visitor.frame["pending"]
    visitor.do("rest")
    assert (visitor.stored, visitor.parts["state"]["points"]) == (stored, 200)
    leave(math.inf)
    visitor.connect()
    assert visitor.parts["state"]["points"] == len(X) + 1


def test_it_moves_to_recent_work_before_new_work_takes_its_place(leave):
    visitor, _ = returning(leave)
    visitor.touch("add", 0, 0)
    assert [update["set_aside"] for update in visitor.frame["updates"]] == [True]
    assert len(saved.read(visitor.stored).scene.data.y) == 201


def test_the_default_has_room_for_the_largest_form():
    """As a file, as data, and in all that its pictures take."""
    largest = saved.MAX_FILE_BYTES + 8 * sources.MAX_NUMBERS * (2 + weight.COPIES)
    assert 500e6 + largest < memory.HEAVY_SHARE * memory.DEFAULT_MB * 1e6


@pytest.mark.parametrize("setting", ["2GB", "-1", "499"])
def test_a_wrong_setting_is_explained(setting, monkeypatch):
    monkeypatch.setenv("KNN_LAB_MEMORY_MB", setting)
    with pytest.raises(SystemExit, match="whole number of megabytes"):
        memory._budget()


def test_uploads_on_their_way_count_towards_the_budget(monkeypatch):
    monkeypatch.setattr(memory, "used", lambda: memory.BUDGET - room.promised() - 150e6)
    statuses = []

    async def app(scope, receive, send):
        await asyncio.sleep(0)
        statuses.append(204)

    async def receive():
        return {"type": "http.request"}

    async def send(message):
        statuses.extend([message["status"]] if "status" in message else [])

    async def upload(*sizes):
        scopes = [{"type": "http", "method": "PUT", "headers": [(b"content-length", b"%d" % size)]} for size in sizes]
        await asyncio.gather(*(gate(scope, receive, send) for scope in scopes))

    gate = memory.UploadGate(app)
    for _ in range(2):
        run_async(upload(50e6, 50e6, 1_000))
    assert statuses == [503, 204, 204] * 2
