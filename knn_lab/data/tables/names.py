"""What a column's name says about its part."""

import re

CLASS_WORDS = {"class", "classes", "label", "labels", "species", "diagnosis", "variety", "digit"}
# An earlier group outranks a later one.
TARGET_WORDS = (
    {"target", "class", "classes", "label", "labels"},
    CLASS_WORDS | {"outcome", "response", "survived", "churn", "quality"},
)
# Within a longer name, as in diagnosis_result or nut_label.
TARGET_HINTS = CLASS_WORDS | {"target", "outcome", "result"}
CODE_WORDS = {"name", "code", "id", "num", "number", "encoded"}
AMOUNT_WORDS = {"value", "price", "cost", "amount", "salary", "income"}
NAME_WORDS = {"name", "title", "surname"}
ID_WORDS = {"id", "uuid"}
COUNTER_WORDS = {"", "index", "idx", "row", "rownames", "no", "nr", "number", "name", "key"}
DATE_WORDS = {"date", "timestamp"}


def words(name: str) -> list[str]:
    """PassengerId, passenger_id and PASSENGER ID all give ["passenger", "id"]."""
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold()) or [""]


def target_rank(name: str) -> int:
    """How surely the name is a target's, from 0 (not at all) up."""
    parts = set(words(name))
    if parts <= TARGET_WORDS[0] | {"name"} and parts != {"name"}:
        return 2
    return int(parts <= TARGET_WORDS[1] | {"target", "name", "id"} and bool(parts & TARGET_WORDS[1]))
