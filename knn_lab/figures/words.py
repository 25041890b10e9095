"""The sentences on the page, as plain text."""

from collections.abc import Sequence

import numpy as np

from knn_lab.core.arrays import Array
from knn_lab.figures.sums import Written
from knn_lab.scene.scene import Settings
from knn_lab.study.digits import EXACT, number
from knn_lab.study.study import Study
from knn_lab.study.verdict import Verdict

SCALES = {"none": "None", "standard": "Standard", "minmax": "Min-max", "whiten": "Whitened"}


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(names: Sequence[str]) -> str:
    return " and ".join([", ".join(names[:-1]), names[-1]]) if len(names) > 1 else names[0]


def settings(chosen: Settings) -> str:
    parts = [f"k = {chosen.k:,}", chosen.distance.title]
    if chosen.distance.has_p:
        parts[-1] += f" p = {number(chosen.p, EXACT)}"
    if not chosen.weighting.is_equal:
        parts.append(f"weights: {chosen.weighting.title}")
    if chosen.ties == "lowest":
        parts.append("ties to lowest")
    if chosen.scale != "none":
        parts.append(SCALES[chosen.scale].lower())
    return ", ".join(parts)


def feature_names(study: Study) -> list[str]:
    """The names of the features as the model gets them."""
    names = [study.data.features[feature] for feature in study.scene.used]
    if study.columns.stretch != 1:
        names[study.axes[0]] += f" × {study.columns.stretch:g}"
    return names + [f"noise {i + 1}" for i in range(study.columns.noise_features)]


def distance(study: Study) -> str:
    is_scaled = study.scene.scale != "none" and not study.scene.distance.is_categorical
    return "Scaled distance" if is_scaled else "Distance"


def weight(study: Study, result: Verdict) -> str:
    """How a weight comes about, unless that is plain from the list."""
    weighting = study.scene.weighting
    if weighting.power is None:
        return f"A weight is {weighting.formula.format(distance='distance', farthest='k-th distance')}."
    if weighting.is_equal or result.distances[0] > 1e4 * study.model.eps:
        return ""
    softened = weighting.formula.format(distance=f"(distance + {number(study.model.eps, 6)})")
    return f"A weight is {softened}, so that no point has an infinite one."


def verdict(study: Study, result: Verdict | None) -> str:
    """Who won and why, then anything unusual about the vote."""
    if result is None:
        if len(study.data.X):
            return "No point is left to vote: all are hidden, dropped or held out for the test."
        return "There are no points yet. " + ("Add some on the map." if study.scene.board == "map" else "")
    sentences = [_winner(study, result) if study.data.classes else _mean(study, result)]
    if study.scene.k > len(result.rows):
        voters = "the only point votes" if len(result.rows) == 1 else f"all {len(result.rows):,} points vote"
        sentences.append(f"k = {study.scene.k:,} is above the number of points, so {voters}.")
    is_equally_far = len(result.rows) > 1 and np.ptp(result.distances) == 0
    if result.left_out is not None:
        last, left_out = study.data.rows[[result.rows[-1], result.left_out]]
        sentences.append(f"Rows {last} and {left_out} tie in distance for the last place; the earlier row is kept.")
    elif is_equally_far and not np.ptp(study.sample.X[result.rows], axis=0).any():
        sentences.append("These points are identical, so they rank in row order.")
    return " ".join(sentences)


def _winner(study: Study, result: Verdict) -> str:
    names, winner, kept = study.scene.classes, int(result.answer), len(result.rows)
    name, most = names[winner], result.totals[winner]
    if len(result.totals) == 1:
        return f"{name} wins everywhere: it is the only class with points."
    if len(result.leaders) > 1:
        each = counted(int(most), "vote")
        if not study.scene.weighting.is_equal:
            each = f"weight {Written(study, result).total(winner)}"
        why = f"{name}'s nearest point ranks first" if study.scene.ties == "nearest" else f"{name} is the lowest label"
        if study.scene.ties == "lowest" and study.scene.renamed:
            why = f"{name} was the lowest label before any renaming"
        return f"{name} wins a tie: {listed([names[c] for c in result.leaders])} have {each} each, and {why}."
    if kept == 1:
        return f"{name} wins: the nearest point is {name}."
    own = int((study.sample.y[result.rows] == winner).sum())
    if not study.scene.weighting.is_equal:
        return f"{name} wins with {most / result.votes.sum():.0%} of the weight, from {own:,} of the {kept:,} nearest."
    if own == kept:
        return f"{name} wins: the {kept:,} nearest points are all {name}."
    return f"{name} wins: {own:,} of the {kept:,} nearest points are {name}."


def _mean(study: Study, result: Verdict) -> str:
    prediction = Written(study, result).prediction
    if len(result.rows) == 1:
        return f"The prediction is {prediction}, the value of the nearest point."
    kind = "mean" if study.scene.weighting.is_equal else "weighted mean"
    return f"The prediction is {prediction}, the {kind} of the {len(result.rows):,} nearest values."


def scored(model: str, score: str) -> str:
    """A score's title. Scores are those of the current settings on every training point, and a view may show others."""
    return f"{model}: {score[0].lower()}{score[1:]}" if model else score


def scored_points(study: Study) -> str:
    """Where the points behind the scores are not those that are kept."""
    count = len(study.sample.train)
    if len(study.voters) == count:
        return ""
    if study.condensed is not None:
        return f"Scores are for all {count:,} training points, not the {len(study.voters):,} that vote on the map."
    return f"Scores are for all {count:,} training points, the hidden one included."


def curve_shape(study: Study, scores: Array) -> str:
    """The two things that students ask about."""
    scene = study.scene
    is_whole = len(scores) == len(study.sample.train) - 1
    if study.data.classes and is_whole and scores[-1] == 0 < scores[0]:
        return "It ends at 0%: when all others vote, the hidden point's class is outnumbered."
    if scene.k <= 3 and study.trained.outcomes == 2 and scene.weighting.is_equal and scene.ties == "nearest":
        return "The first step is flat: at k = 2, a tie goes to the nearer point."
    return ""
