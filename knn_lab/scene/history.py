"""Undo and redo, one step for each gesture."""

import weakref
from collections.abc import Callable

from msgspec import structs

from knn_lab.data.dataset import Dataset, Origin, build
from knn_lab.data.patch import Patch
from knn_lab.scene.edits import same_frame
from knn_lab.scene.scene import Scene, change
from knn_lab.scene.sources import is_listed

MAX_STEPS = 100
MAX_BYTES = 200_000_000


class Memento:
    """A scene, kept as the least that gives it again from its neighbour: the scene one step nearer the present."""

    def __init__(self, scene: Scene, neighbour: Scene) -> None:
        self._fields = structs.asdict(scene)
        data = self._fields.pop("data")
        # Data is compared by identity. So while anything else holds the original, that is what comes back.
        self._original = weakref.ref(data)
        self._data = _least_of(data, neighbour.data)
        self.nbytes = self._data.nbytes if isinstance(self._data, Patch | Dataset) else 0

    def scene(self, neighbour: Scene) -> Scene:
        return Scene(data=self._original() or self._rebuilt(neighbour.data), **self._fields)

    def _rebuilt(self, neighbour: Dataset) -> Dataset:
        match self._data:
            case None:
                return neighbour
            case Patch() as patch:
                return patch.applied_to(neighbour)
            case Dataset() as data:
                return data
            case origin:
                return build(origin)


def _least_of(data: Dataset, neighbour: Dataset) -> Dataset | Patch | Origin | None:
    if data is neighbour:
        return None
    if not is_listed(data):
        return data.origin
    if not data.is_like(neighbour):
        return data
    patch = Patch.between(neighbour, data)
    return patch if patch.nbytes < data.nbytes else data


class History:
    def __init__(self, scene: Scene) -> None:
        self.scene = scene
        self.past: list[Memento] = []
        self.future: list[Memento] = []
        self.stroke: int | None = None

    def do(self, scene: Scene, gesture: int | None = None) -> None:
        """Edits with the same gesture number make one step. A change of view alone makes none."""
        if scene != self.scene and change(scene, view=self.scene.view) != self.scene:
            if gesture is None or gesture != self.stroke:
                self.past.append(Memento(self.scene, scene))
            elif scene.data is not self.scene.data:  # The step's neighbour is changing under it.
                self.past[-1] = Memento(self.past[-1].scene(self.scene), scene)
            self._forget_oldest()
            self.stroke = gesture
            self.future.clear()
        self.scene = scene

    def amend(self, edit: Callable[[Scene], Scene]) -> None:
        """Somebody else's edit. It is made in the remembered scenes too, so that no undo takes it back."""
        present = edit(self.scene)

        def amended(steps: list[Memento]) -> list[Memento]:
            steps, old, neighbour = list(steps), self.scene, present
            for place in reversed(range(len(steps))):
                old = steps[place].scene(old)
                new = edit(old)
                steps[place], neighbour = Memento(new, neighbour), new
                if new is old:  # The edit does not concern this scene, nor those beyond it.
                    break
            return steps

        self.past, self.future, self.scene = amended(self.past), amended(self.future), present

    def copy(self) -> "History":
        """Mementos never change, so the copy shares them."""
        other = History(self.scene)
        other.past, other.future, other.stroke = list(self.past), list(self.future), self.stroke
        return other

    def take_back(self, gesture: int | None) -> None:
        """Drop the step that this gesture has just made, if it made one."""
        if gesture is not None and gesture == self.stroke:
            self.undo()
            self.future.pop()

    def undo(self) -> None:
        self._travel(self.past, self.future)

    def redo(self) -> None:
        self._travel(self.future, self.past)

    def _travel(self, source: list[Memento], destination: list[Memento]) -> None:
        if not source:
            return
        old, new = self.scene, source.pop().scene(self.scene)
        destination.append(Memento(old, new))
        keeps_zoom = same_frame(old.data, new.data) and old.axes == new.axes and old.data.origin == new.data.origin
        self.scene = change(new, view=old.view) if keeps_zoom else new
        self.stroke = None

    def _forget_oldest(self) -> None:
        del self.past[:-MAX_STEPS]
        while len(self.past) > 1 and sum(step.nbytes for step in self.past) > MAX_BYTES:
            del self.past[0]
