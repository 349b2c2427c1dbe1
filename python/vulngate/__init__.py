"""Finds missing security fixes and flaws in C and C++, and ranks functions for reading.

>>> import vulngate
>>> vulngate.Model.builtin().score(["int one(void) { return 1; }"]).shape
(1,)
"""

import importlib
from typing import TYPE_CHECKING, Any

from vulngate._jobs import audit, scan
from vulngate._native import VERSION as __version__
from vulngate._native import Error

if TYPE_CHECKING:
    from vulngate._classifier import Classifier
    from vulngate._model import Model

__all__ = ["Classifier", "Error", "Model", "__version__", "audit", "scan"]

# NumPy and scikit-learn take longer to import than the command takes to gate a commit.
_ON_DEMAND = {"Classifier": "vulngate._classifier", "Model": "vulngate._model"}


def __getattr__(name: str) -> Any:
    if name not in _ON_DEMAND:
        raise AttributeError(f"module 'vulngate' has no attribute {name!r}")
    return getattr(importlib.import_module(_ON_DEMAND[name]), name)


def __dir__() -> list[str]:
    return __all__
