"""Undo and redo, one step for each gesture."""

from knn_lab.scene.edits import same_frame
from knn_lab.scene.scene import Scene, change

MAX_STEPS = 100
MAX_BYTES = 200_000_000


class History:
    def __init__(self, scene: Scene) -> None:
        self.scene = scene
        self.past: list[Scene] = []
        self.future: list[Scene] = []
        self._gesture: int | None = None

    def do(self, scene: Scene, gesture: int | None = None) -> None:
        """Edits with the same gesture number make one step. A change of view alone makes none."""
        if scene != self.scene and change(scene, view=self.scene.view) != self.scene:
            if gesture is None or gesture != self._gesture:
                self.past.append(self.scene)
                self._forget_oldest()
            self._gesture = gesture
            self.future.clear()
        self.scene = scene

    def copy(self) -> "History":
        other = History(self.scene)
        other.past, other.future, other._gesture = list(self.past), list(self.future), self._gesture
        return other

    def take_back(self, gesture: int | None) -> None:
        """Drop the step that this gesture has just made, if it made one."""
        if gesture is not None and gesture == self._gesture:
            self.undo()
            self.future.pop()

    def undo(self) -> None:
        self._travel(self.past, self.future)

    def redo(self) -> None:
        self._travel(self.future, self.past)

    def _travel(self, source: list[Scene], destination: list[Scene]) -> None:
        if not source:
            return
        old, new = self.scene, source.pop()
        destination.append(old)
        keeps_zoom = same_frame(old.data, new.data) and old.axes == new.axes and old.data.origin == new.data.origin
        self.scene = change(new, view=old.view) if keeps_zoom else new
        self._gesture = None

    def _forget_oldest(self) -> None:
        del self.past[:-MAX_STEPS]
        while len(self.past) > 1 and sum(d.X.nbytes + d.y.nbytes for d in {s.data for s in self.past}) > MAX_BYTES:
            del self.past[0]
