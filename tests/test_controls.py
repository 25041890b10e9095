"""Controls are described once, and work alike in the sidebar and on the canvas."""

import pytest
from playwright.sync_api import expect

from knn_lab.scene import saved
from knn_lab.scene.lesson import Lesson, Step
from knn_lab.scene.work import Work
from knn_lab.visitor import controls
from tests.scenes import Visitor, bundled, generated

SCENES = [
    generated("moons", {"metric": "minkowski", "test_share": 0.2, "curves": ("folds",)}, size=20),
    generated("wave", size=20),
    bundled("digits", as_map=True),
]


def another_value(widget):
    if widget.kind == "texts":
        return [text * 2 for text in widget.value]
    if widget.takes_several:
        return list(widget.options)[1:]
    if widget.options:
        return next(value for value in widget.options if value != widget.value)
    return widget.bounds[0] + 4 if widget.bounds else not widget.value


@pytest.mark.parametrize("name", controls.CONTROLS)
def test_a_control_shows_what_it_was_given(name):
    control = controls.CONTROLS[name]
    visitor = Visitor().show(next(scene for scene in SCENES if control.when(scene)))
    if name == "reset":
        visitor.do("control", name="stretch", value=5)
    before, widget = visitor.lab.scene, control.widget(visitor.lab.scene)
    visitor.do("control", name=name, value=another_value(widget))
    assert (visitor.parts["html:message"], visitor.lab.scene != before) == ("", True)
    if widget.value is not None:
        assert control.widget(visitor.lab.scene).value == another_value(widget)


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("metric", "hamming", "not one of the choices for Distance"),
        ("curves", ["loo", "other"], "not one of the choices for Curves"),
        ("seed", 1.5, "Seed takes a whole number from 0 to"),
        ("p", None, "Power p takes a number from 1"),
        ("nothing", 1, "no such control"),
    ],
)
def test_a_value_that_is_not_offered_is_refused(name, value, message):
    visitor = Visitor().show(SCENES[0])
    visitor.do("control", name=name, value=value)
    assert (message in visitor.parts["html:message"], visitor.lab.scene) == (True, SCENES[0])


def test_the_canvas_renders_every_kind_and_the_sidebar_follows(visit):
    groups = ("distance", "weights", "split", "curves", "axes", "features", "stretch", "reset")
    scene = bundled("iris", regions="hidden")
    link = saved.write_link(Work(scene, Lesson("Controls", (Step("Try them", scene, groups),))))
    lab = visit(f"?scene={link}")
    form, sidebar = lab.page.locator(".knn-form"), lab.page.get_by_test_id("stSidebar")
    lab.page.keyboard.press("p")
    actions = [
        lambda: form.get_by_role("combobox", name="Distance").select_option(label="Minkowski"),
        lambda: (form.get_by_label("Power p").fill("1.5"), lab.page.keyboard.press("Enter")),
        lambda: form.get_by_role("button", name="Gaussian").click(),
        lambda: form.get_by_label("Held out for the test").fill("3"),
        lambda: form.get_by_role("button", name="Training").click(),
        lambda: form.get_by_label("Against 1/k").check(),
        lambda: form.get_by_role("group", name="Features that count").get_by_role("button").nth(1).click(),
        lambda: form.get_by_label("Across").select_option(index=0),
        lambda: form.get_by_label("Stretch").fill("2"),
        lambda: form.get_by_role("button", name="Reset all three").click(),
    ]
    for action in actions:
        lab.changed(action)
    lab.button("Settings").click()
    expect(sidebar.get_by_role("combobox", name="Distance")).to_have_value("Minkowski")
    lab.button("Share").click()
    box = lab.page.locator("[role=dialog] code", has_text="?scene=")
    from_the_start = box.inner_text()
    lab.page.get_by_text("Begin at the lesson's first step").click()
    expect(box).not_to_have_text(from_the_start)
    link = box.inner_text()
    scene = saved.read_link(link.split("?scene=")[1]).scene
    assert (scene.p, scene.weights, scene.test_share, scene.curves) == (1.5, "gaussian", 0.25, ("loo", "training"))
    assert (scene.inverse_k, scene.used, scene.axes, scene.stretch) == (True, (0, 2, 3), (0, 3), 1)
