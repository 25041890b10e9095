"""A live class in real Chromium: a lecturer's page, and phones."""

import csv
import io

import pytest
from playwright.sync_api import expect

from tests.browser import PATIENCE, Lab, Server
from tests.test_browser_lecture import downloaded, upload

PHONE = {"viewport": {"width": 390, "height": 740}, "has_touch": True, "is_mobile": True}


@pytest.fixture(autouse=True)
def patient_expectations():
    expect.set_options(timeout=PATIENCE)
    yield
    expect.set_options(timeout=5_000)


class Class:
    def __init__(self, lab):
        self.lab, self.card = lab, lab.page.locator(".knn-poll")
        lab.button("Share").click()
        lab.button("Start a class").click()
        self.address = lab.page.locator(".knn-invitation code").inner_text()
        expect(lab.page.locator(".knn-invitation")).to_contain_text("knn-lab --classroom")
        lab.page.locator("#knn-class .knn-close").click()

    def phone(self, **options):
        page = self.lab.page.context.browser.new_context(**PHONE | options).new_page()
        page.heard = []
        page.on("pageerror", lambda error: pytest.fail(str(error)))
        page.on("websocket", lambda socket: socket.on("framereceived", lambda text: page.heard.append(text)))
        page.goto(self.address)
        page.wait_for_selector(".knn-map[data-points]", state="attached")
        return Lab(page)

    def press(self, name):
        self.card.get_by_role("button", name=name).click()

    def from_the_dialog(self, name):
        self.lab.page.locator("#knn-class-button").click()
        self.lab.button(name).click()


def points(lab, count):
    expect(lab.map).to_have_attribute("data-points", str(count))


def answer(phone, name):
    phone.page.locator(".knn-task").get_by_role("button", name=name, exact=True).tap()
    expect(phone.page.locator(".knn-student")).to_contain_text("Counted")


def test_phones_follow_explore_and_come_back(visit):
    live = Class(lab := visit())
    phone = live.phone()
    expect(lab.page.locator("#knn-class-button")).to_have_text("Class: 1")
    lab.page.wait_for_timeout(700)  # Sooner, the click would count as the one that closed the dialog.
    lab.click(4, 4)
    points(phone, 201)
    late = live.phone(color_scheme="dark")
    assert late.verdict == phone.verdict == lab.settle().verdict
    assert (phone.pixel(1, 0)[0] - phone.pixel(0, 0)[0]) == pytest.approx(
        phone.pixel(0, 0)[1] - phone.pixel(0, 1)[1], rel=0.01
    )

    phone.page.touchscreen.tap(*phone.pixel(-4, 4))  # Following, it edits nothing.
    phone.button("Explore a copy").tap()
    phone.settle(201).page.touchscreen.tap(*phone.pixel(-4, -4))
    phone.settle(202)
    lab.set_k(3)
    expect(late.page.locator(".knn-verdict")).to_contain_text("3 nearest")
    assert phone.k == 7
    phone.button("Back to the class").tap()
    points(phone, 201)
    assert phone.verdict == lab.verdict
    phone.button("Explore a copy").tap()
    phone.settle().button("Recent work").tap()
    expect(phone.page.locator("#knn-recent")).to_contain_text("202 points")
    phone.page.locator("#knn-recent .knn-close").tap()
    live.from_the_dialog("Which class wins?")
    expect(phone.page.locator(".knn-student")).to_contain_text("Following the class")
    expect(phone.page.locator(".knn-verdict")).not_to_contain_text("wins")


def test_a_lessons_question_is_asked_twice_revealed_and_saved(visit):
    live = Class(lab := visit())
    one, two = live.phone(), live.phone()
    lab.page.goto(lab.page.url + "?lesson=6")
    answer(one, "Gentoo")
    answer(one, "Chinstrap")
    answer(two, "Chinstrap")
    expect(live.card).to_contain_text("2 of 2 answered")
    expect(live.card).not_to_contain_text("Chinstrap")
    live.press("Show the tally")
    expect(one.page.locator(".knn-task button").first).to_be_disabled()
    live.press("Ask again")
    expect(one.page.locator(".knn-student")).to_contain_text("Once more")
    answer(one, "Adelie")
    live.press("Show the tally")
    expect(live.card).to_contain_text("Adelie0 → 1Chinstrap2 → 0Gentoo0 → 0")
    expect(one.button("Explore a copy")).to_be_hidden()
    assert not [text for text in one.page.heard if "Adelie wins" in text or "Mass spans" in text]
    live.press("Reveal")
    expect(live.card).to_contain_text("Adelie ✓")
    expect(two.page.locator(".knn-outcome")).to_have_text("Answer: Adelie")
    lab.page.locator("#knn-class-button").click()
    rows = list(csv.reader(io.StringIO(downloaded(lab, "Save the tallies").read_text(encoding="utf-8-sig"))))
    assert [row[2:] for row in rows if row[4] not in ("0", "count")] == [
        ["1", "Chinstrap", "2", "Adelie"],
        ["2", "Adelie", "1", "Adelie"],
    ]


