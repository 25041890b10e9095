"""The rows in which two versions of the same data differ, so that one can be made out of the other."""

from dataclasses import dataclass

import numpy as np

from knn_lab.core.arrays import Array
from knn_lab.core.workers import chunks
from knn_lab.data.dataset import Dataset
from knn_lab.data.generators import Recipe


@dataclass(frozen=True, eq=False)
class Patch:
    """Drop some rows, and put others in. A row that changed is among both."""

    dropped: Array  # places in the data that it applies to
    added: Array  # places in the result
    values: dict[str, Array]  # of the added rows
    edited: bool

    @classmethod
    def between(cls, source: Dataset, result: Dataset) -> "Patch":
        """The two must be alike: see `Dataset.is_like`."""
        old, new = _columns(source), _columns(result)
        places = np.searchsorted(source.ids, result.ids)
        is_kept = places < len(source.ids)
        for part in chunks(len(places), len(result.features), 500_000):  # All at once would copy both tables.
            paired = part.start + np.flatnonzero(is_kept[part])
            pairs = [(old[name].take(places[paired], axis=0), new[name].take(paired, axis=0)) for name in new]
            is_kept[paired] = np.logical_and.reduce([_are_same(*pair) for pair in pairs])
        dropped, added = np.delete(np.arange(len(source.y)), places[is_kept]), np.flatnonzero(~is_kept)
        return cls(dropped, added, {name: column[added] for name, column in new.items()}, result.edited)

    def applied_to(self, source: Dataset) -> Dataset:
        kept = np.delete(np.arange(len(source.y)), self.dropped)
        order = np.insert(kept, self.added - np.arange(len(self.added)), 0)  # Row 0 stands in for the added ones.
        columns = {}
        for name, column in _columns(source).items():
            columns[name] = column.take(order, axis=0) if len(kept) else self.values[name].copy()
            columns[name][self.added] = self.values[name]
        names = tuple(columns.pop("names", ()))
        return source.with_rows(**columns, names=names, edited=self.edited)

    @property
    def nbytes(self) -> int:
        return sum(array.nbytes for array in (self.dropped, self.added, *self.values.values()))


def _columns(data: Dataset) -> dict[str, Array]:
    """All that the data holds for each point. Drawn points are numbered afresh after every edit."""
    columns = {"X": data.X, "y": data.y, "ids": data.ids}
    if not isinstance(data.origin, Recipe):
        columns["rows"] = data.rows
    if data.names:
        columns["names"] = np.array(data.names, dtype=object)
    return columns


def _are_same(one: Array, other: Array) -> Array:
    """Row by row. Floats are compared by their bits, because 0 and -0 have different fingerprints."""
    same = one.view(np.int64) == other.view(np.int64) if one.dtype == float else one == other
    return same if same.ndim == 1 else same.all(axis=1)
