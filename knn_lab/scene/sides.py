"""Which rows are held out for the test, and which are dropped to make a class rare.

Both follow from the scene's settings until the points are edited. From then on the scene lists
them, one bit for each row, so that no row changes sides because of what happens to another.
"""

from typing import NamedTuple

import numpy as np

from knn_lab.core import evaluation
from knn_lab.core.arrays import Array
from knn_lab.data.dataset import Dataset
from knn_lab.scene.scene import Scene


class Sides(NamedTuple):
    """The scene's fields that decide both."""

    test_share: float
    split_seed: int
    test_rows: bytes | None
    minority: int
    minority_share: float
    dropped_rows: bytes | None

    @classmethod
    def of(cls, scene: Scene) -> "Sides":
        return cls(*(getattr(scene, name) for name in cls._fields))

    def is_test(self, data: Dataset) -> Array:
        if self.test_rows is not None:
            return _unpacked(self.test_rows, len(data.y))
        if not self.test_share:
            return np.zeros(len(data.y), dtype=bool)
        return evaluation.split(data.y, self.test_share, bool(data.classes), self.split_seed)

    def is_dropped(self, data: Dataset) -> Array:
        if self.dropped_rows is not None:
            return _unpacked(self.dropped_rows, len(data.y))
        dropped = np.zeros(len(data.y), dtype=bool)
        if data.classes and self.minority_share < 1:
            members = np.flatnonzero(data.y == self.minority)
            dropped[members[round(len(members) * self.minority_share) :]] = True
        return dropped


def is_dropped(scene: Scene) -> Array:
    return Sides.of(scene).is_dropped(scene.data)


def after_edit(scene: Scene, y: Array, sources: Array) -> dict[str, bytes | None]:
    """The scene's fields that keep each row on its side. `sources` are the rows' old places, or -1 if new."""
    fields: dict[str, bytes | None] = {"test_rows": None, "dropped_rows": None}
    if scene.minority_share < 1:  # A new point is never dropped: whoever draws it wants to see it.
        fields["dropped_rows"] = packed(np.append(is_dropped(scene), False)[sources])
    if scene.test_share:
        tested, is_new = np.append(Sides.of(scene).is_test(scene.data), False)[sources], sources < 0
        groups = y if scene.data.classes else np.zeros(len(y))
        for group in np.unique(groups[is_new]):
            old, new = (groups == group) & ~is_new, (groups == group) & is_new
            tested[new] = _dealt(new.sum(), scene.test_share, old.sum(), tested[old].sum())
        fields["test_rows"] = packed(tested)
    return fields


def _dealt(count: int, share: float, earlier: int, earlier_tests: int) -> Array:
    """Each of `count` new rows joins the test if its class would otherwise fall short of the share."""
    added = np.arange(count + 1)
    wanted = np.floor((earlier + added) * share + 0.499)
    return np.diff(wanted.clip(earlier_tests, earlier_tests + added)) > 0


def packed(flags: Array) -> bytes:
    return np.packbits(flags).tobytes()


def _unpacked(bits: bytes, count: int) -> Array:
    return np.unpackbits(np.frombuffer(bits, np.uint8), count=count).astype(bool)
