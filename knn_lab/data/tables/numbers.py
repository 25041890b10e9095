"""Numbers as people write them: 1.5, 1,5, 1 234,5, (1.5), $1.50, 15%, 12 cm."""

import math
import re
import unicodedata
from collections import Counter

import numpy as np
from numpy.typing import NDArray

BLANKS = {"", "na", "n/a", "nan", "null", "<na>"}
# #N/A, #DIV/0! and #NAME?, in any of a spreadsheet's languages: #NV, #N/D, #WERT!, #¡VALOR!
_SPREADSHEET_ERROR = re.compile(r"#([¡¿]?[^\W\d][\w/.]*[!?]|[^\W\d]/[^\W\d]|NV|YOK)", re.IGNORECASE)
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
_EITHER_WAY = r"-?[1-9]\d{0,2}[.,]\d{3}(?![^\0])"
_EITHER_WAY_CELL = re.compile(rf"(?<![^\0]){_EITHER_WAY}")
_OTHER_MARKED_CELL = re.compile(rf"(?<![^\0])(?!{_EITHER_WAY})[^\0.,]*+[.,]\d[^\0]*")
_WITH_UNIT = re.compile(r"\s*[-+−]?[\d.,]*\d\s*((?:[^\W\d_]|[°/²³]){1,12}[23]?)\s*")


def is_blank(text: str) -> bool:
    return text.lower() in BLANKS or bool(_SPREADSHEET_ERROR.fullmatch(text))


def parse(cell: str, mark: str) -> float | None:
    """The cell's value with this decimal mark: NaN if it is missing, None if it is no such number."""
    cell = unicodedata.normalize("NFKC", cell).strip()
    if cell.lower() in NUMBER_BLANKS or is_blank(cell):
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
    if "." not in packed and "," not in packed:
        return None, None
    unsure = None
    for match in _OTHER_MARKED_CELL.finditer(packed):
        point, comma = parse(match[0], "."), parse(match[0], ",")
        if (point is None) != (comma is None):
            return ("," if point is None else "."), None
        if unsure is None and point is not None and not math.isnan(point):
            unsure = match[0]
    plain = _EITHER_WAY_CELL.search(packed)
    return None, plain[0] if plain else unsure


def shared_unit(packed: str) -> str:
    """The unit, such as cm, that follows the number in most of the first cells, or else ""."""
    cells = [cell for cell in packed[:2_000].split("\0") if cell.strip().lower() not in NUMBER_BLANKS]
    matches = filter(None, map(_WITH_UNIT.fullmatch, cells))
    units = Counter(match[1] for match in matches if not is_number(match[0]))
    return next((unit for unit, count in units.items() if count > len(cells) / 2), "")


def without_unit(packed: str, unit: str) -> str:
    """Any other unit stays, so that 2 m among centimetres is never read as 2."""
    if not unit:
        return packed
    return re.sub(rf"(?<=\d)\s*{re.escape(unit)}\s*(?![^\0])", "", packed)


def parse_typed(cell: str, mark: str | None) -> float:
    """A cell typed into a table that shows decimal points. `mark` is what the other typed cells prove."""
    value = parse_either(cell, mark or ".")
    if value is None or not math.isfinite(value):
        raise ValueError("is not a number")
    point, comma = parse(cell, "."), parse(cell, ",")
    in_doubt = ("," in cell and not mark) or ("." in cell and mark == ",")
    if in_doubt and point is not None and comma is not None:
        small, large = sorted([point, comma], key=abs)
        raise ValueError(f"could have a decimal mark or a thousands mark. Write {small:.4f} or {large:.0f}")
    return value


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
