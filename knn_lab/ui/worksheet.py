"""The Share dialog's worksheet: an exam question and its key, or a variant for each student."""

import streamlit as st

from knn_lab.handouts.worksheet import files, variants
from knn_lab.handouts.worksheet.question import question_of
from knn_lab.scene.scene import Scene
from knn_lab.ui import tasks
from knn_lab.ui.widgets import problem

SCENE, LIKE_SCENE, CLASSIC = "This scene", "Variants of this scene", "Variants of the classic question"


def worksheet(scene: Scene) -> None:
    st.caption("A printable exam question, and a separate key. Open a saved sheet in your browser to print it.")
    source = st.radio("Make it from", [SCENE, LIKE_SCENE, CLASSIC], horizontal=True)
    try:
        made = files.files_of([question_of(scene)]) if source == SCENE else _variants(scene, source)
    except ValueError as error:
        problem(error)
        return
    if not made:
        return
    saves = {"Question": ("question.html", made[files.QUESTIONS]), "Key": ("key.html", made[files.KEYS])}
    if source != SCENE:
        saves = {
            "Questions": ("questions.html", made[files.QUESTIONS]),
            "Keys": ("keys.html", made[files.KEYS]),
            "Answers as CSV": ("answers.csv", made[files.ANSWERS]),
            "All as ZIP": ("worksheets.zip", files.zipped(made)),
        }
    with st.container(horizontal=True):
        for label, (name, content) in saves.items():
            st.download_button(label, content, name, on_click="ignore", type="primary", icon=":material/download:")
    if source != SCENE:
        st.caption("The ZIP also has a file for each student. Hand out only its folder of questions.")


def _variants(scene: Scene, source: str) -> files.Files | None:
    pattern = variants.CLASSIC if source == CLASSIC else variants.pattern_of(scene)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        count = st.number_input("Students", 1, variants.MAX_VARIANTS, 30)
        advice = (
            "The same seed gives the same sheets and keys to anyone. For an exam, choose one that is hard to guess."
        )
        seed = st.number_input("Seed", 0, variants.MAX_SEED, 1, help=advice)
        is_wanted = st.button("Make the sheets")
    if not is_wanted:
        return None
    with tasks.working():
        return files.files_of(variants.variants(pattern, count, seed), seed)
