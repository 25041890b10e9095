"""The parts of a saved figure: a view's maps or board, its charts, and its key."""

import html
import re
from typing import Any, NamedTuple

import numpy as np

from knn_lab.core.clock import Pausing, time_left
from knn_lab.figures import layers, panels, style
from knn_lab.figures.layers import Layer
from knn_lab.figures.markers import look_of
from knn_lab.figures.style import Figure, Screen, Trace
from knn_lab.handouts import boards as flat_boards
from knn_lab.handouts import monochrome
from knn_lab.handouts.outlines import outlines
from knn_lab.study.rasters import Grid
from knn_lab.views.view import View

MAX_EDGES = 250_000  # cells on a boundary. More would make an SVG that few programs can open.
FEW_CLASSES = 8
TITLE = 22  # pixels above a plot that has one, at the usual size of type
SCALE = 58  # and beside a map of values


class Panel(NamedTuple):
    data: list[Trace]
    layout: Figure
    margin: dict[str, float]
    title: str = ""


def _plain(markup: str) -> str:
    return html.unescape(re.sub("<button.*?</button>|<[^>]*>", "", markup.replace("<sup>", "^")))


def _has_scale(view: View) -> bool:
    return view.scene.board == "map" and not view.study.data.classes and not view.map.is_graph


def map_margin(view: View) -> dict[str, float]:
    if view.scene.board != "map":
        return dict.fromkeys("lrtb", 4)
    margin = {"l": 52, "r": 12, "t": TITLE if view.arrangement == "two-maps" else 2, "b": 42}
    margin["r"] += SCALE if _has_scale(view) else 0
    return {side: size * view.screen.zoom for side, size in margin.items()}


def note_on_the_map(view: View) -> str:
    return panels.map_note(view.map, view.shows_regions)


def note_on_the_chart(view: View) -> str:
    heading = view.chart().heading
    star = [f"The star: best {best}." for best in re.findall("★ Best (.*?)</button>", heading)]
    return " ".join(map(_plain, [*star, *re.findall("<p .*?</p>", heading)]))


def boards(view: View, parts: dict[str, Any], is_black: bool) -> Pausing[list[Panel]]:
    if view.scene.board != "map":
        drawn = flat_boards.board(view.study, view.verdict, view.screen)
        return [Panel(drawn["data"], drawn["layout"], map_margin(view))]
    found = []
    for name, title in (("map", "html:now"), ("twin", "html:twin")):
        if name in parts:
            found.append((yield from _map(view, parts, name, _plain(parts.get(title, "")), is_black)))
    if _has_scale(view):
        found[-1].data.append(_scale(view))
    return found


def _map(view: View, parts: dict[str, Any], name: str, title: str, is_black: bool) -> Pausing[Panel]:
    traces, images, layout, box = [], [], dict(parts[name]["layout"]), view.map.box
    for layer in parts[f"{name}_images"]:
        vectors, picture = yield from _traced(layer, view.screen, is_black)
        traces += vectors
        images += [picture] if picture else []
    # Plotly draws only one of several images that have the same place.
    layout["images"] = [image | {"sizex": image["sizex"] * (1 + number * 1e-9)} for number, image in enumerate(images)]
    for axis, span in (("xaxis", box[:2]), ("yaxis", box[2:])):
        layout[axis] = layout[axis] | {"type": "linear", "range": list(span), "linecolor": view.screen.soft_ink}
    marks = [{key: value for key, value in trace.items() if key != "customdata"} for trace in parts[name]["data"]]
    if view.map.is_graph:  # The curves are what such a figure is about.
        marks.sort(key=lambda trace: trace["mode"] == "lines")
    return Panel([*traces, *marks, *parts[f"{name}_query"]], layout, map_margin(view), title)


