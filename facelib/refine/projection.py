"""The nearest feasible row (Eq. 16 and 21 to 24)."""

import numpy as np

from facelib.search.compiled import inline_kernel, kernel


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
