"""Sixty visitors on one server, over loopback. Each speaks the canvas's protocol, and has no sidebar."""

import asyncio
import json
import random
import secrets
from time import perf_counter
from typing import Any

import numpy as np
import psutil
from websockets.asyncio.client import connect

from benchmarks.timing import Rows, ms
from knn_lab.scene import saved
from knn_lab.ui.routes import FOLDER
from tests.browser import Server
from tests.scenes import generated

VISITORS = 60
EDITS = 10_000


class Visitor:
    async def join(self, server: Server, stored: str) -> "Visitor":
        self.socket = await connect(f"ws://127.0.0.1:{server.port}/{FOLDER}/channel", max_size=None, proxy=None)
        await self.socket.send(secrets.token_hex(16))
        self.count, self.frame = 0, json.loads(await self.socket.recv()) | {"serial": 0}
        await self.do({"type": "resize"}, stored=stored)
        return self

    async def do(self, gesture: dict[str, Any], **more: str) -> float:
        """Seconds from sending a gesture to having its picture."""
        self.count += 1
        started = perf_counter()
        batch = {"session": self.frame["session"], "seen": self.frame["serial"], "gestures": [(self.count, gesture)]}
        await self.socket.send(json.dumps(batch | {"screen": {"width": 614, "height": 610}} | more))
        self.frame = json.loads(await asyncio.wait_for(self.socket.recv(), 60))
        return perf_counter() - started

    async def edit(self) -> float:
        """Moves a point, so that the data keeps its size and memory has no reason to grow."""
        at, to = ([round(random.uniform(-4, 4), 3) for _ in "xy"] for _ in range(2))
        return await self.do({"type": "move", "at": at, "to": to, "reach": [9, 9], "stroke": self.count})


async def _paced(visitors: list[Visitor], rounds: int) -> str:
    async def lecture(visitor: Visitor) -> list[float]:
        await asyncio.sleep(random.uniform(0, 2))
        times = []
        for _ in range(rounds):
            times.append(await visitor.edit())
            await asyncio.sleep(max(2 - times[-1], 0))
        return times

    middle, high = np.percentile(await asyncio.gather(*map(lecture, visitors)), [50, 95])
    return f"median {ms(middle)}, p95 {ms(high)}"


async def _heavy_work(visitor: Visitor) -> None:
    while True:
        await asyncio.sleep(visitor.frame["pause"])  # as the page's own script does
        await visitor.do(
            {"type": "rest"}
            if visitor.frame["pending"]
            else {"type": "set", "name": "k", "value": random.randint(500, 800)}
        )


async def _measure(server: Server) -> list[tuple[str, str]]:
    def memory() -> str:
        return f"{psutil.Process(server.process.pid).memory_info().rss / 1e6:.0f} MB"

    def stored(**recipe: int) -> str:
        return saved.write(saved.Work(generated("spirals", **recipe)))

    random.seed(0)
    visitors = [await Visitor().join(server, stored(seed=seed)) for seed in range(VISITORS)]
    rows = [(f"{VISITORS} visitors, an edit each every 2 s for 30 s", await _paced(visitors, 15))]
    for done in range(1, EDITS + 1):
        await visitors[done % VISITORS].edit()
        if done in (1, EDITS // 2, EDITS * 3 // 4, EDITS):
            rows.append((f"Server memory after {done:,} more edit{'s' * (done > 1)}", memory()))
    started = perf_counter()
    await asyncio.gather(*(visitor.edit() for visitor in visitors))
    rows.append(("All edit at the same instant: the last answer", ms(perf_counter() - started)))
    heavy = asyncio.create_task(_heavy_work(await Visitor().join(server, stored(size=100_000))))
    rows.append(("The same visitors, while another maps 100,000 points at k > 500", await _paced(visitors, 8)))
    heavy.cancel()
    return [*rows, ("Server memory after that", memory())]


def crowd() -> Rows:
    yield "What", "KNN Lab"
    with Server() as server:
        yield from asyncio.run(asyncio.wait_for(_measure(server), 900))
