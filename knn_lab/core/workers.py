"""Spreading array work over the cores. NumPy and SciPy let go of the interpreter lock."""

import math
import os
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

CORES = min(os.cpu_count() or 1, 8)


def in_parallel(work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """`work` on each item. Every call has its own threads, so no visitor queues behind another."""
    if len(items) < 2 or threading.current_thread().name.startswith(__name__):
        return [work(item) for item in items]
    with ThreadPoolExecutor(min(CORES, len(items)), thread_name_prefix=__name__) as pool:
        return list(pool.map(work, items))


def chunks(count: int, cost_of_one: float, budget: float) -> list[slice]:
    """Even slices of range(count), each within the budget if one item is. Never no slice at all."""
    parts = min(max(math.ceil(count * cost_of_one / budget), 1), max(count, 1))
    return [slice(count * part // parts, count * (part + 1) // parts) for part in range(parts)]
