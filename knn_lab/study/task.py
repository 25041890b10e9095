"""Classes or values: the model for each, and how its score is named, written and compared."""

from collections.abc import Callable
from typing import Any, NamedTuple

from knn_lab.core.models import KNN, KNNClassifier, KNNRegressor
from knn_lab.scene.scene import Scene
from knn_lab.study import digits


class Task(NamedTuple):
    """Curves hold the model's merit: its accuracy, or its mean squared error."""

    model: type[KNN]
    target: str  # what a point has
    score: str
    written: Callable[[float], str]
    shown: Callable[[Any], Any]  # merit -> score
    error: Callable[[Any], Any]  # merit -> error, and back
    least_error: str  # the name of what no model can beat


def _same(value: Any) -> Any:
    return value


def _rest(share: Any) -> Any:
    return 1 - share


ACCURACY = Task(KNNClassifier, "Class", "accuracy", digits.percent, _same, _rest, "Bayes")
ERROR = ACCURACY._replace(score="error", shown=_rest)
REGRESSION = Task(KNNRegressor, "Value", "MSE", digits.number, _same, _same, "Noise")


def task_of(scene: Scene) -> Task:
    if not scene.data.classes:
        return REGRESSION
    return ERROR if scene.as_error else ACCURACY
