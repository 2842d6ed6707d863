"""The K nearest faces, by exact, approximate or hashed search."""

import numpy as np
from numpy.typing import ArrayLike

from facelib.errors import InputError
from facelib.search.features import as_count, as_features
from facelib.search.kernels.approximate import approximate_candidates
from facelib.search.kernels.exact import exact_candidates, rank
from facelib.search.lsh import LSHIndex

METHODS = ("auto", "exact", "approximate", "lsh")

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
    return Index(X, method).search(k, queries)


class Index:
    """Faces that are made ready once, for many calls of `nearest`."""

    def __init__(self, X: ArrayLike, method: str = "auto") -> None:
        if method not in METHODS:
            raise InputError(f"method must be one of {', '.join(METHODS)}, not {method!r}")
        self.X, self.method = as_features(X, "X"), method
        if not len(self.X):
            return
        self._centre = np.median(self.X[:: len(self.X) // 256 + 1], axis=0).astype(float)
        self._spread = np.abs([self.X.max(axis=0), self.X.min(axis=0)] - self._centre).max() or 1.0
        self._points = self._standardized(self.X)
        if method == "lsh":
            self._buckets = LSHIndex(self._points)

    def search(self, k: int, queries: ArrayLike | None = None) -> tuple[np.ndarray, np.ndarray]:
        X, k = self.X, as_count(k, "k")
        Q = X if queries is None else as_features(queries, "queries")
        if Q.shape[1] != X.shape[1]:
            raise InputError(f"queries has {Q.shape[1]} features a row, but X has {X.shape[1]}")
        distances = np.full((len(Q), k), np.inf)
        indices = np.full((len(Q), k), -1)
        if not (len(X) and len(Q)):
            return distances, indices
        method = self.method
        if method == "auto":
            method = "approximate" if min(len(X), len(Q)) > EXACT_LIMIT else "exact"
        # The row of X that each query may not have as a neighbour.
        own = np.arange(len(X)) if queries is None else np.full(len(Q), -1)
        wanted = min(k + (queries is None) + _SPARE, len(X))
        probes = self._points if queries is None else self._standardized(Q)
        farthest = rank(X, Q, own, self._candidates(method, probes, wanted), distances, indices)

        if method == "exact" and wanted < len(X):
            # In a tight group far from the centre, float32 may have missed a nearer face. Ties
            # come here too, and go to the lower index.
            kth = distances[:, -1]
            reach = self._spread * np.sqrt(np.einsum("ij,ij->i", probes, probes), dtype=float) + kth
            again = np.flatnonzero(farthest**2 - kth**2 <= _FLOAT32_ERROR * reach**2)
            if len(again):
                candidates = exact_candidates(X - self._centre, Q[again] - self._centre, wanted)
                better = distances[again], indices[again]
                rank(X, Q[again], own[again], candidates, *better)
                distances[again], indices[again] = better
        return distances, indices

    def _candidates(self, method: str, probes: np.ndarray, k: int) -> np.ndarray:
        if method == "lsh":
            return self._buckets.search(probes, k)
        if method == "exact":
            return exact_candidates(self._points, probes, k)
        found = approximate_candidates(self._points, probes, k)
        if probes is self._points:  # That search reorders the points, to spare a copy.
            self._standardized(self.X, out=self._points)
        return found

    def _standardized(self, A: np.ndarray, out: np.ndarray | None = None) -> np.ndarray:
        """A float32 copy with the faces within [-1, 1], so that no offset or unit costs precision.

        A query is drawn in where it is so far off that its square would overflow.
        """
        copy = np.empty(A.shape, np.float32) if out is None else out
        for start in range(0, len(A), 1024):
            rows = (A[start : start + 1024] - self._centre) / self._spread
            copy[start : start + 1024] = rows.clip(-1e12, 1e12, out=rows)
        return copy
