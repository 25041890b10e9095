"""The k-d tree against the definition, its counts against counted calls, and its view against both."""

import doctest
import json
import re
from functools import partial
from html import unescape
from itertools import count
from math import inf

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from knn_lab.core import clock, formulas, kd_tree, steps
from knn_lab.figures import style, trees
from knn_lab.scene import edits
from knn_lab.scene.scene import change
from knn_lab.study import costs
from knn_lab.study.memo import Memo
from knn_lab.study.study import Study
from knn_lab.views import picture, search_cost
from tests.frames import (
    SCREEN,
    as_written,
    checks,
    definition_of,
    few_cells,  # noqa: F401
    frame,
    lines,
    numbers,
    paragraphs,
    places,
    text,
    with_symbol,
)
from tests.scenes import Visitor, bundled, drawn, finished, generated, own

DISTANCES = [
    formulas.euclidean,
    formulas.manhattan,
    formulas.chebyshev,
    *(partial(formulas.minkowski, p=p) for p in (1.5, 3, 100)),
]
VALUES = [
    st.integers(-3, 3),  # a lattice, with duplicates
    st.integers(-9, 9).map(lambda i: i * 0.1),  # ties that rounding hides
    st.integers(0, 30).map(lambda i: (i % 2 * 2 - 1) * (1 + i * 3e-11)),  # chains of such ties
    st.integers(0, 20).map(lambda i: 1.7e9 + i),
    st.floats(-100, 100, width=32),
]
MOONS = generated("moons", {"lens": "tree", "k": 3, "query": (1.5, 1.75)}, size=60, classes=2)
SLANTED = np.random.RandomState(0).randn(50, 2) @ [[30, 1], [0, 0.6]] + [500, -7]
SCENES = {
    "moons": MOONS,
    "manhattan": change(MOONS, metric="manhattan", k=9),
    "standardised": own(SLANTED, np.arange(50) % 2, lens="tree", k=4, scale="standard", metric="chebyshev"),
    "whitened": own(SLANTED, np.arange(50) % 2, lens="tree", k=4, scale="whiten", metric="minkowski"),
    "axes swapped": edits.fit_view(own(SLANTED, np.arange(50) % 2, lens="tree", k=2, scale="whiten", axes=(1, 0))),
    "one feature": generated("wave", {"lens": "tree", "scale": "minmax"}, size=40),
}


@st.composite
def searches(draw):
    width, size = draw(st.integers(1, 4)), draw(st.integers(1, 70))
    place = st.lists(draw(st.sampled_from(VALUES)), min_size=width, max_size=width)
    points = draw(st.lists(place, min_size=size, max_size=size))
    k = draw(st.integers(1, 4) | st.integers(1, size + 2))
    return points, draw(place), k, draw(st.sampled_from(DISTANCES))


def calls(points, queries, k, distance):
    """How often searches hand one of these very points to the distance."""
    known, seen, tree = set(map(id, points)), [], kd_tree.plant(points)

    def counting(query, place):
        seen.append(id(place) in known)
        return distance(query, place)

    for query in queries:
        list(kd_tree.search(tree, query, k, counting))
    return sum(seen)


@settings(max_examples=400)
@given(searches())
def test_the_tree_finds_the_definitions_neighbours_and_counts_its_calls(case):
    points, query, k, distance = case
    events = list(kd_tree.search(kd_tree.plant(points), query, k, distance))
    assert kd_tree.neighbours(events, k) == steps.keep(steps.rank(steps.measure(query, points, distance)), k)
    assert len(kd_tree.measured(events)) == calls([list(point) for point in points], [query], k, distance)
    settled = [row for event in events if event.kind != "descend" for row in event.cell.rows]
    assert sorted(settled) == list(range(len(points)))


def test_a_chain_of_roundings_reaches_the_first_row():
    points = [[1 + i * 9e-11] for i in range(40, 0, -1)]
    assert kd_tree.neighbours(list(kd_tree.search(kd_tree.plant(points), [0], 1)), 1)[0][1] == 0


def test_cuts_are_medians_of_the_widest_feature():
    for cell in kd_tree.cells(kd_tree.plant(SLANTED.tolist())):
        inside = SLANTED[cell.rows]
        assert ((cell.low <= inside) & (inside <= cell.high)).all()
        assert bool(cell.halves) == (len(inside) > kd_tree.LEAF)
        if cell.halves:
            below, above = cell.halves
            assert len(above.rows) - len(below.rows) in (0, 1)
            assert np.flatnonzero(np.not_equal(below.high, cell.high)) == np.ptp(inside, axis=0).argmax()


