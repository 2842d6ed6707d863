"""Algorithm 2, the coordinate descent algorithm: every row from the previous sweep, in parallel."""

from collections.abc import Iterator

import numpy as np
from numba import prange

from facelib.refine.problem import Problem
from facelib.refine.projection import project_rows, threshold
from facelib.search.compiled import kernel, parallel_kernel

INNER_ITERATIONS = 30  # Section 5.7


def iterates(problem: Problem) -> Iterator[np.ndarray]:
    """F after each sweep. The array is reused two sweeps later."""
    W, Y = ((M.indptr, M.indices, M.data) for M in (problem.W, problem.Y))
    F = problem.Y.toarray(order="C")
    project_rows(F, problem.epsilon)
    following = np.empty_like(F)
    while True:
        _sweep(W, Y, problem.alpha, problem.beta, problem.epsilon, F, following)
        F, following = following, F
        yield F


@parallel_kernel
def _sweep(
    W: tuple, Y: tuple, alpha: float, beta: float, epsilon: float, F: np.ndarray, out: np.ndarray
) -> None:
    for i in prange(len(F)):
        q, b, degree = _row_problem(W, Y, alpha, F, np.int64(i))
        step = 1 / (degree + alpha + beta * len(b))
        _algorithm_1(out[i], F[i].copy(), q, b, beta, epsilon, step)


@kernel
def _row_problem(
    W: tuple, Y: tuple, alpha: float, F: np.ndarray, i: int
) -> tuple[np.ndarray, np.ndarray, float]:
    """Eq. 17 or 25 for row i: ``q = D_ii + alpha S_i``, ``b = W_i F + alpha Y_i``, and D_ii."""
    (edge_start, neighbor, weight), (label_start, label, target) = W, Y
    b, degree = np.zeros(F.shape[1]), 0.0
    for edge in range(edge_start[i], edge_start[i + 1]):
        w, row = weight[edge], F[neighbor[edge]]
        degree += w
        for k in range(len(b)):
            b[k] += w * row[k]
    q = np.full(len(b), degree)
    for e in range(label_start[i], label_start[i + 1]):
        b[label[e]] += alpha * target[e]
        q[label[e]] += alpha
    return q, b, degree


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
    """Solve a row into x, from z. Half the gradient at z is ``q∘z - b + beta sum(z)``."""
    for k in range(len(x)):
        x[k] = z[k]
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
