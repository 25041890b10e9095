"""The sidebar's layout. A closed section does not run."""

import streamlit as st

from knn_lab import lessons
from knn_lab.data.generators import Recipe
from knn_lab.ui import data_dialogs, lesson_maker, sharing
from knn_lab.ui.invitation import invitation
from knn_lab.ui.widgets import render, show_groups
from knn_lab.visitor import controls
from knn_lab.visitor.lab import Lab

# These need the full lab, so the sidebar adds them to the sources of data.
_DIALOGS = {"table": data_dialogs.own_table, "bits": data_dialogs.bit_strings}


def outline(lab: Lab) -> object:
    """All that the sidebar shows. A gesture that leaves this as it was need not redraw the sidebar."""
    return (
        controls.widgets(lab.scene, controls.GROUPS),
        controls.about(lab.scene),
        lab.lesson,
        lab.stage.page,
        lab.draft.lesson,
        lab.is_editing,
    )


def show(lab: Lab) -> None:
    with st.container(horizontal=True, gap="xsmall", vertical_alignment="center", key="masthead"):
        st.title("KNN Lab", anchor=False)
        names = {title: name for name, title in lessons.numbered_titles().items()}
        start = lambda: lab.start_lesson(names[st.session_state.lessons])  # noqa: E731
        st.menu_button("Lessons", list(names), key="lessons", on_click=start)
        if st.button("Share"):
            sharing.share(lab)
    invitation()
    _data(lab)
    _settings(lab)


def _data(lab: Lab) -> None:
    def choose(name: str) -> None:
        if name in _DIALOGS:
            st.session_state.dialog = name
        else:
            lab.operate("source", name)

    [source] = controls.widgets(lab.scene, ["data"])
    options = {"table": "Your own table…"} | source.options | {"bits": "Type bit strings…"}
    with st.container(key="data", gap=None):
        render(source._replace(options=options), choose)
        st.button("Recent work", key="recent", type="tertiary", on_click=lab.show_recent_work)
    with st.container(horizontal=True, gap="xsmall"):
        show_groups(lab, "new_sample")
        title, group = ("Adjust", "recipe") if isinstance(lab.scene.data.origin, Recipe) else ("Features", "features")
        with (popover := st.popover(title, key=title, on_change="rerun")):
            if popover.open:
                show_groups(lab, group)
        if st.button("Edit", help="Edit the points in a table"):
            data_dialogs.points(lab)
    if name := st.session_state.pop("dialog", None):
        _DIALOGS[name](lab)


def _settings(lab: Lab) -> None:
    for column, group in zip(st.columns(2, gap="xsmall"), ("metric", "scale"), strict=True):
        with column:
            show_groups(lab, group)
    show_groups(lab, "power", "weights", "lens", *controls.of_view(lab.scene))
    with st.container(key="sections", gap=None):
        for title, groups in controls.sections(lab.scene).items():
            if (section := st.expander(title, key=title, on_change="rerun")).open:
                with section:
                    show_groups(lab, *groups)
                    if title == "Evaluate" and st.button("Check with scikit-learn"):
                        sharing.check(lab.scene)
        if (section := st.expander("Make a lesson", key="Make a lesson", on_change="rerun")).open:
            with section:
                lesson_maker.show(lab)
    if about := controls.about(lab.scene):
        with st.container(key="about", gap="xxsmall"):
            for text in about:
                st.text(text)
