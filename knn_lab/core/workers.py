"""Spreading array work over the cores. NumPy and SciPy let go of the interpreter lock."""

import math
import os
import threading
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from typing import TypeVar

from threadpoolctl import ThreadpoolController

Item = TypeVar("Item")
Result = TypeVar("Result")

CORES = min(os.cpu_count() or 1, 8)


class _BlasOnOneThread:
    """Held while work is shared out: the matrix library's own threads would only fight ours for the cores."""

    def __init__(self) -> None:
        self._lock, self._holders = threading.Lock(), 0

    @cached_property
    def _libraries(self) -> ThreadpoolController:
        return ThreadpoolController().select(user_api="blas")

    def __enter__(self) -> None:
        with self._lock:
            if not self._holders:
                self._limit = self._libraries.limit(limits=1)
            self._holders += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._holders -= 1
            if not self._holders:
                self._limit.restore_original_limits()


_BLAS_ON_ONE_THREAD = _BlasOnOneThread()
_POOL = ThreadPoolExecutor(max(CORES - 1, 1))


def in_parallel(work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """`work` on each item. The caller takes part, so no visitor ever queues behind another's job."""
    if len(items) < 2:
        return [work(item) for item in items]
    waiting, results = deque(enumerate(items)), {}

    def drain() -> None:
        while True:
            try:
                place, item = waiting.popleft()
            except IndexError:
                return
            results[place] = work(item)

    with _BLAS_ON_ONE_THREAD:
        helpers = [_POOL.submit(drain) for _ in range(min(CORES, len(items)) - 1)]
        try:
            drain()
        finally:
            waiting.clear()
            for helper in helpers:
                if not helper.cancel():
                    helper.result()
    return [results[place] for place in range(len(items))]


def chunks(count: int, cost_of_one: float, budget: float) -> list[slice]:
    """Even slices of range(count), each within the budget if one item is. Never no slice at all."""
    parts = min(max(math.ceil(count * cost_of_one / budget), 1), max(count, 1))
    return [slice(count * part // parts, count * (part + 1) // parts) for part in range(parts)]
