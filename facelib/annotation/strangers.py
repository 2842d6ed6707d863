"""Telling a face of nobody listed, by a limit that is learnt from the database.

A face's *gap* to a name is its mean squared distance to that name's three nearest faces. A database
face's gap to the closest other name is what it would get if its person were not listed, and the
limit lies below nearly all such gaps.
"""

from functools import cached_property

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
    """Learnt, at its first use, from the faces X and their numbered names. Some may be wrong."""

    def __init__(self, X: np.ndarray, names: np.ndarray) -> None:
        self._X, self._names = X, names
        self._known, self._codes = np.unique(names, return_inverse=True)

    @cached_property
    def _means(self) -> np.ndarray:
        members = label_matrix(self._codes, len(self._known)).T.astype(self._X.dtype)
        return members @ self._X / members.sum(axis=1)[:, None]

    @cached_property
    def _trusted(self) -> np.ndarray:
        """The rows that count. A face nearer to another name's mean would let that person in."""
        codes = self._codes
        fits = nearest(self._means, 1, self._X)[1][:, 0] == codes
        fits |= np.bincount(codes[fits], minlength=len(self._known))[codes] == 0
        return np.flatnonzero(fits)

    @cached_property
    def _faces(self) -> dict[int, np.ndarray]:
        rows = self._trusted
        return {name: rows[places] for name, places in _groups(self._names[rows]).items()}

    @cached_property
    def limit(self) -> float:
        if len(self._known) < 2:
            return np.inf
        some = np.random.default_rng(0).permutation(self._trusted)[:_EXAMPLES]
        X, rivals = self._X[some], min(_RIVAL_NAMES + 1, len(self._known))
        closest = self._known[nearest(self._means, rivals, X)[1]]
        gaps = self.gaps(X.repeat(rivals, axis=0), closest.ravel()).reshape(closest.shape)
        return self._below(np.where(closest == self._names[some, None], np.inf, gaps).min(axis=1))

    def first_near(self, X: np.ndarray, names: np.ndarray) -> np.ndarray:
        """For each face, the first column of its ranked `names` that is near enough, or else -1.

        So a person with one photo is not outvoted by distant faces that share a name.
        """
        first = np.full(len(X), -1)
        for column, ranked in enumerate(names.T):
            rows = np.flatnonzero((first < 0) & (ranked >= 0))
            first[rows[self.gaps(X[rows], ranked[rows]) <= self.limit]] = column
        return first

    def gaps(self, X: np.ndarray, names: np.ndarray) -> np.ndarray:
        gaps = np.empty(len(X))
        for name, rows in _groups(names).items():
            faces = self._X[self._faces[name]]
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
        groups = (self._X[rows] for rows in self._faces.values() if len(rows) > 1)
        widths = [2 * X.var(axis=0, ddof=1).sum() for X in groups]
        width = np.median(widths) if widths else middle / 2  # A guess, if no name has two faces.
        return float(min(limit, (middle + width) / 2))


def _groups(names: np.ndarray) -> dict[int, np.ndarray]:
    return pd.Series(names).groupby(names).indices
