"""The two baselines of Section 5.2, CL and MKM. Each gives every face a trust, for `keep_best`.

The paper describes neither, and we had only abstracts and summaries of their sources. CL's subsets,
classifier and pruning are our choices. In MKM, linear PCA and a shrunk scatter replace kernel PCA,
and clusters are not merged, since the listed names are distinct people.
"""

import numpy as np
from scipy import linalg
from sklearn.decomposition import PCA

from facelib.search.neighbors import nearest

_UNSEEN = 1e-3  # The chance that a model's nearest face lies beyond the neighbour list.
_DIMENSIONS = 200
_SHRINKAGE = 0.5
_TRUSTED = 0.6
_LIKELIHOOD_NEIGHBOURS = 20
_MAX_ITER = 100


def keep_best(y: np.ndarray, trust: np.ndarray, keep: float) -> np.ndarray:
    """Keep the most trusted share of each name's faces, at least one; the rest become -1."""
    kept = y.copy()
    for name in np.unique(y):
        faces = np.flatnonzero(y == name)
        ranked = faces[np.argsort(-trust[faces], kind="stable")]
        kept[ranked[max(round(keep * len(faces)), 1) :]] = -1
    return kept


def consistency(
    X: np.ndarray, y: np.ndarray, *, share: float = 0.25, n_models: int = 200, seed: int = 0
) -> np.ndarray:
    """CL, after Zhao, Yagnik, Adam and Bau (2008): the share of models that confirm a label.

    A model is a random ``share`` of the other faces, and names a face by its nearest member.
    Wrong labels disagree with one another, so only right ones are confirmed again and again.
    ``X`` is (n, d), ``y`` is (n,), and the result (n,) goes to `keep_best`.
    """
    depth = min(int(np.log(_UNSEEN) / np.log1p(-share)) + 1, len(X) - 1)
    neighbours = nearest(X, depth)[1]
    same = y[neighbours] == y[:, None]
    rng = np.random.default_rng(seed)
    faces = np.arange(len(X))
    agreed = np.zeros(len(X))
    for _ in range(n_models):
        in_model = (rng.random(len(X)) < share)[neighbours]
        agreed += (same & in_model)[faces, in_model.argmax(axis=1)]
    return agreed / n_models


def modified_kmeans(
    X: np.ndarray, y: np.ndarray, *, n_neighbors: int = 5
) -> tuple[np.ndarray, np.ndarray]:
    """MKM, after Berg et al. (2004): cluster in discriminant coordinates, prune, and repeat.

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
