"""What the browser can report, and the edit that each report stands for. Places are in the map's units."""

from contextlib import suppress
from functools import partial
from typing import Annotated, Any, Literal

import numpy as np
from msgspec import Meta, Struct

from knn_lab import lessons
from knn_lab.core.arrays import Array
from knn_lab.core.inputs import LARGEST
from knn_lab.data.records import fields_of
from knn_lab.lessons.editing import OpenLesson
from knn_lab.scene import edits, saved
from knn_lab.scene.edits import Place
from knn_lab.scene.scene import Box, Index, Number, Scene, change
from knn_lab.views import VIEWS, view_of
from knn_lab.visitor import editor
from knn_lab.visitor.buttons import BUTTONS
from knn_lab.visitor.controls import CONTROLS
from knn_lab.visitor.keeper import all_pieces_of
from knn_lab.visitor.lab import Lab

Size = Annotated[float, Meta(gt=0, le=1e100)]


class Gesture(Struct, kw_only=True, tag=str.lower):
    stroke: int | None = None  # Reports from one stroke of the hand make one undo step.

    def apply(self, lab: Lab) -> None:
        lab.edit(lambda scene: self.edit(scene, lab), self.stroke)

    def edit(self, scene: Scene, lab: Lab) -> Scene:
        return scene


def _in_data(place: Place, scene: Scene) -> Place:
    return place[0] / scene.stretch, place[1]


def _put_at(place: Place, scene: Scene) -> Place:
    """Where a point or the query lands, in the data's units."""
    x, y = _in_data(place, scene)
    return (round(x, 0) + 0.0, round(y, 0) + 0.0) if scene.snap else (x, y)  # Adding 0 turns -0 into 0.


class _Touch(Gesture, kw_only=True):
    at: tuple[Number, Number]
    reach: tuple[Size, Size]  # the pointer's radius along each axis
    box: Box = (-LARGEST, LARGEST, -LARGEST, LARGEST)  # what the map shows
    target: Number = 0  # the class or value being drawn

    def can_be_seen(self, places: Array, scene: Scene) -> Array:
        """For places in the data's units."""
        x, y = places[:, 0] * scene.stretch, places[:, 1]
        left, right, bottom, top = self.box
        return (left <= x) & (x <= right) & (bottom <= y) & (y <= top)

    def rows(self, scene: Scene, wider: float = 1) -> Array:
        """The points under the pointer, nearest first."""
        reach = self.reach[0] * wider, self.reach[1] * wider
        rows = edits.within(scene, _in_data(self.at, scene), _in_data(reach, scene))
        return rows[self.can_be_seen(edits.plotted(scene.data, scene.axes)[rows], scene)]

    def click_on_view(self, scene: Scene, lab: Lab, is_query_tool: bool) -> Scene | None:
        if scene.lens not in VIEWS or not VIEWS[scene.lens].takes_clicks():  # Then nothing need be worked out yet.
            return None
        return view_of(lab.study).click(partial(self.rows, scene), is_query_tool)

    def add_at(self, place: Place, scene: Scene) -> Scene:
        places = np.array([_put_at(place, scene)])
        return edits.add(scene, places, self.target) if self.can_be_seen(places, scene).all() else scene


class Add(_Touch):
    def edit(self, scene: Scene, lab: Lab) -> Scene:
        return self.click_on_view(scene, lab, is_query_tool=False) or self.add_at(self.at, scene)


class Tap(_Touch):
    """A finger on a marker asks for its card, and adds no point."""

    def edit(self, scene: Scene, lab: Lab) -> Scene:
        return self.click_on_view(scene, lab, is_query_tool=False) or scene


class Spray(_Touch):
    def edit(self, scene: Scene, lab: Lab) -> Scene:
        # Seeded, so that a gesture replayed on a restarted server lands where it did.
        scatter = np.random.default_rng([len(scene.data.X), abs(hash(self.at))]).normal(0, 0.45, 2)
        digits = 2 - np.floor(np.log10(self.reach)).astype(int)  # More would only lengthen links.
        x, y = map(round, (self.at + scatter * self.reach).tolist(), digits.tolist())
        return self.add_at((x, y), scene)


class Erase(_Touch):
    def edit(self, scene: Scene, lab: Lab) -> Scene:
        return edits.erase(scene, self.rows(scene))


class Relabel(_Touch):
    def edit(self, scene: Scene, lab: Lab) -> Scene:
        return edits.relabel(scene, self.rows(scene), self.target)


class Query(_Touch):
    is_click: bool = False

    def edit(self, scene: Scene, lab: Lab) -> Scene:
        if self.is_click and (clicked := self.click_on_view(scene, lab, is_query_tool=True)):
            return clicked
        # On a slice, a marker's place is only part of its row, so a click on one asks about the whole row.
        if self.is_click and len(scene.used) > 2 and len(rows := self.rows(scene)):
            return edits.ask_row(scene, int(rows[0]))
        return edits.set_query(scene, dict(zip(scene.axes, _put_at(self.at, scene), strict=False)))


