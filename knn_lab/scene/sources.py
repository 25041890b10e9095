"""Data in the saved form: where it came from, and its points where that cannot give them again."""

import hashlib
import zlib
from collections.abc import Sequence
from weakref import WeakKeyDictionary

import msgspec
import numpy as np
from msgspec import Struct

from knn_lab.core.arrays import Array
from knn_lab.core.clock import Pausing, time_left, to_the_end
from knn_lab.data import pace, room
from knn_lab.data.dataset import Dataset, Origin, Own, build
from knn_lab.data.generators import Recipe
from knn_lab.data.tables import MAX_ROWS

MAX_NUMBERS = 27_000_000  # listed in one form: more than a table of the largest size can spell out
MAX_TEXT = 10_000_000  # bytes of names in one form
MAX_GENERATED = 3_000_000  # points that one form's recipes may ask for
MAX_READABLE = 40_000  # Data with more numbers than this is packed.

Numbers = list[float] | bytes  # a list, or little-endian doubles compressed with zlib


class Points(Struct, forbid_unknown_fields=True, omit_defaults=True):
    features: tuple[str, ...]
    target: str
    columns: list[Numbers]
    y: Numbers
    classes: tuple[str, ...] = ()
    categories: tuple[tuple[str, ...], ...] = ()
    notes: tuple[str, ...] = ()
    rows: Numbers | None = None  # left out if they count from 1
    names: tuple[str, ...] = ()


class Source(Struct, forbid_unknown_fields=True, omit_defaults=True):
    origin: Origin
    points: Points | None = None


def is_listed(data: Dataset) -> bool:
    return data.edited or isinstance(data.origin, Own)


def numbers_in(datasets: Sequence[Dataset]) -> int:
    """How many numbers the form has to list: each point's features, target and row."""
    return sum(data.X.size + 2 * len(data.y) for data in datasets if is_listed(data))


def check_size(datasets: Sequence[Dataset]) -> None:
    """Raises ValueError if a form with this data could be written but not read again."""
    _check_counts([data.origin for data in datasets if not is_listed(data)], numbers_in(datasets))
    if sum(len(_text_of(data)) for data in datasets) > MAX_TEXT:
        raise ValueError(f"That is too large to keep: the limit is {MAX_TEXT // 10**6} MB of names and categories.")


def _generated(built: list[Origin]) -> int:
    return sum(origin.size for origin in built if isinstance(origin, Recipe))


def _check_counts(built: list[Origin], numbers: int) -> None:
    if _generated(built) > MAX_GENERATED:
        raise ValueError(f"That is too large to keep: the limit is {MAX_GENERATED:,} generated points in all.")
    if numbers > MAX_NUMBERS:
        raise ValueError(
            f"That is too large to keep: a scene and its lesson would hold {numbers:,} values, "
            f"and the limit is {MAX_NUMBERS:,}."
        )


_TEXTS: WeakKeyDictionary[Dataset, bytes] = WeakKeyDictionary()
_FINGERPRINTS: WeakKeyDictionary[Dataset, str] = WeakKeyDictionary()


def _text_of(data: Dataset) -> bytes:
    if data not in _TEXTS:
        names = data.features, data.target, data.classes, data.categories, data.notes, data.names
        _TEXTS[data] = msgspec.json.encode([data.origin, is_listed(data), names])
    return _TEXTS[data]


def fingerprint(data: Dataset) -> str:
    """A name that equal data shares, on any server."""
    if data not in _FINGERPRINTS:
        digest = hashlib.sha256(_text_of(data))
        if is_listed(data):
            for numbers in (data.X, data.y, data.rows):
                digest.update(_doubles(numbers))
        _FINGERPRINTS[data] = digest.hexdigest()[:32]
    return _FINGERPRINTS[data]


def _doubles(numbers: Array) -> memoryview:
    return np.ascontiguousarray(numbers, "<f8").ravel().data


def write(data: Dataset) -> str:
    return to_the_end(writing(data))


def writing(data: Dataset) -> Pausing[str]:
    points = (yield from _points(data)) if is_listed(data) else None
    return msgspec.json.encode(Source(data.origin, points)).decode()


def _points(data: Dataset) -> Pausing[Points]:
    def written(numbers: Array) -> Numbers:
        if numbers_in([data]) <= MAX_READABLE:
            return numbers.tolist()
        return zlib.compress(_doubles(numbers), 1)

    columns: list[Numbers] = []
    for column in pace.through(data.X.T, "Packing the points"):
        columns.append(written(column))
        if numbers_in([data]) > MAX_READABLE and time_left() < 0:
            yield len(columns) / (len(data.features) + 1)
    is_counted = np.array_equal(data.rows, np.arange(1, len(data.y) + 1))
    return Points(
        data.features,
        data.target,
        columns,
        written(data.y),
        data.classes,
        data.categories,
        data.notes,
        None if is_counted else written(data.rows),
        data.names,
    )


def read(sources: list[Source]) -> list[Dataset]:
    """The sizes are checked before anything large is generated or unpacked."""
    built = [source.origin for source in sources if source.points is None]
    listed = [source.points for source in sources if source.points]
    numbers = sum(len(_array(points.y)) * (len(points.columns) + 2) for points in listed)
    _check_counts(built, numbers)
    room.need(10 * numbers + 40 * _generated(built))
    return [_dataset(source) for source in pace.through(sources, "Unpacking the points")]


def _dataset(source: Source) -> Dataset:
    if (points := source.points) is None:
        return build(source.origin)
    y = _array(points.y)
    X = np.empty((len(y), len(points.columns)))
    for place, column in enumerate(map(_array, pace.through(points.columns, "Unpacking the points"))):
        if len(column) != len(y):
            raise ValueError("Its columns differ in length")
        X[:, place] = column
    rows = None if points.rows is None else _array(points.rows)
    described = points.features, points.target, points.classes, points.categories, points.notes
    return Dataset(source.origin, X, y, *described, edited=True, rows=rows, names=points.names)


def _array(numbers: Numbers) -> Array:
    if isinstance(numbers, list):
        return np.array(numbers, dtype=float)
    unpacker = zlib.decompressobj()
    content = unpacker.decompress(numbers, 8 * (MAX_ROWS + 1))
    if not unpacker.eof or len(content) % 8:
        raise ValueError("A column is cut short, or too long")
    return np.frombuffer(content, "<f8")
