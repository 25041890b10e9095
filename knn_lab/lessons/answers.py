"""A page's facts, and the right answer to its question, worked out in slices like any other part of a picture."""

from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from knn_lab.lessons import facts
from knn_lab.lessons.changes import changed
from knn_lab.lessons.facts import Fact
from knn_lab.scene.lesson import NamedFact, Page, Question, Step
from knn_lab.scene.scene import Scene
from knn_lab.study import digits
from knn_lab.study.memo import Memo
from knn_lab.study.study import Study

WAITING = Fact(None, "…")
UNKNOWN = Fact(None, "(not known for this scene)")

# A step never changes, so all who share one share its facts, for as long as anyone holds it.
_FOUND: WeakKeyDictionary[Step, dict[tuple[bool, str], Fact]] = WeakKeyDictionary()


class Answer(NamedTuple):
    value: float | None  # a place among the classes or choices, or a number as a student would type it
    text: str  # of a number, or of why there is no answer


class Facts:
    def __init__(self, page: Page, memo: Memo) -> None:
        self.page, self._memo = page, memo
        self._found = _FOUND.setdefault(page.step, {})
        self._named = {fact.name: fact for fact in page.step.facts}

    @property
    def of_the_question(self) -> "Facts":
        return Facts(self.page._replace(is_answer=False), self._memo)

    @property
    def of_the_answer(self) -> "Facts":
        return Facts(self.page._replace(is_answer=True), self._memo)

    def text_of(self, name: str) -> str | None:
        """None if there is no fact of that name."""
        return self[name].text if name in self._named or name in facts.KINDS else None

    def __getitem__(self, name: str) -> Fact:
        key = self.page.is_answer, name
        if key not in self._found:
            named = self._named.get(name) or NamedFact(name, name)
            if (fact := self._memo.if_finished(lambda: self._worked_out(named))) is None:
                return WAITING
            self._found[key] = fact
        return self._found[key]

    def _worked_out(self, named: NamedFact) -> Fact:
        try:
            scene = self._memo(_with_changes, self.page.scene, named)
            return facts.compute(named.of, Study(scene, self._memo))
        except ValueError:
            return UNKNOWN

    @property
    def answer(self) -> Answer:
        """For a page that gives one."""
        question = self.page.step.question
        assert question and self.page.is_answer
        if isinstance(question.answer, float):
            is_possible = question.kind == "number" or question.answer in options(self.page)
            return Answer(question.answer, digits.number(question.answer, digits.EXACT)) if is_possible else _UNCHOSEN
        ranked = question.highest or question.lowest
        places = [place for place, name in enumerate(ranked) if name and place in options(self.page)]
        found = [self[ranked[place]] for place in places] or [self[_fact_behind(question)]]
        if WAITING in found:
            return Answer(None, WAITING.text)
        values, classes = [fact.value for fact in found], self.page.scene.data.classes
        if question.kind == "class":
            return Answer(classes.index(values[0]), "") if values[0] in classes else _NONE
        if not all(isinstance(value, int | float) for value in values):
            return _NONE
        if question.kind == "number":
            return Answer(float(found[0].text.rstrip("%").replace(",", "").replace("−", "-")), found[0].text)
        best = max(values) if question.highest else min(values)
        return Answer(places[values.index(best)], "") if places else _NONE


_NONE, _UNCHOSEN = Answer(None, "not known for this scene"), Answer(None, "not chosen yet")


def _with_changes(scene: Scene, named: NamedFact) -> Scene:
    return changed(scene, {"conceal": False} | dict(named.changes))


def _fact_behind(question: Question) -> str:
    return (
        question.answer if isinstance(question.answer, str) else "winner" if question.kind == "class" else "prediction"
    )


def options(page: Page) -> dict[int, str]:
    """The classes or the choices that can be answered, by their places."""
    question, scene = page.step.question, page._replace(is_answer=True).scene
    if question and question.kind == "class":
        return {label: scene.classes[label] for label in np.unique(scene.data.y).tolist() if scene.classes}
    return {place: text for place, text in enumerate(question.choices if question else ()) if text.strip()}


def unit(page: Page) -> str:
    """Of a number that is asked for. It is known without working the number out."""
    question = page.step.question
    if not question or not question.is_computed:
        return ""
    name = _fact_behind(question)
    kind = next((fact.of for fact in page.step.facts if fact.name == name), name)
    return "%" if facts.is_share(kind, page._replace(is_answer=True).scene) else ""


def is_right(question: Question, answer: float, guess: float) -> bool:
    tolerance = question.tolerance if question.kind == "number" else 0
    return abs(guess - answer) <= tolerance + 1e-9 * abs(answer)
