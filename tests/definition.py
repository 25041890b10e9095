"""A model's answers by the plain definition, which shares no code with the fast paths."""

from functools import partial

from knn_lab import KNNClassifier
from knn_lab.core import formulas, steps
from knn_lab.core.metrics import METRICS
from knn_lab.core.weightings import WEIGHTINGS


class Definition:
    """It takes the model's settings and its scaled points, and nothing that the model has worked out from them."""

    def __init__(self, model):
        self.model, self.points, self.targets = model, model.points.tolist(), model.decode(model.targets).tolist()
        metric, self.weight = METRICS[model.metric], WEIGHTINGS[model.weights].plain
        self.distance = partial(metric.plain, p=model.p) if metric.has_p else metric.plain
        if self.weight is formulas.inverse:
            self.weight = partial(formulas.inverse, eps=formulas.softening(self.points))

    def rank(self, query):
        """For a prepared query."""
        return steps.rank(steps.measure(list(map(float, query)), self.points, self.distance))

    def answer(self, neighbours):
        if isinstance(self.model, KNNClassifier):
            return steps.elect(steps.tally(neighbours, self.targets, self.weight), self.model.ties)
        return steps.average(neighbours, self.targets, self.weight)

    def predict(self, queries):
        return [self.answer(steps.keep(self.rank(query), self.model.k)) for query in self.model.prepare(queries)]

    def left_out(self, row, k):
        others = [*self.points[:row], *self.points[row + 1 :]]
        ranked = steps.keep(steps.rank(steps.measure(self.points[row], others, self.distance)), k)
        return [(distance, other + (other >= row)) for distance, other in ranked]
