"""Controls as Streamlit's widgets. The scene is the truth, and only a widget's callback edits it."""

from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from knn_lab.data.room import NoRoom
from knn_lab.scene.scene import Scene
from knn_lab.visitor import controls
from knn_lab.visitor.control import Widget
from knn_lab.visitor.lab import Lab


def mirror(name: str, value: Any, on_change: Callable[[Any], None], options: object = None) -> dict[str, Any]:
    """The key and callback for a widget that is to show `value`.

    When anything else changes the value, the widget gets a new key. Under the old one, a late
    message from the browser could bring the old value back as if the user had chosen it.
    """
    known = st.session_state.setdefault("mirrors", {})
    number, offered = known.get(name, (0, options))
    if offered != options or st.session_state.get(f"{name}-{number}", value) != value:
        number += 1
    known[name], key = (number, options), f"{name}-{number}"

    def report() -> None:
        # Streamlit also calls this when the browser repeats the value of a widget that has since gone.
        if st.session_state[key] != value:
            on_change(st.session_state[key])

    return {"key": key, "on_change": report}


def show_groups(lab: Lab, *groups: str) -> None:
    for widget in controls.widgets(lab.scene, groups):
        render(widget, partial(lab.operate, widget.name))


def render(widget: Widget, on_change: Callable[[Any], None]) -> None:
    label, value, options = widget.label, widget.value, widget.options
    more: dict[str, Any] = {"help": widget.help, "disabled": widget.is_off}
    if widget.kind == "button":
        st.button(label, key=widget.name, on_click=on_change, args=(None,), **more)
        return
    if widget.kind == "texts":
        _texts(widget, on_change)
        return
    more |= mirror(widget.name, value, on_change, options)
    if options:
        more["format_func"] = options.__getitem__
    match widget.kind:
        case "list":
            st.selectbox(label, options, list(options).index(value), filter_mode=None, **more)
        case "search":
            st.selectbox(label, options, list(options).index(value), **more)
        case "segments":
            st.segmented_control(label, options, default=value, required=True, width="stretch", **more)
        case "slider":
            st.select_slider(label, options, value, **more)
        case "pills":
            st.pills(label, options, selection_mode="multi", default=value, wrap=True, **more)
        case "several":
            st.multiselect(label, options, value, **more)
        case "toggle":
            st.toggle(label, value, **more)
        case "number":
            low, high, step = widget.bounds
            st.number_input(label, low, high, value, step, "%g" if isinstance(step, float) else None, **more)


def _texts(widget: Widget, on_change: Callable[[Any], None]) -> None:
    def change_one(place: int, text: str) -> None:
        on_change([*widget.value[:place], text, *widget.value[place + 1 :]])

    for place, text in enumerate(widget.value):
        label, is_shown = (f"{widget.label}, {place + 1}", "collapsed") if place else (widget.label, "visible")
        mirrored = mirror(f"{widget.name} {place}", text, partial(change_one, place), text)
        st.text_input(label, text, label_visibility=is_shown, **mirrored)  # type: ignore[call-overload]


def confirm(lab: Lab, label: str, edit: Callable[[Scene], Scene], then: Callable[[], object] = lambda: None) -> None:
    """A dialog's main button. The dialog stays open, with what was typed, if the edit is refused."""
    if st.button(label, type="primary"):
        try:
            lab.apply(edit)
        except (ValueError, NoRoom) as error:
            problem(error)
        else:
            then()
            st.rerun()


def problem(error: Exception) -> None:
    """A message can quote the user's text, so it is never given to Markdown."""
    with st.container(key="problem"):
        st.text(str(error))
