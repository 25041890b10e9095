"""The Copy button, in a dialog of a small page of its own, in real Chromium."""

import sys

from playwright.sync_api import expect

from tests.browser import Server

TEXT = """<img src=x onerror="document.title = 'ran'">  **a** $b$ é &amp; """ + "long" * 500 + "."
PAGE = f"""
import streamlit as st
from knn_lab.ui.copy_box import copy_box

@st.dialog("Share")
def share():
    copy_box({TEXT!r} + "!" * st.toggle("Louder"), "Link")
    st.text_input("Pasted")

share()
"""


def test_the_button_copies_the_text_as_it_is_and_says_so(browser, tmp_path):
    script = tmp_path / "page.py"
    script.write_text(PAGE, encoding="utf-8")
    with Server([sys.executable, "-m", "streamlit", "run", script]) as server, browser.new_context() as context:
        page = context.new_page()
        page.goto(server.url)
        box, pasted = page.get_by_role("group", name="Link"), page.get_by_label("Pasted")
        box.wait_for()
        for text in (TEXT, TEXT + "!"):
            expect(box.locator("code")).to_have_js_property("textContent", text)
            expect(box.get_by_role("button")).to_have_text("Copy")
            expect(box.get_by_role("button")).to_be_in_viewport(ratio=1)
            box.get_by_role("button").click()
            expect(box.get_by_role("button")).to_have_text("Copied")
            pasted.clear()
            pasted.press("ControlOrMeta+v")
            expect(pasted).to_have_value(text)
            page.get_by_text("Louder").click()
        assert box.locator("code *").count() == 0
