"""The plain view: regions, neighbours, vote and curve. Every other view overrides what it changes."""

from collections.abc import Callable
from typing import Any

from knn_lab.core.arrays import Array
from knn_lab.figures import boards, charts, panels, query, words
from knn_lab.figures.map import Map
from knn_lab.figures.markup import Html, join, tag
from knn_lab.figures.style import SHAPES, Figure, Screen, Trace
from knn_lab.scene.scene import Scene
from knn_lab.study.study import Study
from knn_lab.study.verdict import Verdict

RowsNear = Callable[[float], Array]  # the rows within so many times the pointer's reach, nearest first


class View:
    name = "none"  # Saved scenes hold it, so it never changes.
    title = "Off"
    place = 0  # in the list
    layout = "usual"  # or "wide-side", or "two-maps"
    controls: tuple[str, ...] = ()  # groups from visitor/controls.py, shown under the list of views
    needs_map = True
    needs_classes = False
    lists_neighbours = True
    scored_model = ""  # what to call the model behind the scores, where the view shows another

    def __init__(self, study: Study, screen: Screen, excuse: str = "") -> None:
        self.study = self.narrowed(study)
        self.scene, self.screen, self.memo, self._excuse = study.scene, screen, study.memo, excuse
        self.map = Map(self.study, screen)

    # When it applies.

    @classmethod
    def why_not(cls, scene: Scene) -> str:
        """Why it has no meaning for this kind of data, if it has none."""
        if cls is not View and cls.needs_map and scene.board != "map":
            return "This view needs the map."
        if cls.needs_classes and not scene.data.classes:
            return "This view needs classes, not values."
        return ""

    @classmethod
    def why_not_now(cls, study: Study) -> str:
        if cls is not View and len(study.sample.train) < 3:
            return "This view needs at least 3 training points."
        return ""

    @classmethod
    def opening(cls, scene: Scene) -> dict[str, Any]:
        """The scene's fields that choosing this view sets."""
        return {}

    # What it computes.

    def narrowed(self, study: Study) -> Study:
        return study

    @property
    def verdict(self) -> Verdict | None:
        return self.study.verdict

    @property
    def shows_regions(self) -> bool:
        return bool(len(self.study.voters)) and self.scene.regions != "hidden"

    # What it draws and says.

    def images(self) -> list[Figure]:
        """Over the regions."""
        return []

    def under_points(self) -> list[Trace]:
        return []

    def over_points(self) -> list[Trace]:
        return []

    def overlay(self) -> list[Trace]:
        """What moves with the query."""
        return query.overlay(self.map, self.verdict)

    def note(self) -> str:
        return self._excuse

    def chart(self) -> charts.Chart:
        return charts.scores(self.study, self.screen, self.scored_model)

    def side(self) -> dict[str, Html]:
        study, result, said = self.study, self.verdict, self.note()
        detail = [tag("p", said, css="knn-lens") if said else "", panels.hidden_note(study, result)]
        if self.scene.scores:
            detail.append(panels.scores(study, self.scored_model))
        elif result and self.lists_neighbours:
            detail.append(panels.neighbours(study, result))
        return {
            "html:verdict": join([words.verdict(study, result)]),
            "html:vote": panels.vote(study, result),
            "html:detail": join(detail),
        }

    def more_parts(self) -> dict[str, Any]:
        return {}

    # What a click does.

    def click(self, rows_near: RowsNear, is_query_tool: bool) -> Scene | None:
        """The next scene, or None to leave the click to the tool."""
        return None

    # How these make a picture.

    def parts(self) -> dict[str, Any]:
        study, scene, chart = self.study, self.scene, self.chart()
        most = max(len(study.sample.train), 1)
        parts: dict[str, Any] = self.side() | {
            "state": {
                "board": scene.board,
                "layout": self.layout,
                "points": len(study.data.X),
                "k": scene.k,
                "most": most,
            },
            "fields": query.fields(study),
            "shapes": SHAPES,
            "chart": chart.figure,
            "html:chart": chart.heading,
            "html:chips": panels.chips(study, self.shows_regions),
            "html:note": join([panels.map_note(self.map)]),
        }
        if scene.board == "map":
            parts |= {"box": self.map.box} | self.map_parts("map")
        else:
            parts["html:board"] = boards.board(study, self.verdict)
        return parts | self.more_parts()

    def map_parts(self, name: str, more_images: tuple[Figure, ...] = ()) -> dict[str, Any]:
        drawn, is_shown = self.map, self.shows_regions
        traces = [*self.under_points(), *drawn.graphs(is_shown), *drawn.points(), *self.over_points()]
        images = [*drawn.regions(is_shown), *self.images(), *drawn.truth(), *more_images]
        return {name: drawn.figure(traces), f"{name}_images": images, f"{name}_query": self.overlay()}
