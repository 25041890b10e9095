"""The dialogs that bring data in and edit it, in real Chromium."""

from playwright.sync_api import expect

from tests.test_table_files import AWKWARD


def paste_rows(lab, text):
    lab.pick("Data", "Your own table").page.get_by_label("Or paste rows").fill(text)
    lab.page.keyboard.press("Control+Enter")


def first_row(lab):
    """The grid is a canvas, with a hidden table for screen readers."""
    return lab.page.get_by_role("dialog").locator("tbody tr").first.locator("td")


def test_the_page_asks_for_a_target_that_it_can_only_guess(visit):
    lab = visit().pick("Data", "Your own table")
    lab.page.get_by_role("dialog").locator("[type=file]").set_input_files(AWKWARD / "target_price_middle.csv")
    expect(lab.page.get_by_text("Which column should the lab predict?")).to_be_visible()
    expect(lab.button("Use this table")).to_have_count(0)
    lab.page.get_by_role("combobox", name="Predict").click()
    lab.page.get_by_role("option", name="price").click()
    lab.button("Use this table").click()
    assert lab.settle(24).points[0] == (1, 50.1059)


def test_the_preview_shows_what_was_read_and_a_file_takes_over_openly(visit):
    lab = visit()
    paste_rows(lab, "x;y;class\n1,5;1.250.000;é\n2;3;b\n")
    expect(first_row(lab)).to_have_text(["1.5", "1250000", "é"])
    lab.page.get_by_role("dialog").locator("[type=file]").set_input_files(AWKWARD / "cp1252.csv")
    expect(first_row(lab)).to_have_text(["1.5", "2", "a"])
    expect(lab.page.get_by_text("Remove it to use pasted rows")).to_be_visible()


def test_typed_bit_strings_are_there_when_the_dialog_opens_again(visit):
    lab = visit().pick("Data", "bit strings")
    box = lab.page.get_by_label("One string and its label on each line")
    box.fill("011 no way\n110 yes")
    box.blur()
    lab.changed(lab.button("Use these strings").click).pick("Data", "Type bit strings")
    expect(box).to_have_value("011 no way\n110 yes")


def test_edit_applies_only_what_it_shows(visit):
    lab = visit(permissions=["clipboard-read", "clipboard-write"])
    paste_rows(lab, "x,y,class\n1,2,A\n,0,A\n3,4,B\n")
    lab.button("Use this table").click()

    def select(column):
        expect(first_row(lab)).to_have_text(["1", "1", "2", "A"])
        lab.page.wait_for_timeout(1000)  # The grid shows no sign of being ready for a click.
        box = lab.page.get_by_role("dialog").get_by_test_id("data-grid-canvas").bounding_box()
        lab.page.mouse.click(box["x"] + box["width"] * (0.4 + 0.23 * column), box["y"] + 50)
        lab.page.wait_for_timeout(300)

    def paste(column, text):
        select(column)
        lab.page.evaluate("(text) => navigator.clipboard.writeText(text)", text)
        lab.page.keyboard.press("Control+V")
        lab.page.wait_for_timeout(500)  # It reports its changes after a pause.

    def reopen():
        lab.page.get_by_role("dialog").get_by_role("button", name="Close").click()
        lab.button("Edit").click()

    lab.settle(2).button("Edit").click()
    paste(1, "99")
    reopen()
    select(0)
    lab.page.keyboard.press("Delete")
    lab.page.wait_for_timeout(500)
    lab.button("Apply").click()
    expect(lab.page.locator(".st-key-problem")).to_contain_text("Row 1 has no value for “x”")
    reopen()
    paste(0, "1,5")
    assert lab.changed(lab.button("Apply").click).points == [(1.5, 2), (3, 4)]
    lab.button("Edit").click()
    expect(lab.page.get_by_role("dialog").locator("tbody td")).to_contain_text(["1.5", "A", "3", "3", "4", "B"])
