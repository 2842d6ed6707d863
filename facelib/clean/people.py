"""Group views into people, listed or not, before any person is given a name."""

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import logsumexp, softmax

from facelib.clean.constants import Constants
from facelib.clean.copies import Views, recurring
from facelib.clean.evidence import Curves, Sets, compare, cosines, likeliest_share, link
from facelib.clean.scale import pairs_within
from facelib.refine.labels import label_matrix
from facelib.search.neighbors import nearest
from facelib.search.vote import vote

_CANDIDATES = 3  # People from among a view's neighbours, and as many from its folder.
_SMOOTHING = 10  # Faces' worth of the whole crawl, in a share that is counted on few faces.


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
        for odds in (-np.inf, across, across):
            link(edges, folders, (within, odds), root, groups, curves, c)

    view, rank = np.nonzero(neighbours >= 0)
    edges = np.hstack([[view, neighbours[view, rank]], pairs_within(folders, _CANDIDATES)])
    del view, rank
    join(edges, cosines(Z, *np.ascontiguousarray(edges)))

    # A burst of similar photos can be all of each other's neighbours, so groups are compared too.
    heads = np.flatnonzero((root == np.arange(len(Z))) & (groups.sizes > 1))
    if len(heads) > 1:
        centres = Sets(groups.sums[heads], groups.sizes[heads]).directions
        distances, found = nearest(centres, _CANDIDATES)
        head, rank = np.nonzero(found >= 0)
        join(heads[[head, found[head, rank]]], -distances[head, rank])
    return recurring(root)


def weigh_views(
    views: Views, people: np.ndarray, filed: pd.DataFrame, curves: Curves, c: Constants
) -> tuple[np.ndarray, np.ndarray]:
    """A few people for each view, and the probability of each, by Bayes' rule.

    The first column is -1, for someone seen only this once. The view itself is left out of every
    count and every mean. ``filed`` has a row for each face and name, with its view and photo.
    """
    sets = Sets.of(views.Z, people)
    candidates, prior = _candidates(views, people, sets.sizes, filed, c)
    rows = np.repeat(np.arange(len(people)), candidates.shape[1])
    inside = (candidates == people[:, None]).ravel()
    found = compare(Sets.of(views.Z), rows, sets, candidates.ravel(), inside, curves, c)
    usual, hard = found[1:].reshape(2, *candidates.shape) + prior
    usual[:, 0] = hard[:, 0] = 0
    share = likeliest_share(logsumexp(hard, axis=1), logsumexp(usual, axis=1), c.hard_share)
    odds = np.logaddexp(usual + np.log1p(-share), hard + np.log(share))

    # A person is seldom twice in a photo. How seldom is counted here, since collages exist.
    slot, strength = odds.argmax(axis=1), odds.max(axis=1)
    again = second_appearances(filed, candidates[np.arange(len(slot)), slot], strength)
    again = again["view"].unique()
    chances = filed["face"].nunique() - filed["photo"].nunique()
    rate = (2 * np.sum(strength[again] > 3) + 1) / (chances + _SMOOTHING)
    odds[again, slot[again]] += np.log(min(rate, 1))
    return candidates, softmax(odds, axis=1)


def second_appearances(filed: pd.DataFrame, people: np.ndarray, fit: np.ndarray) -> pd.DataFrame:
    """The views whose photo has another view that fits the same person better."""
    shared = filed[filed["crowd"] > 1].drop_duplicates(["photo", "view"])
    shared = shared.assign(person=people[shared["view"]], fit=fit[shared["view"]])
    shared = shared[shared["person"] >= 0].sort_values("fit", ascending=False, kind="stable")
    return shared[shared.duplicated(["photo", "person"])]


def _candidates(
    views: Views, people: np.ndarray, sizes: np.ndarray, filed: pd.DataFrame, c: Constants
) -> tuple[np.ndarray, np.ndarray]:
    """Who each view may be, and the log odds of each against a one-off, from the folder's mix."""
    view, folder = filed.drop_duplicates(["view", "name"])[["view", "name"]].to_numpy().T
    folder = folder + 1  # Faces without a name share a folder.
    members = label_matrix(people, len(sizes))
    holds = sparse.csr_array((np.ones(len(view)), (folder, view)), (folder.max() + 1, len(people)))
    counts = holds @ members
    counts.sort_indices()
    # A view under several names, by its copies or its caption, has the mean of their priors.
    mean = sparse.csr_array(
        (1 / np.bincount(view)[view], (view, np.arange(len(view)))), (len(people), len(view))
    )
    residents = vote(np.arange(counts.shape[0])[:, None], counts, _CANDIDATES)[0]
    nearby = vote(views.neighbours, members, _CANDIDATES)[0]
    nobody = np.full(len(people), -1)
    at_home = residents[folder[mean.indices[mean.indptr[:-1]]]]
    candidates = np.sort(np.column_stack([nobody, people, nearby, at_home]), axis=1)
    candidates[:, 1:][candidates[:, 1:] == candidates[:, :-1]] = -1

    offered, own, size = candidates[view], people[view], np.bincount(folder)[folder]
    here = counts[np.repeat(folder, offered.shape[1]), offered.ravel().clip(0)]
    # One face of a person may be in a folder by chance, so it counts for a quarter.
    here = (here.reshape(offered.shape) - (offered == own[:, None]) - 0.75).clip(0)
    once = own < 0
    one_offs = np.bincount(folder, once)[folder] - once + _SMOOTHING * once.mean()
    one_offs = (one_offs / (size + _SMOOTHING)).clip(c.one_off_share)
    # People visit other folders as often as they are seen, but one huge folder is no measure.
    fame = np.minimum(sizes, np.quantile(sizes, 0.9, method="lower")) + 1e-9
    prior = here / size[:, None] + c.visitor_share * (fame / fame.sum())[offered]
    return candidates, np.log(mean @ prior) - np.log(mean @ one_offs)[:, None]
