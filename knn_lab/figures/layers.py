"""Rasters as small palette PNGs, to lie under the points."""

import base64
import struct
import zlib
from typing import Any

import numpy as np

from knn_lab.core.arrays import Array
from knn_lab.figures.style import Figure, Screen, colour, in_grey, rgb, value_colours
from knn_lab.scene.scene import Box
from knn_lab.study.rasters import Raster

SHADES = 20


class Layer(dict[str, Any]):
    """A picture as Plotly places it. What it was made from stays with it, so that a saved figure can trace it."""

    classes: Raster | None = None  # if it shows their regions
    marks_ties = False

    def __init__(self, pixels: Array, palette: list[list[Any]] | Array, box: Box) -> None:
        self.pixels, self.palette, self.box = pixels.astype(np.uint8, copy=False), np.array(palette), box
        left, right, bottom, top = box
        super().__init__(source=png(self.pixels, palette), sizing="stretch", layer="below")
        self.update(xref="x", x=left, sizex=right - left, yref="y", y=top, sizey=top - bottom)

    def in_grey(self) -> "Layer":
        return Layer(self.pixels, np.column_stack([in_grey(self.palette[:, :3]), self.palette[:, 3]]), self.box)


def tint(screen: Screen) -> float:
    return 0.24 if screen.dark else 0.19


def classes(raster: Raster, count: int, mark_ties: bool, screen: Screen) -> Figure:
    """Each class has a run of palette entries: its tints, palest first, and last its boundary."""
    winners, tied = raster.layers[0].astype(np.uint8), raster.layers[1] > 0
    if len(raster.layers) > 2:
        shades = min(SHADES, 255 // count - 1)
        tints = np.linspace(0.02, 0.5, shades)
        shade = ((raster.layers[2] - 1 / 3) * 1.5 * (shades - 1)).round().clip(0).astype(np.uint8)
    else:
        tints, shade = np.array([tint(screen)]), 0
    run = len(tints) + 1
    pixels = winners * np.uint8(run) + shade
    if raster.is_sharp:
        on_boundary = edges(winners, both_sides=True)
        pixels[on_boundary] = winners[on_boundary] * run + len(tints)
    palette = [[*rgb(colour(label)), 255 * opacity] for label in range(count) for opacity in (*tints, 0.75)]
    if mark_ties:
        if len(pixels) == 1:
            pixels, tied = (layer.repeat(screen.cells[1], axis=0) for layer in (pixels, tied))
        pixels[tied & _stripes(pixels.shape) if raster.is_sharp else tied] = len(palette)
    layer = Layer(pixels, [*palette, [*rgb(screen.ink), 150]], raster.grid.box)
    layer.classes, layer.marks_ties = raster, mark_ties
    return layer


def values(raster: Raster, low: float, high: float) -> Figure:
    pixels = ((raster.layers[0] - low) * (127 / (high - low))).round().clip(0, 127)
    palette = np.column_stack([value_colours(np.linspace(0, 1, 128)), np.full(128, 150)])
    return Layer(pixels, palette, raster.grid.box)


def inked(amount: Array, box: Box, screen: Screen) -> Figure:
    """The theme's ink, with an opacity in 0..1 for each cell."""
    palette = [[*rgb(screen.ink), level * 17] for level in range(16)]
    return Layer((amount * np.float32(15)).round(), palette, box)


def dotted(amount: Array, box: Box, screen: Screen) -> Figure:
    """Unlike the stripes of a tied vote."""
    down, across = (np.arange(side) // screen.fineness % 6 < 2 for side in amount.shape)
    return inked(amount * np.where(np.outer(down, across), 0.9, 0.12), box, screen)


def edges(labels: Array, both_sides: bool = False) -> Array:
    """The cells that differ from the next one across or up."""
    across, up = labels[:, 1:] != labels[:, :-1], labels[1:] != labels[:-1]
    found = np.zeros(labels.shape, dtype=bool)
    found[:, 1:] = across
    found[1:] |= up
    if both_sides:
        found[:, :-1] |= across
        found[:-1] |= up
    return found


def _stripes(shape: tuple[int, ...]) -> Array:
    return np.add.outer(*(np.arange(side, dtype=np.uint16) for side in shape)) % 7 < 2


def png(pixels: Array, palette: list[list[Any]] | Array) -> str:
    """The address of a picture whose pixels, bottom row first, are places in a palette of RGBA.

    It is written out here because Pillow has no build for the browser.
    """
    (height, width), colours = pixels.shape, np.array(palette).astype(np.uint8)
    lines = np.zeros((height, width + 1), np.uint8)  # Each begins with its filter, which is none.
    lines[:, 1:] = pixels[::-1]
    chunks = {
        b"IHDR": struct.pack(">2I5B", width, height, 8, 3, 0, 0, 0),
        b"PLTE": colours[:, :3].tobytes(),
        b"tRNS": colours[:, 3].tobytes(),
        b"IDAT": zlib.compress(lines.data, 1),
        b"IEND": b"",
    }
    file = b"\x89PNG\r\n\x1a\n" + b"".join(
        len(data).to_bytes(4) + name + data + zlib.crc32(name + data).to_bytes(4) for name, data in chunks.items()
    )
    return "data:image/png;base64," + base64.b64encode(file).decode()
