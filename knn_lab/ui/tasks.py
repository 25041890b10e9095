"""Heavy work in the page: it takes turns with other visitors' work, and shows how far it is."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from time import monotonic
from typing import Any, NamedTuple

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from knn_lab.data.room import NoRoom
from knn_lab.ui import lanes, memory
from knn_lab.ui.widgets import problem

SHOW_EVERY = 0.2  # seconds. Quicker work shows no bar at all.


@contextmanager
def working(is_heavy: bool = True) -> Iterator[None]:
    """Wait for no lab's lock in here: see `lanes.turns`."""
    place, shown = st.empty(), monotonic()

    def show(stage: str, share: float) -> None:
        nonlocal shown
        if monotonic() - shown >= SHOW_EVERY:
            place.progress(min(share, 1.0), stage)
            shown = monotonic()

    try:
        with lanes.turns(show) if is_heavy else nullcontext():
            yield
    finally:
        place.empty()


class Export(NamedTuple):
    label: str
    name: str
    content: Callable[[], bytes]
    is_heavy: bool
    is_off: bool = False

    def button(self) -> bool:
        """A light file is saved at once. For a heavy one, this says whether it is time to `prepare`."""
        if self.is_heavy:
            return st.button(self.label, disabled=self.is_off)
        st.download_button(self.label, self.content, self.name, on_click="ignore", disabled=self.is_off)
        return False

    def prepare(self) -> None:
        """Streamlit's download button can show neither progress nor a refusal, so it comes afterwards."""
        try:
            with working():
                content = self.content()
        except NoRoom as error:
            problem(error)
        else:
            label = f"Save {self.name} ({max(len(content) / 1e6, 0.1):,.1f} MB)"
            st.download_button(label, content, self.name, on_click="ignore", type="primary")


def uploader(label: str, largest: int, **options: Any) -> UploadedFile | None:
    """`largest` is in bytes."""
    file = st.file_uploader(label, max_upload_size=largest // 10**6, **options)
    is_short = not file and not memory.has_room_to_receive(largest)
    with st.container():  # Always there, so that what follows keeps its place.
        if is_short:
            st.caption("The server is short of memory. If it turns a large file away (status 503), try again later.")
    return file
