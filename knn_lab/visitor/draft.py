"""The lesson being written, and its pure edits."""

from dataclasses import dataclass, replace

from knn_lab.scene.scene import Scene
from knn_lab.scene.work import BLANK_LESSON, MAX_STEPS, Lesson, Step


@dataclass(frozen=True)
class Draft:
    lesson: Lesson = BLANK_LESSON
    caption: str = ""  # for the next step
    removed: tuple[tuple[int, Step], ...] = ()  # each with the place that it had, the latest last

    def with_title(self, title: str) -> "Draft":
        return replace(self, lesson=Lesson(title, self.lesson.steps))

    def with_caption(self, caption: str) -> "Draft":
        return replace(self, caption=caption)

    def with_step(self, scene: Scene) -> "Draft":
        steps = self.lesson.steps
        if steps and steps[-1].scene == scene and self.caption in ("", steps[-1].text):  # A double click.
            return self.with_caption("")
        return self._with_steps((*steps, Step(self.caption, scene))).with_caption("")

    def without_step(self, step: Step) -> "Draft":
        """By the step and not its place, so that a double click cannot remove the next one too."""
        steps = self.lesson.steps
        for place in range(len(steps)):
            if steps[place] is step:
                shorter = self._with_steps(steps[:place] + steps[place + 1 :])
                return replace(shorter, removed=(*self.removed, (place, step))[-MAX_STEPS:])
        return self

    def with_step_put_back(self) -> "Draft":
        if not self.removed:
            return self
        (place, step), steps = self.removed[-1], self.lesson.steps
        return replace(self._with_steps((*steps[:place], step, *steps[place:])), removed=self.removed[:-1])

    def _with_steps(self, steps: tuple[Step, ...]) -> "Draft":
        if len(steps) > MAX_STEPS:
            raise ValueError(f"A lesson can have up to {MAX_STEPS} steps.")
        return replace(self, lesson=Lesson(self.lesson.title, steps))
