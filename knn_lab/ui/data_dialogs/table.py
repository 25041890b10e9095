"""The dialog that brings in a table of one's own."""

from typing import Any

import streamlit as st

from knn_lab.data import tables
from knn_lab.data.dataset import from_table
from knn_lab.data.room import NoRoom
from knn_lab.data.tables import Sheet, Table
from knn_lab.figures.words import counted
from knn_lab.scene import edits
from knn_lab.scene.scene import Scene
from knn_lab.ui import sessions, tasks
from knn_lab.ui.widgets import confirm, problem
from knn_lab.visitor.lab import Lab

AUTOMATIC = "Work it out"
ENCODINGS = ["UTF-8", "UTF-16", "Windows-1252", "Windows-1250", "Windows-1251", "Mac Roman", "Shift JIS", "GBK"]
# Each reading option's label, and its values by the names that the page gives them.
OPTIONS: dict[str, tuple[str, dict[str, Any]]] = {
    "header": ("The first row is", {"Names": True, "Data": False}),
    "decimal": ("Decimal mark", {"Point": ".", "Comma": ","}),
    "encoding": ("The file's encoding", {name: name for name in ENCODINGS}),
}


def _forget_sheet() -> None:
    st.session_state.pop("sheet", None)
    st.session_state.pop("tables", None)


def _close() -> None:
    _forget_sheet()
    if file_id := st.session_state.pop("table_file", None):
        sessions.release_upload(file_id)


@st.dialog("Your own table", width="large", on_dismiss=_close)
def own_table(lab: Lab) -> None:
    left, right = st.columns(2)
    with left:
        file = tasks.uploader("A CSV, text, Excel, ods, ARFF or Orange file", tables.MAX_BYTES)
    pasted = right.text_area("Or paste rows", height=100, disabled=bool(file))
    if file:
        st.session_state.table_file = file.file_id
        right.caption("The file is in use. Remove it to use pasted rows.")
    elif not pasted.strip():
        right.button("Preview")  # Leaving the box is what sends its text.
        st.caption("One row for each example. The table stays in your own session and browser.")
        return
    options = _reading_options()
    key = str(hash((file.file_id if file else pasted, *options.values())))
    try:
        with st.container():
            if st.session_state.get("sheet", (None,))[0] != key:
                _forget_sheet()
                with tasks.working():
                    sheet = tables.read_sheet(file.getvalue() if file else pasted, **options)
                    preview = sheet.preview(3)
                st.session_state.sheet = key, sheet, preview
        _, sheet, preview = st.session_state.sheet
        st.caption("The first rows, as they were read")
        st.dataframe(preview, hide_index=True)
        table = _choose(sheet, key)
    except NoRoom as error:
        problem(error)
        st.button("Try again")
        return
    except ValueError as error:
        problem(error)
        st.caption("The header, decimal mark, encoding and worksheet can be set under Reading options, above.")
        return
    if table is None:
        st.info("Which column should the lab predict? Nothing in the table shows it, so choose one under Predict.")
        return

    def use(scene: Scene) -> Scene:
        with tasks.working():
            return edits.load(scene, from_table(table, file.name if file else "Pasted table"))

    confirm(lab, "Use this table", use, then=_close)
    size = f"{counted(len(table.y), 'row')}, {counted(len(table.feature_names), 'feature')}."
    st.text("\n".join([size, *table.notes]))


def _reading_options() -> dict[str, Any]:
    with st.expander("Reading options"):
        *cells, last = st.columns(len(OPTIONS) + 1)
        options = {
            name: values.get(cell.selectbox(label, [AUTOMATIC, *values]))
            for cell, (name, (label, values)) in zip(cells, OPTIONS.items(), strict=True)
        }
        return options | {"worksheet": last.text_input("Worksheet name") or None}


def _choose(sheet: Sheet, key: str) -> Table | None:
    """Each choice starts from what the reader proposes given the choices before it. None until there is a target."""

    def proposal(target: str | None) -> Table | None:
        try:
            return _table(sheet, target)
        except ValueError:  # Other choices may do. If not, the last call reports it.
            return None

    left, right = st.columns(2)
    proposed = proposal(None)
    sure = proposed if proposed and not proposed.guessed else None
    first = sheet.names.index(sure.target_name) if sure else None
    target = left.selectbox("Predict", sheet.names, first, key=f"target {key}", placeholder="Choose a column")
    if target is None and proposed:
        return None
    proposed = sure if sure and target == sure.target_name else proposal(target)
    tasks = ["classification", "regression"]
    first = tasks.index(proposed.task) if proposed else None
    task = right.selectbox("Task", tasks, first, str.capitalize, key=f"task {key} {target}")
    others = [name for name in sheet.names if name != target]
    features = st.multiselect("From", others, proposed.columns if proposed else [], key=f"features {key} {target}")
    if proposed and (task, features) == (proposed.task, proposed.columns):
        return proposed
    return _table(sheet, target, task, tuple(features) if features or proposed else None)


def _table(sheet: Sheet, target: str | None, task: str | None = None, features: tuple[str, ...] | None = None) -> Table:
    """Each run of the dialog asks for up to three tables, so the last three are kept."""
    kept, choice = st.session_state.setdefault("tables", {}), (target, task, features)
    with st.container():
        if choice not in kept:
            for oldest in list(kept)[:-2]:
                del kept[oldest]
            with tasks.working():
                kept[choice] = tables.choose_table(sheet, target=target, task=task, features=features)
    kept[choice] = kept.pop(choice)
    return kept[choice]
