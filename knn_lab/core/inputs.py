"""Turning what a caller passes into the arrays that the steps need, or saying why it cannot be done."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from knn_lab.core.steps import Array

LARGEST = 1e100  # Squares of values within these bounds neither overflow nor vanish.
SMALLEST_RANGE = 1e-100


class Features:
    """How the training table was read, so that queries are read the same way."""

    def __init__(self, X: Any, allow_text: bool) -> None:
        self.allow_text = allow_text
        self.names = list(getattr(X, "columns", []))
        table = self._table(X, "X")
        if table.ndim == 1:
            table = table[:, None]
        if table.size == 0:
            raise ValueError("X is empty: fitting needs at least one point with one feature.")
        self.width = table.shape[1]
        self.codes: list[dict[str, int]] = []
        if allow_text and table.dtype.kind in "OSU":
            self.codes = [{word: code for code, word in enumerate(set(_words(c)))} for c in table.T]
        self.points = self._numbers(table, "X").copy()
        if np.abs(self.points[-1]).max() < SMALLEST_RANGE and 0 < np.abs(self.points).max() < SMALLEST_RANGE:
            raise ValueError(f"All of X is below {SMALLEST_RANGE:g} in size. Use a smaller unit.")

    def read(self, Q: Any) -> Array:
        """Queries as (count, width) numbers."""
        names = list(getattr(Q, "columns", []))
        if names != self.names and set(names) == set(self.names):
            Q = Q[self.names]
        table = self._table(Q, "The query")
        if table.ndim == 1:
            table = table.reshape(-1, self.width) if self.width == 1 or not table.size else table[None]
        if table.shape[1] != self.width:
            raise ValueError(f"The query has {table.shape[1]} features, but the data has {self.width}.")
        return self._numbers(table, "The query")

    def _table(self, values: Any, name: str) -> Array:
        try:
            table = np.atleast_1d(np.asarray(values))
            if table.dtype.kind == "U" and not isinstance(values, np.ndarray):
                table = np.atleast_1d(np.asarray(values, dtype=object))  # Numbers among text stay numbers.
        except ValueError:
            raise ValueError(f"{name} has rows of different lengths.") from None
        if table.ndim > 2:
            raise ValueError(f"{name} has {table.ndim} dimensions; it needs rows and columns only.")
        if self.allow_text and table.ndim == 1 and table.size and all(isinstance(v, str) for v in table):
            lengths = sorted({len(word) for word in table})
            if len(lengths) > 1:
                raise ValueError(f"{name} has strings of lengths {lengths[0]} and {lengths[-1]}.")
            return np.array([list(word) for word in table])
        return table

    def _numbers(self, table: Array, name: str) -> Array:
        if not self.codes:
            return as_numbers(table, name, ' Text needs metric="hamming".')
        unseen = -1
        columns = zip(self.codes, table.T, strict=True)
        return np.array([[codes.get(w, unseen) for w in _words(c)] for codes, c in columns], float).T


def _words(column: Array) -> list[str]:
    """Categories as text, with 1, 1.0, True and "1" the same."""
    return [f"{v:.17g}" if isinstance(v, int | float) else str(v) for v in column.tolist()]


def as_numbers(values: Any, name: str, hint: str = "") -> Array:
    """Finite floats. Small integer types would wrap around when subtracted."""
    try:
        if np.asarray(values).dtype.kind in "cmM":
            raise TypeError("complex numbers and times have no distance here")
        numbers = np.asarray(values, dtype=float, order="C")
    except (TypeError, ValueError, OverflowError) as error:
        raise ValueError(f"{name} must hold numbers only ({error}).{hint}") from None
    flat = numbers.ravel()
    is_modest = np.einsum("i,i", flat, flat) <= LARGEST**2  # One pass clears nearly every table.
    if not is_modest and not -LARGEST <= flat.min() <= flat.max() <= LARGEST:
        place = tuple(np.argwhere(~(np.abs(np.atleast_1d(numbers)) <= LARGEST))[0])
        value = np.atleast_1d(numbers)[place]
        what = "a missing value (NaN)" if np.isnan(value) else f"{value:g}, beyond the limit of {LARGEST:g},"
        raise ValueError(f"{name} has {what} in row {place[0]}.")
    return numbers


def as_column(y: Any, count: int) -> Array:
    """One target for each of `count` rows, each keeping its own type."""
    if hasattr(y, "__array__"):
        column = np.asarray(y)
    elif isinstance(y, Iterable) and not isinstance(y, str):
        items = list(y)
        kinds = set(map(type, items))
        is_plain = kinds <= {int, float} or (len(kinds) == 1 and tuple not in kinds)
        column = np.array(items) if is_plain else np.fromiter(items, dtype=object)
    else:
        raise ValueError("y must be a sequence, with one target for each row of X.")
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
        if label is None or (not isinstance(label, str) and str(label) in ("nan", "<NA>", "NaT")):
            raise ValueError(f"y has a missing label in row {np.argmax(codes == code)}.")
    return classes, codes
