"""Whatever a visitor made is on screen or in Recent work, whatever happens next."""

import json

import numpy as np
import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from knn_lab.data.dataset import build, from_bit_strings
from knn_lab.data.generators import Recipe
from knn_lab.scene import edits, saved
from knn_lab.scene.lesson import Lesson, Step
from knn_lab.scene.work import Work
from knn_lab.visitor import channel
from tests.scenes import Shelves, Visitor, bundled, drawn, generated, uploaded
from tests.test_saved import FORMAT_1

FIRST_MARK = 100  # Each point that the test makes has an x of its own, from here up.


def marks_in(scene):
    return frozenset(x for x in scene.data.X[:, 0].tolist() if x >= FIRST_MARK)


def captions_in(work):
    given = work.lesson.steps if isinstance(work.lesson, Lesson) else ()
    return {step.text for step in (*given, *work.draft.steps)}


class Browser(RuleBasedStateMachine):
    """One browser with several tabs. It is a fault if something made is in no piece of Recent work."""

    def __init__(self):
        super().__init__()
        self.shelves = Shelves()
        self.tabs = [Visitor(shelves=self.shelves)]
        self.scenes, self.captions, self.files, self.mark = set(), set(), [], FIRST_MARK

    @property
    def tab(self):
        return self.tabs[-1]

    def new_mark(self):
        self.mark += 1
        return self.mark

    def made(self):
        self.tab.do("resize")
        self.scenes.add(marks_in(self.tab.lab.scene))

    @precondition(lambda self: self.tab.lab.scene.board == "map")
    @rule(is_cleared_at_once=st.booleans())
    def draw(self, is_cleared_at_once):
        x = self.new_mark() * self.tab.lab.scene.stretch
        self.scenes.add(marks_in(self.tab.lab.scene) | {self.mark} if self.tab.lab.scene.axes[0] == 0 else frozenset())
        self.tab.report("add", at=(x, 0), reach=(0.1, 0.1))
        self.tab.press("clear" if is_cleared_at_once else "dismiss")

    @rule()
    def upload(self):
        self.tab.show(uploaded(f"a,b,class\n{self.new_mark()},1.5,P\n{self.new_mark()},2.5,Q\n"))
        self.made()

    @rule(seed=st.integers(0, 2))
    def take_a_new_sample(self, seed):
        self.tab.lab.edit(lambda scene: edits.load(scene, build(Recipe(size=10, seed=seed))))
        self.tab.do("resize")

    @rule(k=st.integers(1, 3))
    def set_k(self, k):
        self.tab.do("set", name="k", value=k)

    @rule(button=st.sampled_from(["clear", "next", "back", "leave", "redo", "edit", "done"]))
    def press(self, button):
        self.tab.press(button)

    @rule()
    def undo(self):
        before, written = self.tab.lab.scene, captions_in(self.tab.lab.work)
        self.tab.press("undo")
        self.captions -= written - captions_in(self.tab.lab.work)
        after = self.tab.lab.scene
        if np.array_equal(before.data.X[:-1], after.data.X):  # Its own maker took the last point back.
            self.scenes = {marks - (marks_in(before) - marks_in(after)) for marks in self.scenes}

    @rule(is_added=st.booleans())
    def write_a_caption(self, is_added):
        if is_added or not self.tab.lab.is_editing:
            self.tab.press("add_step")
        caption = f"{self.tab.lab.page.text} {self.new_mark()}"
        self.captions.add(caption)
        self.tab.do("write", page=self.tab.lab.stage.page, name="text", value=caption)

    @rule()
    def start_another_draft(self):
        self.tab.lab.start_draft()
        self.tab.do("resize")

    @rule(is_own=st.booleans())
    def start_a_lesson(self, is_own):
        self.tab.lab.start_lesson(self.tab.lab.draft.lesson if is_own else "one-to-n")
        self.tab.do("resize")

    @rule()
    def share(self):
        lab = self.tab.lab
        self.files.append(Work(lab.scene, lab.lesson, lab.stage.page))

    @precondition(lambda self: self.files)
    @rule(which=st.integers(0, 9), how=st.sampled_from(["file", "link", "link in a new tab"]))
    def open_what_was_shared(self, which, how):
        work = self.files[which % len(self.files)]
        if how == "file":
            self.tab.do("open", form=saved.write(work))
        elif how == "link":
            self.tab.connect()
            self.tab.do("visit", scene=saved.write_link(work))
        else:
            self.tabs.append(Visitor({"scene": saved.write_link(work)}, shelves=self.shelves))

    @precondition(lambda self: self.shelves.pieces)
    @rule(which=st.integers(0, 9))
    def open_recent_work(self, which):
        pieces = list(self.shelves.pieces.values())
        self.tab.do("open", form=pieces[which % len(pieces)]["text"])

    @rule(is_duplicate=st.booleans())
    def open_a_tab(self, is_duplicate):
        self.tabs.append(Visitor(stored=self.tab.stored if is_duplicate else None, shelves=self.shelves))

    @precondition(lambda self: len(self.tabs) > 1)
    @rule(is_closed=st.booleans())
    def go_to_another_tab(self, is_closed):
        left = self.tabs.pop()
        if not is_closed:
            self.tabs.insert(0, left)

    @rule(is_restart=st.booleans())
    def reload(self, is_restart):
        for tab in self.tabs if is_restart else [self.tab]:
            before = saved.write(tab.lab.work)
            tab.connect()
            assert saved.write(tab.lab.work) == before

    @invariant()
    def all_is_kept(self):
        kept = self.shelves.recent_work
        found = [marks_in(scene) for work in kept for scene in work.scenes]
        assert not [marks for marks in self.scenes if marks and not any(marks <= one for one in found)]
        written = [caption for work in kept for caption in captions_in(work)]
        assert all(any(text.startswith(caption) for text in written) for caption in self.captions)


