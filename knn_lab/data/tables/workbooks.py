"""Rows of text cells from an xlsx, xls or ods workbook, through calamine."""

import io
import re
import zipfile
from collections.abc import Iterator
from xml.etree import ElementTree

from knn_lab.data import pace, room

from .limits import MAX_BYTES, MAX_FILE_COLUMNS, MAX_ROWS, MAX_WORKSHEET_CELLS
from .phrases import listed, quoted
from .rows import Row, cell_text

ZIP_START, XLS_START = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
DAMAGED = "This file is a damaged workbook, or another kind of document or archive. Save the table as xlsx or CSV."
ODS_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
FILLED_CELL = re.compile(rb'<(?:\w+:)?c [^<>]*?\br="([A-Z]{1,3})(\d{1,9})"[^<>]*(?<!/)>')


def workbook_rows(content: bytes, worksheet: str | None) -> tuple[Iterator[Row], list[str]]:
    """The rows of the named or else the largest worksheet, and a note if there was a choice."""
    from python_calamine import CalamineError, CalamineWorkbook, PasswordError, SheetVisibleEnum

    if content.startswith(ZIP_START):
        _check_archive(content)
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
        last_row, last_column = sheet.end or (0, 0)
        _check_reach(last_row + 1, last_column + 1)
        room.need(40 * (last_row + 1) * (last_column + 1))
        values = sheet.to_python(skip_empty_area=False)
    except PasswordError as error:
        raise ValueError("This workbook has a password. Save it without one.") from error
    except CalamineError as error:
        raise ValueError(DAMAGED) from error
    rows = ((line, list(map(cell_text, row))) for line, row in enumerate(pace.through(values, "Reading the rows"), 1))
    notes = [f"Read {quoted(sheet.name)}, the largest worksheet."] if len(names) > 1 and not worksheet else []
    return (row for row in rows if any(map(str.strip, row[1]))), notes


def _check_archive(content: bytes) -> None:
    """Calamine sets aside memory for every cell up to the last, so the limits are checked before it starts."""
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            size = sum(member.file_size for member in archive.infolist())
            names = archive.namelist() if size <= MAX_BYTES else []
            room.need(6 * size if names else 0)  # Each cell's address is listed.
            reaches = [(_ods_reach if name == "content.xml" else _xlsx_reach)(archive.read(name)) for name in names]
    except room.NoRoom:
        raise
    except Exception as error:  # Each compression method has exceptions of its own.
        raise ValueError(DAMAGED) from error
    if size > MAX_BYTES:
        raise ValueError(f"This workbook unpacks to more than the limit of {MAX_BYTES // 2**20} MB.")
    for height, width in reaches:
        _check_reach(height, width)
        room.need(32 * height * width)


def _xlsx_reach(part: bytes) -> tuple[int, int]:
    """The last row and the last column that hold a value."""
    cells = FILLED_CELL.findall(part)
    if not cells:
        return 0, 0
    letters = max({column for column, _ in cells}, key=lambda column: (len(column), column))
    width = sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))
    return max(int(row) for _, row in cells), width


def _ods_reach(part: bytes) -> tuple[int, int]:
    """The same over all worksheets. Here a cell has no address, but says how often it repeats."""
    height = width = row = 0
    for _, element in ElementTree.iterparse(io.BytesIO(part)):
        if element.tag == ODS_TABLE + "table":
            row = 0
        elif element.tag == ODS_TABLE + "table-row":
            row += int(element.get(ODS_TABLE + "number-rows-repeated", 1))
            column = 0
            for cell in element:
                column += int(cell.get(ODS_TABLE + "number-columns-repeated", 1))
                if len(cell) or any("value" in name or "formula" in name for name in cell.attrib):
                    height, width = max(height, row), max(width, column)
            element.clear()
    return height, width


def _check_reach(height: int, width: int) -> None:
    if height * width > MAX_WORKSHEET_CELLS:
        raise ValueError(
            f"A worksheet reaches row {height:,} and column {width:,}. The limits are "
            f"{MAX_ROWS:,} rows, {MAX_FILE_COLUMNS:,} columns and {MAX_WORKSHEET_CELLS:,} cells. "
            "Delete any stray cells far from the table."
        )
