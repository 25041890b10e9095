"""The pinned settings beside the current ones, dotted where they disagree."""

from functools import cached_property
from typing import Any

import numpy as np
from msgspec import structs

from knn_lab.figures import keys, layers, words
from knn_lab.figures.keys import Key
from knn_lab.figures.markup import Html, button, join, setting
from knn_lab.figures.style import Figure, Screen
from knn_lab.scene.scene import Scene
from knn_lab.study import curves, rasters
from knn_lab.study.digits import number, percent
from knn_lab.study.rasters import Grid, Raster
from knn_lab.study.study import Study
from knn_lab.views.view import View


class Compare(View):
    name, title, place = "compare", "Compare two settings", 7
    layout = "two-maps"
    needs_map = False
    scored_model = "Now"

    @classmethod
    def opening(cls, scene: Scene) -> dict[str, Any]:
        return {"pinned": scene.settings}

    @cached_property
    def pinned(self) -> View:
        settings = structs.asdict(self.scene.pinned or self.scene.settings)
        return View(Study(structs.replace(self.scene, **settings), self.memo), self.screen)

    def disagreement(self) -> Raster | None:
        now, pinned = (rasters.regions(study, self.map.grid) for study in (self.study, self.pinned.study))
        return now and pinned and self.memo(_apart, now, pinned, self.map.grid, bool(self.study.data.classes))

    def images(self) -> list[Figure]:
        unit = 1.0 if self.study.data.classes else float(self.study.data.y.std())
        apart = None if self.map.is_graph else self.disagreement()
        return [self.memo(_dots, apart, unit, self.screen)] if apart else []

    def keys(self) -> list[Key]:
        return [] if self.map.is_graph else [keys.dots("They disagree" if self.study.data.classes else "They differ")]

    def note(self) -> str:
        if self.scene.board != "map":
            said = "" if self.scene.hide_query else words.verdict(self.pinned.study, self.pinned.verdict)
            return f"Pinned ({words.settings(self.pinned.scene)}): {said} {self._pinned_score()}"
        if (raster := self.disagreement()) is None:
            return "Comparing…"
        apart, about = raster.layers.mean(), "" if raster.is_sharp else "about "
        if self.study.data.classes:
            return f"The two disagree on {about}{percent(apart)} of the view, shown dotted."
        dots = "" if self.map.is_graph else "; the dots are stronger where they differ more"
        return f"The two differ by {about}{number(apart)} on average{dots}."

    def _pinned_score(self) -> str:
        study = self.pinned.study
        score = self.memo.job(curves.left_out_at_k, study.trained)
        written = study.task.written(study.task.shown(score.values.item()))
        return f"Its leave-one-out {study.task.score} is {'about ' if score.is_estimate else ''}{written}."

    def details(self) -> list[Html]:
        return [] if self.scene.board == "map" else [self._pin()]

    def _pin(self) -> Html:
        return button("Pin current", setting("pinned", structs.asdict(self.scene.settings)))

    def more_parts(self) -> dict[str, Any]:
        if self.scene.board != "map":
            return {}
        return self.pinned.map_parts("twin", tuple(self.images())) | {
            "html:now": join([f"Now: {words.settings(self.scene)}"]),
            "html:twin": join([f"Pinned: {words.settings(self.pinned.scene)}", self._pin()]),
        }


def _apart(one: Raster, other: Raster, grid: Grid, are_classes: bool) -> Raster:
    """For each cell: 0 or 1 for classes, and otherwise the difference in the target's unit."""
    apart = one.at(grid) != other.at(grid) if are_classes else np.abs(one.at(grid) - other.at(grid))
    return Raster(grid, apart[None], one.is_sharp and other.is_sharp)


def _dots(apart: Raster, unit: float, screen: Screen) -> Figure:
    return layers.dotted((apart.layers[0] / (unit or 1)).clip(max=1), apart.grid.box, screen)
