"""Setting the page up, and keeping the server to itself."""

import streamlit as st
from starlette.formparsers import MultiPartParser
from streamlit import net_util

from knn_lab.scene.saved import MAX_FILE_BYTES
from knn_lab.ui.routes import STATIC, WEB_FILES

_STYLE = "".join(path.read_text(encoding="utf-8") for path in WEB_FILES if path.suffix == ".css")

# To print its address, or to vet an unknown origin, Streamlit would ask a public service for this machine's.
net_util.get_external_ip = lambda: None  # type: ignore[assignment]
# Starlette would pass any upload over 1 MB through a temporary file.
MultiPartParser.spool_max_size = 2 * MAX_FILE_BYTES


def set_up() -> None:
    st.set_page_config("KNN Lab", str(STATIC / "icon.svg"), layout="wide", initial_sidebar_state=280)
    st.html(f"<style>{_STYLE}</style>")
