"""Fit the cosines of two people, and of one, without knowing which pair is which."""

import numpy as np
from scipy.special import expit

from facelib.clean.evidence import Curves

NO_CURVES = (0.0, 1.0, 0.0, 1.0)


def fit_mixture(within: np.ndarray, across: np.ndarray) -> tuple[Curves, float]:
    """EM for two normal curves that both samples share, each sample in its own proportion.

    Also returns the share of ``within`` that belongs to the upper curve.
    """
    if len(within) < 2:
        return NO_CURVES, 0.0
    # Quantiles stand for the samples, which makes many steps cheap.
    samples = [s for s in (within, across) if len(s)]
    values = [
        np.quantile(s, (np.arange(k) + 0.5) / k) for s in samples for k in [min(len(s), 4000)]
    ]
    x, kind = np.concatenate(values), np.repeat(np.arange(len(values)), [len(v) for v in values])
    low, high = np.quantile(samples[-1], 0.3), np.quantile(within, 0.998)
    same = (x > (low + high) / 2).astype(float)
    # A few imagined pairs keep the curves from shrinking onto a handful of real ones.
    usual_variance = max((high - low) / 8, 1e-7) ** 2
    for _ in range(60):
        weights = np.array([1 - same, same]) + 1e-12
        mean = weights @ x / weights.sum(axis=1)
        squares = (x - mean[:, None]) ** 2
        variance = ((weights * squares).sum(axis=1) + 4 * usual_variance) / (
            weights.sum(axis=1) + 4
        )
        share = (np.bincount(kind, same) + 0.01) / (np.bincount(kind) + 0.02)
        # One-sided, as in `evidence`.
        squares[0, x < mean[0]] = squares[1, x > mean[1]] = 0
        surprise = squares / variance[:, None] + np.log(variance)[:, None]
        same = expit(np.log(share / (1 - share))[kind] + (surprise[0] - surprise[1]) / 2)
    sd = np.sqrt(variance)
    return (float(mean[0]), float(sd[0]), float(mean[1]), float(sd[1])), float(share[0])
