"""A fitted model as a scene, so that the page can draw it, and a link or a file can open it there."""

import math
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from knn_lab.core.arrays import Array
from knn_lab.core.inputs import UNSEEN, Features
from knn_lab.core.models import KNN, KNNClassifier
from knn_lab.data.dataset import BITS, Dataset, Own
from knn_lab.data.tables import MAX_ROWS
from knn_lab.scene import edits, saved
from knn_lab.scene.scene import Scene, change
from knn_lab.scene.work import Work

Categories = tuple[tuple[str, ...], ...]


def scene_of(model: KNN, query: Any = None) -> Scene:
    """It predicts as the model does. Its classes are in the order of `classes_`."""
    _check_model(model)
    features = model.features
    X, place = features.points, None if query is None else _one_query(features, query)
    categories: Categories = ()
    if model.distance.metric.is_categorical:
        X, place, categories = _as_categories(features, place, query)
    classes = _class_names(model.classes_) if isinstance(model, KNNClassifier) else ()
    target = ("class" if classes else "value") if model.target_name_ is None else str(model.target_name_)
    names = _feature_names(features, bool(categories))
    # A data set freezes its arrays, so it gets copies.
    data = Dataset(Own("A fitted model"), X.copy(), model.targets.copy(), names, target, classes, categories)
    start = edits.scene_of(data)
    scene = change(
        start,
        query=start.query if place is None else place.tolist(),
        hide_query=place is None,
        hidden=None,
        axes=np.argsort(np.ptp(X, axis=0) == 0, kind="stable")[:2].tolist(),  # The first two that vary.
        **_settings(model),
    )
    return edits.fit_view(scene)


def link(model: KNN, query: Any = None, address: str = "http://127.0.0.1:8501") -> str:
    """Opens the model's scene in the lab at this address. The link itself holds the training points."""
    if not isinstance(address, str) or not address.startswith(("http://", "https://")) or {"?", "#"} & set(address):
        raise ValueError(f"The address must begin with http:// or https://, and have no ? or #, unlike {address!r}.")
    scene = scene_of(model, query)
    if not (code := saved.write_link(Work(scene))):
        count, width = scene.data.X.shape
        raise ValueError(
            f"The data, {count:,} × {width:,} values, is too large for a link of {saved.MAX_LINK_LENGTH:,} characters. "
            'Use save_scene(model, "model.knn.json"), and open that file in the lab under Share.'
        )
    return f"{address}{'' if address.endswith(('/', '.html')) else '/'}?scene={code}"


def save_scene(model: KNN, path: str | PathLike[str], query: Any = None) -> None:
    """Writes the model's scene as a file, which the lab opens under Share."""
    work = Work(scene_of(model, query))
    saved.check_size(work)
    Path(path).write_bytes(saved.write_file(work))


def _check_model(model: Any) -> None:
    if not isinstance(model, KNN):
        raise ValueError(
            f"This needs a fitted KNNClassifier or KNNRegressor, not a {type(model).__name__}. "
            "A search has one as .best_estimator_, and a pipeline as [-1]."
        )
    model.check_ready()


def _settings(model: KNN) -> dict[str, Any]:
    metric = model.distance.metric
    settings: dict[str, Any] = {name: str(getattr(model, name)) for name in ("metric", "weights", "ties", "scale")}
    settings["k"] = min(int(model.k), MAX_ROWS)  # A larger k finds no more points.
    if metric.is_categorical:
        settings["scale"] = "none"
    if metric.has_p and math.isinf(model.p):
        settings["metric"] = "chebyshev"
    elif metric.has_p:
        settings["p"] = float(model.p)
    return settings


def _one_query(features: Features, query: Any) -> Array:
    queries = features.read(query)
    if len(queries) != 1:
        raise ValueError(f"A scene has one query, but this is {len(queries):,}.")
    return queries[0]


def _feature_names(features: Features, are_positions: bool) -> tuple[str, ...]:
    if len(features.names) == features.width:
        return tuple(map(str, features.names))
    return tuple(f"{'' if are_positions else 'x'}{place + 1}" for place in range(features.width))


def _class_names(labels: Array) -> tuple[str, ...]:
    names = tuple(map(str, labels))
    return names if len(set(names)) == len(names) and all(names) else tuple(map(repr, labels.tolist()))  # 1 and "1"


def _as_categories(features: Features, place: Array | None, query: Any) -> tuple[Array, Array | None, Categories]:
    """The points and the query as places in each feature's sorted words. The query may bring a word of its own."""
    rows = features.points if place is None else np.vstack([features.points, place])
    asked = None if place is None else features.arranged(query)[0]
    columns = []
    for feature, column in enumerate(rows.T):
        values, places = np.unique(column + 0.0, return_inverse=True)  # -0.0 becomes 0.0.
        if features.codes:
            known = {code: word for word, code in features.codes[feature].items()}
            if asked is not None:
                known[UNSEEN] = str(asked[feature])
            words, order = np.unique(np.array([known[value] for value in values], dtype=object), return_inverse=True)
            columns.append((tuple(words), order[places]))
        else:
            columns.append((tuple(repr(value).removesuffix(".0") for value in values.tolist()), places))
    if all(set(words) <= set(BITS) for words, _ in columns):  # Either bit can be asked, whichever the data has.
        columns = [(BITS, np.array(words, dtype=int)[places]) for words, places in columns]
    coded = np.column_stack([places for _, places in columns]).astype(float)
    return coded[: len(features.points)], None if place is None else coded[-1], tuple(words for words, _ in columns)