TestBrowser = Browser.TestCase
TestBrowser.settings = settings(max_examples=40, stateful_step_count=30)


def listed(visitor):
    return [(piece["name"], piece["detail"]) for piece in visitor.shelves.pieces.values()]


def test_edits_make_one_piece_and_generated_data_none():
    visitor = Visitor().show(generated("moons")).show(bundled("iris")).show(drawn([]))
    assert listed(visitor) == []
    for x in range(3):
        visitor.touch("add", x, 0)
        visitor.do("set", name="k", value=x + 1)
    visitor.connect()
    visitor.touch("erase", 0, 0)
    assert listed(visitor) == [("Drawing", "2 points")]
    assert visitor.shelves.recent_work[0].scene.k == 3


@pytest.mark.parametrize("way", ["erase", "undo"])
@pytest.mark.parametrize("start", [drawn([]), generated("moons", size=20)])
def test_a_drawing_that_is_wiped_out_point_by_point_is_kept_whole(start, way):
    visitor = Visitor().show(start)
    for x in range(8):
        visitor.touch("add", 10 + x, 0)
    whole = visitor.lab.scene.data.X
    for x, y in whole if way == "erase" else whole[:8]:
        visitor.touch("erase", x.item(), y.item()) if way == "erase" else visitor.press("undo")
    assert ("Drawing", f"{len(whole)} points") in listed(visitor)
    assert len(listed(visitor)) <= 2


def test_a_point_added_while_wiping_out_does_not_shrink_what_is_kept():
    visitor = Visitor().show(drawn([(x, 0, 0) for x in range(12)]))
    for x in range(12):
        visitor.touch("add", 0, 3) if x == 5 else None
        visitor.touch("erase", x, 0)
    assert ("Drawing", "12 points") in listed(visitor)


def test_coming_back_by_undo_or_a_reload_makes_no_second_entry():
    visitor = Visitor().show(drawn([(0, 0, 0), (1, 1, 1)]))
    visitor.press("clear")
    visitor.press("undo")
    assert visitor.frame["updates"][0]["pieces"][0]["replaces"] in visitor.shelves.pieces
    scene = generated("moons")
    visitor.do("open", form=saved.write(Work(scene, Lesson("Mine", (Step("One", scene),)))))
    visitor.press("add_step")
    visitor.connect()
    assert sorted(listed(visitor)) == [("Drawing", "2 points"), ("Mine", "Lesson, 2 steps")]


