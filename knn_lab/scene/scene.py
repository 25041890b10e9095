"""The scene: the points, the query and every setting. Widgets mirror it and figures are drawn from it."""

from typing import Annotated, Any, Literal, get_type_hints

import msgspec
import numpy as np
from msgspec import Meta, Struct, inspect, structs

from knn_lab.core.arrays import Ties
from knn_lab.core.inputs import LARGEST
from knn_lab.core.metrics import METRICS, Metric
from knn_lab.core.scaling import Scale
from knn_lab.core.weightings import WEIGHTINGS, Weighting
from knn_lab.data.dataset import Dataset, are_places
from knn_lab.data.tables import MAX_ROWS

Number = Annotated[float, Meta(ge=-LARGEST, le=LARGEST)]
Index = Annotated[int, Meta(ge=0, le=2**31)]
Box = tuple[Number, Number, Number, Number]  # left, right, bottom, top
Curve = Literal["loo", "training", "folds"]
Board = Literal["map", "pattern", "image"]

MAX_NAME = 60
MAX_NOISE_FEATURES = 200
MAX_NOISE_CELLS = 5_000_000


class Settings(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, omit_defaults=True):
    """The model's arguments. Saved forms leave defaults out, so no default here or below may change."""

    k: Annotated[int, Meta(ge=1, le=MAX_ROWS)] = 7
    metric: str = "euclidean"
    p: Annotated[float, Meta(ge=1, le=100)] = 3.0
    weights: str = "uniform"
    ties: Ties = "nearest"
    scale: Scale = "none"

    def __post_init__(self) -> None:
        if self.metric not in METRICS:
            raise ValueError(f"There is no distance called {self.metric[:40]!r}")
        if self.weights not in WEIGHTINGS:
            raise ValueError(f"There is no weighting called {self.weights[:40]!r}")

    @property
    def distance(self) -> Metric:
        return METRICS[self.metric]

    @property
    def weighting(self) -> Weighting:
        return WEIGHTINGS[self.weights]


