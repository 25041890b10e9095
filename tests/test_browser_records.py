"""The stage and the records, in real Chromium."""

import pytest
from playwright.sync_api import expect

from knn_lab.scene import saved
from knn_lab.scene.work import Work
from tests.scenes import drawn, generated, passengers

PHONE = {"width": 390, "height": 740, "has_touch": True, "is_mobile": True}


def link(scene):
    return f"?scene={saved.write_link(Work(scene))}"


def test_the_list_and_the_map_point_at_each_other(visit):
    lab = visit(link(passengers(query=(1, 40, 1, 0, 71))))
    lab.page.mouse.move(*lab.pixel(1, 38))
    expect(lab.page.locator(".knn-card")).to_contain_text("<b>Second</b>")
    expect(lab.page.locator(".knn-pointed")).to_contain_text("<b>Second</b>")
    lab.page.locator(".knn-neighbours tbody", has_text="Fourth").hover()
    expect(lab.page.locator(".knn-card")).to_be_hidden()
    spot = lab.page.locator(".knn-spot").bounding_box()
    middle = [spot["x"] + spot["width"] / 2, spot["y"] + spot["height"] / 2]
    assert middle == pytest.approx(lab.pixel(1, 35), abs=1.5)
    lab.page.get_by_role("combobox", name="Sex").select_option("male")
    expect(lab.page.locator(".knn-neighbours tbody[data-row]").first).to_contain_text("Seventh")


def test_a_tap_on_a_marker_shows_its_card_and_adds_nothing(visit):
    lab = visit(link(passengers()), **PHONE)
    lab.page.touchscreen.tap(*lab.pixel(1, 54))
    expect(lab.page.locator(".knn-card")).to_contain_text("Seventh")
    assert len(lab.settle().points) == 8


def test_the_list_scrolls_to_the_last_of_many(visit):
    lab = visit(link(generated("moons", {"k": 3000}, size=5000)))
    lab.page.locator(".knn-detail").evaluate("(list) => list.scrollTo(0, list.scrollHeight)")
    expect(lab.page.locator(".knn-neighbours td:first-child", has_text="3,000")).to_be_in_viewport()


def test_a_first_visit_offers_lesson_1_which_has_no_sidebar_until_asked(visit):
    lab = visit()
    sidebar = lab.page.get_by_role("combobox", name="Data")
    expect(lab.button("Settings")).to_be_hidden()
    lab.button("Start lesson 1").click()
    expect(sidebar).to_be_hidden()
    expect(lab.button("Erase")).to_be_hidden()
    for name, part in (("Settings", sidebar), ("Tools", lab.button("Erase"))):
        lab.button(name).click()
        expect(part).to_be_visible()
    lab.button("Leave").click()
    lab.settle(200).page.reload()
    expect(lab.settle().button("Start lesson 1")).to_be_hidden()


def test_on_a_phone_a_lesson_comes_out_from_behind_the_drawer(visit):
    lab = visit(**PHONE)
    lab.button("Settings").tap()
    lab.page.get_by_role("button", name="Lessons").tap()
    lab.page.get_by_role("menuitem", name="Choosing k").tap()
    expect(lab.page.get_by_role("combobox", name="Data")).to_be_hidden()
    lab.page.wait_for_timeout(700)  # Sooner, the tap would count as the one that closed the menu.
    lab.button("Reveal").tap()
    expect(lab.page.locator(".knn-lesson")).to_contain_text("Answer:")


def test_keys_hide_things_and_a_reload_keeps_presenting(visit):
    lab = visit()
    for key, said in (("a", "guess"), ("a", "wins"), ("h", "hidden"), ("h", "wins"), ("p", "wins")):
        lab.page.keyboard.press(key)
        assert said in lab.settle().verdict
    lab.page.reload()
    expect(lab.settle().button("Presentation mode")).to_have_attribute("aria-pressed", "true")


def test_a_new_class_comes_from_the_plus(visit):
    lab = visit(link(drawn([(0, 1, 0), (1, 0, 2)], k=5)))
    expect(lab.page.locator(".knn-chip:visible")).to_have_text(["A", "C", "+"])
    lab.button("Another class").click()
    lab.click(3, 3)
    lab.settle(3).page.keyboard.press("]")
    expect(lab.page.locator(".knn-chip:visible")).to_have_text(["A", "B", "C", "+"])
    assert lab.settle().k == 5


def test_a_press_anywhere_on_the_star_takes_the_best_k(visit):
    lab = visit(link(generated("blobs", classes=2, seed=3)))
    best = int(lab.page.locator("#knn-best").inner_text().split("=")[1].split(":")[0])
    x, y = lab.page.evaluate("""() => {
      const canvas = document.querySelector('.knn-chart canvas'), { left, top } = canvas.getBoundingClientRect();
      const { data, width } = canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height), gold = [];
      for (let i = 0; i < data.length; i += 4) if (data[i] === 0xe6 && data[i + 1] === 0x9f) gold.push(i / 4);
      const mean = (values) => values.reduce((a, b) => a + b) / values.length;
      return [left + mean(gold.map((i) => i % width)), top + mean(gold.map((i) => i / width))];
    }""")
    lab.page.mouse.click(x - 5, y)
    assert (best > 12, lab.settle().k) == (True, best)
