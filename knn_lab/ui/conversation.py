"""One connection of a canvas: each batch and each frame goes to the queue that suits its weight."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from time import thread_time
from typing import TypeVar

import msgspec
from starlette.websockets import WebSocketDisconnect

from knn_lab.ui import lanes
from knn_lab.ui.visits import Visit
from knn_lab.visitor.channel import LONGEST_PAUSE, Batch, encoded
from knn_lab.visitor.lab import Lab

T = TypeVar("T")

SLOW = 0.07  # seconds of the processor for a frame
SLOW_RUN = 2  # After this many slow frames in a row, a visitor is heavy until it has a quick one.
LAB_IS_BUSY = 0.01  # seconds before another try


class Conversation:
    """Its frames arrive in order or not at all, so each holds only what the last one lacked."""

    def __init__(self, visit: Visit, send: Callable[[str], Awaitable[None]]) -> None:
        self._visit, self._channel, self._send = visit, visit.channel, send
        self._sent: int | None = None
        self._slow_frames, self._was_large = 0, False
        self._is_slice_owed = False
        self._slicing: asyncio.Task[None] | None = None
        self._one_at_a_time = asyncio.Lock()

    async def answer(self, message: str | None = None) -> None:
        """Without a message, it sends what has changed by other means."""
        async with self._one_at_a_time:
            batch = None if message is None else msgspec.json.decode(message, type=Batch)
            if batch:
                self._sent = self._sent or batch.seen
            if self._sent is None:
                return
            if batch and batch.brings_data:
                await with_the_lab(self._visit.lab, lanes.heavy, partial(self._channel.receive, batch))
                batch = None
            frame = None
            if not self._was_large and self._slow_frames < SLOW_RUN:
                batch, frame = await with_the_lab(self._visit.lab, lanes.light, partial(self._as_far_as_light, batch))
            if frame := frame or await with_the_lab(self._visit.lab, lanes.heavy, partial(self._whole, batch)):
                await self._send(frame)
                if self._visit.on_frame:
                    self._visit.on_frame()
            if self._is_slice_owed and not self._slicing:
                self._slicing = asyncio.create_task(self._slice())

    def close(self) -> None:
        if self._slicing:
            self._slicing.cancel()

    def _as_far_as_light(self, batch: Batch | None) -> tuple[Batch | None, str | None]:
        """The batch if it is still to be applied, and the frame if it could be made. A gesture can add weight."""
        if self._channel.is_large:
            return batch, None
        if batch:
            self._channel.receive(batch)
        if self._channel.is_large or (self._channel.has_slice_due and lanes.is_quiet()):
            return None, None
        # A browser sends no edit until it has its answer. So a slice that would have to wait is sent later.
        self._is_slice_owed |= self._channel.has_slice_due
        return None, self._whole(None, may_work=False)

    def _whole(self, batch: Batch | None, may_work: bool = True) -> str | None:
        if batch:
            self._channel.receive(batch)
        started, is_slice = thread_time(), self._channel.has_slice_due
        if (frame := self._channel.frame(self._sent or 0, may_work)) is None:
            return None
        if not is_slice:
            self._slow_frames = self._slow_frames + 1 if thread_time() - started > SLOW else 0
        if self._is_slice_owed:
            frame["pause"] = LONGEST_PAUSE
        self._sent, self._was_large = frame["serial"], self._channel.is_large
        frame["is_host_behind"] = self._visit.is_sidebar_stale
        return encoded(frame)

    async def _slice(self) -> None:
        await with_the_lab(self._visit.lab, lanes.heavy, self._channel.work)
        self._is_slice_owed, self._slicing = False, None
        with suppress(WebSocketDisconnect, RuntimeError):  # Starlette's, for a socket that has closed meanwhile
            await self.answer()


async def with_the_lab(
    lab: Lab, lane: Callable[[Callable[[], list[T]]], Awaitable[list[T]]], work: Callable[[], T]
) -> T:
    """While the visitor's sidebar has the lab, the wait is here, where it holds up nobody else."""

    def if_free() -> list[T]:
        if not lab.lock.acquire(blocking=False):
            return []
        try:
            return [work()]
        finally:
            lab.lock.release()

    while not (results := await lane(if_free)):
        await asyncio.sleep(LAB_IS_BUSY)
    return results[0]
