"""A real server on loopback and a real Chromium, for the tests, the benchmarks and the README's pictures."""

import os
import re
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).parents[1]
HOW_TO_GET = "Install Chromium or Chrome, and put it on PATH or name it in KNN_LAB_BROWSER."
PATIENCE = int(os.environ.get("KNN_LAB_PATIENCE", 90)) * 1000
FROM_THE_CHECKOUT = f"import sys; sys.path.insert(0, {str(ROOT)!r}); from knn_lab.ui.command import main; main()"
# KNN_LAB_COMMAND names an installed command to try in place of this checkout's.
COMMAND = (
    [os.environ["KNN_LAB_COMMAND"]] if "KNN_LAB_COMMAND" in os.environ else [sys.executable, "-c", FROM_THE_CHECKOUT]
)


def example(page, language):
    return re.search(f"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(encoding="utf-8"), re.DOTALL)[1]


def chromium_path():
    names = (os.environ.get("KNN_LAB_BROWSER", ""), "chromium", "chromium-browser", "google-chrome", "chrome")
    return next(filter(None, map(shutil.which, names)), None)


def launch(playwright):
    return playwright.chromium.launch(executable_path=chromium_path(), args=["--disable-gpu"])


class Server:
    def __init__(self, command=(sys.executable, "-m", "streamlit", "run", "app.py"), cwd=ROOT, options=()):
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            self.port = probe.getsockname()[1]
        self.url, self.cwd = f"http://127.0.0.1:{self.port}/", cwd
        self.command = [*command, "--server.port", str(self.port), "--server.headless", "true", *options]
        self.log = tempfile.TemporaryFile()  # noqa: SIM115

    def start(self):
        self.process = subprocess.Popen(self.command, cwd=self.cwd, stdout=self.log, stderr=subprocess.STDOUT)
        deadline = time.monotonic() + 60
        while self.process.poll() is None and time.monotonic() < deadline:
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", self.port)) == 0:
                    return self
            time.sleep(0.01)
        self.stop()
        raise RuntimeError(f"The server did not start:\n{self.output}")

    def stop(self, *_):
        self.process.kill()
        self.process.wait()

    __enter__, __exit__ = start, stop

    @property
    def output(self):
        self.log.seek(0)
        return self.log.read().decode(errors="replace")


class Lab:
    """The page, worked as a lecturer would."""

    def __init__(self, page):
        self.page, self.map = page, page.locator(".knn-map")

    @classmethod
    def open(cls, browser, url, width=1366, height=768, before=lambda page: None, **options):
        page = browser.new_context(viewport={"width": width, "height": height}, **options).new_page()
        before(page)
        page.goto(url)
        return cls(page).settle()

    def settle(self, points=None):
        """Wait until every gesture is answered and drawn, and no work is left."""
        self.page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
        count = "" if points is None else f"[data-points='{points}']"
        self.page.wait_for_selector(f".knn-map[data-idle=true]{count}", state="attached", timeout=PATIENCE)
        return self

    def changed(self, action):
        """Do something that goes through Streamlit's own widgets, and wait for its picture."""
        frame = self.map.get_attribute("data-frame")
        action()
        self.page.wait_for_selector(f".knn-map:not([data-frame='{frame}'])", state="attached", timeout=PATIENCE)
        return self.settle()

    def pick(self, label, option):
        box = self.page.get_by_role("combobox", name=label)
        box.click()
        if label == "Data":
            box.fill(option)
        return self.changed(self.page.get_by_role("option", name=option).first.click)

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def pixel(self, x, y):
        """Where Plotly itself draws this place, in the page."""
        return self.page.evaluate(
            """([x, y]) => {
              const plot = document.querySelector('.knn-map .knn-axes'), { xaxis, yaxis } = plot._fullLayout;
              const { left, top } = plot.getBoundingClientRect();
              return [left + xaxis._offset + xaxis.l2p(x), top + yaxis._offset + yaxis.l2p(y)];
            }""",
            [x, y],
        )

    def click(self, x, y):
        self.page.mouse.click(*self.pixel(x, y))

    def drag(self, start, end, steps=8):
        self.page.mouse.move(*self.pixel(*start))
        target = self.pixel(*end)
        self.page.mouse.down()
        self.page.mouse.move(*target, steps=steps)
        self.page.mouse.up()
        return self.settle()

    def set_k(self, k):
        box = self.page.locator(".knn-k [type=number]")
        box.fill(str(k))
        box.blur()
        return self.settle()

    @property
    def k(self):
        return int(self.page.locator(".knn-k [type=number]").input_value())

    @property
    def points(self):
        traces = self.page.evaluate("document.querySelector('.knn-map').traces")
        return sorted(place for t in traces if t.get("meta") == "points" for place in zip(t["x"], t["y"], strict=True))

    @property
    def query(self):
        return [float(box.input_value()) for box in self.page.locator(".knn-fields input").all()[:2]]

    @property
    def view(self):
        return self.page.evaluate(
            "['xaxis', 'yaxis'].flatMap((a) => document.querySelector('.knn-map .knn-axes').layout[a].range)"
        )

    @property
    def verdict(self):
        return self.page.locator(".knn-verdict").inner_text()
