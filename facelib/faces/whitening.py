"""Whitened principal components of square-root GIST, on arrays alone."""

from dataclasses import dataclass

import numpy as np

_DIMENSIONS = 200


@dataclass(frozen=True, eq=False)
class Whitening:
    """Turns (n, 2048) rows of plain GIST into (n, 200) rows of unit length."""

    mean: np.ndarray
    projection: np.ndarray

    def __call__(self, plain: np.ndarray) -> np.ndarray:
        rows = (np.sqrt(plain) - self.mean) @ self.projection
        return rows / np.linalg.norm(rows, axis=1, keepdims=True)


def fit_whitening(plain: np.ndarray) -> Whitening:
    """Learn the mean and the ridge-whitened components from a database's plain GIST rows."""
    from sklearn.utils.extmath import randomized_svd  # Workers never need this slow import.

    roots = np.sqrt(plain)
    # Noisy copies top up a small sample, so that later faces still get every dimension.
    copies = np.resize(roots, (max(2 * _DIMENSIONS - len(roots), 0), roots.shape[1]))
    noise = np.random.default_rng(0).normal(0, 1e-3, copies.shape)
    sample = np.vstack([roots, copies + noise], dtype=np.float32)
    mean = sample.mean(axis=0)
    _, spread, components = randomized_svd(sample - mean, _DIMENSIONS, n_iter=4, random_state=0)
    # Whitening as many directions as there are faces would put them all equally far apart.
    ridge = spread[min(len(roots) // 4, _DIMENSIONS - 1)]
    return Whitening(mean, np.ascontiguousarray(components.T / np.hypot(spread, ridge)))
