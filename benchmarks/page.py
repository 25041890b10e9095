"""The opening page in Chromium, beside the usual Streamlit page."""

import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from statistics import median
from time import perf_counter

from playwright.sync_api import Browser, Page, sync_playwright

from benchmarks.timing import Rows, beside
from tests.browser import Lab, Server, launch

CLICKS = 20
OUR_COUNT = "() => Number(document.querySelector('.knn-map')?.dataset.points ?? 0)"
USUAL_COUNT = "() => document.querySelector('.scatterlayer .trace:nth-child(3) .points, .scatterlayer .trace:nth-child(2) .points')?.childElementCount ?? 0"  # noqa: E501

# From the button's release to the first frame after the one that shows one more point.
TIME_A_CLICK = """(count) => {
  const before = count();
  window.painted = new Promise((done) => addEventListener('pointerup', ({ timeStamp }) => {
    const look = () => requestAnimationFrame(() => setTimeout(() => count() > before ? done(performance.now() - timeStamp) : look()));
    look();
  }, { once: true, capture: true }));
}"""  # noqa: E501

# Moves once in every screen frame for three seconds, and counts the server's pictures that get drawn.
DRAG = """async ([kind, x, y]) => {
  const map = document.querySelector('.knn-map'), slider = document.querySelector('.knn-k [type=range]');
  const pictures = new Set(), started = performance.now();
  let frames = 0;
  for (let t; (t = (performance.now() - started) / 1000) < 3; frames++) {
    if (kind === 'k') {
      slider.value = Math.abs((t * 1.5) % 2 - 1) * 0.5 + 0.35;
      slider.dispatchEvent(new Event('input'));
    } else {
      const place = { clientX: x + 110 * Math.sin(3 * t), clientY: y + 70 * Math.sin(2 * t) };
      map.dispatchEvent(new PointerEvent('pointermove', { pointerId: 1, ...place }));
    }
    await new Promise(requestAnimationFrame);
    pictures.add(map.dataset.frame);
  }
  return [pictures.size / 3, frames / 3];
}"""


def usual_server() -> Server:
    script = Path(__file__).with_name("usual_page.py")
    options = "--server.address", "127.0.0.1", "--browser.gatherUsageStats", "false"
    return Server([sys.executable, "-m", "streamlit", "run", str(script), *options], cwd=tempfile.gettempdir())


def click_to_paint(page: Page, count: str, clicks: int = CLICKS, pause: int = 500) -> float:
    times = []
    for number in range(clicks):
        page.mouse.move(520 + 17 * number, 300 + number * 53 % 160)
        page.wait_for_timeout(pause)
        page.evaluate(f"({TIME_A_CLICK})({count})")
        page.mouse.down()
        page.mouse.up()
        times.append(page.evaluate("Promise.race([painted, new Promise((done) => setTimeout(done, 5000))])"))
    return median(time for time in times if time) / 1000  # The usual page misses some clicks.


def drag_rate(lab: Lab, kind: str) -> str:
    pixel = lab.pixel(*(lab.query if kind == "query" else max(lab.points[90:110], key=lambda place: place[1])))
    if kind != "k":
        lab.page.mouse.move(*pixel)
        lab.page.mouse.down()
    updates, frames = lab.page.evaluate(DRAG, [kind, *pixel])
    lab.page.mouse.up()
    lab.settle()
    return f"{updates:.0f} updates/s, screen at {frames:.0f}/s"


def _start_and_click(browser: Browser, server: Callable[[], Server], count: str) -> tuple[float, float]:
    starts = []
    for attempt in range(5):
        page = browser.new_context(viewport={"width": 1366, "height": 768}).new_page()
        started = perf_counter()
        with server() as running:
            page.goto(running.url)
            page.wait_for_function(f"({count})() == 200")
            starts.append(perf_counter() - started)
            if attempt == 4:
                click = click_to_paint(page, count)
        page.context.close()
    return median(starts), click


def opening_page() -> Rows:
    yield "What", "KNN Lab", "The usual page", "Ratio"
    with sync_playwright() as playwright:
        browser = launch(playwright)
        ours, theirs = (
            _start_and_click(browser, Server, OUR_COUNT),
            _start_and_click(browser, usual_server, USUAL_COUNT),
        )
        yield "Start to first picture", *beside(ours[0], theirs[0])
        yield "Click to painted map", *beside(ours[1], theirs[1])
        with Server() as server:
            lab = Lab.open(browser, server.url)
            for kind, title in {"query": "Dragging the query", "point": "Dragging a point", "k": "Scrubbing k"}.items():
                yield title, drag_rate(lab, kind), "", ""
