"""The panels beside the map, as HTML: the vote, the neighbours, the scores and the notes."""

from collections.abc import Sequence
from itertools import chain

import numpy as np

from knn_lab.core import evaluation
from knn_lab.core.arrays import Array
from knn_lab.core.inputs import LARGEST
from knn_lab.data.records import fields_of
from knn_lab.figures import style, words
from knn_lab.figures.map import Map
from knn_lab.figures.markers import MAX_MARKERS
from knn_lab.figures.markup import Html, button, class_name, join, note, table, tag
from knn_lab.figures.records import target
from knn_lab.figures.sums import Written
from knn_lab.study import curves, rasters
from knn_lab.study.digits import number, percent, to_show_spread
from knn_lab.study.sample import Sample
from knn_lab.study.study import Study
from knn_lab.study.verdict import Verdict

MAX_BARS = 8
ROOM_BESIDE = 14  # characters across the confusion matrix, symbols included, that leave room for scores beside it
FAR = 1e-8  # the data's width, as a share of the view's


def chips(study: Study) -> Html:
    """The legend, which is also how one chooses what to draw."""
    data = study.data
    if study.scene.board != "map":
        return Html()
    if data.classes:
        counts = np.bincount(data.y, minlength=len(data.classes))
        names = (class_name(label, study.scene.classes) for label in range(len(counts)))
        buttons = [
            tag(
                "button",
                name,
                type="button",
                data_label=label,
                css="knn-chip" if counts[label] else "knn-chip knn-unused",
            )
            for label, name in enumerate(names)
        ]
        more = tag("button", "+", type="button", id="knn-new-class", css="knn-chip", aria_label="Another class")
        return join(buttons if counts.all() else [*buttons, more])
    if len(study.axes) == 1:
        return Html()
    low, high = style.scale_of(data)
    scale = f"background:linear-gradient(90deg,{','.join(style.VIRIDIS)})"
    slider = tag(
        "input",
        type="range",
        min=low,
        max=high,
        step=f"{(high - low) / 100:.3g}",
        style=scale,
        aria_label="Value to draw",
    )
    digits = to_show_spread(np.array([low, high]))
    return tag("div", number(low, digits), slider, number(high, digits), tag("output"), css="knn-value")


def vote(study: Study, result: Verdict | None) -> Html:
    if result is None:
        return Html()
    written = Written(study, result)
    if not study.data.classes:
        return tag("p", written.mean_worked_out(), css="knn-formula")
    labels = list(result.totals)
    if len(labels) > 4:
        labels = sorted(sorted(labels, key=lambda c: (c != result.answer, -result.totals[c]))[:MAX_BARS])
        labels = [label for label in labels if result.totals[label]]
    bars = []
    for label in labels:
        total = result.totals[label]
        fill = tag("i", style=f"width:{total / result.votes.sum():.1%};background:{style.colour(label)}")
        cells = (
            class_name(label, study.scene.classes),
            tag("span", fill, css="knn-bar"),
            tag("span", written.total(label)),
        )
        bars.append(tag("div", *cells, css="knn-won" if label == result.answer else ""))
    return tag("div", *bars, css="knn-tally")


def scores(study: Study, scored_model: str) -> Html:
    if len(study.sample.train) < 2:
        return note("Scores need at least 2 training points.")
    on_test = bool(study.scene.show_test and len(study.sample.test))
    found = curves.answers(study, on_test)
    truth, names = study.sample.y[found.rows], study.scene.classes
    covered = f"{len(truth):,} of {found.count:,}" if len(truth) < found.count else f"{found.count:,}"
    title = words.scored(scored_model, f"{'Test' if on_test else 'Leave-one-out'} scores, on {covered} points")
    parts = [tag("h2", title)]
    if not names:
        values = evaluation.value_scores(found.predicted, truth)
        return join([*parts, table(values, [map(number, values.values())])])
    matrix = evaluation.confusion(found.predicted, truth, len(names))
    values = evaluation.class_scores(matrix)
    return join([*parts, table(values, [map(percent, values.values())]), _by_class(matrix, names)])


