"""The 18 cosines of a pair (Eq. 2): six descriptors, each under three projections."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from joblib import Parallel, delayed
from threadpoolctl import threadpool_limits

from facelib.search.features import unit_rows
from facelib.verify.csml import Csml
from facelib.verify.descriptors import DESCRIPTORS, KINDS, Recipe, describe_both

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
    values, vectors = np.linalg.eigh(centred @ centred.T)
    keep = np.flatnonzero(values > 1e-6 * values[-1])[::-1][:components]
    axes = (vectors[:, keep] / np.sqrt(values[keep])).T @ centred
    return Pca(mean, axes, np.sqrt(values[keep] / (len(X) - 1)))


def fit_axes(patches: np.ndarray, poses: np.ndarray, recipe: Recipe, components: int) -> list[Pca]:
    """The principal components of each of DESCRIPTORS."""
    return _each_descriptor(lambda _, X: fit_pca(X, components), patches, poses, recipe)


def whiten(
    patches: np.ndarray, poses: np.ndarray, recipe: Recipe, axes: Sequence[Pca]
) -> list[np.ndarray]:
    """The faces under whitened PCA, by each of DESCRIPTORS."""
    return _each_descriptor(lambda number, X: axes[number].whiten(X), patches, poses, recipe)


def _each_descriptor(
    function: Callable[[int, np.ndarray], Any],
    patches: np.ndarray,
    poses: np.ndarray,
    recipe: Recipe,
) -> list[Any]:
    """`function` of each descriptor's place in DESCRIPTORS, and of its rows."""

    def both(kind: str) -> list[Any]:
        described = describe_both(patches, kind, recipe, poses)
        return [function(*each) for each in enumerate(described, DESCRIPTORS.index(kind))]

    return [result for pair in _side_by_side(both, KINDS) for result in pair]


def pair_cosines(X: np.ndarray, pairs: np.ndarray) -> np.ndarray:
    """Eq. 2 for `pairs` (n, 2) of rows of `X`, which is projected already."""
    unit = unit_rows(X)
    return np.einsum("ij,ij->i", unit[pairs[:, 0]], unit[pairs[:, 1]])


def three_cosines(
    white: np.ndarray, spread: np.ndarray, A: np.ndarray, pairs: np.ndarray
) -> np.ndarray:
    """(n, 3) in the order of PROJECTIONS, for `pairs` of one descriptor's whitened faces."""
    used, pairs = np.unique(pairs, return_inverse=True)
    white, pairs = white[used], pairs.reshape(-1, 2)
    return np.column_stack([pair_cosines(X, pairs) for X in (white * spread, white, white @ A.T)])


@dataclass(frozen=True, eq=False)
class Projections:
    """For each descriptor, what takes its whitened faces back to PCA, and on to CSML²."""

    spreads: Sequence[np.ndarray]
    metrics: Sequence[np.ndarray]

    @classmethod
    def fit(
        cls,
        white: Sequence[np.ndarray],
        axes: Sequence[Pca],
        pairs: np.ndarray,
        same: np.ndarray,
        half: np.ndarray,
        learner: Csml,
    ) -> tuple[Self, np.ndarray]:
        """Learn the metrics, and give the (n, 18) cosines from which a classifier may learn.

        A metric flatters its own pairs. So one is learnt from each `half` of the pairs, and each
        gives the other half its cosines. New pairs get the mean of the two metrics.
        """

        def learn(X: np.ndarray, pca: Pca) -> tuple[np.ndarray, np.ndarray]:
            cosines, metrics = np.empty((len(pairs), len(PROJECTIONS))), []
            for part in (half, ~half):
                metrics.append(learner.fit(X, pairs[part], same[part])[0])
                cosines[~part] = three_cosines(X, pca.spread, metrics[-1], pairs[~part])
            return np.mean(metrics, axis=0), cosines

        metrics, cosines = zip(*_side_by_side(learn, white, axes), strict=True)
        return cls([pca.spread for pca in axes], metrics), np.hstack(cosines)

    def cosines(self, white: Sequence[np.ndarray], pairs: np.ndarray) -> np.ndarray:
        """(n, 18), in the order of COSINES."""
        parts = zip(white, self.spreads, self.metrics, strict=True)
        return np.hstack([three_cosines(*part, pairs) for part in parts])


def _side_by_side(function: Callable[..., Any], *arguments: Iterable[Any]) -> list[Any]:
    """A thread for each descriptor keeps more cores busy than threads inside each product do."""
    with threadpool_limits(1, "blas"):
        calls = (delayed(function)(*each) for each in zip(*arguments, strict=True))
        return Parallel(n_jobs=-1, backend="threading")(calls)
