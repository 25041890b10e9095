"""The lesson being written, with its earlier versions for Undo."""

from collections.abc import Hashable
from dataclasses import dataclass

from knn_lab.lessons.editing import OpenLesson
from knn_lab.scene.history import MAX_BYTES, MAX_STEPS
from knn_lab.scene.lesson import BLANK_LESSON, Lesson


@dataclass(frozen=True)
class Draft:
    lesson: Lesson = BLANK_LESSON
    past: tuple[tuple[OpenLesson, OpenLesson], ...] = ()  # each edit's before and after, the latest last
    future: tuple[tuple[OpenLesson, OpenLesson], ...] = ()
    stroke: Hashable = None  # Edits from one stroke of the hand, or one visit to a field, make one step.

    def before(self, stroke: Hashable) -> Lesson:
        """The lesson as it was when this stroke began."""
        return self.past[-1][0].lesson if self._goes_on(stroke) else self.lesson

    def _goes_on(self, stroke: Hashable) -> bool:
        return stroke is not None and stroke == self.stroke and bool(self.past)

    def after(self, old: OpenLesson, new: OpenLesson, stroke: Hashable = None) -> "Draft":
        if new.lesson == self.lesson:
            return self
        past = self.past
        if self._goes_on(stroke):
            past, old = past[:-1], past[-1][0]
        if old.lesson.steps:  # The first step is what there is to edit, and so cannot be undone.
            past = (*past, (old, new))[-MAX_STEPS:]
        while len(past) > 1 and _bytes_in(past, beside=new.lesson) > MAX_BYTES:
            past = past[1:]
        return Draft(new.lesson, past, (), stroke)

    def undone(self) -> tuple["Draft", int]:
        """With the page at which the edit was made."""
        before, _ = self.past[-1]
        return Draft(before.lesson, self.past[:-1], (*self.future, self.past[-1])), before.number

    def redone(self) -> tuple["Draft", int]:
        _, after = self.future[-1]
        return Draft(after.lesson, (*self.past, self.future[-1]), self.future[:-1]), after.number


def _bytes_in(edits: tuple[tuple[OpenLesson, OpenLesson], ...], beside: Lesson) -> int:
    held = {scene.data for before, _ in edits for scene in before.lesson.scenes}
    return sum(data.nbytes for data in held - {scene.data for scene in beside.scenes})
