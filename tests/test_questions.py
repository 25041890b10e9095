"""A question waits for its answer, and the frame holds none until then."""

import json

import pytest

from knn_lab import KNNClassifier, leave_one_out, lessons
from knn_lab.scene import saved
from knn_lab.scene.lesson import Lesson, NamedFact, Question, Step
from knn_lab.scene.work import Work
from tests.frames import text
from tests.scenes import Visitor, drawn, generated

TRIO = drawn([(1, 0, 1), (2, 0, 0), (3, 0, 0), (9, 9, 2)], k=3)
QUESTIONS = [
    (name, number)
    for name in lessons.titles()
    for number, page in enumerate(lessons.built_in(name).pages)
    if page.open_question
]


def asking(question, scene=TRIO, **step):
    work = Work(scene, Lesson("Quiz", (Step("Well?", scene, question=question, **step),)))
    visitor = Visitor()
    visitor.lab.start_lesson(saved.read(saved.write(work)).lesson)
    return rested(visitor)


def rested(visitor):
    visitor.do("rest")
    while visitor.frame["pending"]:
        visitor.do("rest")
    return visitor


def outcome(visitor, guess=None):
    visitor.press("next") if guess is None else visitor.do("guess", page=visitor.lab.stage.page, value=guess)
    card = rested(visitor).parts["html:lesson"]
    return " ".join(text(card[card.index('<p class="knn-outcome') :].split("</p>")[0]).split())


@pytest.mark.parametrize(("name", "number"), QUESTIONS)
def test_a_built_in_answer_is_not_sent_before_it_is_revealed(name, number):
    visitor = Visitor()
    visitor.lab.start_lesson(name, number)
    question, before = visitor.lab.page.open_question, dict(rested(visitor).parts)
    sent = json.dumps([before, visitor.stored], default=str)
    answer = outcome(visitor).removeprefix("Answer: ")
    assert ("Reveal" in before["html:lesson"], bool(before["html:guess"])) == (True, True)
    assert "knn-outcome" not in sent
    assert question.explanation[-25:] not in sent
    assert "%" not in answer or answer not in sent


@pytest.mark.parametrize(
    ("guess", "said"),
    [(0, "Answer: A ✓ Right"), (1, "Answer: A ✗ You said B"), (None, "Answer: A"), (7.5, "Answer: A")],
)
def test_a_class(guess, said):
    visitor = asking(Question("class"))
    assert text(visitor.parts["html:guess"]).split() == ["A", "B", "C"]
    assert (visitor.parts["map_images"], visitor.parts["html:verdict"]) == ([], "What is your guess?")
    assert outcome(visitor, guess) == said
    assert "A wins" in visitor.parts["html:verdict"]


@pytest.mark.parametrize(("ranking", "right"), [("highest", "three"), ("lowest", "one")])
def test_a_choice_by_its_facts(ranking, right):
    question = Question("choice", ("one", "three"), **{ranking: ("near", "radius")})
    assert outcome(asking(question, facts=(NamedFact("near", "radius", (("k", 1),)),))) == f"Answer: {right}"


@pytest.mark.parametrize(("off", "said"), [(0, "✓ Right"), (2, "is close"), (-2, "is close"), (2.1, "✗ You said")])
def test_a_share_is_typed_as_a_percentage(off, said):
    scene = generated("moons", size=50)
    score = round(100 * leave_one_out(KNNClassifier().fit(scene.data.X, scene.data.y), scene.k).item(-1), 1)
    visitor = asking(Question("number", answer="loo", tolerance=2), scene)
    assert "%" in visitor.parts["html:guess"]
    assert (found := outcome(visitor, score + off)).startswith(f"Answer: {score}%")
    assert said in found


@pytest.mark.parametrize(
    "question",
    [
        Question("number"),
        Question("number", answer="winner"),
        Question("choice", ("a",), 3),
        Question("class", answer="k"),
    ],
)
def test_an_answer_that_the_scene_does_not_have_is_said_to_be_unknown(question):
    reason = "not known for this scene" if question.is_computed else "not chosen yet"
    assert outcome(asking(question), 0) == f"Answer: {reason}"


def test_the_answer_is_of_the_steps_scene_and_survives_a_reload():
    visitor = asking(Question("class", explanation="Two of {k}."))
    visitor.do("set", name="k", value=1)
    visitor.do("guess", page=0, value=1)
    visitor.do("guess", page=0, value=0)  # a double click
    visitor.connect()
    assert " ".join(text(visitor.parts["html:lesson"]).split()).endswith("Answer: A ✗ You said B Two of 3.")
    visitor.press("back")
    assert (visitor.lab.stage.guess, visitor.lab.scene.conceal) == (None, True)
    visitor.press("conceal")
    assert visitor.lab.page.is_answer


def test_a_slow_fact_holds_up_no_frame():
    scene = generated("moons", size=100_000)
    visitor = Visitor()
    visitor.lab.start_lesson(
        Lesson("Slow", (Step("It is {slow}.", scene, facts=(NamedFact("slow", "loo", (("k", 900),)),)),))
    )
    visitor.do("resize")
    assert ("It is …." in visitor.parts["html:lesson"], visitor.frame["pending"]) == (True, True)
