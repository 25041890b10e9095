"""Answering, editing and opening lessons in real Chromium."""

from playwright.sync_api import expect

from tests.browser import example
from tests.test_browser_lecture import downloaded, upload
from tests.test_browser_storage import reloaded


def test_a_student_answers_by_click_and_by_typing(visit):
    lab = visit("?lesson=1")
    lab.page.locator(".knn-guess").get_by_role("button", name="Gentoo").dblclick()
    expect(lab.page.locator(".knn-outcome")).to_have_text("Answer: Chinstrap✗ You said Gentoo")
    lab = visit("?lesson=10")
    lab.page.get_by_role("spinbutton", name="Your answer").press_sequentially("2.0\n")
    expect(lab.page.locator(".knn-outcome")).to_contain_text("2 is close")
    assert lab.page.locator(".knn-text math mfrac").bounding_box()["height"] > 12


def test_a_copy_is_reworded_kept_saved_and_opened_elsewhere(visit):
    lab, typed = visit("?lesson=6"), "Quel <b>manchot</b> ? {k} voisins, pas d'aide"
    lab.page.locator("#knn-edit").click()
    box = lab.page.get_by_role("textbox", name="The question")
    box.clear()
    box.press_sequentially(typed, delay=15)  # Its letters are also shortcuts.
    reloaded(lab)
    expect(box).to_have_value(typed)
    lab.page.get_by_label("The lesson's title").fill("Manchots")
    lab.button("Remove").dblclick()
    expect(lab.page.locator(".knn-turn")).to_contain_text("1 of 4")
    lab.page.keyboard.press("Control+z")
    expect(box).to_have_value(typed)
    lab.set_k(3).page.get_by_text("Controls under the text").click()
    lab.page.locator("[data-part=offered]").get_by_role("button", name="Weights").click()
    lab.settle().page.get_by_text("Make a lesson").click()
    file = downloaded(lab, "Save").read_text(encoding="utf-8")

    guest = visit()
    guest.button("Share").click()
    upload(guest, file, "lesson.knn.json")
    expect(guest.page.locator(".knn-text")).to_have_text(typed.replace("{k}", "3"))
    expect(guest.page.locator(".knn-lesson h2")).to_have_text("Manchots")
    guest.button("Reveal").click()
    expect(guest.page.locator("[data-part=controls]")).to_contain_text("By distance")


def test_a_lesson_starts_from_the_scene_in_view(visit):
    lab = visit().set_k(3)
    lab.page.get_by_text("Make a lesson").click()
    lab.button("Add this scene").dblclick()
    lab.page.get_by_role("textbox", name="The step's text").fill("Pick")
    lab.button("A choice").click()
    lab.page.get_by_role("textbox", name="The choices").press_sequentially("One\nTwo")
    lab.settle().page.get_by_label("Right answer").select_option("Two")
    lab.button("Done").click()
    lab.button("Two").click()
    expect(lab.page.locator(".knn-lesson")).to_contain_text("1 of 1EditLeaveAnswer: Two✓ Right")
    assert lab.k == 3


def test_the_documented_toml_lesson_opens_from_the_page(visit):
    lab = visit()
    lab.button("Share").click()
    upload(lab, example("lessons.md", "toml"), "scaling.toml")
    lab.button("It rises").click()
    expect(lab.page.locator(".knn-outcome")).to_contain_text("✓ Right")
