"""One connection of a canvas: each batch and each frame goes to the queue that suits its weight."""

import asyncio
import math
from collections.abc import Awaitable, Callable
from functools import partial
from time import thread_time
from typing import Any, TypeVar

import msgspec
import numpy as np

from knn_lab.core import clock
from knn_lab.ui import lanes
from knn_lab.ui.visits import Visit
from knn_lab.visitor.channel import Batch

T = TypeVar("T")

# In seconds.
SLOW = 0.045  # of the processor. After such a frame, the visitor's next is heavy too.
SHORT_SLICE = 0.025
LAB_IS_BUSY = 0.01  # before another try


class Conversation:
    """Its frames arrive in order or not at all, so each holds only what the last one lacked."""

    def __init__(self, visit: Visit, send: Callable[[str], Awaitable[None]]) -> None:
        self._visit, self._channel, self._send = visit, visit.channel, send
        self._sent: int | None = None
        self._was_heavy = self._was_slice = False
        self._one_at_a_time = asyncio.Lock()

    async def answer(self, message: str | None = None) -> None:
        """Without a message, it sends what the sidebar has changed."""
        async with self._one_at_a_time:
            batch = None if message is None else msgspec.json.decode(message, type=Batch)
            if batch:
                self._sent = self._sent or batch.seen
            if self._sent is None:
                return
            if batch and batch.brings_data:
                await self._run(lanes.heavy, partial(self._channel.receive, batch))
                batch = None
            frame = None
            if not self._was_heavy:
                batch, frame = await self._run(lanes.light, partial(self._as_far_as_light, batch))
            if frame := frame or await self._run(lanes.heavy, partial(self._whole, batch)):
                await self._send(frame)

    def _as_far_as_light(self, batch: Batch | None) -> tuple[Batch | None, str | None]:
        """The batch if it is still to be applied, and the frame if it could be made. A gesture can add weight."""
        if self._channel.is_large:
            return batch, None
        if batch:
            self._channel.receive(batch)
        if self._channel.is_large or (self._channel.has_slice_due and self._was_slice):
            return None, None
        # A browser sends no edit while it waits for a slice. So a small scene's first is short, and is done here.
        with clock.deadline(SHORT_SLICE if self._channel.has_slice_due else math.inf):
            return None, self._whole(None)

    def _whole(self, batch: Batch | None) -> str | None:
        if batch:
            self._channel.receive(batch)
        started, self._was_slice = thread_time(), self._channel.has_slice_due
        if (frame := self._channel.frame(self._sent or 0)) is None:
            return None
        if not self._was_slice:
            self._was_heavy = thread_time() - started > SLOW or self._channel.is_large
        self._sent, frame["is_host_behind"] = frame["serial"], self._visit.is_sidebar_stale
        return msgspec.json.encode(frame, enc_hook=_plain).decode()

    async def _run(self, lane: Callable[[Callable[[], list[T]]], Awaitable[list[T]]], work: Callable[[], T]) -> T:
        """While the visitor's sidebar has the lab, the wait is here, where it holds up nobody else."""
        lock = self._visit.lab.lock

        def if_free() -> list[T]:
            if not lock.acquire(blocking=False):
                return []
            try:
                return [work()]
            finally:
                lock.release()

        while not (results := await lane(if_free)):
            await asyncio.sleep(LAB_IS_BUSY)
        return results[0]


def _plain(value: Any) -> Any:
    """Html and NumPy's numbers, as the types that they stand for."""
    return value.item() if isinstance(value, np.generic) else "".join(value)
