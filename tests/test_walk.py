"""A seeded walk over every control, task, data source and lesson. KNN_LAB_WALK sets its length."""

import os
import random

import numpy as np
import pytest
from msgspec import structs
from streamlit.testing.v1 import AppTest

from knn_lab import KNNClassifier, KNNRegressor, lessons
from knn_lab.figures.sums import Written
from knn_lab.scene.scene import change
from knn_lab.ui.visits import visit_for
from knn_lab.views import view_of
from knn_lab.visitor import controls
from tests.definition import Definition
from tests.scenes import Visitor, uploaded
from tests.test_page import APP

LENGTH = int(os.environ.get("KNN_LAB_WALK", 150))
SECTIONS = ("Map", "Evaluate", "Break it", "Make a lesson", "Adjust", "Features")
UPLOADS = [
    "a,b,c,class\n" + "".join(f"{'xyz'[i % 3]},{'pq'[i % 2]},{'uv'[i // 9]},{'AB'[i % 5 > 1]}\n" for i in range(18)),
    "size,class\n" + "".join(f"{i * 7 % 10}.5,{'ABC'[i % 3]}\n" for i in range(20)),
    "a,b,c,class\n" + "".join(f"{i % 2},{i // 2 % 2},{i // 4 % 2},{'AB'[i % 3 > 0]}\n" for i in range(16)),
]


def gesture(visitor, dice):
    left, right, bottom, top = visitor.parts.get("box") or (0, 1, 0, 1)
    size = np.array([right - left, top - bottom])
    at, to = ((dice.uniform(left, right), dice.uniform(bottom, top)) for _ in range(2))
    kind = dice.choice(["add", "spray", "erase", "relabel", "query", "move", "view", "k", "k", "press", "paint"])
    if kind == "view":
        visitor.do("view", box=(at[0], at[0] + size[0].item(), at[1] - size[1].item() / 2, at[1]))
    elif kind == "k":
        name, values = dice.choice([("k", [1, 2, 3, 4, 7, 30, 150, 5000]), ("step", range(4))])
        visitor.do("set", name=name, value=dice.choice(values))
    elif kind == "press":
        visitor.press(dice.choice(["clear", "fit", "fit", "next", "next", "back", "leave", "leave", "undo", "redo"]))
    elif kind == "paint":
        visitor.do("paint", at=(dice.random(), dice.random()))
    elif visitor.lab.scene.board == "map":
        more = {"move": {"to": to, "stroke": visitor.count}, "query": {"is_click": True}}.get(kind, {})
        visitor.do(kind, at=at, reach=(size / 9).tolist(), target=dice.randrange(2), **more)
    else:
        visitor.do("type", feature=dice.choice(visitor.lab.scene.used), value=dice.randrange(2))


def operate(app, dice):
    kinds = ("selectbox", "button_group", "toggle", "select_slider", "slider", "number_input", "multiselect", "button")
    widgets = [w for kind in kinds for w in getattr(app.sidebar, kind) if not w.disabled]
    if not widgets:
        return
    widget = dice.choice(widgets + [w for w in widgets if w.label in ("Data", "Look inside")] * 2)
    if widget.type == "button":
        widget.click()
    elif widget.type == "toggle":
        widget.set_value(not widget.value)
    elif widget.type in ("slider", "number_input"):
        kind = float if isinstance(widget.value, float) else int
        widget.set_value(kind(dice.uniform(widget.min, min(widget.max or 8, 8))))
    else:
        widget.set_value(chosen(widget, app.session_state.visit.lab.scene, dice))


def chosen(widget, scene, dice):
    """AppTest lists options by their labels, so the values come from the control's description."""
    [described] = [one for one in controls.widgets(scene, controls.GROUPS) if one.label == widget.label]
    values = [value for value in described.options if widget.label != "Points" or value <= 1_000]
    return dice.sample(values, dice.randint(0, min(len(values), 4))) if described.takes_several else dice.choice(values)


def check_the_verdict(visitor):
    view = view_of(visitor.lab.study)
    study, scene = view.study, view.scene
    if not view.verdict or view.name == "steps":
        return
    X, y = study.sample.X, study.sample.y
    kind = KNNClassifier if scene.data.classes else KNNRegressor
    learned = kind(**structs.asdict(scene.settings)).fit(X[study.sample.train], y[study.sample.train])
    definition = Definition(learned)
    may_vote = np.isin(study.sample.train, study.voters)
    neighbours = [pair for pair in definition.rank(learned.prepare([study.query])[0]) if may_vote[pair[1]]][: scene.k]
    assert study.verdict.rows.tolist() == [study.sample.train[place] for _, place in neighbours]
    if scene.data.classes:
        assert visitor.parts["html:verdict"].startswith(f"{scene.data.classes[definition.answer(neighbours)]} wins")
    else:
        assert study.verdict.answer == pytest.approx(definition.answer(neighbours))
        assert Written(study, study.verdict).prediction in visitor.parts["html:verdict"]


def test_a_random_walk(caplog):
    dice, visitor = random.Random(int(os.environ.get("KNN_LAB_SEED", 0))), Visitor()
    lab, app = visitor.lab, AppTest.from_file(APP, default_timeout=120)
    visit = visit_for("walk")
    visit.lab, app.session_state.token = lab, "walk"

    def run():
        for section in SECTIONS:
            app.session_state[section] = True
        app.run()
        assert not app.exception

    for _ in range(LENGTH):
        history, before, steps_back, roll = lab.history, lab.scene, list(lab.history.past), dice.random()
        if roll < 0.03:
            lab.start_lesson(dice.choice(list(lessons.titles())))
        elif roll < 0.05:
            history.do(uploaded(dice.choice(UPLOADS)))
        elif roll < 0.5:
            gesture(visitor, dice)
        else:
            run()
            operate(app, dice)
            run()
        visitor.do("rest")
        assert not [record for record in caplog.records if record.exc_info]
        check_the_verdict(visitor)
        if lab.history is history and history.past and history.past[-1:] != steps_back[-1:] and not history.future:
            after = lab.scene
            history.undo()
            assert change(lab.scene, view=before.view) == before
            history.redo()
            assert lab.scene == after
