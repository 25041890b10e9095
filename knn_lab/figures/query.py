"""The query's layer over the map: the ball, the spokes, the rings and the marker."""

import numpy as np

from knn_lab.core.arrays import Array
from knn_lab.figures import style
from knn_lab.figures.ball import ball
from knn_lab.figures.map import Map
from knn_lab.figures.style import Trace
from knn_lab.study.study import Study
from knn_lab.study.verdict import Verdict

MAX_SPOKES = 300
MAX_RINGS = 20  # Beyond that, the ball shows the neighbours better.
MAX_RINGS_IN_A_SLICE = 100  # There it cannot, since they lie outside the slice.
SIZE = 20
TURNS = np.pi / 4 * np.array([1, -1, 0, 3, -3, 2, -2, 4])  # from straight up, the best liked first


def is_ringed(study: Study, result: Verdict) -> bool:
    return len(result.rows) <= (MAX_RINGS_IN_A_SLICE if len(study.query) > len(study.axes) else MAX_RINGS)


def overlay(drawn: Map, result: Verdict | None, has_rings: bool = True, shows_winner: bool = True) -> list[Trace]:
    study, screen, place = drawn.study, drawn.screen, place_of(drawn, result)
    if result is None:
        upright = style.line((place[[0, 0]], drawn.box[2:]), screen.ink, 1.4 * screen.zoom, "dash")
        return [*([upright] if len(study.axes) == 1 else []), *marker(drawn, place, screen.ink)]
    # With many features the ball can cover the whole slice, and a fill would only dim it.
    fill: Trace = {"fill": "toself", "fillcolor": style.faded(screen.ink, 0.05 if len(study.query) <= 4 else 0)}
    outline = ball(study, result.distances[-1], drawn.box)
    traces = [style.line(outline.T, style.faded(screen.ink, 0.7), 1.4 * screen.zoom, **fill)]
    if has_rings and is_ringed(study, result):
        rows = result.rows
        traces.append(spokes(drawn, place, rows, 0.6 if len(rows) < 40 else 0.2))
        traces += drawn.markers(rows) if drawn.shown.is_thinned else []
        traces.append(drawn.rings(rows, style.faded(screen.ink, 1 if len(rows) < 40 else 0.5)))
    rim = style.colour(int(result.answer)) if study.data.classes and shows_winner else screen.ink
    return [*traces, *marker(drawn, place, rim)]


def marker(drawn: Map, place: Array, rim: str) -> list[Trace]:
    """Where it would cover a point, it stands aside on a stem, and a small ring marks the place."""
    screen, rows = drawn.screen, drawn.shown.rows
    size, pixel = SIZE * screen.zoom, drawn.pixels(place)
    others = drawn.pixels(drawn.places(rows[rows != drawn.scene.hidden])) - pixel
    look = {"size": size, "color": screen.paper, "line": {"color": rim, "width": 3.5 * screen.zoom}}
    badge = {"text": ["?"], "textfont": screen.bold, "marker": look}
    if not (np.hypot(*others.T) < size / 2 + drawn.marker_size / 4).any():
        return [style.scatter(place[:, None], "markers+text", meta="query", **badge)]
    sides = 1.9 * size * np.column_stack([np.sin(TURNS), np.cos(TURNS)])
    room = np.linalg.norm(sides[:, None] - others, axis=2).min(axis=1).clip(max=size)
    tried, whole = pixel + sides, np.array([screen.width, screen.height])
    is_inside = ((tried > size / 2) & (tried < whole - size / 2)).all(axis=1)
    aside = place + sides[np.argmax(room * is_inside)] * screen.grain(drawn.box)
    ring = {"size": 0.6 * size, "color": screen.ink, "symbol": "circle-open", "line": {"width": 2.5 * screen.zoom}}
    return [
        style.line(np.column_stack([place, aside]), screen.ink, 2.5 * screen.zoom, meta="badge"),
        style.scatter(aside[:, None], "markers+text", meta="badge", **badge),
        style.scatter(place[:, None], "markers", marker=ring, meta="query"),
    ]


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
