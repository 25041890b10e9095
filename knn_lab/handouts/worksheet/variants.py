"""Different questions that are equally hard: first points without tied distances, then classes without tied votes."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice

import numpy as np
from numpy.random import RandomState  # Unlike a Generator's, its stream is the same in every release.

from knn_lab.core import arrays
from knn_lab.core.arrays import Array
from knn_lab.core.metrics import Distance
from knn_lab.core.scaling import Scaler
from knn_lab.data import pace
from knn_lab.handouts.worksheet.question import LOO_KS, Question, as_it_stands
from knn_lab.scene.scene import Scene, Settings

MAX_VARIANTS = 500
MAX_SEED = 2**32 - 1
MOVES = 24  # tried at once
MOST_ROUNDS = 150  # of moves, before a fresh start
LABELLINGS = 150  # tried on one layout
MOST_LAYOUTS = 1_000  # for one variant
METRIC_LAYOUTS = 6  # tried for a variant whose answer is to change with the distance
PILOTS, PILOT_LAYOUTS = 9, 45  # If they need more between them, a class's worth would take too long.
STUCK = 6  # A layout that is given up takes about as long as this many others, and counts as such.
CLEARANCE = 1 / 50  # of the grid's side, between the query and the 1-NN boundary
CLEAR_WIN = 1.02  # A weighted vote must survive a student's rounding.

_TOO_FEW = (
    "With these classes and settings, too few questions have no ties and an answer that changes. "
    "Try k = 3, fewer classes, or more points in each class."
)
_UNSCALED = Scaler(np.zeros(2), np.ones(2))
CLASSIC = Question(np.zeros((10, 2)), np.arange(10) % 2, np.zeros(2), Settings(k=3), ("x", "y"), ("A", "B"), _UNSCALED)


def pattern_of(scene: Scene) -> Question:
    """What variants keep of a scene. Raises ValueError, saying what to change, if it can have none."""
    pattern = as_it_stands(scene)
    if not pattern.classes:
        raise ValueError("Variants need classes. For regression, make one sheet of the scene itself.")
    if scene.scale != "none":
        raise ValueError("Variants have distances that can be worked by hand. Set Scaling to None.")
    if pattern.model.distance.power not in (1, 2, 3, np.inf):
        raise ValueError(
            "Variants have distances that can be worked by hand. "
            "Choose Euclidean, Manhattan, Chebyshev, or Minkowski with p = 1, 2 or 3."
        )
    return replace(pattern, names=())


def variants(pattern: Question, count: int, seed: int) -> list[Question]:
    """A larger count only adds to the list."""
    if not 1 <= count <= MAX_VARIANTS:
        raise ValueError(f"There can be 1 to {MAX_VARIANTS} variants, not {count:,}.")
    if not 0 <= seed <= MAX_SEED:
        raise ValueError(f"The seed must be from 0 to {MAX_SEED}.")
    pattern = replace(pattern, side=_side(pattern))
    usual, dice = _usual_difficulty(pattern), RandomState(seed)
    found: dict[frozenset[tuple[float, ...]], Question] = {}
    for _ in pace.through(range(count), "Making the variants"):
        # Left to chance the two distances hardly ever disagree, and that part could be copied from the first.
        tries = METRIC_LAYOUTS if pattern.other_metric and dice.rand() < 0.5 else 0
        candidates = chain(_candidates(pattern, dice, tries, by_metric=True), _candidates(pattern, dice, MOST_LAYOUTS))
        for question, difficulties, labellings in candidates:
            fits = np.flatnonzero((np.abs(difficulties - usual) <= 1).all(axis=1))
            if len(fits) and (places := frozenset(map(tuple, question.X.tolist()))) not in found:
                found[places] = replace(question, y=labellings[fits[0]])
                break
        else:
            raise ValueError(_TOO_FEW)
    return list(found.values())


def _side(pattern: Question) -> int:
    """The smallest grid on which ties are easily avoided. Manhattan and Chebyshev distances take few values."""
    count = len(pattern.y)
    if len(pattern.features) == 1:
        return 30 if count <= 10 else 60
    if pattern.model.distance.power == np.inf:
        return 20 if count <= 10 else 30
    if pattern.model.distance.power == 1:
        return 15 if count <= 10 else 20 if count <= 14 else 30
    return 10 if count <= 12 else 15


def _usual_difficulty(pattern: Question) -> Array:
    """That of the most typical of a few questions. It owes nothing to the seed, so that a resit is as hard."""
    candidates = _candidates(pattern, RandomState(0), PILOT_LAYOUTS)
    pilots = np.array([difficulties[0] for _, difficulties, _ in islice(candidates, PILOTS)])
    if len(pilots) < PILOTS:
        raise ValueError(_TOO_FEW)
    return pilots[np.abs(pilots[:, None] - pilots).sum(axis=(1, 2)).argmin()]


def _candidates(
    pattern: Question, dice: RandomState, most: int, by_metric: bool = False
) -> Iterator[tuple[Question, Array, Array]]:
    """Layouts, each with the difficulties and the classes of its good labellings."""
    while most > 0:
        places = _layout(pattern, dice, by_metric)
        most -= STUCK if places is None else 1
        if places is None:
            continue
        question = replace(pattern, X=places[:-1], query=places[-1])
        labellings = _labellings(question, dice)
        is_good, errors = _judged(question, labellings)
        if by_metric and question.other_verdict:
            is_good &= labellings[:, question.other_verdict.rows[0]] != labellings[:, question.verdicts[1].rows[0]]
        if is_good.any():
            good = labellings[is_good]
            yield question, np.column_stack([errors[is_good], _boundary_pieces(question, good)]), good


def _layout(pattern: Question, dice: RandomState, by_metric: bool) -> Array | None:
    """The points and then the query. Few random layouts are free of ties, so points move until one is."""
    count, width = pattern.X.shape
    places = dice.randint(pattern.side + 1, size=(count + 1, width)).astype(float)
    places[-1] = dice.randint(pattern.side // 4, pattern.side - pattern.side // 4 + 1, size=width)
    faults = _faults(pattern, places[None], by_metric)[0]
    for _ in range(MOST_ROUNDS):
        if not faults.any():
            return places
        # A fault may be a neighbour's, so any point can move, and those at fault more often.
        movers = np.append(np.arange(count), np.repeat(np.arange(count), 3 * faults[:-1]))
        tried = np.tile(places, (MOVES, 1, 1))
        tried[np.arange(MOVES), dice.choice(movers, MOVES)] = dice.randint(pattern.side + 1, size=(MOVES, width))
        left = _faults(pattern, tried, by_metric)
        best = left.sum(axis=1).argmin()
        if left[best].sum() <= faults.sum():
            places, faults = tried[best], left[best]
    return None


def _faults(pattern: Question, layouts: Array, by_metric: bool) -> Array:
    """How many ties each point of each layout has, the query last. `by_metric` wants two distances to disagree."""
    distance, points, query = pattern.model.distance, layouts[:, :-1], layouts[:, -1:]
    between = _ties(distance, points[:, :, None], points[:, None])  # Each point is its own nearest.
    faults = between[..., : max(LOO_KS) + 1].sum(axis=-1)
    if pattern.other_model and distance.power in (1, np.inf):
        # Two points on a diagonal (Manhattan) or in line (Chebyshev) tie over an area, and so have no clear boundary.
        gaps = np.abs(points[:, :, None] - points[:, None])
        across, up = gaps[..., 0], gaps[..., 1]
        faults += (across == up if distance.power == 1 else across * up == 0).sum(axis=-1) - 1
    # Students rank every point, but only some distances take enough values for all to differ.
    ranks = None if pattern.other_model and distance.power in (2, 3) else max(pattern.ks)
    own = _ties(distance, query, points)[:, :ranks].sum(axis=-1) + (query == points).all(axis=-1).sum(axis=-1)
    if pattern.other_model:
        own += _ties(pattern.other_model.distance, query, points)[:, 0]
        if by_metric:
            ours, theirs = (one.measure(query, points) for one in (distance, pattern.other_model.distance))
            # Without a clear lead, the query would lie on the boundary.
            lead = ours[np.arange(len(ours)), theirs.argmin(axis=1)] - ours.min(axis=1)
            own += lead < CLEARANCE * pattern.side
    return np.column_stack([faults, own])


def _ties(distance: Distance, query: Array, points: Array) -> Array:
    """Whether each rank is as far as the next."""
    ranked = np.sort(distance.measure(query, points), axis=-1)
    return np.diff(ranked, axis=-1) <= arrays.SAME_DISTANCE * ranked[..., 1:]


def _labellings(question: Question, dice: RandomState) -> Array:
    """The pattern's classes, dealt along random directions with some noise, so that they gather but overlap."""
    count, width = question.X.shape
    directions = dice.randn(LABELLINGS, 1, width)
    along = (directions * question.X).sum(axis=-1) / np.linalg.norm(directions, axis=-1) / question.side
    along += dice.randn(LABELLINGS, count) * dice.uniform(0.05, 0.3, (LABELLINGS, 1))
    return np.sort(question.y)[along.argsort(axis=1).argsort(axis=1)]


