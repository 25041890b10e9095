"""Features and a target, chosen from a sheet."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from knn_lab.core.workers import chunks
from knn_lab.data import pace, room

from .columns import Column
from .limits import MAX_BYTES, MAX_CLASSES, MAX_COLUMNS, MAX_NAME, MAX_VALUES
from .phrases import counted, listed, quoted
from .propose import propose_features, propose_name, propose_target, propose_task
from .sheet import Sheet, read_sheet


@dataclass(frozen=True, eq=False)
class Table:
    X: NDArray[Any]  # Finite float64, or str when no chosen column is numeric.
    y: NDArray[Any]
    feature_names: list[str]
    target_name: str
    notes: list[str]
    task: str
    columns: list[str]  # The sheet's columns behind the features.
    rows: NDArray[np.intp]  # Each row's number among the file's records, from 1. Rows left out leave gaps.
    guessed: bool  # Nothing in the file shows which column is the target.
    names: list[str]  # Each row's name or id, if a column that is left out holds them.


def read_table(
    source: str | os.PathLike[str] | IO[Any],
    *,
    target: str | None = None,
    features: Iterable[str] | None = None,
    task: str | None = None,
    header: bool | None = None,
    decimal: str | None = None,
    worksheet: str | None = None,
    encoding: str | None = None,
) -> Table:
    """Read a path or an open file. An option left as None is worked out from the content."""
    try:
        if isinstance(source, str | os.PathLike):
            with Path(source).open("rb") as file:
                content = file.read(MAX_BYTES + 1)
        elif hasattr(source, "read"):
            content = source.read(MAX_BYTES + 1)
        else:
            raise ValueError(f"The source must be a path or an open file, not {type(source).__name__}.")
    except OSError as error:
        raise ValueError(f"The file cannot be read: {error}") from error
    sheet = read_sheet(content, header=header, decimal=decimal, worksheet=worksheet, encoding=encoding)
    return choose_table(sheet, target=target, features=features, task=task)


def choose_table(
    sheet: Sheet, *, target: str | None = None, features: Iterable[str] | None = None, task: str | None = None
) -> Table:
    """Build X and y from the named columns, proposing whatever is None."""
    if task not in (None, "classification", "regression"):
        raise ValueError(f'task must be "classification" or "regression", not {task!r}.')
    goal, guessed, chosen, left_out = _select(sheet, target, features)
    task = task or propose_task(goal)
    notes = [*sheet.notes, *left_out]
    if guessed:
        notes.append(f"The target {quoted(goal.name)} is a guess: nothing in the file shows which column to predict.")

    labels, values = _target(goal, task)
    gaps = {column.name: column.missing for column in chosen} | {goal.name: np.isnan(values)}
    keep = ~np.logical_or.reduce(list(gaps.values()))
    if not keep.all():
        where = listed([name for name, missing in gaps.items() if missing.any()])
        if not keep.any():
            raise ValueError(f"Every row has a missing value in {where}. Choose other columns.")
        notes.append(
            f"Left out {counted(int((~keep).sum()), 'row')} with missing values in {where}, "
            f"from line {goal.lines[~keep][0]} (row {np.argmin(keep) + 1})."
        )
    values = values[keep]
    y = values
    if task == "classification":
        if (count := len(np.unique(values))) > MAX_CLASSES:
            raise ValueError(
                f"The target {quoted(goal.name)} has {count:,} classes, and the limit is {MAX_CLASSES}. "
                f"Choose another target{', or regression' if goal.kind == 'number' else ''}."
            )
        y = values.astype(np.int64) if labels is None else _texts(labels, values)

    numeric = any(column.kind == "number" for column in chosen)
    names, matrix, vocabulary = _features(chosen, keep, numeric)
    for column in [*chosen, goal]:
        if column.kind == "text":
            notes += column.categories.notes
        elif column.unit and (column is not goal or labels is None):
            notes.append(f"Read {quoted(column.name)} as numbers, without the unit {quoted(column.unit)}.")
        elif column.kind == "bits" and column is not goal:
            notes.append(f"Read {quoted(column.name)} as bit strings, with one feature for each position.")
    pairs = zip(pace.through(matrix, "Looking for duplicates"), values.tolist(), strict=True)
    distinct = {(hash(row.tobytes()), value) for row, value in pairs}
    if copies := len(y) - len(distinct):
        notes.append(
            f"Found {counted(copies, 'duplicate row')}. A row's copy is its nearest neighbour, "
            "which flatters the score."
        )
    X = matrix if numeric else _texts(vocabulary, matrix)
    rows, naming = np.flatnonzero(keep), propose_name([c for c in sheet.columns if c is not goal and c not in chosen])
    row_names = np.array(naming.as_read(len(keep)), object)[rows].tolist() if naming else []
    if row_names == [str(row + 1) for row in rows.tolist()]:
        row_names = []
    row_names = [name[:MAX_NAME] for name in row_names]
    return Table(X, y, names, goal.name, notes, task, [column.name for column in chosen], rows + 1, guessed, row_names)


def _select(
    sheet: Sheet, target: str | None, features: Iterable[str] | None
) -> tuple[Column, bool, list[Column], list[str]]:
    """The target, whether it is a guess, the features, and notes on the columns left out."""
    exact = {column.name: column for column in sheet.understood()}
    folded = {name.casefold(): column for name, column in exact.items()}

    def find(name: object) -> Column:
        column = exact.get(str(name)) or folded.get(str(name).strip().casefold())
        if column is None:
            raise ValueError(f"There is no column {quoted(name)}. The columns are {listed(sheet.names)}.")
        if column.kind == "empty":
            raise ValueError(f"The column {quoted(name)} is empty.")
        return column

    if features is None:
        goal, guessed = propose_target(sheet.columns) if target is None else (find(target), False)
        chosen, notes = propose_features(sheet.columns, goal)
    else:
        names = features if isinstance(features, Iterable) and not isinstance(features, str) else [features]
        chosen, notes = list(dict.fromkeys(map(find, names))), []
        rest = [column for column in sheet.columns if column not in chosen]
        goal, guessed = propose_target(rest or sheet.columns) if target is None else (find(target), False)
        if goal in chosen:
            raise ValueError(f"{quoted(goal.name)} is the target, so it cannot be a feature too.")
    if not chosen:
        raise ValueError(" ".join([f"Choose at least one feature to predict {quoted(goal.name)}.", *notes]))
    return goal, guessed, chosen, notes


def _target(goal: Column, task: str) -> tuple[list[str] | None, NDArray[np.float64]]:
    """The text labels, if any, and each row's number or place among them, NaN where it is missing."""
    if task == "regression" or (goal.whole and not goal.unit and not np.isinf(goal.numbers).any()):
        return None, goal.checked_numbers()
    categories = goal.categories
    unknown = goal.missing.copy()
    if "?" in categories.values and not goal.tag:
        unknown |= categories.codes == categories.values.index("?")
    return categories.values, np.where(unknown, np.nan, categories.codes)


