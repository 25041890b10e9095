"""Pure edits to a lesson. Each takes the lesson and the page that is open, and returns both as they are after it."""

from typing import Any, NamedTuple

from msgspec import structs

from knn_lab.scene.lesson import MAX_CHOICES, MAX_STEPS, MAX_TEXT, MAX_TITLE, Lesson, Page, Question, QuestionKind, Step
from knn_lab.scene.scene import Scene


class OpenLesson(NamedTuple):
    lesson: Lesson
    number: int  # of the page

    @property
    def page(self) -> Page:
        return self.lesson.pages[self.number]

    def with_steps(self, steps: tuple[Step, ...], place: int, is_answer: bool = False) -> "OpenLesson":
        if len(steps) > MAX_STEPS:
            raise ValueError(f"A lesson can have up to {MAX_STEPS} steps.")
        lesson = Lesson(self.lesson.title, steps)
        return OpenLesson(lesson, lesson.first_page_of(place) + (is_answer and steps[place].question is not None))

    def with_step(self, **fields: Any) -> "OpenLesson":
        (place, step, is_answer), steps = self.page, self.lesson.steps
        return self.with_steps((*steps[:place], structs.replace(step, **fields), *steps[place + 1 :]), place, is_answer)

    def with_question(self, **fields: Any) -> "OpenLesson":
        question = self.page.step.question
        return self.with_step(question=structs.replace(question, **fields)) if question else self


def _within(text: str, limit: int, what: str) -> str:
    if len(text) > limit:
        raise ValueError(f"{what} can have up to {limit:,} characters.")
    return text


def retitle(at: OpenLesson, title: str) -> OpenLesson:
    return OpenLesson(Lesson(_within(title, MAX_TITLE, "A title"), at.lesson.steps), at.number)


def reword(at: OpenLesson, text: str) -> OpenLesson:
    text = _within(text, MAX_TEXT, "A text")
    return at.with_question(explanation=text) if at.page.is_answer else at.with_step(text=text)


def show(at: OpenLesson, scene: Scene) -> OpenLesson:
    step = at.page.step
    if not (step.question and at.page.is_answer):
        return at.with_step(scene=scene)
    if step.question.scene:
        return at.with_question(scene=scene)
    return at.with_step(scene=structs.replace(scene, conceal=step.scene.conceal))


def add_step(at: OpenLesson, scene: Scene) -> OpenLesson:
    """After the open one, unless that is just such a step: the button was then pressed twice."""
    steps = at.lesson.steps
    if steps and at.page.step == Step("", scene):
        return at
    place = at.page.place + 1 if steps else 0
    return at.with_steps((*steps[:place], Step("", scene), *steps[place:]), place)


def remove_step(at: OpenLesson) -> OpenLesson:
    steps, place = at.lesson.steps, at.page.place
    if len(steps) == 1:
        raise ValueError("A lesson needs at least one step.")
    return at.with_steps(steps[:place] + steps[place + 1 :], min(place, len(steps) - 2))


def move_step(at: OpenLesson, by: int) -> OpenLesson:
    steps, place = list(at.lesson.steps), at.page.place
    if not 0 <= place + by < len(steps):
        return at
    steps.insert(place + by, steps.pop(place))
    return at.with_steps(tuple(steps), place + by, at.page.is_answer)


def ask(at: OpenLesson, kind: QuestionKind | None) -> OpenLesson:
    """A new question hides the scene's answer. One of another kind keeps its words."""
    step, old = at.page.step, at.page.step.question
    if kind is None:
        return at.with_step(question=None, scene=structs.replace(step.scene, conceal=False))
    # By default a number is k-NN's prediction, which only values have.
    answer = {"class": None, "choice": 0, "number": "loo" if step.scene.data.classes else None}[kind]
    if old:
        return at.with_question(kind=kind, answer=answer, highest=(), lowest=())
    return at.with_step(question=Question(kind, answer=answer), scene=structs.replace(step.scene, conceal=True))


def list_choices(at: OpenLesson, lines: str) -> OpenLesson:
    """The right choice stays right when others come or go around it."""
    choices, question = tuple(_within(lines, MAX_TEXT, "The choices").split("\n")), at.page.step.question
    if len(choices) > MAX_CHOICES:
        raise ValueError(f"A question can have up to {MAX_CHOICES} choices.")
    if question and isinstance(question.answer, float) and len(choices) != len(question.choices):
        right = dict(enumerate(question.choices)).get(int(question.answer), "")
        if right.strip() and right in choices:
            at = at.with_question(answer=choices.index(right))
    return at.with_question(choices=choices)


def part_scenes(at: OpenLesson, is_apart: bool) -> OpenLesson:
    """Give the answer a scene of its own, or take that away."""
    asked, shown = (at.page._replace(is_answer=is_answer).scene for is_answer in (False, True))
    return at.with_step(scene=asked).with_question(scene=shown if is_apart else None)
