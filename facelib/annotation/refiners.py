"""What each value of ``refine`` does to the weak labels."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.base import clone

from facelib.errors import InputError
from facelib.refine.estimator import LabelRefiner
from facelib.refine.labels import label_matrix
from facelib.refine.paper import ulr


@dataclass(frozen=True, eq=False)
class Refined:
    scores: sparse.csr_array
    """The (n, m) refined labels F. A face with an empty row has no name, and does not vote."""
    embed: Callable[[np.ndarray], np.ndarray] = np.asarray
    """Into the space in which faces are searched."""


def refiner(refine: Any) -> Callable[[np.ndarray, np.ndarray], Refined]:
    """The function of the faces X and their numbered names y that ``refine`` stands for."""
    if refine is None:
        return partial(_by_function, lambda X, y: y)
    if refine == "ulr":
        return lambda X, y: Refined(sparse.csr_array(ulr(X, y)))
    if refine == "ours":
        return partial(_by_estimator, LabelRefiner())
    if isinstance(refine, LabelRefiner):
        return partial(_by_estimator, clone(refine))
    if callable(refine) and not isinstance(refine, type):
        return partial(_by_function, refine)
    raise InputError(
        '`refine` must be None, "ulr", "ours", a LabelRefiner or a function of (X, y), '
        f"not {refine!r}"
    )


def _by_estimator(model: LabelRefiner, X: np.ndarray, y: np.ndarray) -> Refined:
    model.fit(X, y)
    voters = sparse.diags_array(model.voters_.astype(float))
    return Refined(sparse.csr_array(voters @ model.scores_), model.embed)


def _by_function(function: Callable[..., Any], X: np.ndarray, y: np.ndarray) -> Refined:
    n, m = len(y), int(y.max()) + 1
    found = function(X.copy(), y.copy())
    wanted = (
        f"{getattr(function, '__name__', '`refine`')} must return {n} whole numbers from -1 "
        f"(no name) to {m - 1}, or scores of shape ({n}, {m})"
    )
    result: Any = found if sparse.issparse(found) else np.asarray(found)
    if result.dtype.kind not in "biuf":
        raise InputError(f"{wanted}, but its {type(found).__name__} holds no numbers")
    if result.shape == (n,):
        if (odd := ~np.isin(result, np.arange(-1, m))).any():
            raise InputError(f"{wanted}, but it returned the name {result[odd][0]}")
        return Refined(label_matrix(result.astype(int), m))
    if result.shape != (n, m):
        raise InputError(f"{wanted}, but it returned the shape {result.shape}")
    scores = sparse.csr_array(result, dtype=float)
    if not np.isfinite(scores.data).all():
        raise InputError(f"{wanted}, but its scores hold NaN or infinity")
    return Refined(scores)
