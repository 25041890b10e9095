"""Which rows are held out for the test, and which a starved class goes without.

Both follow from the scene's settings until the points are edited. From then on the scene lists
them, one bit for each row, so that no row changes sides because of what happens to another.
"""

import numpy as np

from knn_lab.core import evaluation
from knn_lab.core.steps import Array
from knn_lab.scene.scene import Scene


def is_test(scene: Scene) -> Array:
    y = scene.data.y
    if scene.test_rows is not None:
        return _unpacked(scene.test_rows, len(y))
    if not scene.test_share:
        return np.zeros(len(y), dtype=bool)
    return evaluation.split(y, scene.test_share, bool(scene.data.classes), scene.split_seed)


def is_starved(scene: Scene) -> Array:
    y = scene.data.y
    if scene.starved_rows is not None:
        return _unpacked(scene.starved_rows, len(y))
    starved = np.zeros(len(y), dtype=bool)
    if scene.data.classes and scene.starved_share < 1:
        members = np.flatnonzero(y == scene.starved)
        starved[members[round(len(members) * scene.starved_share) :]] = True
    return starved


def after_edit(scene: Scene, y: Array, sources: Array) -> dict[str, bytes | None]:
    """The scene's fields that keep each row on its side. `sources` are the rows' old places, or -1 if new."""
    fields: dict[str, bytes | None] = {"test_rows": None, "starved_rows": None}
    if scene.starved_share < 1:  # A new point is never starved: whoever draws it wants to see it.
        fields["starved_rows"] = packed(np.append(is_starved(scene), False)[sources])
    if scene.test_share:
        tested, is_new = np.append(is_test(scene), False)[sources], sources < 0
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
