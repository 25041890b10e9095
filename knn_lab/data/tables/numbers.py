"""Numbers as people write them: 1.5, 1,5, 1 234,5, (1.5), $1.50, 15%."""

import math
import re
import unicodedata

import numpy as np
from numpy.typing import NDArray

BLANKS = {"", "na", "n/a", "nan", "null", "<na>"}
BLANKS |= {"#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!"}
# Among text these are values: "?" is a vote, "-" a class and "none" an answer.
NUMBER_BLANKS = BLANKS | {"?", "-", "--", "–", "—", ".", "none", "missing", "n.a."}

_AS_NAN = {form: "nan" for blank in NUMBER_BLANKS for form in (blank, blank.upper())}
_SYMBOLS = str.maketrans("−–’", "--'", "$€£¥%")
_FORMS = {
    mark: re.compile(
        rf"[+-]?(?=[{mark}]?\d)(?:\d*|[1-9]\d{{0,2}}(?:[{group} ']\d{{3}})+)(?:[{mark}]\d*)?(?:[eE][+-]?\d+)?"
    )
    for mark, group in (".,", ",.")
}
_MARKED_CELL = re.compile(r"(?<![^\0])[^\0.,]*+[.,][^\0]*")


def parse(cell: str, mark: str) -> float | None:
    """The cell's value with this decimal mark: NaN if it is missing, None if it is no such number."""
    cell = unicodedata.normalize("NFKC", cell).strip()
    if cell.lower() in NUMBER_BLANKS:
        return math.nan
    cell = cell.translate(_SYMBOLS).strip()
    if cell.startswith("(") and cell.endswith(")"):
        cell = "-" + cell[1:-1]
    elif cell.endswith("-"):
        cell = "-" + cell[:-1]
    if not _FORMS[mark].fullmatch(cell):
        return None
    group = "," if mark == "." else "."
    return float(cell.replace(group, "").replace(" ", "").replace("'", "").replace(mark, "."))


def parse_either(cell: str, mark: str = ".") -> float | None:
    value = parse(cell, mark)
    return parse(cell, "," if mark == "." else ".") if value is None else value


def is_number(cell: str) -> bool:
    value = parse_either(cell)
    return value is not None and not math.isnan(value)


def decimal_evidence(packed: str) -> tuple[str | None, str | None]:
    """The decimal mark that a column proves, or else a cell such as 1,234 that reads both ways."""
    unsure = None
    if "." in packed or "," in packed:
        for match in _MARKED_CELL.finditer(packed):
            point, comma = parse(match[0], "."), parse(match[0], ",")
            if (point is None) != (comma is None):
                return ("," if point is None else "."), None
            if unsure is None and point is not None and not math.isnan(point):
                unsure = match[0]
    return None, unsure


def parse_column(packed: str, mark: str) -> NDArray[np.float64]:
    """The values of NUL-separated cells: NaN where one is missing, infinity where it is no number."""
    # float() is many times quicker than parse(), and agrees with it where these signs are absent.
    if "_" not in packed and (mark == "." or "." not in packed):
        cells = packed.replace(mark, ".").split("\0")
        try:
            return np.fromiter(map(float, map(_AS_NAN.get, cells, cells)), np.float64, len(cells))
        except ValueError:
            pass
    cells = packed.split("\0")
    values = {cell: parse_either(cell, mark) for cell in set(cells)}
    return np.array([math.inf if values[cell] is None else values[cell] for cell in cells])
