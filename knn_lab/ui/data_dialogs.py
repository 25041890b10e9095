"""The dialogs that bring data in: a table of one's own, bit strings, and the points themselves."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import streamlit as st

from knn_lab.data import tables
from knn_lab.data.dataset import from_bit_strings, from_table
from knn_lab.data.tables import Sheet
from knn_lab.figures.words import counted
from knn_lab.scene import edits
from knn_lab.scene.scene import Scene
from knn_lab.ui.lab import Lab
from knn_lab.ui.widgets import problem

BITS = "10110010 A\n10110110 A\n10010010 A\n11110000 A\n01001101 B\n01101101 B\n01001111 B\n00001100 B"


def _confirm(lab: Lab, label: str, edit: Callable[[Scene], Scene]) -> None:
    """The dialog stays open, with what was typed, if the edit is refused."""
    if st.button(label, type="primary"):
        try:
            lab.history.do(edit(lab.scene))
        except ValueError as error:
            problem(error)
        else:
            lab.message = ""
            st.rerun()


@st.dialog("Your own table", width="large")
def own_table(lab: Lab) -> None:
    left, right = st.columns(2)
    file = left.file_uploader("A CSV, TSV, text or xlsx file", max_upload_size=tables.MAX_BYTES // 10**6)
    pasted = right.text_area("Or paste rows", height=100)
    if not file and not pasted.strip():
        right.button("Preview")  # Leaving the box is what sends its text.
        st.caption("One row for each example. The table stays in your own session and browser.")
        return
    options = _reading_options()
    key = file.file_id if file else pasted, options
    try:
        sheet = lab.memo.get(
            "sheet", key, lambda: tables.read_sheet(file.getvalue() if file else pasted.encode(), **options)
        )
        st.dataframe(sheet.preview(3), hide_index=True)
        table = _choose(sheet, str(hash(str(key))))
    except ValueError as error:
        problem(error)
        st.caption("The header, decimal mark, encoding and worksheet can be set under Reading options, above.")
        return
    _confirm(
        lab, "Use this table", lambda scene: edits.load(scene, from_table(table, file.name if file else "Pasted table"))
    )
    st.text(
        "\n".join([f"{counted(len(table.y), 'row')}, {counted(len(table.feature_names), 'feature')}.", *table.notes])
    )


def _reading_options() -> dict[str, Any]:
    with st.expander("Reading options"):
        cells = st.columns(4)
        header = {"Work it out": None, "Names": True, "Data": False}
        decimal = {"Work it out": None, "Point": ".", "Comma": ","}
        return {
            "header": header[cells[0].selectbox("The first row is", list(header))],
            "decimal": decimal[cells[1].selectbox("Decimal mark", list(decimal))],
            "encoding": cells[2].selectbox("Encoding", ["UTF-8", "Windows-1252", "UTF-16"]),
            "worksheet": cells[3].text_input("Worksheet name") or None,
        }


def _choose(sheet: Sheet, key: str) -> tables.Table:
    """Each choice starts from what the reader proposes given the choices before it."""

    def proposal(**chosen: Any) -> tables.Table | None:
        try:
            return tables.choose_table(sheet, **chosen)
        except ValueError:  # Other choices may do. If not, the last call reports it.
            return None

    left, right = st.columns(2)
    proposed = proposal()
    first = sheet.names.index(proposed.target_name) if proposed else None
    target = left.selectbox("Predict", sheet.names, first, key=f"target {key}")
    proposed = proposal(target=target) if proposed is None or target != proposed.target_name else proposed
    tasks = ["classification", "regression"]
    first = tasks.index(proposed.task) if proposed else None
    task = right.selectbox("Task", tasks, first, str.capitalize, key=f"task {key} {target}")
    others = [name for name in sheet.names if name != target]
    features = st.multiselect("From", others, proposed.columns if proposed else [], key=f"features {key} {target}")
    if proposed and (task, features) == (proposed.task, proposed.columns):
        return proposed
    return tables.choose_table(sheet, target=target, task=task, features=features if features or proposed else None)


@st.dialog("Bit strings")
def bit_strings(lab: Lab) -> None:
    text = st.text_area("One string and its label on each line", BITS, height=240, max_chars=1_000_000)
    _confirm(lab, "Use these strings", lambda scene: edits.load(scene, from_bit_strings(text)))


@st.dialog("Edit the points", width="medium")
def points(lab: Lab) -> None:
    import pandas as pd

    data = lab.scene.data
    names, values = [*data.features, data.target], [*data.X.T, data.y]
    choices = [*(data.categories or [()] * len(data.features)), data.classes]
    columns, looks = {}, {}
    for place, (name, column, words) in enumerate(zip(names, values, choices, strict=True)):
        columns[str(place)] = np.array(words, dtype=object)[column.astype(int)] if words else column
        kind = (
            partial(st.column_config.SelectboxColumn, options=words, default=words[0])
            if words
            else st.column_config.NumberColumn
        )
        looks[str(place)] = kind(name)
    frame = pd.DataFrame({"Row": np.arange(1, len(data.X) + 1), **columns})
    edited = st.data_editor(frame, column_config=looks, num_rows="dynamic", hide_index=True, disabled=["Row"])

    def apply(scene: Scene) -> Scene:
        rows = edited.drop(columns="Row").dropna(how="all", subset=list(columns)[:-1])
        for row, place in np.argwhere(rows.isna().to_numpy())[:1]:
            raise ValueError(f"Line {row + 1} of the table has no {names[place]}.")
        numbers = np.column_stack(
            [pd.Index(words).get_indexer(rows[str(i)]) if words else rows[str(i)] for i, words in enumerate(choices)]
        ).astype(float)
        X, y = numbers[:, :-1].copy(), numbers[:, -1]
        return scene if np.array_equal(X, data.X) and np.array_equal(y, data.y) else edits.with_points(scene, X, y)

    _confirm(lab, "Apply", apply)
