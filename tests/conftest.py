import os
from time import perf_counter

import pytest
from hypothesis import HealthCheck, settings
from playwright.sync_api import sync_playwright

from knn_lab.core import clock
from tests.browser import HOW_TO_GET, Lab, Server, chromium_path, launch

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def unhurried_clock(monkeypatch):
    """On a busy machine, a deadline would cut a small scene's picture short. test_clock.py sets its own pace."""
    monkeypatch.setattr(clock, "now", lambda: perf_counter() / 20)


@pytest.fixture(scope="session")
def browser():
    if not chromium_path():
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"No browser was found. {HOW_TO_GET}")
    with sync_playwright() as playwright:
        yield launch(playwright)


@pytest.fixture(scope="session")
def server(browser):
    with Server() as running:
        yield running
    assert "Traceback" not in running.output


@pytest.fixture
def visit(browser, server):
    """Opens the lab as a new visitor. A script error in any such page fails the test."""
    errors = []

    def open_lab(query="", url=server.url, before=lambda page: None, **options):
        def watch(page):
            page.on("pageerror", lambda error: errors.append(error))
            before(page)

        return Lab.open(browser, url + query, before=watch, **options)

    yield open_lab
    for context in browser.contexts:
        context.close()
    assert not errors
