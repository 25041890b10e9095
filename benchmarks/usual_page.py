"""The peer for the page: how a clickable k-NN map is usually built in Streamlit. It has no curve."""

import numpy as np
import plotly.graph_objects as go
import streamlit as st
from sklearn.datasets import make_moons
from sklearn.neighbors import KNeighborsClassifier

if "X" not in st.session_state:
    st.session_state.X, st.session_state.y = make_moons(200, noise=0.25, random_state=0)


def add_point() -> None:
    for point in st.session_state.chart.selection.points[:1]:
        st.session_state.X = np.vstack([st.session_state.X, [point["x"], point["y"]]])
        st.session_state.y = np.append(st.session_state.y, 0)


def mesh(side: int) -> np.ndarray:
    return np.stack(np.meshgrid(*[np.linspace(-2, 3, side)] * 2), axis=-1).reshape(-1, 2)


X, y = st.session_state.X, st.session_state.y
k = st.sidebar.slider("k", 1, 50, 7)
regions = KNeighborsClassifier(k).fit(X, y).predict(mesh(200)).reshape(200, 200)
axis, lattice = np.linspace(-2, 3, 200), mesh(50)
figure = go.Figure(
    [
        go.Heatmap(x=axis, y=axis, z=regions, opacity=0.3, showscale=False, hoverinfo="skip"),
        go.Scatter(x=lattice[:, 0], y=lattice[:, 1], mode="markers", marker={"opacity": 0}, hoverinfo="none"),
        go.Scatter(x=X[:, 0], y=X[:, 1], mode="markers", marker={"color": y}, hoverinfo="skip"),
    ],
    {"height": 640, "showlegend": False},
)
st.plotly_chart(figure, key="chart", on_select=add_point, selection_mode="points")
