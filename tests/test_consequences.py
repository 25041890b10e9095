"""What a button or a choice changes beyond the obvious, and what it leaves alone."""

import html
import json
import re

from knn_lab import lessons
from tests.scenes import Visitor, generated


def showing(**fields):
    return Visitor().show(generated("moons", fields, size=30))


def test_an_edit_after_undo_leaves_nothing_to_redo():
    visitor = showing()
    visitor.touch("add", 1, 1)
    visitor.press("undo")
    assert visitor.parts["history"]["redo"]
    visitor.touch("add", 2, 2)
    assert not visitor.parts["history"]["redo"]


def test_other_data_keeps_the_votes_settings():
    visitor = showing(k=4, weights="distance", ties="lowest")
    visitor.do("control", name="source", value="iris")
    scene = visitor.lab.scene
    assert (len(scene.data.y), scene.k, scene.weights, scene.ties) == (150, 4, "distance", "lowest")


def test_condensing_opens_at_k_1():
    visitor = showing(k=9)
    visitor.do("control", name="lens", value="condense")
    assert visitor.parts["state"]["k"] == 1


def test_pin_current_pins_the_current_settings():
    visitor = showing(k=9, metric="manhattan", lens="compare", pinned={"k": 1})
    visitor.do(**json.loads(html.unescape(re.search('data-gesture="(.*?)"', visitor.parts["html:twin"])[1])))
    assert (visitor.lab.scene.pinned.k, visitor.lab.scene.pinned.metric) == (9, "manhattan")


def test_back_from_a_lessons_start_is_the_end_of_the_one_before():
    visitor, first = Visitor({"lesson": "2"}), lessons.name_of("1")
    visitor.press("back")
    assert (visitor.lab.lesson, visitor.lab.stage.page) == (first, len(lessons.built_in(first).pages) - 1)
    visitor.press("next")
    assert (visitor.lab.lesson, visitor.lab.stage.page) == (lessons.name_of("2"), 0)
