"""What an export adds to a cell, and reading takes off again."""

import re

# Header tags, for a table that would otherwise be read back differently.
NUMBER, TEXT, NAME = "number", "text", "row names"
CLASSES, TEXT_CLASSES, REGRESSION = "classes", "text classes", "regression"
TARGET_TAGS = (CLASSES, TEXT_CLASSES, REGRESSION)

_TAGGED = re.compile(rf"(.*) \[({NUMBER}|{TEXT}|{NAME}|{CLASSES}|{TEXT_CLASSES}|{REGRESSION})\]", re.DOTALL)
# Apostrophes already there count too, so that taking one off always restores the text.
_FORMULA = re.compile(r"['\s]*[=+\-@＝＋－＠]")


def defuse(text: str) -> str:
    return "'" + text if _FORMULA.match(text) else text


def restore(text: str) -> str:
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text


def split_tag(name: str) -> tuple[str, str | None]:
    match = _TAGGED.fullmatch(name)
    return (match[1], match[2]) if match else (name, None)