def test_each_kind_of_piece_is_named():
    visitor = Visitor().show(uploaded("a,b,class\n1.5,2,P\n3,4.5,Q\n")).show(bundled("digits"))
    visitor.do("paint", at=(0.5, 0.5))
    visitor.show(edits.scene_of(from_bit_strings("101 A\n001 B"))).show(bundled("iris")).touch("add", 1, 1)
    visitor.show(generated("wave")).press("add_step")
    visitor.do("write", page=0, name="title", value="Week 3")
    assert [name for name, _ in listed(visitor)] == ["mine.csv", "Drawn digit", "Bit strings", "Iris, edited", "Week 3"]


def test_a_lesson_gives_the_work_back_and_adds_no_piece_of_its_own():
    visitor = Visitor()
    visitor.touch("add", 2, 1)
    visitor.do("visit", lesson="1")
    visitor.press("next")
    visitor.connect()
    assert (visitor.lab.lesson, visitor.lab.stage.page) == ("one-vote", 1)
    visitor.press("leave")
    assert (len(visitor.lab.scene.data.y), listed(visitor)) == (201, [("Drawing", "201 points")])


def test_large_data_is_sent_once_and_its_edits_when_the_hand_rests():
    visitor = Visitor().show(generated("blobs", size=20_000))
    visitor.touch("add", 0, 0)
    assert (visitor.frame["pending"], visitor.frame["is_stored"]) == (True, False)
    visitor.connect()
    visitor.do("rest")
    assert len(saved.read(visitor.stored).scene.data.X) == 20_001
    visitor.connect()
    visitor.do("set", name="k", value=3)
    assert len(json.dumps(visitor.frame["updates"])) < 10_000


def test_forgetting_what_is_on_screen_takes_it_off():
    visitor = Visitor().show(drawn([(1, 1, 0)]))
    [key] = visitor.shelves.pieces
    visitor.do("forget", key="another")
    assert len(visitor.lab.scene.data.y) == 1
    visitor.shelves.pieces.clear()
    visitor.do("forget", key=key)
    visitor.press("undo")
    assert (len(visitor.lab.scene.data.y), listed(visitor)) == (200, [])


@pytest.mark.parametrize("stored", ['{"knn_lab": 99}', "{", FORMAT_1.replace('"step": 1', '"step": 7')])
def test_unreadable_work_is_set_aside_and_the_lab_opens(stored):
    visitor = Visitor(stored=stored)
    assert "set aside" in visitor.parts["html:message"]
    assert (visitor.frame["updates"][0]["set_aside"], visitor.parts["state"]["points"]) == (True, 200)


@pytest.fixture
def three_points_cannot_be_drawn(monkeypatch):
    def picture(study, screen, focus, real=channel.picture):
        return 1 / 0 if len(study.data.y) == 3 else real(study, screen, focus)

    monkeypatch.setattr(channel, "picture", picture)


def test_a_scene_that_cannot_be_drawn_is_kept_and_gives_way(three_points_cannot_be_drawn):
    visitor = Visitor().show(drawn([(0, 0, 0), (1, 1, 1)]))
    visitor.touch("add", 2, 2)
    assert "could not be drawn" in visitor.parts["html:message"]
    assert len(visitor.lab.scene.data.y) == visitor.parts["state"]["points"] == 2
    assert ("Drawing", "3 points") in listed(visitor)
    visitor.press("undo")
    assert visitor.parts["state"]["points"] == 200


def test_stored_work_that_cannot_be_drawn_locks_nobody_out(three_points_cannot_be_drawn):
    visitor = Visitor(stored=saved.write(Work(drawn([(0, 0, 0)] * 3))))
    assert (visitor.parts["state"]["points"], listed(visitor)) == (200, [("Drawing", "3 points")])
    visitor.connect()
    assert not visitor.parts["html:message"]


def test_every_piece_of_a_format_1_copy_is_listed():
    visitor = Visitor()
    visitor.do("keep", form=FORMAT_1, key="old")
    assert [name for name, _ in listed(visitor)] == ["Drawing", "Draft", "Two metrics"]
    assert visitor.frame["updates"][0]["taken_over"] == ["old"]


def test_an_opened_lesson_becomes_the_draft_and_the_old_draft_is_kept():
    visitor = Visitor()
    for title in ("First", "Second"):
        scene = generated("moons")
        visitor.do("open", form=saved.write(Work(scene, Lesson(title, (Step("One", scene),)))))
    visitor.press("add_step")
    assert listed(visitor) == [("First", "Lesson, 1 step"), ("Second", "Lesson, 2 steps")]
