"""The dialog that edits the points in a table."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any
from uuid import uuid4

import numpy as np
import streamlit as st

from knn_lab.core.arrays import Array
from knn_lab.data import pace, room
from knn_lab.data.dataset import Dataset
from knn_lab.data.room import NoRoom
from knn_lab.data.tables.numbers import decimal_evidence, parse_typed
from knn_lab.data.tables.phrases import quoted
from knn_lab.scene import edits
from knn_lab.scene.scene import Scene
from knn_lab.ui import tasks
from knn_lab.ui.widgets import confirm, problem
from knn_lab.visitor import weight
from knn_lab.visitor.lab import Lab

if TYPE_CHECKING:
    import pandas as pd

MAX_CELLS = 200_000  # Shown at once. Each goes to the browser as text.
CELL_BYTES = 200


def points(lab: Lab) -> None:
    # Streamlit keeps a table's changes under its key, so each opening has a key of its own.
    _dialog(lab, uuid4().hex)


@st.dialog("Edit the points", width="medium")
def _dialog(lab: Lab, opening: str) -> None:
    data = lab.scene.data
    shown = _choose_rows(data, opening)
    try:
        with tasks.working(is_heavy=weight.is_large(lab.scene)):
            cells, looks = _cells(data, shown)
    except NoRoom as error:
        problem(error)
        return
    key = f"points {opening} {shown.start}"
    st.data_editor(
        cells,
        column_config=looks,
        num_rows="dynamic",
        hide_index=True,
        disabled=["Row"],
        placeholder="",
        key=key,
    )
    st.caption("To delete a point, tick the box at the left of its row and press Delete.")

    def apply(scene: Scene) -> Scene:
        changes = st.session_state[key]
        with tasks.working(is_heavy=weight.is_large(scene)):
            X, y, sources = with_changes(data, changes, shown.start)
            if np.array_equal(X, data.X) and np.array_equal(y, data.y):
                return scene
            return edits.with_points(scene, X, y, sources)

    confirm(lab, "Apply", apply)


def _cells(data: Dataset, shown: slice) -> tuple["pd.DataFrame", dict[str, Any]]:
    """The table, and how each of its columns looks."""
    import pandas as pd

    values = np.column_stack([data.X[shown], data.y[shown]])
    room.need(values.size * CELL_BYTES)
    cells: dict[str, Any] = {"Row": data.rows[shown]}
    looks = {}
    for place, (name, words) in enumerate(pace.through(_columns(data), "Laying out the table")):
        if words:
            texts = [words[int(value)] for value in values[:, place].tolist()]
            looks[str(place)] = st.column_config.SelectboxColumn(name, options=words, default=words[0])
        else:  # As text, because a number column would turn a pasted 1,5 into 15.
            texts = [repr(value).removesuffix(".0") for value in values[:, place].tolist()]
            looks[str(place)] = st.column_config.TextColumn(name, alignment="right")
        cells[str(place)] = pd.array(texts, dtype="str")
    return pd.DataFrame(cells), looks


def _columns(data: Dataset) -> list[tuple[str, tuple[str, ...]]]:
    """The features and then the target: each one's name, and its values unless it holds numbers."""
    words = [*(data.categories or [()] * len(data.features)), data.classes]
    return list(zip([*data.features, data.target], words, strict=True))


def _choose_rows(data: Dataset, opening: str) -> slice:
    size, start = MAX_CELLS // (len(data.features) + 1), 0
    if len(data.y) > size:
        key = f"rows {opening}"
        changes = st.session_state.get(f"points {opening} {st.session_state.get(key, 0)}", {})
        start = st.selectbox(
            "Rows",
            range(0, len(data.y), size),
            format_func=lambda first: f"From row {data.rows[first]:,}",
            key=key,
            disabled=any(changes.values()),
            help="Apply your changes before going to other rows.",
        )
    return slice(start, start + size)


def with_changes(data: Dataset, changes: Mapping[str, Any], start: int) -> tuple[Array, Array, Array]:
    """X, y and each row's old place (-1 if new), after the changes made to a table that begins at `start`."""
    columns, count = _columns(data), len(data.y)
    deleted = [start + row for row in changes["deleted_rows"]]
    typed = {start + row: cells for row, cells in changes["edited_rows"].items() if start + row not in deleted}
    # A new row starts with its classes and categories filled in, so only its numbers show that it was meant.
    numeric = [str(place) for place, (_, words) in enumerate(columns) if not words]
    added = [cells for cells in changes["added_rows"] if not numeric or any(map(cells.get, numeric))]
    for row, cells in enumerate(added, count):
        typed[row] = {str(place): cells.get(str(place)) for place in range(len(columns))}

    room.need(2 * data.nbytes)
    values = np.zeros((count + len(added), len(columns)))
    values[:count, :-1], values[:count, -1] = data.X, data.y
    for place, (name, words) in enumerate(columns):
        texts = {row: cells[str(place)] or "" for row, cells in typed.items() if str(place) in cells}
        mark, _ = decimal_evidence("\0".join(texts.values()))
        for row, text in texts.items():
            where = f"Row {data.rows[row]:,}" if row < count else f"New row {row - count + 1}"
            if not text.strip():
                raise ValueError(f"{where} has no value for {quoted(name)}. Fill it in, or delete the row.")
            try:
                values[row, place] = words.index(text) if words else parse_typed(text, mark)
            except ValueError as error:
                reason = "is not one of its choices" if words else error
                raise ValueError(f"{where}: {quoted(text)} in the column {quoted(name)} {reason}.") from error
    kept = np.delete(np.arange(len(values)), deleted)
    return values[kept, :-1], values[kept, -1], np.where(kept < count, kept, -1)
