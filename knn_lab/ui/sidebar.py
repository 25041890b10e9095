"""The sidebar's layout. A closed section does not run."""

from collections.abc import Callable

import streamlit as st
from msgspec import structs

from knn_lab import lessons
from knn_lab.data.generators import Recipe
from knn_lab.scene.scene import metrics_for
from knn_lab.ui import controls, data_controls, lesson_maker, sharing
from knn_lab.ui.invitation import invitation
from knn_lab.visitor.lab import Lab

_ON_THE_CANVAS = {"data", "k", "query", "view", "hidden", "step", "pinned", "test_rows", "starved_rows"}


def outline(lab: Lab) -> object:
    """All that the sidebar shows. A gesture that leaves this as it was need not redraw the sidebar."""
    data = lab.scene.data
    fields = {name: value for name, value in structs.asdict(lab.scene).items() if name not in _ON_THE_CANVAS}
    return (
        fields,
        data.origin,
        data.edited,
        data.features,
        data.classes,
        metrics_for(data),
        lab.lesson,
        lab.step,
        lab.draft,
    )


def show(lab: Lab) -> None:
    with st.container(horizontal=True, gap="xsmall", vertical_alignment="center", key="masthead"):
        st.title("KNN Lab", anchor=False)
        names = {f"{lessons.number_of(name)} · {title}": name for name, title in lessons.titles().items()}
        start = lambda: lab.start_lesson(names[st.session_state.lessons])  # noqa: E731
        st.menu_button("Lessons", list(names), key="lessons", on_click=start)
        if st.button("Share"):
            sharing.share(lab)
    invitation()
    if isinstance(lab.lesson, str):
        if wanted := lessons.pages(lab.lesson)[lab.step].source.controls:
            with st.container(key="for-this-step"):
                st.caption("For this step")
                for name in wanted:
                    controls.FOR_LESSONS[name](lab)
    else:
        _everything(lab)


def _everything(lab: Lab) -> None:
    data_controls.source(lab)
    left, right = st.columns(2, gap="xsmall")
    with left:
        controls.metric(lab)
    with right:
        controls.scale(lab)
    controls.power(lab)
    controls.weights(lab)
    controls.ties(lab)
    controls.lens(lab)
    on_map = lab.scene.board == "map"
    sections: dict[str, list[Callable[[Lab], None]]] = {
        "Map": [controls.regions, controls.mark_ties, controls.truth, controls.line] * on_map,
        "Evaluate": [controls.split, controls.curves, controls.axes, controls.scores],
        "Break it": [controls.stresses] * on_map,
        "Make a lesson": [lesson_maker.show],
    }
    with st.container(key="sections", gap=None):
        for title, contents in sections.items():
            if contents and (section := st.expander(title, key=title, on_change="rerun")).open:
                with section:
                    for control in contents:
                        control(lab)
    if not isinstance(lab.scene.data.origin, Recipe):
        with st.container(key="about", gap="xxsmall"):
            data_controls.about(lab)
