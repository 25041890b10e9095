"""A question's grid as black and white SVG, with or without the 1-NN boundary. Lengths are tenths of a millimetre."""

from collections.abc import Iterator

import numpy as np

from knn_lab.core.arrays import Array
from knn_lab.core.grid import decision_grid
from knn_lab.figures import style
from knn_lab.figures.labels import SIDES
from knn_lab.figures.markup import Html, tag
from knn_lab.handouts.outlines import outlines
from knn_lab.handouts.worksheet.question import Question
from knn_lab.handouts.worksheet.wording import axis_titles, point
from knn_lab.study.digits import number
from knn_lab.study.rasters import Grid

SQUARE, STRIP = (860, 860), (1720, 160)  # the grid's width and height, with two features and with one
MARKER, FONT = 28, 29
CELLS = 430


class Frame:
    """Both axes have the same scale in the units that distance is measured in."""

    def __init__(self, question: Question) -> None:
        places, unit = np.vstack([question.X, question.query]), question.scaler.unit
        low, high = places.min(axis=0), places.max(axis=0)
        if question.side:
            low, high = np.zeros_like(low), np.full_like(high, question.side)
        spans = (((high - low) / unit).max() or 1) * unit
        is_whole = bool((places == places.round()).all())
        most_lines = 60 if len(low) == 1 else 30
        self.steps = [1 if is_whole and span <= most_lines else _round_step(span / 16) for span in spans]
        margins = 0.18 if len(low) == 2 else 0.06  # room for the outermost points' labels
        spans = spans + (np.maximum(margins * spans, 1.2 * np.array(self.steps)) / unit).max() * unit
        self.low, self.spans = (low + high - spans) / 2, spans
        self.width, self.height = SQUARE if len(low) == 2 else STRIP

    def on_paper(self, places: Array) -> Array:
        shares = (places - self.low) / self.spans
        ups = shares[:, 1] if len(self.low) == 2 else np.full(len(places), 0.5)
        return np.column_stack([shares[:, 0] * self.width, (1 - ups) * self.height])

    def lines(self, axis: int) -> Iterator[tuple[float, str]]:
        """How far along its axis each line is, and its number if there is room."""
        step, low, span = self.steps[axis], self.low[axis], self.spans[axis]
        counts = range(int(np.ceil(low / step)), int(np.floor((low + span) / step)) + 1)
        texts = [number(count * step, 12) for count in counts]
        needed = FONT * (0.56 * max(map(len, texts)) + 0.6 if axis == 0 else 1.4)
        every = _round_step(max(needed / (step / span * self.width), 1))
        for count, text in zip(counts, texts, strict=True):
            yield (count * step - low) / span * self.width, "" if count % every else text


def _round_step(least: float) -> float:
    power = 10.0 ** np.floor(np.log10(least))
    return float(next(power * first for first in (1, 2, 5, 10) if power * first >= least))


def figure(question: Question, with_boundary: bool) -> Html:
    frame, titles = Frame(question), axis_titles(question)
    width, height, left = frame.width, frame.height, 20.0
    across = list(frame.lines(0))
    grid = "".join(f"M{x:.1f} 0V{height}" for x, _ in across)
    texts = [_text(text, x, height + 36) for x, text in across if text]
    texts.append(_text(titles[0], width / 2, height + 76))
    if len(titles) == 2:
        up = list(frame.lines(1))
        left = 60 + 0.56 * FONT * max(len(text) for _, text in up)
        grid += "".join(f"M0 {height - y:.1f}H{width}" for y, _ in up)
        texts += [_text(text, -10, height - y + 10, text_anchor="end") for y, text in up if text]
        texts.append(_text(titles[1], -height / 2, 28 - left, transform="rotate(-90)"))
    else:
        grid += f"M0 {height / 2}H{width}"
    return tag(
        "svg",
        tag("path", d=grid, stroke="#999", stroke_width=1.2),
        tag("svg", *_regions(question, frame), width=width, height=height) if with_boundary else "",
        tag("rect", width=width, height=height, fill="none", stroke="#000", stroke_width=2),
        *texts,
        *_points(question, frame),
        viewBox=f"{-left:.0f} -14 {width + left + 30:.0f} {height + 104}",
        css="figure",
        font_size=FONT,
        text_anchor="middle",
        role="img",
        aria_label="The points of the table on a grid",
    )


