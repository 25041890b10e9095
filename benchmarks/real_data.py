"""Tables, regression, other metrics and evaluation, at two sizes and two widths, and each action in the page."""

import io
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from time import perf_counter
from typing import Any

import numpy as np
import pandas as pd
import psutil
from playwright.sync_api import sync_playwright
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from benchmarks.arithmetic import sample
from benchmarks.page import OUR_COUNT, click_to_paint, drag_rate
from benchmarks.timing import Rows, ms, seconds
from knn_lab import KNNClassifier, KNNRegressor, leave_one_out, read_table
from knn_lab.data.dataset import Own, labelled
from knn_lab.data.tables import write_csv
from knn_lab.scene import edits, saved
from knn_lab.scene.scene import change
from knn_lab.study import curves
from knn_lab.study.study import Study
from tests.browser import Lab, Server, launch
from tests.scenes import generated

SHAPES = [(200, 2), (200, 64), (20_000, 2), (20_000, 64)]
HEADINGS = [f"{rows:,} × {features}" for rows, features in SHAPES]
LENSES = ["Step through", "Leave-one-out mistakes", "Voronoi", "Compare", "Curse of dimensionality"]
Call = Callable[[], object]


def _csv(rows: int, features: int) -> bytes:
    X, y = sample(rows, features=features)
    return write_csv([f"f{i}" for i in range(features)], X.round(4), "class", np.array(list("ABC"))[y]).encode()


def _contests(rows: int, features: int) -> dict[str, tuple[Call, Call]]:
    (X, y), (Q, _), content = sample(rows, features=features), sample(1_000, features=features), _csv(rows, features)
    values = X[:, 0] + y

    def predict(X: Any, Q: Any, **options: Any) -> tuple[Call, Call]:
        ours, theirs = KNNClassifier(**options), KNeighborsClassifier(n_jobs=None if rows < 1_000 else -1, **options)
        return lambda: ours.fit(X, y).predict(Q), lambda: theirs.fit(X, y).predict(Q)

    def our_folds() -> None:
        scene = edits.scene_of(labelled(Own("timed"), X, y, [str(i) for i in range(features)], "class"))
        study = Study(change(scene, curves=["folds"]))
        curves.series(study, "folds")
        study.memo.finish()

    scaled = make_pipeline(StandardScaler(), KNeighborsClassifier())
    return {
        "`read_table`, beside `pandas.read_csv`": (
            lambda: read_table(io.BytesIO(content)),
            lambda: pd.read_csv(io.BytesIO(content)),
        ),
        "Regression, 1,000 queries": (
            lambda: KNNRegressor().fit(X, values).predict(Q),
            lambda: KNeighborsRegressor().fit(X, values).predict(Q),
        ),
        "Standardised, 1,000 queries": (
            lambda: KNNClassifier(scale="standard").fit(X, y).predict(Q),
            lambda: scaled.fit(X, y).predict(Q),
        ),
        "Manhattan, 1,000 queries": predict(X, Q, metric="manhattan"),
        "Cosine, 1,000 queries": predict(X, Q, metric="cosine"),
        "Hamming on bits, 1,000 queries": predict(X > 0, Q > 0, metric="hamming"),
        "Leave-one-out error for 50 k, beside one k": (
            lambda: leave_one_out(KNNRegressor().fit(X, values), 50),
            lambda: KNeighborsRegressor(25).fit(X, values).predict(None),
        ),
        "5-fold accuracy for 100 k, beside one k": (our_folds, lambda: cross_val_score(scaled, X, y)),
    }


def through_the_api() -> Rows:
    yield "KNN Lab, then the peer", *HEADINGS
    columns = [_contests(*shape) for shape in SHAPES]
    for title in columns[0]:
        yield title, *(", ".join(ms(seconds(call)) for call in column[title]) for column in columns)


def _action(lab: Lab, action: Call) -> str:
    """To the first picture after the last press, and to the finished one, by the page's own clock."""
    lab.page.evaluate(
        """() => {
          if (!window.marks) {
            addEventListener('pointerup', (event) => (marks = { pressed: event.timeStamp }), true);
            const map = document.querySelector('.knn-map');
            new MutationObserver(() => {
              if (map.dataset.frame === window.lastFrame) return;
              window.lastFrame = map.dataset.frame;
              marks.first ??= performance.now();
              marks.last = performance.now();
            }).observe(map, { attributes: true });
          }
          window.marks = {};
        }"""
    )
    action()
    marks = lab.page.evaluate("marks")
    first, last = ((marks[name] - marks["pressed"]) / 1000 for name in ("first", "last"))
    return ms(first) + f", all in {last:.1f} s" * (last > first + 0.1)


def _session(lab: Lab, content: bytes) -> dict[str, str]:
    def press(name: str) -> Call:
        return partial(lab.changed, lab.page.get_by_text(name, exact=True).first.click)

    lab.pick("Data", "Your own table")
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "table.csv")).write_bytes(content)
        lab.page.locator("[type=file]").wait_for(state="attached")
        started = perf_counter()
        lab.page.locator("[type=file]").set_input_files(path)
        lab.button("Use this table").wait_for()
    times = {"Upload to preview": ms(perf_counter() - started)}
    actions = {
        "Use the table": press("Use this table"),
        "Add a point": partial(lab.changed, lambda: lab.page.mouse.click(700, 300)),
        "Weight by distance": press("By distance"),
        "Open a section": press("Evaluate"),
        "Scores and confusion": press("Scores and confusion"),
        "k-fold curve": press("k-fold"),
        **{name: partial(lab.pick, "Look inside", name) for name in LENSES},
        "Whiten": lambda: (lab.pick("Look inside", "Off"), lab.pick("Scaling", "Whitened")),
    }
    times |= {title: _action(lab, action) for title, action in actions.items()}
    lab.page.context.close()
    return times


def through_the_page() -> Rows:
    yield "Action", *HEADINGS
    with sync_playwright() as playwright:
        browser = launch(playwright)
        with Server() as server:
            columns = [_session(Lab.open(browser, server.url), _csv(*shape)) for shape in SHAPES]
        for title in columns[0]:
            yield title, *(column[title] for column in columns)


def large_pages() -> Rows:
    yield "What", "KNN Lab"
    with sync_playwright() as playwright, Server() as server:
        browser = launch(playwright)
        lab = Lab.open(browser, server.url)
        yield "Digits with its curve, on a new server", _action(lab, partial(lab.pick, "Data", "Digits"))
        for size in (10_000, 100_000):
            lab.page.context.close()
            lab = Lab.open(
                browser, f"{server.url}?scene={saved.write_link(saved.Work(generated('spirals', size=size)))}"
            )
            yield f"{size:,} points: new sample", _action(lab, partial(lab.changed, lab.button("New sample").click))
            yield f"{size:,} points: dragging the query", drag_rate(lab, "query")
            yield f"{size:,} points: scrubbing k", drag_rate(lab, "k")
            yield f"{size:,} points: click to first paint", ms(click_to_paint(lab.page, OUR_COUNT, clicks=8))
            lab.settle()
            yield (
                f"{size:,} points: server memory",
                f"{psutil.Process(server.process.pid).memory_info().rss / 1e6:.0f} MB",
            )
