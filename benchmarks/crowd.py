"""Many visitors on one server, over loopback. They speak the canvas's protocol, but for one in a real browser."""

import asyncio
import json
import multiprocessing
import os
import random
import secrets
import tempfile
from collections.abc import AsyncIterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from pathlib import Path
from time import perf_counter
from typing import Any

import numpy as np
import psutil
from playwright.sync_api import expect, sync_playwright
from websockets.asyncio.client import connect

from benchmarks.timing import Rows, ms
from knn_lab.scene import saved
from knn_lab.ui.routes import FOLDER
from tests.browser import Lab, Server, launch
from tests.scenes import generated

VISITORS = int(os.environ.get("KNN_LAB_VISITORS", 200))
EVERY = 2.0  # seconds between one visitor's edits
REST = 0.14  # as in web/link.js
ALONE = 20  # seconds for which the crowd is timed by itself
AFTERWARDS = 60  # seconds from the last visitor's leaving to the reading of memory
PATIENCE = 300_000  # milliseconds for each step in the browser


class Visitor:
    """Like the page's own script, it has one batch in flight, and asks for unfinished work while its hand rests."""

    async def join(self, server: Server, **recipe: int) -> "Visitor":
        self.socket = await connect(f"ws://127.0.0.1:{server.port}/{FOLDER}/channel", max_size=None, proxy=None)
        await self.socket.send(secrets.token_hex(16))
        self.count, self.frame = 0, json.loads(await self.socket.recv()) | {"serial": 0}
        self.has_frame, self.reading = asyncio.Event(), asyncio.create_task(self._read())
        await self.do({"type": "resize"}, stored=saved.write(saved.Work(generated("spirals", **recipe))))
        return self

    async def _read(self) -> None:
        """A frame can also come unasked."""
        async for message in self.socket:
            self.frame = json.loads(message)
            self.has_frame.set()

    async def _next_frame(self, seconds: float) -> bool:
        self.has_frame.clear()
        with suppress(TimeoutError):
            await asyncio.wait_for(self.has_frame.wait(), seconds)
        return self.has_frame.is_set()

    async def do(self, gesture: dict[str, Any], **more: str) -> None:
        self.count += 1
        batch = {"session": self.frame["session"], "seen": self.frame["serial"], "gestures": [(self.count, gesture)]}
        await self.socket.send(json.dumps(batch | {"screen": {"width": 614, "height": 610}} | more))
        while self.frame.get("acknowledged") != self.count:
            assert await self._next_frame(120), "The server did not answer."
        assert not self.frame["parts"].get("html:message"), self.frame["parts"]["html:message"]

    async def edit_until(self, stop: asyncio.Event) -> list[tuple[float, bool]]:
        """For each edit, the seconds from when it was due to its picture, and whether that was the finished one."""
        results, due = [], perf_counter() + random.uniform(0, EVERY)
        while not stop.is_set():
            await asyncio.sleep(due - perf_counter())
            # A move, so that the data keeps its size.
            at, to = ([round(random.uniform(-4, 4), 3) for _ in "xy"] for _ in range(2))
            await self.do({"type": "move", "at": at, "to": to, "reach": [9, 9], "stroke": self.count})
            results.append((perf_counter() - due, not self.frame["pending"]))
            due = max(due + EVERY, perf_counter())
            while self.frame["pending"] and (left := due - perf_counter()) > 0:
                pause = max(self.frame["pause"], REST)
                if not await self._next_frame(min(pause, left)) and pause < left:
                    await self.do({"type": "rest"})
        return results

    async def work_until(self, stop: asyncio.Event) -> None:
        """A new large k as soon as the last one's map is done, and at least every four frames."""
        while not stop.is_set():
            await self.do({"type": "set", "name": "k", "value": random.randint(500, 800)})
            for _ in range(3):
                if self.frame["pending"]:
                    await asyncio.sleep(self.frame["pause"])
                    await self.do({"type": "rest"})


