"""Group views into people, listed or not, before any person is given a name."""

import numpy as np

from facelib.clean.constants import Constants
from facelib.clean.copies import recurring
from facelib.clean.evidence import Curves, Sets, cosines, link


def group_views(
    Z: np.ndarray,
    neighbours: np.ndarray,
    folders: np.ndarray,
    same_share: float,
    curves: Curves,
    c: Constants,
) -> np.ndarray:
    """Each view's group, or -1, by average linkage along the graph's edges, closest first.

    ``same_share`` is how often two views in one folder show one person.
    """
    within = np.log(np.clip(same_share, 0.01, 0.5))
    across = min(-np.log(len(Z)), within)
    view, rank = np.nonzero(neighbours >= 0)
    edges = np.array([view, neighbours[view, rank]])
    closest_first = np.argsort(-cosines(Z, edges[0], Z, edges[1]), kind="stable")
    edges = np.ascontiguousarray(edges[:, closest_first])
    root, groups = np.arange(len(Z)), Sets.of(Z.copy())
    # Folders first, so that a group stands for its folder before outsiders can blur it.
    for odds in (-np.inf if c.folders_first else across, across, across):
        link(edges, folders, (within, odds), root, groups, curves, c)
    return recurring(root)
