"""Deadlines, so that long work can stop in time whatever makes it long. With none set, nothing stops."""

import math
from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from time import perf_counter as now
from typing import TypeVar

T = TypeVar("T")
Pausing = Generator[float, None, T]  # work that returns a T, and at a deadline yields the share that is done

_ends = ContextVar("ends", default=math.inf)
_may_abandon = ContextVar("may_abandon", default=False)


class OutOfTime(Exception):
    pass


@contextmanager
def deadline(seconds: float, is_overtime: bool = False) -> Iterator[None]:
    """Unless it is overtime, it can only bring an outer deadline forward. A generator must not yield inside it."""
    token = _ends.set(now() + seconds if is_overtime else min(_ends.get(), now() + seconds))
    try:
        yield
    finally:
        _ends.reset(token)


def time_left() -> float:
    return _ends.get() - now()


def checkpoint() -> None:
    """Long loops call this. It gives up a piece of `in_pieces` that has run past the deadline."""
    if _may_abandon.get() and time_left() < 0:
        raise OutOfTime


def to_the_end(work: Pausing[T]) -> T:
    with deadline(math.inf, is_overtime=True):
        try:
            while True:
                next(work)
        except StopIteration as end:
            return end.value


def in_pieces(count: int, work: Callable[[slice], object], seconds_each: float) -> Iterator[int]:
    """Try `work` on ever further slices of range(count), and after each try yield how many items are done.

    `seconds_each` is a guess that sizes the first piece. A piece that runs over is abandoned, and tried
    again smaller, so `work` must keep nothing until its end. A single item is never abandoned.
    """
    done = 0
    while done < count:
        size = int(min(max(time_left() / 2 / seconds_each, 1), count - done))
        started, token = now(), _may_abandon.set(size > 1)
        try:
            work(slice(done, done + size))
            done, seconds_each = done + size, max(now() - started, 1e-6) / size
        except OutOfTime:
            seconds_each = 4 * max((now() - started) / size, seconds_each)
        finally:
            _may_abandon.reset(token)
        yield done


def through(count: int, work: Callable[[slice], object], seconds_each: float) -> Pausing[None]:
    """`in_pieces` to the end, pausing only at a deadline."""
    for done in in_pieces(count, work, seconds_each):
        if done < count and time_left() < 0.005:
            yield done / count
