"""The sidebar's section for writing a lesson of one's own."""

from functools import partial

import streamlit as st

from knn_lab.scene.work import MAX_CAPTION, MAX_TITLE, Step, Work
from knn_lab.ui import sharing
from knn_lab.ui.widgets import mirror
from knn_lab.visitor.draft import Draft
from knn_lab.visitor.lab import Lab


def show(lab: Lab) -> None:
    draft, lesson = lab.draft, lab.draft.lesson

    def remove(step: Step) -> None:
        lab.edit_draft(lambda draft: draft.without_step(step))

    title = mirror("title", lesson.title, lambda text: lab.edit_draft(lambda draft: draft.with_title(text)))
    st.text_input("Title", lesson.title, max_chars=MAX_TITLE, live=True, **title)
    caption = mirror("caption", draft.caption, lambda text: lab.edit_draft(lambda draft: draft.with_caption(text)))
    with st.container(key="typed-caption"):  # See streamlit.js.
        st.text_area("Caption for the scene in view", draft.caption, max_chars=MAX_CAPTION, **caption)
    if st.button("Add this scene"):  # No callback: it must follow the caption's, which can come with the same click.
        lab.edit_draft(lambda draft: draft.with_step(lab.scene))
        st.rerun()
    for number, step in enumerate(lesson.steps, start=1):
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            st.text(f"{number}. {step.text[:40]}", width="stretch")
            st.button("Remove", key=f"remove {id(step)}", type="tertiary", on_click=partial(remove, step))
    if draft.removed:
        put_back = partial(lab.edit_draft, Draft.with_step_put_back)
        st.button(f"Put back step {draft.removed[-1][0] + 1}", type="tertiary", on_click=put_back)
    wanted = None
    with st.container(horizontal=True, gap="xsmall"):
        if lesson.steps:
            st.button("Give it", on_click=partial(lab.start_lesson, lesson))
            export = sharing.saved_file("Save", "lesson.knn.json", Work(lesson.steps[0].scene, lesson))
            wanted = export if export.button() else None
            st.button("New", help="Start another lesson. This one stays in Recent work.", on_click=lab.start_draft)
        if st.button("Open"):
            _open_lesson(lab)
    if wanted:
        wanted.prepare()


@st.dialog("Open a lesson")
def _open_lesson(lab: Lab) -> None:
    sharing.open_file(lab)
