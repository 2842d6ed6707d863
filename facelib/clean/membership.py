"""Each view's probability of showing each person, by Bayes' rule."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import log_expit, logsumexp, softmax

from facelib.clean.constants import CANDIDATES, NEGLIGIBLE, Constants
from facelib.clean.copies import Views, recurring
from facelib.clean.evidence import Curves, Sets, compare
from facelib.clean.hard_views import learn_hardness, likeliest_odds, usual_share
from facelib.refine.labels import label_matrix
from facelib.search.vote import best_names, vote


class Members(NamedTuple):
    people: np.ndarray
    """(v,) each view's likeliest person. Those beyond ``sets`` are seen once."""
    sets: Sets
    """The views of each person who recurs."""
    probability: sparse.csr_array
    """(v, people) that a view shows a person."""
    hardness: np.ndarray
    """(v,) see `learn_hardness`."""
    hard_odds: float
    """The log odds that a view of no special hardness is hard."""


def settle(
    views: Views, people: np.ndarray, filed: pd.DataFrame, curves: Curves, c: Constants
) -> Members:
    """Weigh the views, move each to its likeliest person, and weigh again.

    ``filed`` has a row for each face and name, with its view and photo.
    """
    rows = np.arange(len(people))
    for move in range(c.moves + 1):
        sets = Sets.of(views.Z, people)
        candidates, probability, hardness, odds = _weigh(views, people, sets, filed, curves, c)
        if move < c.moves:
            people = recurring(candidates[rows, probability.argmax(axis=1)])
    candidates[:, 0] = alone = len(sets.sizes) + rows
    row, slot = np.nonzero(probability > NEGLIGIBLE)
    entries = probability[row, slot], (row, candidates[row, slot])
    table = sparse.csr_array(entries, (len(rows), alone[-1] + 1))
    return Members(np.where(people >= 0, people, alone), sets, table, hardness, odds)


def _weigh(
    views: Views, people: np.ndarray, sets: Sets, filed: pd.DataFrame, curves: Curves, c: Constants
) -> tuple[np.ndarray, np.ndarray, np.ndarray, float]:
    """A few people for each view, the probability of each, its hardness, and the crawl's odds.

    The first column is -1, for someone seen only this once. The view itself is left out of every
    count and every mean.
    """
    candidates, prior, leaders = _candidates(views, people, sets.sizes, filed, c)
    share = usual_share(curves, c)
    curves, hardness = learn_hardness(views.Z, people, np.isin(people, leaders), sets, curves, c)
    rows = np.repeat(np.arange(len(people)), candidates.shape[1])
    inside = (candidates == people[:, None]).ravel()
    excess = _likeness_to_one_offs(views.Z, people < 0, sets, curves, c) * c.one_offs
    *_, usual, hard = compare(
        Sets.of(views.Z), rows, sets, candidates.ravel(), inside, curves, c, excess
    )
    usual, hard = usual.reshape(prior.shape) + prior, hard.reshape(prior.shape) + prior
    usual[:, 0] = hard[:, 0] = 0
    hard_odds = likeliest_odds(logsumexp(hard, 1), logsumexp(usual, 1), hardness, share)
    is_hard = hardness + hard_odds
    odds = np.logaddexp(usual + log_expit(-is_hard)[:, None], hard + log_expit(is_hard)[:, None])
    if c.room:
        photos = filed["photo"].to_numpy()
        odds += _room_in_photo(softmax(odds, axis=1), candidates, photos[views.first_face], c)
    return candidates, softmax(odds, axis=1), hardness, hard_odds


def _candidates(
    views: Views, people: np.ndarray, sizes: np.ndarray, filed: pd.DataFrame, c: Constants
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Who each view may be, the log odds of each against a one-off, and who leads a folder."""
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
    residents = vote(np.arange(counts.shape[0])[:, None], counts, CANDIDATES)[0]
    nearby = vote(views.neighbours, members, CANDIDATES)[0]
    nobody = np.full(len(people), -1)
    at_home = residents[folder[mean.indices[mean.indptr[:-1]]]]
    candidates = np.sort(np.column_stack([nobody, people, nearby, at_home]), axis=1)
    candidates[:, 1:][candidates[:, 1:] == candidates[:, :-1]] = -1

    offered, own, size = candidates[view], people[view], np.bincount(folder)[folder]
    here = counts[np.repeat(folder, offered.shape[1]), offered.ravel().clip(0)]
    here = (here.reshape(offered.shape) - (offered == own[:, None]) - c.discount).clip(0)
    once = own < 0
    one_offs = np.bincount(folder, once)[folder] - once + c.imagined * once.mean()
    one_offs = (one_offs / (size + c.imagined)).clip(c.one_off_share)
    away = ~once & (np.append(best_names(counts.T), -1)[own] != folder)
    visitors = (np.sum(away / size) + c.visitor_share) / (np.sum(1 / size) + 1)
    visitors = visitors if c.count_visitors else c.visitor_share
    here, visitors = (here, visitors) if c.folder_prior else (0 * here, 1)
    prior = here / size[:, None] + visitors / (len(sizes) + 1)
    leaders = residents[1:, 0][residents[1:, 0] >= 0]
    return candidates, np.log(mean @ prior) - np.log(mean @ one_offs)[:, None], leaders


def _likeness_to_one_offs(
    Z: np.ndarray, once: np.ndarray, sets: Sets, curves: Curves, c: Constants
) -> np.ndarray:
    """How much more each person resembles those seen once than two people usually do."""
    total = sets.sums @ (once.astype(Z.dtype) @ Z) / sets.sizes.clip(1)
    return (total - once.sum() * curves.other_mean) / (once.sum() + c.imagined)


def _room_in_photo(
    probability: np.ndarray, candidates: np.ndarray, photo: np.ndarray, c: Constants
) -> np.ndarray:
    """Log odds against each candidate, if another view in the ``photo`` is that person already.

    A person is seldom twice in a photo. How seldom is counted here, since collages exist.
    """
    shared = np.bincount(photo)[photo] > 1
    row, slot = np.nonzero(shared[:, None] & (candidates >= 0))
    key = pd.factorize(photo[row] * len(photo) + candidates[row, slot])[0]
    absent = np.log1p(NEGLIGIBLE - probability[row, slot])
    free = np.exp(np.bincount(key, absent)[key] - absent).clip(max=1)
    twice = np.sum(probability[row, slot] * (1 - free))
    rate = min((twice + 1) / (len(photo) - len(np.unique(photo)) + c.imagined), 1)
    odds = np.zeros(candidates.shape)
    odds[row, slot] = np.log(free + (1 - free) * rate)
    return odds