def test_the_example_runs():
    assert doctest.testmod(kd_tree)[:2] == (0, 3)


def said(parts):
    (paragraph,) = re.findall('<p class="knn-lens"[^>]*>(.*?)</p>', parts["html:vote"])
    return [text(line).strip() for line in paragraph.split("<br>")]


def filled(parts, fill):
    return [trace for trace in parts["map_query"] if trace.get("fillcolor") == fill]


def rows_within(traces, spots):
    """Which spots lie in any of the traces' four-cornered outlines."""
    corners = places(*traces).reshape(-1, 2)
    found = set()
    for outline in corners[~np.isnan(corners[:, 0])].reshape(-1, 5, 2):
        sides, to_spots = np.diff(outline, axis=0), spots[:, None] - outline[:4]
        turns = sides[:, 0] * to_spots[..., 1] - sides[:, 1] * to_spots[..., 0]
        found |= set(np.flatnonzero((turns > 0).all(axis=1) | (turns < 0).all(axis=1)).tolist())
    return found


@checks("tree")
@pytest.mark.parametrize("name", SCENES)
def test_each_step_reaches_the_frame(name):
    """Replayed from the drawn cells alone: what is ringed, greyed and counted, and how large the ball is."""
    scene, memo = SCENES[name], Memo()
    definition, axes = definition_of(scene), list(scene.axes)
    spots = np.column_stack([scene.data.X[:, axes], scene.data.y])[:, :2]
    query = definition.model.prepare([scene.query])[0].tolist()
    distances = np.array(steps.measure(query, definition.points, definition.distance))
    measured, pruned, radius, kinds = set(), set(), inf, set()
    for step in count(1):
        study, parts = finished(change(scene, search_step=step), SCREEN, memo)
        sentence, tally = said(parts)
        current = rows_within(filled(parts, style.faded(trees.INK, 0.06)), spots)
        if sentence.startswith("Measure"):
            measured, before = measured | current, radius
            radius = sorted([*distances[list(measured)], *[inf] * scene.k])[scene.k - 1]
            assert ("shrinks" in sentence) == (radius < before < inf)
            assert numbers(sentence)[1:] == as_written([radius] * int(radius < before))
        elif "prune its" in sentence:
            pruned |= current
            assert distances[list(current)].min() > radius
        assert rows_within(filled(parts, search_cost.GREY), spots) == pruned
        assert numbers(tally) == [len(measured), len(spots)] == [costs.measured_so_far(study), len(spots)]
        if measured:
            rings = places(with_symbol(parts["map_query"], "circle-open"))
            assert sorted(rings.tolist()) == sorted(spots[list(measured)].tolist())
        balls = filled(parts, style.faded(SCREEN.ink, 0.07))
        assert len(balls) == (radius < inf)
        if balls:
            rim = definition.model.prepare(places(*balls)[:, np.argsort(axes)]).tolist()
            assert steps.measure(query, rim, definition.distance) == pytest.approx([radius] * len(rim))
        kinds.add(sentence.split()[0])
        if sentence.startswith("Done"):
            break
        assert numbers(sentence)[0] == len(current)

    assert kinds >= {"Descend", "Measure", "The"}
    assert measured | pruned == set(range(len(spots)))
    assert len(measured) == costs.measured(study) == calls(definition.points, [query], scene.k, definition.distance)
    leaves = [set(cell.rows) for cell in kd_tree.cells(costs.tree(study)) if not cell.halves]
    assert numbers(sentence) == [sum(leaf <= pruned for leaf in leaves), len(leaves)]
    assert parts["html:verdict"] == frame(change(scene, lens="none"))["html:verdict"]
    (spokes,) = [one for one in parts["map_query"] if one.get("line", {}).get("color") == style.faded(SCREEN.ink, 0.8)]
    ends = places(spokes).reshape(scene.k, -1, 2)[:, -2]
    assert ends.tolist() == [spots[row].tolist() for _, row in definition.rank(query)[: scene.k]]


def test_the_cuts_are_drawn_where_they_fall():
    points = (
        [(x, 0, 0) for x in (-4, -4, -4)] + [(-3, y, 1) for y in (2, 2, 2)] + [(x, 0, 0) for x in (1, 1, 1, 3, 3, 3)]
    )
    parts = frame(drawn(points, lens="tree"))
    first, second = (places(trace).reshape(-1, 3, 2)[:, :2] for trace in lines(parts))
    left, _, bottom, top = parts["box"]
    assert first[0, :, 0].tolist() == [-1, -1] and first[0, 0, 1] < bottom and first[0, 1, 1] > top
    assert second[0, :, 1].tolist() == [1, 1] and second[0, 0, 0] < left and second[0, 1, 0] == -1
    assert second[1, :, 0].tolist() == [2, 2]
    assert said(parts) == ["Cuts at medians make 4 cells.", "Measured 0 distances; brute force measures 12."]


