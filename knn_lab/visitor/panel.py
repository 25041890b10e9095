"""The settings as HTML, for a page with no sidebar: a site's, or a student's in a class."""

from typing import NamedTuple

from knn_lab import lessons
from knn_lab.figures.markup import Html, button, join, note, tag
from knn_lab.figures.words import counted
from knn_lab.visitor import controls
from knn_lab.visitor.banner import press
from knn_lab.visitor.choices import is_generated
from knn_lab.visitor.control import Widget
from knn_lab.visitor.forms import form
from knn_lab.visitor.lab import Lab


class Outline(NamedTuple):
    """All that the panel shows."""

    widgets: dict[str, list[Widget]]  # by the part that they stand in
    lessons: dict[str, str]
    draft: str  # described, if there is one
    about: tuple[str, ...]


class Panel:
    def __init__(self) -> None:
        self._last: tuple[Outline, dict[str, Html]] | None = None

    def parts(self, lab: Lab) -> dict[str, Html]:
        """Most gestures leave the panel as it was."""
        shown = _outline(lab)
        if self._last is None or self._last[0] != shown:
            self._last = shown, _parts(shown)
        return self._last[1]


def _outline(lab: Lab) -> Outline:
    scene, draft = lab.scene, lab.draft.lesson
    groups = {
        "data": ["data", "new_sample"],
        "adjust": ["recipe" if is_generated(scene) else "features"],
        "model": ["metric", "scale", "power", "weights", "lens", *controls.of_view(scene)],
        "Map": [],
        "Break it": [],
    } | controls.sections(scene)
    titles = {name: lesson.title for name, lesson in lab.setup.lessons.items()} | lessons.numbered_titles()
    described = f"{draft.title}: {counted(len(draft.steps), 'step')}" if draft.steps else ""
    widgets = {part: controls.widgets(scene, names) for part, names in groups.items()}
    return Outline(widgets, titles, described, controls.about(scene))


def _parts(shown: Outline) -> dict[str, Html]:
    choices = (button(title, {"type": "visit", "lesson": name}) for name, title in shown.lessons.items())
    writing = [press("Add this scene", "add_step", id=None)]
    if shown.draft:
        writing += [press("Give it", "give_draft"), press("Edit it", "edit_draft"), press("New", "new_draft")]
    hint = shown.draft or "Start from the scene in view, or press Edit in any lesson."
    return {f"html:panel {part}": form(widgets) for part, widgets in shown.widgets.items()} | {
        "html:panel lessons": join(choices),
        "html:panel draft": join([note(hint), tag("div", *writing)]),
        "html:panel about": join(map(note, shown.about)),
    }
