"""Spreading array work over the cores. NumPy and SciPy let go of the interpreter lock."""

import math
import os
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from contextvars import copy_context
from functools import cache
from typing import Any, TypeVar

from knn_lab.core.clock import checkpoint

Item = TypeVar("Item")
Result = TypeVar("Result")

IN_A_BROWSER = sys.platform == "emscripten"
CORES = 1 if IN_A_BROWSER else min(os.cpu_count() or 1, 8)  # A browser gives Python no threads.

_LIMITING = threading.Lock()


@cache
def _blas() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")


@contextmanager
def blas_on_one_thread() -> Iterator[None]:
    """The matrix library's own threads would fight ours for the cores, and make a search twice as slow.

    Its limit holds for the whole process, and only the thread that set it can lift it. So one caller at
    a time sets and lifts it, and nobody touches a limit of one, which may be someone else's to lift.
    """
    with ExitStack() as undo:
        if not IN_A_BROWSER and _LIMITING.acquire(blocking=False):
            undo.callback(_LIMITING.release)
            if any(library["num_threads"] > 1 for library in _blas().info()):
                undo.enter_context(_blas().limit(limits=1))
        yield


def in_parallel(work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """`work` on each item. The caller's thread takes part, and the others share its deadline."""

    def in_turn(item: Item) -> Result:
        checkpoint()
        return work(item)

    if len(items) < 2 or CORES == 1:
        return [in_turn(item) for item in items]
    waiting, results = deque(enumerate(items)), {}

    def drain() -> None:
        while True:
            try:
                place, item = waiting.popleft()
            except IndexError:
                return
            results[place] = in_turn(item)

    # The threads end with the call: a pool that stayed would be dead in a forked process.
    with blas_on_one_thread(), ThreadPoolExecutor(CORES) as pool:
        helpers = [pool.submit(copy_context().run, drain) for _ in range(min(CORES, len(items)) - 1)]
        try:
            drain()
        finally:
            waiting.clear()
        for helper in helpers:
            helper.result()
    return [results[place] for place in range(len(items))]


def chunks(count: int, cost_of_one: float, budget: float) -> list[slice]:
    """Even slices of range(count), each within the budget if one item is. Never no slice at all."""
    parts = min(max(math.ceil(count * cost_of_one / budget), 1), max(count, 1))
    return [slice(count * part // parts, count * (part + 1) // parts) for part in range(parts)]
