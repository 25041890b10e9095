"""One column of a sheet, as numbers or as categories."""

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .markup import NAME, TEXT, TEXT_CLASSES, restore
from .numbers import is_blank, parse_column, without_unit
from .phrases import listed, quoted, with_hint


class Heading(NamedTuple):
    name: str
    tag: str | None = None
    role: str | None = None  # "target" or "ignored", where the file says so.


@dataclass(frozen=True)
class Categories:
    values: list[str]
    codes: NDArray[np.intp]  # Each row's place in `values`, or -1 where it is missing.
    notes: list[str]


@dataclass(frozen=True, eq=False)
class Column:
    """Each view of the cells is worked out when first asked for, and kept."""

    name: str
    named: bool
    tag: str | None
    role: str | None
    packed: str = field(repr=False)  # Cells joined by NUL: a tenth of the memory of a list.
    lines: NDArray[np.intp] = field(repr=False)
    decimal: str
    unit: str
    unsure: str | None  # A cell such as 1,234, when nothing shows what its comma means.

    def cells(self, rows: int | None = None) -> list[str]:
        return self.packed.split("\0", -1 if rows is None else rows)[:rows]

    @cached_property
    def numbers(self) -> NDArray[np.float64]:
        return parse_column(without_unit(self.packed, self.unit), self.decimal)

    @cached_property
    def kind(self) -> str:
        """One of "number", "text", "bits" and "empty"."""
        if self.tag in (TEXT, TEXT_CLASSES, NAME):
            return "text"
        if not self.tag and re.match(r"[\0\s]*+[01]{2}", self.packed) and self._holds_bits():
            return "bits"
        good, bad = np.isfinite(self.numbers).sum(), np.isinf(self.numbers).sum()
        if not good and not bad:
            return "empty"
        # A few words among numbers are slips to report, not a reason to call the column text.
        return "number" if bad <= good / 9 or (bad == 1 and good > 1) else "text"

    def _holds_bits(self) -> bool:
        if re.search("[2-9.]", self.packed):
            return False
        values = self.categories.values
        if len(set(map(len, values))) > 1 or any(value.strip("01") for value in values):
            return False
        # 10 and 110 are more likely numbers.
        return any(value[0] == "0" for value in values) or (len(values[0]) > 3 and len(values) > 1)

    @cached_property
    def missing(self) -> NDArray[np.bool_]:
        return np.isnan(self.numbers) if self.kind in ("number", "empty") else self.categories.codes < 0

    @cached_property
    def distinct(self) -> int:
        if self.kind in ("number", "empty"):
            return len(np.unique(self.numbers[~self.missing]))
        return len(self.categories.values)

    @cached_property
    def whole(self) -> bool:
        if self.kind != "number":
            return False
        values = self.numbers[np.isfinite(self.numbers)]
        return bool((values == np.round(values)).all() and (abs(values) < 2**53).all())

    @cached_property
    def categories(self) -> Categories:
        cells = self.cells()
        counts = Counter(cells)
        exact = self.tag in (TEXT, TEXT_CLASSES, NAME)
        spelling: dict[str, str] = {}
        spellings: dict[str, list[str]] = {}
        for cell, _ in counts.most_common():
            text = restore(cell if exact else unicodedata.normalize("NFC", cell.strip()))
            if not text or (not exact and is_blank(text)):
                continue
            alike = spellings.setdefault(text if exact else _folded(text), [])
            if text not in alike:
                alike.append(text)
            spelling[cell] = alike[0]
        values = sorted(set(spelling.values()))
        places = {value: place for place, value in enumerate(values)}
        code = {cell: places[spelling[cell]] if cell in spelling else -1 for cell in counts}
        notes = [
            f"In {quoted(self.name)}, {listed(alike[1:])} counts as {quoted(alike[0])}."
            for alike in spellings.values()
            if len(alike) > 1
        ]
        return Categories(values, np.fromiter(map(code.__getitem__, cells), np.intp, len(cells)), notes)

    def checked_numbers(self) -> NDArray[np.float64]:
        """The numbers, unless a cell is unreadable or ambiguous."""
        bad = np.flatnonzero(np.isinf(self.numbers))
        if len(bad):
            raise ValueError(
                f"{self._cite(bad[0])} is not a finite number. Correct it, empty the cell, or use other columns."
            )
        if self.unsure:
            row = without_unit(self.packed, self.unit).split("\0").index(self.unsure)
            raise with_hint(
                f"{self._cite(row)} could have a decimal comma or a thousands comma. Choose the decimal mark, "
                f"or write such numbers as {self.unsure.replace(',', '.')} or {self.unsure.replace(',', '')}.",
                'decimal="," or decimal="."',
            )
        return self.numbers

    def as_read(self, rows: int) -> list[str]:
        """The first values: empty if missing, and as written if they could not be read."""
        if self.kind not in ("number", "empty"):
            values = [*self.categories.values, ""]
            return [values[code] for code in self.categories.codes[:rows]]
        shown = []
        for cell, number in zip(self.cells(rows), self.numbers[:rows].tolist(), strict=True):
            if np.isinf(number) or (self.unsure and "," in cell):
                shown.append(cell)
            else:
                shown.append("" if np.isnan(number) else repr(number).removesuffix(".0"))
        return shown

    def _cite(self, row: int) -> str:
        return f"Line {self.lines[row]}: {quoted(self.cells()[row])} in the column {quoted(self.name)}"


def _folded(text: str) -> str:
    """The same for "Yes", "yes" and "yes."."""
    key = unicodedata.normalize("NFKC", text).casefold().removesuffix(".")
    # Case is all that tells apart the letters a and A, or the genotypes AA, Aa and aa.
    return text if len(set(key)) < 2 else key
