"""Turning what a caller passes into the arrays that the steps need, or saying why it cannot be done.

Some messages end in scikit-learn's wording, which its checks look for.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property
from numbers import Number
from typing import Any

import numpy as np

from knn_lab.core.arrays import Array

LARGEST = 1e100  # Squares of values within these bounds neither overflow nor vanish.
SMALLEST_RANGE = 1e-100
UNSEEN = -1  # the code of a query's category that the data lacks


class WrongType(ValueError, TypeError):
    """The lab promises a ValueError for bad input, and scikit-learn expects a TypeError for this kind."""


class Features:
    """How the training table was read, so that queries are read the same way."""

    def __init__(self, X: Any, allow_text: bool) -> None:
        self.allow_text = allow_text
        self.names = column_names(X)
        table = _as_table(X, "X")
        if allow_text and _is_list_of_strings(table):
            table = _characters(table, "X")
        elif table.ndim == 1:
            table = table[:, None]
        if table.size == 0:
            lacking = "feature" if len(table) else "row"
            raise ValueError(
                f"X is empty: it has 0 {lacking}(s) (shape={table.shape}) while a minimum of 1 is required."
            )
        self.width = table.shape[1]
        self.codes: list[dict[str, int]] = []
        if allow_text and table.dtype.kind in "OSUT":
            self.codes = [{word: code for code, word in enumerate(set(_words(c)))} for c in table.T]
        self.points = self._numbers(table, "X")
        if np.abs(self.points[-1]).max() < SMALLEST_RANGE and 0 < np.abs(self.points).max() < SMALLEST_RANGE:
            raise ValueError(f"All of X is below {SMALLEST_RANGE:g} in size. Use a smaller unit.")

    def read(self, Q: Any) -> Array:
        """Queries as (count, width) numbers."""
        return self._numbers(self.arranged(Q), "The query")

    def arranged(self, Q: Any) -> Array:
        """Queries as (count, width) values of any type, in the data's order of columns."""
        table = _as_table(Q, "The query")
        names = self._feature_names_of(Q)
        if names and self.names and names != self.names:
            table = table[..., self._places_among(names)]
        if self.allow_text and _is_list_of_strings(table) and max(map(len, table)) > 1 and self._rows_spell_strings:
            table = _characters(table, "The query")
        elif table.ndim == 1:
            table = table.reshape(-1, self.width) if self.width == 1 or not table.size else table[None]
        if table.shape[1] != self.width:
            raise ValueError(
                f"The query has {table.shape[1]} features, but the data has {self.width}. "
                f"(X has {table.shape[1]} features, but KNN is expecting {self.width} features as input.)"
            )
        return table

    def _feature_names_of(self, Q: Any) -> list[Any]:
        """A Series is one row, named by its index, unless the data was a single column."""
        if _is_series(Q):
            index = list(getattr(Q, "index", []))
            if len(self.names) > 1 or index == self.names:
                return index
        return column_names(Q)

    def _places_among(self, names: list[Any]) -> list[int]:
        """Where each of the data's columns is among the query's."""
        given, wanted = Counter(names), Counter(self.names)
        differences = []
        if lacking := wanted - given:
            differences.append(f"lacks {_listed(lacking)}")
        if extra := given - wanted:
            differences.append(f"has {_listed(extra)} in addition")
        if differences:
            raise ValueError(
                f"The query's columns are not the data's: it {' and '.join(differences)}. "
                "To match them by position, pass an array."
            )
        if repeated := [name for name, count in given.items() if count > 1]:
            raise ValueError(f"The query's columns are in another order, and several are called {_listed(repeated)}.")
        places = {name: place for place, name in enumerate(names)}
        return [places[name] for name in self.names]

    @cached_property
    def _rows_spell_strings(self) -> bool:
        """If every value in the data is one character, "1011" is a whole query. Otherwise it is one value."""
        if self.width == 1:
            return False
        if self.codes:
            return all(len(word) == 1 for codes in self.codes for word in codes)
        return bool(np.isin(self.points, range(10)).all())

    def _numbers(self, table: Array, name: str) -> Array:
        columns = self.names if len(self.names) == self.width else range(self.width)
        if not self.codes:
            if not self.allow_text and table.size and all(map(_is_word, table[0])):
                raise ValueError(f'{name} has only text in row 0. Categories and strings need metric="hamming".')
            return as_numbers(table, name, columns)
        if table.dtype.kind in "Of":
            for place, value in np.ndenumerate(table):
                if _is_missing(value):
                    raise _bad_value(name, value, place, columns)
        coded = zip(self.codes, table.T, strict=True)
        return np.array([[codes.get(w, UNSEEN) for w in _words(c)] for codes, c in coded], float).T


