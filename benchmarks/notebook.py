"""Times scikit-learn's tools on the lab's classifier, and the notebook's helpers: python -m benchmarks.notebook"""

import io
import pickle
from contextlib import redirect_stdout, suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from timeit import repeat

from matplotlib.figure import Figure
from sklearn.base import clone
from sklearn.datasets import make_moons
from sklearn.inspection import DecisionBoundaryDisplay
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from knn_lab import KNNClassifier, check, link, plot_curve, plot_map, save_scene
from knn_lab.core import steps


def milliseconds(task):
    with redirect_stdout(io.StringIO()):
        return f"{1000 * min(repeat(task, number=1, repeat=3)):,.2f} ms"


def tools(model, k, X, y):
    return {
        "clone": lambda: clone(model),
        "pickle and back": lambda: pickle.loads(pickle.dumps(model)),
        "Pipeline": lambda: make_pipeline(StandardScaler(), clone(model)).fit(X, y).predict(X),
        "cross_val_score": lambda: cross_val_score(model, X, y),
        "GridSearchCV": lambda: GridSearchCV(model, {k: [1, 5, 15]}).fit(X, y),
        "DecisionBoundaryDisplay": lambda: DecisionBoundaryDisplay.from_estimator(model, X, ax=Figure().subplots()),
    }


def time_size(count, folder):
    X, y = make_moons(count, noise=0.3, random_state=0)
    model = KNNClassifier().fit(X, y)
    theirs = tools(KNeighborsClassifier().fit(X, y), "n_neighbors", X, y)
    for name, task in tools(model, "k", X, y).items():
        print(f"{count:,} points, {name}: {milliseconds(task)}; scikit-learn's model {milliseconds(theirs[name])}")

    def link_or_refusal():
        with suppress(ValueError):
            link(model)

    for plot in (plot_map, plot_curve):
        print(f"{count:,} points, {plot.__name__}: {milliseconds(partial(plot, model))}")
    print(f"{count:,} points, link or its refusal: {milliseconds(link_or_refusal)}")
    print(f"{count:,} points, save_scene: {milliseconds(lambda: save_scene(model, Path(folder, 'model.knn.json')))}")


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        for count in (200, 100_000):
            time_size(count, folder)
    print("check, right:", milliseconds(lambda: check(steps.classify)))
    print("check, no slip fits:", milliseconds(lambda: check(lambda query, points, labels, k: labels[-1])))
