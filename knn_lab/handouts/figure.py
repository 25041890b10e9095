"""What is on stage as one Plotly figure, with its key and a caption, for a slide, a column of print or a notebook."""

import html
import re
import textwrap
from contextlib import suppress
from typing import Any, Literal, NamedTuple

from msgspec import Struct

from knn_lab.core.clock import Pausing, to_the_end
from knn_lab.data.dataset import Own
from knn_lab.figures import words
from knn_lab.figures.keys import INK
from knn_lab.figures.style import Figure, Screen, Trace
from knn_lab.handouts import monochrome, panels
from knn_lab.handouts.panels import Panel
from knn_lab.handouts.sheet import LETTER, LINE, Place, Sheet
from knn_lab.scene.scene import Scene
from knn_lab.study.jobs import SLICE
from knn_lab.study.memo import Memo, Unready
from knn_lab.study.study import Study
from knn_lab.views import view_of
from knn_lab.views.view import View

MAX_CAPTION = 500  # characters
EDGE = 10  # pixels of blank paper all round


class Wish(Struct, frozen=True):
    shows: Literal["all", "map", "chart"] = "all"
    size: Literal["slide", "column", "notebook"] = "slide"
    ink: Literal["colour", "dark", "black"] = "colour"


class Paper(NamedTuple):
    width: int
    height: int  # 0 if it is as long as it needs to be
    scale: int  # of a PNG


# A column is 3.5 inches wide when its PNG is printed at 480 dots an inch.
PAPERS = {"slide": Paper(1280, 720, 2), "column": Paper(420, 0, 4), "notebook": Paper(720, 520, 1)}


def figure(scene: Scene, wish: Wish, max_k: int | None = None) -> Figure:
    return to_the_end(composing(scene, wish, max_k))


def composing(scene: Scene, wish: Wish, max_k: int | None = None) -> Pausing[Figure]:
    """With a cache of its own, since its maps have other sizes than the page's."""
    memo = Memo()
    while True:
        with suppress(Unready):
            with memo.frame(2 * SLICE):
                memo.work()
                with memo.picture():
                    plan = _plan(Study(scene, memo, max_k=max_k), wish)
            if memo.progress == 1:
                return (yield from _drawing(plan, wish))
        yield min(memo.progress, 0.9)


class Plan(NamedTuple):
    view: View  # at the size of its map
    parts: dict[str, Any]  # of that view, if its map or board is shown
    charts: list[Panel]
    places: list[Place]
    key: list[Trace]
    key_height: float
    caption: list[str]


def _plan(study: Study, wish: Wish) -> Plan:
    paper = PAPERS[wish.size]
    look = {"dark": wish.ink == "dark", "large": wish.size == "slide"}
    # How much room the map gets depends on its key and its charts, which a small draft of it tells.
    draft = view_of(study, Screen(200, 200, **look))
    screen, is_black = draft.screen, wish.ink == "black"
    font = 13 * screen.zoom
    charts = panels.charts(draft) if wish.shows != "map" else []
    boards = 0 if wish.shows == "chart" and charts else 2 if draft.arrangement == "two-maps" else 1
    key = panels.key(draft, is_black) if boards else []
    caption = textwrap.wrap(
        _caption(draft, bool(boards), bool(charts)), int((paper.width - 2 * EDGE) / font / LETTER * 1.1)
    )
    key_height = _rows_of(key, paper.width - 2 * EDGE, font) * (font * LINE + 5) + (8 if key else 0)
    foot = key_height + len(caption) * font * LINE + EDGE
    places = _places(paper, boards, len(charts), foot)
    if not boards:
        return Plan(draft, {}, charts, places, key, key_height, caption)
    margin = panels.map_margin(draft)
    size = places[0].width - margin["l"] - margin["r"], places[0].height - margin["t"] - margin["b"]
    view = view_of(study, Screen(*size, **look, fineness=1 if wish.size == "notebook" else 2))
    return Plan(view, view.parts(), charts, places, key, key_height, caption)


def _drawing(plan: Plan, wish: Wish) -> Pausing[Figure]:
    view, parts, charts, places, key, key_height, caption = plan
    paper, screen, is_black = PAPERS[wish.size], view.screen, wish.ink == "black"
    shown = [*((yield from panels.boards(view, parts, is_black)) if parts else []), *charts]
    bottom = max(place.top + place.height for place in places)
    foot = key_height + len(caption) * 13 * screen.zoom * LINE + EDGE
    sheet = Sheet(paper.width, paper.height or round(bottom + foot), screen)
    for panel, place in zip(shown, places, strict=True):
        sheet.add(panel, place)
    sheet.add_key("legend", key, EDGE, bottom + 2)
    sheet.write("<br>".join(html.escape(line, quote=False) for line in caption), EDGE, bottom + key_height + 2)
    whole = _recoloured({"data": sheet.data, "layout": sheet.layout}, screen.ink)
    return monochrome.in_black(whole) if is_black else whole


def _places(paper: Paper, boards: int, charts: int, foot: float) -> list[Place]:
    """The boards, and then the charts: side by side on a slide, and one under another in a column."""
    width = paper.width - 2 * EDGE
    if not paper.height:
        heights = [width * 0.95] * boards + [width * 0.6] * charts
        return [Place(EDGE, EDGE + sum(heights[:count]), width, height) for count, height in enumerate(heights)]
    height = paper.height - EDGE - foot
    for_boards = width * (1 if not charts else 0.7 if boards == 2 else 0.58 * boards)
    return [
        *(Place(EDGE + for_boards * one / boards, EDGE, for_boards / boards, height) for one in range(boards)),
        *(
            Place(EDGE + for_boards, EDGE + height * one / charts, width - for_boards, height / charts)
            for one in range(charts)
        ),
    ]


def _rows_of(key: list[Trace], width: float, font: float) -> int:
    """As Plotly will lay it out: in one row if that fits, and otherwise in columns as wide as its widest entry."""
    widths = [len(html.unescape(one["name"])) * font * LETTER + 45 for one in key if one.get("showlegend", True)]
    return min(len(widths), 1) if sum(widths) <= width else -(-len(widths) // max(int(width // max(widths)), 1))


def _caption(view: View, has_board: bool, has_chart: bool) -> str:
    study, scene = view.study, view.scene
    title = study.data.title + " (edited)" * (study.data.edited and not isinstance(study.data.origin, Own))
    said = [f"{title}, {words.counted(len(view.whole.sample.train), 'training point')}: {words.settings(scene)}."]
    if len(study.query) > len(study.axes) and has_board and scene.board == "map":
        said.append(f"A slice through the query; all {len(study.query):,} features count.")
    if has_board and view.verdict and view.side().get("html:verdict"):
        said.append(words.verdict(study, view.verdict))
    notes = [view.note(), panels.note_on_the_map(view) if has_board else ""]
    notes.append(panels.note_on_the_chart(view) if has_chart else "")
    sentences = re.split(r"(?<=\.) ", " ".join(filter(None, notes)))
    return " ".join([*said, *(one for one in sentences if one and not re.match("Click|Zoom|Undo", one))])[:MAX_CAPTION]


def _recoloured(node: Any, ink: str) -> Any:
    """A key's samples take the page's text colour, which a figure has to name."""
    if isinstance(node, dict):
        return {
            name: value if name in ("x", "y", "text", "name") else _recoloured(value, ink)
            for name, value in node.items()
        }
    if isinstance(node, list):
        return [_recoloured(value, ink) for value in node]
    return ink if isinstance(node, str) and node == INK else node
