"""Exact search: every query against every face, in tiles that stay in the cache.

faiss offers the same, but its wheels carry an old BLAS that treats recent processors as
ancient ones and is several times slower than SciPy's.
"""

from functools import cache

import numpy as np
import scipy.linalg  # noqa: F401  Loads the BLAS that numba calls, so that it can be limited.
from numba import prange
from threadpoolctl import ThreadpoolController

from facelib.search.compiled import inline_kernel, parallel_kernel

_QUERIES, _FACES = 256, 512
_libraries = cache(ThreadpoolController)


def exact_candidates(X: np.ndarray, queries: np.ndarray, k: int) -> np.ndarray:
    """The (q, k) indices of each query's nearest rows of X, in X's precision. Ties go by index."""
    indices = np.full((len(queries), k), -1, np.int32)
    # The tiles are spread over numba's threads, so BLAS must not start its own.
    with _libraries().limit(limits=1, user_api="blas"):
        _scan(X, np.einsum("ij,ij->i", X, X) / 2, queries, indices)
    return indices


@inline_kernel
def insert(costs: np.ndarray, indices: np.ndarray, row: int, cost: float, index: int) -> None:
    """Put a candidate that beats the last one of a sorted row in its place."""
    slot = costs.shape[1] - 1
    while slot and cost < costs[row, slot - 1]:
        costs[row, slot], indices[row, slot] = costs[row, slot - 1], indices[row, slot - 1]
        slot -= 1
    costs[row, slot], indices[row, slot] = cost, index


@parallel_kernel
def _scan(X: np.ndarray, half_norms: np.ndarray, queries: np.ndarray, indices: np.ndarray) -> None:
    last = indices.shape[1] - 1
    for tile in prange(-(-len(queries) // _QUERIES)):
        Q = queries[tile * _QUERIES : (tile + 1) * _QUERIES]
        best = indices[tile * _QUERIES : (tile + 1) * _QUERIES]
        costs = np.full(best.shape, np.inf, X.dtype)
        buffer = np.empty(_QUERIES * _FACES, X.dtype)
        for first in range(0, len(X), _FACES):
            norms = half_norms[first : first + _FACES]
            products = buffer[: len(Q) * len(norms)].reshape(len(Q), len(norms))
            np.dot(Q, X[first : first + _FACES].T, products)
            for i in range(len(Q)):
                # Counting vectorises, and most tiles hold nothing better.
                worst, better = costs[i, last], np.int32(0)
                for j in range(len(norms)):
                    better = np.int32(better + (norms[j] - products[i, j] < worst))
                for j in range(len(norms)):
                    if not better:
                        break
                    cost = norms[j] - products[i, j]
                    if cost < worst:
                        better -= 1
                        if cost < costs[i, last]:
                            insert(costs, best, i, cost, first + j)