def test_taps_outlast_a_reload_and_a_restart_and_ending_forgets_them(visit):
    with Server() as server:
        live = Class(lab := visit(url=server.url))
        one, two = live.phone(), live.phone()
        live.from_the_dialog("Tap the boundary")
        expect(one.page.locator(".knn-task")).to_contain_text("decision boundary")
        expect(one.page.locator(".knn-layers img")).to_have_count(0)
        one.page.touchscreen.tap(*one.pixel(2, 3))
        expect(live.card).to_contain_text("1 of 2 answered")
        one.page.close()
        lab.page.reload()
        expect(live.card).to_contain_text("1 of 1 answered")
        server.stop()
        two.page.touchscreen.tap(*two.pixel(-2, -3))
        expect(two.page.locator(".knn-student")).to_contain_text("Sending…")
        server.start()
        expect(live.card).to_contain_text("2 of 2 answered")
        expect(two.page.locator(".knn-layers img")).to_have_count(0)
        live.press("Show the taps")
        live.press("Reveal")
        expect(two.page.locator(".knn-layers img")).to_have_count(1)
        [taps] = lab.page.evaluate("document.querySelector('.knn-map').marks")
        assert (taps["x"], taps["y"]) == (pytest.approx([2, -2], abs=0.05), pytest.approx([3, -3], abs=0.05))
        live.from_the_dialog("End the class")
        lab.button("End it, and forget its answers?").click(delay=100)
        expect(two.page.locator(".knn-student")).to_contain_text("has ended")
        two.page.reload()
        expect(two.page.locator(".knn-student")).to_contain_text("No class with this code")
        assert lab.page.evaluate("localStorage.knnLabClass") is None
    assert "Traceback" not in server.output


def test_the_class_is_the_data(visit):
    live = Class(lab := visit())
    phones = [live.phone(), live.phone()]
    lab.page.locator("#knn-class-button").click()
    lab.page.get_by_text("Make the class the data").click()
    lab.button("Collect points").click()

    def send(phone, *values):
        for label, value in zip(("Hours of sleep", "Minutes to campus"), values, strict=False):
            phone.page.get_by_label(label + ", from").fill(str(value))
        phone.page.get_by_label("Your group").select_option(values[2])
        phone.button("Send my point").tap()

    send(phones[0], 70, 20, "Tea")
    expect(phones[0].page.locator(".knn-student")).to_contain_text("Could you check that?")
    send(phones[0], 7, 20, "Tea")
    send(phones[1], 5, 60, "Coffee")
    points(lab, 2)
    send(phones[0], 8, 20, "Tea")
    expect(lab.page.locator(".knn-chart")).to_be_visible()
    lab.page.wait_for_function("() => document.querySelector('.knn-map').traces.some(({ x }) => x.includes(8))")
    lab.button("Erase").click()
    lab.click(5, 60)
    points(phones[0], 1)
    phones[1].page.reload()
    points(phones[1], 1)
    live.press("Stop collecting")
    lab.page.reload()
    assert lab.settle().points == [(8, 20)]


def test_an_upload_waits_for_the_lecturers_consent(visit):
    live = Class(lab := visit())
    phone = live.phone()
    upload(lab.pick("Data", "Your own table"), "salary,age,class\n1234.5,2,P\n3,4.5,Q\n5,1,Q\n")
    lab.button("Use this table").click()
    expect(phone.page.locator(".knn-student")).to_contain_text("projector only")
    assert not [text for text in phone.page.heard if "salary" in text]
    live.press("Show it to the class")
    points(phone, 3)
