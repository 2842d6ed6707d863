"""Scores of a crawl's final names, and of their confidence."""

import numpy as np

from facelib.clean.labels import Cleaned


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


def log_loss(cleaned: Cleaned, truth: np.ndarray, error_weight: float = 1) -> float:
    """Minus the log-likelihood of which answers are right. An undecided face is a coin's toss."""
    sure = np.where(cleaned.status == "undecided", 0.5, cleaned.confidence)
    right = cleaned.labels == truth
    return -np.log(np.where(right, sure, 1 - sure).clip(1e-4)) @ np.where(right, 1, error_weight)
