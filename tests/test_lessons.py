"""The built-in lessons say only what the core bears out."""

import re

import numpy as np
import pytest

from knn_lab import KNNClassifier, KNNRegressor, leave_one_out, lessons
from knn_lab.figures.rich_text import rich_text
from knn_lab.figures.style import Screen
from knn_lab.lessons import answers
from knn_lab.lessons.answers import UNKNOWN, Facts
from knn_lab.lessons.facts import KINDS
from knn_lab.scene.lesson import Page, Step
from knn_lab.study import curves
from knn_lab.study.memo import Memo
from knn_lab.study.study import Study
from knn_lab.views import picture, view_of
from knn_lab.visitor.controls import GROUPS
from tests.test_cross_product import DATA

NUMBERS = range(1, len(lessons.titles()) + 1)
BANNER_LENGTH = 260
FORMULA = r"\$\$.*?\$\$|\$.*?\$"


def lesson(number):
    return lessons.built_in(lessons.name_of(str(number)))


PAGES = {f"{number}.{at}": page for number in NUMBERS for at, page in enumerate(lesson(number).pages, start=1)}


def each_page(where=lambda at: True):
    return pytest.mark.parametrize("at", [at for at in PAGES if where(at)])


def finished(page, read):
    memo = Memo()
    return memo.finished(lambda: read(Facts(page, memo)))


def fact(page, name):
    return finished(page, lambda facts: facts[name])


def value(at, name):
    return fact(PAGES[at], name).value


def claims(at):
    step = list(lessons.files().values())[int(at.split(".")[0]) - 1]["steps"][PAGES[at].place]
    return (step["question"] if PAGES[at].is_answer else step).get("claims", [])


def quoted(page):
    choices = page.open_question.choices if page.open_question else ()
    return re.findall(r"{(\w+)}", re.sub(FORMULA, "", " ".join([page.text, *choices])))


def names_in(at):
    page, question = PAGES[at], PAGES[at].step.question
    asked = [question.answer, *question.highest, *question.lowest] if page.is_answer else []
    known = {*KINDS, *(named.name for named in page.step.facts)}
    return {*quoted(page), *known & {*asked, *re.findall(r"\w+", " ".join(claims(at)))}}


def test_the_first_ten_keep_their_numbers():
    assert list(lessons.titles())[:10] == [
        *("one-vote", "one-to-n", "choosing-k", "distances", "weights-and-ties"),
        *("scaling", "imbalance", "bias-and-variance", "dimensions", "regression"),
    ]


@pytest.mark.parametrize("number", NUMBERS)
def test_a_lesson_is_short_asks_something_and_ends_with_what_to_remember(number):
    steps = lesson(number).steps
    assert 4 <= len(steps) <= 7
    assert any(step.question for step in steps)
    assert steps[-1].text.startswith("**Remember**\n- ")
    assert all(page.open_question for page in lesson(number).pages if page.scene.conceal)


@pytest.mark.parametrize(
    "term",
    [
        *("decision boundary", "overfitting", "underfitting", "hyperparameter", "cross-validation", "Bayes error"),
        *("class imbalance", "recall", "leave-one-out", "variance", "bias", "precision", "k-d tree"),
    ],
)
def test_an_exam_word_is_marked_where_it_is_explained(term):
    texts = [re.sub(r"{\w+}", "", page.text.lower()) for page in PAGES.values()]
    assert f"**{term.lower()}**" in next(text for text in texts if term.lower() in text)


@each_page(claims)
def test_claims_hold(at):
    values = {name: value(at, name) for name in names_in(at)}
    assert [claim for claim in claims(at) if not eval(claim, {}, values)] == [], values


@each_page(lambda at: PAGES[at].is_answer)
def test_an_answer_is_computed_and_is_one_that_can_be_given(at):
    page, question = PAGES[at], PAGES[at].step.question
    answer = finished(page, lambda facts: facts.answer)
    assert question.is_computed
    assert answer.value is not None
    assert question.kind == "number" or answer.value in answers.options(page)
    assert answer.text.endswith("%") == (answers.unit(page) == "%")


@each_page()
def test_no_number_is_typed(at):
    text = re.sub(rf"{FORMULA}|\bk = {PAGES[at].scene.k}\b|\b1-NN|F1", "", PAGES[at].text)
    text = re.sub(r"{\w+}", "", text)
    assert not re.findall(r"[0-9]+", text)


@each_page()
def test_text_is_short_and_whole_and_controls_exist(at):
    page = PAGES[at]
    shown = finished(page, lambda facts: rich_text(page.text, facts.text_of))
    assert len(re.sub("<[^>]*>", "", shown)) <= BANNER_LENGTH
    assert not re.findall(r"[{}$\\]|\*\*|knn-unread|not known", shown)
    assert set(page.controls) <= set(GROUPS)


def test_every_fact_and_every_kind_is_quoted_or_checked():
    used, kinds = {}, set()
    for at, page in PAGES.items():
        used.setdefault(page.step, set()).update(names_in(at))
    for step, names in used.items():
        assert {named.name for named in step.facts} <= names, step.text
        kinds |= names | {named.of for named in step.facts}
    assert set(KINDS) <= kinds


@pytest.mark.parametrize("data", DATA)
def test_any_fact_of_any_scene_is_worked_out_or_said_to_be_unknown(data):
    page, memo = Page(0, Step("", DATA[data]())), Memo()
    facts = memo.finished(lambda: {kind: Facts(page, memo)[kind] for kind in KINDS})
    assert all(one is UNKNOWN or isinstance(one.value, int | float | str) for one in facts.values())
    assert not [kind for kind, one in facts.items() if re.search("nan|inf|…", one.text)]
    assert facts["k"].value == page.scene.k


@each_page()
def test_a_page_draws_what_it_asks_for(at):
    scene = PAGES[at].scene
    study = Study(scene)
    parts = picture(study, Screen(width=300, height=200))
    assert scene.conceal or view_of(study).name == scene.lens
    assert parts["map"]["data"] if scene.board == "map" else parts["html:board"]
    assert (parts["chart"] is None) == (scene.conceal or scene.lens == "steps")
    assert study.population or not scene.truth


def test_the_first_vote_by_hand():
    scene = PAGES["1.2"].scene
    others, y = (np.delete(values, scene.hidden, axis=0) for values in (scene.data.X, scene.data.y))
    distances = np.hypot(*(others - scene.query)[:, scene.used].T)
    votes = np.bincount(y[np.argsort(distances)[: scene.k]])
    assert finished(PAGES["1.2"], lambda facts: facts.answer).value == votes.argmax()
    assert value("1.6", "winner_votes") == votes.max()
    assert value("1.5", "radius") == pytest.approx(np.sort(distances)[scene.k - 1])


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
    assert value(at, "true") == pytest.approx(1 - drawn if scene.as_error else drawn)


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
        lesson(number)
