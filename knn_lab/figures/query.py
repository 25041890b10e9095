"""The query's layer over the map: the ball, the spokes, the rings and the marker."""

import numpy as np

from knn_lab.core import steps
from knn_lab.core.shortlists import power_of
from knn_lab.core.steps import Array
from knn_lab.figures import style
from knn_lab.figures.map import Map
from knn_lab.figures.style import Trace
from knn_lab.study.study import Study, Verdict

MAX_SPOKES = 300
NUMBERED = 20


def overlay(drawn: Map) -> list[Trace]:
    study, screen = drawn.study, drawn.screen
    result = None if study.scene.conceal else study.verdict
    place = query_place(drawn, result)
    traces: list[Trace] = []
    rim = screen.ink
    step = study.scene.step if study.lens == "steps" else 3
    if result and step < 2:
        traces += _measuring(drawn, place, numbered=step == 1)
    elif result:
        rows = result.rows[:MAX_SPOKES]
        outline = _band(drawn, result) if len(study.axes) == 1 else ball(study, result.distances[-1], drawn.box)
        if outline is not None:
            # With many features the ball can cover the whole slice, and a fill would only dim it.
            fill: Trace = {"fill": "toself", "fillcolor": style.faded(screen.ink, 0.05 * (len(study.query) <= 4))}
            traces.append(style.line(outline.T, style.faded(screen.ink, 0.7), 1.4 * screen.zoom, **fill))
        if study.lens != "resample":  # There they would cover what is on show.
            traces.append(_spokes(drawn, place, rows, 0.6 if len(rows) < 40 else 0.2))
            traces += drawn.markers(rows) if drawn.shown_rows()[1] else []
            traces.append(drawn.rings(rows, style.faded(screen.ink, 1 if len(rows) < 40 else 0.5)))
        if study.data.classes and step == 3:
            rim = style.colour(int(result.answer))
    elif len(study.axes) == 1:
        traces.append(style.line((place[[0, 0]], drawn.box[2:]), screen.ink, 1.4 * screen.zoom, "dash"))
    look = {"size": 20 * screen.zoom, "color": screen.paper, "line": {"color": rim, "width": 3.5 * screen.zoom}}
    font = {"color": screen.ink, "size": 14 * screen.zoom, "weight": 700}
    return [
        *traces,
        style.scatter(place[:, None], "markers+text", text=["?"], marker=look, textfont=font, meta="query"),
    ]


def query_place(drawn: Map, result: Verdict | None) -> Array:
    """With one feature, the marker rides at the height of its answer."""
    study = drawn.study
    height = result.answer if result else 0.96 * drawn.box[2] + 0.04 * drawn.box[3]
    return np.array([*study.query[list(study.axes)], height][:2])


def _spokes(drawn: Map, place: Array, rows: Array, opacity: float) -> Trace:
    ends = drawn.study.places(rows)
    starts = np.broadcast_to(place, ends.shape)
    corners = np.column_stack([starts[:, 0], ends[:, 1]])
    if len(drawn.study.axes) == 1:
        paths = [corners, ends]
    else:
        paths = [starts, corners, ends] if drawn.scene.metric == "manhattan" else [starts, ends]
    return style.strokes(np.stack(paths, axis=1), style.faded(drawn.screen.ink, opacity), 1.2 * drawn.screen.zoom)


def _measuring(drawn: Map, place: Array, numbered: bool) -> list[Trace]:
    study, screen = drawn.study, drawn.screen
    _, found = study.nearest(MAX_SPOKES)
    rows = study.voters[found[0]]
    if not numbered:
        return [_spokes(drawn, place, rows, 0.22)]
    rows = rows[:NUMBERED]
    ranks = [str(rank + 1) for rank in range(len(rows))]
    font = {"color": screen.ink, "size": 14 * screen.zoom, "weight": 700}
    room = {"size": drawn.marker_size, "opacity": 0}
    labels = style.scatter(
        study.places(rows).T, "markers+text", text=ranks, textposition="top center", textfont=font, marker=room
    )
    return [_spokes(drawn, place, rows, 0.22), labels]


def ball(study: Study, radius: float, box: tuple[float, ...]) -> Array | None:
    """The places in the map's plane at this distance from the query, in the map's units."""
    model, axes = study.model, list(study.axes)
    if power_of(model.metric, model.p) is None:
        return _wedge(study, radius, box) if model.metric == "cosine" and len(study.query) == 2 else None
    turns = np.linspace(0, 2 * np.pi, 129)  # These include the corners of the square and the diamond.
    rays = np.zeros((len(turns), len(study.query)))
    rays[:, axes] = np.column_stack([np.cos(turns), np.sin(turns)])
    as_measured = rays if model.scaler.mix is None else rays @ model.scaler.mix
    lengths = steps.measure(np.zeros(len(study.query)), as_measured, model.metric, model.p)
    return study.query[axes] + (rays * model.scaler.unit)[:, axes] * (radius / lengths)[:, None]


def _wedge(study: Study, radius: float, box: tuple[float, ...]) -> Array | None:
    """Cosine's ball is every direction within an angle of the query's, seen from the origin."""
    scaler, axes = study.model.scaler, list(study.axes)
    x, y = scaler(study.query[None])[0]
    if x == y == 0:
        return None
    turns = np.arctan2(y, x) + np.arccos(np.clip(1 - radius, -1, 1)) * np.linspace(-1, 1, 33)
    rays = np.column_stack([np.cos(turns), np.sin(turns)])
    rays = (rays if scaler.mix is None else rays @ np.linalg.inv(scaler.mix)) * scaler.unit
    origin = scaler.offset[axes]
    reach = np.abs(np.reshape(box, (2, 2)) - origin[:, None]).max(axis=1)
    beyond_view = origin + rays[:, axes] * 3 / np.abs(rays[:, axes] / reach).max(axis=1, keepdims=True)
    return np.vstack([origin, beyond_view, origin])


def _band(drawn: Map, result: Verdict) -> Array | None:
    study = drawn.study
    model = study.model
    if power_of(model.metric, model.p) is None or (model.scaler.mix is not None and len(study.query) > 1):
        return None
    axis = study.axes[0]
    left, right = study.query[axis] + result.distances[-1] * study.model.scaler.unit[axis] * np.array([-1, 1])
    bottom, top = np.mean(drawn.box[2:]) + np.ptp(drawn.box[2:]) * np.array([-9, 9])
    return np.array([(left, bottom), (right, bottom), (right, top), (left, top), (left, bottom)])
