"""Only a deliberate gesture edits. Touches are real sequences of touch events."""

import time

import pytest
from playwright.sync_api import expect

PHONE = {"width": 390, "height": 700, "has_touch": True, "is_mobile": True}


def is_untouched(lab):
    return lab.settle(200).button("Undo").get_attribute("aria-disabled") == "true"


class Fingers:
    def __init__(self, lab):
        self.lab, self.session, self.places = lab, lab.page.context.new_cdp_session(lab.page), []

    def send(self, kind):
        points = [{"x": x, "y": y, "id": number} for number, (x, y) in enumerate(self.places)]
        self.session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points, "timestamp": self.clock})
        return self

    def down(self, place):
        # The events carry their own times, so that a busy machine cannot turn a swipe into a hold.
        self.clock = self.clock if self.places else time.time()
        self.places.append(place)
        return self.send("touchStart")

    def rest(self):
        self.clock += 0.3
        return self

    def move(self, *shifts, steps=8):
        for _ in range(steps):
            self.clock += 0.01
            self.places = [(x + a / steps, y + b / steps) for (x, y), (a, b) in zip(self.places, shifts, strict=True)]
            self.send("touchMove")
        return self

    def up(self):
        self.places = []
        return self.rest().send("touchEnd").lab.settle()


OVERLAYS = {
    "dropdown": lambda lab: lab.page.get_by_role("combobox", name="Distance"),
    "menu": lambda lab: lab.page.get_by_role("button", name="Lessons"),
    "main menu": lambda lab: lab.page.get_by_role("button", name="Main menu"),
    "popover": lambda lab: lab.button("Adjust"),
    "dialog": lambda lab: lab.button("Share"),
    "shortcuts": lambda lab: lab.button("Shortcuts"),
}


@pytest.mark.parametrize("overlay", OVERLAYS)
def test_a_click_that_closes_something_does_nothing_else(visit, overlay):
    lab = visit()
    opened = lab.page.locator("[role=listbox], [role=menu], [role=dialog], dialog[open]")
    OVERLAYS[overlay](lab).click()
    expect(opened.first).to_be_visible()
    lab.page.wait_for_timeout(600)  # Streamlit ignores a click outside while it is still opening.
    lab.page.mouse.dblclick(*lab.pixel(-4.2, -4.6))
    expect(opened).to_have_count(0)
    assert is_untouched(lab)
    lab.click(4, 4)
    lab.settle(201)


def test_a_double_click_on_a_dialogs_button_does_not_reach_the_map(visit):
    lab = visit()
    lab.button("Edit").click()
    lab.button("Apply").hover()
    lab.page.wait_for_timeout(1000)  # The grid above it shows no sign of being ready.
    box = lab.button("Apply").bounding_box()
    place = box["x"] + box["width"] - 5, box["y"] + 10
    lab.page.evaluate("addEventListener('pointerdown', (event) => (window.pressed = event.target), true)")
    session, now = lab.page.context.new_cdp_session(lab.page), time.time()
    for count in (1, 2):
        for kind in ("mousePressed", "mouseReleased"):
            click = {"x": place[0], "y": place[1], "button": "left", "clickCount": count, "timestamp": now + count / 5}
            session.send("Input.dispatchMouseEvent", {"type": kind} | click)
        expect(lab.page.get_by_role("dialog")).to_have_count(0)
    assert lab.page.evaluate("pressed.matches('.knn-map')")
    assert is_untouched(lab)


def test_the_tap_that_closes_the_drawer_adds_no_point(visit):
    lab = visit(**PHONE)
    lab.button("Settings").tap()
    expect(lab.button("Share")).to_be_in_viewport(ratio=1)
    Fingers(lab).down((360, 300)).up()
    expect(lab.button("Share")).not_to_be_in_viewport()
    assert is_untouched(lab)


