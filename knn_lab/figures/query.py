"""The query's layer over the map: the ball, the spokes, the rings and the marker."""

from typing import Any

import numpy as np

from knn_lab.core.arrays import Array
from knn_lab.figures import style, words
from knn_lab.figures.ball import ball
from knn_lab.figures.map import Map
from knn_lab.figures.style import Trace
from knn_lab.study.study import Study
from knn_lab.study.verdict import Verdict

MAX_SPOKES = 300


def overlay(drawn: Map, result: Verdict | None, has_rings: bool = True, shows_winner: bool = True) -> list[Trace]:
    study, screen, place = drawn.study, drawn.screen, place_of(drawn, result)
    if result is None:
        upright = style.line((place[[0, 0]], drawn.box[2:]), screen.ink, 1.4 * screen.zoom, "dash")
        return [*([upright] if len(study.axes) == 1 else []), marker(drawn, place, screen.ink)]
    # With many features the ball can cover the whole slice, and a fill would only dim it.
    fill: Trace = {"fill": "toself", "fillcolor": style.faded(screen.ink, 0.05 if len(study.query) <= 4 else 0)}
    outline = ball(study, result.distances[-1], drawn.box)
    traces = [style.line(outline.T, style.faded(screen.ink, 0.7), 1.4 * screen.zoom, **fill)]
    if has_rings:
        rows = result.rows[:MAX_SPOKES]
        traces.append(spokes(drawn, place, rows, 0.6 if len(rows) < 40 else 0.2))
        traces += drawn.markers(rows) if drawn.shown.is_thinned else []
        traces.append(drawn.rings(rows, style.faded(screen.ink, 1 if len(rows) < 40 else 0.5)))
    rim = style.colour(int(result.answer)) if study.data.classes and shows_winner else screen.ink
    return [*traces, marker(drawn, place, rim)]


def marker(drawn: Map, place: Array, rim: str) -> Trace:
    screen = drawn.screen
    look = {"size": 20 * screen.zoom, "color": screen.paper, "line": {"color": rim, "width": 3.5 * screen.zoom}}
    return style.scatter(place[:, None], "markers+text", text=["?"], marker=look, textfont=screen.bold, meta="query")


def place_of(drawn: Map, result: Verdict | None) -> Array:
    """With one feature, the marker rides at the height of its answer."""
    study = drawn.study
    height = result.answer if result else 0.96 * drawn.box[2] + 0.04 * drawn.box[3]
    return np.array([*study.query[list(study.axes)], height][:2])


def spokes(drawn: Map, place: Array, rows: Array, opacity: float) -> Trace:
    ends = drawn.places(rows)
    starts = np.broadcast_to(place, ends.shape)
    corners = np.column_stack([starts[:, 0], ends[:, 1]])
    paths = [starts, ends]
    if len(drawn.study.axes) == 1:
        paths = [corners, ends]
    elif drawn.study.model.distance.power == 1:  # Such a distance runs along city blocks.
        paths = [starts, corners, ends]
    return style.strokes(np.stack(paths, axis=1), style.faded(drawn.screen.ink, opacity), 1.2 * drawn.screen.zoom)


def fields(study: Study) -> list[dict[str, Any]]:
    """The plotted features' values, for typing the query."""
    if study.scene.board != "map":
        return []
    names = words.feature_names(study)
    return [
        {"feature": feature, "name": names[axis], "value": float(f"{study.query[axis]:.15g}")}
        for feature, axis in zip(study.scene.axes, study.axes, strict=True)
    ]
