"""Where a new data set starts: its query, and whether its features need scaling."""

import numpy as np

from knn_lab.data.dataset import Dataset
from knn_lab.data.records import fields_of

SIMILAR = 3  # Features whose standard deviations are within this ratio can share a unit.
ENOUGH_VALUES = 1_000_000


def _stride(data: Dataset) -> int:
    return data.X.size // ENOUGH_VALUES + 1


def middle_record(data: Dataset) -> tuple[float, ...]:
    """Between the classes, where a slice shows their boundaries. Each value is one that some record has."""
    X, y = data.X[:: _stride(data)], data.y[:: _stride(data)]
    groups = [y == label for label in np.unique(y)] if data.classes else [np.ones(len(y), dtype=bool)]
    middle = np.mean([np.median(X[group], axis=0) for group in groups], axis=0)
    record = X[np.abs(X - middle).argmin(axis=0), np.arange(X.shape[1])]
    for field in fields_of(data, tuple(range(X.shape[1]))):
        if field.choices:
            features = list(field.features)
            record[features] = np.arange(len(features)) == X[:, features].sum(axis=0).argmax()
    return tuple(record.tolist())


def has_similar_spreads(data: Dataset) -> bool:
    spreads = data.X[:: _stride(data)].std(axis=0)
    spreads = spreads[spreads > 0]
    return not len(spreads) or bool(spreads.max() <= SIMILAR * spreads.min())
