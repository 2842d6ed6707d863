"""Algorithm 2, the coordinate descent algorithm: every row from the previous sweep, in parallel."""

from collections.abc import Iterator

import numpy as np

from facelib.refine.problem import Problem
from facelib.refine.projection import project_rows, solve_rows

INNER_ITERATIONS = 30  # Section 5.7


def iterates(problem: Problem) -> Iterator[np.ndarray]:
    """F after each sweep, as an (n, m) array."""
    Y, degrees = problem.Y.tocoo(), problem.W.sum(axis=1)
    S = (problem.Y.indptr, problem.Y.indices)
    F = Y.toarray(order="C")
    project_rows(F, problem.epsilon)
    while True:
        # Eq. 17 or 25: row i has the linear term W_i F + alpha Y_i.
        B = problem.W @ F
        B[Y.coords] += problem.alpha * Y.data
        solve_rows(F, B, degrees, S, problem.alpha, problem.beta, problem.epsilon, INNER_ITERATIONS)
        F = B
        yield F
