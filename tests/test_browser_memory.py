"""A real server near its budget, and large exports, in real Chromium."""

import sys
import time
from contextlib import contextmanager

import numpy as np
import psutil
import pytest
from playwright.sync_api import expect

from knn_lab import read_table
from knn_lab.scene import saved
from knn_lab.scene.work import Work
from tests.browser import PATIENCE, Server
from tests.scenes import own
from tests.test_browser_lecture import downloaded, upload

X = np.random.default_rng(0).normal(size=(25_000, 30)).round(2)
FILE = saved.write(Work(own(X, np.arange(len(X)) % 2)))


def with_large_data(lab, file=FILE, points=25_000):
    lab.button("Share").click()
    lab.page.locator("[type=file]").set_input_files({"name": "a.json", "mimeType": "", "buffer": file.encode()})
    lab.page.wait_for_selector(f".knn-map[data-points='{points}']", state="attached", timeout=PATIENCE)
    return lab


def test_a_large_export_shows_progress_and_is_then_saved(visit):
    lab = with_large_data(visit())
    lab.button("Share").click()
    lab.button("Points as CSV").click()
    expect(lab.page.get_by_role("dialog").get_by_role("progressbar")).to_be_visible(timeout=PATIENCE)
    save = lab.page.get_by_role("button", name="Save points.csv")
    save.wait_for(timeout=PATIENCE)
    with downloaded(lab, save.inner_text().strip()).open("rb") as file:
        assert np.array_equal(read_table(file).X, X)


FULL = """
import sys
from pathlib import Path
from streamlit.web import cli
from knn_lab.ui import memory
full = Path(__file__).with_name("full")
memory.used = lambda: 0.9 * memory.BUDGET * full.exists()
cli.main(["run", "app.py", *sys.argv[1:]])
"""


@contextmanager
def fillable_server(folder):
    """Its memory counts as nearly used up while the file `full` exists."""
    (folder / "start.py").write_text("import sys; sys.path.insert(0, '.')" + FULL, encoding="utf-8")
    with Server([sys.executable, folder / "start.py"]) as server:
        yield server
    assert "Traceback" not in server.output


def test_at_the_budget_heavy_requests_are_refused_and_nothing_is_lost(visit, tmp_path):
    with fillable_server(tmp_path) as server:
        lab, full = with_large_data(visit(url=server.url)).settle(), tmp_path / "full"
        page, problem = lab.page, lab.page.locator(".st-key-problem")
        full.touch()

        def is_refused():
            expect(problem).to_contain_text("short of memory", timeout=PATIENCE)
            page.get_by_role("dialog").get_by_role("button", name="Close").click()
            expect(problem).to_have_count(0)

        page.get_by_text("Evaluate").click()
        for buttons in (["Edit"], ["Share", "Scene file"], ["Check with scikit-learn"]):
            for name in buttons:
                lab.button(name).click()
            is_refused()
        for _ in range(4):  # Work that gets no answer is set aside after three.
            page.reload()
            expect(lab.settle(200).page.get_by_text("safe in this browser")).to_be_visible()
        upload(lab.pick("Data", "Your own table"), "x,class\n" + "1.2345678901234,A\n" * 150_000)
        is_refused()
        full.unlink()
        page.reload()
        lab.settle(25_000)


def test_memory_goes_back_to_the_system_when_the_visitor_leaves(visit):
    wide = saved.write(Work(own(np.random.default_rng(0).integers(9, size=(100_000, 100)), np.arange(100_000) % 2)))
    with Server(options=["--server.disconnectedSessionTTL", "5"]) as server:
        lab, process = visit(url=server.url), psutil.Process(server.process.pid)
        before = process.memory_info().rss
        with_large_data(lab, wide, 100_000).button("Share").click()
        expect(lab.button("Scene file")).to_be_visible(timeout=PATIENCE)
        assert process.memory_info().rss > before + 150e6
        lab.page.context.close()
        deadline = time.monotonic() + PATIENCE / 1000
        while process.memory_info().rss > before + 60e6:  # The points alone are 80 MB.
            if time.monotonic() > deadline:
                pytest.fail(f"{(process.memory_info().rss - before) / 1e6:.0f} MB were not given back.")
            time.sleep(0.5)
