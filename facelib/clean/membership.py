"""The probability that a face shows each nearby person, or someone seen only this once."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.special import softmax

from facelib.clean.copies import Views
from facelib.clean.evidence import evidence_for
from facelib.clean.people import totals
from facelib.clean.scale import Scale
from facelib.refine.graph import neighbor_graph
from facelib.refine.labels import label_matrix
from facelib.refine.solve import refine_labels
from facelib.search.vote import vote

_FROM_GRAPH, _FROM_FOLDER = 3, 2
_MIN_STRANGER_SHARE = 0.03
_MIN_VISITOR_SHARE = 0.15  # Counting finds only the visitors who are already recognised.
_DISCOUNT = 0.75  # Off a person's count in a folder: one or two faces may be there by chance.
_SMOOTHING = 10  # Faces' worth of the whole crawl's share of strangers, in each folder's share.


@dataclass(frozen=True, eq=False)
class Membership:
    """For each view, a few people and their probabilities. What is left of 1 is a one-off."""

    candidates: np.ndarray
    """(v, c) people, padded with -1."""
    probability: np.ndarray

    def likeliest(self) -> np.ndarray:
        """Each view's person; -1 for a one-off."""
        best = self.probability.argmax(axis=1)[:, None]
        wins = self.probability.max(axis=1) > 1 - self.probability.sum(axis=1)
        return np.where(wins, np.take_along_axis(self.candidates, best, 1)[:, 0], -1)


def propose(views: Views, people: np.ndarray, eligible: np.ndarray, scale: Scale) -> np.ndarray:
    """The people whom label refinement carries to each view, over edges that could be true."""
    plausible = (
        1 - views.distances**2 / 2 > (scale.other_mean + scale.same_mean) / 2 - scale.other_sd
    )
    W = neighbor_graph(views.distances, np.where(plausible, views.neighbours, -1))
    Y = label_matrix(np.where(eligible[people], people, -1), len(eligible))
    F = refine_labels(W, Y, tol=1e-2).scores
    return vote(np.arange(len(people))[:, None], F, _FROM_GRAPH)[0]


def weigh(
    views: Views,
    people: np.ndarray,
    eligible: np.ndarray,
    proposed: np.ndarray,
    folders: np.ndarray,
    photos: np.ndarray,
    scale: Scale,
) -> Membership:
    """Bayes' rule, with the view itself left out of every count and every mean.

    The prior is how often each person, and how often a one-off, turns up in the face's folder.
    ``folders`` and ``photos`` are the faces'; only ``eligible`` people can gain a view.
    """
    sums, sizes = totals(views.Z, people, len(eligible))
    # A view counts once in each folder that holds it; faces without a name share folder 0.
    _, faces = np.unique(views.of_face * (folders.max() + 2) + folders + 1, return_index=True)
    view, folder = views.of_face[faces], folders[faces] + 1
    person = people[view]
    counts = sparse.csr_array(
        (eligible[person].astype(float), (folder, person)), (folder.max() + 1, len(eligible))
    )
    residents = vote(np.arange(counts.shape[0])[:, None], counts, _FROM_FOLDER)[0]
    own = np.where(eligible[person], person, -1)
    candidates = np.sort(np.column_stack([own, proposed[view], residents[folder]]), axis=1)
    candidates[:, 1:][candidates[:, 1:] == candidates[:, :-1]] = -1

    here = counts[np.repeat(folder, candidates.shape[1]), candidates.ravel().clip(0)]
    here = here.reshape(candidates.shape) - (candidates == own[:, None])
    folder_size = np.bincount(folder)[folder]
    one_off = own < 0
    strangers = np.bincount(folder, one_off)[folder] - one_off + _SMOOTHING * one_off.mean()
    strangers = (strangers / (folder_size + _SMOOTHING)).clip(_MIN_STRANGER_SHARE)
    # A visitor is the only view of a recurring person in this folder.
    visitors = np.mean(~one_off & (counts[folder, person] == 1))
    visitors = np.where(folder == 0, 0.5, max(visitors, _MIN_VISITOR_SHARE))
    fame = sizes[candidates] / max(sizes[eligible].sum(), 1)
    prior = (here - _DISCOUNT).clip(0) / folder_size[:, None] + visitors[:, None] * fame

    odds = evidence_for(views.Z, view, person, candidates, sums, sizes, scale.curves)
    odds += np.log(prior.clip(1e-12) / strangers[:, None])
    _doubt_second_appearances(odds, candidates, photos[faces])
    probability = softmax(np.column_stack([np.zeros(len(odds)), odds]), axis=1)[:, 1:]

    # A view that several folders hold takes the answer of the folder that explains it best.
    order = np.lexsort((-probability.max(axis=1), view))
    best = order[np.unique(view[order], return_index=True)[1]]
    return Membership(candidates[best], probability[best])


def _doubt_second_appearances(odds: np.ndarray, candidates: np.ndarray, photos: np.ndarray) -> None:
    """A person is seldom twice in a photo. How seldom is counted here, since collages exist."""
    slot, strength = odds.argmax(axis=1), odds.max(axis=1)
    person = candidates[np.arange(len(odds)), slot]
    order = np.lexsort((-strength, person, photos))
    again = (photos[order][1:] == photos[order][:-1]) & (person[order][1:] == person[order][:-1])
    second = order[1:][again]
    rate = (np.sum(strength[second] > 3) + 0.5) / (len(photos) - len(np.unique(photos)) + 10)
    odds[second, slot[second]] += np.log(min(2 * rate, 1))
