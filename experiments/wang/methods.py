"""The four schemes of Section 5.2. Each names the faces anew for every setting on its grid."""

import warnings
from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any

import numpy as np
from scipy import sparse

from experiments.wang.database import Database
from facelib.refine.consistency import consistency
from facelib.refine.graph import knn_graph
from facelib.refine.kmeans import modified_kmeans
from facelib.refine.problem import Refinement
from facelib.refine.pruning import keep_best
from facelib.refine.solve import refine_labels
from facelib.refine.sparse_cda import DenseRowsWarning
from facelib.search.vote import best_names

_TOLERANCE = 1e-4
_KEEP = (0.95, 0.8, 0.6, 0.4)
_MODEL_SHARES = (0.05, 0.1, 0.2, 0.4)
_LENDING_NEIGHBOURS = (0, 2, 6, 20)


def refine(W: sparse.csr_array, Y: sparse.csr_array, **options: Any) -> Refinement:
    """`refine_labels` for a grid, where a looser gap will do and some rows are meant to fill."""
    with warnings.catch_warnings(action="ignore", category=DenseRowsWarning):
        return refine_labels(W, Y, tol=_TOLERANCE, **options)


def labelings(
    database: Database, alpha: Sequence[float], beta: Sequence[float], seed: int
) -> Iterator[tuple[str, str, np.ndarray]]:
    """Yield (method, setting, each face's name). A face that a baseline drops has -1.

    Each method's mildest settings come first, and so win a tie.
    """
    X, y = database.X, database.given
    yield "ORI", "", y
    for share in _MODEL_SHARES:
        trust = consistency(X, y, share=share, seed=seed)
        for keep in _KEEP:
            yield "CL", f"share {share}, keep {keep}", keep_best(y, trust, keep)
    for count in _LENDING_NEIGHBOURS:
        labels, trust = modified_kmeans(X, y, n_neighbors=count)
        for keep in _KEEP:
            yield "MKM", f"neighbours {count}, keep {keep}", keep_best(labels, trust, keep)
    W = knn_graph(X)
    for a, b in product(sorted(alpha, reverse=True), sorted(beta, reverse=True)):
        refined = refine(W, database.Y, alpha=a, beta=b)
        yield "ULR", f"alpha {a}, beta {b}", best_names(refined.scores)
