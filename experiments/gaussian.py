"""The artificial data of Wang et al., Section 5.7.1: one Gaussian for each name."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class GaussianFaces:
    """Simulated features X (n, d), with each point's true and given name as numbers (n,)."""

    X: np.ndarray
    truth: np.ndarray
    given: np.ndarray


def gaussian_faces(
    n_names: int,
    per_name: int = 100,
    *,
    dimensions: int = 64,
    scale: float = 0.75,
    informative: int | None = None,
    noise: float = 0.4,
    seed: int = 0,
) -> GaussianFaces:
    """Draw `per_name` points of unit variance around each of `n_names` centres, in random order.

    The centres are normal with deviation `scale` in the first `informative` dimensions (by
    default all) and 0 in the others. A share `noise` of the labels is redrawn at random.
    """
    rng = np.random.default_rng(seed)
    centres = scale * rng.standard_normal((n_names, dimensions), dtype=np.float32)
    if informative is not None:
        centres[:, informative:] = 0
    truth = rng.permutation(np.repeat(np.arange(n_names), per_name))
    X = rng.standard_normal((len(truth), dimensions), dtype=np.float32)
    # In pieces, so that a million points need no second copy.
    for start in range(0, len(X), 65_536):
        X[start : start + 65_536] += centres[truth[start : start + 65_536]]
    redrawn = rng.random(len(truth)) < noise
    return GaussianFaces(X, truth, np.where(redrawn, rng.integers(n_names, size=len(X)), truth))
