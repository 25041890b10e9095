"""The dialog for typing bit strings."""

import streamlit as st

from knn_lab.data.dataset import BITS, Dataset, Own, from_bit_strings
from knn_lab.scene import edits
from knn_lab.scene.scene import Scene
from knn_lab.ui import tasks
from knn_lab.ui.widgets import confirm
from knn_lab.visitor.lab import Lab

SAMPLE = "10110010 A\n10110110 A\n10010010 A\n11110000 A\n01001101 B\n01101101 B\n01001111 B\n00001100 B"


@st.dialog("Bit strings")
def bit_strings(lab: Lab) -> None:
    # What is typed waits here until it is used, so closing the dialog loses nothing.
    def keep() -> None:
        st.session_state.unused_bits = st.session_state.bits

    def use(scene: Scene) -> Scene:
        with tasks.working():
            return edits.load(scene, from_bit_strings(text))

    typed = st.session_state.get("unused_bits") or _as_typed(lab.scene.data) or SAMPLE
    with st.container(key="typed-bits"):  # See streamlit.js.
        label = "One string and its label on each line"
        text = st.text_area(label, typed, height=240, max_chars=1_000_000, key="bits", on_change=keep)
    confirm(lab, "Use these strings", use, then=lambda: st.session_state.pop("unused_bits", None))


def _as_typed(data: Dataset) -> str:
    """The data's lines if it is typed bit strings, and otherwise nothing."""
    if not isinstance(data.origin, Own) or data.is_private or set(data.categories) != {BITS} or not data.classes:
        return ""
    strings = ("".join(BITS[int(bit)] for bit in row) for row in data.X.tolist())
    return "\n".join(f"{string} {data.classes[label]}" for string, label in zip(strings, data.y, strict=True))
