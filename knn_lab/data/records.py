"""A row as a person reads it: its name, and its fields, with each category back in one piece."""

from itertools import groupby
from typing import NamedTuple

from knn_lab.core.arrays import Array
from knn_lab.data.dataset import Dataset, Own


class Field(NamedTuple):
    """One feature, or the 0/1 features that the table reader made of one category."""

    name: str
    features: tuple[int, ...]
    choices: tuple[str, ...] = ()  # one for each of those

    def choice(self, point: Array) -> int | None:
        """Which choice the point has. One that is drawn or dragged can be between them."""
        values = point[list(self.features)].tolist()
        return values.index(1) if sorted(values) == [0] * (len(values) - 1) + [1] else None


def fields_of(data: Dataset, used: tuple[int, ...]) -> list[Field]:
    def column(feature: int) -> str | int:
        name, equals, _ = data.features[feature].partition(" = ")
        return name if equals and isinstance(data.origin, Own) and not data.categories else feature

    fields = []
    for name, group in groupby(used, column):
        features = tuple(group)
        if len(features) > 1:
            choices = tuple(data.features[feature].partition(" = ")[2] for feature in features)
            fields.append(Field(str(name), features, choices))
        else:
            fields.append(Field(data.features[features[0]], features))
    return fields


def name_of(data: Dataset, row: int) -> str:
    return data.names[row] if data.names and data.names[row] else f"Row {data.rows[row]}"
