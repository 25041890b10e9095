"""A file parsed once into named columns."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import TYPE_CHECKING

import numpy as np

from knn_lab.data import pace, room

from .columns import Column, Heading
from .declared import is_arff, orange_header, orange_rows, read_arff
from .layout import find_header, usual_width
from .limits import MAX_BYTES, MAX_FILE_COLUMNS, MAX_ROWS
from .markup import restore, split_tag
from .numbers import decimal_evidence, is_number, shared_unit, without_unit
from .phrases import counted, quoted
from .rows import Row, decode, text_rows
from .workbooks import XLS_START, ZIP_START, workbook_rows

if TYPE_CHECKING:
    import pandas as pd

TOTAL = re.compile(
    r"\s*((grand )?total(s|e|es)?|totaal|sum(me|ma|a)?|som(me|a)?|gesamt(summe)?|insgesamt|razem|итого|合計|合计"
    r"|average|mittelwert|durchschnitt|moyenne|promedio)\s*:?\s*",
    re.IGNORECASE,
)
TOO_WIDE = f"The table has more than the limit of {MAX_FILE_COLUMNS:,} columns."
NO_ROWS = "The table has a header but no rows of data."


@dataclass(frozen=True, eq=False)
class Sheet:
    columns: tuple[Column, ...] = field(repr=False)
    notes: tuple[str, ...]

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(column.name for column in self.columns)

    def understood(self) -> Iterator[Column]:
        """The columns, each once its cells have been read as numbers or as text. That is the slow part."""
        for column in pace.through(self.columns, "Reading the values"):
            column.distinct  # noqa: B018  It is kept, with all that it takes to find it.
            yield column

    def preview(self, rows: int) -> "pd.DataFrame":
        """The first rows, with each value written as it was read."""
        import pandas as pd

        return pd.DataFrame({column.name: column.as_read(max(rows, 0)) for column in self.understood()})


def read_sheet(
    content: bytes | str,
    *,
    header: bool | None = None,
    decimal: str | None = None,
    worksheet: str | None = None,
    encoding: str | None = None,
) -> Sheet:
    """Parse delimited text, ARFF or a workbook. An option left as None is worked out from the content."""
    if not isinstance(content, bytes | bytearray | str):
        raise ValueError(f"The content must be bytes or text, not {type(content).__name__}.")
    if len(content) > MAX_BYTES:
        raise ValueError(f"This file is larger than the limit of {MAX_BYTES // 2**20} MB.")
    if decimal not in (None, ".", ","):
        raise ValueError(f'decimal must be "." or ",", not {decimal!r}.')
    if header is not None and not isinstance(header, bool):
        raise ValueError(f"header must be True or False, not {header!r}.")

    room.need(4 * len(content))  # As text, on its way through the reader, and in columns.
    if isinstance(content, str):
        return _text_sheet(content, header, decimal, [])
    if content.startswith((ZIP_START, XLS_START)):
        rows, notes = workbook_rows(content, worksheet)
        return _rows_sheet(rows, "", header, decimal, notes)
    text, notes = decode(content, encoding)
    return _text_sheet(text, header, decimal, notes)


def _text_sheet(text: str, header: bool | None, decimal: str | None, notes: list[str]) -> Sheet:
    text = text.replace("\0", "").removeprefix("\ufeff")
    if is_arff(text):
        headings, rows = read_arff(text)
        return _sheet(headings, *_pack(rows, len(headings)), ".", notes)
    rows, separator = text_rows(text)
    return _rows_sheet(rows, separator, header, decimal, notes)


def _rows_sheet(
    rows: Iterator[Row], separator: str, header: bool | None, decimal: str | None, notes: list[str]
) -> Sheet:
    head = list(islice(rows, 100))
    if not head:
        raise ValueError("The file is empty.")
    for _, cells in head:
        if any(cells[MAX_FILE_COLUMNS:]):
            raise ValueError(TOO_WIDE)
        del cells[MAX_FILE_COLUMNS:]
    if header is not False and (headings := orange_header(head)):
        return _sheet(headings, *_pack(orange_rows(chain(head, rows)), len(headings)), decimal, notes)

    spaced = separator == " "
    place, start = find_header(head, spaced, header)
    if start == len(head):
        raise ValueError(NO_ROWS)
    names = [] if place is None else head[place][1]
    width = usual_width(head[start:])
    if spaced and len(names) == width - 1:
        names = ["", *names]  # R writes no name above its row names.
    skipped = [row for index, row in enumerate(head[:start]) if index != place]
    if header is None and not spaced:
        _check_header_width(head[start - 1 if place is None else place], head[start], place is None)
    if skipped:
        line, cells = skipped[0]
        notes.append(
            f"Skipped {counted(len(skipped), 'line')} above the data, "
            f"from line {line}: {quoted(' '.join(cells).strip())}."
        )
    if not names:
        notes.append("There is no header, so the columns are numbered.")

    packed, lines = _pack(chain(head[start:], rows), max(width, len(names)), spaced)
    last = [cells.rpartition("\0") for cells in packed]
    label = next((index for index, parts in enumerate(last) if parts[2].strip()), 0)
    above, _, word = last[label]
    # A class may be called "average" too, but then it recurs or comes last in its row.
    summary = TOTAL.fullmatch(word) and word not in above.split("\0") and label < len(packed) - 1
    if above and summary and not (names and split_tag(names[-1])[1]):
        notes.append(f"Left out line {lines.pop()}, a {quoted(word)} row.")
        packed = [parts[0] for parts in last]
    headings = [_heading(name) for name in names] + [Heading("")] * (len(packed) - len(names))
    return _sheet(headings, packed, lines, decimal, notes, doubt_points=separator != ",")


def _heading(written: str) -> Heading:
    name, tag = split_tag(restore(written.strip()))
    return Heading(name if tag else " ".join(unicodedata.normalize("NFC", name).split()), tag)


def _check_header_width(above: Row, first: Row, skipped: bool) -> None:
    """Unquoted decimal commas make every row longer than its header."""
    names = above[1]
    wordy = len(names) > 1 and all(names) and not any(map(is_number, names)) and above[0] == first[0] - 1
    if (wordy or not skipped) and any(first[1][len(names) :]):
        raise ValueError(
            f"Line {first[0]} has {len(first[1])} cells, but line {above[0]} names {len(names)} columns. "
            "Name every column, or put quotation marks around values that contain the separator."
        )


def _pack(rows: Iterator[Row], width: int, spaced: bool = False) -> tuple[list[str], list[int]]:
    """Each column's cells joined by NUL, and each row's line number."""
    if width > MAX_FILE_COLUMNS:
        raise ValueError(TOO_WIDE)
    lines: list[int] = []
    blocks: list[list[str]] = [[] for _ in range(width)]  # for each column
    # A block at a time, so that the whole table never exists as separate strings.
    while block := list(islice(rows, 50_000 // width)):
        flat: list[str] = []
        for line, cells in block:
            if len(cells) != width:
                # With spaces for separators, nothing shows which cell a short row lacks.
                if spaced or any(map(str.strip, cells[width:])):
                    raise ValueError(
                        f"Line {line} has {counted(len(cells), 'cell')}, but the table has {width}: "
                        f"{quoted(' '.join(cells))}. Write NA for a missing value, and put quotation "
                        "marks around a value that contains the separator."
                    )
                cells = cells[:width] + [""] * (width - len(cells))
            lines.append(line)
            flat += cells
        if len(lines) > MAX_ROWS:
            raise ValueError(f"The table has more than the limit of {MAX_ROWS:,} rows.")
        if len(lines) * width > MAX_BYTES:
            raise ValueError(f"With its short rows filled in, the table passes {MAX_BYTES // 2**20} MB.")
        for place, parts in enumerate(blocks):
            parts.append("\0".join(flat[place::width]))
    if not lines:
        raise ValueError(NO_ROWS)
    room.need(10 * len(lines) * width)  # for the values
    return ["\0".join(blocks.pop(0)) for _ in pace.through(range(width), "Gathering the columns")], lines


def _sheet(
    headings: list[Heading],
    packed: list[str],
    lines: list[int],
    decimal: str | None,
    notes: list[str],
    doubt_points: bool = False,
) -> Sheet:
    """Give each column a name of its own, its unit and its decimal mark."""
    units = list(map(shared_unit, packed))
    plain = map(without_unit, pace.through(packed, "Looking for decimal marks"), units)
    evidence = [(None, None) if decimal else decimal_evidence(cells) for cells in plain]
    marks = {mark for mark, _ in evidence if mark}
    shared = decimal or (marks.pop() if len(marks) == 1 else None)
    line_numbers = np.array(lines)
    columns: dict[str, Column] = {}
    for place, ((given, tag, role), cells, unit) in enumerate(zip(headings, packed, units, strict=True)):
        if not given and not cells.strip("\0 "):
            continue
        name = base = given or f"column {place + 1}"
        copy = 1
        while name in columns:
            copy += 1
            name = f"{base} ({copy})"
        mark, unsure = evidence[place]
        if unsure and shared and shared not in unsure:
            notes.append(f"In {quoted(name)}, {quoted(unsure)} is read as a number in the thousands.")
        elif unsure and not shared and "." in unsure and doubt_points:
            notes.append(
                f"The point in numbers such as {quoted(unsure)} is read as a decimal point. "
                "If it marks thousands, choose the comma as the decimal mark."
            )
            doubt_points = False  # Once is enough.
        doubt = unsure if unsure and "," in unsure and not shared else None
        columns[name] = Column(name, bool(given), tag, role, cells, line_numbers, mark or shared or ".", unit, doubt)
    if len(columns) < 2:
        raise ValueError(
            "The table has only one column, and needs a feature and a target. "
            "Separate them with commas, semicolons, tabs or spaces."
        )
    return Sheet(tuple(columns.values()), tuple(notes))
