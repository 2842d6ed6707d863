"""The schemes of Section 5.2, and our extension, in the form that `protocol.compare` takes.

A method is a function of the features X (n, d) and the given names y (n,), which are numbers from
0. As for `Annotator`, it returns each face's name, where -1 drops the face, or (n, m) scores. It
may also return a fitted classifier, which then names the queries itself. To be tuned, it returns a
dict of such results by setting, with the mildest first, since the first wins a tie.
"""

import warnings
from collections.abc import Callable, Sequence
from functools import partial
from itertools import islice, product
from typing import Any

import numpy as np
from scipy import sparse

from experiments.wang.baselines import consistency, keep_best, modified_kmeans
from facelib import knn_graph, refine_labels
from facelib.refine import cda
from facelib.refine.labels import label_matrix
from facelib.refine.paper import SWEEPS
from facelib.refine.problem import make_problem
from facelib.refine.sparse_cda import DenseRowsWarning

Method = Callable[[np.ndarray, np.ndarray], Any] | str
"""Such a function, or one of the words that `Annotator` takes for ``refine``."""
EXTENSION = "LabelRefiner (ours)"
OPTIMUM = "ULR's optimum"

_KEEP = (0.9, 0.6, 0.3)
_MODEL_SHARES = (0.05, 0.15, 0.4)
_LENDING_NEIGHBOURS = (0, 4, 20)


def standard_methods(
    alpha: Sequence[float] = (0.1, 0.3, 1.0),
    beta: Sequence[float] = (0.03, 0.1, 0.5),
    *,
    baselines: bool = True,
    solved: bool = False,
    seed: int = 0,
) -> dict[str, Method]:
    """ULR on this grid and our extension; CL and MKM if `baselines`, ULR's optimum if `solved`."""
    methods: dict[str, Method] = {"CL": partial(_cl, seed=seed), "MKM": _mkm} if baselines else {}
    methods["ULR"] = partial(_ulr, solve=ten_sweeps, alpha=alpha, beta=beta)
    if solved:
        methods[OPTIMUM] = partial(_ulr, solve=optimum, alpha=alpha, beta=beta)
    return methods | {EXTENSION: "ours"}


def ten_sweeps(W: Any, Y: Any, alpha: float = 0.3, beta: float = 0.1) -> sparse.csr_array:
    """F as the paper computed it on real data: `Annotator`'s "ulr", at any α and β."""
    problem = make_problem(W, Y, alpha=alpha, beta=beta, formulation="srf", epsilon=1.0)
    return sparse.csr_array(next(islice(cda.iterates(problem), SWEEPS - 1, None)))


def optimum(W: Any, Y: Any, alpha: float, beta: float, **options: Any) -> sparse.csr_array:
    """The optimal F for a grid, where a looser gap will do and some rows are meant to fill."""
    with warnings.catch_warnings(action="ignore", category=DenseRowsWarning):
        return refine_labels(W, Y, alpha=alpha, beta=beta, tol=1e-4, **options).scores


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
    X: np.ndarray,
    y: np.ndarray,
    solve: Callable[..., sparse.csr_array],
    alpha: Sequence[float],
    beta: Sequence[float],
) -> dict[str, sparse.csr_array]:
    W, Y = knn_graph(X), label_matrix(y, y.max() + 1)
    return {
        f"alpha {a}, beta {b}": solve(W, Y, a, b)
        for a, b in product(sorted(alpha, reverse=True), sorted(beta, reverse=True))
    }
