"""What stands in for the map where a point is a row of symbols or an 8 x 8 image."""

import numpy as np

from knn_lab.core.arrays import Array
from knn_lab.figures.markup import Html, button, join, note, table, tag
from knn_lab.figures.records import target
from knn_lab.figures.style import Screen
from knn_lab.figures.sums import MAX_LISTED, Written
from knn_lab.study.study import Study
from knn_lab.study.verdict import Verdict

MAX_POSITIONS = 100
MAX_IMAGES = 15


def board(study: Study, result: Verdict | None, screen: Screen) -> Html:
    if study.scene.hide_query:
        return note("This board shows the query beside its neighbours, so it waits with the query.")
    return _images(study, result) if study.scene.board == "image" else _patterns(study, result, screen)


def nearest(study: Study, result: Verdict | None, most: int) -> list[tuple[int, str]]:
    """Each neighbour's row, and its distance as written."""
    if result is None:
        return []
    written = Written(study, result)
    return [(row, written.distance(rank)) for rank, row in enumerate(result.rows[:most].tolist())]


def _patterns(study: Study, result: Verdict | None, screen: Screen) -> Html:
    data, query, shown = study.data, study.scene.query, study.scene.used[:MAX_POSITIONS]

    def switch(feature: int) -> Html:
        choices, place = data.words(feature), min(max(int(query[feature]), 0), len(data.words(feature)) - 1)
        gesture = {"type": "type", "feature": feature, "value": (place + 1) % len(choices)}
        label = f"{data.features[feature]} is {choices[place]}: change it"
        return button(choices[place], gesture, aria_label=label, id=f"knn-position-{feature}")

    rows: list[list[str]] = [[tag("b", "Query"), "", *map(switch, shown)]]
    for row, distance in nearest(study, result, MAX_LISTED):
        point = data.X[row]
        cells = (tag("span" if point[f] == query[f] else "mark", data.words(f)[int(point[f])]) for f in shown)
        rows.append([target(study, row), distance, *cells])
    is_long = max(len(data.features[f]) for f in shown) > 3
    head = [
        study.task.target,
        "Distance",
        *(tag("span", data.features[f], css="knn-upright" if is_long else "") for f in shown),
    ]
    text = "Click a value of the query to change it. Boxed values differ from the query."
    if len(study.scene.used) > MAX_POSITIONS:
        text += f" The first {MAX_POSITIONS} positions are shown."
    return join([table(head, rows, "knn-patterns"), note(screen.worded(text))])


def _images(study: Study, result: Verdict | None) -> Html:
    query, ink = np.array(study.scene.query), study.data.ink
    marks_differences = study.scene.distance.is_categorical
    counts = np.isin(np.arange(64), study.scene.used)
    shown = []
    for row, distance in nearest(study, result, MAX_IMAGES):
        pixels = study.data.X[row]
        image = _image(pixels / ink, (pixels != query) & counts & marks_differences, f"Row {study.data.rows[row]}")
        shown.append(tag("figure", image, tag("figcaption", target(study, row), f"at {distance}")))
    text = "Draw a digit, as tall as the grid."
    if marks_differences:
        text += " Red rings mark the pixels that differ."
    if study.scene.k > len(shown) == MAX_IMAGES:
        text += f" The nearest {MAX_IMAGES} are shown."
    pad = tag("div", _image(query / ink, np.zeros(64, dtype=bool), "The query"), css="knn-pad")
    return tag("div", pad, note(text), tag("div", *shown, css="knn-nearest"), css="knn-images")


def _image(ink: Array, differs: Array, label: str) -> Html:
    shapes = [
        f'<rect x="{i % 8}" y="{i // 8}" width="1" height="1" opacity="{ink[i]:.2f}"/>' for i in np.flatnonzero(ink)
    ]
    shapes += [f'<circle cx="{i % 8}.5" cy="{i // 8}.5" r=".27"/>' for i in np.flatnonzero(differs)]
    return tag("svg", Html("".join(shapes)), viewBox="0 0 8 8", role="img", aria_label=label)
