"""The schemes of Section 5.2, and our extension, in the form that `protocol.compare` takes.

A method is a function of the features X (n, d) and the given names y (n,), which are numbers from
0. It returns each face's name, or -1 to drop the face. To be tuned, it returns a dict of such
labels by setting, with the mildest first, since the first wins a tie.
"""

import warnings
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from experiments.wang.baselines import consistency, keep_best, modified_kmeans
from facelib import LabelRefiner, knn_graph, refine_labels
from facelib.refine.labels import label_matrix
from facelib.refine.problem import Refinement
from facelib.refine.sparse_cda import DenseRowsWarning
from facelib.search.vote import best_names

Method = Callable[[np.ndarray, np.ndarray], ArrayLike | Mapping[str, ArrayLike]]
EXTENSION = "LabelRefiner (ours)"

_TOLERANCE = 1e-4
_KEEP = (0.95, 0.8, 0.6, 0.4)
_MODEL_SHARES = (0.05, 0.1, 0.2, 0.4)
_LENDING_NEIGHBOURS = (0, 2, 6, 20)


def standard_methods(
    alpha: Sequence[float] = (0.1, 0.3, 1.0, 3.0),
    beta: Sequence[float] = (0.01, 0.03, 0.1, 0.5),
    *,
    baselines: bool = True,
    seed: int = 0,
) -> dict[str, Method]:
    """ULR on this grid, our extension at its defaults, and CL and MKM, which take far longer."""
    rivals: dict[str, Method] = {"CL": partial(_cl, seed=seed), "MKM": _mkm} if baselines else {}
    return rivals | {"ULR": partial(_ulr, alpha=alpha, beta=beta), EXTENSION: _extension}


def refine(W: sparse.csr_array, Y: sparse.csr_array, **options: Any) -> Refinement:
    """`refine_labels` for a grid, where a looser gap will do and some rows are meant to fill."""
    with warnings.catch_warnings(action="ignore", category=DenseRowsWarning):
        return refine_labels(W, Y, tol=_TOLERANCE, **options)


def _cl(X: np.ndarray, y: np.ndarray, seed: int) -> dict[str, np.ndarray]:
    trust = {share: consistency(X, y, share=share, seed=seed) for share in _MODEL_SHARES}
    return {
        f"share {share}, keep {keep}": keep_best(y, trust[share], keep)
        for share, keep in product(_MODEL_SHARES, _KEEP)
    }


def _mkm(X: np.ndarray, y: np.ndarray) -> dict[str, np.ndarray]:
    clusters = {count: modified_kmeans(X, y, n_neighbors=count) for count in _LENDING_NEIGHBOURS}
    return {
        f"neighbours {count}, keep {keep}": keep_best(*clusters[count], keep)
        for count, keep in product(_LENDING_NEIGHBOURS, _KEEP)
    }


def _ulr(
    X: np.ndarray, y: np.ndarray, alpha: Sequence[float], beta: Sequence[float]
) -> dict[str, np.ndarray]:
    W, Y = knn_graph(X), label_matrix(y, y.max() + 1)
    return {
        f"alpha {a}, beta {b}": best_names(refine(W, Y, alpha=a, beta=b).scores)
        for a, b in product(sorted(alpha, reverse=True), sorted(beta, reverse=True))
    }


def _extension(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    return LabelRefiner().fit(X, y).transduction_
