"""The conversation with one browser: numbered gestures come in, and the parts that changed go out.

Streamlit may drop or repeat a component's values. So the browser resends each gesture until it is
acknowledged, and only numbers above the last acknowledged are applied.
"""

import logging
import secrets
from collections.abc import Mapping
from time import perf_counter
from typing import Any

import msgspec
from msgspec import Struct

from knn_lab.figures.markup import button, join, tag
from knn_lab.figures.picture import picture
from knn_lab.figures.style import Screen
from knn_lab.scene import saved
from knn_lab.ui.banner import banner
from knn_lab.ui.gestures import AnyGesture, Rest
from knn_lab.ui.lab import Lab
from knn_lab.ui.turns import TURN, pause_after

SAVED_AT_ONCE = 20_000  # Data with more numbers than this is sent for storing only once the hand rests.


class Batch(Struct):
    session: str
    client: str
    seen: int  # the last frame that the browser has
    screen: Screen
    gestures: list[tuple[int, Any]]
    stored: str | None = None  # with a new client's first batch: what it had kept


class Channel:
    def __init__(self, lab: Lab, address: Mapping[str, str]) -> None:
        """`address` holds the parameters of the URL that was opened."""
        self.lab, self._address = lab, dict(address)
        self.session, self.client, self.screen = secrets.token_hex(8), "", Screen()
        self._acknowledged = self._seen = self._serial = self._stored_up_to = 0
        self._parts: dict[str, tuple[int, Any]] = {}  # each with the frame in which it last changed
        self._stored = lab.work
        self._stored_parts: dict[str, str] = {}
        self._stored_data: object = None
        self._is_resting = False

    def receive(self, message: object) -> None:
        try:
            batch = msgspec.convert(message, Batch)
        except msgspec.ValidationError:
            return
        if batch.session != self.session:
            return
        if batch.client != self.client:
            self._greet(batch)
        self._seen, self.screen = batch.seen, batch.screen
        for number, report in batch.gestures:
            if number > self._acknowledged:
                self._acknowledged = number
                with self.lab.attempt():
                    gesture = msgspec.convert(report, AnyGesture)
                    gesture.apply(self.lab)
                    self._is_resting = type(gesture) is Rest

    def _greet(self, batch: Batch) -> None:
        lab, address = self.lab, self._address
        self.client, self._acknowledged, self._stored_up_to, self._address = batch.client, 0, 0, {}
        with lab.attempt():
            if batch.stored:
                lab.restore(saved.read(batch.stored))
        self._stored = lab.work  # Until it changes, the browser's copy stays, even one that could not be read.
        with lab.attempt():
            if "scene" in address:
                lab.open(saved.read_link(address["scene"]))
            elif "lesson" in address:
                lab.give(int(address["lesson"][:9]) if address["lesson"].isdecimal() else 0)

    def frame(self) -> dict[str, Any]:
        with TURN:
            return self._frame()

    def _frame(self) -> dict[str, Any]:
        lab, is_resting, self._is_resting = self.lab, self._is_resting, False
        started = perf_counter()
        try:
            if is_resting:
                lab.memo.work()
            parts = picture(lab.study, self.screen) | {"html:lesson": banner(lab)}
        except Exception as error:  # The last picture stays up, so the class goes on and Undo still works.
            logging.getLogger(__name__).exception("Could not draw the scene")
            lab.memo.wanted.clear()
            cause = f": {error}" if isinstance(error, ValueError) else "."
            lab.message = f"That could not be drawn{cause} Undo goes back."
            parts = {name: value for name, (_, value) in self._parts.items()}
        is_stored = self._store(is_resting)
        dismiss = button("Dismiss", {"type": "press", "button": "dismiss"})
        parts |= self._stored_parts | {
            "html:message": join([tag("span", lab.message), dismiss]) if lab.message else "",
            "history": {"undo": bool(lab.history.past), "redo": bool(lab.history.future)},
        }
        self._serial += 1
        for name in parts.keys() | self._parts.keys():
            if name not in self._parts or self._parts[name][1] != parts.get(name):
                self._parts[name] = self._serial, parts.get(name)
        return {
            "session": self.session,
            "client": self.client,
            "serial": self._serial,
            "acknowledged": self._acknowledged,
            "stored": self._stored_up_to,
            "progress": lab.memo.progress,
            "pending": lab.memo.progress < 1 or not is_stored,
            "pause": min(pause_after(self.session, perf_counter() - started), 2),
            "parts": {name: value for name, (changed, value) in self._parts.items() if changed > self._seen},
        }

    def _store(self, is_resting: bool) -> bool:
        """Bring the browser's copy up to date, unless that must wait. Says whether it is."""
        work = self.lab.work
        if work != self._stored:
            head, datasets = saved.write_head(work)
            if datasets != self._stored_data:
                if not is_resting and saved.numbers_in(datasets) > SAVED_AT_ONCE:
                    return False
                try:
                    saved.check_size(datasets)
                except ValueError as error:
                    self.lab.message, self._stored = f"{error} A reload will not bring it back.", work
                    return True
                self._stored_parts["saved_tail"], self._stored_data = saved.write_tail(datasets), datasets
            self._stored_parts["saved_head"], self._stored = head, work
        self._stored_up_to = self._acknowledged
        return True
