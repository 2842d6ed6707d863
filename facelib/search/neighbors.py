"""The K nearest faces, by exact, approximate or hashed search."""

import numpy as np
from numba import prange
from numpy.typing import ArrayLike

from facelib.errors import InputError
from facelib.search.approximate import approximate_candidates
from facelib.search.compiled import parallel_kernel
from facelib.search.exact import exact_candidates
from facelib.search.features import as_count, as_features
from facelib.search.lsh import LSHIndex

METHODS = ("auto", "exact", "approximate", "lsh")

# An index pays for itself only when both the faces and the queries are more than this.
EXACT_LIMIT = 50_000

# Candidates are found in float32. A few spare ones let float64 settle the near ties.
_SPARE = 3


def nearest(
    X: ArrayLike, k: int, queries: ArrayLike | None = None, *, method: str = "auto"
) -> tuple[np.ndarray, np.ndarray]:
    """Find the k rows of X that are nearest to each query.

    Parameters
    ----------
    X : (n, d) array
    k : int
    queries : (q, d) array, optional
        By default the rows of X themselves, and then no row is its own neighbour.
    method : "auto", "exact", "approximate" or "lsh"
        "auto" is exact unless both n and q exceed `EXACT_LIMIT`. All are deterministic.

    Returns
    -------
    distances, indices : (q, k) arrays
        Euclidean, nearest first. With fewer than k faces, rows end in infinity and -1.
    """
    X = as_features(X, "X")
    k = as_count(k, "k")
    Q = X if queries is None else as_features(queries, "queries")
    if Q.shape[1] != X.shape[1]:
        raise InputError(f"queries has {Q.shape[1]} features a row, but X has {X.shape[1]}")
    if method not in METHODS:
        raise InputError(f"method must be one of {', '.join(METHODS)}, not {method!r}")

    distances = np.full((len(Q), k), np.inf)
    indices = np.full((len(Q), k), -1)
    if len(X) and len(Q):
        wanted = min(k + (queries is None) + _SPARE, len(X))
        candidates = _candidates(X, None if queries is None else Q, wanted, method)
        _rank(X, Q, candidates, queries is None, distances, indices)
    return distances, indices


def _candidates(X: np.ndarray, queries: np.ndarray | None, k: int, method: str) -> np.ndarray:
    points, probes = _standardized(X, queries)
    if method == "lsh":
        return LSHIndex(points).search(probes, k)
    if method == "approximate" or (method == "auto" and min(len(X), len(probes)) > EXACT_LIMIT):
        return approximate_candidates(points, probes, k)
    return exact_candidates(points, probes, k)


def _standardized(X: np.ndarray, queries: np.ndarray | None) -> tuple[np.ndarray, np.ndarray]:
    """Centred float32 copies within [-1, 1], so that no offset or unit costs precision."""
    centre = np.median(X[:: len(X) // 256 + 1], axis=0)
    arrays = [X] if queries is None else [X, queries]
    spread = max(max((A.max(0) - centre).max(), (centre - A.min(0)).max()) for A in arrays)
    copies = [np.empty(A.shape, np.float32) for A in arrays]
    for A, copy in zip(arrays, copies, strict=True):
        for start in range(0, len(A), 4096):
            copy[start : start + 4096] = (A[start : start + 4096] - centre) / (spread or 1)
    return copies[0], copies[-1]


@parallel_kernel
def _rank(
    X: np.ndarray,
    Q: np.ndarray,
    candidates: np.ndarray,
    skip_self: bool,
    distances: np.ndarray,
    indices: np.ndarray,
) -> None:
    """Keep each query's best candidates by their float64 distance, and then by index."""
    k = indices.shape[1]
    for i in prange(len(Q)):
        for j in candidates[i]:
            if j < 0 or (skip_self and j == i):
                continue
            total = 0.0
            for c in range(X.shape[1]):
                total += (np.float64(Q[i, c]) - X[j, c]) ** 2
            distance = np.sqrt(total)
            slot = k
            while slot and (distance, j) < (distances[i, slot - 1], indices[i, slot - 1]):
                slot -= 1
                if slot + 1 < k:
                    distances[i, slot + 1] = distances[i, slot]
                    indices[i, slot + 1] = indices[i, slot]
            if slot < k:
                distances[i, slot] = distance
                indices[i, slot] = j
