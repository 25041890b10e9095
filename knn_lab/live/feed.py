"""The followed picture, drawn once for each of a few layouts however many students there are."""

import html
import re
from typing import Any, Literal, NamedTuple

from knn_lab.figures.rich_text import rich_text
from knn_lab.figures.style import Screen
from knn_lab.lessons import answers
from knn_lab.lessons.answers import Facts
from knn_lab.live.room import Shown
from knn_lab.scene.history import History
from knn_lab.scene.lesson import MAX_TEXT, Page
from knn_lab.study.jobs import seconds_for
from knn_lab.study.memo import Unready
from knn_lab.views import view_of
from knn_lab.visitor.banner import banner
from knn_lab.visitor.lab import Lab, Stage

Layout = Literal["phone", "phone dark", "wide", "wide dark"]

# All are square, and have the same cells, so one map serves them all.
SCREENS: dict[Layout, Screen] = {
    "phone": Screen(320, 320, touch=True),
    "phone dark": Screen(320, 320, dark=True, touch=True),
    "wide": Screen(512, 512),
    "wide dark": Screen(512, 512, dark=True),
}


class Wording(NamedTuple):
    """A question in plain words, and its answer if that is on show and known."""

    text: str
    options: dict[int, str]
    unit: str
    right: float | None


class Drawn(NamedTuple):
    pictures: dict[Layout, dict[str, Any]]
    wording: Wording | None
    is_finished: bool


class Feed:
    def __init__(self) -> None:
        self._lab = Lab()  # of its own, so that drawing for the class never waits for the lecturer's

    def draw(self, shown: Shown, asked: Page | None, layouts: set[Layout], may_work: bool) -> Drawn | None:
        """None if it has run out of time. The next try gets further."""
        lab, memo = self._lab, self._lab.memo
        if shown.scene is None:
            return Drawn({layout: {} for layout in layouts}, None, is_finished=True)
        lab.stage, pictures = Stage(History(shown.scene), shown.lesson, shown.page), {}
        try:
            with memo.frame(2 * seconds_for(shown.scene)):
                if may_work:
                    memo.work()
                with memo.picture():
                    for layout in layouts:
                        parts = view_of(lab.study, SCREENS[layout]).parts() | banner(lab, SCREENS[layout])
                        pictures[layout] = parts | {"html:guess": "", "history": {"undo": False, "redo": False}}
                    wording = asked and _wording(Facts(asked, memo))
        except Unready:
            return None
        return Drawn(pictures, wording, memo.progress == 1)


def _wording(facts: Facts) -> Wording | None:
    page, asking = facts.page, facts.of_the_question
    if (question := page.step.question) is None:
        return None

    def plain(text: str) -> str:
        return " ".join(
            html.unescape(re.sub("<[^>]*>", "", re.sub("<br>|</p>", " ", rich_text(text, asking.text_of)))).split()
        )

    options = answers.options(page)
    if question.kind == "choice":
        options = {place: plain(text) for place, text in options.items()}
    right = facts.answer.value if page.is_answer else None
    return Wording(plain(page.step.text)[:MAX_TEXT], options, answers.unit(page), right)
