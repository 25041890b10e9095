"""The definition's distances and weights, as plain as steps.py. Each has an entry in metrics.py or weightings.py."""

from math import exp, sqrt


def euclidean(query: list, point: list) -> float:
    gaps = [a - b for a, b in zip(query, point)]
    return sqrt(sum(gap**2 for gap in gaps))


def manhattan(query: list, point: list) -> float:
    return sum(abs(a - b) for a, b in zip(query, point))


def chebyshev(query: list, point: list) -> float:
    return max(abs(a - b) for a, b in zip(query, point))


def minkowski(query: list, point: list, p: float) -> float:
    gaps = [abs(a - b) for a, b in zip(query, point)]
    unit = max(gaps) or 1  # In this unit, no power overflows.
    total = sum((gap / unit) ** p for gap in gaps)
    return max(gaps) * total ** (1 / p)


def cosine(query: list, point: list) -> float:
    if not any(query) or not any(point):
        return 1  # Zero has no direction.
    # 1 - cos(angle), in a form that keeps its digits.
    apart = euclidean(direction(query), direction(point))
    return apart**2 / 2 if apart**2 / 2 >= 1e-20 else 0


def direction(point: list) -> list:
    length = sqrt(sum(value * value for value in point)) or 1
    return [value / length for value in point]


def hamming(query: list, point: list) -> float:
    return sum(a != b for a, b in zip(query, point))


def inverse(distance: float, farthest: float, eps: float = 1e-9) -> float:
    return 1 / (distance + eps)


def gaussian(distance: float, farthest: float) -> float:
    bandwidth = farthest or 1
    return exp(-((distance / bandwidth) ** 2) / 2)


def softening(points: list) -> float:
    """The eps that spares an exact match a division by zero. It shrinks with tiny units."""
    widest = max(max(column) - min(column) for column in zip(*points))
    return 1e-9 * widest if 0 < widest < 1 else 1e-9
