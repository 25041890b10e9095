"""Timing calls, and writing the figures."""

from collections.abc import Callable, Iterator
from statistics import median
from time import perf_counter, sleep

Rows = Iterator[tuple[str, ...]]  # a table, its heading first


def seconds(call: Callable[[], object]) -> float:
    """The median of up to 15 calls; of fewer once they have taken 0.6 s, and of 3 at least if they are under 2 s."""
    sleep(0.15)  # BLAS and OpenMP threads spin for a while after the last contestant has finished.
    times: list[float] = []
    while len(times) < 15 and sum(times) < (0.6 if len(times) >= 3 else 4):
        started = perf_counter()
        call()
        times.append(perf_counter() - started)
    return median(times)


def ms(duration: float) -> str:
    return f"{duration * 1e3:,.{0 if duration >= 0.02 else 1 if duration >= 0.001 else 2}f} ms"


def beside(ours: float, theirs: float) -> tuple[str, str, str]:
    return ms(ours), ms(theirs), f"{theirs / ours:.1f}x"