def _is_series(values: Any) -> bool:
    return hasattr(values, "to_frame") and hasattr(values, "name")


def column_names(values: Any) -> list[Any]:
    """Empty for lists and arrays, which are matched by position."""
    if _is_series(values):
        return [] if values.name is None else [values.name]
    return list(getattr(values, "columns", []))


def _listed(names: Iterable[Any], most: int = 8) -> str:
    quoted = [repr(name) for name in names]
    if len(quoted) > most:
        return f"{', '.join(quoted[:most])} and {len(quoted) - most:,} more"
    return ", ".join(quoted)


def _as_table(values: Any, name: str) -> Array:
    """One or two dimensions, of any type."""
    _check_dense(values, name)
    try:
        table = np.atleast_1d(np.asarray(values))
        if table.dtype.kind == "U" and not isinstance(values, np.ndarray):
            table = np.atleast_1d(np.asarray(values, dtype=object))  # Numbers among text stay numbers.
    except ValueError:
        raise ValueError(f"{name} has rows of different lengths.") from None
    if table.ndim > 2:
        raise ValueError(f"{name} has {table.ndim} dimensions; it needs rows and columns only.")
    return table


def _check_dense(values: Any, name: str) -> None:
    """np.asarray would wrap a sparse matrix as one object, and lay bare what a mask hides."""
    if hasattr(values, "toarray"):
        raise ValueError(f"{name} is a sparse matrix. Make it dense with .toarray().")
    if type(values) is not np.ndarray and isinstance(values, np.ma.MaskedArray) and np.ma.is_masked(values):
        row = np.argwhere(np.atleast_1d(values.mask))[0, 0]
        raise ValueError(f"{name} has a masked value in row {row}.")


def _is_list_of_strings(table: Array) -> bool:
    return table.ndim == 1 and table.size > 0 and all(isinstance(value, str) for value in table)


def _characters(strings: Array, name: str) -> Array:
    """A row for each string, and a column for each position."""
    lengths = sorted({len(string) for string in strings})
    if len(lengths) > 1:
        raise ValueError(f"{name} has strings of lengths {lengths[0]} and {lengths[-1]}.")
    return np.array([list(string) for string in strings])


def _words(column: Array) -> list[str]:
    """Categories as text, with 1, 1.0, True and "1" the same."""
    return [f"{v:.17g}" if isinstance(v, int | float) else str(v) for v in column.tolist()]


def _is_missing(value: Any) -> bool:
    """pandas' markers are known by their text, so that pandas need not be imported."""
    return value is None or (not isinstance(value, str) and str(value) in ("nan", "<NA>", "NaT"))


def _is_word(value: Any) -> bool:
    return isinstance(value, str) and not _is_usable_number(value)


def _is_usable_number(value: Any) -> bool:
    try:
        return abs(float(value)) <= LARGEST
    except (TypeError, ValueError, OverflowError):
        return False


