"""Long loops say how far they are. A host that listens can show it, and can let other visitors go first."""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

T = TypeVar("T")
Listener = Callable[[str, float], None]  # what is being done, and the share of that which is done

_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


@contextmanager
def listening(listener: Listener) -> Iterator[None]:
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def report(stage: str, share: float) -> None:
    if listener := _listener.get():
        listener(stage, share)


def through(items: Collection[T], stage: str) -> Iterator[T]:
    """The items, with a report before each."""
    for done, item in enumerate(items):
        report(stage, done / len(items))
        yield item
