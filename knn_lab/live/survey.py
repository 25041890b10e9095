"""The class as data: each student sends one point, and the points make an ordinary scene."""

from collections import Counter
from typing import Annotated

import numpy as np
from msgspec import Meta, Struct

from knn_lab.data.dataset import Dataset, Own
from knn_lab.live.polls import MAX_DEVICES, Round
from knn_lab.scene import edits
from knn_lab.scene.scene import MAX_NAME, Number, Scene
from knn_lab.study.digits import EXACT, number

ORIGIN = Own("Our class", uploaded=False)
MAX_GROUPS = 8

Word = Annotated[str, Meta(max_length=MAX_NAME)]


class Feature(Struct, frozen=True):
    name: Word
    low: Number
    high: Number

    @property
    def span(self) -> str:
        return f"from {number(self.low, EXACT)} to {number(self.high, EXACT)}"


class Survey(Struct, forbid_unknown_fields=True):
    features: tuple[Feature, Feature]
    groups: Annotated[tuple[Word, ...], Meta(max_length=MAX_GROUPS)]
    points: Round = {}  # each device's two values and its group
    placed: Round = {}  # and what it has put in the scene. One that the lecturer removes there stays removed.
    is_open: bool = True

    def first_scene(self) -> Scene:
        """Raises ValueError, in words for the lecturer, if the survey cannot be held."""
        names = tuple(feature.name for feature in self.features)
        if not all(names) or names[0] == names[1]:
            raise ValueError("Give the two features different names.")
        if not 2 <= len(set(self.groups)) == len(self.groups) <= MAX_GROUPS:
            raise ValueError(f"Name 2 to {MAX_GROUPS} different groups, with commas between them.")
        if max(map(len, self.groups)) > MAX_NAME:
            raise ValueError(f"A group's name can have up to {MAX_NAME} characters.")
        if not all(feature.low < feature.high for feature in self.features):
            raise ValueError("Each feature's range must run from a lower number to a higher one.")
        ends = np.array([(feature.low, feature.high) for feature in self.features])
        left, right, bottom, top = (ends + np.ptp(ends, axis=1, keepdims=True) * [-0.05, 0.05]).ravel().tolist()
        data = Dataset(ORIGIN, np.empty((0, 2)), np.empty(0), names, "group", self.groups, edited=True)
        query, view = tuple(ends.mean(axis=1).tolist()), (left, right, bottom, top)
        return Scene(data=data, query=query, view=view, used=(0, 1), axes=(0, 1), k=3, scale="standard")

    def take(self, device: str, value: tuple[float, ...]) -> None:
        """Raises ValueError, in words for the student."""
        if not self.is_open and self.points.get(device) != value:
            raise ValueError("The points are all in.")
        if len(value) != 3 or value[2] not in range(len(self.groups)):
            raise ValueError("Please give both numbers, and choose a group.")
        for feature, one in zip(self.features, value, strict=False):
            if not feature.low <= one <= feature.high:
                raise ValueError(f"Could you check that? For “{feature.name}” we can take a number {feature.span}.")
        if device not in self.points and len(self.points) >= MAX_DEVICES:
            raise ValueError(f"There is room for {MAX_DEVICES:,} points.")
        self.points[device] = value

    def is_of(self, scene: Scene) -> bool:
        data = scene.data
        return (data.origin, data.features, data.classes) == (ORIGIN, tuple(f.name for f in self.features), self.groups)


def with_points(scene: Scene, points: Round, placed: Round) -> Scene:
    """A device's new point takes the place of its old one."""
    rows = [(*point, label) for point, label in zip(scene.data.X.tolist(), scene.data.y.tolist(), strict=True)]
    # After a restart, the scene can hold a point whose sender the server has not yet heard from again.
    unclaimed = Counter(rows) - Counter(placed.values())
    for device, point in points.items():
        old = placed.get(device)
        if old is None and unclaimed[point]:
            unclaimed[point] -= 1
        elif old != point and old in rows:
            rows[rows.index(old)] = point
        elif old != point:
            rows.append(point)
    table = np.reshape(rows, (-1, 3))
    return edits.with_points(scene, table[:, :2], table[:, 2])
