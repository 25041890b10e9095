"""Each layer of the map, as it reaches the frame, against the plain definition, scikit-learn or SciPy."""

import re

import numpy as np
import pytest
from scipy import ndimage, stats
from scipy.spatial.distance import cdist
from sklearn.neighbors import KNeighborsClassifier

from knn_lab.core.weightings import WEIGHTINGS
from knn_lab.figures import style
from knn_lab.scene.scene import change
from tests.frames import (
    at_each_pixel,
    beside_a_border,
    classes_in,
    definition_of,
    few_cells,  # noqa: F401
    frame,
    lines,
    opacity,
    pixels,
    places,
)
from tests.scenes import generated

SPIRALS = generated("spirals", {"k": 4, "curves": ()}, size=30)
WAVE = generated("wave", {"k": 4, "curves": ()}, size=30)
PEER_WEIGHTS = {
    "uniform": "uniform",
    "distance": "distance",
    "gaussian": lambda distances: stats.norm.pdf(distances, scale=distances[:, -1:]),
}
PEER_METRICS = [
    ({"metric": "euclidean"}, {"metric": "euclidean"}),
    ({"metric": "manhattan"}, {"metric": "cityblock"}),
    ({"metric": "chebyshev"}, {"metric": "chebyshev"}),
    ({"metric": "minkowski", "p": 1.3}, {"metric": "minkowski", "p": 1.3}),
    ({"metric": "cosine"}, {"metric": "cosine"}),
]


def vote_shares(image, scene):
    peer = KNeighborsClassifier(scene.k, weights=PEER_WEIGHTS[scene.weights]).fit(scene.data.X, scene.data.y)
    return at_each_pixel(image, peer.predict_proba)


@pytest.mark.parametrize(
    "settings",
    [
        *(ours for ours, _ in PEER_METRICS[1:]),
        *({"weights": name} for name in WEIGHTINGS),
        {"ties": "lowest"},
        {"scale": "whiten"},
    ],
    ids=str,
)
def test_each_pixel_has_its_winners_colour_and_borders_are_stronger(settings):
    scene = change(SPIRALS, **settings)
    (image,) = frame(scene)["map_images"]
    winners = at_each_pixel(image, definition_of(scene).predict)
    assert (classes_in(image) == winners).all()
    assert ((opacity(image) > 0.5) == beside_a_border(winners)).all()
    assert opacity(image).min() > 0.1


def test_the_regions_fill_the_box():
    parts = frame(SPIRALS)
    (image,) = parts["map_images"]
    edges = image["x"], image["x"] + image["sizex"], image["y"] - image["sizey"], image["y"]
    assert edges == pytest.approx(parts["box"])


@pytest.mark.parametrize("weights", WEIGHTINGS)
def test_each_pixel_has_its_values_colour_on_the_legends_scale(weights):
    scene = generated("hills", {"k": 4, "weights": weights}, size=30)
    parts = frame(scene)
    (image,) = parts["map_images"]
    low, high = map(float, re.search('min="(.*?)" max="(.*?)"', parts["html:chips"]).groups())
    stops = np.array([list(bytes.fromhex(code)) for code in re.findall("#([0-9A-F]{6})", parts["html:chips"])])
    values = at_each_pixel(image, definition_of(scene).predict)
    for channel in range(3):
        expected = np.interp(values, np.linspace(low, high, len(stops)), stops[:, channel])
        assert np.abs(pixels(image)[..., channel] - expected).max() < 4


@pytest.mark.parametrize("weights", PEER_WEIGHTS)
def test_the_tint_deepens_with_the_winners_share(weights):
    scene = change(SPIRALS, regions="shares", weights=weights, ties="lowest")
    (image,) = frame(scene)["map_images"]
    shares = vote_shares(image, scene)
    assert (classes_in(image) == shares.argmax(axis=-1)).all()
    inside = ~beside_a_border(shares.argmax(axis=-1))
    expected = np.interp(shares.max(axis=-1), [1 / 3, 1], [0.02, 0.5])
    assert np.abs(opacity(image) - expected)[inside].max() < 0.02


@pytest.mark.parametrize("regions", ["solid", "shares"])
def test_stripes_cover_the_tied_votes_and_nothing_else(regions):
    scene = change(SPIRALS, mark_ties=True, regions=regions)
    (image,) = frame(scene)["map_images"]
    shares = np.sort(vote_shares(image, scene))
    is_tied, is_inked = shares[..., -1] == shares[..., -2], classes_in(image) == -1
    assert not is_inked[~is_tied].any()
    assert is_inked[is_tied].mean() == pytest.approx(2 / 7, abs=0.04)


