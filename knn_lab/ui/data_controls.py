"""The controls that choose the data and its features."""

from functools import partial
from typing import Any

import numpy as np
import streamlit as st
from msgspec import structs

from knn_lab.data import generators
from knn_lab.data.bundled import BUNDLED
from knn_lab.data.dataset import Bundled, Origin, Own, build
from knn_lab.data.generators import SHAPES, Recipe, Values
from knn_lab.scene import edits
from knn_lab.ui import data_dialogs
from knn_lab.ui.widgets import choice, mirror, stops, toggle
from knn_lab.visitor.lab import Lab

SIZES = [10, 20, 50, 100, 200, 300, 500, 1_000, 2_000, 5_000, 10_000, 20_000, 50_000, generators.MAX_SIZE]
SOURCES = {
    "table": "Your own table…",
    **{
        name: f"{shape.title} ({shape.features}D regression)" if isinstance(shape, Values) else shape.title
        for name, shape in SHAPES.items()
    },
    **{name: entry.title for name, entry in BUNDLED.items()},
    "bits": "Type bit strings…",
}
DIALOGS = {"table": data_dialogs.own_table, "bits": data_dialogs.bit_strings}


def _load(lab: Lab, origin: Origin) -> None:
    lab.edit(lambda scene: edits.load(scene, build(origin)))


def _adjust(lab: Lab, **fields: Any) -> None:
    origin = lab.scene.data.origin
    _load(lab, structs.replace(origin if isinstance(origin, Recipe) else Recipe(), **fields))


def source(lab: Lab) -> None:
    def chosen(name: str) -> None:
        if name in SHAPES:
            _adjust(lab, shape=name)
        elif name in BUNDLED:
            _load(lab, Bundled(name))
        elif name in DIALOGS:
            st.session_state.dialog = name

    origin, options = lab.scene.data.origin, SOURCES
    if isinstance(origin, Own):
        current, options = "own", {"own": origin.title} | SOURCES
    else:
        current = origin.shape if isinstance(origin, Recipe) else origin.name
        if lab.scene.data.edited:  # Under an entry of its own, so that the original can be chosen again.
            current, options = "own", {"own": f"{SOURCES[current]}, edited"} | SOURCES
    with st.container(key="data", gap=None):
        choice("Data", options, current, mirror("source", current, chosen, options))
        st.button("Recent work", key="recent", type="tertiary", on_click=lab.show_recent_work)
    with st.container(horizontal=True, gap="xsmall"):
        new_sample(lab)
        if isinstance(origin, Recipe):
            with (opened := st.popover("Adjust", key="adjust", on_change="rerun")):
                if opened.open:
                    _recipe(lab, origin)
        else:
            with (opened := st.popover("Features", key="features", on_change="rerun")):
                if opened.open:
                    features(lab)
        if st.button("Edit", help="Edit the points in a table"):
            data_dialogs.points(lab)
    if name := st.session_state.pop("dialog", None):
        DIALOGS[name](lab)


def new_sample(lab: Lab) -> None:
    if isinstance(origin := lab.scene.data.origin, Recipe):
        st.button("New sample", on_click=lambda: _adjust(lab, seed=(origin.seed + 1) % 2**31))
    else:
        random_row = np.random.default_rng().integers
        ask = lambda: lab.edit(lambda scene: edits.ask_row(scene, int(random_row(max(len(scene.data.X), 1)))))  # noqa: E731
        st.button("Ask a row", help="Make a random row the query", on_click=ask)


def _recipe(lab: Lab, recipe: Recipe) -> None:
    def link(name: str) -> dict[str, Any]:
        return mirror(name, getattr(recipe, name), lambda value: _adjust(lab, **{name: value}))

    stops("Points", SIZES, recipe.size, "{:,}".format, link("size"))
    st.slider("Noise", 0.0, 1.0, recipe.noise, 0.05, **link("noise"))
    if lab.scene.data.classes:
        st.slider("Classes", 2, generators.MAX_CLASSES, recipe.classes, **link("classes"))
        ratio = lambda share: f"{1 / share:.3g} : 1"  # noqa: E731
        stops("Balance, first class to last", [0.05, 0.1, 0.2, 1 / 3, 0.5, 1.0], recipe.balance, ratio, link("balance"))
    st.number_input("Seed", 0, 2**31, recipe.seed, **link("seed"))


def features(lab: Lab) -> None:
    scene, data = lab.scene, lab.scene.data
    names = dict(enumerate(data.features))

    def use(used: list[int]) -> None:
        lab.edit(lambda scene: edits.choose_features(scene, tuple(used) or scene.axes, scene.axes))

    def plot(side: int, feature: int) -> None:
        old = lab.scene.axes
        axes = (feature, old[1], old[0]) if side == 0 else (old[0] if old[0] != feature else old[1], feature)
        lab.edit(lambda scene: edits.choose_features(scene, scene.used, axes))

    if data.ink and scene.metric != "hamming":
        toggle(lab, "as_map", "Show as a map")
    if scene.board == "map" and len(scene.axes) == 2:
        options = {feature: names[feature] for feature in scene.used}
        for side, (label, axis) in enumerate(zip(("Across", "Up"), scene.axes, strict=True)):
            choice(label, options, axis, mirror(label, axis, partial(plot, side), options))
    st.multiselect(
        "Features that count",
        names,
        scene.used,
        names.__getitem__,
        help="Clearing the list keeps the plotted ones.",
        **mirror("used", list(scene.used), use, names),
    )
    ask = mirror("row", None, lambda row: lab.edit(lambda scene: edits.ask_row_numbered(scene, row)))
    st.number_input("Make this row the query", 1, value=None, placeholder="Row number", **ask)


def about(lab: Lab) -> None:
    data = lab.scene.data
    for text in (BUNDLED[data.origin.name].credit,) if isinstance(data.origin, Bundled) else data.notes:
        st.text(text)
