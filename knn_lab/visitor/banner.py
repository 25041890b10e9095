"""A lesson step's title, its buttons and its text."""

from knn_lab import lessons
from knn_lab.figures.markup import Html, button, join, tag
from knn_lab.figures.style import Screen
from knn_lab.visitor.lab import Lab

LONG_TEXT = 400  # characters


def press(label: str, name: str, works: bool = True, css: str = "") -> Html:
    return button(label, {"type": "press", "button": name}, css, id=f"knn-{name}", disabled=None if works else "")


def banner(lab: Lab, screen: Screen) -> Html:
    if lab.lesson is None:
        return Html()
    steps = lessons.steps_of(lab.lesson)
    step, is_last = steps[lab.step], lab.step == len(steps) - 1
    if isinstance(lab.lesson, str):
        title = f"Lesson {lessons.number_of(lab.lesson)}: {lessons.titles()[lab.lesson]}"
    else:
        title = lab.lesson.title
    has_earlier, has_later = (bool(lessons.neighbour_of(lab.lesson, by)) for by in (-1, 1))
    asks = step.source.asks if isinstance(step, lessons.Page) else step.scene.conceal
    forward = "Next lesson" if is_last and has_later else "Reveal" if asks else "Next"

    text = screen.worded(step.text) if isinstance(step, lessons.Page) else step.text
    buttons = (
        press("Back", "back", lab.step > 0 or has_earlier),
        press(forward, "next", has_later or not is_last, "knn-primary"),
        tag("span", f"{lab.step + 1} of {len(steps)}"),
        press("Leave", "leave"),
    )
    size = "knn-long" if len(text) > LONG_TEXT else ""
    return join(
        [tag("h2", title), tag("div", *buttons, css="knn-turn"), tag("p", text, css=size, tabindex=0 if size else None)]
    )
