"""Short texts beside points, placed so that they cover neither each other nor the points that they name."""

from collections.abc import Sequence

import numpy as np

from knn_lab.core.arrays import Array
from knn_lab.figures import style
from knn_lab.figures.style import Screen, Trace
from knn_lab.scene.scene import Box

SIDES = np.array([(0, 1), (1, 0), (-1, 0), (0, -1), (0.8, 0.8), (-0.8, 0.8), (0.8, -0.8), (-0.8, -0.8)])
LETTER = 0.29  # half of a letter's width, in font sizes
MAX_LETTERS = 18


def labels(
    places: Array, texts: Sequence[str], box: Box, screen: Screen, marker_size: float, font: Trace | None = None
) -> Trace:
    """Earlier ones choose first, and one with no free side is left out."""
    font = font or screen.bold
    corner, size = np.array(box[::2]), np.array([screen.width, screen.height])
    grain = screen.grain(box)
    pixels = (places - corner) / grain
    taken, halves = pixels, np.full(pixels.shape, marker_size / 2 - 1)
    written = []
    for pixel, text in zip(pixels, texts, strict=True):
        text = text if len(text) <= MAX_LETTERS else text[: MAX_LETTERS - 1] + "…"
        half = font["size"] * np.array([LETTER * len(text) + 0.1, 0.45])
        tried = pixel + SIDES * (half + marker_size / 2 + 2)
        is_free = (np.abs(tried[:, None] - taken) >= half + halves).any(axis=2).all(axis=1)
        is_free &= ((tried >= half) & (tried <= size - half)).all(axis=1)
        if is_free.any():
            taken, halves = np.vstack([taken, tried[is_free.argmax()]]), np.vstack([halves, half])
            written.append(text)
    return style.scatter((taken[len(pixels) :] * grain + corner).T, "text", text=written, textfont=font)
