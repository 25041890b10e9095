"""Copying and editing a lesson, through the gestures that the page sends."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from knn_lab import lessons
from knn_lab.scene import saved
from knn_lab.scene.work import Work
from knn_lab.visitor import sharing
from tests.frames import text
from tests.scenes import Visitor
from tests.test_questions import rested


def editing(number="6"):
    visitor = Visitor({"lesson": number})
    visitor.press("edit")
    return visitor


def write(visitor, name, value, **more):
    visitor.do("write", **{"page": visitor.lab.stage.page, "name": name, "value": value} | more)


def steps(visitor):
    return visitor.lab.draft.lesson.steps


@pytest.mark.parametrize("name", lessons.titles())
def test_a_copy_of_a_built_in_lesson_travels_whole_as_a_link(name):
    lesson = lessons.built_in(name)
    work = Work(lesson.pages[0].scene, lesson)
    assert saved.write(saved.read_link(saved.write_link(work))) == saved.write(work)


def test_rewording_keeps_the_numbers_live_and_leaves_the_original_alone():
    visitor = editing()
    write(visitor, "text", "Les **{k}** voisins, $\\frac{1}{k}$")
    visitor.do("set", name="k", value=9)
    assert "Les <strong>9</strong> voisins, <math" in visitor.parts["html:lesson"]
    assert (steps(visitor)[0].scene.k, lessons.built_in("scaling").steps[0].scene.k) == (9, 7)
    visitor.connect()
    assert visitor.parts["editor"]["texts"]["text"].startswith("Les **{k}**")
    visitor.press("done")
    visitor.do("set", name="k", value=3)
    assert (visitor.parts["editor"], steps(visitor)[0].scene.k) == (None, 9)


def test_steps_are_added_moved_and_removed():
    visitor = editing()
    first, second, *_ = steps(visitor)
    visitor.press("later")
    assert (steps(visitor)[:2], visitor.lab.page.step) == ((second, first), first)
    visitor.press("add_step")
    visitor.press("add_step")  # An empty step is not added twice.
    assert [step.text for step in steps(visitor)[1:3]] == [first.text, ""]
    assert len(steps(visitor)) == len(lessons.built_in("scaling").steps) + 1
    visitor.press("remove_step")
    visitor.press("back")
    visitor.press("earlier")
    assert visitor.lab.draft.lesson == lessons.built_in("scaling")


def test_a_question_is_added_and_answered():
    visitor = Visitor()
    visitor.press("add_step")
    write(visitor, "lesson_kind", "choice")
    write(visitor, "choices", "Up\nDown")
    write(visitor, "lesson_answer", 1)
    write(visitor, "choices", "Up\nLevel\nDown\n")
    write(visitor, "lesson_controls", ["weights"])
    visitor.press("next")
    write(visitor, "text", "Because.")
    visitor.press("back")
    visitor.press("done")
    assert (text(visitor.parts["html:guess"]).split(), visitor.lab.scene.conceal) == (["Up", "Level", "Down"], True)
    visitor.do("guess", page=0, value=2)
    assert " ".join(text(visitor.parts["html:lesson"]).split()).endswith("Answer: Down ✓ Right Because.")
    assert "By distance" in visitor.parts["html:controls"]


@pytest.mark.parametrize("is_apart", [False, True])
def test_the_answer_shares_the_questions_scene_unless_it_has_its_own(is_apart):
    visitor = editing()
    write(visitor, "lesson_apart", is_apart)
    visitor.press("next")
    visitor.do("set", name="k", value=2)
    visitor.press("back")
    assert (visitor.lab.scene.k, visitor.lab.scene.conceal) == (7 if is_apart else 2, True)


@pytest.mark.parametrize("is_computed", [False, True])
@pytest.mark.parametrize(
    ("versions", "right"),
    [
        (["It falls\nIt rises"], "It rises"),
        (["It falls", "It falls\n", "It falls\nIt rises"], "It rises"),
        (["\nIt falls", "Sube\nIt falls", "Sube\n", "Sube\nBaja"], "Sube"),
        (["Neither\nIt rises\nIt falls"], "It rises"),
        (["Neither\nBoth\nAll"], "not"),
    ],
)
def test_being_right_goes_with_a_choice(versions, right, is_computed):
    visitor = editing("7")
    if not is_computed:
        write(visitor, "lesson_answer", 0)
    for lines in versions:
        write(visitor, "choices", lines, stroke=1)
    assert " ".join(text(rested(visitor).parts["html:checks"]).split()).startswith(f"Answer: {right}")


def test_an_answers_scene_follows_its_questions_but_for_what_it_changed():
    visitor = editing("5")
    visitor.touch("query", -3, 0)
    write(visitor, "text", "{lo}")
    assert "No fact is called “lo”" in visitor.parts["html:checks"]
    visitor.press("next")
    assert (visitor.lab.scene.query, visitor.lab.scene.weights) == ((-3, 0), "distance")
    assert "Answer: A" in " ".join(text(visitor.parts["html:lesson"]).split())
    assert [sharing.shared(visitor.lab, from_the_start).page for from_the_start in (True, False)] == [0, 1]


def test_typing_is_one_undo_step_and_lands_on_the_page_that_it_was_typed_on():
    visitor = editing("8")
    before = visitor.lab.draft.lesson
    write(visitor, "text", "a", stroke=5)
    visitor.press("next")
    write(visitor, "text", "ab", stroke=5, page=0)
    assert (steps(visitor)[0].text, visitor.lab.stage.page) == ("ab", 1)
    visitor.press("undo")
    assert (visitor.lab.draft.lesson, visitor.lab.stage.page) == (before, 0)


def test_a_drawing_in_a_step_is_kept_when_other_data_takes_its_place():
    visitor = Visitor()
    visitor.press("add_step")
    visitor.touch("add", 4, 4)
    visitor.do("control", name="source", value="iris")
    assert 201 in [len(work.scene.data.y) for work in visitor.shelves.recent_work]


EDITS = [
    *({"type": "press", "button": name} for name in ("add_step", "remove_step", "earlier", "later", "next", "back")),
    *({"type": "press", "button": name} for name in ("conceal", "clear", "fit")),
    *({"name": "lesson_kind", "value": kind} for kind in (None, "class", "choice", "number")),
    *({"name": "lesson_answer", "value": answer} for answer in (None, 1, "typed", "radius", "computed")),
    *({"name": "lesson_apart", "value": is_apart} for is_apart in (False, True)),
    *({"name": name, "value": "x {winner}\ny"} for name in ("title", "text", "choices")),
    {"name": "lesson_number", "value": 2.5},
    {"name": "lesson_tolerance", "value": 1},
    {"name": "lesson_controls", "value": ["distance"]},
    {"type": "add", "at": (0, 0), "reach": (1, 1)},
    {"type": "control", "name": "source", "value": "wave"},
]


@settings(max_examples=60)
@given(st.lists(st.sampled_from(EDITS), min_size=4, max_size=14))
def test_every_edit_can_be_stored_undone_and_done_again(edits):
    visitor = editing("5")
    versions = [visitor.lab.draft.lesson]
    for edit in edits:
        visitor.do(**edit) if "type" in edit else write(visitor, **edit)
        assert "fault" not in visitor.parts["html:message"]
        assert "could not be drawn" not in visitor.parts["html:message"]
        assert visitor.lab.scene == visitor.lab.page.scene
        assert saved.write(saved.read(visitor.stored)) == saved.write(visitor.lab.work)
        versions.append(visitor.lab.draft.lesson)
    while visitor.parts["history"]["undo"]:
        visitor.press("undo")
        assert visitor.lab.draft.lesson in versions
    assert visitor.lab.draft.lesson == versions[0]
    while visitor.parts["history"]["redo"]:
        visitor.press("redo")
    assert visitor.lab.draft.lesson == versions[-1]
