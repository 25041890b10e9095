"""Handing work over and taking it away: links, files and a script."""

from collections.abc import Callable

import streamlit as st

from knn_lab.scene import saved
from knn_lab.scene.work import Work
from knn_lab.study import takeaway
from knn_lab.study.study import Study
from knn_lab.ui.copy_box import copy_box
from knn_lab.ui.invitation import public_address
from knn_lab.ui.widgets import problem
from knn_lab.views import finished_study, view_of
from knn_lab.visitor.lab import Lab


def download(label: str, name: str, content: Callable[[], str | bytes], disabled: bool = False) -> None:
    st.download_button(label, content, name, on_click="ignore", disabled=disabled)


@st.dialog("Share", width="medium")
def share(lab: Lab) -> None:
    scene, work = lab.scene, Work(lab.scene, lab.lesson, lab.step)
    has_upload = any(data.is_private for data in saved.datasets_in(work))
    if not has_upload or st.toggle("Put my uploaded data in a link", help="Anyone with the link can read the data."):
        if code := saved.write_link(work):
            st.caption("This link brings back exactly this scene, for anyone who can reach this address.")
            copy_box(f"{public_address()}/?scene={code}", "The link")
        else:
            st.info("This scene is too large for a link. Save it as a scene file instead.")
    with lab.lock:
        is_empty = not len(view_of(lab.study).study.voters)
    with st.container(horizontal=True):
        download("Scene file", "scene.knn.json", lambda: saved.write(work))
        # Without the byte order mark, Excel garbles accents.
        as_csv = lambda: takeaway.points_csv(scene.data).encode("utf-8-sig")  # noqa: E731
        download("Points as CSV", "points.csv", as_csv, not len(scene.data.X))
        download("Python script", "knn_scene.py", lambda: takeaway.script(finished_study(Study(scene))), is_empty)
        is_checking = st.button("Check with scikit-learn", disabled=is_empty)
    if is_checking:
        with st.spinner("Asking scikit-learn"), lab.lock:
            st.text(takeaway.check_with_scikit_learn(finished_study(lab.study)))
    open_file(lab)


def open_file(lab: Lab) -> None:
    if file := st.file_uploader("Open a scene or lesson file", type="json"):
        try:
            lab.open(saved.read(file.getvalue()))
        except ValueError as error:
            problem(error)
        else:
            st.rerun()
