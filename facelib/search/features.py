"""Arrays of features, and checks on what users pass in."""

import statistics
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from facelib.errors import InputError


def as_features(X: ArrayLike, argument: str) -> np.ndarray:
    """Return X as a finite (n, d) array of float32 or float64, or name what is wrong with it."""
    if sparse.issparse(X):
        raise InputError(f"{argument} must be a dense array; call .toarray() on it")
    X = stacked(X, argument)
    try:
        features = np.asarray(X)
        if features.dtype.kind == "c":
            raise TypeError("it is complex")
        dtype = np.float32 if features.dtype == np.float32 else np.float64
        features = np.asarray(features, dtype=dtype, order="C")
    except (TypeError, ValueError) as error:
        raise InputError(f"{argument} must be an array of real numbers: {error}") from error
    if features.ndim != 2 or features.shape[1] == 0:
        raise InputError(f"{argument} must have shape (faces, features), not {features.shape}")
    if features.size and not np.isfinite([features.min(), features.max()]).all():
        row = np.flatnonzero(~np.isfinite(features).all(axis=1))[0]
        raise InputError(f"{argument} contains NaN or infinity, first in row {row}")
    return features


def stacked(X: Any, argument: str) -> Any:
    """A table's column of vectors as a matrix, with a row for each. Anything else is unchanged."""
    shape = getattr(X, "shape", ())
    if not shape or shape[1:] not in ((), (1,)) or sparse.issparse(X):
        return X
    cells = np.asarray(X).ravel()
    if cells.dtype != object or not any(np.ndim(cell) for cell in cells):
        return X
    usual = statistics.mode(np.shape(cell) for cell in cells if np.ndim(cell))
    for row, cell in enumerate(cells):
        if np.shape(cell) != usual:
            found = f"shape {np.shape(cell)}" if np.ndim(cell) else repr(cell)
            raise InputError(f"{argument} holds vectors of shape {usual}, but {found} in row {row}")
    return np.array(cells.tolist())


def unit_rows(X: np.ndarray) -> np.ndarray:
    """Each row at length 1, in the same precision. A row of zeros stays so."""
    lengths = np.linalg.norm(X, axis=1, keepdims=True)
    return X / np.where(lengths > 0, lengths, 1)


def as_count(value: int, argument: str) -> int:
    """Return a whole number of at least 1, or name the argument."""
    if not isinstance(value, Integral) or value < 1:
        raise InputError(f"{argument} must be a whole number of at least 1, not {value!r}")
    return int(value)
