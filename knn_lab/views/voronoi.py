"""Each point's cell, under the scene's own distance."""

from knn_lab.core.models import KNN
from knn_lab.core.tiles.summaries import nearest_rows
from knn_lab.figures import keys, layers
from knn_lab.figures.keys import Key
from knn_lab.figures.style import Figure, Screen
from knn_lab.study.jobs import Slices
from knn_lab.study.rasters import Grid, LastMaps, Raster, sharpening
from knn_lab.study.study import Slice
from knn_lab.views.view import View


class Voronoi(View):
    name, title, place = "voronoi", "Voronoi cells", 3

    def images(self) -> list[Figure]:
        cells = self.memo.job(_cells, self.study.nearest_voter, self.study.slice, self.map.grid)
        return [self.memo(_outlines, cells, self.screen)] if cells else []

    def keys(self) -> list[Key]:
        return [keys.line("Voronoi cell", width=1)]

    def note(self) -> str:
        return "Each cell holds the places nearest to its point. At k = 1, the regions are unions of cells."


def _cells(model: KNN, where: Slice, grid: Grid) -> Slices[Raster | None]:
    return sharpening(where.of(model), nearest_rows(model), grid, LastMaps())


def _outlines(cells: Raster, screen: Screen) -> Figure:
    return layers.inked(layers.edges(cells.layers[0]) * 0.45, cells.grid.box, screen)
