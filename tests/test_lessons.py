"""The built-in lessons say only what the core bears out."""

import re
from itertools import pairwise
from string import Formatter

import numpy as np
import pytest

from knn_lab import KNNClassifier, KNNRegressor, leave_one_out, lessons
from knn_lab.figures.style import Screen
from knn_lab.lessons.facts import KINDS, compute
from knn_lab.study import curves
from knn_lab.study.study import Study
from knn_lab.views import picture, view_of
from knn_lab.visitor.controls import GROUPS


def pages_in(number):
    return lessons.pages(lessons.name_of(str(number)))


NUMBERS = range(1, len(lessons.titles()) + 1)
PAGES = {f"{number}.{step}": page for number in NUMBERS for step, page in enumerate(pages_in(number), start=1)}
BANNER_LENGTH = 260


def each_page(where=lambda page: True):
    return pytest.mark.parametrize("page", [pytest.param(page, id=at) for at, page in PAGES.items() if where(page)])


def value(at, name):
    return PAGES[at].facts[name].value


@pytest.mark.parametrize("number", NUMBERS)
def test_a_lesson_is_short_and_answers_what_it_asks(number):
    pages = pages_in(number)
    assert 4 <= len(pages) <= 6
    assert any(page.source.asks for page in pages)
    assert not pages[-1].source.asks
    for page, following in pairwise(pages):
        assert not (page.source.asks and following.scene.conceal)
    assert all(page.source.asks for page in pages if page.scene.conceal)


@each_page(lambda page: page.source.claims)
def test_claims_hold(page):
    values = {name: fact.value for name, fact in page.facts.items()}
    assert [claim for claim in page.source.claims if not eval(claim, {}, values)] == [], values


@each_page()
def test_no_number_is_typed(page):
    scene, text = page.scene, " ".join(page.source.text.split())
    text = re.sub(rf"\bk = {scene.k}\b", "", text)
    if scene.weights == "distance":
        text = text.replace("1/distance", "")
    assert not re.findall(r"\d+", text)


@each_page()
def test_text_fits_the_banner_and_controls_exist(page):
    assert len(page.text) <= BANNER_LENGTH
    assert set(page.source.controls) <= set(GROUPS)


@each_page(lambda page: page.source.facts)
def test_every_fact_is_quoted_or_checked(page):
    quoted = {name for _, name, _, _ in Formatter().parse(page.source.text)}
    checked = set(re.findall(r"\w+", " ".join(page.source.claims)))
    assert set(page.source.facts) <= quoted | checked


def test_every_kind_of_fact_is_used():
    assert {spec["of"] for page in PAGES.values() for spec in page.source.facts.values()} == set(KINDS)


@each_page()
def test_a_step_draws_what_it_asks_for(page):
    scene = page.scene
    study = Study(scene)
    parts = picture(study, Screen(width=300, height=200))
    assert scene.conceal or view_of(study).name == scene.lens
    assert parts["map"]["data"] if scene.board == "map" else parts["html:board"]
    assert (parts["chart"] is None) == (scene.conceal or scene.lens == "steps")
    assert study.population or not scene.truth


def test_the_first_vote_by_hand():
    scene = PAGES["1.5"].scene
    distances = np.hypot(*(scene.data.X - scene.query).T)
    votes = np.bincount(scene.data.y[np.argsort(distances)[: scene.k]])
    assert value("1.5", "winner") == scene.data.classes[votes.argmax()]
    assert value("1.5", "votes") == votes.max()
    assert value("1.4", "radius") == pytest.approx(np.sort(distances)[scene.k - 1])


@pytest.mark.parametrize(("name", "scale"), [("before", "none"), ("loo", "standard")])
def test_the_penguins_scores_through_the_public_api(name, scale):
    scene = PAGES["6.3"].scene
    model = KNNClassifier(scale=scale).fit(scene.data.X[:, scene.used], scene.data.y)
    assert value("6.3", name) == pytest.approx(leave_one_out(model, scene.k)[-1])


def test_k_is_chosen_without_the_test_points():
    scene = PAGES["3.5"].scene
    sample = Study(scene).sample
    model = KNNClassifier(k=scene.k).fit(sample.X[sample.train], sample.y[sample.train])
    assert scene.k == leave_one_out(model, 100).argmax() + 1
    assert value("3.5", "test") == pytest.approx(model.score(sample.X[sample.test], sample.y[sample.test]))


def test_the_regression_answer_through_the_public_api():
    scene = PAGES["10.2"].scene
    model = KNNRegressor(k=scene.k).fit(scene.data.X, scene.data.y)
    assert value("10.2", "prediction") == pytest.approx(model.predict([scene.query])[0])


@pytest.mark.parametrize("at", ["8.5", "10.4"])
def test_a_quoted_true_error_lies_on_the_drawn_curve(at):
    scene = PAGES[at].scene
    study = Study(scene)
    curves.series(study, "true")
    study.memo.finish()
    drawn = curves.series(study, "true").values[scene.k - 1]
    assert compute("true", scene).value == pytest.approx(1 - drawn if scene.as_error else drawn)


def test_only_a_tied_vote_sets_an_even_k_apart_from_the_odd_k_before():
    data = PAGES["5.5"].scene.data
    queries = np.random.default_rng(0).uniform(-4, 4, (2_000, 2))
    for k in (2, 4, 6):
        even, odd = (KNNClassifier(k=count).fit(data.X, data.y) for count in (k, k - 1))
        differs = even.predict(queries) != odd.predict(queries)
        assert differs.any() == (k > 2)
        assert (even.predict_proba(queries)[differs] == 0.5).all()


@pytest.mark.parametrize("number", [0, len(NUMBERS) + 1])
def test_a_missing_lesson_is_refused(number):
    with pytest.raises(ValueError, match=f"numbered 1 to {len(NUMBERS)}"):
        pages_in(number)
