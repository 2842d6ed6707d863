"""Group views into people, listed or not, before any person is given a name."""

import numpy as np
from scipy import sparse

from facelib.clean.copies import Views
from facelib.clean.evidence import Curves, cosines, dot, evidence
from facelib.clean.scale import Scale, pairs_within
from facelib.search.compiled import kernel
from facelib.search.neighbors import nearest

_FOLDER_MATES = 4
_PASSES = 2


def group_views(views: Views, folders: np.ndarray, scale: Scale, same_share: float) -> np.ndarray:
    """Each view's person. ``same_share`` is how often two views in one folder show one person.

    Average linkage along the graph's edges, likeliest edge first: two groups are joined when
    their mean cosine outweighs the odds against it, which are lower within a folder.
    """
    Z, n = views.Z, len(views.Z)
    odds_within = np.log(np.clip(same_share, 0.01, 0.5))
    odds_across = min(-np.log(n), odds_within)

    view, rank = np.nonzero(views.neighbours >= 0)
    mates = pairs_within(folders, _FOLDER_MATES)
    first = np.concatenate([view, mates[0]])
    second = np.concatenate([views.neighbours[view, rank], mates[1]])
    root, sums, sizes = np.arange(n), Z.copy(), np.ones(n)

    def join(first: np.ndarray, second: np.ndarray, similarity: np.ndarray) -> None:
        order = np.argsort(-similarity, kind="stable")
        edges = first[order], second[order]
        # Folders first, so that a group stands for its folder before outsiders can blur it.
        for odds in ((odds_within, -np.inf), *[(odds_within, odds_across)] * _PASSES):
            _join(*edges, folders, odds, root, sums, sizes, scale.curves)

    join(first, second, cosines(Z, first, second))

    # A burst of similar photos can be all of each other's neighbours, so groups are compared too.
    groups = np.flatnonzero((root == np.arange(n)) & (sizes > 1))
    if len(groups) > 1:
        centres = sums[groups] / np.linalg.norm(sums[groups], axis=1, keepdims=True).clip(1e-9)
        distances, found = nearest(centres, min(3, len(groups) - 1))
        group, rank = np.nonzero(found >= 0)
        join(groups[group], groups[found[group, rank]], -distances[group, rank])
    return np.unique(root, return_inverse=True)[1]


def totals(Z: np.ndarray, people: np.ndarray, n_people: int) -> tuple[np.ndarray, np.ndarray]:
    """Each person's sum of rows of Z, and their number."""
    members = (np.ones(len(Z), Z.dtype), (people, np.arange(len(Z))))
    sums = sparse.csr_array(members, shape=(n_people, len(Z))) @ Z
    return sums, np.bincount(people, minlength=n_people)


@kernel
def _join(
    first: np.ndarray,
    second: np.ndarray,
    folders: np.ndarray,
    odds: tuple[float, float],
    root: np.ndarray,
    sums: np.ndarray,
    sizes: np.ndarray,
    curves: Curves,
) -> None:
    for edge in range(len(first)):
        a, b = _find(root, first[edge]), _find(root, second[edge])
        if a == b:
            continue
        prior = odds[0] if folders[a] == folders[b] >= 0 else odds[1]
        if prior == -np.inf:
            continue
        x, y = sums[a], sums[b]
        if evidence(dot(x, y), sizes[a], dot(x, x), sizes[b], dot(y, y), curves) + prior > 0:
            if sizes[a] < sizes[b]:
                a, b = b, a
            root[b] = a
            sums[a] += sums[b]
            sizes[a] += sizes[b]
    for view in range(len(root)):
        root[view] = _find(root, view)


@kernel
def _find(root: np.ndarray, view: int) -> int:
    while root[view] != view:
        view = root[view]
    return view
