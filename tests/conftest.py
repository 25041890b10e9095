import os
import shutil
from time import perf_counter
from types import SimpleNamespace

import pytest
from hypothesis import HealthCheck, settings
from playwright.sync_api import sync_playwright

from knn_lab.core import clock
from knn_lab.scene import saved
from knn_lab.scene.work import Work
from tests.browser import HOW_TO_GET, Lab, Server, chromium_path, example, launch
from tests.scenes import generated
from tests.site import FileServer, knn_lab_site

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


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    """A built site under a sub-path, with a lesson and an opening scene of 120 points."""
    if not shutil.which("npm"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Building a site needs npm.")
    root = tmp_path_factory.mktemp("host")
    folder, lesson, scene = root / "course" / "k nn", root / "Week 3.toml", root / "opening.knn.json"
    lesson.write_text(example("lessons.md", "toml"), encoding="utf-8")
    scene.write_bytes(saved.write_file(Work(generated("moons", size=120))))
    built = knn_lab_site(folder, "--lesson", lesson, "--scene", scene)
    assert built.returncode == 0, built.stderr
    with FileServer(root) as server:
        yield SimpleNamespace(folder=folder, server=server, url=server.url + "course/k%20nn/")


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
