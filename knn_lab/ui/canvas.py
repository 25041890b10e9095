"""The component that holds the map, the vote and the curve, in a fragment so that a gesture reruns only it."""

from importlib.resources import files

import streamlit as st
from streamlit.components.v1 import declare_component

from knn_lab.ui import sidebar
from knn_lab.ui.channel import Channel
from knn_lab.ui.lab import Lab
from knn_lab.ui.page import STATIC

# Inline script travels with every frame, so it only fetches the real one.
_LOADER = f"""
const folder = (name) => location.origin + location.pathname.replace(/\\/?$/, `/component/{__name__}.${{name}}/`);
export default (component) => {{
  import(folder("static") + "main.js").then((lab) => lab.show(component, folder("plotly") + "plotly.min.js"));
}};
"""
_canvas = st.components.v2.component("knn_canvas", js=_LOADER, isolate_styles=False)


def show(lab: Lab) -> None:
    # Declaring a folder as a component is what makes Streamlit serve its files.
    if "serving" not in st.session_state:
        declare_component("static", path=STATIC)
        declare_component("plotly", path=str(files("plotly") / "package_data"))
        st.session_state.serving = True
    st.session_state.shown_in_sidebar = sidebar.outline(lab), bool(st.session_state.channel.client)
    _stage()
    st.button("Reconnect", key="wake")  # Hidden. link.js presses it to get a full run from a new server.


@st.fragment
def _stage() -> None:
    channel: Channel = st.session_state.channel
    channel.receive(st.session_state.get("canvas", {}).get("batch"))
    if st.session_state.shown_in_sidebar != (sidebar.outline(channel.lab), bool(channel.client)):
        st.rerun()
    _canvas(key="canvas", data=channel.frame(), on_batch_change=lambda: None)
