"""What each of the canvas's named buttons does."""

from collections.abc import Callable
from functools import partial

from knn_lab.lessons import editing
from knn_lab.scene import edits
from knn_lab.scene.scene import change
from knn_lab.visitor.lab import Lab

Action = Callable[[Lab], None]


def _conceal(lab: Lab) -> None:
    """In a question, showing the answer is revealing it."""
    if lab.page and lab.page.open_question and lab.scene.conceal and not lab.is_editing:
        lab.turn_page(1)
    else:
        lab.edit(lambda scene: change(scene, conceal=not scene.conceal))


def _next(lab: Lab) -> None:
    """A clicker reveals a question on the spot, as it does a lesson's."""
    if lab.is_asking and lab.scene.conceal:
        _conceal(lab)
    else:
        lab.turn_page(1)


def _edit(lab: Lab) -> None:
    if lab.lesson is not None:
        lab.start_editing(lab.lesson, lab.stage.page)


def _in_the_editor(action: Action) -> Action:
    return lambda lab: action(lab) if lab.is_editing else None


BUTTONS: dict[str, Action] = {
    "undo": Lab.undo,
    "redo": Lab.redo,
    "clear": lambda lab: lab.edit(edits.clear),
    "fit": lambda lab: lab.edit(edits.fit_view),
    "flatten": lambda lab: lab.edit(lambda scene: change(scene, used=sorted(scene.axes), noise_features=0)),
    "conceal": _conceal,
    "hide_query": lambda lab: lab.edit(lambda scene: change(scene, hide_query=not scene.hide_query)),
    "dismiss": lambda lab: None,
    "next": _next,
    "back": lambda lab: lab.turn_page(-1),
    "leave": Lab.leave_lesson,
    "edit": _edit,
    "add_step": Lab.add_step,
    "new_draft": Lab.start_draft,
    "give_draft": lambda lab: lab.start_lesson(lab.draft.lesson),
    "edit_draft": lambda lab: lab.start_editing(lab.draft.lesson) if lab.draft.lesson.steps else None,
    "done": _in_the_editor(lambda lab: lab.start_lesson(lab.draft.lesson, lab.stage.page)),
    "remove_step": _in_the_editor(lambda lab: lab.edit_draft(editing.remove_step)),
    "earlier": _in_the_editor(lambda lab: lab.edit_draft(partial(editing.move_step, by=-1))),
    "later": _in_the_editor(lambda lab: lab.edit_draft(partial(editing.move_step, by=1))),
}
