"""The places on the map within a distance of the query, found from the metric's own function along rays."""

import numpy as np

from knn_lab.core.arrays import Array
from knn_lab.scene.scene import Box
from knn_lab.study.study import Study

TURNS = np.linspace(0, 2 * np.pi, 129)  # These include the corners of the square and the diamond.
BEYOND_VIEW = 3  # Where a ray that never leaves the ball ends, in reaches from the query to the view's far edge.
HALVINGS = 14
REFINEMENTS = 3


def ball(study: Study, radius: float, box: Box) -> Array:
    """A closed outline in the map's units. With one feature it is an upright band."""
    rays = _Rays(study, radius, box)
    if len(study.axes) == 1:
        left, right = rays.rim(np.array([np.pi, 0]))[0][:, 0]
        bottom, top = np.mean(box[2:]) + np.ptp(box[2:]) * np.array([-9, 9])
        return np.array([(left, bottom), (right, bottom), (right, top), (left, top), (left, bottom)])
    turns, (rim, is_norm) = TURNS, rays.rim(TURNS)
    for _ in range(0 if is_norm else REFINEMENTS):
        # Where the rim runs nearly along the rays, as a wedge's sides do, more rays are cast between them.
        gaps = np.flatnonzero(np.abs(np.diff(rim, axis=0) / rays.reach).max(axis=1) > BEYOND_VIEW / 10)
        more = np.linspace(turns[gaps], turns[gaps + 1], 8)[1:-1].ravel()
        turns, rim = np.append(turns, more), np.vstack([rim, rays.rim(more)[0]])
        turns, rim = np.sort(turns), rim[np.argsort(turns)]
    return rim


class _Rays:
    """From the query, in the map's plane. The distance is taken to rise along each."""

    def __init__(self, study: Study, radius: float, box: Box) -> None:
        self.model, self.radius, axes = study.model, radius, list(study.axes)
        scaler = self.model.scaler
        self.start, self.query, self.units = study.query[axes], scaler(study.query[None])[0], scaler.unit[axes]
        # What one scaled unit along each axis adds to the query, as the distance sees it.
        self.moves = np.equal.outer(axes, np.arange(len(self.query))) if scaler.mix is None else scaler.mix[axes]
        edges = np.reshape(box, (2, 2))[: len(axes)]
        self.reach = np.maximum(np.abs(edges - self.start[:, None]).max(axis=1), np.ptp(edges, axis=1))

    def rim(self, turns: Array) -> tuple[Array, bool]:
        """Where each ray leaves the ball, and whether the distance grows in proportion along them all."""
        rays = np.column_stack([np.cos(turns), np.sin(turns)])[:, : len(self.start)]
        moves = rays @ self.moves
        longest = BEYOND_VIEW / np.abs(rays * self.units / self.reach).max(axis=1)

        def distances(lengths: Array) -> Array:
            return self.model.distance.measure(self.query, self.query + lengths[:, None] * moves)

        at_the_end = distances(longest)
        is_norm = bool(at_the_end.all()) and np.allclose(distances(longest / 8) * 8, at_the_end, rtol=1e-6, atol=0)
        if is_norm:
            lengths = longest * (self.radius / at_the_end)
        else:
            lengths = np.zeros(len(turns))
            for step in longest * 0.5 ** np.arange(1, HALVINGS + 1)[:, None]:
                lengths += np.where(distances(lengths + step) <= self.radius, step, 0)
        return self.start + lengths[:, None] * rays * self.units, is_norm
