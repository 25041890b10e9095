"""Bytes to text, and text to rows of cells."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice

from knn_lab.data import pace

from .limits import MAX_BYTES
from .numbers import is_number
from .phrases import with_hint

Row = tuple[int, list[str]]  # The line number, and the cells.

# The earlier wins a tie. Commas come last because they also occur inside numbers.
SEPARATORS = "\t;| ,"
LINE_END = re.compile(r"\r\n?|\n")
WEB_PAGE = re.compile(r"\s*<(!doctype html|html|head|body|table|\?xml)\b", re.IGNORECASE)


def decode(content: bytes, encoding: str | None) -> tuple[str, list[str]]:
    """The text, and a note if its encoding is a guess."""
    import chardet

    name = (
        encoding
        or chardet.detect(
            content, encoding_era=chardet.EncodingEra.MODERN_WEB, max_bytes=MAX_BYTES, prefer_superset=True
        )["encoding"]
    )
    if name is None:
        raise ValueError("This file is neither text nor a workbook. Save the table as CSV or xlsx.")
    try:
        text = content.decode(name)
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        message = f"Line {line} is not {name} text. Choose another encoding, or save the file as “CSV UTF-8”."
        raise with_hint(message, 'encoding="cp1252" or another name') from error
    except (LookupError, TypeError) as error:
        raise ValueError(f"There is no text encoding called {name!r}.") from error
    if encoding or text.isascii() or name.upper().startswith("UTF"):
        return text, []
    return text, [f"Read the text as {name}. If letters look wrong, choose another encoding."]


def text_rows(text: str) -> tuple[Iterator[Row], str]:
    """The rows of delimited text, and its separator."""
    if WEB_PAGE.match(text):
        raise ValueError(
            "This is a web page, not a table. Download the data itself, often behind a Raw or Download "
            "button, or copy the table from the page and paste it."
        )
    sample = list(islice(filter(str.strip, text[:500_000].splitlines()), 100))
    separator = max(SEPARATORS, key=lambda candidate: _even_rows(sample, candidate))
    return _split(_lines(text), separator), separator


def _lines(text: str) -> Iterator[str]:
    """With any kind of line end as "\\n". A block at a time, so that the whole text is not copied."""
    start = 0
    while start < len(text):
        pace.report("Reading the rows", start / len(text))
        end = found.end() if (found := LINE_END.search(text, start + 100_000)) else len(text)
        yield from io.StringIO(text[start:end], newline=None)
        start = end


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
        raise ValueError(f"Line {line} cannot be split into cells. Check that its quotation marks pair up.") from error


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


def cell_text(value: object) -> str:
    """A value from a file that stores numbers as such."""
    if not isinstance(value, float):
        return str(value).replace("\0", "")
    text = repr(value).removesuffix(".0")
    # A fourth decimal keeps a true number such as 1.234 from ever passing for 1234.
    return text + "0" if text[-4:-3] == "." and "e" not in text else text
