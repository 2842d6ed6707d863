"""Principal components of a few thousand long vectors, through their Gram matrix."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import eigh


@dataclass(frozen=True)
class Pca:
    """`axes` (k, d) are orthonormal, strongest first; `spread` is the deviation along each."""

    mean: np.ndarray
    axes: np.ndarray
    spread: np.ndarray

    def whiten(self, X: np.ndarray) -> np.ndarray:
        return (X - self.mean) @ self.axes.T / self.spread


def fit_pca(X: np.ndarray, components: int) -> Pca:
    """Up to `components` axes: those along which `X` does not vary are left out."""
    mean = X.mean(axis=0)
    centred = X - mean
    values, vectors = eigh(centred @ centred.T, driver="evd")
    keep = np.flatnonzero(values > 1e-6 * values[-1])[::-1][:components]
    axes = (vectors[:, keep] / np.sqrt(values[keep])).T @ centred
    return Pca(mean, axes, np.sqrt(values[keep] / (len(X) - 1)))
