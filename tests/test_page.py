"""The sidebar, through Streamlit's AppTest."""

import ast
from pathlib import Path

import pytest
from streamlit.testing.v1 import AppTest

from tests.scenes import uploaded

ROOT = Path(__file__).parents[1]
APP = str(ROOT / "app.py")


@pytest.fixture
def app():
    return AppTest.from_file(APP, default_timeout=60).run()


def lab_of(app):
    assert not app.exception
    return app.session_state.visit.lab


def labelled(widgets, label):
    return next(widget for widget in widgets if widget.label == label)


def test_it_opens_on_200_points_with_a_verdict(app):
    study = lab_of(app).study
    assert (len(study.data.X), len(study.verdict.rows)) == (200, 7)


def test_widgets_edit_the_scene_and_follow_undo(app):
    labelled(app.selectbox, "Distance").set_value("minkowski").run()
    labelled(app.number_input, "Power p").set_value(4.5).run()
    assert (lab_of(app).scene.metric, lab_of(app).scene.p) == ("minkowski", 4.5)
    lab_of(app).history.undo()
    lab_of(app).history.undo()
    assert labelled(app.run().selectbox, "Distance").value == "euclidean"
    assert len(lab_of(app).history.future) == 2


def test_a_new_sample_can_be_undone(app):
    before = lab_of(app).scene
    labelled(app.button, "New sample").click().run()
    assert lab_of(app).scene.data.origin.seed == 2
    lab_of(app).history.undo()
    assert lab_of(app).scene == before


def test_real_data_starts_standardised_and_credited(app):
    labelled(app.selectbox, "Data").set_value("penguins").run()
    assert labelled(app.selectbox, "Scaling").value == "standard"
    assert "Gorman" in app.text[0].value


def test_hamming_is_offered_only_where_it_has_a_meaning(app):
    assert "Hamming" not in labelled(app.selectbox, "Distance").options
    labelled(app.selectbox, "Data").set_value("digits_bw").run()
    assert labelled(app.selectbox, "Distance").value == "hamming"


def test_an_upload_enters_no_link_unasked(app):
    def has_link():
        boxes = labelled(app.run().button, "Share").click().run().get("bidi_component")
        return any("?scene=" in box.proto.json for box in boxes)

    assert has_link()
    lab_of(app).history.do(uploaded("a,b,class\n1.5,2,P\n3,4.5,Q\n2,7,Q\n"))
    assert not has_link()


LAYERS = ["core", "data", "scene", "study", "figures", "views", "lessons", "handouts", "visitor", "live", "ui"]


@pytest.mark.parametrize("layer", LAYERS[:-1])
def test_imports_run_one_way(layer):
    imported = set()
    for path in (ROOT / "knn_lab" / layer).rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import | ast.ImportFrom):
                imported |= {f"{getattr(node, 'module', '')}.{alias.name}".strip(".") for alias in node.names}
    forbidden = ("streamlit", "starlette", *(f"knn_lab.{higher}" for higher in LAYERS[LAYERS.index(layer) + 1 :]))
    assert imported
    assert not [name for name in imported if name.startswith(forbidden)]
