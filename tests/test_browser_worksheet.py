"""Worksheets from the Share dialog to paper, in real Chromium."""

import re
import zipfile

from playwright.sync_api import expect

from knn_lab.handouts.worksheet import files, variants
from knn_lab.scene import saved
from knn_lab.scene.work import Work
from tests.browser import PATIENCE
from tests.test_worksheet import scattered


def pages(browser, path):
    """How many it prints on, at A4 and at Letter."""
    page = browser.new_context().new_page()
    page.goto(path.as_uri())
    return [len(re.findall(rb"/Type\s*/Page\b", page.pdf(format=paper))) for paper in ("A4", "Letter")]


def test_sheets_from_the_dialog_print_one_to_a_page(visit, browser, tmp_path):
    lab = visit(f"?scene={saved.write_link(Work(scattered(20, classes=0, scale='standard', k=7)))}")
    dialog = lab.page.get_by_role("dialog")
    dialog.page.set_default_timeout(PATIENCE)

    def save(label):
        with lab.page.expect_download() as download:
            dialog.get_by_role("button", name=label).click()
        download.value.save_as(path := tmp_path / download.value.suggested_filename)
        return path

    lab.page.get_by_role("button", name="Share").click()
    dialog.get_by_text("Worksheet", exact=True).click()
    assert pages(browser, save(re.compile("Question$"))) == pages(browser, save(re.compile("Key$"))) == [1, 1]
    dialog.get_by_text("Variants of this scene").click()
    expect(dialog.get_by_text("Variants need classes")).to_be_visible(timeout=PATIENCE)
    dialog.get_by_text("Variants of the classic question").click()
    dialog.get_by_role("button", name="Make the sheets").click()
    assert pages(browser, save("Questions")) == pages(browser, save("Keys")) == [30, 30]
    expected = files.files_of(variants.variants(variants.CLASSIC, 30, 1), 1)
    assert save("Answers as CSV").read_bytes() == expected[files.ANSWERS]
    with zipfile.ZipFile(save("All as ZIP")) as archive:
        assert {name: archive.read(name) for name in archive.namelist()} == expected
        archive.extract("questions/variant-001.html", tmp_path)
    assert pages(browser, tmp_path / "questions/variant-001.html") == [1, 1]
    lab.page.goto((tmp_path / "keys.html").as_uri())
    total = lab.page.get_by_text("Error for").first.locator("b").bounding_box()
    assert total["width"] > 3 * total["height"]  # It stands on one line.
