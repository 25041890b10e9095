"""Where a visitor's two connections meet: Streamlit's for the sidebar, and the canvas's own."""

import threading
from collections.abc import Callable
from weakref import WeakValueDictionary

from knn_lab.ui import sidebar
from knn_lab.visitor.channel import Channel
from knn_lab.visitor.lab import Lab


class Visit:
    """It lasts while either connection holds it."""

    def __init__(self) -> None:
        self.lab = Lab()
        self.channel = Channel(self.lab)
        self.in_sidebar: object = None  # the outline that the sidebar last showed
        self.redraw: Callable[[], object] | None = None  # sends the canvas a frame
        self.on_frame: Callable[[], None] | None = None  # tells the class that follows it

    @property
    def is_sidebar_stale(self) -> bool:
        return self.in_sidebar != sidebar.outline(self.lab)


_lock = threading.Lock()
_visits: WeakValueDictionary[str, Visit] = WeakValueDictionary()


def visit_for(token: str) -> Visit:
    """A token is a secret that one page knows. After a restart, the first to name it starts the visit anew."""
    with _lock:
        visit = _visits[token] = _visits.get(token) or Visit()
        return visit


def count() -> int:
    return len(_visits)
