"""The one rule that loses nothing: whatever a visitor made is kept before anything takes its place.

A *piece* is one thing that was made: a drawing, a table, a drawn digit or a lesson. The browser lists
pieces as Recent work, each under a key made from its content. An edit stores the new version in place
of the old. Anything else leaves the old one where it is.
"""

import hashlib
from typing import NamedTuple

from knn_lab import lessons
from knn_lab.scene import edits, saved, sources
from knn_lab.scene.scene import Scene
from knn_lab.scene.work import BLANK_LESSON, Lesson, Work


class Version(NamedTuple):
    piece: Work
    earlier: Work | None  # the version that it stands in for: itself if it was opened, and none if it is new
    has_left: bool = False  # whether something has just taken its place


class Keeper:
    def __init__(self, work: Work) -> None:
        self._work = work
        self.waiting: list[Version] = []  # for the browser to store
        self.taken_over: list[str] = []  # the browser's keys of whole forms whose pieces are among those

    def follow(self, work: Work, is_edit: bool = True) -> None:
        """Note a change. Unless `is_edit`, the new work owes nothing to the old."""
        old, self._work = self._work, work
        is_same_place = (old.lesson, old.step) == (work.lesson, work.step)
        is_same_data = old.scene.data.origin is work.scene.data.origin  # Only edits hand an origin on.
        self._replace(scene_piece(old), scene_piece(work), is_edit, is_same_place and is_same_data)
        self._replace(draft_piece(old), draft_piece(work), is_edit, is_same=True)

    def keep_all(self, work: Work) -> None:
        """Keep each piece in work that comes from elsewhere, also those that will not be on show."""
        pieces = pieces_of(work)
        if isinstance(work.lesson, Lesson) and work.draft not in (work.lesson, BLANK_LESSON):
            pieces.append(Work(work.lesson.steps[0].scene, work.lesson))
        for piece in pieces:
            self._keep(piece, piece)

    def _replace(self, old: Work | None, new: Work | None, is_edit: bool, is_same: bool) -> None:
        if old == new:
            return
        if old and new and is_edit and is_same:
            self._keep(new, old)
            return
        if old:  # It is stored already, unless another tab or the user has removed it since.
            self.waiting.append(Version(old, old, has_left=True))
        if new:
            self._keep(new, None if is_edit else new)

    def _keep(self, piece: Work, earlier: Work | None) -> None:
        """Between two pictures a piece can go through many versions, of which only the last is sent."""
        for place in reversed(range(len(self.waiting))):
            if self.waiting[place].piece == earlier:
                earlier = self.waiting.pop(place).earlier
                break
        self.waiting.append(Version(piece, earlier))


def pieces_of(work: Work) -> list[Work]:
    pieces = [scene_piece(work), work.before and scene_piece(Work(work.before)), draft_piece(work)]
    return [piece for piece in pieces if piece]


def scene_piece(work: Work) -> Work | None:
    """The scene, if the visitor had a hand in its points. A lesson's own points belong to the lesson."""
    scene = work.scene
    given = None if work.lesson is None else lessons.step_of(work.lesson, work.step).scene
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
    if work.draft.steps:
        return Work(work.draft.steps[0].scene, lesson=work.draft, caption=work.caption)
    if work.caption:
        return Work(edits.opening_scene(), draft=work.draft, caption=work.caption)
    return None


def key_of(piece: Work) -> str:
    form = saved.join(saved.write_head(piece), map(sources.fingerprint, saved.datasets_in(piece)))
    return hashlib.sha256(form.encode()).hexdigest()[:32]
