"""A scene as a lesson describes it: by what differs from another."""

from typing import Any

import msgspec
import numpy as np

from knn_lab.data.dataset import Bundled, Dataset, Own, build, labelled
from knn_lab.data.generators import Recipe
from knn_lab.scene import edits
from knn_lab.scene.scene import Number, Scene, change


def changed(scene: Scene, fields: dict[str, Any]) -> Scene:
    """`data` starts afresh, and `row` makes that row the query. All else is a field of the scene."""
    fields = dict(fields)
    if "data" in fields:
        scene = edits.scene_of(_data(fields.pop("data")))
    if "used" in fields or "axes" in fields:
        used, axes = (_checked(name, fields.pop(name, getattr(scene, name)), list[int]) for name in ("used", "axes"))
        scene = edits.choose_features(scene, tuple(used), tuple(axes))
    if "query" in fields:
        fields["hidden"] = None
    if "row" in fields:
        scene = edits.ask_row(scene, _checked("row", fields.pop("row"), int))
    return change(scene, **fields)


def _checked(name: str, value: Any, kind: Any) -> Any:
    try:
        return msgspec.convert(value, kind)
    except msgspec.ValidationError as error:
        raise ValueError(f"Its {name} cannot be read: {error}") from None


def _data(described: Any) -> Dataset:
    """A bundled set's name, a recipe, or a list of [x, y, class]."""
    if isinstance(described, str):
        return build(_checked("data", {"name": described.lower().replace(" ", "_")}, Bundled))
    if isinstance(described, dict):
        return build(_checked("data", described, Recipe))
    points = _checked("data", described, list[tuple[Number, Number, str]])
    X, names = np.array([point[:2] for point in points]).reshape(-1, 2), [point[2] for point in points]
    blank = build(Recipe())
    if not set(names) <= set(blank.classes):
        return labelled(
            Own("The lesson's points", uploaded=False), X, np.array(names), list(blank.features), blank.target
        )
    return blank.with_points(X, np.array([blank.classes.index(name) for name in names]), np.full(len(X), -1))