@pytest.mark.parametrize(("axes", "stretch"), [((0, 1), 1), ((1, 0), 1), ((0, 1), 3), ((1, 0), 3)])
def test_the_bayes_boundary_is_where_the_likeliest_class_changes(axes, stretch):
    scene = generated("blobs", {"axes": axes, "stretch": stretch, "truth": True, "curves": ()}, size=30, balance=0.25)
    _, image = frame(scene)["map_images"]
    angles = 2 * np.pi * (np.arange(3) / 3 + 0.07)
    blobs = [stats.multivariate_normal(1.95 * np.array([np.cos(a), np.sin(a)]), 1.2**2) for a in angles]

    def likeliest(on_map):
        in_data = (on_map / [stretch, 1])[:, axes]
        return np.argmax([prior * blob.pdf(in_data) for prior, blob in zip((4, 2, 1), blobs, strict=True)], axis=0)

    boundary = beside_a_border(at_each_pixel(image, likeliest))
    assert opacity(image)[boundary].min() == 1
    assert opacity(image)[~ndimage.binary_dilation(boundary)].max() == 0


@pytest.mark.parametrize("stretch", [1, 3])
def test_the_truth_is_the_generators_function(stretch):
    (truth,) = lines(frame(change(WAVE, truth=True, regions="hidden", stretch=stretch)))
    x, y = (places(truth) / [stretch, 1]).T
    assert (x[0], x[-1]) == pytest.approx((-4, 4))
    assert y == pytest.approx(2.2 * np.sin(1.2 * x) + 0.25 * x)


@pytest.mark.parametrize("test_share", [0, 0.3])
def test_the_straight_line_is_the_least_squares_fit_to_the_training_points(test_share):
    parts = frame(change(WAVE, line=True, regions="hidden", test_share=test_share))
    training = [trace for trace in parts["map"]["data"] if trace.get("marker", {}).get("symbol") == "circle"]
    fit = stats.linregress(*places(*training).T)
    x, y = places(*lines(parts)).T
    assert tuple(x) == parts["box"][:2]
    assert y == pytest.approx(fit.intercept + fit.slope * x)


@pytest.mark.parametrize("weights", WEIGHTINGS)
def test_the_graph_is_the_prediction(weights):
    scene = change(WAVE, weights=weights)
    x, y = places(*lines(frame(scene))).T
    assert len(x) == 60
    assert y == pytest.approx(definition_of(scene).predict(x[:, None]))


def is_inside(outline, x, y):
    """A ray from inside crosses an outline an odd number of times."""
    start, end = outline, np.roll(outline, 1, axis=0)
    spans = (start[:, 1] > y) != (end[:, 1] > y)
    (x0, y0), (x1, y1) = start[spans].T, end[spans].T
    return np.sum(x0 + (y - y0) / (y1 - y0) * (x1 - x0) > x) % 2 == 1


@pytest.mark.parametrize(("ours", "theirs"), PEER_METRICS, ids=lambda settings: settings["metric"])
def test_the_ball_reaches_the_kth_neighbour(ours, theirs):
    scene = change(SPIRALS, query=(1.5, -2), k=9, **ours)
    parts = frame(scene)
    (image,) = parts["map_images"]
    (outline,) = [places(trace) for trace in parts["map_query"] if "fill" in trace]
    radius = np.sort(cdist([scene.query], scene.data.X, **theirs)[0])[scene.k - 1]
    radii = at_each_pixel(image, lambda cells: cdist([scene.query], cells, **theirs)[0] / radius)
    is_drawn = at_each_pixel(image, lambda cells: [is_inside(outline, *cell) for cell in cells])
    assert is_drawn[radii < 0.98].all()
    assert not is_drawn[radii > 1.02].any()


def test_each_point_is_drawn_in_its_place_and_its_classs_colour():
    traces = frame(change(SPIRALS, axes=(1, 0), stretch=2))["map"]["data"]
    assert [trace["marker"]["color"] for trace in traces] == list(style.COLOURS[:3])
    for label, trace in enumerate(traces):
        assert (places(trace) == SPIRALS.data.X[SPIRALS.data.y == label, ::-1] * [2, 1]).all()
