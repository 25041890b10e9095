"""A table as CSV that is safe in a spreadsheet and reads back the same."""

import csv
import io
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from knn_lab.core.workers import chunks
from knn_lab.data import pace, room

from .limits import MAX_BYTES
from .markup import CLASSES, NAME, NUMBER, REGRESSION, TEXT, TEXT_CLASSES, defuse
from .sheet import read_sheet
from .table import choose_table


def write_csv(
    feature_names: Sequence[str], X: ArrayLike, target_name: str, y: ArrayLike, row_names: Sequence[str] = ()
) -> str:
    """CSV with any row names first and the target last. A float y holds values, and any other classes."""
    names = [*map(str, feature_names), str(target_name)]
    features, target = np.asarray(X), np.asarray(y)
    if not features.size and not target.size:
        return _csv([list(map(defuse, names))])
    if target.ndim != 1 or features.shape != (len(target), len(names) - 1):
        raise ValueError(
            f"X must have one row for each y and one column for each of the {len(names) - 1} names, "
            f"but X has the shape {features.shape} and y {target.shape}."
        )
    features, target = _plain(features, "X"), _plain(target, "y")
    text = features.dtype.kind == "U"
    # A block at a time: one call for the whole table would hold every other thread up for seconds.
    blocks: list[str] = []
    parts = chunks(len(target), len(names), 10_000)
    for part in pace.through(parts, "Writing the rows"):
        blocks.append(_lines(features[part], target[part], row_names[part]))
        if len(blocks) == 1:  # It shows the size of the whole, which is held in blocks, as text and as a file.
            room.need(3 * len(blocks[0]) * len(parts))

    header = _csv([list(map(defuse, ["name", *names] if row_names else names))])
    if sum(map(len, blocks)) <= MAX_BYTES:
        plain = "".join([header, *blocks])
        if _reads_back(plain, names, features, target, row_names):
            return plain
    # Say in the header what the proposal would get wrong: a feature called "id", or whole-number prices.
    tag = {"f": REGRESSION, "U": TEXT_CLASSES}.get(target.dtype.kind, CLASSES)
    tagged = [f"{name} [{TEXT if text else NUMBER}]" for name in names[:-1]] + [f"{names[-1]} [{tag}]"]
    if row_names:
        tagged.insert(0, f"name [{NAME}]")
    # Quotation marks rule out every separator but the comma.
    return "".join([_csv([list(map(defuse, tagged))], quoted=True), *blocks])


def _lines(features: NDArray[Any], target: NDArray[Any], row_names: Sequence[str]) -> str:
    labels = [[defuse(label) if isinstance(label, str) else label] for label in target.tolist()]
    rows = [list(map(defuse, row)) for row in features.tolist()] if features.dtype.kind == "U" else features.tolist()
    if row_names:
        rows = [[defuse(name), *row] for name, row in zip(row_names, rows, strict=True)]
    return _csv([row + label for row, label in zip(rows, labels, strict=True)])


def _plain(values: NDArray[Any], name: str) -> NDArray[Any]:
    """As float64, integers or str."""
    if values.dtype.kind == "O":
        values = np.array(values.tolist())
    if values.dtype.kind == "f" or (name == "X" and values.dtype.kind in "biu"):
        if not np.isfinite(values).all():
            raise ValueError(f"{name} holds a missing or infinite value.")
        return values.astype(np.float64, copy=False)
    return values if values.dtype.kind in "iu" else values.astype(str, copy=False)


def _csv(rows: list[list[Any]], quoted: bool = False) -> str:
    out = io.StringIO()
    csv.writer(out, lineterminator="\n", quoting=csv.QUOTE_ALL if quoted else csv.QUOTE_MINIMAL).writerows(rows)
    return out.getvalue()


def _reads_back(text: str, names: list[str], X: NDArray[Any], y: NDArray[Any], row_names: Sequence[str]) -> bool:
    try:
        table = choose_table(read_sheet(text))
    except ValueError:
        return False
    return (
        [*table.feature_names, table.target_name] == names
        and (table.task == "regression") == (y.dtype.kind == "f")
        and np.array_equal(table.X, X)
        and np.array_equal(table.y, y)
        and table.names == list(row_names)
    )
