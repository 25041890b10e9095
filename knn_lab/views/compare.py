"""The pinned settings beside the current ones, hatched where they disagree."""

from functools import cached_property
from typing import Any

import numpy as np
from msgspec import structs

from knn_lab.figures import layers, words
from knn_lab.figures.markup import button, join, setting
from knn_lab.figures.style import Figure, Screen
from knn_lab.scene.scene import Scene
from knn_lab.study import rasters
from knn_lab.study.digits import number, percent
from knn_lab.study.rasters import Grid, Raster
from knn_lab.study.study import Study
from knn_lab.views.view import View


class Compare(View):
    name, title, place = "compare", "Compare two settings", 7
    layout = "two-maps"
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
        return [self.memo(_hatching, apart, unit, self.screen)] if apart else []

    def note(self) -> str:
        if (raster := self.disagreement()) is None:
            return "Comparing…"
        apart, about = raster.layers.mean(), "" if raster.is_sharp else "about "
        if self.study.data.classes:
            return f"The two disagree on {about}{percent(apart)} of the view, shown hatched."
        return f"The two differ by {about}{number(apart)} on average; the hatching is darker where they differ more."

    def more_parts(self) -> dict[str, Any]:
        pin = button("Pin current", setting("pinned", structs.asdict(self.scene.settings)))
        return self.pinned.map_parts("twin", tuple(self.images())) | {
            "html:now": join([f"Now: {words.settings(self.scene)}"]),
            "html:twin": join([f"Pinned: {words.settings(self.pinned.scene)}", pin]),
        }


def _apart(one: Raster, other: Raster, grid: Grid, are_classes: bool) -> Raster:
    """For each cell: 0 or 1 for classes, and otherwise the difference in the target's unit."""
    apart = one.at(grid) != other.at(grid) if are_classes else np.abs(one.at(grid) - other.at(grid))
    return Raster(grid, apart[None], one.is_sharp and other.is_sharp)


def _hatching(apart: Raster, unit: float, screen: Screen) -> Figure:
    return layers.hatched((apart.layers[0] / (unit or 1)).clip(max=1), apart.grid.box, screen)
