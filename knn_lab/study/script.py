"""A scene as one Python file, put together from the lab's own source so that it cannot give another answer."""

import ast
import inspect
from collections.abc import Sequence
from string import Template
from types import ModuleType

import numpy as np

from knn_lab.core import formulas, scaling, steps
from knn_lab.core.arrays import Array
from knn_lab.data import pace
from knn_lab.scene.scene import Settings
from knn_lab.study.study import Study
from knn_lab.study.task import ERROR

_SCRIPT = Template('''\
"""A KNN Lab scene. It prints the page's prediction and score, with scikit-learn's beside them.

It needs NumPy and scikit-learn. `main` is the scene, and the place to try other settings.
Below it are the lab's own four steps, its scaling, the code that runs and compares them, and the data.
"""

from functools import partial
$imports

Array = np.ndarray


def main():
    X, y = read(TRAINING)
    query = np.array($query)
    scaled = learn_scaling(X, $scale)
    model = Model(
        points=scaled(X),
        targets=y,
        classes=$classes,
        k=$k,
        distance=$distance,
        weight=$weight,
        ties=$ties,
        peer=$peer,
        rough=$rough,
    )
$printing


def read(table):
    """Each line is a point: its features, and then $target."""
    numbers = np.loadtxt(table.splitlines(), delimiter=",", ndmin=2)
    return numbers[:, :-1], numbers[:, -1].astype($target_type)


$sections


main()
''')


def script(study: Study) -> str:
    """There must be a voter, and any condensing must have finished."""
    from knn_lab.study import replay  # It imports scikit-learn, which is slow to load.

    scene, classes = study.scene, study.data.classes
    distance, weight = scene.distance.plain.__name__, scene.weighting.plain.__name__
    modules = {
        "The four steps": steps,
        "Distances and weights": formulas,
        "Scaling": scaling,
        "Running the steps, and scikit-learn": replay,
    }
    sections = {title: _definitions(module) for title, module in modules.items()} | {"The data": _data(study)}
    return _SCRIPT.substitute(
        imports=_imports(list(modules.values())),
        query=study.query.tolist(),
        scale=repr("none" if scene.distance.is_categorical else scene.scale),
        classes=repr(classes),
        k=scene.k,
        distance=f"partial({distance}, p={scene.p})" if scene.distance.has_p else distance,
        weight=f"partial({weight}, eps=softening(scaled(X)))" if scene.weighting.power else weight,
        peer=peer_settings(scene),
        rough=rough_distance(study),
        ties=repr(scene.ties),
        printing="\n".join(f"    {line}" for line in _predicting(study) + _scoring(study)),
        target="its place in `classes`" if classes else "its value",
        target_type="int" if classes else "float",
        sections="\n\n\n".join(f"# ---- {title} ----\n\n{code}" for title, code in sections.items()),
    )


def peer_settings(settings: Settings) -> dict[str, object]:
    p = settings.p if settings.distance.has_p else None
    named = {"metric": settings.distance.peer, "p": p, "weights": settings.weighting.peer}
    return {name: value for name, value in named.items() if value}


def rough_distance(study: Study) -> tuple[str, float] | None:
    metric = study.scene.distance
    if metric.has_p:  # It is between the largest gap and features^(1/p) times that.
        return "chebyshev", len(study.query) ** (1 / study.scene.p)
    return (metric.peer, 1.0) if metric.peer else None


def _predicting(study: Study) -> list[str]:
    train, voters = study.sample.train, study.voters
    if len(voters) == len(train):
        return ["print_prediction(model, scaled(query[None])[0])"]
    if study.condensed is None:
        place = np.flatnonzero(train == study.scene.hidden)[0]
        choice = f"voters = np.delete(np.arange(len(X)), {place})  # That point is the query, and has no vote."
    else:
        choice = f"voters = {np.searchsorted(train, voters).tolist()}  # The points that vote after condensing."
    return [choice, "print_prediction(model.restricted_to(voters), scaled(query[None])[0])"]


def _scoring(study: Study) -> list[str]:
    quantity, options = study.task.score, ", as_error=True" if study.task is ERROR else ""
    if study.condensed is not None:
        quantity += " with all training points, not condensed"
    lines = [f'print_score("leave-one-out {quantity}", model, None, y{options})']
    if len(study.sample.train) < 2:
        lines = ['print("Leave-one-out needs at least 2 points: one to hide and one to ask.")']
    if _shows_test(study):
        lines.append("X_test, y_test = read(TEST)")
        lines.append(f'print_score("test {quantity}", model, scaled(X_test), y_test{options})')
    return lines


def _shows_test(study: Study) -> bool:
    return study.scene.show_test and len(study.sample.test) > 0


def _data(study: Study) -> str:
    """Tables are text, because Python needs gigabytes to compile a list of millions of numbers."""
    names = [study.data.features[feature] for feature in study.scene.used]
    lines = [f"# The features: {names!r}."]
    if study.columns.stretch != 1:
        lines.append(f"# {names[study.axes[0]]!r} is stretched {study.columns.stretch:g} times.")
    if study.columns.noise_features:
        lines.append(f"# Noise features follow them: {study.columns.noise_features}.")
    if study.data.categories:
        words = [study.data.categories[feature] for feature in study.scene.used]
        lines.append(f"# Each value is a place among its feature's categories: {words!r}.")
    lines.append(_table("TRAINING", study, study.sample.train))
    if _shows_test(study):
        lines.append(_table("TEST", study, study.sample.test))
    return "\n".join(lines)


def _table(name: str, study: Study, rows: Array) -> str:
    points, targets = study.sample.X[rows], study.sample.y[rows].tolist()
    pairs = zip(pace.through(points, "Writing the script"), targets, strict=True)
    lines = (",".join(map(repr, [*point.tolist(), target])) for point, target in pairs)
    return "\n".join([f'{name} = """\\', *lines, '"""'])


def _import_statements(module: ModuleType) -> list[ast.stmt]:
    return [node for node in ast.parse(inspect.getsource(module)).body if isinstance(node, ast.Import | ast.ImportFrom)]


def _imports(modules: Sequence[ModuleType]) -> str:
    """What these modules import from outside the lab, each name once."""
    plain: set[str] = set()
    names: dict[str, set[str]] = {}
    for module in modules:
        for node in _import_statements(module):
            if not isinstance(node, ast.ImportFrom):
                plain.add(ast.unparse(node))
            elif node.module and not node.module.startswith("knn_lab"):
                names.setdefault(node.module, set()).update(map(ast.unparse, node.names))
    return "\n".join(sorted(plain) + [f"from {key} import {', '.join(sorted(names[key]))}" for key in sorted(names)])


def _definitions(module: ModuleType) -> str:
    """The module's source, from below its imports."""
    start = _import_statements(module)[-1].end_lineno
    return "\n".join(inspect.getsource(module).splitlines()[start:]).strip()
