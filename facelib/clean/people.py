"""Group views into people, listed or not, before any person is given a name."""

import numpy as np

from facelib.clean.constants import CANDIDATES, Constants
from facelib.clean.copies import recurring
from facelib.clean.evidence import Curves, Sets, cosines, link
from facelib.search.neighbors import nearest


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
    root, groups = np.arange(len(Z)), Sets.of(Z.copy())

    def join(edges: np.ndarray, similarity: np.ndarray) -> None:
        edges = np.ascontiguousarray(edges[:, np.argsort(-similarity, kind="stable")])
        # Folders first, so that a group stands for its folder before outsiders can blur it.
        for odds in (-np.inf if c.folders_first else across, across, across):
            link(edges, folders, (within, odds), root, groups, curves, c)

    view, rank = np.nonzero(neighbours >= 0)
    edges = np.array([view, neighbours[view, rank]])
    join(edges, cosines(Z, edges[0], Z, edges[1]))

    # A burst of similar photos can be all of each other's neighbours, so groups are compared too.
    heads = np.flatnonzero((root == np.arange(len(Z))) & (groups.sizes > 1))
    if len(heads) > 1 and c.regroup:
        centres = Sets(groups.sums[heads], groups.sizes[heads]).directions
        distances, found = nearest(centres, CANDIDATES)
        head, rank = np.nonzero(found >= 0)
        join(heads[[head, found[head, rank]]], -distances[head, rank])
    return recurring(root)
