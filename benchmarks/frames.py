"""A search for slow frames, over random combinations of data, size, settings and view."""

import os
import random
from collections.abc import Iterator
from time import perf_counter
from typing import Any

import msgspec
import numpy as np

from benchmarks.timing import Rows, ms
from knn_lab.core.metrics import METRICS
from knn_lab.core.weightings import WEIGHTINGS
from knn_lab.scene.scene import MAX_NOISE_CELLS, Scene, change, metrics_for
from knn_lab.scene.sources import MAX_NUMBERS
from knn_lab.views import VIEWS
from tests.scenes import Visitor, generated, own
from tests.test_cross_product import OPTIONS

SEED = int(os.environ.get("KNN_LAB_SEED", 0))
SCENES = int(os.environ.get("KNN_LAB_SCENES", 300))
RESTS = 4
MANY_ROWS = 20_000
Case = dict[str, Any]

FACTORS: dict[str, list[Any]] = {
    "rows": [60, 200, 500, 601, 2_000, 8_000, MANY_ROWS, 100_000, 200_000],
    "features": [1, 2, 2, 2, 3, 10, 30, 64, 300, 1_000],
    "values": ["smooth", "0 to 9", "25 distinct rows", "a far row", "a constant column", "bits", "generated"],
    "classes": [0, 2, 3, 50],
    "metric": list(METRICS),
    "p": [1.5, 3, 100],
    "scale": ["none", "standard", "minmax", "whiten"],
    "weights": list(WEIGHTINGS),
    "k": [1, 7, 7, 100, "n/2", "n"],
    "view": list(VIEWS),
    "options": list(OPTIONS),
    "zoom": [1, 1, 1, 1e-3, 1e6],
    "noise": [0, 0, 0, 0, 20, 200],
}


def cases(seed: int) -> Iterator[Case]:
    dice = random.Random(seed)
    while True:
        case = {name: dice.choice(choices) for name, choices in FACTORS.items()}
        is_within_limits = case["rows"] * (case["features"] + 1) <= MAX_NUMBERS
        if is_within_limits and case["noise"] * (case["rows"] + 1) <= MAX_NOISE_CELLS:
            yield case


def _data(case: Case) -> Scene:
    """One row short, since a point is added."""
    rows, kind, dice = case["rows"] - 1, case["values"], np.random.default_rng(0)
    if kind == "generated":
        return generated("spirals" if case["classes"] else "hills", size=min(rows, 100_000))
    X = dice.normal(size=(rows, case["features"]))
    y = dice.integers(case["classes"], size=rows) if case["classes"] else X[:, 0] + dice.normal(size=rows)
    if kind in ("0 to 9", "bits"):
        X = dice.integers(2 if kind == "bits" else 10, size=X.shape).astype(float)
    elif kind == "25 distinct rows":
        X = X[np.arange(rows) % 25]
    elif kind == "a far row":
        X[0] = 999_999
    elif kind == "a constant column":
        X[:, -1] = 1
    return own(X, y)


def scene_for(case: Case) -> Scene:
    scene = _data(case)
    left, right, bottom, top = scene.view
    half_width, half_height = (right - left) / 2 * case["zoom"], (top - bottom) / 2 * case["zoom"]
    x, y = (left + right) / 2, (bottom + top) / 2
    fields = {name: case[name] for name in ("p", "scale", "weights")} | OPTIONS[case["options"]]
    return change(
        scene,
        **fields,
        metric=case["metric"] if case["metric"] in metrics_for(scene.data) else scene.metric,
        k={"n": len(scene.data.y), "n/2": len(scene.data.y) // 2}.get(case["k"], case["k"]),
        lens=case["view"],
        noise_features=case["noise"],
        view=(x - half_width, x + half_width, y - half_height, y + half_height),
    )


def frame_times(scene: Scene) -> Iterator[tuple[float, str]]:
    """From a gesture to the text of its frame: on opening, at rest, and after an edit."""
    visitor = Visitor()
    visitor.lab.apply(lambda _: scene)
    place = {"at": [np.mean(scene.view[:2]).item(), np.mean(scene.view[2:]).item()], "reach": [1e-9, 1e-9]}
    rests = [("rest", {})] * RESTS
    gestures: list[tuple[str, Any]] = [("resize", {}), *rests, ("add", place), *rests]
    for name, fields in gestures:
        visitor.report(name, **fields)
        started = perf_counter()
        visitor.ask(visitor.log)
        msgspec.json.encode(visitor.frame, enc_hook=str)
        yield perf_counter() - started, name
        visitor.take_in()


def slowest_frames() -> Rows:
    yield "Rows", "Scenes", "Over the bound", "Longest frame", "Gesture", "Scene"
    found = [(*max(frame_times(scene_for(case))), case) for case, _ in zip(cases(SEED), range(SCENES), strict=False)]
    found.sort(key=lambda one: -one[0])
    for title, bound, is_many in ((f"Up to {MANY_ROWS:,}", 0.2, False), ("More", 1, True)):
        group = [one for one in found if (one[2]["rows"] > MANY_ROWS) == is_many]
        counts = title, str(len(group)), f"{sum(time > bound for time, _, _ in group)} over {bound} s"
        for time, gesture, case in group[:5]:
            yield *counts, ms(time), gesture, ", ".join(f"{name} {value}" for name, value in case.items())
            counts = "", "", ""
