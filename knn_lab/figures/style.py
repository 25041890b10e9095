"""Colours, shapes and sizes. A class's look depends on its number alone."""

import colorsys
from typing import Annotated, Any

import numpy as np
from msgspec import Meta, Struct

from knn_lab.core.arrays import Array
from knn_lab.data.dataset import Dataset
from knn_lab.data.generators import REACH, Recipe

Figure = dict[str, Any]
Trace = dict[str, Any]

# Okabe and Ito's colour-blind safe set, with the yellow deepened for white and the black greyed for dark.
COLOURS = ("#1479BE", "#E69F00", "#009E73", "#CC79A7", "#D55E00", "#56B4E9", "#C7BC1E", "#85858C")
SYMBOLS = ("circle", "square", "triangle-up", "diamond", "cross", "triangle-down", "x", "star", "pentagon")
VIRIDIS = ("#440154", "#414487", "#2A788E", "#22A884", "#7AD151", "#FDE725")
ALARM = "#E5383B"
LEAST_CELLS = 512
MOST_CELLS = 1_000


def _corners(radii: list[float], count: int, turn: float = 0) -> list[list[float]]:
    angles = 2 * np.pi * (np.arange(count) / count + turn)
    return (np.resize(radii, count) * np.array([np.sin(angles), -np.cos(angles)])).T.round(3).tolist()


def _plus(turn: float) -> list[list[float]]:
    arm = np.array([-0.2 - 0.58j, 0.2 - 0.58j, 0.2 - 0.2j])
    corners = np.outer(np.exp(2j * np.pi * (np.arange(4) / 4 + turn)), arm).ravel().round(3)
    return np.column_stack([corners.real, corners.imag]).tolist()


# Each symbol's corners at size 1, for the map and its legend. The names are Plotly's, for saved figures.
SHAPES = {
    "square": _corners([0.64], 4, 1 / 8),
    "triangle-up": _corners([0.7], 3),
    "diamond": _corners([0.64], 4),
    "cross": _plus(0),
    "triangle-down": _corners([0.7], 3, 1 / 2),
    "x": _plus(1 / 8),
    "star": _corners([0.72, 0.33], 10),
    "pentagon": _corners([0.58], 5),
    "octagon": _corners([0.54], 8, 1 / 16),
}


class Screen(Struct, frozen=True):
    """The browser's side of things: the map's size in pixels, the theme, presentation mode, and touch."""

    width: Annotated[float, Meta(ge=1, le=20_000)] = 640
    height: Annotated[float, Meta(ge=1, le=20_000)] = 640
    dark: bool = False
    large: bool = False
    touch: bool = False
    fineness: Annotated[int, Meta(ge=1, le=2)] = 1  # cells along a pixel's side: more for a saved figure

    def worded(self, text: str) -> str:
        """One of the lab's own sentences, for a finger if there is no mouse."""
        return text.replace("Click", "Tap").replace("click", "tap") if self.touch else text

    @property
    def ink(self) -> str:
        return "#E8EAF0" if self.dark else "#1D2433"

    @property
    def soft_ink(self) -> str:
        return "#A6ADBD" if self.dark else "#586174"

    @property
    def paper(self) -> str:
        return "#12151C" if self.dark else "#FFFFFF"

    @property
    def rule(self) -> str:
        return "#2C323F" if self.dark else "#E3E6EC"

    @property
    def zoom(self) -> float:
        return 1.45 if self.large else 1.0

    @property
    def bold(self) -> dict[str, Any]:
        """The font for writing on the map."""
        return {"color": self.ink, "size": 14 * self.zoom, "weight": 700}

    def grain(self, box: tuple[float, float, float, float]) -> Array:
        """The map's units for each pixel, across and up."""
        left, right, bottom, top = box
        return np.array([(right - left) / self.width, (top - bottom) / self.height])

    @property
    def cells(self) -> tuple[int, int]:
        """A cell for each pixel, within limits."""
        columns, rows = np.clip([self.width, self.height], LEAST_CELLS, MOST_CELLS).astype(int).tolist()
        return columns * self.fineness, rows * self.fineness


