"""Each generator's samples, densities and Bayes error agree, and the bundled data is what it says."""

import numpy as np
import pytest
from scipy.stats import norm

from knn_lab.data.bundled import BUNDLED
from knn_lab.data.dataset import Bundled, build, from_bit_strings
from knn_lab.data.generators import SHAPES, Classes, Population, Recipe

CLASS_SHAPES = [name for name, shape in SHAPES.items() if isinstance(shape, Classes)]


def test_bayes_error_of_two_gaussians_has_its_closed_form():
    population = Population(Recipe("blobs", classes=2, noise=0.5))
    apart = np.linalg.norm(population.shape.centres(0, 2) - population.shape.centres(1, 2))
    assert population.least_error() == pytest.approx(norm.cdf(-apart / 2 / population.sigma), abs=1e-4)


def test_pure_noise_cannot_beat_the_majority():
    population = Population(Recipe("noise", classes=2, balance=0.25))
    assert population.least_error() == pytest.approx(0.2, abs=1e-4)


@pytest.mark.parametrize("shape", CLASS_SHAPES)
@pytest.mark.parametrize(("classes", "noise", "balance"), [(2, 0.5, 1), (8, 0, 0.2), (3, 1, 0.5)])
def test_densities_describe_the_samples(shape, classes, noise, balance):
    population = Population(Recipe(shape, classes=classes, noise=noise, balance=balance))
    places, step = np.linspace(-20, 20, 1001, retstep=True)
    joint = population.densities(places, places)
    assert joint.sum(axis=(1, 2)) * step**2 == pytest.approx(population.priors, abs=1e-3)
    X, y = population.sample(40_000)
    across, up = np.rint((X.T + 20) / step).astype(int).clip(0, 1000)
    assert np.mean(joint[:, up, across].argmax(axis=0) != y) == pytest.approx(population.least_error(), abs=0.012)


@pytest.mark.parametrize("shape", sorted(SHAPES.keys() - CLASS_SHAPES))
def test_values_scatter_around_their_function(shape):
    population = Population(Recipe(shape))
    X, y = population.sample(20_000)
    assert np.var(y - population.shape.function(*X.T)) == pytest.approx(population.least_error(), rel=0.05)


def test_a_seed_names_one_sample():
    one, again, other = (build(Recipe(seed=seed)).X for seed in (4, 4, 5))
    assert (one == again).all()
    assert not np.isin(one[:, 0], other[:, 0]).all()


@pytest.mark.parametrize(
    ("name", "shape", "classes"),
    [
        ("penguins", (342, 4), 3),
        ("iris", (150, 4), 3),
        ("wine", (178, 13), 3),
        ("breast_cancer", (569, 30), 2),
        ("digits", (1797, 64), 10),
        ("digits_bw", (1797, 64), 10),
        ("diabetes", (442, 10), 0),
    ],
)
def test_bundled_data(name, shape, classes):
    data = build(Bundled(name))
    assert (data.X.shape, len(data.classes)) == (shape, classes)
    assert max(BUNDLED[name].axes) < shape[1]


def test_wine_has_its_class_names():
    assert build(Bundled("wine")).classes == ("cultivar 0", "cultivar 1", "cultivar 2")


def test_bit_strings_keep_leading_zeros():
    data = from_bit_strings("0011 odd one\n\n0100, even\n")
    assert (data.X.tolist(), data.classes) == ([[0, 0, 1, 1], [0, 1, 0, 0]], ("even", "odd one"))


@pytest.mark.parametrize(("text", "message"), [("01 A\n012 B", "Line 2"), ("01 A\n011 B", "3 bits"), (" ", "at least")])
def test_bad_bit_strings_name_their_line(text, message):
    with pytest.raises(ValueError, match=message):
        from_bit_strings(text)
