"""One row of F: the nearest feasible one (Eq. 16 and 21 to 24), and the best (Eq. 17 and 25)."""

import numpy as np
from numba import prange

from facelib.search.compiled import inline_kernel, kernel, parallel_kernel


@kernel
def threshold(v: np.ndarray, epsilon: float) -> float:
    """The lambda for which ``max(v - lambda, 0)`` is the nearest x ≥ 0 with ``sum(x) ≤ epsilon``.

    Eq. 22 as printed would keep negative entries.
    """
    total, count = _above(v, 0.0)
    if total <= epsilon:
        return 0.0  # Eq. 23
    # Bisect Eq. 24. The root of the linear piece at the lower end never overshoots, so it moves
    # that end up, and is exact if no entry lies between (the improved search of Liu and Ye, 2009).
    high = total
    while True:
        low = (total - epsilon) / count
        total, remaining = _above(v, low)
        if not 0 < remaining < count:
            return low
        middle = (low + high) / 2
        total_middle, count_middle = _above(v, middle)
        if total_middle - count_middle * middle > epsilon:
            total, count = total_middle, count_middle
        else:
            high, count = middle, remaining


@inline_kernel
def _above(v: np.ndarray, level: float) -> tuple[float, int]:
    total, count = 0.0, 0
    for k in range(len(v)):
        total += v[k] if v[k] > level else 0.0
        count += v[k] > level
    return total, count


@kernel
def project_rows(V: np.ndarray, epsilon: float) -> None:
    """Project every row in place (Eq. 16 for SRF, Eq. 19 and 20 for CCF)."""
    for i in range(len(V)):
        level = threshold(V[i], epsilon) if epsilon < np.inf else 0.0
        for k in range(V.shape[1]):
            V[i, k] = V[i, k] - level if V[i, k] > level else 0.0


@parallel_kernel
def solve_rows(
    F: np.ndarray,
    B: np.ndarray,
    degrees: np.ndarray,
    S: tuple,
    alpha: float,
    beta: float,
    epsilon: float,
    iterations: int,
) -> None:
    """Replace each row's linear term in B by the row's solution, starting from its row of F.

    Row i has the quadratic term ``q = D_ii + alpha S_i``. S is the pattern of Y in CSR form.
    """
    label_start, label = S
    for i in prange(len(F)):
        q = np.full(F.shape[1], degrees[i])
        for e in range(label_start[i], label_start[i + 1]):
            q[label[e]] += alpha
        step = 1 / (degrees[i] + alpha + beta * len(q))
        _algorithm_1(B[i], F[i].copy(), q, B[i].copy(), beta, epsilon, step, iterations)


@kernel
def _algorithm_1(
    x: np.ndarray,
    z: np.ndarray,
    q: np.ndarray,
    b: np.ndarray,
    beta: float,
    epsilon: float,
    step: float,
    iterations: int,
) -> None:
    """Solve a row into x, from z. Half the gradient at z is ``q∘z - b + beta sum(z)``."""
    for k in range(len(x)):
        x[k] = z[k]
    momentum, total = 1.0, z.sum()
    for _ in range(iterations):
        for k in range(len(x)):
            z[k] -= step * (q[k] * z[k] - b[k] + beta * total)
        level = threshold(z, epsilon) if epsilon < np.inf else 0.0
        last, momentum = momentum, (1 + np.sqrt(4 * momentum**2 + 1)) / 2
        carry, total = (last - 1) / momentum, 0.0
        for k in range(len(x)):
            previous, x[k] = x[k], z[k] - level if z[k] > level else 0.0
            z[k] = x[k] + carry * (x[k] - previous)
            total += z[k]