def _judged(question: Question, labellings: Array) -> tuple[Array, Array]:
    """Which labellings are worth asking, and how many points each leave-one-out misses."""
    model, count = question.model.with_vote(1, question.settings.weights, "nearest"), len(question.y)
    is_good = np.ones(len(labellings), dtype=bool)

    def winners(distances: Array, rows: Array) -> Array:
        labels = labellings[:, rows].reshape(-1, rows.shape[1])
        totals = arrays.tally(labels, np.tile(model.votes(distances), (len(labellings), 1)), len(question.classes))
        second, first = np.sort(totals, axis=0)[-2:]
        is_good[:] &= (first > CLEAR_WIN * second).reshape(len(labellings), -1).all(axis=1)
        return arrays.elect(totals, labels, model.ties).reshape(len(labellings), -1)

    distances, rows = question.ranking
    answers = [winners(*arrays.keep(distances[None], rows[None], k)) for k in question.ks]
    if question.other_verdict:
        answers.append(labellings[:, question.other_verdict.rows])
    is_good &= (labellings[:, _owners_near_query(question)] == labellings[:, rows[:1]]).all(axis=1)
    others = model.search.nearest_others(np.arange(count), max(LOO_KS))
    errors = np.column_stack([(winners(*arrays.keep(*others, k)) != labellings).sum(axis=1) for k in LOO_KS])
    return is_good & (np.ptp(np.hstack(answers), axis=1) > 0) & (errors > 0).all(axis=1), errors


