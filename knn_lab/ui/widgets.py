"""Widgets that mirror the scene. The scene is the truth, and only a widget's callback edits it."""

from collections.abc import Callable, Mapping
from typing import Any

import streamlit as st

from knn_lab.scene.scene import Scene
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


def field(lab: Lab, name: str, options: object = None) -> dict[str, Any]:
    return mirror(name, getattr(lab.scene, name), lambda value: lab.set(**{name: value}), options)


def choice(label: str, options: Mapping[Any, str], value: Any, link: dict[str, Any], **more: Any) -> None:
    st.selectbox(label, options, list(options).index(value), options.__getitem__, **link, **more)


def select(lab: Lab, name: str, label: str, options: Mapping[Any, str], **more: Any) -> None:
    choice(label, options, getattr(lab.scene, name), field(lab, name, options), filter_mode=None, **more)


def segments(lab: Lab, name: str, label: str, options: Mapping[Any, str], **more: Any) -> None:
    shown = {"default": getattr(lab.scene, name), "format_func": options.__getitem__, "width": "stretch"}
    st.segmented_control(label, options, required=True, **shown, **field(lab, name), **more)


def toggle(lab: Lab, name: str, label: str, **more: Any) -> None:
    st.toggle(label, getattr(lab.scene, name), **field(lab, name), **more)


def stops(label: str, values: list[Any], value: Any, written: Callable[[Any], str], link: dict[str, Any]) -> None:
    """A slider over chosen values, and over any other that a link or a lesson has brought."""
    st.select_slider(label, sorted({*values, value}), value, written, **link)


def slider(lab: Lab, name: str, label: str, values: list[Any], written: Callable[[Any], str] = "{:g}".format) -> None:
    stops(label, values, getattr(lab.scene, name), written, field(lab, name))


def confirm(lab: Lab, label: str, edit: Callable[[Scene], Scene]) -> None:
    """A dialog's main button. The dialog stays open, with what was typed, if the edit is refused."""
    if st.button(label, type="primary"):
        try:
            lab.apply(edit)
        except ValueError as error:
            problem(error)
        else:
            st.rerun()


def problem(error: Exception) -> None:
    """A message can quote the user's text, so it is never given to Markdown."""
    with st.container(key="problem"):
        st.text(str(error))