def as_numbers(values: Any, name: str, columns: Sequence[Any] = ()) -> Array:
    """Finite floats. Small integer types would wrap around when subtracted. `columns` are named in messages."""
    given = np.asarray(values)
    if given.dtype.kind in "cmMV":
        cause = " Complex data not supported." if given.dtype.kind == "c" else ""
        raise ValueError(f"{name} must hold plain numbers, not {given.dtype}.{cause}")
    try:
        numbers = np.asarray(given, dtype=float, order="C")
    except (TypeError, ValueError, OverflowError):
        place, value = next(cell for cell in np.ndenumerate(np.atleast_1d(given)) if not _is_usable_number(cell[1]))
        raise _bad_value(name, value, place, columns) from None
    flat = numbers.ravel()
    is_modest = np.einsum("i,i", flat, flat) <= LARGEST**2  # One pass clears nearly every table.
    if not is_modest and not -LARGEST <= flat.min() <= flat.max() <= LARGEST:
        place = tuple(np.argwhere(~(np.abs(np.atleast_1d(numbers)) <= LARGEST))[0])
        raise _bad_value(name, np.atleast_1d(numbers)[place], place, columns)
    return numbers


def _bad_value(name: str, value: Any, place: tuple[int, ...], columns: Sequence[Any]) -> ValueError:
    where = f"row {place[0]}, column {columns[place[1]]!r}" if columns else f"row {place[0]}"
    if _is_missing(value):
        return ValueError(f"{name} has a missing value in {where}. NaN, None and NA cannot be used.")
    if isinstance(value, int | float):
        shown = f"{value:g}" if isinstance(value, float) else "a whole number"
        return ValueError(f"{name} has {shown}, beyond the limit of {LARGEST:g}, in {where}.")
    if isinstance(value, str):
        return ValueError(f"{name} must hold numbers only, but has the text {str(value)[:40]!r} in {where}.")
    return WrongType(
        f"{name} must hold numbers only, but has a value of type {type(value).__name__} in {where}. "
        "Each value in this argument must be a number, or a string that spells a number."
    )


def as_column(y: Any, count: int) -> Array:
    """One target for each of `count` rows, each keeping its own type."""
    _check_dense(y, "y")
    if hasattr(y, "__array__"):
        column = np.asarray(y)
    elif isinstance(y, Iterable) and not isinstance(y, str):
        items = list(y)
        kinds = set(map(type, items))
        is_plain = kinds <= {int, float} or (len(kinds) == 1 and tuple not in kinds)
        column = np.array(items) if is_plain else np.fromiter(items, dtype=object)
    else:
        raise ValueError("y should be a 1d array or a sequence, with one target for each row of X.")
    if column.ndim == 2 and column.shape[1] == 1:
        column = column[:, 0]
    if column.ndim != 1:
        raise ValueError(f"y must be one column, but its shape is {column.shape}.")
    if len(column) != count:
        raise ValueError(f"X has {count} rows, but y has {len(column)}.")
    return column


def as_classes(column: Array) -> tuple[Array, Array]:
    """The distinct labels, lowest first, and each row's place among them."""
    if column.dtype != object:
        classes = np.unique(column)
        codes = np.searchsorted(classes, column)
    else:
        try:
            ordered = sorted(set(column))
        except TypeError:  # Labels of several types have no order of their own.
            ordered = sorted(set(column), key=lambda label: (type(label).__name__, str(label)))
        classes = np.fromiter(ordered, dtype=object)
        places = {label: place for place, label in enumerate(ordered)}
        codes = np.array([places[label] for label in column])
    for code, label in enumerate(classes):
        if _is_missing(label):
            raise ValueError(f"y has a missing label in row {np.argmax(codes == code)}.")
        if isinstance(label, float | np.floating) and np.isinf(label):
            raise ValueError(f"y has the label {label} in row {np.argmax(codes == code)}, which names no class.")
    return classes, codes


def check_comparable(truth: Array, classes: Array) -> None:
    """A class that the model never saw is merely got wrong. But 0 for "0" would make every row wrong."""
    known = classes.tolist()
    kinds = set(map(_kind_of, known))
    for label in as_classes(truth)[0].tolist():
        if _kind_of(label) not in kinds and label not in known:
            raise ValueError(
                f"y has the label {label!r} ({_kind_of(label)}), "
                f"but the model's labels are {_listed(known)} ({' and '.join(sorted(kinds))})."
            )


def _kind_of(label: Any) -> str:
    if isinstance(label, str):
        return "text"
    if isinstance(label, Number | np.bool_):
        return "number"
    return type(label).__name__
