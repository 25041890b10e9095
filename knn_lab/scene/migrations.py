"""Work in an earlier format, brought up to the current one."""

from msgspec import Struct, structs

from knn_lab.core import evaluation
from knn_lab.scene import sides
from knn_lab.scene.scene import Index, Scene, change
from knn_lab.scene.work import BLANK_LESSON, Lesson, Work

# Format 1 named a built-in lesson by its place, from 1.
_LESSON_NAMES = dict(
    enumerate(
        (
            *("one-vote", "one-to-n", "choosing-k", "distances", "weights-and-ties"),
            *("scaling", "imbalance", "bias-and-variance", "dimensions", "regression"),
        ),
        start=1,
    )
)


class Format1(Struct, forbid_unknown_fields=True):
    scene: Scene
    lesson: Index | Lesson | None = None
    step: Index = 0
    own: Scene | None = None
    draft: Lesson = BLANK_LESSON

    def upgraded(self) -> Work:
        lesson: str | Lesson | None = None
        if isinstance(self.lesson, Lesson):
            lesson = _lesson(self.lesson)
        elif self.lesson is not None:
            if self.lesson not in _LESSON_NAMES:
                raise ValueError(f"There is no lesson {self.lesson}")
            lesson = _LESSON_NAMES[self.lesson]
        return Work(_scene(self.scene), lesson, self.step, self.own and _scene(self.own), _lesson(self.draft))


def _lesson(lesson: Lesson) -> Lesson:
    return Lesson(lesson.title, tuple(structs.replace(step, scene=_scene(step.scene)) for step in lesson.steps))


def _scene(scene: Scene) -> Scene:
    """Format 1 split the rows that starving had left, where format 2 splits all of them."""
    is_present = ~sides.is_starved(scene)
    if not scene.test_share or is_present.all():
        return scene
    is_test = is_present.copy()
    is_test[is_present] = evaluation.split(scene.data.y[is_present], scene.test_share, True, scene.split_seed)
    return change(scene, test_rows=sides.packed(is_test))
