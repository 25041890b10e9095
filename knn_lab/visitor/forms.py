"""Controls as HTML, for the canvas. web/controls.js reports their changes."""

import json
from collections.abc import Callable

from knn_lab.figures.markup import Html, button, join, tag
from knn_lab.visitor.control import Widget

MOST_BUTTONS = 40


def form(widgets: list[Widget]) -> Html:
    return join(_RENDERERS[widget.kind](widget) for widget in widgets)


def _field(name: str, widget: Widget, *content: str, **attributes: object) -> Html:
    """Its options' values travel as JSON, so that they keep their types."""
    own = {"id": f"knn-control-{widget.name}", "data_control": widget.name, "disabled": _flag(widget.is_off)}
    return tag(name, *content, **own, data_values=json.dumps(list(widget.options)), **attributes)  # type: ignore[arg-type]


def _flag(is_set: bool) -> str | None:
    return "" if is_set else None


def _labelled(widget: Widget, *content: Html) -> Html:
    return tag("label", tag("span", widget.label), *content, title=widget.help)


def _list(widget: Widget) -> Html:
    chosen = widget.value if widget.takes_several else [widget.value]
    options = (tag("option", label, selected=_flag(value in chosen)) for value, label in widget.options.items())
    return _labelled(widget, _field("select", widget, *options, multiple=_flag(widget.takes_several)))


def _buttons(widget: Widget) -> Html:
    def one(place: int, value: object, label: str) -> Html:
        is_on, pressed = value == widget.value, value
        if widget.takes_several:
            is_on = value in widget.value
            pressed = [other for other in widget.options if (other in widget.value) != (other == value)]
        gesture = {"type": "control", "name": widget.name, "value": pressed}
        return button(label, gesture, aria_pressed=str(is_on).lower(), id=f"knn-control-{widget.name}-{place}")

    choices = (one(place, *option) for place, option in enumerate(widget.options.items()))
    return tag("div", tag("span", widget.label), *choices, role="group", aria_label=widget.label, title=widget.help)


def _several(widget: Widget) -> Html:
    if len(widget.options) <= MOST_BUTTONS:
        return _buttons(widget)
    return join([_list(widget), tag("span", "Ctrl-click or ⌘-click to add or drop one")])


def _slider(widget: Widget) -> Html:
    labels, place = list(widget.options.values()), list(widget.options).index(widget.value)
    stops = {"max": len(labels) - 1, "value": place, "data_labels": json.dumps(labels), "aria_valuetext": labels[place]}
    return _labelled(
        widget, _field("input", widget, type="range", **stops), tag("b", labels[place], aria_hidden="true")
    )


def _toggle(widget: Widget) -> Html:
    return _labelled(widget, _field("input", widget, type="checkbox", checked=_flag(widget.value)))


def _number(widget: Widget) -> Html:
    low, high, step = widget.bounds
    limits = {"min": low, "max": high, "step": step if isinstance(step, int) else "any"}
    return _labelled(widget, _field("input", widget, type="number", value=widget.value, **limits))


def _texts(widget: Widget) -> Html:
    boxes = (tag("input", value=text, aria_label=f"Name for {text}", data_control=widget.name) for text in widget.value)
    return tag("div", tag("span", widget.label), *boxes, role="group", aria_label=widget.label)


def _button(widget: Widget) -> Html:
    gesture = {"type": "control", "name": widget.name, "value": None}
    return button(widget.label, gesture, id=f"knn-control-{widget.name}", title=widget.help)


_RENDERERS: dict[str, Callable[[Widget], Html]] = {
    **dict.fromkeys(("list", "search"), _list),
    "several": _several,
    **dict.fromkeys(("segments", "pills"), _buttons),
    "slider": _slider,
    "toggle": _toggle,
    "number": _number,
    "texts": _texts,
    "button": _button,
}
