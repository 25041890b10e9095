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

GIVE_WAY = 8  # A second of heavy work lets light work go first for up to this many, so neither stands still.
# In seconds.
MOST_CREDIT = 1.0
GLANCE = 0.002  # between a long task's looks at the light queue
TURN = 0.5  # after which it goes to the back of the heavy line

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
    future.add_done_callback(lambda _: _end_light(future))
    return await asyncio.wrap_future(future)


def _end_light(job: object) -> None:
    with _changed:
        _light_jobs.remove(job)
        if not _light_jobs:
            _changed.notify_all()


def is_quiet() -> bool:
    """For a light job to ask: whether nobody else wants the server."""
    return len(_light_jobs) <= 1 and not _heavy_line


async def heavy(work: Callable[[], T]) -> T:
    def in_turn() -> T:
        with turns():
            return work()

    return await asyncio.wrap_future(_HEAVY.submit(in_turn))


@contextmanager
def turns(show: pace.Listener = lambda stage, share: None) -> Iterator[None]:
    """Runs a long task in the caller's thread. It can pause at each of its reports: see `data/pace.py`.

    The task must not wait for a lab's lock, whose holder may be in that line.
    """
    turn = _Turn(show)
    try:
        turn.take()
        with pace.listening(turn.on_report):
            yield
    finally:
        turn.end()


class _Turn:
    credit = MOST_CREDIT  # seconds for which light work may still go first. Only the turn's holder touches it.

    def __init__(self, show: pace.Listener) -> None:
        self._show = show
        self._taken = self._resumed = monotonic()

    def take(self) -> None:
        with _changed:
            _heavy_line.append(self)
        while not self._is_first():
            self._show("Waiting for other visitors", 0)
        self._give_way()
        self._taken = monotonic()

    def _is_first(self) -> bool:
        with _changed:
            return _changed.wait_for(lambda: _heavy_line[0] is self, timeout=2)

    def on_report(self, stage: str, share: float) -> None:
        if monotonic() - self._resumed < GLANCE:
            return
        self._show(stage, share)
        if monotonic() - self._taken >= TURN:
            self.end()
            self.take()
        else:
            self._earn()
            self._give_way()

    def _earn(self) -> None:
        _Turn.credit = min(_Turn.credit + GIVE_WAY * (monotonic() - self._resumed), MOST_CREDIT)

    def _give_way(self) -> None:
        started = monotonic()
        with _changed:
            _changed.wait_for(lambda: not _light_jobs, _Turn.credit)
        self._resumed = monotonic()
        _Turn.credit -= self._resumed - started

    def end(self) -> None:
        with _changed:
            if _heavy_line and _heavy_line[0] is self:
                self._earn()
            if self in _heavy_line:
                _heavy_line.remove(self)
            _changed.notify_all()
