"""The boards for digits and for bits, as Plotly figures. A unit is a pixel of the figure, counted from its top left."""

from html import escape

import numpy as np

from knn_lab.core.arrays import Array
from knn_lab.figures import boards, style
from knn_lab.figures.style import Figure, Screen, Trace
from knn_lab.study.study import Study
from knn_lab.study.verdict import Verdict

IN_A_ROW = 5  # images
MAX_ROWS = 12
SQUARE = np.array([(0, 0), (1, 0), (1, 1), (0, 1), (0, 0)])


def board(study: Study, result: Verdict | None, screen: Screen) -> Figure:
    traces = []
    if not study.scene.hide_query:
        traces = _images(study, result, screen) if study.scene.board == "image" else _patterns(study, result, screen)
    x, y = ({"visible": False, "range": span} for span in ([0, screen.width], [screen.height, 0]))
    return {"data": traces, "layout": {"xaxis": x, "yaxis": y}}


def _texts(places: list[tuple[float, float]], texts: list[str], screen: Screen, size: float) -> Trace:
    written, font = [escape(text, quote=False) for text in texts], {"color": screen.ink, "size": size}
    return style.scatter(np.reshape(places, (-1, 2)).T, "text", text=written, textfont=font)


def _squares(corners: Array, side: float | Array, fill: str, rim: str = "rgba(0,0,0,0)") -> Trace:
    paths = np.reshape(corners, (-1, 1, 2)) + SQUARE * side
    return style.strokes(paths, rim, 1.2) | {"fill": "toself", "fillcolor": fill}


def _target(study: Study, row: int) -> str:
    value = study.data.y[row]
    return study.scene.classes[value][:12] if study.data.classes else f"{value:.4g}"


def _images(study: Study, result: Verdict | None, screen: Screen) -> list[Trace]:
    nearest, query, font = (
        boards.nearest(study, result, boards.MAX_IMAGES),
        np.array(study.scene.query),
        13 * screen.zoom,
    )
    rows = -(-len(nearest) // IN_A_ROW)
    step = min(screen.width / IN_A_ROW, (screen.height - 2 * font) / (1.25 * rows + 1.5))
    large = min(screen.height - 2 * font - 1.25 * rows * step, 2.5 * step)
    pictures = [(query, ((screen.width - large) / 2, 0.0), large, "The query")]
    for rank, (row, distance) in enumerate(nearest):
        down, across = divmod(rank, IN_A_ROW)
        left = (screen.width - min(len(nearest), IN_A_ROW) * step) / 2 + (across + 0.1) * step
        said = f"“{_target(study, row)}” at {distance}"
        pictures.append((study.data.X[row], (left, large + 2 * font + 1.25 * down * step), 0.8 * step, said))
    cells, traces = np.column_stack(np.divmod(np.arange(64), 8)[::-1]) / 8, []
    for pixels, corner, side, _ in pictures:
        traces.append(_squares(np.array(corner), side, "rgba(0,0,0,0)", screen.soft_ink))
        for level in np.unique(pixels[pixels > 0]).tolist():
            ink = style.faded(screen.ink, round(min(level / study.data.ink, 1), 2))
            traces.append(_squares(corner + cells[pixels == level] * side, side / 8, ink))
        if study.scene.distance.is_categorical:
            differs = (pixels != query) & np.isin(np.arange(64), study.scene.used)
            look = {"size": side / 14, "color": screen.paper, "line": {"color": style.ALARM, "width": 1.5}}
            traces.append(style.scatter((corner + (cells[differs] + 1 / 16) * side).T, "markers", marker=look))
    under = [(left + side / 2, top + side + 0.8 * font) for _, (left, top), side, _ in pictures]
    return [*traces, _texts(under, [said for *_, said in pictures], screen, min(font, step / 6))]


def _patterns(study: Study, result: Verdict | None, screen: Screen) -> list[Trace]:
    data, query, font = study.data, np.array(study.scene.query), 13 * screen.zoom
    nearest, start = boards.nearest(study, result, MAX_ROWS), 9 * font
    longest = min(max(len(word) for feature in study.scene.used for word in data.words(feature)), 10)
    wide = (0.6 * longest + 1) * font
    shown = study.scene.used[: max(int((screen.width - start) / wide) - 1, 1)]
    high = min(2 * font, screen.height / (len(nearest) + 2))
    lines = [(query, "Query", ""), *((data.X[row], _target(study, row), distance) for row, distance in nearest)]
    places, texts, boxed = [(2.5 * font, high / 2), (7 * font, high / 2)], [study.task.target, "Distance"], []
    for column, feature in enumerate(shown):
        places.append((start + (column + 0.5) * wide, high / 2))
        texts.append(data.features[feature][: longest + 1])
    for number, (point, name, distance) in enumerate(lines, start=1):
        words = [data.words(feature)[int(point[feature])][:longest] for feature in shown]
        texts += [name, distance, *words, "…" if len(shown) < len(study.scene.used) else ""]
        middles = [2.5 * font, 7 * font, *(start + (np.arange(len(shown) + 1) + 0.5) * wide).tolist()]
        places += [(middle, (number + 0.5) * high) for middle in middles]
        boxed += [(start + c * wide + 2, number * high + 2) for c, one in enumerate(shown) if point[one] != query[one]]
    boxes = _squares(np.array(boxed), np.array([wide - 4, high - 4]), style.faded(style.ALARM, 0.15), style.ALARM)
    return [boxes, _texts(places, texts, screen, font)]
