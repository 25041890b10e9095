"""The plain view: regions, neighbours, vote and curve. Every other view overrides what it changes."""

from collections.abc import Callable
from typing import Any

import numpy as np

from knn_lab.core.arrays import Array
from knn_lab.figures import boards, charts, keys, panels, query, records, style, truth, words
from knn_lab.figures.keys import Key
from knn_lab.figures.map import Map
from knn_lab.figures.markup import Html, button, join, tag
from knn_lab.figures.records import Focus
from knn_lab.figures.style import SHAPES, Figure, Screen, Trace
from knn_lab.scene.scene import Scene
from knn_lab.study import rasters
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
    needs_query = False
    own_k = 0  # the k that it opens with, if it has one
    needs_classes = False
    lists_neighbours = True
    shows_vote = True
    scored_model = ""  # what to call the model behind the scores, where the view shows another

    def __init__(self, study: Study, screen: Screen, excuse: str = "") -> None:
        self.whole, self.study = study, self.narrowed(study)
        self.scene, self.screen, self.memo, self._excuse = study.scene, screen, study.memo, excuse
        self.map, self.focus = Map(self.study, screen), Focus()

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
        if cls.needs_query and study.scene.hide_query:
            return "This view needs the query, which is hidden."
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
        return None if self.scene.hide_query else self.study.verdict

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

    def keys(self) -> list[Key]:
        """For what it adds to the map."""
        return []

    def note(self) -> str:
        return self._excuse

    def details(self) -> list[Html]:
        """Under the note."""
        return []

    def chart(self) -> charts.Chart:
        return charts.scores(self.study, self.screen, self.scored_model)

    def side(self) -> dict[str, Html]:
        study, result, said = self.study, self.verdict, self.screen.worded(self.note())
        detail = [tag("p", said, css="knn-lens") if said else "", *self.details(), panels.hidden_note(study, result)]
        if self.scene.scores:
            detail.append(panels.scores(self.whole, self.scored_model))
        elif result and self.lists_neighbours:
            detail.append(records.neighbours(study, result, self.focus))
        verdict = join([words.verdict(study, result)])
        if self.scene.hide_query:
            verdict = join(["The query is hidden.", button("Show it", {"type": "press", "button": "hide_query"})])
        vote = panels.vote(study, result if self.shows_vote else None)
        return {"html:verdict": verdict, "html:vote": vote, "html:detail": join(detail)}

    def more_parts(self) -> dict[str, Any]:
        return {}

    # What a click does.

    @classmethod
    def takes_clicks(cls) -> bool:
        return cls.click is not View.click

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
                "layout": self.arrangement,
                "points": len(study.data.X),
                "k": scene.k,
                "most": most,
                "source": study.data.title,
                "hidden": {"conceal": scene.conceal, "hide_query": scene.hide_query},
            },
            "fields": records.query_form(study),
            "shapes": SHAPES,
            "chart": chart.figure,
            "html:chart": chart.heading,
            "html:chips": panels.chips(study),
            "html:slice": panels.slice_note(study),
            "html:card": records.card(study, self.focus.row, is_compared=self.verdict is not None),
            "html:count": join([panels.point_count(study)]),
            "html:note": join([panels.map_note(self.map, self.shows_regions)]),
        }
        if scene.board == "map":
            parts |= {"box": self.map.box, "html:key": join(self.all_keys())} | self.map_parts("map")
            parts |= self._surface_parts() if self.shows_surface else {}
        else:
            parts["html:board"] = boards.board(study, self.verdict, self.screen)
        return parts | self.more_parts()

    def map_parts(self, name: str, more_images: tuple[Figure, ...] = ()) -> dict[str, Any]:
        drawn, is_shown = self.map, self.shows_regions
        traces = [*self.under_points(), *drawn.graphs(is_shown), *drawn.points(), *self.over_points()]
        images = [*drawn.regions(is_shown), *self.images(), *filter(None, [drawn.bayes_boundary]), *more_images]
        overlay = [] if self.scene.hide_query else self.overlay()
        return {
            name: drawn.figure([*traces, *drawn.writing.traces]),
            f"{name}_images": images,
            f"{name}_query": overlay,
        }

    @property
    def arrangement(self) -> str:
        if self.scene.board != "map" and self.layout == "two-maps":
            return "usual"
        return "two-maps" if self.shows_surface else self.layout

    @property
    def shows_surface(self) -> bool:
        """The true values get a map of their own, unless the view needs the room."""
        return bool(self.map.truth) and not self.study.data.classes and self.layout == "usual"

    def _surface_parts(self) -> dict[str, Any]:
        assert self.map.truth
        image = self.memo(truth.surface, self.map.truth, *style.scale_of(self.study.data))
        titles = {"html:now": Html("k-NN"), "html:twin": Html("The true surface")}
        return {"twin": self.map.figure([]), "twin_images": [image], "twin_query": []} | titles

    def query_keys(self) -> list[Key]:
        found = [keys.ring("Query", text="?")]
        if result := self.verdict:
            if query.is_ringed(self.study, result):
                found.append(keys.ring("Neighbour"))
            found.append(keys.line(f"Reach of k = {len(result.rows):,}", width=1))
        return found

    def point_keys(self) -> list[Key]:
        count = len(self.study.sample.test)
        return [keys.dot(words.counted(count, "test point"), 1, is_hollow=True)] if count else []

    def all_keys(self) -> list[Key]:
        study, scene, drawn = self.study, self.scene, self.map
        found = [] if scene.hide_query else self.query_keys()
        if self.shows_regions and study.data.classes:
            present, raster = np.flatnonzero(np.bincount(study.data.y)).tolist(), rasters.regions(study, drawn.grid)
            if len(present) > 1 and not (raster and raster.is_sharp and np.ptp(raster.layers[0]) == 0):
                found.append(keys.boundary(present))
            if scene.regions == "shares":
                found.append(keys.fading("Vote share, from low to 100%", style.colour(present[0])))
            if scene.mark_ties:
                found.append(keys.stripes("Tied vote"))
        if drawn.is_graph:
            found += [keys.line("k-NN", style.colour(0), width=3)] if self.shows_regions else []
            found += [keys.line("Truth", dash="dashed")] if drawn.has_true_curve else []
            found += [keys.line("Straight-line fit", style.colour(4), "dotted")] if scene.line else []
        if drawn.bayes_boundary:
            found.append(keys.line("Bayes boundary", width=3))
        found += self.point_keys()
        if drawn.writing.has_piles:
            found.append(keys.text("Points in one place", "×2"))
        return found + self.keys()
