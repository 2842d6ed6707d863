"""The similarity graph of Eq. 1."""

from math import isqrt
from numbers import Real

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from facelib.errors import InputError
from facelib.search.features import as_count, as_features
from facelib.search.neighbors import nearest

# Keeping k neighbours in order costs about k² steps per face, and this many take a minute.
_MOST_STEPS = 10**10
# An edge of this many sigmas weighs 1e-8, which is nothing beside a given label.
_FARTHEST = 6


def knn_graph(
    X: ArrayLike, n_neighbors: int = 5, *, sigma: float | None = None
) -> sparse.csr_array:
    """Join each face to its nearest neighbours (Eq. 1 of Wang, Hoi and He, 2011).

    ``W[i, j] = exp(-|x_i - x_j|² / (2 sigma²))`` if either face is among the other's
    `n_neighbors` nearest, and 0 otherwise. Neighbours are exact up to 50,000 faces, and
    approximate beyond.

    Parameters
    ----------
    X : (n, d) array
    n_neighbors : int
        With fewer faces than that, all are joined. The limit is 100,000 / sqrt(n), which is 500
        for 40,000 faces.
    sigma : float, optional
        By default sigma² is the mean squared neighbour distance, exact copies left out. A sigma
        under a sixth of the median neighbour distance is refused, since it leaves no weight.

    Returns
    -------
    W : (n, n) CSR array, symmetric, with an empty diagonal

    Examples
    --------
    >>> knn_graph([[0.0], [1.0], [3.0]], n_neighbors=1, sigma=1.0).toarray().round(2).tolist()
    [[0.0, 0.61, 0.0], [0.61, 0.0, 0.14], [0.0, 0.14, 0.0]]
    """
    return neighbor_graph(*own_neighbors(X, n_neighbors), sigma=sigma)


def own_neighbors(X: ArrayLike, n_neighbors: int) -> tuple[np.ndarray, np.ndarray]:
    """`nearest` among the faces themselves, with no more columns than there are other faces."""
    X = as_features(X, "X")
    k = min(as_count(n_neighbors, "n_neighbors"), max(len(X) - 1, 1))
    if len(X) * k**2 > _MOST_STEPS:
        raise InputError(
            f"n_neighbors can be at most {isqrt(_MOST_STEPS // len(X)):,} for {len(X):,} faces, "
            f"not {n_neighbors:,}; the paper uses 5"
        )
    return nearest(X, k)


def neighbor_graph(
    distances: np.ndarray, indices: np.ndarray, sigma: float | None = None
) -> sparse.csr_array:
    """Eq. 1 from the (n, k) result of `nearest`. An index of -1 makes no edge."""
    found = indices >= 0
    lengths = distances[found]
    if sigma is None:
        sigma = default_sigma(lengths)
    elif not (isinstance(sigma, Real) and sigma > 0):
        raise InputError(f"sigma must be a positive number, not {sigma!r}")
    elif lengths.any() and (usual := np.median(lengths[lengths > 0])) > _FARTHEST * sigma:
        raise InputError(
            f"sigma is {sigma:.3g}, but neighbours are about {usual:.3g} apart, so their weights "
            "vanish; leave sigma out, or give one near that distance"
        )
    weights = np.exp(-0.5 * (lengths / sigma) ** 2)
    # scikit-learn takes only 32-bit indices.
    edges = (np.nonzero(found)[0].astype(np.int32), indices[found].astype(np.int32))
    directed = sparse.csr_array((weights, edges), shape=(len(indices), len(indices)))
    return directed.maximum(directed.T)


def default_sigma(lengths: np.ndarray) -> float:
    """The root mean square of the edges' lengths. Copies would pull it towards 0, so not theirs."""
    return float(np.sqrt(np.mean(lengths[lengths > 0] ** 2))) if lengths.any() else 1.0
