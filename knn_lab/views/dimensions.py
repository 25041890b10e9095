"""The curse of dimensionality: the score as noise features are added, and how alike the distances become."""

from typing import Any

import numpy as np

from knn_lab.core.arrays import Array
from knn_lab.core.models import KNN
from knn_lab.figures import charts, style, words
from knn_lab.figures.markup import join, note, tag
from knn_lab.scene.scene import MAX_NOISE_CELLS, change
from knn_lab.study import curves
from knn_lab.study.jobs import Slices, part_of, showing
from knn_lab.study.sample import Sample
from knn_lab.study.study import Study
from knn_lab.views.view import View

NOISE_COUNTS = (0, 1, 2, 5, 10, 20, 50, 100, 200)
MAX_ROWS = 1_000


class Dimensions(View):
    name, title, place = "dimensions", "Curse of dimensionality", 6
    controls = ("noise_features",)
    needs_map = lists_neighbours = False
    needs_query = True

    def note(self) -> str:
        features = words.counted(len(self.study.query), "feature")
        return f"With {features}, the nearest point is {nearest_over_farthest(self.study):.0%} as far as the farthest."

    def chart(self) -> charts.Chart:
        study, screen = self.study, self.screen
        if self.scene.board != "map":  # Noise cannot be added to symbols or to an image.
            return super().chart()
        scores = study.task.shown(np.array(by_dimension(study)))
        counts = np.array(NOISE_COUNTS) + len(self.scene.used)
        trace = style.line((counts[: len(scores)], scores), screen.ink, 2 * screen.zoom) | {"mode": "lines+markers"}
        x = {"type": "log", "range": np.log10(counts[[0, -1]] * [0.9, 1.1]).tolist(), "showgrid": False}
        x |= {
            "tickvals": counts[[0, 3, 5, 6, 8]].tolist(),
            "title": {"text": "features, noise included", "standoff": 0},
        }
        layout = charts.layout(screen, x, charts.score_axis(study))
        layout["shapes"] = [charts.upright(len(study.query), screen)]
        heading = tag("h2", f"Leave-one-out {study.task.score} against dimension")
        if len(study.sample.train) > MAX_ROWS:
            heading = join([heading, note(f"For a model of only {MAX_ROWS:,} of the points.")])
        return charts.Chart(heading, {"data": [trace], "layout": layout})

    def more_parts(self) -> dict[str, Any]:
        counts, edges = np.histogram(_relative_distances(self.study).clip(max=2.5), bins=50, range=(0, 2.5))
        bars = {
            "type": "bar",
            "x": (edges[1:] - 0.025).tolist(),
            "y": counts.tolist(),
            "marker": {"color": style.colour(0)},
        }
        x = {"range": [0, 2.5], "showgrid": False, "title": {"text": "distance / mean distance", "standoff": 0}}
        return {"histogram": {"data": [bars], "layout": charts.layout(self.screen, x, {"nticks": 3}) | {"bargap": 0.1}}}


def nearest_over_farthest(study: Study) -> float:
    distances = _relative_distances(study)
    return float(distances.min() / (distances.max() or 1))


def _relative_distances(study: Study) -> Array:
    """The query's distance to each point (or to a few thousand of them), over the mean distance."""
    return study.memo(_over_their_mean, study.nearest_voter, tuple(study.query.tolist()))


def _over_their_mean(model: KNN, query: tuple[float, ...]) -> Array:
    points = model.points[:: len(model.points) // 5_000 + 1]
    distances = model.distance.to_each(model.prepare(np.array([query]))[0], points)
    return distances / (distances.mean() or 1)


def by_dimension(study: Study) -> tuple[float, ...]:
    """The leave-one-out merit at this k with each of NOISE_COUNTS, which the scene's own noise does not change."""
    quiet = Study(change(study.scene, noise_features=0), study.memo)
    return study.memo.job(_with_more_noise, quiet.trained, quiet.sample)


def _with_more_noise(like: KNN, sample: Sample) -> Slices[tuple[float, ...]]:
    rows = np.sort(np.random.RandomState(0).permutation(sample.train)[:MAX_ROWS])
    merits: tuple[float, ...] = ()
    for count in NOISE_COUNTS:
        columns, X = sample.columns._replace(noise_features=count), sample.data.X
        done = len(merits) / len(NOISE_COUNTS)
        # A row's noise depends on its place among all rows, unless no scene could have this much noise.
        is_whole = count * len(X) <= MAX_NOISE_CELLS
        X = yield from showing(columns.applying_to(X if is_whole else X[rows], sample.noise_size, 0), done, merits)
        model = yield from showing(like.fitting_to(X[rows] if is_whole else X, sample.y[rows]), done, merits)
        one = curves.left_out_at_k(model)
        merits += ((yield from part_of(one, len(merits), len(NOISE_COUNTS), merits)).values.item(),)
        yield len(merits) / len(NOISE_COUNTS), merits
