"""The K nearest faces, by exact, approximate or hashed search."""

import numpy as np
from numpy.typing import ArrayLike

from facelib.errors import InputError
from facelib.search.features import as_count, as_features
from facelib.search.kernels.approximate import approximate_candidates
from facelib.search.kernels.exact import exact_candidates, rank
from facelib.search.lsh import LSHIndex

_SEARCHES = {
    "exact": exact_candidates,
    "approximate": approximate_candidates,
    "lsh": lambda X, queries, k: LSHIndex(X).search(queries, k),
}
METHODS = ("auto", *_SEARCHES)

# An index pays for itself only when both the faces and the queries are more than this.
EXACT_LIMIT = 50_000

# Candidates are found in float32. A few spare ones let float64 settle the near ties.
_SPARE = 3
_FLOAT32_ERROR = 4e-6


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
    if not (len(X) and len(Q)):
        return distances, indices
    if method == "auto":
        method = "approximate" if min(len(X), len(Q)) > EXACT_LIMIT else "exact"
    # The row of X that each query may not have as a neighbour.
    own = np.arange(len(X)) if queries is None else np.full(len(Q), -1)
    wanted = min(k + (queries is None) + _SPARE, len(X))
    centre = np.median(X[:: len(X) // 256 + 1], axis=0).astype(float)
    spread = max(np.abs([A.max(axis=0), A.min(axis=0)] - centre).max() for A in (X, Q)) or 1.0
    points = _standardized(X, centre, spread)
    probes = points if queries is None else _standardized(Q, centre, spread)
    farthest = rank(X, Q, own, _SEARCHES[method](points, probes, wanted), distances, indices)

    if method == "exact" and wanted < len(X):
        # In a tight group far from the centre, float32 may have missed a nearer face. Ties
        # come here too, and go to the lower index.
        kth = distances[:, -1]
        reach = spread * np.sqrt(np.einsum("ij,ij->i", probes, probes), dtype=float) + kth
        again = np.flatnonzero(farthest**2 - kth**2 <= _FLOAT32_ERROR * reach**2)
        if len(again):
            candidates = exact_candidates(X - centre, Q[again] - centre, wanted)
            better = distances[again], indices[again]
            rank(X, Q[again], own[again], candidates, *better)
            distances[again], indices[again] = better
    return distances, indices


def _standardized(A: np.ndarray, centre: np.ndarray, spread: float) -> np.ndarray:
    """A float32 copy within [-1, 1], so that no offset or unit costs precision."""
    copy = np.empty(A.shape, np.float32)
    for start in range(0, len(A), 1024):
        copy[start : start + 1024] = (A[start : start + 1024] - centre) / spread
    return copy