class Scene(Settings, frozen=True, kw_only=True):
    data: Dataset
    query: tuple[Number, ...]
    view: Box
    used: tuple[Index, ...]  # the features that count
    axes: tuple[Index, ...]  # the one or two of them that are plotted
    hidden: Index | None = None  # the row that is the query, and so has no vote

    regions: Literal["solid", "shares", "hidden"] = "solid"
    mark_ties: bool = False
    truth: bool = False
    line: bool = False
    as_map: bool = False
    conceal: bool = False  # the answer waits for a guess
    hide_query: bool = False
    equal_axes: bool = False  # Generated data always has them.
    grid: bool = False
    snap: bool = False  # to whole numbers
    labels: bool = False
    renamed: tuple[Annotated[str, Meta(max_length=MAX_NAME)], ...] = ()  # if given, a name or "" for each class
    lens: Annotated[str, Meta(max_length=40)] = "none"  # the name of a view
    step: Annotated[int, Meta(ge=0, le=3)] = 0
    search_step: Index = 0  # of the k-d tree's search; past its end, the last
    fold: Index = 0  # the one that is held out, from 0; past the last, their mean
    against: Literal["points", "features"] = "points"  # what a chart of growth has along its horizontal axis
    pinned: Settings | None = None
    k_aside: Index = 0  # the k that a view has replaced with its own, if it has

    test_share: Annotated[float, Meta(ge=0, le=0.9)] = 0.0
    split_seed: Index = 1
    test_rows: bytes | None = None  # see sides.py
    show_test: bool = False
    curves: tuple[Curve, ...] = ("loo",)
    folds: Annotated[int, Meta(ge=2, le=20)] = 5
    as_error: bool = False
    inverse_k: bool = False
    scores: bool = False

    stretch: Annotated[float, Meta(ge=0.001, le=1000)] = 1.0  # of the unit along the horizontal axis
    noise_features: Annotated[int, Meta(ge=0, le=MAX_NOISE_FEATURES)] = 0
    minority: Index = 0  # the class that is made rare, by keeping only this share of its points
    minority_share: Annotated[float, Meta(ge=0, le=1)] = 1.0
    dropped_rows: bytes | None = None

    def __post_init__(self) -> None:
        Settings.__post_init__(self)
        data, width = self.data, len(self.data.features)
        if len(self.query) != width:
            raise ValueError(f"The query has {len(self.query)} features, but the data has {width}")
        if data.categories and not are_places(np.array(self.query), [len(c) for c in data.categories]):
            raise ValueError("The query has a category that does not exist")
        if not self.used or max(self.used) >= width or len(set(self.used)) < len(self.used):
            raise ValueError("At least one of the data's features must count")
        if not len(self.axes) == len(set(self.axes) & set(self.used)) == min(2, len(self.used)):
            raise ValueError("The axes must be different features that count")
        if self.hidden is not None and self.hidden >= len(data.X):
            raise ValueError(f"There is no row {self.hidden + 1}")
        if self.minority >= max(len(data.classes), 1):
            raise ValueError("The minority class does not exist")
        if self.renamed and len(self.renamed) != len(data.classes):
            raise ValueError("The new names do not match the classes")
        for low, high in (self.view[:2], self.view[2:]):
            if not high - low > max(abs(low) * 1e-14, 1e-100):
                raise ValueError("The view cannot be that small")
        for metric in {self.metric, (self.pinned or self).metric} - set(metrics_for(data)):
            raise ValueError(f"The {metric} distance has no meaning for this data")
        if any(
            bits is not None and len(bits) != (len(data.X) + 7) // 8 for bits in (self.test_rows, self.dropped_rows)
        ):
            raise ValueError("The test rows or the dropped rows do not match the points")
        if self.noise_features * len(data.X) > MAX_NOISE_CELLS:
            raise ValueError(f"Noise features times points can be at most {MAX_NOISE_CELLS:,}")
        if self.distance.is_categorical and not data.categories:  # Halfway between two bits would differ from both.
            structs.force_setattr(self, "query", tuple(float(value > 0.5) for value in self.query))

    @property
    def settings(self) -> Settings:
        return Settings(**{name: getattr(self, name) for name in Settings.__struct_fields__})

    @property
    def classes(self) -> tuple[str, ...]:
        """Their names on the page. A bare number would not say what it is a number of."""
        data, names = self.data, self.data.classes
        if not data.ink and all(name.lstrip("-").isdecimal() or name in ("True", "False") for name in names):
            names = tuple(f"{data.target} = {name}" for name in names)
        return tuple(new or old for new, old in zip(self.renamed, names, strict=True)) if self.renamed else names

    @property
    def board(self) -> Board:
        """What takes the map's place where points are better seen as images or as rows of symbols."""
        if self.data.ink:
            return "map" if self.as_map and not self.distance.is_categorical else "image"
        return "pattern" if self.data.categories or self.distance.is_categorical else "map"


def metrics_for(data: Dataset) -> tuple[str, ...]:
    """Bits are both numbers and categories."""
    has_numbers = all(len(words) <= 2 for words in data.categories)
    has_categories = bool(data.categories) or data.is_binary
    return tuple(name for name, metric in METRICS.items() if (has_categories if metric.is_categorical else has_numbers))


_TYPES = get_type_hints(Scene, include_extras=True)
_DECIDED_BY = {
    "test_rows": ("data", "test_share", "split_seed"),
    "dropped_rows": ("data", "minority", "minority_share"),
}


def change(scene: Scene, **fields: Any) -> Scene:
    """The scene with these fields changed, each checked against its type and all against each other."""
    for name in fields.keys() - {"data"}:
        if name not in _TYPES:
            raise ValueError(f"There is no setting called {name[:40]!r}")
        try:
            fields[name] = msgspec.convert(fields[name], _TYPES[name])
        except msgspec.ValidationError:
            raise ValueError(_needs(name)) from None
    if "data" in fields and fields["data"].classes != scene.data.classes:
        fields.setdefault("renamed", ())
    for rows, causes in _DECIDED_BY.items():
        if any(name in fields and fields[name] != getattr(scene, name) for name in causes):
            fields.setdefault(rows, None)
    return Scene(**structs.asdict(scene) | fields)


def _needs(name: str) -> str:
    """What a field's value has to be, in the page's words."""
    kind, label = inspect.type_info(_TYPES[name]), name.replace("_", " ")
    if isinstance(kind, inspect.IntType):
        return f"The value of {label} must be a whole number from {kind.ge:,} to {kind.le:,}"
    if isinstance(kind, inspect.FloatType):
        return f"The value of {label} must be a number from {kind.ge:g} to {kind.le:g}"
    if name in ("query", "view"):
        return f"The {label} must stay within ±{LARGEST:g}"
    return f"That is not one of the choices for {label}"
