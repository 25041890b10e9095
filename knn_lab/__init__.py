"""k-nearest neighbours, exact and readable. The algorithm itself is in `knn_lab.core.steps`."""

from knn_lab.core.evaluation import leave_one_out
from knn_lab.core.grid import decision_grid
from knn_lab.core.models import KNNClassifier, KNNRegressor
from knn_lab.data.tables import read_table

__all__ = ["KNNClassifier", "KNNRegressor", "decision_grid", "leave_one_out", "read_table"]
