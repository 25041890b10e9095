"""Pure edits: each takes a scene and returns the next. Places are in the data's own units."""

from functools import cache

import numpy as np

from knn_lab.core.arrays import Array
from knn_lab.core.metrics import METRICS
from knn_lab.data.bundled import BUNDLED
from knn_lab.data.dataset import Bundled, Dataset, Own, build
from knn_lab.data.generators import Recipe
from knn_lab.scene import sides, starts
from knn_lab.scene.scene import MAX_NAME, Box, Scene, change, metrics_for

Place = tuple[float, float]
HOME: Box = (-5.0, 5.0, -5.0, 5.0)
_KEPT_ON_LOADING = (
    *("p", "weights", "ties", "lens", "step", "k_aside", "regions", "mark_ties", "conceal", "hide_query"),
    *("grid", "labels", "curves", "folds", "as_error", "inverse_k", "scores"),
)


@cache
def opening_scene() -> Scene:
    return scene_of(build(Recipe()))


def scene_of(data: Dataset) -> Scene:
    """New data, with the settings that suit it."""
    used = tuple(range(len(data.features)))
    axes = BUNDLED[data.origin.name].axes if isinstance(data.origin, Bundled) else used[:2]
    is_drawn, is_discrete = isinstance(data.origin, Recipe), bool(data.categories) or data.ink == 1
    query = (-0.3, -0.6)[: len(used)] if is_drawn else starts.middle_record(data)
    starts_on_a_row = is_discrete or data.ink
    shares_a_unit = isinstance(data.origin, Own) and starts.has_similar_spreads(data)
    return Scene(
        data=data,
        query=tuple(data.X[0].tolist()) if starts_on_a_row else query,
        hidden=0 if starts_on_a_row else None,
        view=_home(data, axes),
        used=used,
        axes=axes,
        metric=next(name for name, metric in METRICS.items() if metric.is_categorical == is_discrete),
        # Pixels share one unit, and standardising them would blow up the ones that are hardly ever inked.
        scale="none" if is_drawn or starts_on_a_row or shares_a_unit else "standard",
        equal_axes=shares_a_unit,
    )


def load(scene: Scene, data: Dataset) -> Scene:
    """Other data. A new sample of the same kind changes nothing else; otherwise the settings stay that still suit."""
    old = scene.data
    if isinstance(old.origin, Recipe) and isinstance(data.origin, Recipe) and same_frame(old, data):
        keeps_zoom = scene.view != _home(old, scene.axes) and old.origin.shape == data.origin.shape
        view = scene.view if keeps_zoom else _home(data, scene.axes)
        return change(scene, data=data, view=view, hidden=None, show_test=False)
    fresh, kept = scene_of(data), {name: getattr(scene, name) for name in _KEPT_ON_LOADING}
    kept["k"] = scene.k if scene.k * 2 < len(data.X) else min(3, len(data.X))
    kept["truth"] = scene.truth and isinstance(data.origin, Recipe)
    if scene.distance.is_categorical == fresh.distance.is_categorical:
        kept["metric"] = scene.metric
    if scene.pinned and scene.pinned.metric in metrics_for(data):
        kept["pinned"] = scene.pinned
    return change(fresh, **kept)


def same_frame(one: Dataset, other: Dataset) -> bool:
    names = [(type(data.origin), data.features, data.target) for data in (one, other)]
    return names[0] == names[1]


def plotted(data: Dataset, axes: tuple[int, ...]) -> Array:
    """Each point's place on the map. With one feature, its height is its target."""
    return data.X[:, axes] if len(axes) == 2 else np.column_stack([data.X[:, axes[0]], data.y])


def _home(data: Dataset, axes: tuple[int, ...]) -> Box:
    """Generated data is framed in whole units around the origin, so that new samples seldom shift the axes."""
    if not isinstance(data.origin, Recipe):
        return _around(plotted(data, axes))
    wide, high = np.ceil(np.abs(plotted(data, axes)).max(axis=0, initial=4.5) + 0.1).tolist()
    return -wide, wide, -high, high


def _around(places: Array) -> Box:
    if not len(places):
        return HOME
    low, high = places.min(axis=0), places.max(axis=0)
    border = np.maximum(np.where(high > low, 0.08 * (high - low), 1), np.abs(low) * 2e-14 + 1e-99)
    (left, bottom), (right, top) = ((low - border).clip(-1e100).tolist(), (high + border).clip(max=1e100).tolist())
    return left, right, bottom, top


def fit_view(scene: Scene) -> Scene:
    """Around the points and the query."""
    places = plotted(scene.data, scene.axes)
    if len(places) and not scene.hide_query:
        query = places[0].copy()  # With one feature, it has no height of its own.
        query[: len(scene.axes)] = [scene.query[axis] for axis in scene.axes]
        places = np.vstack([places, query])
    return change(scene, view=_around(places))


def choose_features(scene: Scene, used: tuple[int, ...], axes: tuple[int, ...]) -> Scene:
    """The features that count, and as many of the wanted axes as are among them."""
    axes = tuple(dict.fromkeys(feature for feature in (*axes, *used) if feature in used))[:2]
    chosen = change(scene, used=sorted(used), axes=axes)
    return chosen if axes == scene.axes else fit_view(chosen)


