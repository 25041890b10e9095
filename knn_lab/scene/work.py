"""What can be saved: a scene, the lesson that it is a page of, and the lesson being written."""

from msgspec import Struct

from knn_lab.scene.lesson import BLANK_LESSON, Lesson, Name
from knn_lab.scene.scene import Index, Number, Scene


class Work(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    scene: Scene
    lesson: Name | Lesson | None = None  # The one being given: a built-in one's name, or all of it.
    page: Index = 0
    before: Scene | None = None  # what leaving the lesson brings back
    draft: Lesson = BLANK_LESSON  # the lesson being written
    guess: Number | None = None  # on a page that gives an answer
    is_editing: bool = False  # whether the lesson on show is the draft, open in the editor

    @property
    def scenes(self) -> list[Scene]:
        given = self.lesson.scenes if isinstance(self.lesson, Lesson) else []
        return [self.scene, self.before or self.scene, *given, *self.draft.scenes]
