"""A scene outside the lab: its points as CSV, its script, and scikit-learn's second opinion."""

from collections import Counter

import numpy as np

from knn_lab.core.arrays import Array
from knn_lab.core.workers import chunks
from knn_lab.data import pace, room
from knn_lab.data.dataset import Dataset
from knn_lab.data.tables import write_csv
from knn_lab.study.script import peer_settings, rough_distance, script
from knn_lab.study.study import Study

__all__ = ["check_with_scikit_learn", "csv_file", "labels_of", "points_csv", "script", "script_file"]

CHECKED_QUERIES = 1_000
CHECKED_PARTS = 20
MANY_VALUES = 100_000  # Beyond these, scikit-learn would hold every other thread up while it builds a tree.


def labels_of(data: Dataset, y: Array) -> Array:
    if not data.classes:
        return y
    are_whole = all(name.isdecimal() and len(name) < 16 and name == str(int(name)) for name in data.classes)
    return np.array([int(name) for name in data.classes] if are_whole else data.classes)[y]


def points_csv(data: Dataset) -> str:
    X = data.X
    if data.categories:
        room.need(8 * X.size * max(len(word) for words in data.categories for word in words))
        X = np.column_stack([np.array(words)[X[:, i].astype(int)] for i, words in enumerate(data.categories)])
    return write_csv(data.features, X, data.target, labels_of(data, data.y), data.names)


def csv_file(data: Dataset) -> bytes:
    """Without the byte order mark, Excel garbles accents."""
    return points_csv(data).encode("utf-8-sig")


def script_file(study: Study) -> bytes:
    room.need(80 * study.sample.X.size)  # Up to 20 characters for a value, in four copies.
    pace.report("Writing the script", 0)
    return script(study).encode()


def check_with_scikit_learn(study: Study) -> str:
    """Put the query, and places between random pairs of points, to both, and explain each difference."""
    from knn_lab.study import replay  # It imports scikit-learn, which is slow to load.

    model = study.model
    count = int(np.clip(5e8 / model.points.size / (1 + model.k / 100), 20, CHECKED_QUERIES))
    random = np.random.default_rng(0)
    one, other = model.points[random.integers(len(model.points), size=(2, count - 1))]
    mix = random.random(one.shape)
    between = np.where(mix < 0.5, one, other) if study.scene.distance.is_categorical else one + mix * (other - one)
    queries = np.vstack([model.prepare(study.query[None]), between])
    rules = model.k, model.distance.plain, model.weighting.plain_with(model.eps), model.ties
    peer = peer_settings(study.scene) | ({"algorithm": "brute"} if model.points.size > MANY_VALUES else {})
    others = peer, rough_distance(study)
    plain = replay.Model(model.points, study.sample.y[study.voters], study.data.classes, *rules, *others)
    differs, reasons = np.zeros(count, dtype=bool), Counter[str]()
    parts = chunks(count, CHECKED_PARTS, count)
    room.need(16 * (count / len(parts) + 1) * (len(model.points) + 4 * model.k))  # Its distances, and their order.
    for part in pace.through(parts, "Asking scikit-learn"):
        ours = model.decode(model.answers(queries[part]))
        try:
            theirs, found = replay.compare(plain, queries[part], ours)
        except ValueError as error:
            return f"scikit-learn has no answer: {error}"
        differs[part], reasons = replay.differs(plain, ours, theirs), reasons + found
    yours = "but not on yours" if differs[0] else "yours among them"
    agreed = f"scikit-learn agrees on {count - differs.sum():,} of {count:,} queries, {yours}."
    return " ".join([agreed, *(f"{number:,} came down to {reason}." for reason, number in reasons.items())])
