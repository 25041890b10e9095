"""The page's and the saved form's limits, just under and just over. The table reader's are with its tests."""

import json
import tomllib
from functools import partial

import numpy as np
import pytest

from knn_lab import KNNClassifier
from knn_lab.data.dataset import Own, labelled
from knn_lab.data.generators import MAX_SIZE
from knn_lab.data.tables import MAX_CLASSES, MAX_COLUMNS, MAX_ROWS
from knn_lab.lessons import editing
from knn_lab.scene import edits, lesson, saved, sources
from knn_lab.scene.scene import change
from knn_lab.views import condensing
from tests.browser import ROOT
from tests.scenes import Visitor, generated


def table(rows, features=2, classes=2):
    X = np.random.default_rng(0).normal(size=(rows, features))
    return edits.scene_of(labelled(Own("test"), X, np.arange(rows) % classes, list(map(str, range(features))), "class"))


def showing(scene):
    visitor = Visitor().show(scene)
    assert "wins" in visitor.parts["html:verdict"]
    return visitor


def test_points():
    visitor = showing(table(MAX_ROWS - 1))
    for _ in range(2):
        visitor.touch("add", 0, 0)
    assert visitor.parts["state"]["points"] == MAX_ROWS
    assert "limit is 200,000" in visitor.parts["html:message"]


@pytest.mark.parametrize(("name", "limit"), [("features", MAX_COLUMNS), ("classes", MAX_CLASSES)])
def test_features_and_classes(name, limit):
    showing(change(table(200, **{name: limit}), regions="shares", mark_ties=True, scores=True))
    with pytest.raises(ValueError, match=f"{limit:,}"):
        table(200, **{name: limit + 1})


@pytest.mark.parametrize(("under", "over"), [(1e100, 1.1e100), (1.1e-100, 0.9e-100)])
def test_size_of_a_value(under, over):
    assert KNNClassifier(k=1).fit([-under, under], [1, 2]).predict([under / 2]) == 2
    with pytest.raises(ValueError, match=r"1e[+-]100"):
        KNNClassifier().fit([-over, over], [1, 2])


def test_noise_features():
    showing(generated("blobs", {"noise_features": 200}, size=25_000))
    with pytest.raises(ValueError, match="5,000,000"):
        generated("blobs", {"noise_features": 200}, size=25_001)


def test_condensing():
    details = [
        showing(generated("blobs", {"lens": "condense"}, size=condensing.MAX_POINTS + more)).parts["html:detail"]
        for more in (0, 1)
    ]
    assert ["up to 20,000" in detail for detail in details] == [False, True]


def test_steps_of_a_lesson():
    lab = Visitor().lab
    lab.add_step()
    for number in range(lesson.MAX_STEPS):
        lab.edit_draft(partial(editing.reword, text=str(number).ljust(lesson.MAX_TEXT, "x")))
        lab.add_step()
    assert len(saved.read(saved.write(lab.work)).draft.steps) == lesson.MAX_STEPS
    assert "120 steps" in lab.message


def test_generated_points_in_one_form():
    form = json.loads(saved.write(saved.Work(generated("line", size=MAX_SIZE))))
    assert saved.read(json.dumps(form | {"data": form["data"] * 30})).scene.data.X.shape == (MAX_SIZE, 1)
    with pytest.raises(ValueError, match="3,000,000"):
        saved.read(json.dumps(form | {"data": form["data"] * 31}))


def test_the_page_refuses_what_it_could_not_keep(monkeypatch):
    monkeypatch.setattr(sources, "MAX_NUMBERS", 800)
    visitor = showing(table(200))
    visitor.touch("add", 0, 0)
    assert "too large to keep" in visitor.parts["html:message"]
    assert len(visitor.lab.scene.data.y) == len(saved.read(visitor.stored).scene.data.y) == 200
    visitor.lab.edit_draft(partial(editing.add_step, scene=table(2)))
    assert not visitor.lab.draft.lesson.steps


def test_the_largest_form_fits_the_file_and_the_server():
    """Measured on random bits, which do not compress."""
    bits = np.random.default_rng(0).integers(2**52, 2**62, (5_000, 100)).view(float).clip(1e-300, 1e99)
    data = labelled(Own("test"), bits, np.arange(5_000) % 2, list(map(str, range(100))), "class")
    assert len(sources.write(data)) / data.X.size < 10.8
    assert 10.8 * sources.MAX_NUMBERS + sources.MAX_TEXT < saved.MAX_FILE_BYTES
    server = tomllib.loads((ROOT / ".streamlit" / "config.toml").read_text(encoding="utf-8"))["server"]
    assert saved.MAX_FILE_BYTES <= server["maxUploadSize"] * 10**6 < server["maxMessageSize"] * 10**6
