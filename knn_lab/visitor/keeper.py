"""The one rule that loses nothing: whatever a visitor made is kept before anything takes its place.

A *piece* is one thing that was made: a drawing, a table, a drawn digit or a lesson. The browser lists
pieces as Recent work, each under a key made from its content. An edit stores the new version in place
of the old. Anything else leaves the old one where it is.
"""

import hashlib
from typing import Literal, NamedTuple

from knn_lab import lessons
from knn_lab.scene import saved, sources
from knn_lab.scene.lesson import BLANK_LESSON, Lesson
from knn_lab.scene.scene import Scene
from knn_lab.scene.work import Work

Cause = Literal["edit", "undo", "replacement"]  # of a change. Redo counts as "undo".


class Version(NamedTuple):
    piece: Work
    earlier: Work | None  # the version that it stands in for: itself if it was opened, and none if it is new
    has_left: bool = False  # whether something has just taken its place


class Keeper:
    def __init__(self, work: Work) -> None:
        self._work = work
        self._fullest: Work | None = None  # the scene's piece at its largest, unless that is kept already
        self.waiting: list[Version] = []  # for the browser to store
        self.taken_over: list[str] = []  # the browser's keys of whole forms whose pieces are among those

    def follow(self, work: Work, cause: Cause) -> None:
        before, self._work = self._work, work
        old, new = scene_piece(before), scene_piece(work)
        is_same_place = before.page == work.page and (
            before.lesson == work.lesson or (before.is_editing and work.is_editing)
        )
        is_same_data = before.scene.data.origin is work.scene.data.origin  # Only edits hand an origin on.
        if old and new and cause != "replacement" and is_same_place and is_same_data:
            self._edit_scene(old, new)
        elif old != new:
            if old and cause == "undo" and self._fullest and _size(self._fullest) > _size(old):
                self._keep(self._fullest, old)  # The smaller versions were only Undo's way out of it.
                old = self._fullest
            self._replace(old, new, cause)
            self._fullest = new

        old, new = draft_piece(before), draft_piece(work)
        if old != new and old and new and cause != "replacement":
            self._keep(new, old)
        elif old != new:
            self._replace(old, new, cause)

    def keep(self, pieces: list[Work]) -> None:
        """For pieces that come from elsewhere, and may not be on show."""
        for piece in pieces:
            self._keep(piece, piece)

    def _edit_scene(self, old: Work, new: Work) -> None:
        """Wiping out half of the points or more is as good as replacing them."""
        if self._fullest and _size(new) * 2 <= _size(self._fullest):
            self._keep(self._fullest, old)
            self._replace(self._fullest, new, "edit")
            self._fullest = None
        elif old != new:
            self._keep(new, old)
            if _size(new) >= _size(self._fullest) if self._fullest else _size(new) > _size(old):
                self._fullest = new

    def _replace(self, old: Work | None, new: Work | None, cause: Cause) -> None:
        if old:  # It is stored already, unless another tab or the user has removed it since.
            self.waiting.append(Version(old, old, has_left=True))
        if new:
            self._keep(new, None if cause == "edit" else new)

    def _keep(self, piece: Work, earlier: Work | None) -> None:
        """Between two pictures a piece can go through many versions, of which only the last is sent."""
        for place in reversed(range(len(self.waiting))):
            if self.waiting[place].piece == earlier:
                earlier = self.waiting.pop(place).earlier
                break
        self.waiting.append(Version(piece, earlier))


def _size(piece: Work) -> int:
    return len(piece.scene.data.y)


def all_pieces_of(work: Work) -> list[Work]:
    """With the lesson being given, if that is not the one being written."""
    if isinstance(work.lesson, Lesson) and work.draft not in (work.lesson, BLANK_LESSON):
        return [*pieces_of(work), Work(work.lesson.pages[0].scene, work.lesson)]
    return pieces_of(work)


def pieces_of(work: Work) -> list[Work]:
    pieces = [scene_piece(work), work.before and scene_piece(Work(work.before)), draft_piece(work)]
    return [piece for piece in pieces if piece]


def scene_piece(work: Work) -> Work | None:
    """The scene, if the visitor had a hand in its points. A lesson's own points belong to it, until it is edited."""
    scene = work.scene
    given = None if work.lesson is None or work.is_editing else lessons.page_of(work.lesson, work.page).scene
    has_points = sources.is_listed(scene.data) and len(scene.data.y) > 0
    if has_points and not (given and _is_same_data(given, scene)):
        return Work(scene)
    if has_drawn_digit(scene) and not (given and given.query == scene.query):
        return Work(scene)
    return None


def _is_same_data(one: Scene, other: Scene) -> bool:
    return one.data is other.data or sources.fingerprint(one.data) == sources.fingerprint(other.data)


def has_drawn_digit(scene: Scene) -> bool:
    return bool(scene.data.ink) and scene.hidden is None and any(scene.query)


def draft_piece(work: Work) -> Work | None:
    return Work(work.draft.pages[0].scene, lesson=work.draft) if work.draft.steps else None


def key_of(piece: Work) -> str:
    """It does not change with the format's version, or an upgrade would list a piece twice."""
    form = saved.join(saved.write_head(piece, version=2), map(sources.fingerprint, saved.datasets_in(piece)))
    return hashlib.sha256(form.encode()).hexdigest()[:32]
