"""The points on the map: which get a marker, how it looks, and what is written beside it."""

from typing import NamedTuple

import numpy as np

from knn_lab.core.arrays import Array
from knn_lab.data.records import name_of
from knn_lab.figures import style
from knn_lab.figures.labels import labels
from knn_lab.figures.style import Screen, Trace
from knn_lab.scene.scene import Box
from knn_lab.study.sample import Sample

MAX_MARKERS = 2_000
RECENT = 100
MAX_NAMED = 80
MAX_PILES = 150
BEHIND_A_FOLD = 0.55  # the training points' opacity, while a fold is held out


class Shown(NamedTuple):
    rows: Array  # those that get a marker
    is_thinned: bool  # whether some in view go without


class Writing(NamedTuple):
    traces: list[Trace]
    has_piles: bool
    is_too_crowded: bool  # for names


def all_rows(sample: Sample) -> Shown:
    return Shown(np.concatenate([sample.train, sample.validation, sample.test]), is_thinned=False)


def thinned(sample: Sample, axes: tuple[int, ...], box: Box) -> Shown:
    rows, corners = all_rows(sample).rows, np.reshape(box, (2, 2))
    places = sample.places(rows, axes)
    rows = rows[((places >= corners[:, 0]) & (places <= corners[:, 1])).all(axis=1)]
    if len(rows) <= MAX_MARKERS:
        return Shown(rows, is_thinned=False)
    # A fixed lottery keeps the same markers from edit to edit, and the newest points always show.
    tickets = np.where(rows < len(sample.y) - RECENT, rows * 0.6180339887 % 1, 0)
    return Shown(np.sort(rows[np.argpartition(tickets, MAX_MARKERS)[:MAX_MARKERS]]), is_thinned=True)


def look_of(label: int, suffix: str = "") -> Trace:
    return {"color": style.colour(label), "symbol": style.symbol(label) + suffix}


class Pen(NamedTuple):
    sample: Sample
    axes: tuple[int, ...]
    size: float
    screen: Screen

    def markers(self, rows: Array, is_hollow: bool = False, opacity: float = 1.0, has_rim: bool = False) -> list[Trace]:
        sample, screen = self.sample, self.screen
        places, targets, suffix = sample.places(rows, self.axes), sample.y[rows], "-open" if is_hollow else ""
        outline = {"width": 1.6} if is_hollow else {"width": 0.8, "color": screen.paper}
        if has_rim:
            outline = {"width": 2 * screen.zoom, "color": screen.ink}
        looks: list[tuple[Array | slice, Trace]] = []
        if sample.data.classes:
            looks = [(targets == label, look_of(label, suffix)) for label in np.unique(targets).tolist()]
        elif len(rows):
            low, high = style.scale_of(sample.data)
            shades = style.value_colours((targets - low) / (high - low))
            inks = screen.soft_ink if len(self.axes) == 1 else [style.hex_code(shade) for shade in shades]
            looks = [(slice(None), {"color": inks, "symbol": "circle" + suffix})]
        shared = {"size": self.size, "line": outline}
        return [
            style.scatter(places[part].T, "markers", marker=shared | look, opacity=opacity, meta="points")
            | {"customdata": rows[part].tolist()}
            for part, look in looks
        ]


def points(pen: Pen, rows: Array, voters: Array, hidden: int | None) -> list[Trace]:
    is_test, votes = np.isin(rows, pen.sample.test), np.isin(rows, voters)
    is_validation = np.isin(rows, pen.sample.validation)
    dropped = ~is_test & ~is_validation & ~votes & (rows != hidden)
    opacity = BEHIND_A_FOLD if len(pen.sample.validation) else 1.0
    return [
        *pen.markers(rows[dropped], opacity=0.22),
        *pen.markers(rows[is_test], is_hollow=True),
        *pen.markers(rows[votes], opacity=opacity),
        *pen._replace(size=1.15 * pen.size).markers(rows[is_validation & (rows != hidden)], has_rim=True),
    ]


def writing(pen: Pen, shown: Array, hidden: int | None, box: Box, has_names: bool) -> Writing:
    sample, corners = pen.sample, np.reshape(box, (2, 2))
    rows = shown[shown != hidden]
    places = sample.places(rows, pen.axes)
    is_in_view = ((places >= corners[:, 0]) & (places <= corners[:, 1])).all(axis=1)
    rows, spots = rows[is_in_view], places[is_in_view] @ [1, 1j]
    spots, first, pile_of, counts = np.unique(spots, return_index=True, return_inverse=True, return_counts=True)
    if len(shown) < sample.size and (counts > 1).any():  # Those without a marker count too.
        rest = np.setdiff1d(all_rows(sample).rows, shown, assume_unique=True)
        others = sample.places(rest[rest != hidden], pen.axes) @ [1, 1j]
        nearest = np.searchsorted(spots, others).clip(max=len(spots) - 1)
        counts += np.bincount(nearest[spots[nearest] == others], minlength=len(spots))
    is_too_crowded = has_names and len(spots) > MAX_NAMED
    has_names = has_names and not is_too_crowded
    chosen = np.argsort(-counts, kind="stable")[: len(spots) if has_names else min((counts > 1).sum(), MAX_PILES)]
    texts = []
    for pile, count in zip(chosen.tolist(), counts[chosen].tolist(), strict=True):
        named = rows[pile_of == pile][: 1 if count > 3 else 3] if has_names else []
        names = ", ".join(name_of(sample.data, row).removeprefix("Row ") for row in named)
        texts.append(names if len(named) == count else f"{names} ×{count:,}".strip())
    font = pen.screen.bold | {"size": (13 if has_names else 11) * pen.screen.zoom, "weight": 600}
    room = pen.size + (10 if has_names else 2) * pen.screen.zoom  # A name keeps clear of a neighbour's ring.
    written = labels(sample.places(rows[first[chosen]], pen.axes), texts, box, pen.screen, room, font)
    traces = [*_mixed_piles(pen, rows, pile_of, box), written] if texts else []
    return Writing(traces, bool((counts > 1).any()), is_too_crowded)


def _mixed_piles(pen: Pen, rows: Array, pile_of: Array, box: Box) -> list[Trace]:
    """Where classes share a place, the last drawn would hide the rest. Each gets a small marker there instead."""
    if not pen.sample.data.classes:
        return []
    pairs, first = np.unique(np.column_stack([pile_of, pen.sample.y[rows]]), axis=0, return_index=True)
    kinds = np.bincount(pairs[:, 0])[pairs[:, 0]]
    pairs, rows, kinds = pairs[kinds > 1], rows[first][kinds > 1], kinds[kinds > 1]
    if not len(rows):
        return []
    turns = 2 * np.pi * (np.arange(len(rows)) - np.searchsorted(pairs[:, 0], pairs[:, 0])) / kinds
    grain = pen.screen.grain(box)
    places = pen.sample.places(rows, pen.axes)
    spread = places + 0.42 * pen.size * np.column_stack([-np.cos(turns), np.sin(turns)]) * grain
    traces = [style.scatter(places.T, "markers", marker={"size": 1.5 * pen.size, "color": pen.screen.paper})]
    for label in np.unique(pairs[:, 1]).tolist():
        look = look_of(label) | {"size": 0.8 * pen.size}
        traces.append(style.scatter(spread[pairs[:, 1] == label].T, "markers", marker=look))
    return traces
