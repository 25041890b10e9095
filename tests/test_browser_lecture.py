"""Uploads, lessons, links, exports, the command and accessibility, in real Chromium."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

NAMES = ["<b>x</b>", "$a$", "![](x)", "=1+1"]
TABLE = f"{NAMES[0]};{NAMES[1]};class\n" + "".join(f"{i % 7},5;{i * 3 % 11},25;{NAMES[2 + i % 2]}\n" for i in range(30))


def upload(lab, content, name="mine.csv"):
    lab.page.locator("[type=file]").set_input_files(
        {"name": name, "mimeType": "text/plain", "buffer": content.encode()}
    )


def downloaded(lab, name):
    with lab.page.expect_download() as download:
        lab.button(name).click()
    return download.value.path()


def test_an_upload_stays_text_and_can_be_undone(visit):
    lab = visit().pick("Data", "Your own table")
    upload(lab, "only,a,header\n")
    expect(lab.page.locator(".st-key-problem")).to_be_visible()
    assert len(lab.points) == 200
    upload(lab, TABLE)
    lab.button("Use this table").click()
    lab.settle(30)
    for name in NAMES:
        expect(lab.page.locator(".knn-main")).to_contain_text(name)
    lab.page.reload()
    lab.settle(30).pick("Data", "Moons").button("Undo").click()
    lab.settle(30)
    expect(lab.page.get_by_role("combobox", name="Data")).to_have_value("mine.csv")


def test_points_can_be_edited_and_added_in_a_table(visit):
    lab = visit()
    lab.button("Clear").click()
    lab.settle(0).click(3, 3)
    lab.settle(1).button("Edit").click()
    grid = lab.page.get_by_test_id("data-grid-canvas")

    def cell(row, column):
        lab.page.wait_for_timeout(1000)  # The grid is a canvas, and shows no sign of being ready.
        box = grid.bounding_box()
        return box["x"] + box["width"] * (0.4 + 0.23 * column), box["y"] + 50 + 33 * row

    def fill(row, column, text):
        lab.page.mouse.dblclick(*cell(row, column), delay=60)
        lab.page.locator(".gdg-input").fill(text)
        lab.page.keyboard.press("Tab")

    fill(0, 0, "4.75")
    lab.page.mouse.click(*cell(1, 0))
    lab.page.locator(".gdg-input").fill("1.5")
    lab.page.keyboard.press("Tab")
    fill(1, 1, "-2.5")
    cell(0, 0)
    lab.button("Apply").click()
    assert lab.settle(2).points == [(1.5, -2.5), (4.75, pytest.approx(3, abs=0.02))]


def test_a_lesson_turns_by_key_and_gives_the_work_back(visit):
    lab = visit()
    lab.click(4, 4)
    lab.settle(201).page.goto(lab.page.url + "?lesson=3")
    banner = lab.settle().page.locator(".knn-lesson")
    expect(banner).to_contain_text("Lesson 3")
    for key, place in (("PageDown", "Answer:"), ("ArrowRight", "2 of"), ("PageUp", "1 of")):
        lab.page.keyboard.press(key)
        expect(banner).to_contain_text(place)
    lab.button("Leave").click()
    assert len(lab.settle(201).points) == 201


def test_the_clicker_works_while_a_slider_has_the_focus(visit):
    lab = visit("?lesson=9")
    lab.page.keyboard.press("PageDown")
    lab.page.locator(".knn-form").get_by_role("slider").focus()
    lab.page.keyboard.press("PageDown")
    expect(lab.page.locator(".knn-lesson")).to_contain_text("2 of")


def test_a_link_brings_back_the_scene_and_is_opened_once(visit):
    lab = visit().set_k(3)
    lab.click(4, 4)
    lab.settle(201).button("Share").click()
    guest = visit(url=lab.page.locator("[role=dialog] code", has_text="?scene=").inner_text())
    assert (guest.points, guest.verdict, guest.view) == (lab.points, lab.verdict, lab.view)
    guest.click(-4, 4)
    guest.settle(202).page.reload()
    assert len(guest.settle().points) == 202


def test_a_digit_is_drawn_with_the_mouse(visit):
    lab = visit().pick("Data", "Digits")
    pad = lab.page.locator(".knn-pad").bounding_box()
    lab.page.mouse.move(pad["x"] + pad["width"] / 2, pad["y"] + 8)
    lab.page.mouse.down()
    lab.page.mouse.move(pad["x"] + pad["width"] / 2, pad["y"] + pad["height"] - 8, steps=6)
    lab.page.mouse.up()
    assert lab.settle().verdict.startswith("1 wins")


def test_presentation_mode_tucks_the_controls_away(visit):
    lab = visit()
    lab.page.keyboard.press("p")
    expect(lab.page.get_by_test_id("stSidebar")).to_be_hidden()
    expect(lab.page.locator(".knn-chart")).to_be_in_viewport(ratio=1)
    lab.page.keyboard.press("?")
    expect(lab.page.get_by_text("Choose a class")).to_be_visible()


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_axe_finds_no_serious_fault(visit, scheme):
    lab = visit(color_scheme=scheme)
    screens = [
        lambda: lab,
        lambda: lab.pick("Look inside", "Step through"),
        lambda: lab.pick("Look inside", "Compare").pick("Data", "Hills"),
        lambda: lab.pick("Data", "black and white"),
        lambda: lab.pick("Data", "bit strings").changed(lab.button("Use these strings").click),
        lambda: visit("?lesson=1", color_scheme=scheme),
    ]
    for show in screens:
        found = Axe().run(show().page, context=".knn-lab").response["violations"]
        assert not [(v["id"], v["nodes"][0]["html"]) for v in found if v["impact"] in ("serious", "critical")]
