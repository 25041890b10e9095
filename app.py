"""KNN Lab. Start it with: streamlit run app.py"""

import streamlit as st

from knn_lab.ui import canvas, page, sidebar

lab = page.open_lab()
with st.sidebar:
    sidebar.show(lab)
canvas.show(lab)
