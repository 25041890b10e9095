"""One visitor's state: the scene with its history, the lesson being given, and the lesson being written."""

import threading
from collections.abc import Callable, Hashable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any

from msgspec import structs

from knn_lab import lessons
from knn_lab.data import room
from knn_lab.data.room import NoRoom
from knn_lab.lessons import editing
from knn_lab.lessons.editing import OpenLesson
from knn_lab.scene import edits, saved
from knn_lab.scene.history import History
from knn_lab.scene.lesson import BLANK_LESSON, Lesson, Page, Step
from knn_lab.scene.scene import Scene, change
from knn_lab.scene.work import Work
from knn_lab.study.memo import Memo
from knn_lab.study.study import Study
from knn_lab.visitor import weight
from knn_lab.visitor.controls import CONTROLS
from knn_lab.visitor.draft import Draft
from knn_lab.visitor.keeper import Cause, Keeper, all_pieces_of, draft_piece, key_of, pieces_of, scene_piece


@dataclass(frozen=True)
class Setup:
    """What a host gives its visitors."""

    scene: Scene = field(default_factory=edits.opening_scene)
    lessons: Mapping[str, Lesson] = field(default_factory=dict)  # by name, besides the built-in ones
    check_size: Callable[[Work], None] = lambda work: None  # raises ValueError past the host's own limits
    runs_on: bool = True  # whether one built-in lesson leads to the next


@dataclass
class Stage:
    """What is on show."""

    history: History
    lesson: str | Lesson | None = None
    page: int = 0
    before: History | None = None  # what leaving the lesson brings back
    guess: float | None = None
    is_editing: bool = False  # Then the lesson is the draft, and the scene is its page's.

    def copy(self) -> "Stage":
        return replace(self, history=self.history.copy())


