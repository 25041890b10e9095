"""A scene outside the lab: its points as CSV, and its model in scikit-learn."""

from string import Template

import numpy as np

from knn_lab.core import steps
from knn_lab.core.models import KNNClassifier
from knn_lab.core.steps import Array
from knn_lab.data.dataset import Dataset
from knn_lab.data.tables import write_csv
from knn_lab.scene.study import Study

CHECKED_QUERIES = 1_000

_SCRIPT = Template('''\
"""A KNN Lab scene in scikit-learn. Tied distances or votes may be settled otherwise here."""

import numpy as np
$imports

X = np.array($X)
y = np.array($y)
query = np.array([$query])
$scaling
model = $estimator($arguments).fit(X, y)
print("prediction:", model.predict(query)[0])
if model.n_neighbors < len(X):
    print("leave-one-out $score:", np.mean($merit))
''')


def labels_of(data: Dataset, y: Array) -> Array:
    if not data.classes:
        return y
    are_whole = all(name.isdecimal() and len(name) < 16 and name == str(int(name)) for name in data.classes)
    return np.array([int(name) for name in data.classes] if are_whole else data.classes)[y]


def points_csv(data: Dataset) -> str:
    X = data.X
    if data.categories:
        X = np.column_stack([np.array(words)[X[:, i].astype(int)] for i, words in enumerate(data.categories)])
    return write_csv(data.features, X, data.target, labels_of(data, data.y))


def _arguments(study: Study) -> dict[str, object]:
    model = study.model
    return {"n_neighbors": min(model.k, len(model.points)), "metric": model.metric, "weights": model.weights} | (
        {"p": model.p} if model.metric == "minkowski" else {}
    )


def script(study: Study) -> str:
    """A program that prints the query's prediction and the leave-one-out score. There must be a voter."""
    data, scaler, rows = study.data, study.model.scaler, study.voters
    estimator = "KNeighborsClassifier" if data.classes else "KNeighborsRegressor"
    imports, scaling = [f"from sklearn.neighbors import {estimator}"], ""
    scale = "none" if study.scene.metric == "hamming" else study.scene.scale
    if scale in ("standard", "minmax") and len(rows) == len(study.sample.train):
        kind = "StandardScaler" if scale == "standard" else "MinMaxScaler"
        imports.append(f"from sklearn.preprocessing import {kind}")
        scaling = f"\nscaler = {kind}().fit(X)\nX, query = scaler.transform(X), scaler.transform(query)\n"
    elif scale != "none":
        mix = "" if scaler.mix is None else f" @ {scaler.mix.tolist()}"
        formula = f"(rows - {scaler.offset.tolist()}) / {scaler.unit.tolist()}{mix}"
        scaling = f"\n# The scaling that the lab learned.\nX, query = ({formula} for rows in (X, query))\n"
    return _SCRIPT.substitute(
        imports="\n".join(imports),
        X=study.sample.X[rows].tolist(),
        y=ascii(labels_of(data, data.y[rows]).tolist()),
        query=study.query.tolist(),
        scaling=scaling,
        estimator=estimator,
        arguments=", ".join(f"{name}={value!r}" for name, value in _arguments(study).items()),
        score="accuracy" if data.classes else "MSE",
        merit="model.predict(None) == y" if data.classes else "(model.predict(None) - y) ** 2",
    )


def check_with_scikit_learn(study: Study) -> str:
    """Put the query, and places between random pairs of points, to both, and explain each difference."""
    from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor

    model = study.model
    count = int(np.clip(5e8 / model.points.size / (1 + model.k / 100), 20, CHECKED_QUERIES))
    random = np.random.default_rng(0)
    one, other = model.points[random.integers(len(model.points), size=(2, count - 1))]
    mix = random.random(one.shape)
    between = np.where(mix < 0.5, one, other) if model.metric == "hamming" else one + mix * (other - one)
    queries = np.vstack([model.prepare(study.query[None]), between])
    peer = (KNeighborsClassifier if study.data.classes else KNeighborsRegressor)(**_arguments(study))
    with np.errstate(all="ignore"):
        theirs = peer.fit(model.points, model.targets).predict(queries)
    differs = ~np.isclose(model.answers(queries), theirs, rtol=0, atol=1e-6 * (np.ptp(model.targets) or 1))
    yours = "but not on yours" if differs[0] else "yours among them"
    agreed = f"scikit-learn agrees on {count - differs.sum():,} of {count:,} queries, {yours}."
    if not differs.any():
        return agreed
    distances, rows = model.search.nearest(queries[differs], model.k + 1)
    at_distance = (distances[:, model.k :] == distances[:, model.k - 1 : model.k]).any(axis=1)
    at_vote = np.zeros_like(at_distance)
    if isinstance(model, KNNClassifier):
        at_vote = ~at_distance & (steps.leaders(model.totals(*steps.keep(distances, rows, model.k))).sum(axis=0) > 1)
    causes = {
        "a tie in distance, where the lab keeps the earlier row and scikit-learn any": at_distance,
        "a tied vote, which scikit-learn gives to the lowest label": at_vote,
        "rounding: the two treat exact matches, large offsets and large p differently": ~at_distance & ~at_vote,
    }
    return " ".join([agreed, *(f"{mask.sum():,} came down to {why}." for why, mask in causes.items() if mask.any())])
