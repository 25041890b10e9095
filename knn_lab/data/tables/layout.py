"""Where the table starts among its first rows, and whether it has a header."""

import math
from collections import Counter
from statistics import median_high

from .markup import TARGET_TAGS, split_tag
from .names import target_rank
from .numbers import is_number, parse_either
from .rows import Row

MAX_TITLE_ROWS = 30


def usual_width(rows: list[Row]) -> int:
    return Counter(len(cells) for _, cells in reversed(rows)).most_common(1)[0][0]


def find_header(head: list[Row], spaced: bool, header: bool | None) -> tuple[int | None, int]:
    """The places in `head` of the header, if there is one, and of the first row of data."""
    if header is not False and split_tag(head[0][1][-1])[1] in TARGET_TAGS:
        return 0, 1
    rows = [cells for _, cells in head]
    later = rows[len(rows) // 2 :][-12:]
    width, usual = usual_width(head), median_high(map(_filled, later))
    numeric = [place for place in range(width) if _mostly_numbers(_column(later, place))]

    def wordy(index: int) -> bool:
        if not numeric:
            return _recurring(rows, index) == 0
        cells = [rows[index][place] for place in numeric if place < len(rows[index])]
        return not any(map(is_number, cells)) and any(parse_either(cell) is None for cell in cells)

    def fits(index: int) -> bool:
        if spaced:  # A title splits into words, so only its length gives it away.
            return len(rows[index]) == width or (len(rows[index]) == width - 1 > 1 and wordy(index))
        return _filled(rows[index]) > max(1, usual / 2) or (len(rows[index]) == width == 2 and wordy(index))

    top = range(min(MAX_TITLE_ROWS, len(rows)))
    start = next(filter(fits, top), 0)
    # Details such as "Rows,150" can be nearly as wide as a narrow table. A full row of names follows them.
    for index in top[start + 1 :]:
        narrower = all(_filled(cells) < usual for cells in rows[start:index])
        after_gap = numeric and head[index][0] > head[index - 1][0] + 1 and rows[index] != rows[start]
        if (narrower or after_gap) and _filled(rows[index]) >= usual and fits(index) and wordy(index):
            start = index
            break

    if header is False:
        return None, start
    if numeric and wordy(start):
        # Group names above and units below are less varied than the names themselves.
        end = next((index for index in range(start, len(rows)) if not wordy(index)), len(rows))
        end = min(end, start + 3)
        return max(range(start, end), key=lambda index: (fits(index), len(set(rows[index]) - {""}))), end
    if header or _names_columns(rows, start, numeric):
        return start, start + 1
    return None, start


def _names_columns(rows: list[list[str]], index: int, numeric: list[int]) -> bool:
    """Whether a row is a header although it does not simply put words above numbers."""
    row = rows[index]
    for place, cell in enumerate(row):
        if target_rank(cell) and cell not in _column(rows[index + 1 :], place):
            return True
    if not numeric:
        return _recurring(rows, index) < _filled(row) / 2
    values = [parse_either(row[place]) for place in numeric if place < len(row)]
    numbers = [value for value in values if value is not None and not math.isnan(value)]
    if None in values:
        return all(number.is_integer() for number in numbers)
    # Columns numbered from 0, as pandas writes them, or named after years.
    counts_up = len(numbers) > 2 and numbers == [numbers[0] + step for step in range(len(numbers))]
    return counts_up and (numbers[0] == 0 or 1900 < numbers[0] < 2100) and _recurring(rows, index) == 0


def _column(rows: list[list[str]], place: int) -> list[str]:
    return [cells[place] for cells in rows if place < len(cells)]


def _filled(cells: list[str]) -> int:
    return sum(map(bool, map(str.strip, cells)))


def _mostly_numbers(cells: list[str]) -> bool:
    values = list(map(parse_either, cells))
    return sum(value is not None and not math.isnan(value) for value in values) > values.count(None)


def _recurring(rows: list[list[str]], index: int) -> int:
    """How many of a row's cells turn up again lower in their column."""
    below = rows[index + 1 :]
    return sum(cell in _column(below, place) for place, cell in enumerate(rows[index]) if cell)
