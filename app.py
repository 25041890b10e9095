"""KNN Lab. Start it with: streamlit run app.py"""

import streamlit as st

from knn_lab.ui import canvas, page, routes, sidebar, terminal


def main() -> None:
    page.set_up()
    with canvas.show() as lab, st.sidebar:
        sidebar.show(lab)


app = st.App(main, routes=routes.ROUTES, lifespan=terminal.welcome)

if __name__ == "__main__":  # AppTest runs this file as a script.
    main()
