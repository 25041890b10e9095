"""k-nearest neighbours, exact and readable. The algorithm itself is in `knn_lab.core.steps`."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from knn_lab.core.evaluation import leave_one_out
from knn_lab.core.grid import decision_grid
from knn_lab.core.models import KNNClassifier, KNNRegressor
from knn_lab.data.tables import read_table

if TYPE_CHECKING:
    from knn_lab.handouts.homework import check
    from knn_lab.handouts.plots import plot_curve, plot_map
    from knn_lab.handouts.scenes import link, save_scene

__all__ = [
    "KNNClassifier",
    "KNNRegressor",
    "check",
    "decision_grid",
    "leave_one_out",
    "link",
    "plot_curve",
    "plot_map",
    "read_table",
    "save_scene",
]

# These bring in much of the page, so each is imported when it is first asked for.
_HANDOUTS = {"check": "homework", "link": "scenes", "plot_curve": "plots", "plot_map": "plots", "save_scene": "scenes"}


def __getattr__(name: str) -> Any:
    if name not in _HANDOUTS:
        raise AttributeError(f"module 'knn_lab' has no attribute {name!r}")
    return getattr(import_module(f"knn_lab.handouts.{_HANDOUTS[name]}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *_HANDOUTS})
