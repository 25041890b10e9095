"""A lesson, built-in or a lecturer's own: steps, each with a text, a scene and perhaps a question."""

from typing import Annotated, Literal, NamedTuple

from msgspec import Meta, Struct, structs

from knn_lab.scene.scene import Number, Scene

MAX_STEPS = 120
MAX_TEXT = 3_000
MAX_TITLE = 200
MAX_CHOICES = 20
MAX_FACTS = 30

Text = Annotated[str, Meta(max_length=MAX_TEXT)]  # Markdown, with {name} for each fact that it quotes
Name = Annotated[str, Meta(max_length=MAX_TITLE)]
Names = Annotated[tuple[Name, ...], Meta(max_length=50)]
Setting = bool | int | float | str | tuple[int | float | str, ...]
QuestionKind = Literal["class", "choice", "number"]


class NamedFact(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """Something that the lab works out: one of the kinds in lessons/facts.py, for the scene with these changes."""

    name: Name
    of: Name
    changes: Annotated[tuple[tuple[Name, Setting], ...], Meta(max_length=50)] = ()


class Question(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """What a step's text asks for. Its facts are those of the scene that is shown with the answer."""

    kind: QuestionKind
    choices: Annotated[tuple[Text, ...], Meta(max_length=MAX_CHOICES)] = ()
    # A place among the classes or choices, the number itself, or a fact's name. By default, k-NN's own answer.
    answer: Number | Name | None = None
    tolerance: Number = 0.0
    explanation: Text = ""
    highest: Names = ()  # a fact, or "", for each choice: the right one has the highest,
    lowest: Names = ()  # or the lowest
    scene: Scene | None = None  # shown with the answer, if that is not the step's own

    def __post_init__(self) -> None:
        if isinstance(self.answer, int):  # It is then written as it will be read, and so keeps its key.
            structs.force_setattr(self, "answer", float(self.answer))

    @property
    def is_computed(self) -> bool:
        return not isinstance(self.answer, float)


class Step(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True, weakref=True):
    text: Text
    scene: Scene
    controls: Names | None = None  # the groups that stand under its text
    question: Question | None = None
    facts: Annotated[tuple[NamedFact, ...], Meta(max_length=MAX_FACTS)] = ()
    asks: bool = False  # whether it puts a question to the room, which the next step answers


class Page(NamedTuple):
    """What is on show at once. A step with a question has a second page, for the answer."""

    place: int  # of its step
    step: Step
    is_answer: bool = False

    @property
    def open_question(self) -> Question | None:
        return None if self.is_answer else self.step.question

    @property
    def text(self) -> str:
        return self.step.question.explanation if self.step.question and self.is_answer else self.step.text

    @property
    def controls(self) -> tuple[str, ...]:
        return () if self.open_question else self.step.controls or ()

    @property
    def scene(self) -> Scene:
        scene, question = self.step.scene, self.step.question
        if question is None:
            return scene
        if question.scene:
            return question.scene if self.is_answer else scene
        # What is computed from this very scene could be read off it.
        return structs.replace(scene, conceal=not self.is_answer and (scene.conceal or question.is_computed))


class Lesson(Struct, frozen=True, forbid_unknown_fields=True):
    title: Name
    steps: Annotated[tuple[Step, ...], Meta(max_length=MAX_STEPS)]

    @property
    def pages(self) -> list[Page]:
        return [
            Page(place, step, is_answer)
            for place, step in enumerate(self.steps)
            for is_answer in ((False, True) if step.question else (False,))
        ]

    @property
    def scenes(self) -> list[Scene]:
        with_answers = (step.question.scene for step in self.steps if step.question)
        return [*(step.scene for step in self.steps), *filter(None, with_answers)]

    def first_page_of(self, place: int) -> int:
        return place + sum(step.question is not None for step in self.steps[:place])


BLANK_LESSON = Lesson("My lesson", ())
