"""The main gestures in real Firefox."""

import os

import pytest
from marionette_driver import By
from marionette_driver.keys import Keys

from tests.browser import Server
from tests.firefox import HOW_TO_GET, FirefoxLab, firefox_path, launch

PIXEL = 0.02  # in the opening view's units


@pytest.fixture
def driver():
    if not firefox_path():
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"Firefox was not found. {HOW_TO_GET}")
    with launch() as driver:
        yield driver


@pytest.fixture
def lab(driver):
    with Server() as server:
        driver.navigate(server.url)
        yield FirefoxLab(driver).settle(200)
    assert "Traceback" not in server.output


def test_click_drag_and_undo(lab):
    lab.button("Clear").click()
    lab.settle(0).click(2.5, -1.25)
    assert lab.settle(1).points == [pytest.approx((2.5, -1.25), abs=PIXEL)]
    assert lab.drag((2.5, -1.25), (-3, 3)).points == [pytest.approx((-3, 3), abs=PIXEL)]
    query = lab.query
    assert lab.drag(query, (1, 2)).query == pytest.approx([1, 2], abs=PIXEL)
    assert lab.press(Keys.CONTROL, "z").query == query
    lab.button("Undo").click()
    assert lab.settle().points == [pytest.approx((2.5, -1.25), abs=PIXEL)]


def test_k_and_a_sidebar_choice_are_taken_and_a_reload_keeps_the_work(lab):
    assert "the nearest point is" in lab.set_k(1).verdict
    assert lab.press("]").k == 2
    lab.pick("Distance", "Chebyshev").click(4, 4)
    before = lab.settle(201).points, lab.k, lab.verdict
    lab.driver.refresh()
    assert (lab.settle(201).points, lab.k, lab.verdict) == before
    assert lab.find("[role=combobox][aria-label*=Distance]").get_property("value") == "Chebyshev"


def test_the_link_is_copied(lab):
    lab.find("//button[contains(., 'Share')]", By.XPATH).click()
    lab.find(".knn-copy button").click()
    link = lab.find(".knn-copy code").get_property("textContent")
    assert "?scene=" in link
    lab.driver.navigate("data:text/html,<textarea></textarea>")
    lab.find("textarea").send_keys(Keys.CONTROL, "v")
    assert lab.find("textarea").get_property("value") == link


def test_the_static_site(driver, site):
    driver.navigate(site.url)
    lab = FirefoxLab(driver).settle(120).click(4, 4).settle(121)
    driver.refresh()
    assert pytest.approx((4, 4), abs=2 * PIXEL) in lab.settle(121).points
    driver.navigate(site.url + "?lesson=week-3")
    lab.settle().button("It rises").click()
    assert "Right" in lab.settle().find(".knn-outcome").text