@pytest.mark.parametrize("start", ["empty space", "a point", "the curve", "the slider"])
def test_a_swipe_scrolls(visit, start):
    lab = visit(**PHONE)
    place, shift = lab.pixel(*((4.7, -4.7) if start == "empty space" else lab.points[0])), -120
    if start.startswith("the"):
        part = lab.page.locator(".knn-chart" if start == "the curve" else ".knn-k [type=range]")
        part.evaluate("(part) => part.scrollIntoView({ block: 'center' })")
        box = part.bounding_box()
        place, shift = (box["x"] + box["width"] * 0.8, box["y"] + box["height"] / 2), 120
    top = lab.map.bounding_box()["y"]
    Fingers(lab).down(place).move((3, shift)).up()
    assert (lab.map.bounding_box()["y"] - top) / shift > 0.5
    assert is_untouched(lab)


@pytest.mark.parametrize("tool", ["Erase", "Relabel", "Spray", "Query"])
def test_a_swipe_scrolls_with_any_tool_and_a_resting_finger_edits(visit, tool):
    lab = visit(**PHONE)
    lab.button(tool).tap()
    top = lab.map.bounding_box()["y"]
    Fingers(lab).down(lab.pixel(0, -2)).move((0, -100)).up()
    assert (lab.map.bounding_box()["y"] < top - 50, is_untouched(lab)) == (True, True)
    Fingers(lab).down(lab.pixel(0, -3)).rest().move((0, -100)).up()
    assert lab.button("Undo").get_attribute("aria-disabled") == "false"


def test_a_finger_that_rests_on_a_point_moves_it_and_a_tap_sets_k(visit):
    lab = visit(**PHONE)
    before, top = lab.points, lab.map.bounding_box()["y"]
    Fingers(lab).down(lab.pixel(*before[0])).rest().move((0, -60)).up()
    assert (len(set(lab.points) - set(before)), lab.map.bounding_box()["y"]) == (1, top)
    lab.page.locator(".knn-chart").tap()
    assert lab.settle().k != 7


@pytest.mark.parametrize("head_start", [0, 20])
@pytest.mark.parametrize("tool", ["Draw", "Erase", "Relabel", "Spray", "Query"])
def test_a_pinch_only_zooms(visit, tool, head_start):
    lab = visit(**PHONE)
    lab.button(tool).tap()
    left, right, *_ = lab.view
    x, y = lab.pixel(*lab.points[60])
    Fingers(lab).down((x, y)).move((-head_start, 0), steps=2).down((x + 60, y)).move((-40, -10), (40, 10)).up()
    assert lab.view[1] - lab.view[0] < 0.7 * (right - left)
    assert is_untouched(lab)


def test_a_brush_and_a_drag_stay_on_the_map(visit):
    lab = visit()
    lab.button("Clear").click()
    lab.settle(0).button("Spray").click()
    right = lab.view[1]
    assert 3 < max(lab.drag((3, 0), (right + 3, 0)).points)[0] <= right
    lab.button("Draw").click()
    assert lab.drag(lab.query, (right + 3, 3)).query[0] == pytest.approx(right, abs=0.05)


def test_the_box_shows_the_k_that_votes(visit):
    lab = visit()
    box, keys = lab.page.locator(".knn-k [type=number]"), lab.page.keyboard

    def type_k(text, then):
        box.select_text()
        keys.type(text)
        for key in then:
            keys.press(key)
        return lab.settle().k, lab.page.locator(".knn-k [type=range]").get_attribute("aria-valuetext")

    assert type_k("13", ["Enter", "Control+z"]) == (7, "7")
    assert type_k("0", ["Tab"]) == (7, "7")
    lab.page.goto(lab.page.url + "?lesson=3")
    lab.settle()
    assert type_k("33", ["PageDown"]) == (1, "1")


def test_undo_works_on_a_cyrillic_layout(visit):
    lab = visit()
    lab.click(4, 4)
    key = {"type": "keyDown", "key": "я", "code": "KeyZ", "modifiers": 2}
    lab.settle(201).page.context.new_cdp_session(lab.page).send("Input.dispatchKeyEvent", key)
    assert is_untouched(lab)
