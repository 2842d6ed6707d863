"""CL: consistency learning, after Zhao, Yagnik, Adam and Bau (2008)."""

import numpy as np

from facelib.search.neighbors import nearest

_UNSEEN = 1e-3  # The chance that a model's nearest face lies beyond the neighbour list.


def consistency(
    X: np.ndarray, y: np.ndarray, *, share: float = 0.25, n_models: int = 200, seed: int = 0
) -> np.ndarray:
    """For each face, the share of random models that agree with its label.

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
