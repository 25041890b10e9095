"""Labelled points with their names, wherever they came from."""

import re
from functools import cache, cached_property
from typing import Annotated, Any

import numpy as np
from msgspec import Meta, Struct

from knn_lab.core.arrays import Array
from knn_lab.core.inputs import as_classes, as_numbers
from knn_lab.data import pace, room
from knn_lab.data.bundled import BUNDLED
from knn_lab.data.generators import MAX_CLASSES as DRAWN_CLASSES
from knn_lab.data.generators import SHAPES, Population, Recipe, Values
from knn_lab.data.tables import MAX_CLASSES, MAX_COLUMNS, MAX_ROWS, Table

LETTERS = tuple("ABCDEFGH"[:DRAWN_CLASSES])
BITS = ("0", "1")
MAX_NAMES = 6_000_000  # bytes


class Bundled(Struct, frozen=True, tag="bundled", forbid_unknown_fields=True):
    name: str

    def __post_init__(self) -> None:
        if self.name not in BUNDLED:
            raise ValueError(f"There is no data set called {self.name[:40]!r}")


class Own(Struct, frozen=True, tag="own", forbid_unknown_fields=True):
    title: Annotated[str, Meta(max_length=300)]
    uploaded: bool = True


Origin = Recipe | Bundled | Own


class Dataset:
    """Never changed, so its identity is a complete cache key. No dataclass: msgspec would write its fields out."""

    def __init__(
        self,
        origin: Origin,
        X: Array,  # (rows, features), floats
        y: Array,  # places in `classes`, or values
        features: tuple[str, ...],
        target: str,
        classes: tuple[str, ...] = (),  # none for regression
        categories: tuple[tuple[str, ...], ...] = (),  # If given, X holds places in each feature's list.
        notes: tuple[str, ...] = (),
        edited: bool = False,
        rows: Array | None = None,  # each point's number in its file; without them, points count from 1
        names: tuple[str, ...] = (),  # if given, one for each point
        ids: Array | None = None,  # rising numbers that follow the points through edits, for patch.py
    ) -> None:
        self.origin, self.X, self.y, self.features, self.target = origin, X, y, features, target
        self.classes, self.categories, self.notes, self.edited = classes, categories, notes, edited
        self.rows, self.names = np.arange(1, len(y) + 1) if rows is None else rows, names
        self.ids = np.arange(len(y), dtype=np.int32) if ids is None else ids
        self._check()
        self.rows = self.rows.astype(int, copy=False)
        self.y = y.astype(int if classes else float, copy=False)
        self.X.flags.writeable = self.y.flags.writeable = False

    def _check(self) -> None:
        if len(self.X) > MAX_ROWS:
            raise ValueError(f"That would be {len(self.X):,} points; the limit is {MAX_ROWS:,}.")
        if not 1 <= len(self.features) <= MAX_COLUMNS:
            raise ValueError(f"There are {len(self.features):,} features; the lab takes 1 to {MAX_COLUMNS:,}.")
        if len(self.classes) > MAX_CLASSES:
            raise ValueError(f"There are {len(self.classes):,} classes; the limit is {MAX_CLASSES}.")
        if self.X.shape != (len(self.y), len(self.features)):
            raise ValueError("Each point needs one value for each feature, and one target.")
        if self.rows.shape != self.y.shape or not are_places(self.rows - 1, 2**31):
            raise ValueError("Each point needs one row number, from 1.")
        if self.names and len(self.names) != len(self.y):
            raise ValueError("Either each point has a name, or none has.")
        as_numbers(self.X, "The table")
        as_numbers(self.y, "The target")
        if self.classes and not are_places(self.y, len(self.classes)):
            raise ValueError("A point has a class that does not exist.")
        counts = [len(words) for words in self.categories]
        if counts and (len(counts) != len(self.features) or not are_places(self.X, counts)):
            raise ValueError("A point has a category that does not exist.")

    def with_points(self, X: Array, y: Array, sources: Array) -> "Dataset":
        """Other points. `sources` gives each one's place among the old, or -1 if it is new."""
        # Drawn points have no file to agree with, so they close ranks.
        rows = None if isinstance(self.origin, Recipe) else _handed_on(self.rows, sources)
        ids = _handed_on(self.ids, sources)
        names: tuple[str, ...] = ()
        if self.names:
            names = tuple(self.names[source] if source >= 0 else "" for source in sources.tolist())
        return self.with_rows(X, y, ids if (np.diff(ids) > 0).all() else None, rows, names=names, edited=True)

    def with_rows(
        self, X: Array, y: Array, ids: Array | None, rows: Array | None = None, *, names: tuple[str, ...], edited: bool
    ) -> "Dataset":
        return Dataset(self.origin, X, y, *self._described, edited=edited, rows=rows, names=names, ids=ids)

    @property
    def _described(self) -> tuple[tuple[str, ...], str, tuple[str, ...], tuple[tuple[str, ...], ...], tuple[str, ...]]:
        return self.features, self.target, self.classes, self.categories, self.notes

    def is_like(self, other: "Dataset") -> bool:
        """Whether the two are versions of the same data, which differ only in their points."""
        is_named_alike = self._described == other._described and bool(self.names) == bool(other.names)
        return self.origin is other.origin and is_named_alike

    @property
    def nbytes(self) -> int:
        return self.X.nbytes + self.y.nbytes + self.rows.nbytes + self.ids.nbytes

    @cached_property
    def is_binary(self) -> bool:
        return not isinstance(self.origin, Recipe) and bool(((self.X == 0) | (self.X == 1)).all())

    @property
    def ink(self) -> int:
        """If each point is an 8 x 8 image, the value of a black pixel; otherwise 0."""
        return BUNDLED[self.origin.name].ink if isinstance(self.origin, Bundled) and len(self.features) == 64 else 0

    @property
    def title(self) -> str:
        if isinstance(self.origin, Own):
            return self.origin.title
        return (SHAPES[self.origin.shape] if isinstance(self.origin, Recipe) else BUNDLED[self.origin.name]).title

    @property
    def is_private(self) -> bool:
        return isinstance(self.origin, Own) and self.origin.uploaded

    def words(self, feature: int) -> tuple[str, ...]:
        """The values that a category or a bit can take."""
        return self.categories[feature] if self.categories else BITS


