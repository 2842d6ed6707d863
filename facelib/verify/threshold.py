"""Same person or not, by a limit on one cosine."""

import numpy as np


def best_threshold(values: np.ndarray, same: np.ndarray) -> float:
    """Midway between the two neighbouring values that part the pairs with fewest mistakes."""
    levels, level_of = np.unique(values, return_inverse=True)
    gain = np.cumsum(np.bincount(level_of, weights=np.where(same, -1, 1)))
    best = int(np.argmax(gain))
    return float(levels[best : best + 2].mean())
