"""How much a neighbour's vote weighs, one entry each. An entry needs only its first four fields."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from knn_lab.core import formulas, steps
from knn_lab.core.arrays import Array


@dataclass(frozen=True)
class Weighting:
    title: str
    plain: Callable[..., float]  # its twin in the definition
    arrays: Callable[[Array, Array, float], Array]  # of neighbours' distances, the k-th one's, and eps
    formula: str  # for the page, from {distance} and {farthest}
    # Given if a weight is (distance + eps) ** -power. It then owes nothing to k or to the other neighbours, so
    # one running total serves every k, and tiles can bound it.
    power: float | None = None
    peer: str | None = None  # its name in scikit-learn

    @property
    def is_equal(self) -> bool:
        return self.power == 0

    def plain_with(self, eps: float) -> Callable[[float, float], float]:
        return partial(self.plain, eps=eps) if self.power else self.plain


WEIGHTINGS = {
    "uniform": Weighting(
        "Equal", steps.equal, lambda distances, farthest, eps: np.ones_like(distances), "1", power=0, peer="uniform"
    ),
    "distance": Weighting(
        "By distance",
        formulas.inverse,
        lambda distances, farthest, eps: 1 / (distances + eps),
        "1/{distance}",
        power=1,
        peer="distance",
    ),
    "gaussian": Weighting(
        "Gaussian",
        formulas.gaussian,
        lambda distances, farthest, eps: np.exp(-((distances / np.where(farthest > 0, farthest, 1)) ** 2) / 2),
        "exp(−({distance}/{farthest})²/2)",
    ),
}
