"""Bytes to rows of text cells, through the csv module or calamine."""

import csv
import io
import re
import zipfile
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice

from .limits import MAX_BYTES, MAX_COLUMNS, MAX_ROWS, MAX_WORKSHEET_CELLS
from .numbers import is_number
from .phrases import listed, quoted

Row = tuple[int, list[str]]  # The line number, and the cells.

# The earlier wins a tie. Commas come last because they also occur inside numbers.
SEPARATORS = "\t;| ,"
FILLED_CELL = re.compile(rb'<(?:\w+:)?c [^<>]*?\br="([A-Z]{1,3})(\d{1,9})"[^<>]*(?<!/)>')


def text_rows(content: bytes, encoding: str) -> tuple[Iterator[Row], str]:
    """The rows of a text file, and its separator."""
    try:
        text = content.decode(encoding).replace("\0", "").removeprefix("\ufeff")
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise ValueError(
            f"Line {line} is not {encoding} text. Save the file as “CSV UTF-8” or xlsx, "
            'or give its encoding, such as encoding="cp1252" (Windows-1252).'
        ) from error
    except (LookupError, TypeError) as error:
        raise ValueError(f"There is no text encoding called {encoding!r}.") from error
    sample = list(islice(filter(str.strip, text[:500_000].splitlines()), 100))
    separator = max(SEPARATORS, key=lambda candidate: _even_rows(sample, candidate))
    return _split(io.TextIOWrapper(io.BytesIO(text.encode()), "utf-8"), separator), separator


def _split(lines: Iterable[str], separator: str) -> Iterator[Row]:
    if separator == " ":
        lines = (line.replace("\t", " ") for line in lines)
    lines = (line.rstrip(" \n") + "\n" for line in lines)
    # Unless it is strict, the reader lets one unclosed quote swallow the rest of the file.
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    line = 1
    try:
        for cells in reader:
            if any(map(str.strip, cells)) and not (len(cells) == 1 and cells[0].startswith("```")):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise ValueError(
            f"Line {line} cannot be split into cells ({error}). Check that its quotation marks pair up."
        ) from error


def _even_rows(sample: list[str], separator: str) -> int:
    """How many lines this separator splits into the same number of cells, two or more."""
    widths: Counter[int] = Counter()
    try:
        for _, cells in _split(sample, separator):
            if separator != " " or all(is_number(cell) for cell in cells if re.search("[,;|]", cell)):
                widths[len(cells)] += 1
    except ValueError:
        pass  # The lines before it still count, and reading the whole file reports it.
    del widths[1]
    return max(widths.values(), default=0)


def workbook_rows(content: bytes, worksheet: str | None) -> tuple[Iterator[Row], list[str]]:
    """The rows of the named or else the largest worksheet, and a note if there was a choice."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    _check_workbook(content)
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        names = [sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
        if not names or worksheet not in [None, *book.sheet_names]:
            raise ValueError(f"There is no such worksheet. The workbook has {listed(book.sheet_names)}.")
        sheets = (
            book.get_sheet_by_name(name, load_merged_cells=False)
            for name in (names if worksheet is None else [worksheet])
        )
        sheet = max(sheets, key=lambda sheet: sheet.height * sheet.width)
        values = sheet.to_python(skip_empty_area=False)
    except CalamineError as error:
        raise ValueError(f"This workbook is damaged ({error}). Save it again as xlsx.") from error
    rows = ((line, list(map(_cell_text, row))) for line, row in enumerate(values, 1))
    notes = [f"Read {quoted(sheet.name)}, the largest worksheet."] if len(names) > 1 and not worksheet else []
    return (row for row in rows if any(map(str.strip, row[1]))), notes


def _check_workbook(content: bytes) -> None:
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            archive.getinfo("xl/workbook.xml")
            size = sum(member.file_size for member in archive.infolist())
            parts = [archive.read(name) for name in archive.namelist() if size <= MAX_BYTES]
    except Exception as error:  # Each compression method has exceptions of its own.
        raise ValueError("This file is a damaged workbook or another kind of zip. Save it as xlsx.") from error
    if size > MAX_BYTES:
        raise ValueError(f"This workbook unpacks to more than the limit of {MAX_BYTES // 2**20} MB.")
    for cells in filter(None, map(FILLED_CELL.findall, parts)):
        letters = max({column for column, _ in cells}, key=lambda column: (len(column), column))
        width = sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))
        height = max(int(row) for _, row in cells)
        if width * height > MAX_WORKSHEET_CELLS:
            raise ValueError(
                f"A worksheet reaches row {height:,} and column {letters.decode()}. The limits are "
                f"{MAX_ROWS:,} rows, {MAX_COLUMNS:,} columns and {MAX_WORKSHEET_CELLS:,} cells. "
                "Delete any stray cells far from the table."
            )


def _cell_text(value: object) -> str:
    if not isinstance(value, float):
        return str(value).replace("\0", "")
    text = repr(value).removesuffix(".0")
    # A fourth decimal keeps a true number such as 1.234 from ever passing for 1234.
    return text + "0" if text[-4:-3] == "." and "e" not in text else text
