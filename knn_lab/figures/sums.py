"""The sums on the page, with enough digits to be checked by hand."""

import re
from functools import partial

import numpy as np

from knn_lab.core.arrays import Array
from knn_lab.study.digits import EXACT, USUAL, all_rounded, number, rounded, to_check, to_show_spread, to_tell_apart
from knn_lab.study.study import Study
from knn_lab.study.verdict import Verdict

MAX_LISTED = 20  # neighbours
MAX_TERMS = 8
MAX_FEATURES = 4
LONG_FORMULA = 20  # characters
VALUE_DIGITS = 5  # Most measurements then read as they do in their file.


def value_digits(study: Study) -> int:
    return max(VALUE_DIGITS, study.memo(to_show_spread, study.data.y))


class Written:
    """A verdict's numbers as text, so that the sentence, the bars, the list and the sums write each alike."""

    def __init__(self, study: Study, result: Verdict) -> None:
        self._study, self._result, self._targets = study, result, study.sample.y[result.rows]
        self._is_weighted = not study.scene.weighting.is_equal
        self._total_digits = to_tell_apart(np.array(list(result.totals.values())))
        self._value_digits = self._weight_digits = USUAL
        self.prediction = ""
        if not study.data.classes:
            self._choose_for_the_mean()
        elif self._is_weighted:
            self._choose_for_the_tally()
        self.distance_digits = to_tell_apart(result.distances[:MAX_LISTED])
        if self._is_weighted:  # One more, so that 1 / distance gives the weight to its last digit, give or take one.
            self.distance_digits = max(self.distance_digits, self._weight_digits + 1)

    def _choose_for_the_tally(self) -> None:
        def totals(digits: int) -> Array:
            return np.bincount(self._targets, _as_shown(self._result.votes, digits))

        exact = np.bincount(self._targets, self._result.votes)
        self._weight_digits = to_check(totals, exact, self._total_digits, least=USUAL)

    def _choose_for_the_mean(self) -> None:
        values, votes, answer = self._targets, self._result.votes, self._result.answer
        answer_digits = to_show_spread(values)
        least = max(answer_digits, value_digits(self._study))
        if np.ptp(values) == 0:
            answer, answer_digits = values[0], least
        elif abs(answer) < 1e-15 * np.abs(values).max():  # To a computer, 0.1 + 0.2 - 0.3 is not quite 0.
            answer = 0.0
        self.prediction = number(answer, answer_digits)

        def with_rounded_values(digits: int) -> float:
            return float(votes @ _as_shown(values, digits) / votes.sum())

        def with_rounded_weights(digits: int) -> float:
            weights = _as_shown(votes, digits)
            return float(weights @ _as_shown(values, self._value_digits) / rounded(weights.sum(), digits))

        self._value_digits = to_check(with_rounded_values, answer, answer_digits, least)
        self._weight_digits = to_check(with_rounded_weights, answer, answer_digits, least=USUAL)

    def distance(self, rank: int) -> str:
        return number(self._result.distances[rank], self.distance_digits)

    def weight(self, rank: int) -> str:
        return number(self._result.votes[rank], self._weight_digits)

    def value(self, rank: int) -> str:
        return number(self._targets[rank], self._value_digits)

    def total(self, label: int) -> str:
        return number(self._result.totals[label], self._total_digits)

    def mean_worked_out(self) -> str:
        count = len(self._targets)
        terms = [self.value(rank) for rank in range(min(count, MAX_TERMS))]
        if self._is_weighted:
            terms = [f"{self.weight(rank)} × {value}" for rank, value in enumerate(terms)]
        above = " + ".join(abridged(terms, count)).replace("+ −", "− ")
        weight = _as_shown(self._result.votes, self._weight_digits).sum()
        below = number(weight, self._weight_digits)
        if self._is_weighted and below.isdecimal():  # A bare "6" would read as a count.
            below += ".0"
        return f"({above}) / {below} = {self.prediction}"

    def total_worked_out(self, label: int) -> str:
        """A long formula is written out for the first term only, and the others are their weights."""
        weighting, result = self._study.scene.weighting, self._result
        distances, votes = result.distances[self._targets == label], result.votes[self._targets == label]
        farthest, spelled = result.distances[-1:], 1 if len(weighting.formula) > LONG_FORMULA else len(votes)

        def total(digits: int, eps: float) -> float:
            shown = _as_shown(distances[:spelled], digits), all_rounded(farthest, digits), rounded(eps, digits)
            return float(weighting.arrays(*shown).sum() + _as_shown(votes[spelled:], digits).sum())

        # The terms show eps only where the total would be another without it.
        eps = self._study.model.eps if weighting.power else 0.0
        if distances[0] > 0 and number(total(EXACT, 0), self._total_digits) == self.total(label):
            eps = 0.0
        digits = to_check(partial(total, eps=eps), result.totals[label], self._total_digits, least=self.distance_digits)
        shown = [number(distance, digits) for distance in distances[: min(spelled, MAX_TERMS)]]
        if eps:
            shown = [f"({distance} + {number(eps, digits)})" for distance in shown]
        # With every neighbour on the query, there is no scale to divide by.
        terms = [weighting.formula.format(distance=one, farthest=number(farthest[0] or 1, digits)) for one in shown]
        terms += [number(vote, digits) for vote in votes[spelled:MAX_TERMS]]
        return f"{' + '.join(abridged(terms, len(distances)))} = {self.total(label)}"

    def distance_worked_out(self, rank: int) -> str:
        study, model = self._study, self._study.model
        point = model.points[np.searchsorted(study.voters, self._result.rows[rank])]
        query = model.prepare(study.query[None])[0]
        metric = study.scene.distance
        if metric.at_zero and not (point.any() and query.any()):
            return f"{metric.at_zero}, so the distance is {self.distance(rank)}"

        def distance(digits: int) -> Array:
            return model.distance.measure(_as_shown(query, digits), _as_shown(point, digits))

        digits = to_check(distance, self._result.distances[rank], self.distance_digits, least=USUAL)
        features = np.arange(len(point))
        if metric.is_categorical and len(point) > MAX_TERMS:  # The terms that are 0 would tell nothing.
            features = np.argsort(point == query, kind="stable")
        features = features[: MAX_TERMS if metric.is_categorical else MAX_FEATURES]
        ours, theirs = (self._coordinates(place, features, digits) for place in (point, query))
        return f"{distance_formula(metric.formula, model.p, ours, theirs, len(point))} = {self.distance(rank)}"

    def _coordinates(self, place: Array, features: Array, digits: int) -> list[str]:
        data, scene = self._study.data, self._study.scene
        if data.categories and scene.distance.is_categorical:
            return [data.words(scene.used[feature])[int(place[feature])] for feature in features]
        return [f"({number(value, digits)})" if value < 0 else number(value, digits) for value in place[features]]


def _as_shown(values: Array, digits: int) -> Array:
    """Those that can be on the page are rounded, and the rest left exact."""
    return np.append(all_rounded(values[:MAX_LISTED], digits), values[MAX_LISTED:])


def abridged(terms: list[str], count: int) -> list[str]:
    """The first terms of `count`, with an ellipsis for any others."""
    return [*terms, "…"] if count > len(terms) else terms


def distance_formula(formula: str, p: float, point: list[str], query: list[str], features: int) -> str:
    def repeated(found: re.Match[str]) -> str:
        term, between = (found[1][:-1], ", ") if found[1].endswith(",") else (found[1], " + ")
        return between.join(abridged([term.format(a=a, b=b) for a, b in zip(point, query, strict=True)], features))

    return re.sub("«(.*?)»", repeated, formula.replace("{p}", number(p, EXACT)))
