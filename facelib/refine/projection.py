"""The nearest feasible row (Eq. 16 and 21 to 24)."""

import numpy as np

from facelib.search.compiled import inline_kernel, kernel


@inline_kernel
def project(v: np.ndarray, epsilon: float) -> None:
    """Replace v by the nearest x ≥ 0 with ``sum(x) ≤ epsilon``, which is ``max(v - lambda, 0)``.

    Eq. 22 as printed would keep negative entries.
    """
    total, count = _above(v, 0.0)
    level = 0.0
    if total > epsilon:
        # Bisect Eq. 24 until no entry lies between the ends; it is linear there.
        low, high, count_high = 0.0, total, 0
        level = (total - epsilon) / count
        for _ in range(64):
            # The root of the linear piece at `low` never overshoots, so it narrows the bracket
            # too (the improved search of Liu and Ye, 2009).
            total_low, count_low = _above(v, level)
            if count_low == count or count_low == 0:
                break
            low, total, count = level, total_low, count_low
            middle = (low + high) / 2
            total_middle, count_middle = _above(v, middle)
            if total_middle - count_middle * middle > epsilon:
                low, total, count = middle, total_middle, count_middle
            else:
                high, count_high = middle, count_middle
            level = (total - epsilon) / count
            if count == count_high:
                break
    for k in range(len(v)):
        v[k] = v[k] - level if v[k] > level else 0.0


@inline_kernel
def _above(v: np.ndarray, level: float) -> tuple[float, int]:
    total, count = 0.0, 0
    for k in range(len(v)):
        total += v[k] if v[k] > level else 0.0
        count += v[k] > level
    return total, count


@kernel
def project_rows(V: np.ndarray, epsilon: float) -> None:
    """Project every row in place (Eq. 19 and 20)."""
    for i in range(len(V)):
        project(V[i], epsilon)
