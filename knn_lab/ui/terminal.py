"""What the terminal says when the lab starts."""

import os
import webbrowser
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from ipaddress import IPv4Address

import segno
import streamlit as st

from knn_lab.ui import network
from knn_lab.ui.command import CLASSROOM_ADDRESS

# Two spaces on a fixed white or black. segno's own drawing uses the terminal's colours, so a light theme inverts it.
_WHITE, _BLACK, _RESET = "\033[48;5;231m  ", "\033[48;5;16m  ", "\033[0m"


@asynccontextmanager
async def welcome(app: st.App) -> AsyncIterator[None]:
    """Prints the lab's address and opens it. For an `st.App`, Streamlit would open no browser."""
    if address := os.environ.get(CLASSROOM_ADDRESS):
        announce_classroom(_url(address), IPv4Address(address))
    url = _url(_own_host())
    print(f"\nKNN Lab is running. Your URL: {url}\n", flush=True)
    if not st.get_option("server.headless"):
        webbrowser.open(url)
    yield


def _url(host: str) -> str:
    scheme = "https" if st.get_option("server.sslCertFile") else "http"
    host = f"[{host}]" if ":" in host else host
    return f"{scheme}://{host}:{st.get_option('server.port')}/{st.get_option('server.baseUrlPath').strip('/')}".rstrip(
        "/"
    )


def _own_host() -> str:
    """The browser keeps work by address, so a server that listens everywhere is opened where it always is."""
    host = st.get_option("server.address")
    return "127.0.0.1" if host in (None, "0.0.0.0", "::") else host


def announce_classroom(url: str, address: IPv4Address) -> None:
    print(f"\nClassroom mode: anyone on this network can open {url}\nEach visitor gets a lab of their own.")
    if address.is_global:
        print("This address is public: unless a firewall is in the way, anyone on the internet can open it too.")
    for other, adapter in network.own_addresses().items():
        if other != address and network.is_on_a_network(other):
            print(f"If the class is on the network of {adapter}, add --address {other}")
    print(f"\n{qr_code(url)}")


def qr_code(url: str) -> str:
    rows = segno.make_qr(url).matrix_iter(border=2)
    return "\n".join("".join(_BLACK if is_dark else _WHITE for is_dark in row) + _RESET for row in rows)
