"""Sharing one server: unfinished work steps back while other visitors are busy."""

import threading
from time import monotonic

RECENT = 2.5  # seconds
MOST_PATIENT = 12

_lock = threading.Lock()
_last_seen: dict[str, float] = {}


def pause_after(session: str, seconds: float) -> float:
    """How long a visitor who has just had the server for this long should wait before asking for more work."""
    now = monotonic()
    with _lock:
        _last_seen[session] = now
        for idle in [name for name, when in _last_seen.items() if when < now - RECENT]:
            del _last_seen[idle]
        return seconds * min(len(_last_seen) - 1, MOST_PATIENT)
