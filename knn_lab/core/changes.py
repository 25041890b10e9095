"""Which part of a map an edit can have changed."""

import numpy as np

from knn_lab.core.arrays import Array
from knn_lab.core.models import KNN

MOST_CHANGES = 8
BLOCKS = 20  # along each side


def changed_points(old: KNN, new: KNN) -> Array | None:
    """The places where a point has come, gone or got another target. None if the models differ in more than a few."""
    if not _vote_alike(old, new) or abs(len(old.points) - len(new.points)) > MOST_CHANGES:
        return None
    one, other = (np.column_stack([model.points, model.decode(model.targets)]) for model in (old, new))
    shared = min(len(one), len(other))
    # Rows keep their order, which settles ties, so the two differ in one stretch.
    start = int(np.append((one[:shared] != other[:shared]).any(axis=1), True).argmax())
    rest = shared - start
    end = int(np.append((one[::-1][:rest] != other[::-1][:rest]).any(axis=1), True).argmax())
    changed = np.vstack([one[start : len(one) - end], other[start : len(other) - end]])
    return changed[:, :-1] if len(changed) <= MOST_CHANGES else None


def _vote_alike(old: KNN, new: KNN) -> bool:
    """On two unscaled features, under a distance with the triangle inequality."""
    if type(old) is not type(new) or not old.points.shape[1] == new.points.shape[1] == 2:
        return False
    if repr(old) != repr(new) or new.scale != "none" or new.distance.power is None:
        return False
    return new.k < min(len(old.points), len(new.points)) and (new.weighting.is_equal or old.eps == new.eps)


def within_reach(model: KNN, points: Array, xs: Array, ys: Array) -> tuple[slice, slice]:
    """The rows and columns of a rising grid, outside which none of these points is as near as a cell's k-th."""
    edges = [np.linspace(0, len(side) - 1, BLOCKS + 1).astype(int) for side in (xs, ys)]
    corners = [side[ends] for side, ends in zip((xs, ys), edges, strict=True)]
    centres = np.stack(np.meshgrid(*((side[1:] + side[:-1]) / 2 for side in corners)), axis=-1).reshape(-1, 2)
    across = model.distance.measure(np.zeros(2), np.array([np.diff(side).max() for side in corners]))
    # Within a block, each distance is within half its width of the centre's.
    reach = (model.search.nearest(centres, model.k)[0][:, -1] + across) * 1.001 + 1e-15 * np.abs(centres).max()
    is_reached = (model.distance.measure(centres[:, None], points) <= reach[:, None]).any(axis=1)
    down, along = np.divmod(np.flatnonzero(is_reached), BLOCKS)
    if not len(down):
        return slice(0), slice(0)
    rows, columns = (slice(e[b.min()], e[b.max() + 1] + 1) for e, b in ((edges[1], down), (edges[0], along)))
    return rows, columns
