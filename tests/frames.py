"""Reading a frame as the browser gets it, and working out by other means what it should hold."""

import base64
import html
import io
import re

import numpy as np
import pytest
from PIL import Image
from scipy import ndimage

from knn_lab import KNNClassifier, KNNRegressor
from knn_lab.figures import style
from knn_lab.figures.style import Screen
from tests.definition import Definition
from tests.scenes import finished

SCREEN = Screen(60, 44)  # Not square, so that a transposed picture cannot pass.

CHECKED = set()


def checks(view):
    """Marks a test as the numeric check of a view."""
    CHECKED.add(view)
    return lambda test: test


@pytest.fixture(autouse=True)
def few_cells(monkeypatch):
    """A cell for each of SCREEN's pixels, which are few enough for the plain definition."""
    monkeypatch.setattr(style, "LEAST_CELLS", 1)


def frame(scene):
    return finished(scene, SCREEN)[1]


def pixels(image):
    """Red, green, blue and opacity, the top row first."""
    return np.array(Image.open(io.BytesIO(base64.b64decode(image["source"].split(",")[1]))).convert("RGBA"))


def opacity(image):
    return pixels(image)[..., 3] / 255


def classes_in(image):
    """The class whose colour each pixel has, or -1."""
    matches = (pixels(image)[..., None, :3] == [style.rgb(code) for code in style.COLOURS]).all(axis=-1)
    return np.where(matches.any(axis=-1), matches.argmax(axis=-1), -1)


def at_each_pixel(image, function):
    """What a function of many places gives for the pixels' centres, where the frame puts the image."""
    high, wide, _ = pixels(image).shape
    xs = image["x"] + (np.arange(wide) + 0.5) * image["sizex"] / wide
    ys = image["y"] - (np.arange(high) + 0.5) * image["sizey"] / high
    values = np.array(function(np.array([(x, y) for y in ys for x in xs])))
    return values.reshape(high, wide, *values.shape[1:])


def beside_a_border(labels):
    cross = ndimage.generate_binary_structure(2, 1)
    return ndimage.maximum_filter(labels, footprint=cross) != ndimage.minimum_filter(labels, footprint=cross)


def thin_borders(labels):
    """The pixels that differ from the one to their left or the one below."""
    padded = np.pad(labels, 1, mode="edge")
    return (labels != padded[1:-1, :-2]) | (labels != padded[2:, 1:-1])


def places(*traces):
    return np.array([place for trace in traces for place in zip(trace["x"], trace["y"], strict=True)], dtype=float)


def lines(parts):
    return [trace for trace in parts["map"]["data"] if trace["mode"] == "lines"]


def with_symbol(traces, symbol):
    (trace,) = [trace for trace in traces if trace.get("marker", {}).get("symbol") == symbol and "meta" not in trace]
    return trace


def text(markup):
    return html.unescape(re.sub("<[^>]+>", " ", markup))


def numbers(markup):
    """A comma within a number groups thousands."""
    found = re.findall(r"−?[0-9]+(?:,[0-9]{3})*(?:\.[0-9]+)?", text(markup))
    return [float(one.replace("−", "-").replace(",", "")) for one in found]


def paragraphs(markup, css):
    return re.findall(f'<p class="{css}">(.*?)</p>', markup)


def table_rows(markup):
    rows = [re.findall("<td>(.*?)</td>", row) for row in re.findall("<tr>(.*?)</tr>", markup)]
    return [[text(cell).strip() for cell in row] for row in rows if row]


def as_written(values):
    """Equal to the three digits that the page gives."""
    return pytest.approx(values, rel=5e-3)


def definition_of(scene):
    """From the scene's own fields, so that a setting lost on the way to the lab's model shows."""
    settings = {name: getattr(scene, name) for name in ("k", "metric", "p", "weights", "scale")}
    model = KNNClassifier(ties=scene.ties, **settings) if scene.data.classes else KNNRegressor(**settings)
    return Definition(model.fit(scene.data.X, scene.data.y))
