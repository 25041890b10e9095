"""The conversation with one browser: numbered gestures come in, and the parts that changed go out.

A connection can drop at any moment. So the browser resends each gesture until it is acknowledged,
and only numbers above the last acknowledged are applied. Frames are numbered too, and the browser
says which it has seen.
"""

import logging
import secrets
from time import perf_counter
from typing import Any

import msgspec
import numpy as np
from msgspec import Struct

from knn_lab.data import room
from knn_lab.data.room import NoRoom
from knn_lab.figures.markup import button, join, tag
from knn_lab.figures.records import Focus
from knn_lab.figures.style import Screen
from knn_lab.handouts.figure import PAPERS, Wish, composing
from knn_lab.scene import saved
from knn_lab.scene.scene import Scene
from knn_lab.study.jobs import Slices, as_job, seconds_for
from knn_lab.study.memo import Memo, Unready
from knn_lab.views import picture
from knn_lab.visitor import controls, editor, weight
from knn_lab.visitor.banner import banner
from knn_lab.visitor.forms import form
from knn_lab.visitor.gestures import AnyGesture, Rest
from knn_lab.visitor.lab import Lab, Stage
from knn_lab.visitor.panel import Panel
from knn_lab.visitor.parts import Parts
from knn_lab.visitor.storage import Deferred, Storage
from knn_lab.visitor.turns import pause_after

_LOG = logging.getLogger(__name__)

LONGEST_PAUSE = 2  # seconds
DEFERRED = (
    "The server is too short of memory to open your last work just now. It is safe in this browser: "
    "reload in a few minutes, or carry on and find it later in Recent work."
)


class Batch(Struct):
    session: str
    seen: int  # the last frame that the browser has
    screen: Screen
    gestures: list[tuple[int, Any]]
    focus: Focus = Focus()
    wish: Wish | None = None  # while a figure is being saved
    has_panel: bool = False  # whether its host has no sidebar of its own
    stored: str | None = None  # with the first batch: the tab's work, as the browser has it
    held: list[str] = []  # and the fingerprints of its data

    @property
    def brings_data(self) -> bool:
        """Whether it has a saved form to read, which can be of any size."""
        return bool(self.stored) or any(_is_a(report, "visit", "open", "keep") for _, report in self.gestures)


def _is_a(report: Any, *types: str) -> bool:
    return isinstance(report, dict) and report.get("type") in types