def colour(label: int) -> str:
    if label < len(COLOURS):
        return COLOURS[label]
    return hex_code(np.array(colorsys.hls_to_rgb(label * 0.382 % 1, 0.42 + 0.09 * (label % 3), 0.55)) * 255)


def symbol(label: int) -> str:
    return SYMBOLS[label % len(SYMBOLS)]


def rgb(code: str) -> list[int]:
    return list(bytes.fromhex(code[1:]))


def faded(code: str, opacity: float) -> str:
    return "rgba({},{},{},{})".format(*rgb(code), opacity)


def value_colours(shares: Array) -> Array:
    """Red, green and blue for places in 0..1 on the scale of values."""
    stops = np.linspace(0, 1, len(VIRIDIS))
    return np.stack([np.interp(shares, stops, part) for part in np.transpose([rgb(c) for c in VIRIDIS])], -1)


def hex_code(parts: Array) -> str:
    return "#" + bytes(parts.astype(np.uint8)).hex()


def in_grey(colours: Any) -> Array:
    """Red, green and blue, each at the colour's lightness."""
    return (np.asarray(colours) @ [0.299, 0.587, 0.114])[..., None].round().repeat(3, axis=-1)


def hatching(shape: str, ink: str, spacing: float) -> Trace:
    """A filled trace's fields for one of Plotly's patterns, with nothing between its strokes."""
    pattern = {"shape": shape, "fgcolor": ink, "bgcolor": "rgba(0,0,0,0)", "size": spacing, "fgopacity": 1}
    return {
        "fillpattern": pattern | {"solidity": (0.25 if shape == "." else 0.55) / spacing},
        "fillcolor": "rgba(0,0,0,0)",
    }


def swatch(hatched: Trace, ink: str) -> Trace:
    """A legend's sample of a pattern. Plotly gives a bar's a square, and a filled line's only a sliver."""
    bolder = hatched["fillpattern"] | {"solidity": 0.25}
    look = {"pattern": bolder, "color": hatched["fillcolor"], "line": {"color": ink, "width": 0.7}}
    return {"type": "bar", "x": [None], "y": [None], "marker": look}


def scale_of(data: Dataset) -> tuple[float, float]:
    """The colour scale is also what can be drawn, so it does not shrink to a few drawn points."""
    return value_range(np.append(data.y, [-REACH, REACH]) if isinstance(data.origin, Recipe) else data.y)


def value_range(y: Array) -> tuple[float, float]:
    """The ends of the colour scale: round numbers, so that one more point seldom recolours the rest."""
    if not len(y) or np.ptp(y) == 0:
        middle = float(y[0]) if len(y) else 0.0
        return middle - max(4, abs(middle) / 2), middle + max(4, abs(middle) / 2)
    step = 10 ** np.floor(np.log10(np.ptp(y) / 2))
    return float(np.floor(y.min() / step) * step), float(np.ceil(y.max() / step) * step)


def layout(screen: Screen, x: Figure, y: Figure, **more: Any) -> Figure:
    axis = {"zeroline": False, "fixedrange": True, "gridcolor": screen.rule, "linecolor": screen.rule}
    clear = "rgba(0,0,0,0)"
    return {
        "font": {"family": '"Source Sans", sans-serif', "size": 13 * screen.zoom, "color": screen.soft_ink},
        "paper_bgcolor": clear,
        "plot_bgcolor": clear,
        "showlegend": False,
        "xaxis": axis | x,
        "yaxis": axis | y,
    } | more


def scatter(xy: Any, mode: str, **more: Any) -> Trace:
    x, y = xy
    return {"type": "scatter", "mode": mode, "x": _listed(x), "y": _listed(y)} | more


def line(xy: Any, ink: str, width: float, dash: str = "solid", **more: Any) -> Trace:
    return scatter(xy, "lines", line={"color": ink, "width": width, "dash": dash, "simplify": False}, **more)


def strokes(paths: Array, ink: str, width: float) -> Trace:
    """Many paths, (paths, corners, 2), as one trace."""
    xs, ys = ([v for path in side for v in (*path, None)] for side in np.moveaxis(paths, -1, 0).tolist())
    return line((xs, ys), ink, width)


def _listed(values: Any) -> list[Any]:
    return values.tolist() if isinstance(values, np.ndarray) else list(values)
