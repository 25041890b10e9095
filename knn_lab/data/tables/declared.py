"""Files that declare their columns' types and parts: Weka's ARFF, and Orange's three header rows."""

import io
import re
from collections.abc import Iterator

from .columns import Heading
from .markup import NUMBER, TEXT
from .names import target_rank
from .phrases import quoted
from .rows import Row, cell_text

_ARFF_START = re.compile(r"(?:\s*+%.*+)*+\s*+@relation\s", re.IGNORECASE)
_ATTRIBUTE = r"""(?im)^( *@attribute +(?:'[^'\n]*'|"[^"\n]*"|\S+) +)"""

ORANGE_TYPES: dict[str, str | None] = {"c": NUMBER, "continuous": NUMBER, "d": TEXT, "discrete": TEXT}
ORANGE_TYPES |= {"s": TEXT, "string": TEXT, "text": TEXT, "t": None, "time": None}
ORANGE_ROLES = {"c": "target", "class": "target"}
ORANGE_ROLES |= dict.fromkeys(["i", "ignore", "m", "meta", "w", "weight"], "ignored")


def is_arff(text: str) -> bool:
    return bool(_ARFF_START.match(text))


def read_arff(text: str) -> tuple[list[Heading], Iterator[Row]]:
    import arff  # type: ignore[import-untyped]

    # The library takes no tabs, dates or ranges such as "integer [1,10]", and would cut 1.5 in an integer to 1.
    text = re.sub(_ATTRIBUTE + r"(integer|real|numeric)\b.*", r"\1numeric", text.replace("\t", " "))
    text = re.sub(_ATTRIBUTE + r"date\b.*", r"\1string", text)
    number, line = 0, ""

    def lines() -> Iterator[str]:
        nonlocal number, line
        for line in io.StringIO(text):
            number += 1
            yield line

    def fault() -> ValueError:
        return ValueError(
            f"Line {number} of this ARFF file cannot be read: {quoted(line.strip())}. Each column needs an "
            "@attribute line with its own name and a type, and each row after @data a value of each type."
        )

    def rows() -> Iterator[Row]:
        try:
            for values in file["data"]:
                yield number, ["" if value is None else cell_text(value) for value in values]
        except (arff.ArffException, ValueError) as error:
            raise fault() from error

    try:
        file = arff.load(lines(), return_type=arff.DENSE_GEN)
    except (arff.ArffException, ValueError) as error:
        raise fault() from error
    # Weka predicts the last attribute, but some files have their "class" first.
    target = max(reversed([name for name, _ in file["attributes"]]), key=target_rank)
    headings = [
        Heading(name, NUMBER if kind == "NUMERIC" else TEXT, "target" if name == target else None)
        for name, kind in file["attributes"]
    ]
    return headings, rows()


def orange_header(head: list[Row]) -> list[Heading] | None:
    """The headings, if lines 1 to 3 hold names, types and flags. Line 3 may be empty."""
    lines = dict(head)
    if 1 not in lines or 2 not in lines:
        return None
    names = lines[1]
    types, flags = ([cell.strip() for cell in lines.get(line, [])] + [""] * len(names) for line in (2, 3))
    types, flags = types[: len(names)], flags[: len(names)]
    # A discrete column may list its values in place of a type, and flags may include key=value.
    roles = [[word for word in cell.split() if "=" not in word] for cell in flags]
    if not all(kind in ORANGE_TYPES or not kind or " " in kind for kind in types):
        return None
    if all(roles) or not all(word in ORANGE_ROLES for words in roles for word in words):
        return None
    if "class" not in flags and not any(kind in ORANGE_TYPES for kind in types):
        return None
    return [
        Heading(name.strip(), ORANGE_TYPES.get(kind, TEXT) if kind else None, ORANGE_ROLES[words[0]] if words else None)
        for name, kind, words in zip(names, types, roles, strict=True)
    ]


def orange_rows(rows: Iterator[Row]) -> Iterator[Row]:
    for line, cells in rows:
        if line > 3:
            yield line, ["" if cell.strip() in ("?", "~") else cell for cell in cells]
