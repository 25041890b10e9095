"""A live class of scripted phones on one server, over loopback."""

import asyncio
import gc
from collections.abc import Iterator
from time import perf_counter

import numpy as np
from playwright.sync_api import sync_playwright

from benchmarks.timing import Rows, ms
from tests.browser import Server, launch
from tests.classes import Lecturer, Phone

PHONES = 500
STUCK = 10  # of them, which stop reading
EDITS = 20
LAYOUTS = ("phone", "phone dark", "phone", "wide", "phone", "wide dark")


async def _drag(lecturer: Lecturer) -> str:
    """As the page does, it sends a move as soon as the last is answered, and at most 60 a second."""
    started, moves, stroke = perf_counter(), 0, lecturer.count
    while (now := perf_counter() - started) < 5:
        place = [2 * np.sin(3 * now).item(), 2 * np.sin(2 * now).item()]
        await lecturer.do(type="move", at=place, to=place, reach=[9, 9], stroke=stroke)
        await asyncio.sleep(now + 1 / 60 - (perf_counter() - started))
        moves += 1
    return f"{moves / 5:.0f} updates/s"


async def _lecture(server: Server) -> list[tuple[str, str]]:
    lecturer = await Lecturer().start(server)
    rows = [("The lecturer's drag, with nobody following", await _drag(lecturer))]
    phones = [await Phone().join(server, lecturer.code, LAYOUTS[one % len(LAYOUTS)]) for one in range(PHONES + STUCK)]
    await asyncio.gather(*(phone.hears("serial") for phone in phones))
    for phone in phones[PHONES:]:
        phone.socket.transport.pause_reading()
    phones, delays = phones[:PHONES], []
    for edit in range(1, EDITS + 1):
        await asyncio.sleep(1)
        for phone in phones:
            phone.heard.clear()
        started = perf_counter()
        await lecturer.do(type="add", at=(edit * 0.4 - 4, edit % 5 - 2), reach=(0.1, 0.1))
        await asyncio.gather(*(phone.hears(f'"points":{200 + edit}') for phone in phones))
        delays += [phone.heard[-1][0] - started for phone in phones]
    median, high = np.percentile(delays, [50, 95])
    rows.append(
        (f"An edit reaches {PHONES} phones, beside {STUCK} that are stuck", f"median {ms(median)}, p95 {ms(high)}")
    )
    rows.append(("What each is sent for it", f"{len(phones[0].heard[-1][1]) / 1e3:.0f} kB"))
    rows.append(("The lecturer's drag, with them following", await _drag(lecturer)))

    await lecturer.lead.asks("done", type="ask", spot="class")
    task = (await phones[0].hears("Which class"))["parts"]["class"]["task"]
    await asyncio.sleep(1)
    lecturer.lead.heard.clear()
    started = perf_counter()
    for _ in range(2):  # Every answer is sent twice, as after a dropped connection.
        for number, phone in enumerate(phones):
            await phone.send(type="answer", task=task, value=[number % 3])
    await lecturer.lead.hears(f"{PHONES} of ")
    took = perf_counter() - started
    await asyncio.sleep(1)
    tally = (await lecturer.lead.asks("done", type="csv"))["done"].splitlines()[1:]
    counted = sum(int(line.split(",")[-2]) for line in tally)
    rows.append((f"{PHONES} answers at once, each sent twice", f"{counted} counted, on the projector in {ms(took)}"))
    return [*rows, ("code", lecturer.code)]


def _download(server: Server, code: str) -> Iterator[tuple[str, str]]:
    with sync_playwright() as playwright:
        page, frames = launch(playwright).new_page(viewport={"width": 390, "height": 740}), []
        page.on("websocket", lambda socket: socket.on("framereceived", lambda text: frames.append(len(text))))
        page.goto(f"{server.url}?class={code}")
        page.wait_for_selector(".knn-map[data-points]", state="attached")
        sizes = page.evaluate("performance.getEntries().map(({ transferSize }) => transferSize ?? 0)")
        yield "What a phone downloads to join", f"{(sum(sizes) + sum(frames)) / 1e6:.2f} MB"


def live_class() -> Rows:
    yield "What", "KNN Lab"
    gc.freeze()  # Or a collection through this process's libraries would stop every phone at once.
    with Server() as server:
        *rows, (_, code) = asyncio.run(_lecture(server))
        yield from rows
        yield from _download(server, code)
        assert "Traceback" not in server.output, server.output