def glyph(label: int) -> Html:
    return tag("svg", _marker(label, 0, 0), viewBox="-22 -22 44 44", css="glyph")


def _text(text: str, x: float, y: float, **attributes: str) -> Html:
    return tag("text", text, x=f"{x:.0f}", y=f"{y:.0f}", **attributes)


def _marker(label: int, x: float, y: float) -> Html:
    fill = "#fff" if label % 2 else "#000"
    if not (shape := style.SHAPES.get(style.symbol(label))):
        return tag("circle", cx=f"{x:.1f}", cy=f"{y:.1f}", r=MARKER / 2, fill=fill)
    return tag("path", d=_ring(np.array(shape) * MARKER + [x, y]), fill=fill, stroke="#000", stroke_width=3)


def _ring(corners: Array) -> str:
    return "M" + " ".join(f"{x:.1f},{y:.1f}" for x, y in corners.tolist()) + "Z"


def _points(question: Question, frame: Frame) -> Iterator[Html]:
    spots = frame.on_paper(np.vstack([question.X, question.query]))
    piles: dict[tuple[float, ...], list[str]] = {}
    for row, (x, y) in enumerate(spots[:-1].tolist()):
        yield _marker(int(question.y[row]) if question.classes else 0, x, y)
        piles.setdefault((x, y), []).append(point(row))
    x, y = spots[-1].tolist()
    piles.setdefault((x, y), []).append("Q")
    for ink, width in (("#fff", 11), ("#000", 5)):
        yield tag("path", d=f"M{x - 14:.1f} {y - 14:.1f}l28 28m0 -28l-28 28", stroke=ink, stroke_width=width)
    taken, halves = spots, np.full(spots.shape, MARKER / 2)
    for spot, names in piles.items():
        # Unlike on the screen, no label may be left out: each takes the side where it covers least.
        text = ", ".join(names)
        half = FONT * np.array([0.31 * len(text), 0.42])
        near = SIDES[[6, 7, 4, 5, 3, 0, 1, 2] if frame.height == frame.width else [3, 0]] * (half + MARKER / 2 + 5)
        tried = (spot + np.vstack([near, 1.9 * near])).clip(half + 8, [frame.width, frame.height] - half - 8)
        covered = (half + halves + 4 - np.abs(tried[:, None] - taken)).clip(min=0).prod(axis=2).sum(axis=1)
        best = tried[covered.argmin()]
        taken, halves = np.vstack([taken, best]), np.vstack([halves, half])
        yield _text(text, best[0], best[1] + 0.35 * FONT, css="label")


def _regions(question: Question, frame: Frame) -> Iterator[Html]:
    shares = (np.arange(CELLS)[:, None] + 0.5) / CELLS
    centres = question.scaler(frame.low + shares * frame.spans)
    if frame.height == frame.width:
        answers = decision_grid(question.model, *centres.T)
    else:
        answers = np.tile(question.model.predict(centres), (frame.height * CELLS // frame.width, 1))
    grid = Grid((0, frame.width, frame.height, 0), CELLS, len(answers))
    for answer in np.unique(question.y):
        rings = outlines(np.isclose(answers, answer, rtol=1e-12, atol=0), grid)
        # The grid shows through. Drawn on top, it would hide a boundary that runs along one of its lines.
        shade = f"{0.18 * answer / (len(question.classes) - 1):.2f}" if question.classes else 0
        path = "".join(_ring(_straightened(ring, 1.1 * frame.width / CELLS)) for ring in rings)
        yield tag("path", d=path, fill_opacity=shade, fill_rule="evenodd", stroke="#000", stroke_width=5, css="region")


def _straightened(ring: Array, tolerance: float) -> Array:
    """Douglas and Peucker's simplification, which turns the cells' stairs back into lines."""
    corners, kept, stretches = ring @ [1, 1j], {0}, [(0, len(ring) - 1)]
    while stretches:
        start, end = stretches.pop()
        offsets, chord = corners[start:end] - corners[start], corners[end] - corners[start]
        away = np.abs((offsets / chord).imag * chord if chord else offsets)
        if away.max() > tolerance:
            kept.add(farthest := start + int(away.argmax()))
            stretches += [(start, farthest), (farthest, end)]
    return ring[sorted(kept)]
