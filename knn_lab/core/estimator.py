"""scikit-learn's estimator protocol, without importing scikit-learn until it asks."""

import inspect
import sys
import warnings
from typing import Any, ClassVar, Literal, Self

import numpy as np

from knn_lab.core.arrays import Array
from knn_lab.core.inputs import Features
from knn_lab.core.scaling import Scaler
from knn_lab.core.search import Search


class Estimator:
    """The protocol lets `fit` add no plain public attribute, so what it learns is read through properties."""

    _kind: ClassVar[Literal["classifier", "regressor"]]
    _features: Features
    _scaler: Scaler
    _search: Search
    _targets: Array

    @property
    def features(self) -> Features:
        return self._features

    @property
    def scaler(self) -> Scaler:
        return self._scaler

    @property
    def search(self) -> Search:
        return self._search

    @property
    def points(self) -> Array:
        """As the distance sees them: numbers, scaled."""
        return self._search.points

    @property
    def targets(self) -> Array:
        return self._targets

    @property
    def n_features_in_(self) -> int:
        return self._features.width

    @property
    def feature_names_in_(self) -> Array:
        names = self._features.names
        if len(names) != self._features.width or not all(isinstance(name, str) for name in names):
            raise AttributeError("feature_names_in_ needs a fit on columns whose names are all text.")
        return np.array(names, dtype=object)

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The constructor's arguments, as they are now. None is a model, so `deep` changes nothing."""
        arguments = inspect.signature(type(self)).parameters.values()
        return {a.name: getattr(self, a.name) for a in arguments if a.kind not in (a.VAR_POSITIONAL, a.VAR_KEYWORD)}

    def set_params(self, **params: Any) -> Self:
        """The values are checked when the model is next used, so a search can score a bad one as failed."""
        known = self.get_params()
        for name in params:
            if name not in known:
                raise ValueError(f"{type(self).__name__} has no parameter {name!r}. It has {', '.join(known)}.")
        for name, value in params.items():
            setattr(self, name, value)
        return self

    def get_metadata_routing(self) -> Any:
        """With routing on, a pipeline's `score` offers sample_weight=None, and fails unless a step knows the name."""
        from sklearn.utils.metadata_routing import MetadataRequest

        request = MetadataRequest(owner=type(self).__name__)
        request.score.add_request(param="sample_weight", alias=None)
        return request

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_search")

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import ClassifierTags, RegressorTags, Tags, TargetTags

        return Tags(
            estimator_type=self._kind,
            target_tags=TargetTags(required=True),
            classifier_tags=ClassifierTags() if self._kind == "classifier" else None,
            regressor_tags=RegressorTags() if self._kind == "regressor" else None,
        )


def not_fitted(message: str) -> ValueError:
    """scikit-learn's own kind of ValueError if it is loaded. If it is not, no caller can be waiting for that kind."""
    exceptions = sys.modules.get("sklearn.exceptions")
    return exceptions.NotFittedError(message) if exceptions else ValueError(message)


def warn_if_column(y: Any) -> None:
    """As scikit-learn's own models do, and in the words that its users filter by."""
    exceptions = sys.modules.get("sklearn.exceptions")
    if exceptions and getattr(y, "shape", ())[1:] == (1,):
        message = "A column-vector y was passed when a 1d array was expected. Its one column is used."
        warnings.warn(message, exceptions.DataConversionWarning, stacklevel=3)