def test_a_hidden_row_and_test_rows_are_not_in_the_tree():
    study, parts = finished(change(edits.ask_row(MOONS, 0), test_share=0.25, search_step=99), SCREEN)
    rings = places(with_symbol(parts["map_query"], "circle-open")).tolist()
    assert numbers(said(parts)[1])[1] == len(study.voters) < 46
    assert all(place in rings for place in MOONS.data.X[study.verdict.rows].tolist())


def test_the_buttons_walk_the_search():
    visitor = Visitor().show(MOONS)

    def press(name):
        part = visitor.parts["html:chart" if "against" in name else "html:vote"]
        (gesture,) = re.findall(f'data-gesture="([^"]*)" id="knn-{name}"', part)
        visitor.do(**json.loads(unescape(gesture)))
        return said(visitor.parts)[0]

    walk = [press("search-step") for _ in range(13)]
    assert len(set(walk[:12])) > 8 and walk[-2] == walk[-1] == "Done: 13 of 16 cells pruned."
    assert [press("search-back"), press("search-back")] == walk[10:8:-1]
    assert press("search-start") == press("search-back") == "Cuts at medians make 16 cells."
    assert press("search-end") == walk[-1]
    press("against-features")
    assert "500 uniform random points, k = 3" in visitor.parts["html:chart"]


@pytest.mark.parametrize(("against", "metric", "k"), [("points", "manhattan", 40), ("features", "euclidean", 3)])
def test_the_chart_counts_calls(against, metric, k):
    study, parts = finished(change(MOONS, against=against, metric=metric, k=k), SCREEN)
    brute, tree = parts["chart"]["data"]
    sizes, k = costs.SIZES[against], min(k, costs.MAX_K)
    assert numbers(parts["html:chart"])[-1] == k
    assert brute["x"] == tree["x"] == [getattr(size, against) for size in sizes]
    for size, mean, whole in zip(sizes, tree["y"], brute["y"], strict=True):
        queries, points = costs.uniform(size)
        assert np.shape(points) == (whole, size.features)
        assert mean == calls(points, queries, k, getattr(formulas, metric)) / len(queries)
    if against == "points":
        assert costs.at_most_points(study) == (tree["y"][-1], 10_000, 2)
        assert tree["y"][-1] < 100
    else:
        assert costs.at_most_features(study) == (tree["y"][-1], 500, 16)
        first = costs.features_past_half(study)
        assert max(tree["y"][: first - 1]) <= 250 < tree["y"][first - 1] < 490 < tree["y"][-1]


def test_the_chart_pauses_by_the_clock_and_outlasts_a_drag(monkeypatch):
    memo, ticks = Memo(), count()
    finished(MOONS, SCREEN, memo)
    jobs = set(memo._earlier[costs._growth].items())
    picture(Study(change(MOONS, query=(0, 0), search_step=4), memo), SCREEN)
    assert set(memo._earlier[costs._growth].items()) == jobs

    monkeypatch.setattr(clock, "now", lambda: next(ticks) / 100)
    study = Study(MOONS)
    assert costs.at_most_features(study) is None
    assert study.memo.progress < 1


@pytest.mark.parametrize(
    ("scene", "reason"),
    [
        (change(MOONS, metric="cosine"), "Cosine distance"),
        (change(MOONS, noise_features=1), "With 3, they overlap"),
        (bundled("iris"), "With 4, they overlap"),
        (generated("moons", size=costs.MAX_POINTS + 1), "to 2,000 training points"),
        (own(np.eye(4), np.arange(4) % 2, metric="hamming"), "needs the map"),
        (drawn([]), "at least 3"),
    ],
)
def test_it_says_why_it_does_not_apply(scene, reason):
    parts = picture(Study(change(scene, lens="tree")), SCREEN)
    assert reason in text(paragraphs(parts["html:detail"], "knn-lens")[0])
    for fact in (costs.measured, costs.measured_so_far, costs.pruned, costs.leaves):
        with pytest.raises(ValueError):
            fact(Study(scene))


def test_no_cost_is_quoted_for_cosine():
    for fact in (costs.at_most_points, costs.at_most_features, costs.features_past_half):
        with pytest.raises(ValueError, match="Cosine"):
            fact(Study(change(MOONS, metric="cosine")))
