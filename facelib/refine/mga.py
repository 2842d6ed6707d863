"""Algorithm 1, the multi-step gradient algorithm: accelerated projected gradient on all of F."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import eigsh

from facelib.refine.problem import Problem
from facelib.refine.projection import project_rows


def iterates(problem: Problem) -> Iterator[np.ndarray]:
    """The x of each iteration as an (n, m) array. The Q of Eq. 11 is never formed."""
    L = sparse.diags_array(problem.W.sum(axis=1), format="csr") - problem.W
    Y = problem.Y.tocoo()
    # Half the Lipschitz constant t of Eq. 13, for half the gradient g of Eq. 15.
    t = _largest_eigenvalue(L) + problem.alpha + problem.beta * Y.shape[1]
    x = z = np.zeros(Y.shape)
    momentum = 1.0
    while True:
        g = L @ z
        g[Y.coords] += problem.alpha * (z[Y.coords] - Y.data)
        if problem.beta:
            g += problem.beta * z.sum(axis=1, keepdims=True)
        previous, x = x, z - g / t
        project_rows(x, problem.epsilon)  # Eq. 16 or Eq. 19
        yield x
        last, momentum = momentum, (1 + np.sqrt(4 * momentum**2 + 1)) / 2
        z = x + (last - 1) / momentum * (x - previous)


def _largest_eigenvalue(L: sparse.csr_array) -> float:
    if L.shape[0] < 100 or not L.nnz:
        return 2 * L.diagonal().max()  # Gershgorin's bound
    start = np.random.default_rng(0).standard_normal(L.shape[0])
    # Lanczos approaches from below, and a step that is too long diverges.
    return 1.01 * eigsh(L, k=1, v0=start, tol=1e-4, return_eigenvectors=False)[0]
