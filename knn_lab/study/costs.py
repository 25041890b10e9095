"""What a query costs a k-d tree: the scene's own search, and mean counts on uniform random points.

A count is of distances to points. The checks of whether the ball reaches a cell are not in it.
"""

from typing import NamedTuple

import numpy as np

from knn_lab.core import kd_tree
from knn_lab.core.clock import time_left
from knn_lab.core.kd_tree import Cell, Event
from knn_lab.core.metrics import Distance
from knn_lab.core.models import KNN
from knn_lab.scene.scene import Scene
from knn_lab.study.jobs import Slices
from knn_lab.study.study import Study

MAX_POINTS = 2_000  # Plain Python searches this many within a frame, even if it can prune nothing.
MAX_K = 25  # on the charts
QUERIES = 20


class Size(NamedTuple):
    points: int
    features: int


class Cost(NamedTuple):
    measured: float  # the mean over the queries
    points: int
    features: int


SIZES = {
    "points": tuple(Size(points, 2) for points in (10, 30, 100, 300, 1_000, 3_000, 10_000)),
    "features": tuple(Size(500, features) for features in range(1, 17)),
}


def why_no_pruning(scene: Scene) -> str:
    if Distance(scene.metric, scene.p).power is None:
        return f"This k-d tree prunes by gaps along the axes, and {scene.distance.title} distance is not made of them."
    return ""


def why_no_search(study: Study) -> str:
    if reason := why_no_pruning(study.scene):
        return reason
    if len(study.query) > 2:
        return f"A k-d tree's cells are drawn for 1 or 2 features. With {len(study.query):,}, they overlap on the map."
    if not 0 < len(study.voters) <= MAX_POINTS:
        return f"The k-d tree search takes from 1 to {MAX_POINTS:,} training points."
    return ""


# The scene's own search. Its rows are places in `study.voters`.


def tree(study: Study) -> Cell:
    if reason := why_no_search(study):
        raise ValueError(reason)
    return study.memo(_planted, study.nearest_voter)


def events(study: Study) -> list[Event]:
    return study.memo(_searched, tree(study), study.nearest_voter, tuple(study.query.tolist()), study.scene.k)


def events_so_far(study: Study) -> list[Event]:
    return events(study)[: study.scene.search_step]


def measured(study: Study) -> int:
    return len(kd_tree.measured(events(study)))


def measured_so_far(study: Study) -> int:
    return len(kd_tree.measured(events_so_far(study)))


def pruned(study: Study) -> int:
    """How many leaves the whole search never measures. One pruning can take several."""
    return leaves(study) - sum(event.kind == "measure" for event in events(study))


def leaves(study: Study) -> int:
    return study.memo(_leaf_count, tree(study))


def _planted(model: KNN) -> Cell:
    return kd_tree.plant(model.points.tolist())


def _searched(tree: Cell, model: KNN, query: tuple[float, ...], k: int) -> list[Event]:
    return list(kd_tree.search(tree, model.prepare(np.array([query]))[0].tolist(), k, model.distance.plain))


def _leaf_count(tree: Cell) -> int:
    return sum(not cell.halves for cell in kd_tree.cells(tree))


# Uniform random points, which take only k and the distance from the scene.


def charted_k(scene: Scene) -> int:
    return min(scene.k, MAX_K)


def growth(study: Study, against: str) -> tuple[Cost, ...]:
    """The cost at each of SIZES[against] that is done so far."""
    scene = study.scene
    if reason := why_no_pruning(scene):
        raise ValueError(reason)
    return study.memo.job(_growth, SIZES[against], charted_k(scene), scene.metric, scene.p)


def at_most_points(study: Study) -> Cost | None:
    return next(reversed(growth(study, "points")), None)


def at_most_features(study: Study) -> Cost | None:
    return next(reversed(growth(study, "features")), None)


def features_past_half(study: Study) -> int | None:
    """The fewest features with which the tree measures over half of the points, if it ever does."""
    return next((cost.features for cost in growth(study, "features") if cost.measured > cost.points / 2), None)


def uniform(size: Size) -> tuple[list[list[float]], list[list[float]]]:
    """Queries and points in the unit cube."""
    places = np.random.RandomState(0).rand(QUERIES + size.points, size.features).tolist()
    return places[:QUERIES], places[QUERIES:]


def _growth(sizes: tuple[Size, ...], k: int, metric: str, p: float) -> Slices[tuple[Cost, ...]]:
    distance = Distance(metric, p).plain
    found: tuple[Cost, ...] = ()
    for size in sizes:
        queries, points = uniform(size)
        tree, count = kd_tree.plant(points), 0
        for query in queries:
            for event in kd_tree.search(tree, query, k, distance):
                count += len(event.distances)
                if time_left() < 0:
                    yield len(found) / len(sizes), found
        found += (Cost(count / len(queries), *size),)
    yield 1.0, found
