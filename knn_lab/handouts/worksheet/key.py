"""The answers: a question's worked key, and one table of them all."""

import csv
import io
from collections.abc import Sequence

import numpy as np

from knn_lab.core.arrays import Array
from knn_lab.core.models import KNN
from knn_lab.data.tables.markup import defuse
from knn_lab.figures.markup import Html, join, table, tag
from knn_lab.figures.sums import distance_formula
from knn_lab.handouts.worksheet.paper import TITLE, captioned, header, layout, part
from knn_lab.handouts.worksheet.question import LOO_KS, Question
from knn_lab.handouts.worksheet.wording import class_names, k_is, point, target
from knn_lab.study.digits import USUAL, all_rounded, number, to_check, to_show_spread, to_tell_apart
from knn_lab.study.verdict import Verdict


def key_sheet(question: Question, variant: int | None, seed: int) -> Html:
    letters = iter("abcd")
    votes = [tag("p", *_vote(question, k, verdict)) for k, verdict in question.verdicts.items()]
    parts = [part(next(letters), "The distances to Q, nearest first.", _distances(question), *votes)]
    if (other := question.other_verdict) and (model := question.other_model):
        row = int(other.rows[0])
        text = f"By {model.distance.metric.title} distance the nearest is {point(row)}, at "
        text += f"{_worked(question, model, row, other.distances[0], USUAL)}.{_tie_note(question, other)} Answer: "
        parts.append(part(next(letters), join([text, tag("b", _answer(question, other))])))
    left_out = part(next(letters), "Each point, predicted from the others.", *_left_out(question))
    boundary = part(next(letters), "The 1-NN boundary.", captioned(question, with_boundary=True))
    return tag(
        "section",
        header(f"Key: {TITLE}", f"Variant {variant}, seed {seed}" if variant else ""),
        *parts,
        tag("div", left_out, boundary, css="beside"),
        css=layout(question, "key"),
    )


def answers_csv(questions: Sequence[Question]) -> bytes:
    """Without the byte order mark, Excel garbles accents."""
    rows = [{"variant": variant} | _answers(question) for variant, question in enumerate(questions, start=1)]
    writer = csv.DictWriter(text := io.StringIO(), list(rows[0]))
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue().encode("utf-8-sig")


def _answers(question: Question) -> dict[str, object]:
    def answer(verdict: Verdict) -> object:
        return defuse(question.classes[int(verdict.answer)]) if question.classes else f"{verdict.answer:.10g}"

    found = {f"query k={k}": answer(verdict) for k, verdict in question.verdicts.items()}
    if question.other_verdict:
        found[f"query k=1 {question.other_metric}"] = answer(question.other_verdict)
    found["nearest first"] = " ".join(map(point, question.verdicts[question.ks[-1]].rows))
    for k in LOO_KS:
        errors = question.errors(k)
        found[f"LOO {'error' if question.classes else 'MSE'} k={k}"] = f"{errors.mean():.6g}"
        if question.classes:
            found[f"LOO missed k={k}"] = " ".join(map(point, np.flatnonzero(errors).tolist()))
    return found


def _answer(question: Question, verdict: Verdict) -> str:
    if question.classes:
        return class_names(question)[int(verdict.answer)]
    return number(verdict.answer, to_show_spread(question.y) + 1)


def _distances(question: Question) -> Html:
    distances, rows = question.ranking
    digits = to_tell_apart(distances)
    lines = [
        [str(rank), point(row), target(question, row), _worked(question, question.model, row, distance, digits)]
        for rank, (distance, row) in enumerate(zip(distances.tolist(), rows.tolist(), strict=True), start=1)
    ]
    title = "Distance" if question.settings.scale == "none" else "Distance, from the scaled coordinates"
    return table(["Rank", "Point", "Class" if question.classes else "Value", title], lines)


def _worked(question: Question, model: KNN, row: int, distance: float, digits: int) -> str:
    pair = np.array([model.points[row], question.scaler(question.query[None])[0]])
    metric = model.distance.metric
    if metric.at_zero and not pair.any(axis=1).all():
        return f"{metric.at_zero}: {number(distance)}"

    def by_hand(shown: int) -> Array:
        return model.distance.measure(*all_rounded(pair, shown))

    # Unscaled coordinates read as they do in the question.
    shown = 12 if question.settings.scale == "none" else to_check(by_hand, distance, digits, least=USUAL)
    ours, theirs = ([f"({number(v, shown)})" if v < 0 else number(v, shown) for v in one] for one in pair.tolist())
    steps = [distance_formula(metric.formula, model.p, ours, theirs, len(ours))]
    if model.distance.power == 2 and (pair == pair.round()).all():
        steps.append(f"√{round(distance**2):,}")
    return " = ".join([*steps, number(distance, digits)])


def _vote(question: Question, k: int, verdict: Verdict) -> list[str]:
    rows, is_equal = verdict.rows.tolist(), question.settings.weighting.is_equal
    weights = [number(vote, USUAL + 1) for vote in verdict.votes]
    if question.classes:
        digits = max(to_tell_apart(np.array(list(verdict.totals.values()))), USUAL + 1)
        totals = []
        for label, name in enumerate(class_names(question)):
            own = [rank for rank, row in enumerate(rows) if question.y[row] == label]
            terms = [point(rows[rank]) + ("" if is_equal else f": {weights[rank]}") for rank in own]
            if own:
                totals.append(f"{name} has {number(verdict.totals[label], digits)} ({', '.join(terms)})")
        working = "; ".join(totals)
    else:
        values = [target(question, row) for row in rows]
        terms = values if is_equal else [f"{weight} × {value}" for weight, value in zip(weights, values, strict=True)]
        working = f"({' + '.join(terms)}) / {number(verdict.votes.sum(), USUAL + 1)}".replace("+ −", "− ")
    return [f"{k_is(k)}: {working}.{_tie_note(question, verdict)} Answer: ", tag("b", _answer(question, verdict))]


def _tie_note(question: Question, verdict: Verdict) -> str:
    note = ""
    if verdict.left_out is not None:
        note += f" {point(verdict.left_out)} is as near as {point(verdict.rows[-1])}, but later in the table."
    return note + (" The vote is tied, so the tie rule decides." if len(verdict.leaders) > 1 else "")


def _left_out(question: Question) -> list[Html]:
    errors, count = {k: question.errors(k) for k in LOO_KS}, len(question.y)
    lines, has_ties = [], False
    for row, widest in enumerate(question.left_out[max(LOO_KS)]):
        digits = to_tell_apart(widest.distances)
        line = [point(row), target(question, row)]
        line += [f"{point(r)} ({number(d, digits)})" for r, d in zip(widest.rows, widest.distances, strict=True)]
        for k in LOO_KS:
            verdict = question.left_out[k][row]
            is_tied = bool(_tie_note(question, verdict))
            text = _answer(question, verdict) + "*" * is_tied
            line.append(tag("b", f"{text} ✗") if question.classes and errors[k][row] else text)
            has_ties |= is_tied
        lines.append(line)
    head = ["Point", "Class" if question.classes else "Value", "Nearest (d)", "2nd", "3rd"]
    notes = [tag("p", "* The tie rule was used.")] if has_ties else []
    for k, each in errors.items():
        name, share = ("Error", f"{100 * each.mean():.3g}%") if question.classes else ("MSE", number(each.mean(), 4))
        notes.append(tag("p", f"{name} for {k_is(k)}: ", tag("b", f"{number(each.sum(), 5)} / {count} = {share}")))
    return [table([*head, *map(k_is, LOO_KS)], lines), *notes]
