"""The sidebar's way into the lesson editor, and to a lesson's file."""

from functools import partial

import streamlit as st

from knn_lab.figures.words import counted
from knn_lab.scene.work import Work
from knn_lab.ui import sharing
from knn_lab.visitor.lab import Lab


def show(lab: Lab) -> None:
    lesson, wanted = lab.draft.lesson, None
    if lesson.steps:
        st.text(f"{lesson.title}: {counted(len(lesson.steps), 'step')}")
    else:
        st.caption("Start from the scene in view, or press Edit in any lesson.")
    with st.container(horizontal=True, gap="xsmall"):
        st.button("Add this scene", on_click=lab.add_step)
        if lesson.steps:
            st.button("Give it", on_click=partial(lab.start_lesson, lesson))
            st.button("Edit it", on_click=partial(lab.start_editing, lesson), disabled=lab.is_editing)
            export = sharing.saved_file("Save", Work(lesson.pages[0].scene, lesson))
            wanted = export if export.button() else None
            st.button("New", help="Start another lesson. This one stays in Recent work.", on_click=lab.start_draft)
        if st.button("Open"):
            _open_lesson(lab)
    if wanted:
        wanted.prepare()


@st.dialog("Open a lesson")
def _open_lesson(lab: Lab) -> None:
    sharing.open_file(lab)