def _by_class(matrix: Array, names: tuple[str, ...]) -> Html:
    """The confusion matrix, with each class's own scores beside it if there is room, and otherwise under it."""
    present = np.flatnonzero(matrix.any(axis=0) | matrix.any(axis=1)).tolist()
    classes, scored = [class_name(label, names) for label in present], evaluation.scores_by_class(matrix)
    counts = [[tag("b" if said == true else "span", f"{matrix[true, said]:,}") for said in present] for true in present]
    shares = [["–" if np.isnan(one[label]) else percent(one[label]) for one in scored.values()] for label in present]
    head = ["True ↓  Said →", *classes]

    def rows(*blocks: Sequence[Sequence[str]]) -> list[list[str]]:
        return [[name, *chain(*cells)] for name, *cells in zip(classes, *blocks, strict=True)]

    if sum(len(names[label]) + 3 for label in present) <= ROOM_BESIDE:
        # On the table itself, the class would make its columns equally wide.
        return tag("div", table([*head, *scored], rows(counts, shares)), css="knn-matrix")
    css = "knn-matrix knn-wide" if len(present) > 10 else "knn-matrix"  # Wide, its columns go by their symbols.
    return join([table(head, rows(counts), css), table(["Class", *scored], rows(shares), "knn-matrix")])


def hidden_note(study: Study, result: Verdict | None) -> Html:
    row = study.scene.hidden
    if row is None or study.scene.hide_query:
        return Html()
    name = study.data.names[row] if study.data.names and study.data.names[row] else f"row {study.data.rows[row]}"
    said = f"The query is {name}, hidden from its own vote."
    if result is None:
        return note(said)
    outcome = "."
    if study.data.classes:
        outcome = ", so the vote is right." if result.answer == study.sample.y[row] else ", so the vote is wrong."
    return tag("p", f"{said} It is really ", target(study, row), outcome, css="knn-note")


def slice_note(study: Study) -> Html:
    scene = study.scene
    if scene.board != "map" or len(study.query) <= len(study.axes):
        return Html()
    count = max(len(fields_of(study.data, scene.used)) + study.columns.noise_features, len(study.axes) + 1)
    text = f"The map is a slice through the query: all {count} features count, so a point can lie on the wrong colour."
    keep = "these two" if len(study.axes) == 2 else "this one"
    gesture = {"type": "press", "button": "flatten"}
    return join([tag("span", text), button(f"Train on {keep}", gesture, id="knn-flatten")])


def point_count(study: Study) -> str:
    sample = study.sample
    return words.counted(len(sample.train), "training point" if sample.size > len(sample.train) else "point") + "."


def map_note(drawn: Map, shows_regions: bool) -> str:
    """What the map leaves out or cannot show."""
    study, scene = drawn.study, drawn.scene
    notes: list[str] = []
    if scene.board != "map":
        return ""
    if study.columns.stretch != scene.stretch:
        notes.append(f"Not stretched: that would pass the limit of {LARGEST:g}.")
    if drawn.shown.is_thinned:
        notes.append(f"{MAX_MARKERS:,} markers are drawn; every point votes.")
    if shows_regions:
        raster = rasters.regions(study, drawn.grid)
        if raster and not raster.is_sharp and study.memo.progress == 1:
            notes.append("The map stays coarse: a sharp one would take too long.")
        if 0 < study.memo(_extent, study.sample, study.axes) < FAR * (drawn.box[1] - drawn.box[0]):
            notes.append("From this far, distances agree to ten digits and so count as ties.")
    if drawn.writing.is_too_crowded:
        notes.append("Zoom in to see the points' labels.")
    if scene.truth and study.why_no_truth:
        notes.append(study.why_no_truth)
    elif drawn.truth and study.data.classes and not drawn.bayes_boundary:
        notes.append("There is no Bayes boundary in view: the best guess is the same all over it.")
    return " ".join(notes)


def _extent(sample: Sample, axes: tuple[int, ...]) -> float:
    return float(np.ptp(sample.X[:, axes[0]]))
