"""One visitor's state: the scene with its history, and the lesson being given or collected."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from msgspec import structs

from knn_lab import lessons
from knn_lab.scene import edits, saved
from knn_lab.scene.history import History
from knn_lab.scene.jobs import Memo
from knn_lab.scene.saved import Lesson, Step, Work
from knn_lab.scene.scene import Scene, change
from knn_lab.scene.study import Study


class Lab:
    def __init__(self) -> None:
        self.history = History(edits.opening_scene())
        self.memo = Memo()
        self.message = ""  # why the last action could not be done
        self.lesson: int | Lesson | None = None
        self.step = 0
        self.own: History | None = None  # the visitor's work, while a lesson or a shared scene has the stage
        self.draft: Lesson | None = None

    @property
    def scene(self) -> Scene:
        return self.history.scene

    @property
    def study(self) -> Study:
        return Study(self.scene, self.memo)

    @contextmanager
    def attempt(self) -> Iterator[None]:
        """Bad input becomes a message. Edits are pure, so one that fails has changed nothing."""
        try:
            yield
        except ValueError as error:
            self.message = str(error).rstrip(".") + "."

    def edit(self, edit: Callable[[Scene], Scene], gesture: int | None = None) -> None:
        self.message = ""
        with self.attempt():
            self.history.do(edit(self.scene), gesture)

    def set(self, **fields: Any) -> None:
        self.edit(lambda scene: change(scene, **fields))

    @property
    def work(self) -> Work:
        return Work(self.scene, self.lesson, self.step, self.own.scene if self.own else None, self.draft)

    def restore(self, work: Work) -> None:
        """Take up where the browser's stored copy left off."""
        if work.lesson is not None:
            _scene_at(work.lesson, work.step)
        self.history, self.lesson, self.step, self.draft = (History(work.scene), work.lesson, work.step, work.draft)
        self.own = None if work.lesson is None and work.own is None else History(work.own or edits.opening_scene())

    def open(self, work: Work) -> None:
        """Show a link or a file. Points that the visitor made are set aside, as they are for a lesson."""
        if work.lesson is None:
            if self.lesson is not None:
                self.leave()
            if self.own is None and saved.is_listed(self.scene.data):
                self.own, self.history = self.history, History(work.scene)
            self.history.do(work.scene)
            return
        self.give(work.lesson, work.step)
        self.history = History(work.scene)
        if isinstance(work.lesson, Lesson):
            self.draft = self.draft or work.lesson

    def give(self, lesson: int | Lesson, step: int = 0) -> None:
        scene = _scene_at(lesson, step)
        if self.lesson is None:
            self.adopt()
            self.own = self.history
        self.history, self.lesson, self.step, self.message = History(scene), lesson, step, ""

    def turn(self, by: int) -> None:
        """Move through the lesson, and past its ends into the built-in lessons on either side."""
        if self.lesson is None:
            return
        step = self.step + by
        if 0 <= step < len(steps_of(self.lesson)):
            self.give(self.lesson, step)
        elif isinstance(self.lesson, int) and 1 <= self.lesson + by <= len(lessons.titles()):
            self.give(self.lesson + by, 0 if by > 0 else len(steps_of(self.lesson + by)) - 1)

    def adopt(self) -> None:
        """Make the scene on show the visitor's own. What was set aside is then one Undo away."""
        scene = self.scene
        self.leave()
        self.history.do(scene)

    def leave(self) -> None:
        self.history, self.own, self.lesson, self.step = self.own or self.history, None, None, 0

    def collect(self, title: str, caption: str) -> None:
        steps = (*(self.draft.steps if self.draft else ()), Step(caption, self.scene))
        with self.attempt():
            if len(steps) > saved.MAX_STEPS:
                raise ValueError(f"A lesson can have up to {saved.MAX_STEPS} steps.")
            saved.check_size(tuple({step.scene.data for step in steps}))
            self.draft = Lesson(title, steps)

    def rename(self, title: str) -> None:
        self.draft = self.draft and structs.replace(self.draft, title=title)

    def discard(self, step: int) -> None:
        if self.draft:
            steps = self.draft.steps[:step] + self.draft.steps[step + 1 :]
            self.draft = structs.replace(self.draft, steps=steps) if steps else None


def steps_of(lesson: int | Lesson) -> Sequence[lessons.Page | Step]:
    return lessons.pages(lesson) if isinstance(lesson, int) else lesson.steps


def _scene_at(lesson: int | Lesson, step: int) -> Scene:
    steps = steps_of(lesson)
    if step >= len(steps):
        raise ValueError(f"That lesson has no step {step + 1}.")
    return steps[step].scene