class Move(_Touch):
    """The point at `at` goes to `to`."""

    to: tuple[Number, Number]

    def edit(self, scene: Scene, lab: Lab) -> Scene:
        # The row is found once a stroke, or passing over another point could swap them.
        if self.stroke not in lab.held:
            lab.held = {self.stroke: self.rows(scene)[:1].tolist()}
        held = lab.held[self.stroke]
        if not held or held[0] >= len(scene.data.X):
            return scene
        return edits.move(scene, held[0], _put_at(self.to, scene))


class TakeBack(Gesture):
    """The stroke turned out to be the start of a pinch or a swipe."""

    def apply(self, lab: Lab) -> None:
        with lab.changing():
            lab.history.take_back(self.stroke)


class Type(Gesture):
    feature: Index
    value: float

    def edit(self, scene: Scene, lab: Lab) -> Scene:
        unit = lab.study.columns.stretch if self.feature == scene.axes[0] else 1
        return edits.set_query(scene, {self.feature: self.value / unit})


class Choose(Gesture):
    """One of a category's choices, for the query."""

    feature: Index  # the category's first
    choice: Index

    def edit(self, scene: Scene, lab: Lab) -> Scene:
        for field in fields_of(scene.data, scene.used):
            if field.features[0] == self.feature and self.choice < len(field.choices):
                return edits.set_query(scene, {one: float(i == self.choice) for i, one in enumerate(field.features)})
        return scene


class Paint(Gesture):
    at: tuple[Number, Number]
    rubbing: bool = False

    def edit(self, scene: Scene, lab: Lab) -> Scene:
        return edits.paint(scene, self.at, self.rubbing) if scene.board == "image" else scene


class View(Gesture):
    box: Box

    def edit(self, scene: Scene, lab: Lab) -> Scene:
        left, right, bottom, top = self.box
        return change(scene, view=(left / scene.stretch, right / scene.stretch, bottom, top))


class Set(Gesture):
    name: Literal["k", "step", "search_step", "fold", "against", "pinned"]
    value: Any

    def edit(self, scene: Scene, lab: Lab) -> Scene:
        return change(scene, **{self.name: self.value})


class Control(Gesture):
    name: str
    value: Any

    def apply(self, lab: Lab) -> None:
        if self.name not in CONTROLS:
            raise ValueError("There is no such control.")
        lab.operate(self.name, self.value)


class Press(Gesture):
    button: str

    def apply(self, lab: Lab) -> None:
        if self.button not in BUTTONS:
            raise ValueError("There is no such button.")
        lab.message = ""
        BUTTONS[self.button](lab)


class Guess(Gesture):
    """An answer to the question on a lesson's page."""

    page: Index
    value: Number

    def apply(self, lab: Lab) -> None:
        if lab.page and lab.page.open_question and lab.stage.page == self.page:
            lab.turn_page(1, self.value)


class Write(Gesture):
    """A field of the lesson editor. The page may have been turned since it was typed in."""

    page: Index
    name: str
    value: Any

    def apply(self, lab: Lab) -> None:
        stroke = self.stroke and (self.stroke, self.page)

        def edit(at: OpenLesson) -> OpenLesson:
            # From before the typing began, so that a line that is cut and pasted is known again.
            new = editor.edited(OpenLesson(lab.draft.before(stroke), self.page), self.name, self.value)
            return new if self.page == at.number else new._replace(number=min(at.number, len(new.lesson.pages) - 1))

        if lab.is_editing and self.page < len(lab.draft.lesson.pages):
            lab.edit_draft(edit, stroke)


class Visit(Gesture):
    """The parameters of the address that was opened."""

    scene: str | None = None
    lesson: str | None = None

    def apply(self, lab: Lab) -> None:
        if self.scene is not None:
            lab.open(saved.read_link(self.scene))
        elif self.lesson is not None:
            lab.start_lesson(lab.setup.lessons.get(self.lesson.lower()) or lessons.name_of(self.lesson))


class Open(Gesture):
    """A piece of recent work."""

    form: str

    def apply(self, lab: Lab) -> None:
        lab.open(saved.read(self.form))


class Keep(Gesture):
    """Work that an earlier release stored, to be listed piece by piece."""

    form: str
    key: str  # under which the browser has it meanwhile

    def apply(self, lab: Lab) -> None:
        with suppress(ValueError):  # Then it stays in the list as it is, and opening it gives the reason.
            lab.keeper.keep(all_pieces_of(saved.read(self.form)))
            lab.keeper.taken_over.append(self.key)


class Forget(Gesture):
    key: str | None = None  # of a piece of recent work; without one, all of it

    def apply(self, lab: Lab) -> None:
        lab.forget(self.key)


class Rest(Gesture):
    """The hand is still, so there is time for a slice of unfinished work."""

    def apply(self, lab: Lab) -> None:
        pass


class Resize(Rest):
    """The batch's screen has changed, and nothing else."""


_OnTheMap = Add | Tap | Spray | Erase | Relabel | Query | Move | TakeBack | View
_OnTheCard = Press | Guess | Write
AnyGesture = (
    _OnTheMap | _OnTheCard | Type | Choose | Paint | Set | Control | Visit | Open | Keep | Forget | Rest | Resize
)
