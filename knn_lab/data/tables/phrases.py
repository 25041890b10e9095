"""Pieces of notes and messages, kept short whatever the file holds."""

from collections.abc import Sequence


def quoted(text: object) -> str:
    text = str(text)
    return f"“{text if len(text) <= 40 else text[:40] + '…'}”"


def listed(texts: Sequence[object]) -> str:
    shown = ", ".join(map(quoted, texts[:8]))
    return shown if len(texts) <= 8 else f"{shown} and {len(texts) - 8:,} more"


def with_hint(message: str, option: str) -> ValueError:
    """The page shows only the message. A traceback adds the keyword that a programmer needs."""
    error = ValueError(message)
    error.add_note(f"In Python, pass {option}.")
    return error


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
