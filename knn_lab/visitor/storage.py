"""What the browser is told to store: its tab's own work, and the pieces for Recent work.

A form travels as its head and its data's fingerprints. The browser holds the data of its tab's
latest form, so only other data is sent along.
"""

from collections.abc import Iterable
from typing import Any

from knn_lab.core import clock
from knn_lab.data.bundled import BUNDLED
from knn_lab.data.dataset import Bundled, Dataset, Own
from knn_lab.figures.thumbnail import thumbnail
from knn_lab.figures.words import counted
from knn_lab.scene import saved, sources
from knn_lab.scene.lesson import Lesson
from knn_lab.scene.scene import Scene
from knn_lab.scene.work import Work
from knn_lab.study.jobs import Job, as_job
from knn_lab.visitor.keeper import Version, has_drawn_digit, key_of, pieces_of
from knn_lab.visitor.lab import Lab

DURING_A_DRAG = 0.5  # seconds between updates. The browser holds the gestures meanwhile.
WRITING = 0.05  # seconds in one frame
AT_ONCE = 20_000  # New data with more numbers than this waits until the hand rests.


class Storage:
    def __init__(self, lab: Lab, held: Iterable[str] = ()) -> None:
        """`held` are the fingerprints of the data that the lab was restored from."""
        self._lab, self._held = lab, set(held)
        self._stored = lab.work
        self._is_told = False
        self._stroke: int | None = None  # the one that was under way at the last update
        self._told_at = 0.0
        self._writing: dict[str, Job[str | None]] = {}  # by fingerprint

    @property
    def is_behind(self) -> bool:
        keeper = self._lab.keeper
        return not self._is_told or bool(keeper.waiting or keeper.taken_over) or self._lab.work != self._stored

    @property
    def is_writing(self) -> bool:
        return bool(self._writing)

    @property
    def should_wait(self) -> bool:
        """A drag has only just been stored, or large data is being edited and would be written out for every stroke."""
        stroke = self._lab.history.stroke
        if stroke is not None and stroke == self._stroke and clock.now() < self._told_at + DURING_A_DRAG:
            return True
        return self._is_only_edited and sources.numbers_in(self._new_data) > AT_ONCE

    @property
    def _new_data(self) -> list[Dataset]:
        old = saved.datasets_in(self._stored)
        return [data for data in saved.datasets_in(self._lab.work) if data not in old]

    @property
    def _is_only_edited(self) -> bool:
        old = saved.datasets_in(self._stored)
        return all(any(data.origin is earlier.origin for earlier in old) for data in self._new_data)

    def write_ahead(self) -> bool:
        """Whether the picture may be shown. A reload replays edits, but would lose an upload that is not yet stored."""
        return self._is_only_edited or (not self.is_writing and self._texts() is not None)

    @property
    def unsent(self) -> list[Scene]:
        """The scenes, on show or not, whose data the next update has to write out."""
        forms = [self._lab.work, *(version.piece for version in self._lab.keeper.waiting)]
        stored = saved.datasets_in(self._stored)
        return [scene for form in forms for scene in form.scenes if scene.data not in stored]

    def update(self) -> dict[str, Any] | None:
        """All that the browser's copy lacks, or None while large data is still being written out."""
        work, keeper = self._lab.work, self._lab.keeper
        versions = keeper.waiting
        if (data := self._texts()) is None:
            return None
        pieces = [_record(version) for version in versions]
        tab = _form(work) | {"pieces": [key_of(piece) for piece in pieces_of(work)]}
        update = {"tab": tab, "is_change": work != self._stored, "pieces": pieces, "data": data}
        update["taken_over"], keeper.taken_over, keeper.waiting = keeper.taken_over, [], []
        self._stored, self._held, self._is_told = work, set(tab["data"]), True
        self._stroke, self._told_at, self._writing = self._lab.history.stroke, clock.now(), {}
        return update

    def _texts(self) -> dict[str, Any] | None:
        """Of the data that the browser lacks. Each call writes a little more."""
        forms = [self._lab.work, *(version.piece for version in self._lab.keeper.waiting)]
        named = {sources.fingerprint(data): data for form in forms for data in saved.datasets_in(form)}
        datasets = {key: data for key, data in named.items() if key not in self._held}
        earlier, self._writing = self._writing, {}
        with clock.deadline(WRITING):
            for key, data in datasets.items():
                if key in earlier:
                    earlier[key].advance()
                self._writing[key] = earlier.get(key) or Job(as_job(sources.writing(data)))
        if any(job.progress < 1 for job in self._writing.values()):
            return None
        return {key: job.result for key, job in self._writing.items()}


class Deferred:
    """Stored work that there was no room to open. The browser keeps it as the tab's own, to offer again."""

    def __init__(self, stand_in: Work, stored: str, held: list[str], up_to: int) -> None:
        self.stand_in = stand_in  # what is on show meanwhile
        tab = {"head": saved.head_of(stored), "data": held}
        nothing_new = {"is_change": False, "pieces": [], "data": {}, "taken_over": [], "set_aside": False}
        # Format 1 has no fingerprints to repeat, and is whole in Recent work already.
        self._update = {"tab": tab, "up_to": up_to} | nothing_new if held else None

    def update(self) -> dict[str, Any] | None:
        """Once, the form that the browser has. Work that got no answer would be set aside at its third try."""
        update, self._update = self._update, None
        return update


def _form(work: Work) -> dict[str, Any]:
    return {"head": saved.write_head(work), "data": [sources.fingerprint(data) for data in saved.datasets_in(work)]}


def _record(version: Version) -> dict[str, Any]:
    piece = version.piece
    name, detail = _described(piece)
    return _form(piece) | {
        "key": key_of(piece),
        "replaces": version.earlier and key_of(version.earlier),
        "name": name,
        "detail": detail,
        "picture": thumbnail(piece.scene),
        "is_lesson": bool(piece.lesson),
        "has_left": version.has_left,
    }


def _described(piece: Work) -> tuple[str, str]:
    if isinstance(piece.lesson, Lesson):
        return piece.lesson.title or "Lesson", f"Lesson, {counted(len(piece.lesson.steps), 'step')}"
    data = piece.scene.data
    if has_drawn_digit(piece.scene):
        return "Drawn digit", "8 × 8 pixels"
    name = "Drawing"
    if isinstance(data.origin, Own):
        name = data.origin.title
    elif isinstance(data.origin, Bundled):
        name = f"{BUNDLED[data.origin.name].title}, edited"
    return name, counted(len(data.y), "point")
