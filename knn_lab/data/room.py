"""Asking for memory before taking much of it. There is no bound unless a host sets `free`."""

import math
import threading
from collections.abc import Callable
from weakref import WeakKeyDictionary

SMALL = 5_000_000  # bytes that are never refused, so that a full server still serves a class's usual scenes

# The bytes that are free. It is told how many are wanted, so that it can tidy up before it says too few.
free: Callable[[float], float] = lambda wanted: math.inf  # noqa: E731

_lock = threading.RLock()
_promised: WeakKeyDictionary[object, float] = WeakKeyDictionary()


class NoRoom(Exception):
    """It is no ValueError, so that nothing takes it for a fault in the user's data."""

    def __init__(self) -> None:
        super().__init__(
            "The server is too short of memory for that just now, so nothing was changed. "
            "Try again in a few minutes, or with less data."
        )


def promised() -> float:
    with _lock:
        return sum(_promised.values())


def need(size: float) -> None:
    """Raises NoRoom unless this many bytes can be taken now."""
    if size > SMALL and (wanted := size + promised()) > free(wanted):
        raise NoRoom


def promise(owner: object, size: float) -> None:
    """As `need`, for memory that will be taken later. It counts as taken until `settle`, or the owner's end."""
    if size > SMALL:
        with _lock:
            need(size)
            _promised[owner] = _promised.get(owner, 0) + size


def settle(owner: object) -> None:
    # Most owners have no promise, and need not wait for the lock.
    if owner in _promised:
        with _lock:
            _promised.pop(owner, None)