def with_points(scene: Scene, X: Array, y: Array, sources: Array | None = None) -> Scene:
    """Other points. `sources` gives each one's place among the old, or -1 if it is new.

    Without it, the old points keep their places and any further ones are new.
    """
    if sources is None:
        sources = np.where(np.arange(len(y)) < len(scene.data.y), np.arange(len(y)), -1)
    data = scene.data.with_points(X, y, sources)
    allowed = metrics_for(data)
    return change(
        scene,
        data=data,
        hidden=None,
        metric=scene.metric if scene.metric in allowed else allowed[0],
        pinned=scene.pinned if scene.pinned and scene.pinned.metric in allowed else None,
        **sides.after_edit(scene, data.y, sources),
    )


def add(scene: Scene, places: Array, target: float) -> Scene:
    """Points at these places, in the slice through the query. With one feature, height is the value."""
    data = scene.data
    X = np.tile(scene.query, (len(places), 1))
    X[:, scene.axes] = places[:, : len(scene.axes)]
    y = places[:, 1] if len(scene.axes) == 1 and not data.classes else np.full(len(places), target)
    return with_points(scene, np.vstack([data.X, X]), np.append(data.y, y))


def move(scene: Scene, row: int, place: Place) -> Scene:
    X, y = scene.data.X.copy(), scene.data.y
    X[row, scene.axes] = place[: len(scene.axes)]
    if len(scene.axes) == 1 and not scene.data.classes:
        y = np.where(np.arange(len(y)) == row, place[1], y)
    return with_points(scene, X, y)


def within(scene: Scene, place: Place, reach: Place) -> Array:
    """The rows that can be seen inside the ellipse around a place, nearest first."""
    apart = np.hypot(*((plotted(scene.data, scene.axes) - place) / reach).T)
    rows = np.flatnonzero((apart <= 1) & ~sides.is_dropped(scene))
    return rows[np.argsort(apart[rows], kind="stable")]


def erase(scene: Scene, rows: Array) -> Scene:
    if not len(rows):
        return scene
    rest = np.delete(np.arange(len(scene.data.y)), rows)
    return with_points(scene, scene.data.X[rest], scene.data.y[rest], rest)


def relabel(scene: Scene, rows: Array, target: float) -> Scene:
    y = scene.data.y.astype(float)
    y[rows] = target
    return scene if (y == scene.data.y).all() else with_points(scene, scene.data.X, y)


def clear(scene: Scene) -> Scene:
    """Wipe the digit if one is being drawn, and otherwise every point."""
    if scene.board == "image":
        return change(scene, query=[0.0] * len(scene.query), hidden=None)
    return erase(scene, np.arange(len(scene.data.X)))


def set_query(scene: Scene, values: dict[int, float]) -> Scene:
    return change(scene, query=[values.get(i, old) for i, old in enumerate(scene.query)], hidden=None)


def rename_classes(scene: Scene, names: dict[int, str]) -> Scene:
    """An empty name brings the data's own back."""
    own = change(scene, renamed=()).classes
    renamed = [" ".join(names.get(label, name).split()) for label, name in enumerate(scene.classes)]
    if max(map(len, names.values()), default=0) > MAX_NAME:
        raise ValueError(f"A class's name can have up to {MAX_NAME} characters.")
    renamed = ["" if new == old else new for new, old in zip(renamed, own, strict=True)]
    scene = change(scene, renamed=renamed if any(renamed) else ())
    if len(set(scene.classes)) < len(set(own)):
        raise ValueError("Two classes cannot have the same name.")
    return scene


def ask_row(scene: Scene, row: int) -> Scene:
    """Make a row the query. It is hidden from its own vote, as in leave-one-out."""
    if not 0 <= row < len(scene.data.X):
        raise ValueError(f"There is no row {row + 1}.")
    return change(scene, query=scene.data.X[row].tolist(), hidden=row)


def ask_row_numbered(scene: Scene, number: int) -> Scene:
    """As `ask_row`, by the number that the page shows."""
    places = np.flatnonzero(scene.data.rows == number)
    if not len(places):
        raise ValueError(f"There is no row {number:,} among the points.")
    return ask_row(scene, int(places[0]))


def paint(scene: Scene, place: Place, rubbing: bool) -> Scene:
    """A dab of the pen on the 8 x 8 query, at a place in 0..1. Drawing over a data row starts afresh."""
    image = np.reshape(scene.query, (8, 8)) * (rubbing or scene.hidden is None)
    down, across = np.indices((8, 8)) + 0.5
    cover = np.clip(1.75 - 1.5 * np.hypot(across - 8 * place[0], down - 8 * place[1]), 0, 1)
    dab = np.round(cover * scene.data.ink)
    image = np.minimum(image, scene.data.ink - dab) if rubbing else np.maximum(image, dab)
    return change(scene, query=image.ravel().tolist(), hidden=None)