def _owners_near_query(question: Question) -> Array:
    """The points whose cells come so near the query that a boundary drawn by hand could pass on either side."""
    turns = np.linspace(0, 2 * np.pi, 32, endpoint=False)
    ring = np.column_stack([np.cos(turns), np.sin(turns)])[:, : len(question.query)]
    probes = question.query + 1.01 * CLEARANCE * question.side * ring  # A little more covers the gaps between them.
    return np.unique(question.model.distance.measure(probes[:, None], question.X).argmin(axis=-1))


def _boundary_pieces(question: Question, labellings: Array) -> Array:
    """How many pairs of points of different classes have cells that touch, as a coarse grid sees it."""
    count, width = question.X.shape
    along = np.linspace(0, question.side, 4 * question.side + 1 if width == 1 else 41)
    # Shifted, so that no probe lies on a border, where rounding could decide.
    probes = np.stack(np.meshgrid(*[along] * width), axis=-1) + np.array([0.0137, 0.0291])[:width]
    owners = question.model.distance.measure(probes[..., None, :], question.X).argmin(axis=-1)
    touch = np.zeros((count, count), dtype=bool)
    for lines in (owners, owners.T):
        touch[lines[:-1], lines[1:]] = True
    one, other = np.nonzero(np.triu(touch | touch.T, 1))
    return (labellings[:, one] != labellings[:, other]).sum(axis=1)