def _handed_on(numbers: Array, sources: Array) -> Array:
    """Old points keep their numbers, and new ones go on from the highest."""
    handed = np.append(numbers, numbers.dtype.type(0))[sources]
    handed[sources < 0] = numbers.max(initial=0) + 1 + np.arange((sources < 0).sum())
    return handed


def are_places(values: Array, counts: Any) -> bool:
    return bool(((values >= 0) & (values < counts) & (values == np.floor(values))).all())


def build(origin: Origin) -> Dataset:
    if isinstance(origin, Own):
        raise ValueError("Data of one's own needs its points")
    if isinstance(origin, Bundled):
        return _bundled(origin)
    population = Population(origin)
    X, y = population.sample(origin.size)
    if not isinstance(population.shape, Values):
        return Dataset(origin, X, y, ("x", "y"), "class", LETTERS)
    return Dataset(origin, X, y, ("x",), "y") if X.shape[1] == 1 else Dataset(origin, X, y, ("x", "y"), "value")


@cache
def _bundled(origin: Bundled) -> Dataset:
    return labelled(origin, *BUNDLED[origin.name].load())


def labelled(
    origin: Origin,
    X: Array,
    y: Array,
    features: list[str],
    target: str,
    rows: Array | None = None,
    notes: tuple[str, ...] = (),
    names: tuple[str, ...] = (),
) -> Dataset:
    """Floats in y are values to regress on, and anything else is a class. Text in X is categories."""
    classes: tuple[str, ...] = ()
    if y.dtype.kind != "f":
        labels, y = as_classes(y)
        classes = tuple(map(str, labels))
    categories: tuple[tuple[str, ...], ...] = ()
    if X.dtype.kind in "OUT" and np.isin(X, BITS).all():  # Either bit can be asked, even where the data has one only.
        X, categories = X == "1", (BITS,) * len(features)
    elif X.dtype.kind in "OUT":
        columns = [as_classes(column) for column in pace.through(X.T, "Listing the categories")]
        categories = tuple(tuple(map(str, words)) for words, _ in columns)
        X = np.column_stack([places for _, places in columns])
    X = np.array(X, dtype=float, order="C")
    return Dataset(origin, X, y.copy(), tuple(features), target, classes, categories, notes, rows=rows, names=names)


def from_table(table: Table, title: str) -> Dataset:
    room.need(10 * table.X.size)
    origin = Own(title[:300])
    names, notes = tuple(table.names), tuple(table.notes)
    if len("".join(names).encode()) + 3 * len(names) > MAX_NAMES:
        names, notes = (), (*notes, f"The rows' names take over {MAX_NAMES // 10**6} MB, so rows go by their numbers.")
    return labelled(origin, table.X, table.y, table.feature_names, table.target_name, table.rows, notes, names)


def from_bit_strings(text: str) -> Dataset:
    """Lines such as `1011 A`."""
    strings, labels = [], []
    for number, line in enumerate(text.splitlines(), start=1):
        if not line.strip():
            continue
        if not (match := re.fullmatch(r"([01]+)[\s,;:]+(\S.*)", line.strip())):
            raise ValueError(f"Line {number} should be bits and then a label, such as: 1011 A")
        strings.append(match[1])
        labels.append(match[2])
        if len(match[1]) != len(strings[0]):
            raise ValueError(f"Line {number} has {len(match[1])} bits, but the first has {len(strings[0])}.")
    if not strings:
        raise ValueError("Type at least one line of bits and a label, such as: 1011 A")
    X = np.array([list(bits) for bits in strings])
    positions = [str(place + 1) for place in range(X.shape[1])]
    return labelled(Own("Bit strings", uploaded=False), X, np.array(labels), positions, "class")
