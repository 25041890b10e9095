"""Setting the page up, and finding this visitor's lab."""

from pathlib import Path

import streamlit as st
from streamlit import net_util

from knn_lab.ui.channel import Channel
from knn_lab.ui.lab import Lab

STATIC = Path(__file__).with_name("static")
_STYLE = "".join(path.read_text(encoding="utf-8") for path in sorted(STATIC.glob("*.css")))

# To vet a connection from an unknown origin, Streamlit would ask a public service for this machine's address.
net_util.get_external_ip = lambda: None  # type: ignore[assignment]


def open_lab() -> Lab:
    st.set_page_config("KNN Lab", str(STATIC / "icon.svg"), layout="wide", initial_sidebar_state=280)
    st.html(f"<style>{_STYLE}</style>")
    if "channel" not in st.session_state:
        st.session_state.channel = Channel(Lab(), st.query_params.to_dict())
    channel: Channel = st.session_state.channel
    if channel.client and st.query_params:
        st.query_params.clear()  # A link is opened once; after that, a reload keeps the edits.
    return channel.lab
