"""A model, with NumPy arrays for results."""

import json
import os
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vulngate import _convert, _native

Functions = Iterable[str | bytes | None]
_SCORES = np.dtype(
    [("logit", "f8"), ("probability", "f8"), ("flagged", "f8"), ("gates", "f8", (3,))]
)


class Model:
    """Scores C and C++ functions. It can be pickled, and shared between threads.

    Functions come as a list, an array, or a pandas or polars column. A blank one gets NaN.
    """

    def __init__(self, native: _native.Model) -> None:
        self._native = native

    @classmethod
    def builtin(cls) -> "Model":
        """The model that ships with vulngate."""
        return cls(_native.Model.load(None))

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "Model":
        """Reads a model file."""
        return cls(_native.Model.load(os.fspath(path)))

    @classmethod
    def from_bytes(cls, data: bytes) -> "Model":
        """Takes the bytes of a model file."""
        return cls(_native.Model(data))

    def to_bytes(self) -> bytes:
        """The bytes of its file."""
        return self._native.to_bytes()

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes its file, but never over a file that is not a model."""
        self._native.save(path)

    def __reduce__(self) -> tuple[Callable[[bytes], "Model"], tuple[bytes]]:
        return Model.from_bytes, (self.to_bytes(),)

    def __repr__(self) -> str:
        return f"<vulngate.Model of {len(self.to_bytes())} bytes>"

    def _scores(self, functions: Functions) -> NDArray[np.void]:
        return np.frombuffer(self._native.scores(_convert.column(functions)), _SCORES)

    def score(self, functions: Functions) -> NDArray[np.float64]:
        """The calibrated logits. Rank by these."""
        return self._scores(functions)["logit"].copy()

    def probability(self, functions: Functions) -> NDArray[np.float64]:
        """The same as probabilities."""
        return self._scores(functions)["probability"].copy()

    def flagged(self, functions: Functions) -> NDArray[np.bool_]:
        """Whether each reaches the model's threshold."""
        return self._scores(functions)["flagged"] == 1

    def gates(self, functions: Functions) -> NDArray[np.float64]:
        """The weights of the word, character and structural branches, in three columns."""
        return self._scores(functions)["gates"].copy()

    @property
    def terms(self) -> list[str]:
        """What the columns of `term_counts` count: word terms, then character terms."""
        return self._native.terms()

    def term_counts(self, functions: Functions) -> NDArray[np.float64]:
        """How often each function has each of `terms`."""
        rows = _convert.column(functions)
        return np.frombuffer(self._native.term_counts(rows)).reshape(len(rows), len(self.terms))

    def embeddings(self, functions: Functions) -> NDArray[np.float64]:
        """The outputs of the three branches, with the shape (functions, 3, width)."""
        values = np.frombuffer(self._native.embeddings(_convert.column(functions)))
        return values.reshape(-1, 3, self._native.width())

    def explain(self, function: str | bytes) -> dict[str, Any]:
        """What each line and input adds to the logit, as `vulngate explain --json` gives it."""
        return json.loads(self._native.explain(function))