class Lab:
    def __init__(self, setup: Setup | None = None) -> None:
        self.setup = setup or Setup()
        self.lock = threading.RLock()  # The sidebar and the canvas reach a lab from different threads.
        self.stage, self.draft = self.first_stage, Draft()
        self.keeper = Keeper(self.work)
        self.memo = Memo()
        self.message = ""  # why the last action could not be done
        self.held: dict[int | None, list[int]] = {}  # the row that the latest stroke drags, if it found one
        self.recent_work_requests = self.class_requests = 0  # Each makes the canvas open that dialog.
        self.is_asking = False  # whether a class is answering a question about the concealed scene

    @property
    def first_stage(self) -> Stage:
        return Stage(History(self.setup.scene))

    @property
    def history(self) -> History:
        return self.stage.history

    @property
    def scene(self) -> Scene:
        return self.history.scene

    @property
    def lesson(self) -> str | Lesson | None:
        return self.stage.lesson

    @property
    def page(self) -> Page | None:
        return None if self.lesson is None else lessons.page_of(self.lesson, self.stage.page)

    @property
    def is_editing(self) -> bool:
        return self.stage.is_editing

    @property
    def in_editor(self) -> OpenLesson:
        """The draft at its open page, or else at its last."""
        return OpenLesson(self.draft.lesson, self.stage.page if self.is_editing else len(self.draft.lesson.pages) - 1)

    @property
    def undoable(self) -> History | Draft:
        return self.draft if self.is_editing else self.history

    @property
    def study(self) -> Study:
        return Study(self.scene, self.memo)

    @property
    def work(self) -> Work:
        stage = self.stage
        before = stage.before.scene if stage.before else None
        return Work(self.scene, stage.lesson, stage.page, before, self.draft.lesson, stage.guess, stage.is_editing)

    @contextmanager
    def changing(self, cause: Cause = "edit", needs_room: bool = True) -> Iterator[None]:
        """Every change passes through here. One that fails or is too large is undone, and any other is kept."""
        with self.lock:
            stage, draft, held = self.stage.copy(), self.draft, weight.to_hold(self.work)
            try:
                yield
                if self.is_editing:
                    self._put_scene_in_draft()
                saved.check_size(self.work)
                self.setup.check_size(self.work)
                if needs_room:  # Most of it is taken by the next picture.
                    room.promise(self, weight.to_hold(self.work) - held)
            except BaseException:
                self.stage, self.draft = stage, draft
                raise
            self.keeper.follow(self.work, cause)

    @contextmanager
    def attempt(self) -> Iterator[None]:
        """Bad input becomes a message."""
        try:
            yield
        except (ValueError, NoRoom) as error:
            self.message = str(error).rstrip(".") + "."

    def apply(self, edit: Callable[[Scene], Scene], gesture: int | None = None) -> None:
        """Raises ValueError or NoRoom if the edit is refused."""
        with self.changing():
            self.message = ""
            self.history.do(edit(self.scene), gesture)

    def edit(self, edit: Callable[[Scene], Scene], gesture: int | None = None) -> None:
        with self.attempt():
            self.apply(edit, gesture)

    def operate(self, control: str, value: Any) -> None:
        self.edit(lambda scene: CONTROLS[control].apply(scene, value))

    def undo(self) -> None:
        with self.changing("undo"):
            if not self.is_editing:
                self.history.undo()
                self._keep_the_answer_hidden()
            elif self.draft.past:
                self._show_draft(*self.draft.undone())

    def redo(self) -> None:
        with self.changing("undo"):
            if not self.is_editing:
                self.history.redo()
                self._keep_the_answer_hidden()
            elif self.draft.future:
                self._show_draft(*self.draft.redone())

    def _keep_the_answer_hidden(self) -> None:
        if self.is_asking:
            self.history.scene = change(self.scene, conceal=True)

    def edit_draft(self, edit: Callable[[OpenLesson], OpenLesson], stroke: Hashable = None) -> None:
        with self.attempt(), self.changing():
            new = edit(self.in_editor)
            self._show_draft(self.draft.after(self.in_editor, new, stroke), new.number)

    def add_step(self) -> None:
        self.edit_draft(lambda at: editing.add_step(at, self.scene))

    def start_editing(self, lesson: str | Lesson, page: int = 0) -> None:
        """Any lesson but the draft itself is copied, and the copy becomes the draft."""
        with self.attempt(), self.changing("replacement"):
            whole = lessons.whole(lesson)
            self._show_draft(self.draft if whole == self.draft.lesson else Draft(whole), page)

    def start_draft(self) -> None:
        """A new lesson, whose first step is the scene in view."""
        self.start_editing(Lesson(BLANK_LESSON.title, (Step("", self.scene),)))

    def _show_draft(self, draft: Draft, page: int) -> None:
        scene = draft.lesson.pages[page].scene
        history = self.history if self.is_editing and scene == self.scene else History(scene)
        self.stage = Stage(history, draft.lesson, page, self.stage.before or self.history, is_editing=True)
        self.draft, self.message = draft, ""

    def _put_scene_in_draft(self) -> None:
        old = self.in_editor
        if self.scene != old.page.scene:
            is_only_zoomed = change(self.scene, view=old.page.scene.view) == old.page.scene
            stroke = ("zoom", old.number) if is_only_zoomed else self.history.stroke
            self._show_draft(self.draft.after(old, editing.show(old, self.scene), stroke), old.number)

    def restore(self, work: Work) -> None:
        """Take up where the browser's stored copy left off."""
        with self.changing("replacement"):
            self.stage, self.draft = Stage(History(work.before or work.scene)), Draft(work.draft)
            self._show(work)
            self.stage.is_editing = work.is_editing and work.lesson == work.draft
            self.keeper.keep(pieces_of(work))

    def open(self, work: Work) -> None:
        """Show a link, a file or a piece of recent work. A lesson in it becomes the one being written."""
        with self.changing("replacement"):
            if isinstance(work.lesson, Lesson) and work.draft == BLANK_LESSON:
                work = structs.replace(work, draft=work.lesson)
            if draft_piece(work):
                self.draft = Draft(work.draft)
            self._show(work)
            self.keeper.keep(all_pieces_of(work))

    def _show(self, work: Work) -> None:
        before = self.stage.before or self.history
        if work.lesson is None:
            self.stage = Stage(before.copy())
            self.history.do(work.scene)
        else:
            lessons.page_of(work.lesson, work.page)
            self.stage = Stage(History(work.scene), work.lesson, work.page, before, work.guess)
        self.message = ""

    def start_lesson(self, lesson: str | Lesson, page: int = 0, guess: float | None = None) -> None:
        with self.attempt(), self.changing("replacement"):
            history = History(lessons.page_of(lesson, page).scene)
            self.stage, self.message = Stage(history, lesson, page, self.stage.before or self.history, guess), ""

    def turn_page(self, by: int, guess: float | None = None) -> None:
        """Move through the lesson, and past its ends into the built-in lessons on either side."""
        if self.lesson is None:
            return
        page = self.stage.page + by
        if not 0 <= page < len(lessons.whole(self.lesson).pages):
            if name := self.neighbouring_lesson(by):
                self.start_lesson(name, 0 if by > 0 else len(lessons.built_in(name).pages) - 1)
        elif self.is_editing:
            self.start_editing(self.lesson, page)
        else:
            self.start_lesson(self.lesson, page, guess)

    def neighbouring_lesson(self, by: int) -> str | None:
        return lessons.neighbour_of(self.lesson, by) if self.lesson and self.setup.runs_on else None

    def leave_lesson(self) -> None:
        self.go_to(Stage(self.stage.before or self.history))

    def go_to(self, stage: Stage) -> None:
        """A way back, which is never refused for lack of memory."""
        with self.changing("replacement", needs_room=False):
            self.stage = replace(stage.copy(), is_editing=False)

    def show_recent_work(self) -> None:
        self.recent_work_requests += 1

    def forget(self, key: str | None) -> None:
        """Take a forgotten piece, or all of them, off the screen too, lest it be kept again."""

        def is_forgotten(piece: Work | None) -> bool:
            return key is None or (piece is not None and key_of(piece) == key)

        with self.lock:
            work = self.work
            if is_forgotten(draft_piece(work)):
                self.draft = Draft()
                if isinstance(self.lesson, Lesson):
                    self.stage = Stage(self.stage.before or self.history)
            if is_forgotten(scene_piece(work)) or is_forgotten(scene_piece(Work(work.before or work.scene))):
                self.stage = self.first_stage
            self.keeper.follow(self.work, "replacement")
            self.keeper.waiting = [version for version in self.keeper.waiting if not is_forgotten(version.piece)]
