"""Scenes, and ways to work a lab without a browser."""

import asyncio
import io
from concurrent.futures import ThreadPoolExecutor

import msgspec
import numpy as np

from knn_lab import read_table
from knn_lab.data.dataset import Bundled, Own, build, from_table, labelled
from knn_lab.data.generators import Recipe
from knn_lab.figures.style import Screen
from knn_lab.scene import edits, saved
from knn_lab.scene.scene import change
from knn_lab.study.memo import Memo
from knn_lab.study.study import Study
from knn_lab.views import picture, view_of
from knn_lab.visitor.channel import Batch, Channel
from knn_lab.visitor.lab import Lab


def run_async(coroutine):
    """Playwright keeps an event loop running in this thread."""
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(asyncio.run, coroutine).result()


def drawn(points, query=(0, 0), **fields):
    """`points` are (x, y, class number)."""
    table = np.array(points, dtype=float).reshape(-1, 3)
    return change(edits.with_points(edits.opening_scene(), table[:, :2], table[:, 2]), query=query, **fields)


def generated(shape, fields=None, **recipe):
    return change(edits.scene_of(build(Recipe(shape, **recipe))), **(fields or {}))


def bundled(name, **fields):
    return change(edits.scene_of(build(Bundled(name))), **fields)


def uploaded(text, **fields):
    return change(edits.scene_of(from_table(read_table(io.BytesIO(text.encode())), "mine.csv")), **fields)


PASSENGERS = """PassengerId,Survived,Pclass,Name,Sex,Age,Fare
1,0,3,"Passenger, First",male,22,7.25
2,1,1,<b>Second</b>,female,38,71.3
3,1,3,=Third,female,26,7.9
4,1,1,Fourth,female,35,53.1
5,0,3,Fifth,male,35,8.05
6,0,2,Left out,male,,8.5
7,0,1,Seventh,male,54,51.9
8,0,3,Eighth,male,35,21
9,1,2,Ninth,female,14,30
"""


def passengers(**fields):
    table = read_table(io.BytesIO(PASSENGERS.encode()), features=["Pclass", "Age", "Sex", "Fare"])
    return change(edits.scene_of(from_table(table, "passengers.csv")), **{"k": 3} | fields)


def own(X, y, **fields):
    """Floats in y are values, and anything else is classes."""
    data = labelled(Own("mine"), X, y, [f"f{i}" for i in range(X.shape[1])], "target")
    return change(edits.scene_of(data), **fields)


def finished(scene, screen=None, memo=None):
    """The view's study and its picture, once every job is done."""
    memo = memo or Memo()
    parts = memo.finished(lambda: picture(Study(scene, memo), screen or Screen()))
    return view_of(Study(scene, memo)).study, parts


class Shelves:
    """What store.js keeps for all of a browser's tabs, less its bound."""

    def __init__(self):
        self.pieces, self.latest = {}, None

    @property
    def recent_work(self):
        return [saved.read(piece["text"]) for piece in self.pieces.values()]


class Visitor:
    """The browser's end of a channel: one tab."""

    def __init__(self, address=None, stored=None, shelves=None):
        self.shelves, self.texts = shelves or Shelves(), {}
        self.stored = stored or self.shelves.latest
        self.log, self.count = [], 0
        self.connect()
        if address:
            self.do("visit", **address)

    def connect(self):
        """Meet a new session, as after a reload or a restart."""
        self.lab = Lab()
        self.channel, self.parts, self.seen = Channel(self.lab), {}, 0
        self.send(self.log, stored=self.stored, held=list(self.texts))

    def send(self, numbered, **more):
        self.ask(numbered, **more)
        self.take_in()
        if self.parts.get("is_outdated") or self.channel.is_writing:
            self.do("rest") if self.channel.is_writing else self.send([])

    def ask(self, numbered, **more):
        batch = {"session": self.channel.session, "seen": self.seen, "screen": {}, "gestures": numbered}
        self.channel.receive(msgspec.convert(batch | more, Batch))
        self.frame = self.channel.frame(self.seen)

    def take_in(self):
        self.seen = self.frame["serial"]
        self.parts |= self.frame["parts"]
        for update in self.frame["updates"]:
            self.store(update)
        if self.frame["is_stored"]:
            self.log = []

    def store(self, update):
        texts = self.texts | update["data"]

        def text_of(form):
            return saved.join(form["head"], [texts[key] for key in form["data"]])

        for piece in update["pieces"]:
            self.shelves.pieces.pop(piece["replaces"], None)
            self.shelves.pieces[piece["key"]] = piece | {"text": text_of(piece)}
        self.stored, self.texts = text_of(update["tab"]), {key: texts[key] for key in update["tab"]["data"]}
        if update["is_change"]:
            self.shelves.latest = self.stored

    def report(self, type, **fields):
        """A gesture that travels with the next."""
        self.count += 1
        self.log.append((self.count, {"type": type, **fields}))

    def do(self, type, **fields):
        self.report(type, **fields)
        self.send(self.log)

    def touch(self, type, x, y, **fields):
        self.do(type, at=(x, y), reach=(0.2, 0.2), **fields)

    def press(self, button):
        self.do("press", button=button)

    def set(self, **fields):
        self.lab.edit(lambda scene: change(scene, **fields))

    def show(self, scene):
        self.lab.apply(lambda _: scene)
        self.do("resize")
        return self
