"""The panels beside the map, as HTML: the vote, the neighbours, the scores and the notes."""

import numpy as np

from knn_lab.core import evaluation
from knn_lab.core.inputs import LARGEST
from knn_lab.figures import style, words
from knn_lab.figures.map import MAX_MARKERS, Map
from knn_lab.figures.markup import Html, class_name, join, note, table, tag
from knn_lab.figures.query import MAX_SPOKES
from knn_lab.figures.sums import MAX_LISTED, Written, value_digits
from knn_lab.study import curves
from knn_lab.study.digits import number, percent, to_show_spread
from knn_lab.study.study import Study
from knn_lab.study.verdict import Verdict

MAX_BARS = 8


def chips(study: Study, shows_prediction: bool) -> Html:
    """The legend, which is also how one chooses what to draw."""
    data = study.data
    if study.scene.board != "map":
        return Html()
    if data.classes:
        names = (class_name(label, data.classes) for label in range(len(data.classes)))
        return join(tag("button", name, type="button", data_label=i, css="knn-chip") for i, name in enumerate(names))
    if len(study.axes) == 1:
        lines = {
            ("k-NN", "solid", style.colour(0)): shows_prediction,
            ("Truth", "dashed", "currentColor"): study.scene.truth and study.population,
            ("Straight line", "dotted", style.colour(4)): study.scene.line,
        }
        keys = [key for key, is_drawn in lines.items() if is_drawn]
        return join(
            tag("span", tag("i", style=f"border-top:3px {dash} {ink}"), name, css="knn-key") for name, dash, ink in keys
        )
    low, high = style.value_range(data.y)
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
            class_name(label, study.data.classes),
            tag("span", fill, css="knn-bar"),
            tag("span", written.total(label)),
        )
        bars.append(tag("div", *cells, css="knn-won" if label == result.answer else ""))
    return tag("div", *bars, css="knn-tally")


def target(study: Study, row: int) -> str:
    value = study.sample.y[row]
    return class_name(value, study.data.classes) if study.data.classes else number(value, value_digits(study))


def neighbours(study: Study, result: Verdict) -> Html:
    written, rows = Written(study, result), []
    for rank, row in enumerate(result.rows[:MAX_LISTED].tolist()):
        said = target(study, row) if study.data.classes else written.value(rank)
        rows.append((str(rank + 1), str(study.data.rows[row]), said, written.distance(rank), written.weight(rank)))
    more = len(result.rows) - len(rows)
    head = "Rank", "Row", study.task.target, "Distance", "Weight"
    rest = f"And {more:,} more."
    if len(result.rows) > MAX_SPOKES:
        rest += f" The nearest {MAX_SPOKES} are ringed."
    return join([table(head, rows, "knn-neighbours"), note(rest if more else ""), note(_weight_note(study, result))])


def _weight_note(study: Study, result: Verdict) -> str:
    """How a weight comes about, unless that is plain from the list."""
    weighting = study.scene.weighting
    if weighting.power is None:
        return f"A weight is {weighting.formula.format(distance='distance', farthest='k-th distance')}."
    if weighting.is_equal or result.distances[0] > 1e4 * study.model.eps:
        return ""
    softened = weighting.formula.format(distance=f"(distance + {number(study.model.eps, 6)})")
    return f"A weight is {softened}, so that no point has an infinite one."


def scores(study: Study, scored_model: str) -> Html:
    if len(study.sample.train) < 2:
        return note("Scores need at least 2 training points.")
    on_test = bool(study.scene.show_test and len(study.sample.test))
    found = curves.answers(study, on_test)
    truth, names = study.sample.y[found.rows], study.data.classes
    covered = f"{len(truth):,} of {found.count:,}" if len(truth) < found.count else f"{found.count:,}"
    title = words.scored(scored_model, f"{'Test' if on_test else 'Leave-one-out'} scores, on {covered} points")
    parts = [tag("h2", title)]
    if not names:
        values = evaluation.value_scores(found.predicted, truth)
        return join([*parts, table(values, [map(number, values.values())])])
    matrix = evaluation.confusion(found.predicted, truth, len(names))
    values = evaluation.class_scores(matrix)
    present = np.flatnonzero(matrix.any(axis=0) | matrix.any(axis=1)).tolist()
    rows = [
        [
            class_name(true, names),
            *(tag("b" if said == true else "span", f"{matrix[true, said]:,}") for said in present),
        ]
        for true in present
    ]
    head = ["True ↓  Said →", *(names[said] for said in present)]
    return join([*parts, table(values, [map(percent, values.values())]), table(head, rows, "knn-matrix")])


def hidden_note(study: Study, result: Verdict | None) -> Html:
    row = study.scene.hidden
    if row is None:
        return Html()
    if result is None:
        return note(f"The query is row {study.data.rows[row]}, hidden from its own vote.")
    outcome = (
        (", so the vote is right." if result.answer == study.sample.y[row] else ", so the vote is wrong.")
        if study.data.classes
        else "."
    )
    return tag(
        "p",
        f"The query is row {study.data.rows[row]}, hidden from its own vote. It is really ",
        target(study, row),
        outcome,
        css="knn-note",
    )


def map_note(drawn: Map) -> str:
    """What the map leaves out or cannot show."""
    study, scene = drawn.study, drawn.scene
    notes = [words.counted(len(study.sample.train), "point") + "."]
    if len(study.sample.test):
        notes = [f"{len(study.sample.train):,} training points, {len(study.sample.test):,} test points (hollow)."]
    if scene.board != "map":
        return notes[0]
    if len(study.query) > len(study.axes):
        notes.append(f"A slice through the query: all {len(study.query)} features count, not only those plotted.")
    if study.columns.stretch != scene.stretch:
        notes.append(f"Not stretched: that would pass the limit of {LARGEST:g}.")
    if drawn.shown.is_thinned:
        notes.append(f"{MAX_MARKERS:,} markers are drawn; every point votes.")
    if scene.mark_ties and study.data.classes:
        notes.append("Stripes mark tied votes.")
    if scene.truth and (study.why_no_truth or (study.data.classes and len(study.axes) == 2)):
        notes.append(study.why_no_truth or "The solid line is the Bayes boundary.")
    return " ".join(notes)
