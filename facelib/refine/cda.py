"""Algorithm 2, the coordinate descent algorithm: every row from the previous sweep, in parallel."""

from collections.abc import Iterator

import numpy as np
from numba import prange

from facelib.refine.iteration import until_certified
from facelib.refine.layout import Terms, terms_of
from facelib.refine.problem import Problem, Refinement
from facelib.refine.projection import project_rows, threshold
from facelib.search.compiled import kernel, parallel_kernel

INNER_ITERATIONS = 30  # Section 5.7


def solve(problem: Problem, tol: float, max_iter: int) -> Refinement:
    """Run Algorithm 2 until its gap is within `tol`."""
    return until_certified(problem, iterates(problem), tol, max_iter)


def iterates(problem: Problem) -> Iterator[np.ndarray]:
    """F after each sweep. The array is reused two sweeps later."""
    terms = terms_of(problem)
    F = problem.Y.toarray(order="C")
    project_rows(F, problem.epsilon)
    following = np.empty_like(F)
    while True:
        _sweep(terms, F, following)
        F, following = following, F
        yield F


@parallel_kernel
def _sweep(t: Terms, F: np.ndarray, following: np.ndarray) -> None:
    for i in prange(len(F)):
        _solve_row(t, F, np.int64(i), following[i])


@kernel
def _solve_row(t: Terms, F: np.ndarray, i: int, x: np.ndarray) -> None:
    """Set up Eq. 17 or Eq. 25 for row i, and solve it into x, from the row's present value."""
    m = len(x)
    b = np.zeros(m)
    degree = 0.0
    for edge in range(t.edge_start[i], t.edge_start[i + 1]):
        j, w = t.neighbor[edge], t.weight[edge]
        degree += w
        for k in range(m):
            b[k] += w * F[j, k]
    q = np.full(m, degree)
    for e in range(t.label_start[i], t.label_start[i + 1]):
        b[t.label[e]] += t.alpha * t.target[e]
        q[t.label[e]] += t.alpha
    for k in range(m):
        x[k] = F[i, k]
    _algorithm_1(x, x.copy(), q, b, t.beta, t.epsilon, 1 / (degree + t.alpha + t.beta * m))


@kernel
def _algorithm_1(
    x: np.ndarray,
    z: np.ndarray,
    q: np.ndarray,
    b: np.ndarray,
    beta: float,
    epsilon: float,
    step: float,
) -> None:
    """Half the gradient at the search point z is ``q∘z - b + beta sum(z)``."""
    momentum, total = 1.0, z.sum()
    for _ in range(INNER_ITERATIONS):
        for k in range(len(x)):
            z[k] -= step * (q[k] * z[k] - b[k] + beta * total)
        level = threshold(z, epsilon) if epsilon < np.inf else 0.0
        last, momentum = momentum, (1 + np.sqrt(4 * momentum**2 + 1)) / 2
        carry, total = (last - 1) / momentum, 0.0
        for k in range(len(x)):
            previous, x[k] = x[k], z[k] - level if z[k] > level else 0.0
            z[k] = x[k] + carry * (x[k] - previous)
            total += z[k]
