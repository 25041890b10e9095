"""What the browser can report, and the edit that each report stands for. Places are in the map's units."""

from collections.abc import Callable
from typing import Annotated, Any, Literal

import numpy as np
from msgspec import Meta, Struct

from knn_lab.core.steps import Array
from knn_lab.scene import curves, edits
from knn_lab.scene.edits import Place
from knn_lab.scene.scene import Box, Index, Number, Scene, change
from knn_lab.ui.lab import Lab

Size = Annotated[float, Meta(gt=0, le=1e100)]


class Gesture(Struct, kw_only=True, tag=str.lower):
    stroke: int | None = None  # Reports from one stroke of the hand make one undo step.

    def apply(self, lab: Lab) -> None:
        lab.edit(lambda scene: self.edit(scene, lab), self.stroke)

    def edit(self, scene: Scene, lab: Lab) -> Scene:
        return scene


def _in_data(place: Place, scene: Scene) -> Place:
    return place[0] / scene.stretch, place[1]


class _Touch(Gesture, kw_only=True):
    at: tuple[Number, Number]
    reach: tuple[Size, Size]  # the pointer's radius along each axis
    target: Number = 0  # the class or value being drawn

    def rows(self, scene: Scene) -> Array:
        return edits.within(scene, _in_data(self.at, scene), _in_data(self.reach, scene))


class Add(_Touch):
    def edit(self, scene: Scene, lab: Lab) -> Scene:
        if (study := lab.study).lens == "mistakes":
            rows = self.rows(scene)
            for row in rows[np.isin(rows, curves.mistakes(study))][:1].tolist():
                return edits.ask_row(scene, row)
        return edits.add(scene, np.array([_in_data(self.at, scene)]), self.target)


class Spray(_Touch):
    def edit(self, scene: Scene, lab: Lab) -> Scene:
        place = self.at + np.random.default_rng(len(scene.data.X)).normal(0, 0.45, 2) * self.reach
        digits = 2 - np.floor(np.log10(self.reach)).astype(int)  # More would only lengthen links.
        x, y = map(round, place.tolist(), digits.tolist())
        return edits.add(scene, np.array([_in_data((x, y), scene)]), self.target)


class Erase(_Touch):
    def edit(self, scene: Scene, lab: Lab) -> Scene:
        return edits.erase(scene, self.rows(scene))


class Relabel(_Touch):
    def edit(self, scene: Scene, lab: Lab) -> Scene:
        return edits.relabel(scene, self.rows(scene), self.target)


class Query(_Touch):
    is_click: bool = False

    def edit(self, scene: Scene, lab: Lab) -> Scene:
        # On a slice, a marker's place is only part of its row, so a click on one asks about the whole row.
        if self.is_click and (len(scene.used) > 2 or scene.lens == "mistakes") and len(rows := self.rows(scene)):
            return edits.ask_row(scene, int(rows[0]))
        return edits.set_query(scene, dict(zip(scene.axes, _in_data(self.at, scene), strict=False)))


class Move(_Touch):
    """The point at `at` goes to `to`."""

    to: tuple[Number, Number]

    def edit(self, scene: Scene, lab: Lab) -> Scene:
        # The row is found once a stroke, or passing over another point could swap them.
        held = lab.memo.get("held", self.stroke, lambda: self.rows(scene)[:1])
        if not len(held) or held[0] >= len(scene.data.X):
            return scene
        return edits.move(scene, int(held[0]), _in_data(self.to, scene))


class Type(Gesture):
    feature: Index
    value: Number

    def edit(self, scene: Scene, lab: Lab) -> Scene:
        unit = lab.study.stretch if self.feature == scene.axes[0] else 1
        return edits.set_query(scene, {self.feature: self.value / unit})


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
    name: Literal["k", "step", "pinned"]
    value: Any

    def edit(self, scene: Scene, lab: Lab) -> Scene:
        return change(scene, **{self.name: self.value})


class Press(Gesture):
    button: Literal["undo", "redo", "clear", "fit", "next", "back", "leave", "adopt", "dismiss"]

    def apply(self, lab: Lab) -> None:
        lab.message = ""
        actions: dict[str, Callable[[], None]] = {
            "undo": lab.history.undo,
            "redo": lab.history.redo,
            "clear": lambda: lab.edit(edits.clear),
            "fit": lambda: lab.edit(edits.fit_view),
            "next": lambda: lab.turn(1),
            "back": lambda: lab.turn(-1),
            "leave": lab.leave,
            "adopt": lab.adopt,
            "dismiss": lambda: None,
        }
        actions[self.button]()


class Rest(Gesture):
    """The hand is still, so there is time for a slice of unfinished work."""

    def apply(self, lab: Lab) -> None:
        pass


class Resize(Rest):
    """The batch's screen has changed, and nothing else."""


AnyGesture = Add | Spray | Erase | Relabel | Query | Move | Type | Paint | View | Set | Press | Rest | Resize
