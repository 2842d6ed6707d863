"""Telling a face of nobody listed, by a limit that is learnt from the database.

A face's *gap* to a name is its mean squared distance to that name's faces. Each database face
gives two examples: its gap to its own name, as a listed person, and its gap to the nearest other
name, as it would be if its person were not listed. The limit lies between the two kinds.
"""

from dataclasses import dataclass

import numpy as np

from facelib.refine.labels import label_matrix
from facelib.search.neighbors import nearest

# A normal tail leaves 2.3% of strangers beyond two deviations.
_LEAST_DEVIATIONS = 2.0
_ONE_DEVIATION = 0.8413


@dataclass(frozen=True, eq=False)
class StrangerLimit:
    centres: np.ndarray
    """(m, d + 1): each name's mean, then its faces' root mean squared distance from that."""
    limit: float

    @classmethod
    def fit(cls, X: np.ndarray, names: np.ndarray, m: int) -> "StrangerLimit":
        """Learn from the faces X and their numbered names, of which some may still be wrong."""
        # A face that lies nearer to another name's mean would blur its own name.
        centres, counts = _centres(X, names, m)
        known = np.flatnonzero(counts)
        fits = known[nearest(centres[known, :-1], 1, X)[1][:, 0]] == names
        fits |= np.bincount(names[fits], minlength=m)[names] == 0
        X, names = X[fits], names[fits]
        centres, counts = _centres(X, names, m)
        if len(known) < 2:
            return cls(centres, np.inf)

        points = np.pad(X, [(0, 0), (0, 1)])
        distances, closest = nearest(centres[known], 2, points)
        unlisted = np.where(known[closest[:, 0]] == names, distances[:, 1], distances[:, 0]) ** 2
        # Leave each face out of its own name.
        size = counts[names]
        listed = (_gaps(X, centres[names]) * size / np.maximum(size - 1, 1))[size > 1]
        return cls(centres, _between(listed, unlisted))

    def passes(self, X: np.ndarray, names: np.ndarray) -> np.ndarray:
        """Whether each face is near enough to the name that it was voted."""
        return _gaps(X, self.centres[names]) <= self.limit


def _centres(X: np.ndarray, names: np.ndarray, m: int) -> tuple[np.ndarray, np.ndarray]:
    members = label_matrix(names, m).T.astype(X.dtype)
    counts = np.bincount(names, minlength=m)
    sizes = np.maximum(counts, 1).astype(X.dtype)
    means = members @ X / sizes[:, None]
    offsets = X - means[names]
    radii = np.sqrt(members @ np.einsum("ij,ij->i", offsets, offsets) / sizes)
    return np.column_stack([means, radii]), counts


def _gaps(X: np.ndarray, centres: np.ndarray) -> np.ndarray:
    offsets = X - centres[:, :-1]
    return np.einsum("ij,ij->i", offsets, offsets) + centres[:, -1] ** 2


def _between(listed: np.ndarray, unlisted: np.ndarray) -> float:
    """As many deviations below the unlisted as above the listed, and at least two below.

    Medians and quantiles are used, so that one person under two names does not move the limit.
    """
    far, far_edge = np.quantile(unlisted, [0.5, 1 - _ONE_DEVIATION])
    limit = far - _LEAST_DEVIATIONS * (far - far_edge)
    if len(listed):
        near, near_edge = np.quantile(listed, [0.5, _ONE_DEVIATION])
        deviations = (far - far_edge) + (near_edge - near)
        share = (far - far_edge) / deviations if deviations else 0.5
        limit = min(limit, far - share * (far - near))
    return float(limit)
