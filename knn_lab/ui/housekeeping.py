"""What the server does by itself: it keeps the budget, and clears up after visitors."""

import asyncio
import gc
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import cache
from importlib import import_module
from itertools import count

import streamlit as st

from knn_lab.data import pace
from knn_lab.data.tables.rows import decode
from knn_lab.ui import lanes, memory, sessions, terminal, visits
from knn_lab.ui.classes.sockets import end_idle_classes

EVERY = 3.0  # seconds
COLLECT_EVERY = 3  # rounds, at most: a collection holds everyone up for a tenth of a second
GROWTH = 100_000_000  # bytes that the server may gain before it looks for memory to give back
CROWD = 5  # visitors
# Loading these stalls every visitor for a second, so that is done as a crowd forms, and not at its first upload.
SLOW_TO_LOAD = ("pandas", "pyarrow", "knn_lab.study.replay")


@asynccontextmanager
async def lifespan(app: st.App) -> AsyncIterator[None]:
    memory.enforce()
    gc.freeze()  # A collection holds everyone up, and need not look through the libraries' own objects.
    chores = asyncio.create_task(_keep_house())
    async with terminal.welcome(app):
        yield
    chores.cancel()


async def _keep_house() -> None:
    present, has_anyone_left, lowest = 0, False, memory.used()
    for round_ in count():
        await asyncio.sleep(EVERY)
        end_idle_classes()
        expired = sessions.release_expired()
        before, present = present, visits.count()
        has_anyone_left |= expired > 0 or present < before
        lowest = min(lowest, memory.used())
        if has_anyone_left and round_ % COLLECT_EVERY == 0:
            has_anyone_left = False
            await lanes.heavy(memory.give_back)
        elif memory.used() > lowest + GROWTH:
            await lanes.heavy(memory.trim)
            lowest = memory.used()
        if visits.count() >= CROWD and not _load_libraries.cache_info().currsize:
            await lanes.heavy(_load_libraries)


@cache
def _load_libraries() -> None:
    for name in pace.through(SLOW_TO_LOAD, "Loading"):
        import_module(name)
    decode(b"a,b", None)  # The guesser of encodings loads its tables at its first use.
