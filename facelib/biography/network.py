"""A page's Bayesian network (Hasan and Pal, Eq. 1), as the log of each of its factors."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.optimize import isotonic_regression

BINS = 20
Q = 0.99
"""The paper's q: how likely a photo is to show its subject at most once."""
_PENALTY = float(np.log(Q / (1 - Q)))
# For empty bins. One person can look unlike themselves more easily than two can look the same.
_LEAST_SAME, _LEAST_DIFFERENT = 1e-4, 1e-5


@dataclass(frozen=True, eq=False)
class Network:
    """The factors over n faces. Pairs are measured against "one is the subject, one is not"."""

    local: np.ndarray
    """(n,) log odds of p(Y | X), from the maximum entropy model."""
    both: np.ndarray
    """(n, n) log p(D | same) / p(D | never same); symmetric, and 0 within an image."""
    neither: np.ndarray
    """(n, n) log p(D | rarely same) / p(D | never same), likewise."""
    image: np.ndarray
    """(n,) the image that holds each face."""
    penalty: float = _PENALTY
    """log q / (1 - q), paid once by an image with two subject faces or more."""

    def __len__(self) -> int:
        return len(self.local)

    def take(self, rows: np.ndarray) -> Self:
        """The network of these faces alone."""
        pairs = np.ix_(rows, rows)
        return type(self)(
            self.local[rows], self.both[pairs], self.neither[pairs], self.image[rows], self.penalty
        )

    def score(self, Y: np.ndarray) -> np.ndarray:
        """The log of Eq. 1, up to a constant, for each assignment in Y (..., n)."""
        Y = np.asarray(Y, float)
        pairs = (Y @ self.both) * Y + ((1 - Y) @ self.neither) * (1 - Y)
        subjects = Y @ (self.image[:, None] == np.unique(self.image))
        return Y @ self.local + pairs.sum(-1) / 2 - self.penalty * (subjects > 1).sum(-1)

    def likeness(self, y: np.ndarray) -> np.ndarray:
        """(n,) what its comparisons add to a face's log odds, with the other faces as in y."""
        return self.both @ y - self.neither @ ~y

    def margins(self, y: np.ndarray) -> np.ndarray:
        """(n,) each face's log odds, with other images as in y and its own image free.

        The odds compare the image's best labelling with the face as subject to its best without.
        """
        gain = self.local + self.likeness(y)
        margins = gain.copy()
        for image in np.flatnonzero(np.bincount(self.image) > 1):
            rows = np.flatnonzero(self.image == image)
            rivals = gain[rows].clip(0) * ~np.eye(len(rows), dtype=bool)
            together = rivals.sum(axis=1) - self.penalty
            margins[rows] += together.clip(0) - np.maximum(together, rivals.max(axis=1))
        return margins


@dataclass(frozen=True, eq=False)
class Histograms:
    """How the cosines of one person's faces, and of two people's, fall into 20 equal bins."""

    low: float
    high: float
    same: np.ndarray
    different: np.ndarray

    @classmethod
    def of(cls, same: np.ndarray, different: np.ndarray) -> Self:
        """From the cosines of pairs. The end bins also take whatever lies beyond them."""
        low, high = float(np.quantile(different, 0.005)), float(np.quantile(same, 0.995))
        counts = (np.bincount(_bins(c, low, high), minlength=BINS) for c in (same, different))
        return cls(low, high, *(count / count.sum() for count in counts))

    def bins(self, cosines: np.ndarray) -> np.ndarray:
        return _bins(cosines, self.low, self.high)


def _bins(cosines: np.ndarray, low: float, high: float) -> np.ndarray:
    return ((cosines - low) / (high - low) * BINS).astype(int).clip(0, BINS - 1)


def log_ratio(same: np.ndarray, different: np.ndarray) -> np.ndarray:
    """log p(D | same) / p(D | never same) by bin, made to rise with the cosine.

    The tails hold few pairs, and a closer match must never count against a face.
    """
    same, different = same + _LEAST_SAME, different + _LEAST_DIFFERENT
    share = isotonic_regression(same / (same + different), weights=same + different).x
    return np.log(share / (1 - share))


def rarely_ratio(ratio: np.ndarray, rare: float) -> np.ndarray:
    """log p(D | rarely same) / p(D | never same), where w1 = rare and w2 = 1 - rare."""
    return np.log(rare * np.exp(ratio) + 1 - rare)


def redundancy(image: np.ndarray, bins: np.ndarray) -> np.ndarray:
    """(2, n, n) how often a pair's evidence is repeated, if both are the subject and if neither is.

    Eq. 1 takes comparisons as independent, though a blurred face is blurred in all of them. The
    subject's faces are not yet known, so count the other images in which the page's most frequent
    face has a match. That two strangers differ is also repeated by each face of a group photo.
    """
    members = image[:, None] == np.unique(image)
    matched = ((bins >= BINS // 2) @ members.astype(float) > 0) & ~members
    repeats, size = matched.sum(axis=1).max(initial=1), np.bincount(image)[image]
    return repeats * np.array([np.ones(bins.shape), np.maximum.outer(size, size)])