class Lecturer:
    """A real page. It lives in a process of its own, so that driving it does not delay the crowd's clocks."""

    @classmethod
    def arrive(cls, url: str, folder: str) -> None:
        X = np.random.default_rng(0).normal(size=(200_000, 38))
        header = ",".join([*(f"f{i}" for i in range(38)), "class"])
        cls.file = Path(folder) / "large.csv"
        np.savetxt(cls.file, np.c_[X, X[:, 0] > 0], ["%.3f"] * 38 + ["%d"], ",", header=header, comments="")
        cls.playwright = sync_playwright().start()
        cls.lab = Lab.open(launch(cls.playwright), url).pick("Data", "Your own table")
        cls.lab.page.set_default_timeout(PATIENCE)

    @classmethod
    def upload(cls) -> None:
        cls.lab.page.get_by_role("dialog").locator("[type=file]").set_input_files(cls.file)
        cls.lab.button("Use this table").click()
        cls.lab.page.wait_for_selector(".knn-map[data-points='200000']", state="attached")

    @classmethod
    def export(cls) -> None:
        cls.lab.button("Share").click()
        cls.lab.button("Points as CSV").click()
        with cls.lab.page.expect_download() as download:
            cls.lab.page.get_by_role("button", name="Save points.csv").click()
        assert download.value.path().stat().st_size > 40e6
        cls.lab.page.get_by_role("dialog").get_by_role("button", name="Close").click()

    @classmethod
    def edit(cls) -> None:
        cls.lab.button("Edit").click()
        expect(cls.lab.button("Apply")).to_be_visible(timeout=PATIENCE)

    @classmethod
    def leave(cls) -> None:
        cls.lab.page.context.browser.close()
        cls.playwright.stop()


async def _measure(server: Server, browser: ProcessPoolExecutor, folder: str) -> AsyncIterator[tuple[str, ...]]:
    process, loop = psutil.Process(server.process.pid), asyncio.get_running_loop()

    def memory() -> float:
        return process.memory_info().rss / 1e6

    async def beside(what: str, task: Any, heavy: tuple[Visitor, ...] = ()) -> tuple[str, ...]:
        """The crowd edits for as long as the task takes."""
        stop, task, started, peak = asyncio.Event(), asyncio.ensure_future(task), perf_counter(), 0.0
        editing = asyncio.gather(*(visitor.edit_until(stop) for visitor in crowd))
        working = asyncio.gather(*(visitor.work_until(stop) for visitor in heavy))
        while not task.done():
            await asyncio.sleep(0.05)
            peak = max(peak, memory())
        took = perf_counter() - started
        stop.set()
        results, *_ = await asyncio.gather(editing, working, task)
        times, are_finished = zip(*(result for one in results for result in one), strict=True)
        median, high = np.percentile(times, [50, 95])
        return what, f"{took:.0f} s", ms(median), ms(high), f"{np.mean(are_finished):.0%}", f"{peak:,.0f} MB"

    def in_browser(step: Any, *arguments: str) -> Any:
        return loop.run_in_executor(browser, step, *arguments)

    random.seed(0)
    yield "Before anyone comes", "", "", "", "", f"{memory():,.0f} MB"
    crowd = [await Visitor().join(server, seed=seed) for seed in range(VISITORS)]
    await in_browser(Lecturer.arrive, server.url, folder)
    yield await beside(f"{VISITORS} visitors, each editing every 2 s", asyncio.sleep(ALONE))
    heavy = tuple([await Visitor().join(server, size=100_000, seed=seed) for seed in range(2)])
    yield await beside("Beside two scenes of 100,000 points at k > 500", asyncio.sleep(ALONE), heavy)
    yield await beside("Beside those, and an upload of 200,000 x 38 (49 MB)", in_browser(Lecturer.upload), heavy)
    yield await beside("Beside those, and its export as CSV", in_browser(Lecturer.export), heavy)
    yield await beside("Beside those, and its Edit dialog", in_browser(Lecturer.edit), heavy)
    await in_browser(Lecturer.leave)
    await asyncio.gather(*(visitor.socket.close() for visitor in [*crowd, *heavy]))
    await asyncio.sleep(AFTERWARDS)
    yield f"{AFTERWARDS} s after all have left", "", "", "", "", f"{memory():,.0f} MB"


def crowd() -> Rows:
    yield "What", "For", "Median", "p95", "Finished at once", "Most memory"
    browser = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"))
    with Server() as server, browser, tempfile.TemporaryDirectory() as folder, asyncio.Runner() as runner:
        rows = _measure(server, browser, folder)

        async def next_row() -> tuple[str, ...] | None:
            return await anext(rows, None)

        while row := runner.run(next_row()):
            yield row
        assert "Traceback" not in server.output, server.output