def _features(
    chosen: list[Column], keep: NDArray[np.bool_], numeric: bool
) -> tuple[list[str], NDArray[np.float64], list[str]]:
    """Names and values. Unless `numeric`, the values are places in the list returned last."""
    names: list[str] = []
    blocks: list[NDArray[Any]] = []
    vocabulary = ["0", "1"]
    rows = int(keep.sum())
    for column in pace.through(chosen, "Making the features"):
        if column.kind == "number":
            names.append(column.name)
            blocks.append(column.checked_numbers()[keep if rows < len(keep) else slice(None)])
            continue
        used, codes = np.unique(column.categories.codes[keep], return_inverse=True)
        values = [column.categories.values[code] for code in used]
        if column.kind == "bits":
            _check_size(rows, len(names) + len(values[0]))
            names += [f"{column.name} bit {place + 1}" for place in range(len(values[0]))]
            bits = np.frombuffer("".join(values).encode(), np.uint8) == ord("1")
            blocks.append(bits.reshape(len(values), -1)[codes])
        elif len(values) > MAX_CLASSES:
            raise ValueError(
                f"The text column {quoted(column.name)} has {len(values):,} different values, "
                f"and the limit for a category is {MAX_CLASSES}. Leave it out."
            )
        elif numeric:
            _check_size(rows, len(names) + len(values))
            names += [f"{column.name} = {value}" for value in values]
            blocks.append(codes[:, None] == np.arange(len(values)))
        else:
            names.append(column.name)
            blocks.append(codes + len(vocabulary))
            vocabulary += values
    _check_size(rows, len(names))
    room.need(8 * rows * len(names))
    matrix = np.empty((rows, len(names)))
    # Stacking rows and transposing them is much quicker than filling columns. All at once would take two more copies.
    for part in pace.through(chunks(rows, len(names), 500_000), "Putting the features together"):
        matrix[part] = np.vstack([block[part].T for block in blocks]).T
    return names, matrix, vocabulary


def _check_size(rows: int, features: int) -> None:
    if features > MAX_COLUMNS or rows * features > MAX_VALUES:
        raise ValueError(
            f"These columns make {features:,} or more features for {rows:,} rows. The limits are "
            f"{MAX_COLUMNS:,} features and {MAX_VALUES:,} values. Choose fewer columns."
        )


def _texts(values: list[str], places: NDArray[np.float64]) -> NDArray[Any]:
    # A str array gives every cell the room of the longest, so one long value could exhaust memory.
    letters = places.size * max(map(len, values))
    roomy = letters > MAX_VALUES
    room.need(8 * places.size + (8 * places.size if roomy else 4 * letters))
    return np.array(values, object if roomy else str)[places.astype(np.intp)]
