"""`vulngate train` as a scikit-learn estimator."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_consistent_length, check_is_fitted, column_or_1d

from vulngate import _convert, _native
from vulngate._model import Functions, Model


class Classifier(ClassifierMixin, BaseEstimator):
    """Fits a model to the text of functions, and keeps it as `model_`.

    The parameters are the flags of `vulngate train`, and None takes a flag's default.
    `random_state` is its seed, and `start` is a `Model` to fine-tune.
    """

    def __init__(
        self,
        *,
        recipe: str | None = None,
        size: str | None = None,
        start: Model | None = None,
        focal_gamma: float | None = None,
        label_smoothing: float | None = None,
        threshold: float | None = None,
        max_fpr: float | None = None,
        random_state: int | None = None,
    ) -> None:
        self.recipe = recipe
        self.size = size
        self.start = start
        self.focal_gamma = focal_gamma
        self.label_smoothing = label_smoothing
        self.threshold = threshold
        self.max_fpr = max_fpr
        self.random_state = random_state

    def fit(self, X: Functions, y: ArrayLike) -> "Classifier":
        """Of the two labels in `y`, the one that sorts last means vulnerable."""
        functions = _functions(X)
        classes, labels = np.unique(column_or_1d(y), return_inverse=True)
        check_consistent_length(functions, labels)
        if len(classes) != 2 or any(map(_convert.is_missing, classes)):
            raise _native.Error(f"y must hold two classes, not {classes[:5].tolist()}")
        options = self.get_params(deep=False)
        options["seed"] = options.pop("random_state")
        start = options.pop("start")
        fitted = _native.fit(
            functions, (labels == 1).tolist(), start and start._native, _convert.flags(options)
        )
        self.classes_ = classes
        self.model_ = Model(fitted)
        return self

    def decision_function(self, X: Functions) -> NDArray[np.float64]:
        """The logits."""
        check_is_fitted(self)
        return self.model_.score(_functions(X))

    def predict_proba(self, X: Functions) -> NDArray[np.float64]:
        """The probabilities of the two classes."""
        check_is_fitted(self)
        vulnerable = self.model_.probability(_functions(X))
        return np.column_stack([1 - vulnerable, vulnerable])

    def predict(self, X: Functions) -> NDArray[Any]:
        """The classes, at the model's own threshold rather than at a half."""
        check_is_fitted(self)
        return self.classes_[self.model_.flagged(_functions(X)).astype(int)]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = True
        tags.input_tags.two_d_array = False
        tags.classifier_tags.multi_class = False
        return tags


def _functions(X: Functions) -> list[Any]:
    """An estimator cannot leave a row out, as the command does, nor answer it with NaN."""
    functions = _convert.column(X)
    for row, code in enumerate(functions):
        if code is None or (isinstance(code, str | bytes) and not code.strip()):
            raise _native.Error(f"row {row} has no code")
    return functions
