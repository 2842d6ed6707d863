"""The 18 cosines of a pair (Eq. 2): six descriptors, each under three projections."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import eigh

from facelib.verify.descriptors import DESCRIPTORS

PROJECTIONS = ("PCA", "WPCA", "CSML²")
COSINES = [(name, projection) for name in DESCRIPTORS for projection in PROJECTIONS]


@dataclass(frozen=True)
class Pca:
    """`axes` (k, d) are orthonormal, strongest first; `spread` is the deviation along each."""

    mean: np.ndarray
    axes: np.ndarray
    spread: np.ndarray

    def whiten(self, X: np.ndarray) -> np.ndarray:
        return (X - self.mean) @ self.axes.T / self.spread


def fit_pca(X: np.ndarray, components: int) -> Pca:
    """Up to `components` axes: those along which `X` does not vary are left out.

    There are fewer faces than numbers in a descriptor, so the Gram matrix is the cheaper way.
    """
    mean = X.mean(axis=0)
    centred = X - mean
    values, vectors = eigh(centred @ centred.T, driver="evd")
    keep = np.flatnonzero(values > 1e-6 * values[-1])[::-1][:components]
    axes = (vectors[:, keep] / np.sqrt(values[keep])).T @ centred
    return Pca(mean, axes, np.sqrt(values[keep] / (len(X) - 1)))


def pair_cosines(X: np.ndarray, pairs: np.ndarray) -> np.ndarray:
    """Eq. 2 for `pairs` (n, 2) of rows of `X`, which is projected already.

    With `white = pca.whiten(descriptors)`, the three projections are `white * pca.spread`, `white`
    and `white @ A.T`, where `Csml.fit` learns A.
    """
    unit = X / np.linalg.norm(X, axis=1, keepdims=True)
    return np.einsum("ij,ij->i", unit[pairs[:, 0]], unit[pairs[:, 1]])
