"""Neighbours as records: the list of them, the card for one point, and the query's own form."""

import json
from typing import Annotated, Any

import numpy as np
from msgspec import Meta, Struct

from knn_lab.core import evaluation
from knn_lab.core.arrays import Array
from knn_lab.data.generators import Recipe
from knn_lab.data.records import Field, fields_of, name_of
from knn_lab.figures import words
from knn_lab.figures.markers import all_rows
from knn_lab.figures.markup import Html, class_name, join, note, table, tag
from knn_lab.figures.sums import VALUE_DIGITS, Written, value_digits
from knn_lab.study.digits import number
from knn_lab.study.study import Study
from knn_lab.study.verdict import Verdict

IN_A_ROW = 4  # fields
ON_A_CARD = 8
SHARING_A_CARD = 5  # other points


class Focus(Struct, frozen=True):
    """What the visitor is looking at."""

    row: Annotated[int, Meta(ge=0)] | None = None  # under the pointer
    first: Annotated[int, Meta(ge=0)] = 0  # The list holds the neighbours from this rank on,
    listed: Annotated[int, Meta(ge=1, le=200)] = 20  # this many of them, and scrolling moves them along.


def target(study: Study, row: int) -> str:
    value = study.sample.y[row]
    return class_name(value, study.scene.classes) if study.data.classes else number(value, value_digits(study))


class Comparison:
    """Rows beside the query, field by field. Noise features count as one field."""

    def __init__(self, study: Study) -> None:
        self._study, self.fields = study, fields_of(study.data, study.scene.used)
        self._starts = np.cumsum([0, *(len(field.features) for field in self.fields)])
        if study.columns.noise_features:
            self.fields.append(Field(words.counted(study.columns.noise_features, "noise feature"), ()))
        self._query = study.model.prepare(study.query[None])[0]

    def shares(self, row: int) -> Array | None:
        """How much of the distance each field brings, if the distance has such parts."""
        model = self._study.model
        parts = model.distance.parts(self._query, model.prepare(self._study.sample.X[row][None])[0])
        if parts is None:
            return None
        return np.add.reduceat(parts, self._starts[: len(self.fields)]) / (parts.sum() or 1)

    def telling(self, shares: Array | None, most: int) -> list[int]:
        """The places of the fields that add most, in the table's order."""
        order = np.arange(len(self.fields)) if shares is None else np.argsort(-shares, kind="stable")
        return sorted(order[:most].tolist())

    def written(self, field: Field, point: Array) -> str:
        data = self._study.data
        if not field.features:
            return ""
        if field.choices:
            choice = field.choice(point)
            return "between" if choice is None else field.choices[choice]
        value = point[field.features[0]]
        if data.categories and value == int(value):
            return data.words(field.features[0])[int(value)]
        return number(value, VALUE_DIGITS + 1)


def _share_bar(share: float) -> str:
    return f"--share:{share:.0%}"


def neighbours(study: Study, result: Verdict, focus: Focus) -> Html:
    """A table's rows get a second line, with their values. Gaps stand in for the ranks that are scrolled away."""
    written, data, count = Written(study, result), study.data, len(result.rows)
    is_weighted = not study.scene.weighting.is_equal
    is_table = not isinstance(data.origin, Recipe) and study.scene.board == "map"
    comparison = Comparison(study) if is_table else None
    head = ["Rank", "Name" if data.names else "Row", study.task.target, words.distance(study)]
    head += ["Weight"] if is_weighted else []
    ranks = range(count)[max(min(focus.first, count - focus.listed), 0) :][: focus.listed]
    places, bodies = study.sample.places(result.rows[ranks], study.axes).tolist(), []
    for rank, place in zip(ranks, places, strict=True):
        row = int(result.rows[rank])
        cells = [f"{rank + 1:,}", name_of(data, row) if data.names else str(data.rows[row])]
        cells += [target(study, row) if data.classes else written.value(rank), written.distance(rank)]
        cells += [written.weight(rank)] if is_weighted else []
        lines = [tag("tr", *(tag("td", cell) for cell in cells))]
        if comparison:
            lines.append(tag("tr", tag("td", _values(study, comparison, row), colspan=len(head)), css="knn-values"))
        bodies.append(tag("tbody", *lines, data_row=row, data_place=json.dumps(place)))
    top = tag("thead", tag("tr", *(tag("th", cell, scope="col") for cell in head)))
    css = " ".join(["knn-neighbours", *(["knn-named"] if data.names else []), *(["knn-records"] if is_table else [])])
    shown = tag("table", top, _gap(ranks.start), *bodies, _gap(count - ranks.stop), css=css)
    bars = note("A bar shows a feature's share of the distance.") if comparison and len(comparison.fields) > 1 else ""
    return join([shown, bars, note(words.weight(study, result))])


