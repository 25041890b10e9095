"""Every view of every kind of data, under every setting, is drawn to the end with finite numbers only.

Each pair of choices meets in some case. KNN_LAB_CROSS random cases follow, and KNN_LAB_SEED picks them.
"""

import json
import os
import random
import re
from functools import cache, partial
from typing import get_args

import covertable
import numpy as np
import pytest

from knn_lab import views
from knn_lab.core.arrays import Ties
from knn_lab.core.metrics import METRICS
from knn_lab.core.scaling import Scale
from knn_lab.core.weightings import WEIGHTINGS
from knn_lab.data.bundled import BUNDLED
from knn_lab.data.generators import SHAPES
from knn_lab.figures import style
from knn_lab.figures.records import Focus
from knn_lab.figures.style import Screen
from knn_lab.scene import edits
from knn_lab.scene.scene import Curve, change, metrics_for
from knn_lab.study import costs, curves, growth
from knn_lab.study.memo import Memo
from knn_lab.study.study import Study
from knn_lab.views import bias_variance, picture, step_through
from tests.scenes import bundled, drawn, generated, own, passengers

ROWS = 30
CLASSES = np.arange(ROWS) % 3
VALUES = np.sin(np.arange(ROWS))


def cloud(features):
    return np.random.RandomState(features).randn(ROWS, features) + CLASSES[:, None]


def some_of(name):
    scene = bundled(name)
    return edits.erase(scene, np.flatnonzero(np.arange(len(scene.data.X)) % (len(scene.data.X) // ROWS)))


DATA = {
    **{name: partial(generated, name, size=ROWS) for name in SHAPES},
    **{name: partial(some_of, name) for name in BUNDLED},
    **{f"{count} features": partial(own, cloud(count), CLASSES) for count in (1, 2, 30, 784, 1000)},
    "digits on the map": lambda: change(some_of("digits"), as_map=True),
    "records": passengers,
    "drawn": lambda: drawn([(-1, 0, 0), (1, 0, 1), (0, 0, 1), (0, 2, 4), (3, 3, 0)]),
    "no points": lambda: drawn([]),
    "one point": lambda: drawn([(0, 0, 0)]),
    "bits": lambda: own(np.where(cloud(256) > 1, "1", "0"), CLASSES),
    "numeric bits": lambda: own(cloud(5) > 1, VALUES),
    "categories": lambda: own(np.array(["low", "middle", "high"])[cloud(4).clip(0, 2).astype(int)], CLASSES),
    "duplicates": lambda: own(cloud(3)[np.arange(ROWS) % 4], CLASSES),
    "all the same": lambda: own(np.full((ROWS, 2), 0.1), np.full(ROWS, 0.1)),
    "huge": lambda: own(cloud(2) * 1e99, CLASSES),
    "huge values": lambda: own(cloud(1) * 1e99, VALUES * 1e100),
    "at the limit": lambda: own(np.sign(cloud(3)) * 1e100, CLASSES),
    "tiny": lambda: own(cloud(2) * 1e-99, CLASSES),
    "tiny values": lambda: own(cloud(2) * 1e-99, VALUES * 1e-99),
    "large offset": lambda: own(cloud(2) * 100 + 1e15, CLASSES),
    "values with a large offset": lambda: own(cloud(1) + 1.7e9, VALUES * 200 + 1e15),
}
VIEWS = {lens: {"lens": lens} for lens in views.VIEWS}
VIEWS |= {f"step {step + 1}": {"lens": "steps", "step": step} for step in range(1, len(step_through.TITLES))}
VIEWS["compare"] |= {"pinned": {"k": 2, "weights": "distance", "scale": "standard"}}
STRESSES = {
    "no stress": {},
    "stretched": {"stretch": 1000},
    "noise features": {"noise_features": 20},
    "minority": {"minority_share": 0.02},
}
OPTIONS = {
    "plain": {},
    "split": {"test_share": 0.3, "show_test": True, "scores": True},
    "k-fold": {"curves": get_args(Curve), "as_error": True, "inverse_k": True},
    "scores": {"scores": True, "curves": (), "regions": "hidden"},
    "truth": {"truth": True, "line": True},
    "vote shares": {"regions": "shares", "mark_ties": True},
    "concealed": {"conceal": True},
    "no query": {"hide_query": True},
    "by hand": {"grid": True, "snap": True, "labels": True, "equal_axes": True},
}
SCREENS = {"dark": Screen(dark=True), "large": Screen(1200, 800, large=True), "phone": Screen(330, 330, touch=True)}
FACTORS = {
    "data": list(DATA),
    "view": list(VIEWS),
    "metric": list(METRICS),
    "scale": get_args(Scale),
    "stress": list(STRESSES),
    "weights": list(WEIGHTINGS),
    "ties": get_args(Ties),
    "k": [1, 6, 500],
    "options": list(OPTIONS),
    "query": ["a place", "a hidden row", "on a row"],
    "screen": list(SCREENS),
}


@cache
def opened(name):
    return DATA[name]()


@cache
def has_meaning(data, metric):
    return metric in metrics_for(opened(data).data)


def cases():
    def is_allowed(case):
        return has_meaning(case["data"], case["metric"])

    rule = {"operator": "fn", "requires": ["data", "metric"], "evaluate": is_allowed}
    dice = random.Random(int(os.environ.get("KNN_LAB_SEED", 0)))
    more = (
        {name: dice.choice(choices) for name, choices in FACTORS.items()}
        for _ in range(int(os.environ.get("KNN_LAB_CROSS", 1_000)))
    )
    return [*covertable.make(FACTORS, constraints=[rule]), *filter(is_allowed, more)]


def scene_for(case):
    scene = opened(case["data"])
    if case["query"] != "a place" and len(scene.data.X):
        scene = edits.ask_row(scene, len(scene.data.X) - 1)
    if case["query"] == "on a row":
        scene = change(scene, hidden=None)
    fields = {name: case[name] for name in ("metric", "scale", "weights", "ties", "k")}
    fields |= VIEWS[case["view"]] | STRESSES[case["stress"]] | OPTIONS[case["options"]]
    if "pinned" in fields:
        fields["pinned"] = fields["pinned"] | {"metric": metrics_for(scene.data)[0]}
    return change(scene, **fields)


def check_finite(parts):
    text = json.dumps(parts, allow_nan=False)
    prose = re.sub(r'<pre>.*?</pre>|"data:image[^"]*"', "", text)  # Quoted code says np.inf, and base64 says anything.
    assert not re.findall(r"\b(?:nan|inf)\b.{0,60}", prose)


@pytest.fixture(autouse=True)
def less_of_the_same_work(monkeypatch):
    monkeypatch.setattr(style, "LEAST_CELLS", 24)
    monkeypatch.setattr(style, "MOST_CELLS", 24)
    monkeypatch.setattr(curves, "FRESH_POINTS", 100)
    monkeypatch.setattr(growth, "REPEATS", {10: 2, 60: 1})
    monkeypatch.setattr(growth, "PROBES", 20)
    monkeypatch.setattr(costs, "QUERIES", 2)
    monkeypatch.setattr(bias_variance, "OVERLAID", 2)
    monkeypatch.setattr(bias_variance, "RESAMPLES", 3)


@pytest.mark.parametrize("case", cases(), ids=lambda case: ", ".join(str(case[name]) for name in FACTORS))
def test_it_is_drawn_to_the_end(case):
    scene, memo = scene_for(case), Memo()
    while True:
        check_finite(picture(Study(scene, memo), SCREENS[case["screen"]], Focus(row=0)))
        if memo.progress == 1:
            break
        memo.work()
