"""The server's two queues. Light work never waits for heavy work, which goes one turn at a time and gives way to it."""

import asyncio
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from time import monotonic
from typing import TypeVar

from knn_lab.data import pace

T = TypeVar("T")

# In seconds.
TURN = 0.02  # after which a long task lets others go first
GIVE_WAY = 0.5  # the longest that a heavy turn waits for the light queue to empty

# A frame lets go of the interpreter lock in hundreds of NumPy calls. Beside a busy thread, it would wait 5 ms for each.
sys.setswitchinterval(0.0002)

# One thread each: many threads in small NumPy calls mostly wait for one another.
_LIGHT, _HEAVY = ThreadPoolExecutor(1, "light"), ThreadPoolExecutor(1, "heavy")
_changed = threading.Condition()
_light_jobs: set[object] = set()  # waiting or running
_heavy_line: deque[object] = deque()  # The first has the turn.


async def light(work: Callable[[], T]) -> T:
    future = _LIGHT.submit(work)
    with _changed:
        _light_jobs.add(future)
    future.add_done_callback(lambda _: _leave(_light_jobs, future))
    return await asyncio.wrap_future(future)


async def heavy(work: Callable[[], T]) -> T:
    def in_turn() -> T:
        with turns():
            return work()

    return await asyncio.wrap_future(_HEAVY.submit(in_turn))


@contextmanager
def turns(show: pace.Listener = lambda stage, share: None) -> Iterator[None]:
    """Runs a long task in the caller's thread. At each of its reports, it may go to the back of the heavy line.

    The task must not wait for a lab's lock, whose holder may be in that line.
    """
    ticket, started = object(), 0.0

    def wait(stage: str, share: float) -> None:
        nonlocal started
        show(stage, share)
        _wait_in_line(ticket)
        started = monotonic()

    def on_report(stage: str, share: float) -> None:
        if monotonic() - started >= TURN:
            _leave(_heavy_line, ticket)
            wait(stage, share)

    try:
        wait("Waiting for the server", 0)
        with pace.listening(on_report):
            yield
    finally:
        _leave(_heavy_line, ticket)


def _wait_in_line(ticket: object) -> None:
    with _changed:
        _heavy_line.append(ticket)
        _changed.wait_for(lambda: _heavy_line[0] is ticket)
        _changed.wait_for(lambda: not _light_jobs, GIVE_WAY)


def _leave(queue: set[object] | deque[object], member: object) -> None:
    with _changed:
        if member in queue:
            queue.remove(member)
        if queue is _heavy_line or not queue:
            _changed.notify_all()
