"""The last step of both baselines: drop each name's least trusted faces."""

import numpy as np


def keep_best(y: np.ndarray, trust: np.ndarray, keep: float) -> np.ndarray:
    """Keep the most trusted share of each name's faces, at least one; the rest become -1."""
    kept = y.copy()
    for name in np.unique(y):
        faces = np.flatnonzero(y == name)
        ranked = faces[np.argsort(-trust[faces], kind="stable")]
        kept[ranked[max(round(keep * len(faces)), 1) :]] = -1
    return kept
