"""Every sum on the page, read off as text and worked again, gives the result beside it."""

import html
import re
from decimal import Decimal, localcontext
from itertools import pairwise
from typing import get_args

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from knn_lab.core.arrays import SAME_DISTANCE
from knn_lab.core.scaling import Scale
from knn_lab.core.weightings import WEIGHTINGS
from knn_lab.figures import panels, records, words
from knn_lab.scene.scene import change, metrics_for
from knn_lab.study import digits
from knn_lab.study.study import Study
from knn_lab.views import bias_variance, view_of
from tests.scenes import drawn, finished, generated, own, uploaded

NUMBER = r"\d+(?:,\d{3})*(?:\.\d+)?(?:e[+-]\d+)?"
AS_PYTHON = [
    ("−", "-"),
    ("×", "*"),
    ("²", "**2"),
    (r"\^", "**"),
    ("√", "root"),
    (r"\|(.*?)\|", r"abs(\1)"),
    (r"\[(.*?) ≠ (.*?)\]", r"(\1 != \2)"),
    (NUMBER, lambda found: f"Decimal('{found[0].replace(',', '')}')"),
]


def by_hand(text):
    """In decimals, as on paper."""
    for pattern, python in AS_PYTHON:
        text = re.sub(pattern, python, text)
    with localcontext(prec=60):
        return Decimal(
            eval(text, {"Decimal": Decimal, "root": Decimal.sqrt, "exp": Decimal.exp, "max": lambda *gaps: max(gaps)})
        )


def last_place(text, least=3):
    """What the last digit counts. Zeros after the point are not written."""
    value = Decimal(text.replace("−", "-").replace(",", ""))
    return Decimal(10) ** min(value.as_tuple().exponent, value.adjusted() - least + 1)


def check(formula, least=3, slack=0):
    terms, result = formula.rsplit(" = ", 1)
    float_error = abs(by_hand(result)) * Decimal("1e-14") + Decimal(slack)
    assert abs(by_hand(terms) - by_hand(result)) <= last_place(result, least) / 2 + float_error, formula


def plain(markup):
    return html.unescape(re.sub(r"<.*?>", "", markup))


def formulas(markup):
    return [plain(one) for one in re.findall(r'<p class="knn-formula">(.*?)</p>', markup)]


def step(scene, number):
    study = Study(change(scene, lens="steps", step=number))
    return formulas(view_of(study).side()["html:detail"])


def vote(study):
    return panels.vote(study, study.verdict)


def neighbours(study):
    """The list's columns: rank, row, class or value, distance and weight."""
    rows = re.findall("<tbody data-row.*?<tr>(.*?)</tr>", records.neighbours(study, study.verdict, records.Focus()))
    return list(zip(*([*map(plain, re.findall("<td>(.*?)</td>", row)), "1"][:5] for row in rows), strict=True))


@st.composite
def columns(draw, shape):
    """Measurements with few digits or many, in any unit, and some with a large offset."""
    random = np.random.RandomState(draw(st.integers(0, 999)))
    values = random.randn(*shape).round(draw(st.sampled_from([0, 1, 4, 16])))
    return (values + draw(st.sampled_from([0, 0, 172, 1013, 1.7e9]))) * draw(st.sampled_from([1, 1, 1e-7, 1e3, 1e30]))


@st.composite
def scenes(draw, has_classes):
    places = draw(columns((13, draw(st.integers(1, 4)))))
    scene = own(places[1:], np.arange(12) % 3 if has_classes else draw(columns((12,))))
    return change(
        scene,
        query=places[draw(st.sampled_from([0, 0, 1]))].tolist(),
        k=draw(st.integers(1, 8)),
        metric=draw(st.sampled_from(metrics_for(scene.data))),
        p=draw(st.sampled_from([1.5, 3, 100])),
        weights=draw(st.sampled_from(list(WEIGHTINGS))),
        scale=draw(st.sampled_from(get_args(Scale))),
    )


@settings(max_examples=300)
@given(scenes(has_classes=True))
def test_distances_and_totals_can_be_checked(scene):
    for formula in step(scene, 0) + step(scene, 3):
        if "no direction" not in formula:
            check(formula.split(": ")[1], slack=SAME_DISTANCE**2 if scene.metric == "cosine" else 0)


