"""The one saved form, shared by the browser's storage, links and files. Reading it runs no code."""

import base64
import zlib
from collections.abc import Iterable
from typing import Annotated, Any

import msgspec
import numpy as np
from msgspec import Meta, Raw, Struct

from knn_lab.data.dataset import Dataset, Origin, Own, build
from knn_lab.data.generators import Recipe
from knn_lab.scene.scene import Index, Scene

VERSION = 1
MAX_FILE_BYTES = 150_000_000
MAX_NUMBERS = 12_000_000  # listed in one form; with this many it stays within MAX_FILE_BYTES
MAX_GENERATED = 3_000_000  # points that one form's recipes may ask for
MAX_LINK_LENGTH = 8_000
MAX_UNPACKED_LINK = 2_000_000
MAX_STEPS = 100
MAX_CAPTION = 1_000


class Step(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    text: Annotated[str, Meta(max_length=MAX_CAPTION)]
    scene: Scene


class Lesson(Struct, frozen=True, forbid_unknown_fields=True):
    title: Annotated[str, Meta(max_length=200)]
    steps: Annotated[tuple[Step, ...], Meta(min_length=1, max_length=MAX_STEPS)]


class Work(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    scene: Scene
    lesson: Index | Lesson | None = None  # The one being given: a built-in one's number, or all of it.
    step: Index = 0
    own: Scene | None = None  # what leaving the lesson or the shared scene brings back
    draft: Lesson | None = None  # the lesson being collected


class _Points(Struct, forbid_unknown_fields=True, omit_defaults=True):
    features: tuple[str, ...]
    target: str
    columns: list[list[float]]
    y: list[float]
    classes: tuple[str, ...] = ()
    categories: tuple[tuple[str, ...], ...] = ()
    notes: tuple[str, ...] = ()


class _Source(Struct, forbid_unknown_fields=True, omit_defaults=True):
    origin: Origin
    points: _Points | None = None  # left out where the origin gives them again


class _Version(Struct):
    knn_lab: int


class _Form(_Version, forbid_unknown_fields=True):
    work: Raw
    data: Annotated[list[_Source], Meta(max_length=2 * MAX_STEPS + 2)]


def write(work: Work) -> str:
    head, datasets = write_head(work)
    return head + write_tail(datasets)


def write_head(work: Work) -> tuple[str, tuple[Dataset, ...]]:
    """The form up to its data, which can be large and changes less often. Scenes name their data by number."""
    numbers: dict[Dataset, int] = {}
    body = msgspec.json.encode(work, enc_hook=lambda data: numbers.setdefault(data, len(numbers)))
    return f'{{"knn_lab":{VERSION},"work":{body.decode()},', tuple(numbers)


def write_tail(datasets: tuple[Dataset, ...]) -> str:
    return f'"data":{msgspec.json.encode([_source(data) for data in datasets]).decode()}}}'


def numbers_in(datasets: tuple[Dataset, ...]) -> int:
    """How many feature values the form would have to list."""
    return sum(data.X.size for data in datasets if is_listed(data))


def check_size(datasets: tuple[Dataset, ...]) -> None:
    """Raises ValueError if a form with this data could be written but not read again."""
    _check_recipes(data.origin for data in datasets if not is_listed(data))
    if numbers_in(datasets) > MAX_NUMBERS:
        raise ValueError(f"This is too large to save: the limit is {MAX_NUMBERS:,} feature values.")


def _check_recipes(origins: Iterable[Origin]) -> None:
    if sum(origin.size for origin in origins if isinstance(origin, Recipe)) > MAX_GENERATED:
        raise ValueError(f"Its scenes ask for more than the limit of {MAX_GENERATED:,} generated points.")


def is_listed(data: Dataset) -> bool:
    return data.edited or isinstance(data.origin, Own)


def _source(data: Dataset) -> _Source:
    if not is_listed(data):
        return _Source(data.origin)
    names = data.classes, data.categories, data.notes
    return _Source(data.origin, _Points(data.features, data.target, data.X.T.tolist(), data.y.tolist(), *names))


def read(content: str | bytes) -> Work:
    """Raises ValueError, in words for the user, if this is not a whole saved form that this release knows."""
    if len(content) > MAX_FILE_BYTES:
        raise ValueError(f"This scene is over the limit of {MAX_FILE_BYTES // 10**6} MB.")
    try:
        version = msgspec.json.decode(content, type=_Version).knn_lab
        if version == VERSION:
            return _work(msgspec.json.decode(content, type=_Form))
    except (ValueError, msgspec.MsgspecError, RecursionError) as error:
        raise ValueError(f"This is damaged, or is not a KNN Lab scene: {str(error)[:200].rstrip('.')}.") from None
    if version > VERSION:
        raise ValueError(f"This scene is from a newer KNN Lab (format {version}). Upgrade to open it.")
    raise ValueError(f"This scene is damaged: there is no format {version}.")


def _work(form: _Form) -> Work:
    _check_recipes(source.origin for source in form.data if source.points is None)
    datasets = [_dataset(source) for source in form.data]

    def by_number(_: type, number: Any) -> Dataset:
        if type(number) is not int or not 0 <= number < len(datasets):
            raise ValueError("A scene names data that is not there")
        return datasets[number]

    return msgspec.json.decode(form.work, type=Work, dec_hook=by_number)


def _dataset(source: _Source) -> Dataset:
    if (points := source.points) is None:
        return build(source.origin)
    if {len(column) for column in points.columns} != {len(points.y)}:
        raise ValueError("Its columns differ in length")
    X, names = np.column_stack(points.columns), (points.classes, points.categories, points.notes)
    return Dataset(source.origin, X, np.array(points.y), points.features, points.target, *names, edited=True)


def write_link(work: Work) -> str | None:
    """The value of `?scene=`, or None if it would be too long to travel."""
    head, datasets = write_head(work)
    if numbers_in(datasets) > MAX_UNPACKED_LINK // 60:
        return None
    code = base64.urlsafe_b64encode(zlib.compress((head + write_tail(datasets)).encode(), 9)).rstrip(b"=")
    return code.decode() if len(code) <= MAX_LINK_LENGTH else None


def read_link(code: str) -> Work:
    if len(code) > MAX_LINK_LENGTH:
        raise ValueError(f"This link is over the limit of {MAX_LINK_LENGTH:,} characters.")
    unpacker = zlib.decompressobj()
    try:
        content = unpacker.decompress(base64.urlsafe_b64decode(code + "=="), MAX_UNPACKED_LINK)
    except (ValueError, zlib.error):
        raise ValueError("This link is damaged. Copy the whole of it again.") from None
    if not unpacker.eof:
        is_large = len(content) == MAX_UNPACKED_LINK
        raise ValueError("This link unpacks to more than the limit of 2 MB." if is_large else "This link is cut short.")
    return read(content)
