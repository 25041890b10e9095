"""The server's memory budget, and giving memory back to the system."""

import ctypes
import gc
import os
import platform
from time import monotonic

import psutil
from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from knn_lab.data import room

SETTING = "KNN_LAB_MEMORY_MB"
DEFAULT_MB, LEAST_MB = 4_000, 500
HEAVY_SHARE = 0.8  # Heavy requests stop here. The rest is for drawing, for light visitors and for files on their way.
TIDY_EVERY = 2.0  # seconds, at most, so that a run of refusals cannot keep the server tidying

# Other allocators give freed memory back by themselves.
_GLIBC = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None
_M_ARENA_MAX = -8
_PROCESS = psutil.Process()
_tidied = -TIDY_EVERY


def _budget() -> int:
    text = os.environ.get(SETTING) or str(DEFAULT_MB)
    if not text.isdecimal() or int(text) < LEAST_MB:
        raise SystemExit(f"{SETTING} must be a whole number of megabytes, {LEAST_MB} or more, not {text!r}.")
    return int(text) * 10**6


BUDGET = _budget()  # bytes


def used() -> int:
    return _PROCESS.memory_info().rss


def enforce() -> None:
    room.free = _free
    if _GLIBC:  # With an arena for each thread, what one had freed could be neither used by others nor given back.
        _GLIBC.mallopt(_M_ARENA_MAX, 1)


def _free(wanted: float) -> float:
    global _tidied
    limit = HEAVY_SHARE * BUDGET
    if used() + wanted > limit:
        trim()
    if used() + wanted > limit and monotonic() - _tidied > TIDY_EVERY:
        _tidied = monotonic()
        give_back()
    return limit - used()


def trim() -> None:
    if _GLIBC:
        _GLIBC.malloc_trim(0)


def give_back() -> None:
    gc.collect()
    trim()


def has_room_to_receive(size: int) -> bool:
    """Streamlit holds an upload twice while it arrives."""
    return size <= room.SMALL or used() + room.promised() + 2 * size <= BUDGET


class UploadGate:
    """Turns an upload away before it is in memory, if even that would pass the budget."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        self._arriving = 0  # bytes

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        length = Headers(scope=scope).get("content-length", "") if scope.get("method") == "PUT" else ""
        size = int(length) if length.isdecimal() else 0
        if size > room.SMALL and not has_room_to_receive(self._arriving + size):
            # A browser that is still sending would show a broken connection in place of the answer.
            while (await receive()).get("more_body"):
                pass
            await PlainTextResponse(str(room.NoRoom()), 503)(scope, receive, send)
            return
        self._arriving += size
        try:
            await self._app(scope, receive, send)
        finally:
            self._arriving -= size
