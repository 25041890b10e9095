"""Scenes, and ways to work a lab without a browser."""

import io

import numpy as np

from knn_lab import read_table
from knn_lab.data.dataset import Bundled, build, from_table
from knn_lab.data.generators import Recipe
from knn_lab.figures.picture import picture
from knn_lab.figures.style import Screen
from knn_lab.scene import edits
from knn_lab.scene.scene import change
from knn_lab.scene.study import Study
from knn_lab.ui.channel import Channel
from knn_lab.ui.lab import Lab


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


def finished(scene, screen=None):
    """The study and its picture once every job is done."""
    memo = Study(scene).memo
    while True:
        study = Study(scene, memo)
        parts = picture(study, screen or Screen())
        if memo.progress == 1:
            return study, parts
        memo.work(seconds=60)


class Visitor:
    """The browser's end of a channel."""

    def __init__(self, address=None, stored=None):
        self.lab = Lab()
        self.channel = Channel(self.lab, address or {})
        self.parts, self.count, self.seen = {}, 0, 0
        self.send([], stored=stored)

    def send(self, numbered, **more):
        batch = {"session": self.channel.session, "client": "one", "seen": self.seen, "screen": {}}
        self.channel.receive(batch | {"gestures": numbered} | more)
        self.frame = self.channel.frame()
        self.seen = self.frame["serial"]
        self.parts |= self.frame["parts"]

    def do(self, type, **fields):
        self.count += 1
        self.send([(self.count, {"type": type, **fields})])

    def touch(self, type, x, y, **fields):
        self.do(type, at=(x, y), reach=(0.2, 0.2), **fields)

    def press(self, button):
        self.do("press", button=button)

    @property
    def stored(self):
        return self.parts["saved_head"] + self.parts["saved_tail"]
