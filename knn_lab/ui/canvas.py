"""The component that holds the map, the vote and the curve. It talks to the server by its own route."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st

from knn_lab.ui import sidebar
from knn_lab.ui.routes import FOLDER
from knn_lab.ui.visits import visit_for
from knn_lab.visitor.lab import Lab

_LOADER = f"""
const folder = location.origin + location.pathname.replace(/\\/?$/, "/{FOLDER}/");
export default (component) => {{
  // This page still runs an earlier release's scripts. Its work is stored, so it can start again.
  if ((window.knnLabFolder ??= window.Plotly ? "format 1" : folder) !== folder) return location.reload();
  import(folder + "streamlit.js").then(
    (host) => host.show(component),
    () => (component.parentElement.textContent = "The lab could not be loaded. Reload the page."),
  );
}};
"""


@contextmanager
def show() -> Iterator[Lab]:
    """Lends the visitor's lab to the sidebar, and then has the canvas catch up with it."""
    offered = st.session_state.setdefault("token", secrets.token_hex(16))
    component = st.components.v2.component("knn_canvas", js=_LOADER, isolate_styles=False)
    # A page keeps the first token that it is offered, and names it to any later session.
    named = component(key="canvas", data=offered, on_call_change=lambda: None).get("call") or {}
    visit = st.session_state.visit = visit_for(str(named.get("token", offered)))
    with visit.lab.lock:
        visit.in_sidebar = sidebar.outline(visit.lab)
        yield visit.lab
    if visit.redraw:
        visit.redraw()
