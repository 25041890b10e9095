"""`plot_map` and `plot_curve` show what the model itself says."""

import numpy as np
import pytest

from knn_lab import KNNClassifier, KNNRegressor, leave_one_out, plot_curve, plot_map
from tests.test_figures import winding

X = np.random.default_rng(0).normal(size=(150, 2)) * [1, 40]
NAMES = np.array(["ash", "elm", "oak"])[(X[:, 0] > 0).astype(int) + (X[:, 1] > 20)]


def test_the_regions_are_the_models():
    model = KNNClassifier(3, "manhattan", weights="distance", scale="standard").fit(X, NAMES)
    drawn, places = plot_map(model, query=(0, 0)), X[:100] * 0.9
    for label, name in enumerate(model.classes_):
        [region] = [trace for trace in drawn.data if trace.meta == f"region {label}"]
        corners = np.array([region.x, region.y], dtype=float).T
        rings = [ring[:-1] for ring in np.split(corners, np.flatnonzero(np.isnan(corners[:, 0]))[:-1] + 1)]
        assert ((winding(rings, places @ [1, 1j]) != 0) == (model.predict(places) == name)).all()
    assert f"{model.predict([(0, 0)])[0]} wins" in drawn.layout.annotations[-1].text


@pytest.mark.parametrize(("max_k", "length"), [(None, 100), (12, 12), (140, 140), (10**6, 149)])
@pytest.mark.parametrize("model", [KNNClassifier().fit(X, NAMES), KNNRegressor().fit(X[:, 0], X[:, 1])], ids=range(2))
def test_the_curve_is_leave_one_out(model, max_k, length):
    assert plot_curve(model, max_k).data[0].y == pytest.approx(leave_one_out(model, length))


def test_what_cannot_be_plotted_is_named():
    bits = KNNClassifier(1, "hamming").fit(["101", "000"], ["A", "B"])
    assert "Query" in plot_map(bits, "100").data[-1].text
    for plot, message in (
        (lambda: plot_map(bits), "Give a query"),
        (lambda: plot_map(KNNClassifier()), "fit"),
        (lambda: plot_curve(bits, 0), "max_k"),
        (lambda: plot_curve(KNNClassifier().fit([1], ["A"])), "at least 2"),
    ):
        with pytest.raises(ValueError, match=message):
            plot()
