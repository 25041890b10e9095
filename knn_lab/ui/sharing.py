"""Handing work over and taking it away: links, files and a script."""

import os
import re

import streamlit as st

from knn_lab.data import pace, room
from knn_lab.data.room import NoRoom
from knn_lab.scene import saved, sources
from knn_lab.scene.lesson import Lesson
from knn_lab.scene.scene import Scene
from knn_lab.scene.work import Work
from knn_lab.study import takeaway
from knn_lab.study.study import Study
from knn_lab.ui import sessions, tasks
from knn_lab.ui.command import PUBLISHED_ADDRESS
from knn_lab.ui.copy_box import copy_box
from knn_lab.ui.invitation import public_address
from knn_lab.ui.tasks import Export
from knn_lab.ui.widgets import problem
from knn_lab.ui.worksheet import worksheet
from knn_lab.views import finished_study, view_of
from knn_lab.visitor import files, sharing, weight
from knn_lab.visitor.lab import Lab


def saved_file(label: str, work: Work) -> Export:
    is_heavy = sources.numbers_in(saved.datasets_in(work)) > sources.MAX_READABLE
    return Export(label, sharing.file_name(work), lambda: saved.write_file(work), is_heavy)


@st.dialog("Share", width="medium")
def share(lab: Lab) -> None:
    from_the_start = isinstance(lab.lesson, Lesson) and st.toggle("Begin at the lesson's first step", True)
    scene, work = lab.scene, sharing.shared(lab, from_the_start)
    kind = sharing.kind_of(work)
    _link(work, kind)
    with lab.lock:
        shown = view_of(lab.study).study
        is_empty, is_condensed = not len(shown.voters), shown.condensed is not None
    is_large = weight.is_large(scene)
    exports = [
        saved_file(f"{kind.capitalize()} file", work),
        Export("Points as CSV", "points.csv", lambda: takeaway.csv_file(scene.data), is_large, not len(scene.data.X)),
        Export("Python script", "knn_scene.py", lambda: _script(scene), is_large or is_condensed, is_empty),
    ]
    with st.container(horizontal=True):
        wanted = [export for export in exports if export.button()]
    with st.container():
        for export in wanted:
            export.prepare()
    section = st.expander("Worksheet", on_change="rerun")
    if section.open:
        with section:
            worksheet(scene)
    open_file(lab)
    if st.button("Start a class", help="Students follow your scene on their phones, and answer your questions."):
        lab.class_requests += 1
        st.rerun()


def _link(work: Work, kind: str) -> None:
    consent = "Put my uploaded data in a link"
    if sharing.is_private(work) and not st.toggle(consent, help="Anyone with the link can read the data."):
        return
    box, site = st.container(), _published_address()
    with tasks.working(is_heavy=sources.numbers_in(saved.datasets_in(work)) > weight.MANY_POINTS):
        link = sharing.link(site or public_address(), work)
    with box:
        if not link:
            st.info(f"This {kind} is too large for a link. Save it as a {kind} file instead.")
            return
        st.caption(f"This link brings back exactly this {kind}, for anyone who can reach its address.")
        copy_box(link, "The link")
        if site:
            st.caption("The same, to embed in a course page:")
            copy_box(sharing.snippet(link), "The snippet")


def _published_address() -> str:
    """Of a static site, which students can reach when this computer is off."""
    known = st.session_state.get("published", os.environ.get(PUBLISHED_ADDRESS, ""))
    typed = st.text_input("Link to a published site instead", known, placeholder="https://example.org/knn/").strip()
    st.session_state.published = typed
    address = re.split("[?#]", typed)[0]
    if address and not re.fullmatch(r"https?://\S+", address, re.IGNORECASE):
        problem(ValueError("A site's address begins with https:// or http://, and has no spaces."))
        return ""
    return address


def _finished(scene: Scene) -> Study:
    """With a cache of its own, so that the visitor's lab stays free meanwhile."""
    room.need(weight.to_show(scene))
    study = Study(scene)
    view_of(study).study  # noqa: B018  This starts any job that decides who votes.
    while study.memo.progress < 1:
        pace.report("Finding the points that vote", study.memo.progress)
        study.memo.work()
    return finished_study(study)


def _script(scene: Scene) -> bytes:
    return takeaway.script_file(_finished(scene))


@st.dialog("Check with scikit-learn", width="medium")
def check(scene: Scene) -> None:
    if not len(Study(scene).voters):
        st.text("There are no points to vote.")
        return
    try:
        with tasks.working():
            report = takeaway.check_with_scikit_learn(_finished(scene))
    except NoRoom as error:
        problem(error)
    else:
        st.text(report)


def open_file(lab: Lab) -> None:
    if file := tasks.uploader("Open a scene or lesson file", saved.MAX_FILE_BYTES, type=files.ENDINGS):
        try:
            with tasks.working():  # Even a small file can name large samples.
                work = files.read(file.name, file.getvalue())
            lab.open(work)
        except ValueError as error:
            problem(error)
        except NoRoom as error:
            sessions.release_upload(file.file_id)
            problem(error)
        else:
            sessions.release_upload(file.file_id)
            st.rerun()