def _traced(layer: Layer, screen: Screen, is_black: bool) -> Pausing[tuple[list[Trace], Figure | None]]:
    """Whatever has an outline becomes one. A continuous shade stays a picture, as do countless islands."""
    picture = layer.in_grey() if is_black else layer
    yield 0.95
    if layers.edges(layer.classes.layers[0] if layer.classes else layer.pixels).sum() > MAX_EDGES:
        return [], picture
    if raster := layer.classes:
        winners, is_shaded = raster.layers[0].astype(int), len(raster.layers) > 2
        traces = []
        for label in np.flatnonzero(np.bincount(winners.ravel())).tolist():
            fill = {"fillcolor": style.faded(style.colour(label), 0 if is_shaded else layers.tint(screen))}
            look = _area(winners == label, raster.grid, screen.soft_ink, 0.8 * screen.zoom) | {
                "meta": f"region {label}"
            }
            traces.append(look | (monochrome.pattern_of(label) if is_black else fill))
            if time_left() < 0:
                yield 0.95
        if layer.marks_ties:
            traces.append(_area(raster.layers[1] > 0, raster.grid, screen.ink, 0) | style.hatching("\\", screen.ink, 4))
        return traces, picture if is_shaded else None
    levels = np.flatnonzero(np.bincount(layer.pixels.ravel()))
    opacities = layer.palette[levels, 3]
    if len(levels) > 2 or opacities[0]:
        return [], picture
    ink, grid = style.faded(screen.ink, round(opacities[-1] / 255, 2)), Grid(layer.box, *layer.pixels.shape[::-1])
    return [_area(layer.pixels > 0, grid, ink, 0.4 * screen.zoom) | {"fillcolor": ink}], None


def _area(is_inside: Any, grid: Grid, ink: str, width: float) -> Trace:
    rings = outlines(is_inside, grid)
    xs, ys = ([v for ring in rings for v in (*ring[:, side].tolist(), None)] for side in (0, 1))
    return style.line((xs, ys), ink, width, fill="toself", hoverinfo="skip")


def _scale(view: View) -> Trace:
    colours = [[place / (len(style.VIRIDIS) - 1), ink] for place, ink in enumerate(style.VIRIDIS)]
    title = {"text": html.escape(view.study.data.target[:40], quote=False), "side": "right"}
    bar = {"title": title, "thickness": 10 * view.screen.zoom, "outlinewidth": 0, "xpad": 4, "ypad": 0}
    look = {"color": list(style.scale_of(view.study.data)), "colorscale": colours, "showscale": True, "colorbar": bar}
    return style.scatter(([None] * 2, [None] * 2), "markers", marker=look)


def charts(view: View) -> list[Panel]:
    chart, histogram, found = view.chart(), view.more_parts().get("histogram"), []
    title = next(iter(re.findall("<h2>(.*?)</h2>", chart.heading)), "")
    for figure, heading in ((histogram, "Distances from the query"), (chart.figure, _plain(title))):
        if figure:
            margin = {side: figure["layout"]["margin"][side] for side in "lrtb"}
            room = {"t": margin["t"] + TITLE * view.screen.zoom, "l": margin["l"] + 8, "b": margin["b"] + 10}
            found.append(Panel(figure["data"], figure["layout"], margin | room, heading))
    return found


def key(view: View, is_black: bool) -> list[Trace]:
    scene = view.scene
    if scene.board != "map":
        return []
    classes, labels = [], np.flatnonzero(np.bincount(scene.data.y)).tolist() if scene.classes else []
    letters = 40 if len(labels) <= FEW_CLASSES else 10  # Many names must share the room.
    for label in labels:
        name, look = html.escape(scene.classes[label][:letters], quote=False), look_of(label) | {"size": 12}
        classes.append(style.scatter(([None], [None]), "markers", marker=look, name=name))
        if is_black and view.shows_regions and len(labels) <= FEW_CLASSES:
            classes.append(style.swatch(monochrome.pattern_of(label, 5), view.screen.ink) | {"name": f"{name} wins"})
    return [*classes, *(one.sample for one in view.all_keys())]
