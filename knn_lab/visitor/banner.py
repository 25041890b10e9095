"""The card of a lesson's page: its title, its buttons, its text, and its question or its answer."""

import re

from knn_lab import lessons
from knn_lab.figures.markup import Html, button, class_name, join, tag
from knn_lab.figures.rich_text import rich_text
from knn_lab.figures.style import Screen
from knn_lab.lessons import answers
from knn_lab.lessons.answers import Facts
from knn_lab.scene.lesson import Page
from knn_lab.study import digits
from knn_lab.visitor.lab import Lab

LONG_TEXT = 400  # characters


def press(label: str, name: str, works: bool = True, css: str = "", **attributes: object) -> Html:
    gesture = {"type": "press", "button": name}
    return button(label, gesture, css, **{"id": f"knn-{name}", "disabled": None if works else ""} | attributes)


def banner(lab: Lab, screen: Screen) -> dict[str, Html]:
    if lab.lesson is None or lab.page is None:
        return {}
    page, is_built_in = lab.page, isinstance(lab.lesson, str)
    facts, title = Facts(page, lab.memo), lessons.whole(lab.lesson).title
    if isinstance(lab.lesson, str):
        title = f"Lesson {lessons.number_of(lab.lesson)}: {title}"
    text = rich_text(screen.worded(page.text).replace(" = ", "\xa0=\xa0") if is_built_in else page.text, facts.text_of)
    is_long = len(page.text) > LONG_TEXT
    body = tag(
        "div",
        _outcome(facts, lab.stage.guess) if page.is_answer else "",
        text,
        css="knn-text knn-long" if is_long else "knn-text",
        tabindex=0 if is_long else None,
        dir="auto",
    )
    parts = {
        "html:lesson": join(["" if lab.is_editing else tag("h2", title, dir="auto"), _buttons(lab, page), body]),
        "html:guess": _ways_to_answer(facts, lab.stage.page),
    }
    if lab.is_editing:
        parts["html:checks"] = _checks(facts, text)
    if page.open_question and lab.scene.conceal:  # Reveal is the one way to the answer.
        parts["html:verdict"] = Html("What is your guess?")
    return parts


def _checks(facts: Facts, text: Html) -> Html:
    """For the author: the answer as it stands, and anything that looks like a fact but is none."""
    found = []
    if facts.page.open_question:
        found.append(_outcome(facts.of_the_answer, None))
    if slips := re.findall(r"\{(\w+)\}", re.sub("<code.*?</code>", "", text)):
        found.append(tag("p", f"No fact is called “{slips[0]}”, so it is shown as typed."))
    return join(found)


def _buttons(lab: Lab, page: Page) -> Html:
    assert lab.lesson is not None
    lesson, number = lessons.whole(lab.lesson), lab.stage.page
    is_last = number == len(lesson.pages) - 1
    has_earlier, has_later = (bool(lab.neighbouring_lesson(by)) for by in (-1, 1))
    asks = page.open_question or (not page.step.question and (page.step.asks or page.scene.conceal))
    forward = "Next lesson" if is_last and has_later else "Reveal" if asks else "Next"
    tip = "Edit a copy of this lesson" if isinstance(lab.lesson, str) else "Edit this lesson"
    return tag(
        "div",
        press("Back", "back", number > 0 or has_earlier),
        press(forward, "next", has_later or not is_last, "knn-primary"),
        tag("span", f"{page.place + 1} of {len(lesson.steps)}"),
        press("Done", "done") if lab.is_editing else press("Edit", "edit", title=tip),
        press("Leave", "leave"),
        css="knn-turn",
    )


def _option(facts: Facts, place: int) -> Html:
    """Choices are worded for the scene that they were offered in."""
    page, question = facts.page, facts.page.step.question
    assert question
    if question.kind == "class":
        return class_name(place, page._replace(is_answer=True).scene.classes)
    return rich_text(question.choices[place], facts.of_the_question.text_of, is_one_line=True)


def _ways_to_answer(facts: Facts, number: int) -> Html:
    page, question = facts.page, facts.page.open_question
    if question is None:
        return Html()
    if question.kind == "number":
        box = tag("input", type="number", step="any", required="", id="knn-guess", aria_label="Your answer")
        return tag("form", box, answers.unit(page), tag("button", "Answer", type="submit"), data_page=number)
    return join(
        button(_option(facts, place), {"type": "guess", "page": number, "value": place}, dir="auto")
        for place in answers.options(page)
    )


def _outcome(facts: Facts, guess: float | None) -> Html:
    question, answer, options = facts.page.step.question, facts.answer, answers.options(facts.page)
    assert question
    if question.kind == "number":
        right: str = answer.text
        said: str = "" if guess is None else digits.number(guess, digits.EXACT) + answers.unit(facts.page)
    else:
        right = answer.text if answer.value is None else _option(facts, int(answer.value))
        said = _option(facts, int(guess)) if guess in options else ""
    if guess is None or not said or answer.value is None:
        return tag("p", "Answer: ", right, css="knn-outcome")
    if not answers.is_right(question, answer.value, guess):
        return tag("p", "Answer: ", right, tag("span", "✗ You said ", said), css="knn-outcome knn-wrong")
    praise = "✓ Right" if guess == answer.value else f"✓ {said} is close"
    return tag("p", "Answer: ", right, tag("span", praise), css="knn-outcome knn-right")
