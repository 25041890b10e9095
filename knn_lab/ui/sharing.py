"""Handing work over and taking it away: links, files, a script, and lessons of one's own."""

from collections.abc import Callable

import streamlit as st

from knn_lab.scene import saved, takeaway
from knn_lab.scene.saved import Lesson, Work
from knn_lab.scene.study import Study
from knn_lab.ui.lab import Lab
from knn_lab.ui.widgets import mirror, problem


def _download(label: str, name: str, content: Callable[[], str], disabled: bool = False) -> None:
    st.download_button(label, content, name, on_click="ignore", disabled=disabled)


@st.dialog("Share", width="medium")
def share(lab: Lab) -> None:
    scene, work = lab.scene, Work(lab.scene, lab.lesson, lab.step)
    datasets = saved.write_head(work)[1]
    has_upload = any(data.is_private for data in datasets)
    if not has_upload or st.toggle("Put my uploaded data in a link", help="Anyone with the link can read the data."):
        if code := saved.write_link(work):
            st.caption("This link brings back exactly this scene, for anyone who can reach this address.")
            st.code(f"{(st.context.url or '').rstrip('/')}/?scene={code}", language=None)
        else:
            st.info("This scene is too large for a link. Save it as a scene file instead.")
    is_large = saved.numbers_in(datasets) > saved.MAX_NUMBERS
    is_empty = not len(lab.study.voters)
    with st.container(horizontal=True):
        _download("Scene file", "scene.knn.json", lambda: saved.write(work), is_large)
        _download("Points as CSV", "points.csv", lambda: takeaway.points_csv(scene.data), not len(scene.data.X))
        _download("Python script", "knn_scene.py", lambda: takeaway.script(Study(scene).finished()), is_empty)
        is_checking = st.button("Check with scikit-learn", disabled=is_empty)
    if is_checking:
        with st.spinner("Asking scikit-learn"):
            st.text(takeaway.check_with_scikit_learn(lab.study))
    _open_file(lab)


def _open_file(lab: Lab) -> None:
    if file := st.file_uploader("Open a scene or lesson file", type="json"):
        try:
            lab.open(saved.read(file.getvalue()))
        except ValueError as error:
            problem(error)
        else:
            st.rerun()


@st.dialog("Open a lesson")
def _open_lesson(lab: Lab) -> None:
    _open_file(lab)


def own_lesson(lab: Lab) -> None:
    draft = lab.draft
    current = draft.title if draft else st.session_state.get("new title", "My lesson")

    def rename(title: str) -> None:
        st.session_state["new title"] = title
        lab.rename(title)

    def add() -> None:
        lab.collect(lab.draft.title if lab.draft else st.session_state.get("new title", current), st.session_state[key])

    st.text_input("Title", current, max_chars=200, **mirror("title", current, rename))
    key = f"caption {len(draft.steps) if draft else 0}"  # A new box, and so an empty one, for each scene.
    st.text_area("Caption for the scene in view", max_chars=saved.MAX_CAPTION, key=key)
    st.button("Add this scene", on_click=add)
    if draft := lab.draft:
        for number, step in enumerate(draft.steps):
            with st.container(horizontal=True, vertical_alignment="center", wrap=False):
                st.text(f"{number + 1}. {step.text[:40]}", width="stretch")
                st.button("Remove", key=f"discard {number}", type="tertiary", on_click=lab.discard, args=(number,))
    with st.container(horizontal=True, gap="xsmall"):
        if draft:
            lesson: Lesson = draft
            st.button("Give it", on_click=lab.give, args=(lesson,))
            _download("Save", "lesson.knn.json", lambda: saved.write(Work(lesson.steps[0].scene, lesson)))
        if st.button("Open"):
            _open_lesson(lab)
