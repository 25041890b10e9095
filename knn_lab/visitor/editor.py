"""The lesson editor's fields, and the edit that each one makes. The scene is edited on the stage, as always."""

from collections.abc import Callable
from typing import Any

from knn_lab.figures.markup import Html, join
from knn_lab.lessons import answers, editing
from knn_lab.lessons.editing import OpenLesson
from knn_lab.scene.lesson import MAX_TEXT, MAX_TITLE, Page, Question
from knn_lab.visitor import controls
from knn_lab.visitor.banner import press
from knn_lab.visitor.control import Kind, Widget, checked
from knn_lab.visitor.forms import form

QUESTIONS = {None: "None", "class": "A class", "choice": "A choice", "number": "A number"}
COMPUTED = "computed"  # the answer that the question came with, which the editor can keep but not make
TYPED = "typed"
NUMBERS = {
    "loo": "Leave-one-out score",
    "training": "Training score",
    "test": "Test score",
    "best_k": "The best k",
    "radius": "Distance of the k-th neighbour",
}
NUMBERS_OF_CLASSES = {"winner_votes": "The winner's votes", "mistakes": "Leave-one-out mistakes"}
TEXTS: dict[str, Callable[[OpenLesson, str], OpenLesson]] = {
    "title": editing.retitle,
    "text": editing.reword,
    "choices": editing.list_choices,
}


def parts(at: OpenLesson) -> dict[str, Any]:
    page, question, count = at.page, at.page.step.question, len(at.lesson.steps)
    steps = [
        press("Add a step", "add_step", title="After this one, with the scene in view"),
        press("Remove", "remove_step", count > 1, data_once=""),
        press("Earlier", "earlier", page.place > 0, title="Move this step"),
        press("Later", "later", page.place < count - 1, title="Move this step"),
    ]
    has_choices = question is not None and question.kind == "choice"
    return {
        "editor": {
            "page": at.number,
            "texts": {
                "title": at.lesson.title,
                "text": page.text,
                "choices": "\n".join(question.choices) if question and has_choices else None,
            },
            "limits": {"title": MAX_TITLE, "text": MAX_TEXT, "choices": MAX_TEXT},
            "label": "Why that is the answer" if page.is_answer else "The question" if question else "The step's text",
        },
        "html:steps": join(steps),
        "html:kind": form([_kind(page)]),
        "html:question": form(_about_the_answer(page, question)) if question else Html(),
        "html:offered": form([_offered(page)]),
    }


def _widget(name: str, kind: Kind, label: str, value: Any, options: Any = (), bounds: Any = ()) -> Widget:
    return Widget(f"lesson_{name}", kind, label, value, dict(options), bounds, False, None)


def _kind(page: Page) -> Widget:
    kind = page.step.question and page.step.question.kind
    offered = {
        name: label
        for name, label in QUESTIONS.items()
        if name in (kind, None) or name != "class" or page.scene.classes
    }
    return _widget("kind", "segments", "Ask for", kind, offered)


def _offered(page: Page) -> Widget:
    chosen = page.step.controls or ()
    return _widget("controls", "pills", "", list(chosen), controls.titles_of_groups(page.scene, chosen))


def _about_the_answer(page: Page, question: Question) -> list[Widget]:
    value: Any = COMPUTED if question.highest or question.lowest else question.answer
    options: dict[Any, str] = {}
    found = []
    if question.kind == "number":
        options |= NUMBERS_OF_CLASSES if page.scene.classes else {None: "k-NN's prediction"}
        options |= NUMBERS | {TYPED: "A number of my own"}
        if not question.is_computed:
            found.append(_widget("number", "number", "It is", value, bounds=(-1e100, 1e100, 0.1)))
            value = TYPED
        label = "Give or take" + (", in %" if answers.unit(page) else "")
        found.append(_widget("tolerance", "number", label, question.tolerance, bounds=(0.0, 1e100, 0.1)))
    else:
        options |= {None: "What k-NN says"} if question.kind == "class" else {}
        options |= answers.options(page)
    if value not in options:
        options[value] = "As the lab works it out" if question.is_computed else "Not chosen yet"
    is_apart = _widget("apart", "toggle", "The answer has its own scene", question.scene is not None)
    return [_widget("answer", "list", "Right answer", value, options), *found, is_apart]


def edited(at: OpenLesson, name: str, value: Any) -> OpenLesson:
    if name in TEXTS and isinstance(value, str):
        return TEXTS[name](at, value)
    page, question = at.page, at.page.step.question
    widgets = [_kind(page), _offered(page), *(_about_the_answer(page, question) if question else [])]
    widget = next((widget for widget in widgets if widget.name == name), None)
    if widget is None or (value := checked(widget, value)) == widget.value:  # It changed while this was on its way.
        return at
    match name.removeprefix("lesson_"):
        case "kind":
            return editing.ask(at, value)
        case "controls":
            return at.with_step(controls=tuple(value) or None)
        case "apart":
            return editing.part_scenes(at, bool(value))
        case "tolerance":
            return at.with_question(tolerance=value)
    return at.with_question(answer=0.0 if value == TYPED else value, highest=(), lowest=())
