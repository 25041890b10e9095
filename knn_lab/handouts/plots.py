"""The page's map and curve for a fitted model, as Plotly figures for a notebook."""

from typing import Any

import plotly.graph_objects as go

from knn_lab.core.models import KNN, check_count
from knn_lab.handouts.figure import Wish, figure
from knn_lab.handouts.scenes import scene_of


def plot_map(model: KNN, query: Any = None) -> go.Figure:
    """The regions and the training points and, for a query, its neighbours.

    With more than two features it is a slice through the query, or else through a middling row.
    """
    scene = scene_of(model, query)
    if scene.board != "map" and query is None:
        raise ValueError("Under the Hamming distance there is no map. Give a query, to see its neighbours.")
    return _in_plotly(figure(scene, Wish("map", "notebook")))


def plot_curve(model: KNN, max_k: int | None = None) -> go.Figure:
    """The leave-one-out score against k, with the model's k and the best one marked."""
    if max_k is not None:
        check_count(max_k, "max_k")
    scene = scene_of(model)
    if len(scene.data.y) < 2:
        raise ValueError("Leave-one-out needs at least 2 points: one to hide and one to ask.")
    return _in_plotly(figure(scene, Wish("chart", "notebook"), max_k))


def _in_plotly(described: dict[str, Any]) -> go.Figure:
    return go.Figure(described["data"], described["layout"] | {"template": "none"})
