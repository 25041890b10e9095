"""A scene's small picture, for the list of recent work."""

import numpy as np

from knn_lab.core.arrays import Array
from knn_lab.figures import style
from knn_lab.figures.layers import png
from knn_lab.scene import edits
from knn_lab.scene.scene import Scene

SIDE = 96
MOST_DOTS = 400
SHADES = 50
GREY = style.rgb("#85858C")


def thumbnail(scene: Scene) -> str:
    """A PNG's address. Its paper is clear, so it suits both themes."""
    if scene.board == "map":
        return _dots(scene)
    values = np.reshape(scene.query, (8, 8)) if scene.board == "image" else scene.data.X[:12, scene.used[:12]]
    levels = (values * 15 / (values.max(initial=0) or 1)).clip(0, 15) if values.size else np.zeros((1, 1))
    return png(levels[::-1].repeat(8, axis=0).repeat(8, axis=1), [[*GREY, 30 + 15 * level] for level in range(16)])


def _dots(scene: Scene) -> str:
    data, pixels = scene.data, np.zeros((SIDE, SIDE), dtype=np.uint8)
    rows = np.linspace(0, len(data.y) - 1, min(len(data.y), MOST_DOTS)).astype(int)
    inks: Array
    if data.classes:
        inks, colours = data.y[rows], [style.rgb(style.colour(label)) for label in range(len(data.classes))]
    else:
        low, high = style.scale_of(data)
        inks = (data.y[rows] - low) / (high - low) * (SHADES - 1)
        colours = style.value_colours(np.linspace(0, 1, SHADES)).tolist()
    if len(rows):
        places, size = edits.plotted(data, scene.axes)[rows], 4 if len(rows) > 60 else 7
        spans = np.ptp(places, axis=0)
        shares = np.where(spans > 0, (places - places.min(axis=0)) / np.where(spans > 0, spans, 1), 0.5)
        across, up = (6 + shares * (SIDE - 12 - size)).astype(int).T
        for right, above in np.ndindex(size, size):
            pixels[up + above, across + right] = inks + 1
    return png(pixels, [[0, 0, 0, 0], *([*colour, 255] for colour in colours)])
