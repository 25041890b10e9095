"""Pure edits to a lesson. Each takes the lesson and the page that is open, and returns both as they are after it."""

from typing import Any, NamedTuple

from msgspec import structs

from knn_lab.scene.lesson import MAX_CHOICES, MAX_STEPS, MAX_TEXT, MAX_TITLE, Lesson, Page, Question, QuestionKind, Step
from knn_lab.scene.scene import Scene, change

NO_PLACE = -1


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
        shown = step.question and step.question.scene
        return at.with_step(scene=scene).with_question(scene=shown and _following(shown, step.scene, scene))
    if step.question.scene:
        return at.with_question(scene=scene)
    return at.with_step(scene=structs.replace(scene, conceal=step.scene.conceal))


def _following(shown: Scene, old: Scene, new: Scene) -> Scene:
    """An answer's scene keeps what it changed in the question's, where that suits, and follows in the rest."""
    own = {name: value for name, value in structs.asdict(shown).items() if value != getattr(old, name)}
    if "data" in own:
        return shown
    try:
        return change(new, **own | {"conceal": shown.conceal})
    except ValueError:
        return change(new, conceal=False)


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
    answer = {"class": None, "choice": NO_PLACE, "number": "loo" if step.scene.data.classes else None}[kind]
    if old:
        return at.with_question(kind=kind, answer=answer, highest=(), lowest=())
    return at.with_step(
        question=Question(kind, answer=answer, tolerance=2.0 if answer == "loo" else 0.0),
        scene=structs.replace(step.scene, conceal=True),
    )


def list_choices(at: OpenLesson, lines: str) -> OpenLesson:
    """Being right, or having a fact, goes with a choice when it is moved or reworded."""
    choices, question = tuple(_within(lines, MAX_TEXT, "The choices").split("\n")), at.page.step.question
    if len(choices) > MAX_CHOICES:
        raise ValueError(f"A question can have up to {MAX_CHOICES} choices.")
    if question is None:
        return at
    earlier = _earlier_places(question.choices, choices)

    def carried(facts: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(dict(enumerate(facts)).get(place, "") for place in earlier) if facts else ()

    answer = question.answer
    if isinstance(answer, float):
        answer = earlier.index(int(answer)) if answer in earlier and answer != NO_PLACE else NO_PLACE
    return at.with_question(
        choices=choices, answer=answer, highest=carried(question.highest), lowest=carried(question.lowest)
    )


def _earlier_places(old: tuple[str, ...], new: tuple[str, ...]) -> list[int]:
    """Where each line was. Lines that have changed are taken for rewordings if as many have gone as have come."""
    unclaimed = dict(enumerate(old))
    places = []
    for line in new:
        places.append(next((place for place, text in unclaimed.items() if text == line), NO_PLACE))
        unclaimed.pop(places[-1], None)
    changed = [number for number, place in enumerate(places) if place == NO_PLACE and new[number].strip()]
    gone = [place for place, text in unclaimed.items() if text.strip()]
    if len(changed) == len(gone):
        for number, place in zip(changed, gone, strict=True):
            places[number] = place
    return places


def part_scenes(at: OpenLesson, is_apart: bool) -> OpenLesson:
    """Give the answer a scene of its own, or take that away."""
    asked, shown = (at.page._replace(is_answer=is_answer).scene for is_answer in (False, True))
    return at.with_step(scene=asked).with_question(scene=shown if is_apart else None)
