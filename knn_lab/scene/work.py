"""What can be saved: a scene, the lesson that it is a step of, and the lesson being written."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from knn_lab.scene.scene import Index, Number, Scene

MAX_STEPS = 100
MAX_CAPTION = 1_000
MAX_TITLE = 200

Text = Annotated[str, Meta(max_length=MAX_CAPTION)]
Name = Annotated[str, Meta(max_length=MAX_TITLE)]


class Question(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """What a step's text asks for."""

    kind: Literal["class", "choice", "number"]
    choices: Annotated[tuple[Text, ...], Meta(max_length=20)] = ()
    answer: Number | None = None  # a place among the classes or choices, or the number; by default the verdict's
    tolerance: Number = 0.0
    explanation: Text = ""


class Step(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    text: Text
    scene: Scene
    controls: Annotated[tuple[Name, ...], Meta(max_length=50)] | None = None  # those under its text
    question: Question | None = None


class Lesson(Struct, frozen=True, forbid_unknown_fields=True):
    title: Name
    steps: Annotated[tuple[Step, ...], Meta(max_length=MAX_STEPS)]


BLANK_LESSON = Lesson("My lesson", ())


class Work(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    scene: Scene
    lesson: Name | Lesson | None = None  # The one being given: a built-in one's name, or all of it.
    step: Index = 0
    before: Scene | None = None  # what leaving the lesson brings back
    draft: Lesson = BLANK_LESSON  # the lesson being written
    caption: Text = ""  # for its next step

    @property
    def scenes(self) -> list[Scene]:
        given = self.lesson.steps if isinstance(self.lesson, Lesson) else ()
        others = [step.scene for step in (*given, *self.draft.steps)]
        return [self.scene, self.before or self.scene, *others]
