"""Telling a class where the lab is."""

import os
from urllib.parse import urlsplit

import streamlit as st

from knn_lab.ui.command import CLASSROOM_ADDRESS
from knn_lab.ui.copy_box import copy_box

THIS_COMPUTER = ("127.0.0.1", "localhost", "::1", "0.0.0.0")


def public_address() -> str:
    return as_others_reach(st.context.url or "")


def as_others_reach(address: str) -> str:
    """The page's address as others should open it, with no slash at the end."""
    url = urlsplit(address)
    if CLASSROOM_ADDRESS in os.environ and url.hostname in THIS_COMPUTER:
        host = os.environ[CLASSROOM_ADDRESS]
        url = url._replace(netloc=f"{host}:{url.port}" if url.port else host)
    return url.geturl().rstrip("/")


def invitation() -> None:
    if CLASSROOM_ADDRESS in os.environ and st.button("Invite the class", width="stretch"):
        _invite(public_address())


@st.dialog("Join the lab")
def _invite(url: str) -> None:
    import segno

    st.image(segno.make_qr(url).png_data_uri(scale=14), width="stretch", alt=f"QR code for {url}")
    copy_box(url, "The lab's address")
    st.caption("Anyone on this network can open that address. Each visitor gets a lab of their own.")
