"""Telling a face of nobody listed, by a limit that is learnt from the database.

A face's *gap* to a name is its mean squared distance to that name's three nearest faces. A database
face's gap to the closest other name is what it would get if its person were not listed, and the
limit lies below nearly all such gaps.
"""

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist
from scipy.stats import norm

from facelib.refine.labels import label_matrix
from facelib.search.neighbors import nearest

_NEAREST = 3
_STRANGERS_NAMED = 0.01
"""If their gaps were normal. Look-alikes make the true share a few times that."""
_EXAMPLES, _RIVAL_NAMES = 1000, 3
_MOST_PAIRS = 2**22


class StrangerLimit:
    """Learnt from the faces X and their numbered names, of which some may still be wrong."""

    def __init__(self, X: np.ndarray, names: np.ndarray) -> None:
        known, codes = np.unique(names, return_inverse=True)
        members = label_matrix(codes, len(known)).T.astype(X.dtype)
        means = members @ X / members.sum(axis=1)[:, None]
        # A face that lies nearer to another name's mean would let that person in.
        fits = nearest(means, 1, X)[1][:, 0] == codes
        fits |= np.bincount(codes[fits], minlength=len(known))[codes] == 0
        rows = np.flatnonzero(fits)
        self._faces = {name: X[rows[places]] for name, places in _groups(names[rows]).items()}
        self.limit = np.inf
        if len(known) > 1:
            some = np.random.default_rng(0).permutation(rows)[:_EXAMPLES]
            closest = known[nearest(means, min(_RIVAL_NAMES + 1, len(known)), X[some])[1]]
            gaps = self.gaps(X[some].repeat(closest.shape[1], axis=0), closest.ravel())
            gaps = np.where(closest == names[some, None], np.inf, gaps.reshape(closest.shape))
            self.limit = self._below(gaps.min(axis=1))

    def passes(self, X: np.ndarray, names: np.ndarray) -> np.ndarray:
        """Whether each face is near enough to the name that it was voted."""
        return self.gaps(X, names) <= self.limit

    def gaps(self, X: np.ndarray, names: np.ndarray) -> np.ndarray:
        gaps = np.empty(len(X))
        for name, rows in _groups(names).items():
            faces = self._faces[name]
            k = min(_NEAREST, len(faces))
            for part in np.array_split(rows, len(rows) * len(faces) // _MOST_PAIRS + 1):
                squares = cdist(X[part], faces, "sqeuclidean")
                gaps[part] = np.partition(squares, k - 1)[:, :k].mean(axis=1)
        return gaps

    def _below(self, unlisted: np.ndarray) -> float:
        """Below the strangers' normal tail, and at least halfway to the width of a typical name.

        The lower quartile gives the deviation, so that one person under two names hardly moves it.
        """
        quartile, middle = np.quantile(unlisted, [0.25, 0.5])
        limit = middle - (middle - quartile) * norm.ppf(_STRANGERS_NAMED) / norm.ppf(0.25)
        widths = [2 * X.var(axis=0, ddof=1).sum() for X in self._faces.values() if len(X) > 1]
        return float(min(limit, (middle + np.median(widths)) / 2) if widths else limit)


def _groups(names: np.ndarray) -> dict[int, np.ndarray]:
    return pd.Series(names).groupby(names).indices
