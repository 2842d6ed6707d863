"""Precision, recall and F1 of a crawl's final names."""

import numpy as np


def score(labels: np.ndarray, truth: np.ndarray) -> dict[str, float]:
    """Precision: named faces that are named right. Recall: listed people's faces named right."""
    right = int(np.sum((labels == truth) & (truth != "")))
    named, listed = int(np.sum(labels != "")), int(np.sum(truth != ""))
    return {
        "precision": right / max(named, 1),
        "recall": right / max(listed, 1),
        "F1": 2 * right / max(named + listed, 1),
        "errors": int(np.sum(labels != truth)),
    }
