"""KNN Lab. Start it with: streamlit run app.py"""

import streamlit as st
from starlette.middleware import Middleware

from knn_lab.ui import canvas, housekeeping, memory, page, routes, sidebar
from knn_lab.ui.classes.page import StudentPage


def main() -> None:
    page.set_up()
    with canvas.show() as lab, st.sidebar:
        sidebar.show(lab)


middleware = [Middleware(StudentPage), Middleware(memory.UploadGate)]
app = st.App(main, routes=routes.ROUTES, middleware=middleware, lifespan=housekeeping.lifespan)

if __name__ == "__main__":  # AppTest runs this file as a script.
    main()
