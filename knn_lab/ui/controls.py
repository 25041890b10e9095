"""The controls for the model and the views, by the names that lessons use for them."""

from collections.abc import Callable

import streamlit as st

from knn_lab.figures import words
from knn_lab.scene.scene import Lens, metrics_for, why_not
from knn_lab.ui import data_controls
from knn_lab.ui.widgets import choice, field, mirror, segments, select, slider, toggle
from knn_lab.visitor.lab import Lab

LENSES: dict[Lens, str] = {
    "none": "Off",
    "steps": "Step through the vote",
    "mistakes": "Leave-one-out mistakes",
    "voronoi": "Voronoi cells",
    "condense": "Hart's condensing",
    "resample": "Bias and variance",
    "dimensions": "Curse of dimensionality",
    "compare": "Compare two settings",
}


def metric(lab: Lab) -> None:
    select(lab, "metric", "Distance", {name: words.METRICS[name] for name in metrics_for(lab.scene.data)})


def power(lab: Lab) -> None:
    if lab.scene.metric == "minkowski":
        st.number_input("Power p", 1.0, 100.0, lab.scene.p, 0.5, "%g", **field(lab, "p"))


def scale(lab: Lab) -> None:
    select(lab, "scale", "Scaling", words.SCALES, disabled=lab.scene.metric == "hamming")


def weights(lab: Lab) -> None:
    segments(lab, "weights", "Weights", {"uniform": "Equal", "distance": "By distance"})


def ties(lab: Lab) -> None:
    if lab.scene.data.classes:
        segments(lab, "ties", "A tied vote goes to", {"nearest": "Nearest", "lowest": "Lowest label"})


def lens(lab: Lab) -> None:
    def look(chosen: Lens) -> None:
        also = {"compare": {"pinned": lab.scene.settings}, "condense": {"k": 1}, "steps": {"step": 0}}
        lab.set(lens=chosen, **also.get(chosen, {}))  # type: ignore[arg-type]

    offered = {name: title for name, title in LENSES.items() if name == lab.scene.lens or not why_not(lab.scene, name)}
    choice("Look inside", offered, lab.scene.lens, mirror("lens", lab.scene.lens, look, offered), filter_mode=None)
    if lab.scene.lens == "dimensions" and lab.lesson is None:
        noise_features(lab)


def regions(lab: Lab) -> None:
    segments(lab, "regions", "Regions", {"solid": "Solid", "shares": "Vote share", "hidden": "Hidden"})


def mark_ties(lab: Lab) -> None:
    if lab.scene.data.classes:
        toggle(lab, "mark_ties", "Mark tied votes")


def truth(lab: Lab) -> None:
    toggle(lab, "truth", "Show the truth", help="The generator's own boundary or curve, and each k's true error.")


def line(lab: Lab) -> None:
    if len(lab.scene.axes) == 1 and not lab.scene.data.classes:
        toggle(lab, "line", "Straight-line fit")


def split(lab: Lab) -> None:
    slider(lab, "test_share", "Held out for the test", [0.0, 0.1, 0.2, 0.25, 0.3, 0.4, 0.5], "{:.0%}".format)
    if lab.scene.test_share:
        toggle(lab, "show_test", "Reveal the test score", help="Choose k first. The best k never looks at the test.")


def curves(lab: Lab) -> None:
    scene, names = lab.scene, {"loo": "Leave-one-out", "training": "Training", "folds": "k-fold"}
    link = mirror("curves", list(scene.curves), lambda chosen: lab.set(curves=chosen))
    st.pills(
        "Curves", names, selection_mode="multi", default=scene.curves, format_func=names.__getitem__, wrap=True, **link
    )
    if "folds" in scene.curves:
        st.number_input("Folds", 2, 20, scene.folds, **field(lab, "folds"))
    if "folds" in scene.curves or scene.test_share:
        st.number_input("Seed of the split", 0, 2**31, scene.split_seed, **field(lab, "split_seed"))


def axes(lab: Lab) -> None:
    if lab.scene.data.classes:
        toggle(lab, "as_error", "Error, not accuracy")
    toggle(lab, "inverse_k", "Against 1/k")


def scores(lab: Lab) -> None:
    toggle(lab, "scores", "Scores and confusion" if lab.scene.data.classes else "MSE, RMSE, MAE and R²")


def stretch(lab: Lab) -> None:
    slider(lab, "stretch", "Stretch the horizontal unit", [1.0, 2.0, 5.0, 10.0, 100.0, 1000.0], "× {:g}".format)


def noise_features(lab: Lab) -> None:
    slider(lab, "noise_features", "Add noise features", [0, 1, 2, 5, 10, 20, 50, 100, 200])


def starve(lab: Lab) -> None:
    if classes := lab.scene.data.classes:
        select(lab, "starved", "Starve a class", dict(enumerate(classes)))
        slider(lab, "starved_share", "Its points that are kept", [0.02, 0.05, 0.1, 0.2, 0.5, 1.0], "{:.0%}".format)


def stresses(lab: Lab) -> None:
    stretch(lab)
    if lab.scene.lens != "dimensions":
        noise_features(lab)
    starve(lab)
    st.button("Mend it all", on_click=lambda: lab.set(stretch=1.0, noise_features=0, starved_share=1.0))


def distance(lab: Lab) -> None:
    metric(lab)
    power(lab)


FOR_LESSONS: dict[str, Callable[[Lab], None]] = {
    control.__name__: control
    for control in (
        *(distance, scale, weights, ties, lens, regions, mark_ties, truth, line, split, curves, scores),
        *(stretch, noise_features, starve, data_controls.new_sample, data_controls.features),
    )
}