@settings(max_examples=300)
@given(scenes(has_classes=False))
def test_the_mean_can_be_checked_and_is_the_prediction(scene):
    study = Study(scene)
    [formula] = formulas(vote(study))
    check(formula)
    prediction, values = formula.split(" = ")[1], study.sample.y[study.verdict.rows]
    assert f"is {prediction}, " in words.verdict(study, study.verdict)
    close_enough = np.ptp(values) / 150 or abs(values[0]) / 10_000
    assert float(by_hand(prediction)) == pytest.approx(study.verdict.answer, abs=close_enough, rel=1e-15)
    *_, listed, _, weights = neighbours(study)
    check(f"({' + '.join(map('{} × {}'.format, weights, listed))}) / {formula.split(' / ')[1]}")


@settings(max_examples=300)
@given(scenes(has_classes=True))
def test_the_list_gives_the_bars_and_shows_no_false_tie(scene):
    study = Study(scene)
    *_, labels, distances, weights = neighbours(study)
    for label, total in re.findall(r"</i><span>([^<]+)</span></span>.*?<span>([^<]+)</span></div>", vote(study)):
        check(" + ".join(["0", *(w for w, of in zip(weights, labels, strict=True) if of == label)]) + f" = {total}")
    assert [a == b for a, b in pairwise(distances)] == [a == b for a, b in pairwise(study.verdict.distances)]
    if scene.weights == "distance":
        said = re.search(r"distance \+ (.*?)\)", records.neighbours(study, study.verdict, records.Focus()))
        for distance, weight in zip(distances, weights, strict=True):
            inverse = by_hand(f"1/({distance} + {said[1] if said else 0})")
            assert float(inverse) == pytest.approx(float(by_hand(weight)), rel=0.006)


def test_bias_variance_and_noise_add_up(monkeypatch):
    monkeypatch.setattr(bias_variance, "RESAMPLES", 5)
    study, _ = finished(generated("wave", {"lens": "resample"}, size=60))
    for k in range(1, 61):
        heading = view_of(Study(change(study.scene, k=k), study.memo)).chart().heading
        check(re.sub(r"Bias² |variance |noise ", "", plain(heading)), least=2)


@pytest.mark.parametrize(
    ("values", "formula"),
    [
        ([172.4, 171.4, 171.4], "(172.4 + 171.4 + 171.4) / 3 = 171.73"),
        ([1012.6, 1013.4, 1013.1], "(1,012.6 + 1,013.4 + 1,013.1) / 3 = 1,013.033"),
        ([1012.6], "(1,012.6) / 1 = 1,012.6"),
        ([0.1, 0.2, -0.3], "(0.1 + 0.2 − 0.3) / 3 = 0"),
    ],
)
def test_values_read_as_in_their_file(values, formula):
    scene = own(np.arange(len(values))[:, None] * 2.0, np.array(values), query=[0])
    assert formulas(vote(Study(scene))) == [formula]


def test_the_colour_scale_has_two_different_ends():
    chips = panels.chips(Study(own(np.eye(2) * 2, np.array([1012.6, 1013.4]))))
    assert re.findall(r">([\d,.]+)<", chips) == ["1,012.6", "1,013.4"]


def test_an_exact_match_shows_its_eps():
    scene = drawn([(0, 0, 0), (0.848, 0, 0), (2, 0, 1)], weights="distance")
    assert step(scene, 3) == ["A: 1/(0 + 1e−09) + 1/(0.848 + 1e−09) = 1,000,000,001", "B: 1/2 = 0.5"]


def test_a_narrow_win_does_not_read_as_a_tie():
    bars = vote(Study(drawn([(1, 0, 0), (1.0001, 0, 1)], weights="distance")))
    assert re.findall(r"<span>([\d.]+)</span></div>", bars) == ["1", "0.9999"]


def test_categories_are_compared_by_name():
    scene = uploaded("a,b,class\nx,y,P\nx,n,Q\nq,n,Q\nr,n,Q\n")
    assert step(scene, 0)[0].endswith(": [x ≠ x] + [n ≠ y] = 1")


@pytest.mark.parametrize(("share", "text"), [(1, "100.0%"), (0, "0.0%"), (0.9996, "99.96%"), (1 / 200_000, "0.001%")])
def test_a_few_mistakes_do_not_round_away(share, text):
    assert digits.percent(share) == text
