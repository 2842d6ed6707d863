"""Near-copies of a face are one piece of evidence, which the rest of the cleaner calls a view."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from facelib.search.neighbors import nearest

_NEIGHBOURS = 10


@dataclass(frozen=True, eq=False)
class Views:
    """The v distinct views among n faces."""

    of_face: np.ndarray
    """(n,) each face's view."""
    first_face: np.ndarray
    """(v,) the face that stands for each view."""
    Z: np.ndarray
    """(v, d) unit rows."""
    distances: np.ndarray
    neighbours: np.ndarray
    """(v, k) the nearest other views, padded with -1."""

    def duplicate_groups(self) -> np.ndarray:
        """(n,) a number that near-copies share; -1 for a face without any."""
        copied = np.bincount(self.of_face) > 1
        return np.where(copied, np.cumsum(copied) - 1, -1)[self.of_face]


def distinct_views(Z: np.ndarray, copy_cosine: float) -> Views:
    """Join the faces whose cosine exceeds ``copy_cosine``."""
    distances, neighbours = nearest(Z, _NEIGHBOURS)
    face, rank = np.nonzero(1 - distances**2 / 2 > copy_cosine)
    links = sparse.coo_array((np.ones(len(face)), (face, neighbours[face, rank])), (len(Z),) * 2)
    of_face = connected_components(links, directed=False)[1]
    _, first_face, sizes = np.unique(of_face, return_index=True, return_counts=True)
    if len(face):
        Z, distances, neighbours = Z[first_face], distances[first_face], neighbours[first_face]
        neighbours = np.where(neighbours >= 0, of_face[neighbours], -1)
        # Copies crowd the other faces out of a list of neighbours, so those lists are made again.
        ordered = np.sort(neighbours, axis=1)
        crowded = np.flatnonzero((sizes > 1) | (ordered[:, 1:] == ordered[:, :-1]).any(axis=1))
        found = nearest(Z, _NEIGHBOURS + 1, Z[crowded])
        distances[crowded], neighbours[crowded] = found[0][:, 1:], found[1][:, 1:]
        neighbours[neighbours == np.arange(len(Z))[:, None]] = -1
    return Views(of_face, first_face, Z, distances, neighbours)