def _gap(ranks: int) -> Html:
    return (
        tag("tbody", tag("tr", tag("td")), css="knn-gap", style=f"--ranks:{ranks}", aria_hidden="true")
        if ranks
        else Html()
    )


def _values(study: Study, comparison: Comparison, row: int) -> Html:
    shares, cells = comparison.shares(row), []
    for place in comparison.telling(shares, IN_A_ROW):
        field = comparison.fields[place]
        value = comparison.written(field, study.data.X[row])
        look = None if shares is None else _share_bar(shares[place])
        cells.append(tag("span", tag("span", field.name), tag("b", value), style=look))
    return tag("div", *cells)


def card(study: Study, row: int | None, is_compared: bool) -> Html:
    """One point's record and, unless the answer or the query is hidden, how it differs from the query."""
    data, scene = study.data, study.scene
    if row is None or row >= len(data.y) or row == scene.hidden or not len(study.voters) or scene.board != "map":
        return Html()
    comparison, place = Comparison(study), study.sample.places(np.array([row]), study.axes)[0]
    shares = comparison.shares(row) if is_compared else None
    shown, lines = comparison.telling(shares, ON_A_CARD), []
    for one in shown:
        field = comparison.fields[one]
        cells = [field.name, comparison.written(field, data.X[row])]
        cells += [comparison.written(field, np.array(scene.query))] if is_compared else []
        if shares is not None:
            cells.append(tag("span", f"{shares[one]:.0%}", css="knn-share", style=_share_bar(shares[one])))
        lines.append(cells)
    head = ["", "Value", "Query", "Adds"][: len(lines[0])]
    notes = (
        [f"And {len(comparison.fields) - len(shown):,} more features."] if len(shown) < len(comparison.fields) else []
    )
    if is_compared:
        point, query = study.model.prepare(np.array([study.sample.X[row], study.query]))
        notes += [f"{words.distance(study)} {number(float(study.model.distance.measure(query, point)), 4)}."]
        notes += [_own_vote(study, row)]
    title = tag("h2", tag("span", name_of(data, row)), target(study, row))
    content = title, table(head, lines), note(" ".join(filter(None, notes))), _others(study, row, place)
    return tag("div", *content, data_row=row, data_place=json.dumps(place.tolist()))


def _own_vote(study: Study, row: int) -> str:
    """On a slice, the colour under a point is the answer for another record."""
    model, place = study.model, np.searchsorted(study.voters, row)
    if not study.data.classes or len(study.query) <= len(study.axes) or len(study.voters) < 2:
        return ""
    if row in study.voters[place : place + 1]:
        answer = model.decode(evaluation.left_out_answers(model, np.array([place])))[0]
    else:
        answer = model.predict(study.sample.X[row][None])[0]
    return f"With all its features, its own neighbours say {study.scene.classes[answer]}."


def _others(study: Study, row: int, place: Array) -> Html:
    rows = all_rows(study.sample).rows
    rows = np.sort(rows[(study.sample.places(rows, study.axes) == place).all(axis=1)])
    rows = rows[(rows != row) & (rows != study.scene.hidden)]
    if not len(rows):
        return Html()
    others = [tag("h2", tag("span", name_of(study.data, one)), target(study, one)) for one in rows[:SHARING_A_CARD]]
    return tag("div", note(f"{words.counted(len(rows), 'other point')} here:"), *others, css="knn-others")


def query_form(study: Study) -> list[dict[str, Any]]:
    """Every field that counts: a number to type, or a category's choices."""
    scene, form = study.scene, []
    if scene.board != "map" or scene.hide_query:
        return []
    names = words.feature_names(study)
    for field in fields_of(study.data, scene.used):
        entry: dict[str, Any] = {"feature": field.features[0], "name": field.name}
        if field.choices:
            entry |= {"choices": field.choices, "value": field.choice(np.array(scene.query))}
        else:
            column = scene.used.index(field.features[0])
            entry |= {"name": names[column], "value": float(f"{study.query[column]:.15g}")}
        form.append(entry)
    return form
