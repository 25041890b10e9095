"""What the controls offer for a scene, and the edits behind those that set more than one field."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from msgspec import structs

from knn_lab.data.bundled import BUNDLED
from knn_lab.data.dataset import Bundled, Own, build
from knn_lab.data.generators import SHAPES, Recipe, Values
from knn_lab.scene import edits
from knn_lab.scene.scene import Scene, change
from knn_lab.views import VIEWS

SOURCES = {
    name: f"{shape.title} ({shape.features}D regression)" if isinstance(shape, Values) else shape.title
    for name, shape in SHAPES.items()
} | {name: entry.title for name, entry in BUNDLED.items()}
ON_SHOW = "own"  # The entry for data that is no longer, or never was, one of the sources.


def has_classes(scene: Scene) -> bool:
    return bool(scene.data.classes)


def is_on_map(scene: Scene) -> bool:
    return scene.board == "map"


def is_generated(scene: Scene) -> bool:
    return isinstance(scene.data.origin, Recipe)


def titles_of(table: Mapping[str, Any], names: Iterable[str]) -> dict[str, str]:
    return {name: table[name].title for name in names}


def source_of(scene: Scene) -> str:
    origin = scene.data.origin
    if isinstance(origin, Own) or scene.data.edited:
        return ON_SHOW
    return origin.shape if isinstance(origin, Recipe) else origin.name


def sources(scene: Scene) -> dict[str, str]:
    origin = scene.data.origin
    if isinstance(origin, Own):
        return {ON_SHOW: origin.title} | SOURCES
    if scene.data.edited:  # Under an entry of its own, so that the original can be chosen again.
        return {ON_SHOW: f"{SOURCES[origin.shape if isinstance(origin, Recipe) else origin.name]}, edited"} | SOURCES
    return SOURCES


def choose_source(scene: Scene, name: str) -> Scene:
    if name in BUNDLED:
        return edits.load(scene, build(Bundled(name)))
    return adjust("shape", scene, name) if name in SHAPES else scene


def adjust(field: str, scene: Scene, value: Any) -> Scene:
    origin = scene.data.origin
    recipe = origin if isinstance(origin, Recipe) else Recipe()
    return edits.load(scene, build(structs.replace(recipe, **{field: value})))


def new_sample(scene: Scene, _: None) -> Scene:
    assert isinstance(scene.data.origin, Recipe)
    return adjust("seed", scene, (scene.data.origin.seed + 1) % 2**31)


def ask_any_row(scene: Scene, _: None) -> Scene:
    return edits.ask_row(scene, int(np.random.default_rng().integers(max(len(scene.data.X), 1))))


def plot(side: int, scene: Scene, feature: int) -> Scene:
    """Choosing the other axis's feature swaps the two."""
    axes = list(scene.axes[::-1] if feature == scene.axes[1 - side] else scene.axes)
    axes[side] = feature
    return edits.choose_features(scene, scene.used, tuple(axes))


def regions(scene: Scene) -> dict[str, str]:
    has_shares = scene.data.classes or scene.regions == "shares"
    return {"solid": "Solid"} | ({"shares": "Vote share"} if has_shares else {}) | {"hidden": "Hidden"}


def views(scene: Scene) -> dict[str, str]:
    """One that has no meaning for this data stays in the list, with the reason."""
    offered = {}
    for name, view in VIEWS.items():
        reason = view.why_not(scene).removeprefix("This view ").removesuffix(".")
        offered[name] = f"{view.title} ({reason})" if reason else view.title
    return offered | {scene.lens: offered.get(scene.lens, scene.lens)}


def look_inside(scene: Scene, name: str) -> Scene:
    """A view with a k of its own gives the earlier one back, unless k was changed meanwhile."""
    old, new = (VIEWS.get(one, VIEWS["none"]) for one in (scene.lens, name))
    k = scene.k_aside if scene.k_aside and scene.k == old.own_k else scene.k
    scene = change(scene, k=k, k_aside=0)
    if new.own_k and not new.why_not(scene):
        scene = change(scene, k=new.own_k, k_aside=k)
    return change(scene, lens=name, **new.opening(scene))


def classes_with_points(scene: Scene) -> dict[int, str]:
    counts = np.bincount(scene.data.y, minlength=len(scene.classes))
    return {label: name for label, name in enumerate(scene.classes) if counts[label] or label == scene.minority}
