"""The static site in Chromium, from a plain file server on loopback."""

import os
import signal
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from statistics import median
from time import perf_counter, sleep

import psutil
from playwright.sync_api import Browser, sync_playwright

from benchmarks.page import OUR_COUNT, click_to_paint
from benchmarks.timing import Rows, ms
from tests.browser import launch
from tests.site import FileServer, knn_lab_site

PHONE = 4  # times as slow
BITS_A_SECOND = 10e6
RUNS = 3


class SlowLine(FileServer):
    """All its connections share one line."""

    def __init__(self, folder: str) -> None:
        super().__init__(folder)
        self._line, self._free_at = threading.Lock(), 0.0

    def on_piece(self, size: int) -> None:
        with self._line:
            super().on_piece(size)
            self._free_at = max(self._free_at, perf_counter() - 0.01) + 8 * size / BITS_A_SECOND
            sleep(max(self._free_at - perf_counter(), 0))


@contextmanager
def slowed(times: int) -> Iterator[None]:
    """Chromium's own throttling leaves workers at full speed. So its renderers are stopped for most of every 20 ms."""
    is_over = threading.Event()

    def throttle(renderers: list[psutil.Process]) -> None:
        while not is_over.is_set():
            for order, seconds in ((signal.SIGSTOP, 0.02 - 0.02 / times), (signal.SIGCONT, 0.02 / times)):
                for renderer in renderers:
                    with suppress(ProcessLookupError):
                        os.kill(renderer.pid, order)
                sleep(seconds)

    own = [one for one in psutil.Process().children(recursive=True) if "--type=renderer" in " ".join(one.cmdline())]
    thread = threading.Thread(target=throttle, args=(own if times > 1 else [],))
    thread.start()
    try:
        yield
    finally:
        is_over.set()
        thread.join()


def _visit(browser: Browser, server: FileServer, times: int) -> tuple[float, ...]:
    page = browser.new_context(viewport={"width": 1366, "height": 768}).new_page()
    page.goto(server.url + "licences.txt")  # This starts the renderer that is to be slowed.
    server.sent = 0
    with slowed(times):
        started = perf_counter()
        page.goto(server.url, wait_until="commit")
        page.wait_for_function(f"({OUR_COUNT})() == 200")
        first = perf_counter() - started
        page.wait_for_function(
            "() => document.querySelector('.knn-map').dataset.frame > 0", timeout=120_000, polling=50
        )
        live = perf_counter() - started
        page.wait_for_function("() => navigator.serviceWorker.controller", timeout=120_000, polling=200)
        sent, click = server.sent, click_to_paint(page, OUR_COUNT)
        started = perf_counter()
        page.reload(wait_until="commit")
        page.wait_for_function(
            "() => document.querySelector('.knn-map')?.dataset.frame > 0", timeout=120_000, polling=50
        )
        again = perf_counter() - started
    page.context.close()
    return first, live, again, click, sent


def static_site() -> Rows:
    yield "On", "First picture", "Live", "Live on a second visit", "Click to paint", "Transferred"
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        knn_lab_site(folder).check_returncode()
        browser = launch(playwright)
        for title, kind, times in (("Loopback", FileServer, 1), ("Phone speed, 10 Mbit/s", SlowLine, PHONE)):
            with kind(folder) as server:
                *seconds, sent = map(median, zip(*(_visit(browser, server, times) for _ in range(RUNS)), strict=True))
            yield title, *map(ms, seconds), f"{sent / 1e6:.2f} MB"