class Channel:
    def __init__(self, lab: Lab) -> None:
        self.lab, self.session, self.screen = lab, secrets.token_hex(8), Screen()
        self._storage: Storage | None = None  # until the browser has said what it holds
        self._acknowledged = self._serial = 0
        self._focus = Focus()
        self._wish: Wish | None = None
        self._parts, self._panel, self._has_panel = Parts(), Panel(), False
        self._updates: dict[int, dict[str, Any]] = {}  # for the browser's storage, by frame, until seen
        self._drawn: list[Stage] = []  # the last two that differ in their scene
        self._deferred: Deferred | None = None
        self._is_resting = self._sets_aside = False

    @property
    def is_large(self) -> bool:
        """Whether the next gesture or frame has much data to go through."""
        scenes = [self.lab.scene, *(self._storage.unsent if self._storage else ())]
        return any(map(weight.is_large, scenes))

    @property
    def has_begun(self) -> bool:
        """Whether the browser has brought its stored work. Until then, the lab holds only the opening scene."""
        return self._storage is not None

    @property
    def is_writing(self) -> bool:
        return bool(self._storage and self._storage.is_writing)

    @property
    def has_slice_due(self) -> bool:
        """Whether the next frame goes on with unfinished work."""
        return self._is_resting and self.lab.memo.progress < 1

    def receive(self, batch: Batch) -> None:
        if batch.session != self.session:
            return
        with self.lab.lock:
            if self._storage is None:
                self._restore(batch)
            self.screen, self._focus, self._wish = batch.screen, batch.focus, batch.wish
            self._has_panel = batch.has_panel
            self._updates = {serial: update for serial, update in self._updates.items() if serial > batch.seen}
            for number, report in batch.gestures:
                if number > self._acknowledged:
                    self._acknowledged = number
                    self._apply(report)

    def _restore(self, batch: Batch) -> None:
        try:
            if batch.stored:
                self.lab.restore(saved.read(batch.stored))
        except NoRoom:
            self._defer(batch)
        except Exception as error:
            self._sets_aside = True
            self.lab.message = f"Your last work could not be opened, and is set aside in Recent work. {_why(error)}"
        if self._deferred is None:
            self._storage = Storage(self.lab, batch.held)

    def _defer(self, batch: Batch) -> None:
        """Edits that came with the stored work are meant for it, so they wait with it. A link is still opened."""
        self.lab.message, self._storage = DEFERRED, Storage(self.lab)
        up_to = min((number for number, _ in batch.gestures), default=1) - 1
        self._deferred = Deferred(self.lab.work, batch.stored or "", batch.held, up_to)
        for number, report in batch.gestures:
            self._acknowledged = number
            if _is_a(report, "visit"):
                self._apply(report)

    def _apply(self, report: Any) -> None:
        try:
            gesture = msgspec.convert(report, AnyGesture)
            gesture.apply(self.lab)
            self._is_resting = type(gesture) is Rest
        except msgspec.ValidationError:
            self.lab.message = "That is out of the lab's reach, so nothing was changed."
        except Exception as error:
            self.lab.message = _why(error)

    def frame(self, since: int, may_work: bool = True) -> dict[str, Any] | None:
        """All that has changed after the frame numbered `since`, or None before the first batch."""
        with self.lab.lock:
            return self._frame(since, self._storage, may_work) if self._storage else None

    def work(self) -> None:
        """A slice of unfinished work, for a host that has put it off with `may_work`."""
        with self.lab.lock:
            try:
                self.lab.memo.work()
            except Exception:
                self._give_up_scene()

    def _frame(self, since: int, storage: Storage, may_work: bool) -> dict[str, Any]:
        lab, is_resting, self._is_resting = self.lab, self._is_resting, False
        started = perf_counter()
        self._serial += 1
        dismiss = button("Dismiss", {"type": "press", "button": "dismiss"})
        may_show = bool(self._deferred) or storage.write_ahead()
        parts = (self._picture(is_resting and may_work) if may_show else self._last_picture) | {
            "html:message": join([tag("span", lab.message), dismiss]) if lab.message else "",
            "history": {"undo": bool(lab.undoable.past), "redo": bool(lab.undoable.future)},
            "recent_work_requests": lab.recent_work_requests,
            "class_requests": lab.class_requests,
        }
        parts |= editor.parts(lab.in_editor) if lab.is_editing else {"editor": None}
        parts |= self._panel.parts(lab) if self._has_panel else {}
        self._parts.update(parts, self._serial)
        if update := self._update(storage, is_resting):
            self._updates[self._serial] = update
        if not parts.get("is_outdated"):
            room.settle(lab)
        progress = 0.0 if parts.get("is_outdated") else min(lab.memo.progress, 0.99 if self.is_writing else 1)
        return {
            "session": self.session,
            "serial": self._serial,
            "acknowledged": self._acknowledged,
            "updates": [update for serial, update in self._updates.items() if serial > since],
            "is_stored": not storage.is_behind,
            "progress": progress,
            "pending": progress < 1 or (storage.is_behind and not self._deferred),
            "pause": min(pause_after(self.session, perf_counter() - started), LONGEST_PAUSE),
            "parts": self._parts.since(since),
        }

    def _update(self, storage: Storage, is_resting: bool) -> dict[str, Any] | None:
        """What the browser is to store now, if anything."""
        if self._deferred and self.lab.work == self._deferred.stand_in:
            return self._deferred.update()
        if self._deferred:  # The visitor has carried on, so the earlier work moves to Recent work first.
            self._deferred, self._sets_aside = None, True
        if not (storage.is_behind or storage.is_writing) or (storage.should_wait and not is_resting):
            return None
        if (update := storage.update()) is None:
            return None
        sets_aside, self._sets_aside = self._sets_aside, False
        return update | {"up_to": self._acknowledged, "set_aside": sets_aside}

    @property
    def _last_picture(self) -> dict[str, Any]:
        return self._parts.since(0) | {"is_outdated": True}

    def _picture(self, is_resting: bool) -> dict[str, Any]:
        lab = self.lab
        while True:
            try:
                with lab.memo.frame(seconds_for(lab.scene)):
                    if is_resting:
                        lab.memo.work()
                    parts = picture(lab.study, self.screen, self._focus)
                    parts |= banner(lab, self.screen)
                    parts["figure"] = self._wish and lab.memo.job(_figure, lab.scene, self._wish)
                parts["html:controls"] = form(controls.widgets(lab.scene, lab.page.controls if lab.page else ()))
                break
            except Unready:
                return self._last_picture
            except Exception:
                self._give_up_scene()
                is_resting = False
        earlier = [stage for stage in self._drawn if stage.history.scene != lab.scene]
        self._drawn = [*earlier[-1:], lab.stage.copy()]
        return parts

    def _give_up_scene(self) -> None:
        """A scene that cannot be drawn gives way to the last that could, so that controls and map still agree."""
        lab = self.lab
        self._drawn = [stage for stage in self._drawn if stage.history.scene != lab.scene]
        if not self._drawn and lab.scene == lab.setup.scene:
            raise  # the error that is being handled
        _LOG.exception("Could not draw the scene")
        lab.memo = Memo()
        lab.go_to(self._drawn[-1] if self._drawn else lab.first_stage)
        lab.message = "That could not be drawn, so the lab has gone back. What you made is in Recent work."


def _figure(scene: Scene, wish: Wish) -> Slices[dict[str, Any] | None]:
    """A fault in it must not cost the scene, as one in the picture does."""
    try:
        for progress, figure in as_job(composing(scene, wish)):
            yield progress, figure and figure | {"scale": PAPERS[wish.size].scale}
    except Exception as error:
        yield 1.0, {"problem": f"This figure could not be made. {_why(error)}"}


def encoded(frame: dict[str, Any]) -> str:
    return msgspec.json.encode(frame, enc_hook=_plain).decode()


def _plain(value: Any) -> Any:
    """Html and NumPy's numbers, as the types that they stand for."""
    return value.item() if isinstance(value, np.generic) else "".join(value)


def _why(error: Exception) -> str:
    """A ValueError or NoRoom is written for the user. Anything else is a fault of the lab's, and goes to the log."""
    if isinstance(error, ValueError | NoRoom):
        return str(error).rstrip(".") + "."
    _LOG.error("The lab failed", exc_info=error)
    return "The cause is a fault in the lab."
