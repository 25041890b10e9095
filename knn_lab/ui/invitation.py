"""Telling a class where the lab is."""

import os

import streamlit as st

from knn_lab.ui.command import CLASSROOM_URL


def invitation() -> None:
    if (url := os.environ.get(CLASSROOM_URL)) and st.button("Invite the class", width="stretch"):
        _invite(url)


@st.dialog("Join the lab")
def _invite(url: str) -> None:
    import segno

    st.image(segno.make_qr(url).png_data_uri(scale=14), width="stretch", alt=f"QR code for {url}")
    st.code(url, language=None)
    st.caption("Anyone on this network can open that address. Each visitor gets a lab of their own.")
