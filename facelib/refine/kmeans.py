"""MKM: the modified k-means of Berg et al. (2004), "Names and faces in the news"."""

import numpy as np
from scipy import linalg
from sklearn.decomposition import PCA

from facelib.refine.pruning import keep_best
from facelib.search.neighbors import nearest

_DIMENSIONS = 200
_SHRINKAGE = 0.5
_TRUSTED = 0.6
_LIKELIHOOD_NEIGHBOURS = 20
_MAX_ITER = 100


def modified_kmeans(
    X: np.ndarray, y: np.ndarray, *, n_neighbors: int = 5
) -> tuple[np.ndarray, np.ndarray]:
    """Cluster faces by name in discriminant coordinates, prune, and do both again.

    In the source a face may take any name in its caption. A crawl gives it one, so here it may
    also take those of its ``n_neighbors`` nearest faces; with 0 the method only prunes.
    ``X`` is (n, d) and ``y`` is (n,). Returns each face's name, and its trust for `keep_best`.
    """
    names, given = np.unique(y, return_inverse=True)
    candidates = given[:, None]
    if n_neighbors:
        borrowed = given[nearest(X, min(n_neighbors, len(X) - 1))[1]]
        candidates = np.hstack([candidates, borrowed])
    if X.shape[1] > _DIMENSIONS:
        X = PCA(min(_DIMENSIONS, len(X)), random_state=0).fit_transform(X)
    trusted = given
    for _ in range(2):
        Z = _discriminant_coordinates(X, trusted)
        labels = _cluster(Z, trusted, candidates)
        trust = _likelihood_ratio(Z, labels)
        trusted = keep_best(labels, trust, _TRUSTED)
    return names[labels], trust


def _means(Z: np.ndarray, labels: np.ndarray, m: int) -> tuple[np.ndarray, np.ndarray]:
    members = (labels == np.arange(m)[:, None]).astype(float)
    sizes = members.sum(axis=1)
    return members @ Z / np.maximum(sizes, 1)[:, None], sizes


def _discriminant_coordinates(X: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Fisher's projection, fitted on faces that have a label, with a shrunk within-name scatter."""
    known, y = X[labels >= 0].astype(float), labels[labels >= 0]
    means, sizes = _means(known, y, y.max() + 1)
    inside, between = known - means[y], means[y] - known.mean(axis=0)
    scatter = inside.T @ inside
    level = np.trace(scatter) / len(scatter) or 1.0
    scatter = (1 - _SHRINKAGE) * scatter + _SHRINKAGE * level * np.eye(len(scatter))
    directions = linalg.eigh(between.T @ between, scatter)[1]
    return X @ directions[:, -max(int(np.count_nonzero(sizes)) - 1, 1) :]


def _cluster(Z: np.ndarray, labels: np.ndarray, candidates: np.ndarray) -> np.ndarray:
    """Lloyd's iteration, where a face goes to the nearest mean among its own candidates."""
    for _ in range(_MAX_ITER):
        means, sizes = _means(Z, labels, candidates.max() + 1)
        distance = np.where(sizes > 0, (means**2).sum(axis=1), np.inf) - 2 * Z @ means.T
        choice = np.take_along_axis(distance, candidates, axis=1).argmin(axis=1)
        previous, labels = labels, candidates[np.arange(len(Z)), choice]
        if (labels == previous).all():
            break
    return labels


def _likelihood_ratio(Z: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """P(face | its cluster) / P(face | the rest), both counted among its nearest faces."""
    n = len(Z)
    k = min(_LIKELIHOOD_NEIGHBOURS, n - 1)
    same = labels[nearest(Z, k)[1]] == labels[:, None]
    # Counts tie often; nearer faces settle it.
    inside = same.sum(axis=1) + same @ 0.5 ** np.arange(2, k + 2)
    size = np.bincount(labels)[labels]
    return (inside / size) / ((k + 1 - inside) / np.maximum(n - size, 1))
