"""What a control is: its description, what it shows for a scene, and the edit that a value makes."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from knn_lab.scene.scene import Scene, change

# A "search" is a list that can be filtered. "Pills" and "several" take any number of a few options, and of many.
# "Texts" has a box for each option's label.
Kind = Literal["list", "search", "segments", "slider", "pills", "several", "toggle", "number", "texts", "button"]


class Widget(NamedTuple):
    """A control as it stands for one scene: all that a renderer needs."""

    name: str
    kind: Kind
    label: str
    value: Any
    options: dict[Any, str]  # each value's label
    bounds: tuple[Any, ...]  # a number's least, greatest and step
    is_off: bool
    help: str | None

    @property
    def takes_several(self) -> bool:
        return self.kind in ("pills", "several")


@dataclass(frozen=True)
class Control:
    """Unless it has `read` and `edit`, it shows and sets the scene's field of its own name."""

    name: str
    kind: Kind
    label: str | Callable[[Scene], str]
    options: Mapping[Any, str] | Callable[[Scene], Mapping[Any, str]] = field(default_factory=dict)
    when: Callable[[Scene], object] = lambda scene: True
    is_off: Callable[[Scene], bool] = lambda scene: False
    bounds: tuple[float, ...] = ()
    written: Callable[[Any], str] | None = None  # for a slider: a link or a lesson can bring a value between its stops
    help: str | None = None
    read: Callable[[Scene], Any] | None = None
    edit: Callable[[Scene, Any], Scene] | None = None

    def widget(self, scene: Scene) -> Widget:
        label = self.label(scene) if callable(self.label) else self.label
        options = dict(self.options(scene) if callable(self.options) else self.options)
        value = self.read(scene) if self.read else getattr(scene, self.name, None)
        if self.written and value not in options:
            options = dict(sorted((options | {value: self.written(value)}).items()))
        value = list(value) if isinstance(value, tuple) else value
        return Widget(self.name, self.kind, label, value, options, self.bounds, self.is_off(scene), self.help)

    def apply(self, scene: Scene, value: Any) -> Scene:
        if not self.when(scene):  # The scene changed while the value was on its way.
            return scene
        value = checked(self.widget(scene), value)
        return self.edit(scene, value) if self.edit else change(scene, **{self.name: value})


def checked(widget: Widget, value: Any) -> Any:
    """The value as the widget's own options or bounds have it: JSON does not tell 1 from 1.0."""
    if widget.bounds:
        low, high, _ = widget.bounds
        kind = type(low)
        if not isinstance(value, int | float) or not low <= value <= high or kind(value) != value:
            raise ValueError(
                f"{widget.label} takes a {'whole ' if kind is int else ''}number from {low:,} to {high:,}."
            )
        return kind(value)
    if widget.kind == "texts":
        if not isinstance(value, list) or [type(text) for text in value] != [str] * len(widget.options):
            raise ValueError(f"{widget.label} takes one text for each box.")
        return dict(zip(widget.options, value, strict=True))
    if not widget.options:
        return value
    values = value if widget.takes_several and isinstance(value, list) else [value]
    chosen = [option for option in widget.options if option in values]
    if len(chosen) != len(values):
        raise ValueError(f"That is not one of the choices for {widget.label}.")
    return chosen if widget.takes_several else chosen[0]
