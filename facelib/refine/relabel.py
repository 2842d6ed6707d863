"""Our extension of the paper's refinement, which learns a metric together with the labels.

Two things speak of a face's name, and both leave the face itself out: its density under each name
(`metric.py`), and its neighbours' votes (`votes.py`). Each counts as far as it predicts the given
labels, and Bayes' rule gives soft labels (`weighing.py`). The density is then fitted to those.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from facelib.refine.graph import default_sigma, neighbor_graph
from facelib.refine.metric import Components, Metric, Scatter
from facelib.refine.rows import drop_below, inverse, row_maxima, row_shares, rows_of
from facelib.refine.votes import WIDTH, neighbor_votes
from facelib.refine.weighing import USUAL, Evidence, Weights

# The rest only saves time. The weights are fitted to a sample of the faces and of the names.
_FITTED_FACES, _DRAWN_NAMES = 2000, 24
# A face for which no name has this probability yet also tries the names with the nearest means.
_SURE, _NEAREST_NAMES = 0.6, 16
_UNLIKELY = 1e-3  # Names below this probability are dropped.
_SETTLED = 0.01  # The rounds end once so small a share of the names is expected to be wrong.


@dataclass(frozen=True)
class Settings:
    """The constants that `python -m experiments.refiner.tune` checks, and parts to leave out."""

    rounds: int = 6
    roundness: float = 1.5
    """How many faces per dimension it takes to believe half of the covariance's shape."""
    tails: float = 10.0
    """The degrees of freedom of the density. Fewer forgive more of a face that is far from all."""
    knee: float = 0.75
    """The votes past which each further one says less."""
    strangers: float = 0.15
    """Their share before a face is seen, beside a total of 1 for the listed names."""
    caution: float = 15.0
    """The log likelihood that it takes to believe that every label is noise."""
    doubt: float = 0.3
    """The least noise that the first round assumes, so that wrong labels cannot entrench."""
    anchor: float = 2.0
    """How many faces' worth of its given labels a name's mean keeps, so that no name dies out."""
    inertia: float = 0.1
    """The share of a stranger's probability that backs its label, since no other name fits."""
    floor: float = 0.03
    """The weight of the given features in the metric, if density and votes err equally often."""
    density: bool = True
    votes: bool = True


@dataclass(frozen=True)
class Relabelling:
    """The result of `relabel`."""

    scores: sparse.csr_array
    """(n, m). Each name's probability, if the face is of a listed person."""
    listed: np.ndarray
    """(n,). The probability that it is."""
    metric: Metric | None
    weights: Weights
    n_iter: int
    """Of the solver."""


def relabel(
    X: np.ndarray,
    neighbors: tuple[np.ndarray, np.ndarray],
    Y: sparse.csr_array,
    *,
    sigma: float | None = None,
    settings: Settings = Settings(),
    **options: Any,
) -> Relabelling:
    """Refine the labels Y (n, m) of the faces X (n, d), whose `neighbors` come from `nearest`.

    A face that no path in the graph joins to a label gets no name. `refine_labels` takes `options`.
    """
    Y, (distances, indices) = sparse.csr_array(Y), neighbors
    near = default_sigma(distances[indices >= 0])
    W = neighbor_graph(distances, indices, WIDTH * near if sigma is None else sigma)
    votes, n_iter = neighbor_votes(W, Y, **options)
    if not Y.nnz:
        return Relabelling(Y, np.zeros(len(X)), None, USUAL, n_iter)

    labelled = np.flatnonzero(np.diff(Y.indptr))
    part = connected_components(W, directed=False)[1]
    reached = np.isin(part, part[labelled])
    fitted = np.sort(np.random.default_rng(0).permutation(labelled)[:_FITTED_FACES])
    drawn = _drawn_names(fitted, Y.shape)
    components = Components.of(X, near)

    Y = row_shares(Y)
    anchored = Y @ (settings.anchor * inverse(settings.anchor + Y.sum(axis=0)))
    scatter = Scatter.fit(components.points, Y, settings.roundness)
    weights, sureness = USUAL, row_maxima(row_shares(votes))
    for turn in range(settings.rounds):
        unsure = np.flatnonzero(sureness < _SURE)
        nearest = _pattern(unsure, scatter.nearest_names(unsure, _NEAREST_NAMES), Y.shape)
        pairs = _pairs(votes + (Y + scatter.R) + nearest, drawn)
        evidence = _evidence(pairs, scatter, votes, Y, settings)
        sample = evidence.sample(fitted, pairs.data)
        if turn == 0:
            # Later, a face's label echoes in the soft labels of others, which hides noise.
            weights = sample.fit(weights, 0, settings.caution)
            least_noise = weights.noise
            weights = sample.fit(weights, max(least_noise, settings.doubt), settings.caution)
        else:
            weights = sample.fit(weights, least_noise, settings.caution)

        prior, posterior, _ = evidence.bayes(weights)
        sureness = row_maxima(_of_names(pairs, prior))
        scores = _of_names(pairs, posterior * reached.repeat(evidence.sizes))
        R = sparse.diags_array(1 - anchored) @ scores + sparse.diags_array(anchored) @ Y
        R.sort_indices()
        drop_below(R, _UNLIKELY)
        del scatter, evidence  # A million faces have no room for two of either.
        scatter = Scatter.fit(components.points, R, settings.roundness)
        # A first round that assumed more noise than it found takes a further round to wear off.
        earliest = 2 if least_noise < settings.doubt else 1
        if turn >= earliest and scores.sum() - row_maxima(scores).sum() < _SETTLED * len(X):
            break

    listed = scores.sum(axis=1)
    scores = scores + sparse.diags_array(settings.inertia * (1 - listed).clip(0)) @ Y
    scores.sort_indices()
    drop_below(scores, _UNLIKELY * row_maxima(scores)[rows_of(scores)])
    by_density, by_votes = 1 + sample.errors(weights)
    metric = scatter.metric(components, settings.tails, settings.floor * by_density / by_votes)
    return Relabelling(row_shares(scores), listed, metric, weights, n_iter)


def likely_strangers(names: np.ndarray, listed: np.ndarray) -> np.ndarray:
    """The named faces that are likelier strangers than `listed`. A name keeps its best face."""
    best = np.zeros(names.max() + 2)
    np.maximum.at(best, names, listed)
    return (names >= 0) & (listed < np.minimum(best[names], 0.5))


def _evidence(
    pairs: sparse.csr_array,
    scatter: Scatter,
    votes: sparse.csr_array,
    Y: sparse.csr_array,
    settings: Settings,
) -> Evidence:
    faces, names, counts = rows_of(pairs), pairs.indices, Y.sum(axis=0)
    shares = np.append(counts / counts.sum(), settings.strangers).clip(1e-300)
    logs = np.zeros((2, pairs.nnz))
    if settings.density:
        logs[0] = scatter.log_densities(pairs, settings.tails)
    if settings.votes:
        logs[1] = np.log1p(_at(votes, faces, names) / settings.knee)
    match = _at(Y, faces, names) / shares[names]
    match[(names == len(counts)) | (np.diff(Y.indptr) == 0)[faces]] = 1
    return Evidence(np.diff(pairs.indptr), np.log(shares)[names], logs, match)


def _pattern(faces: np.ndarray, names: np.ndarray, shape: tuple[int, int]) -> sparse.csr_array:
    """An (n, m) array with ones at a row of `names` for each of the ascending `faces`."""
    starts = np.append(0, np.cumsum(np.bincount(faces, minlength=shape[0]) * names.shape[1]))
    entries = (np.ones(names.size), np.sort(names).ravel(), starts.astype(names.dtype))
    return sparse.csr_array(entries, shape=shape)


def _drawn_names(faces: np.ndarray, shape: tuple[int, int]) -> sparse.csr_array:
    """Random names for these faces, each with the number of names that it stands for.

    Without them, the fit would take a label's few rivals for all of them, and find no noise.
    """
    m, count = shape[1], min(shape[1], _DRAWN_NAMES)
    first = np.random.default_rng(0).integers(m, size=(len(faces), 1))
    names = (first + np.arange(count) * m // count) % m
    return _pattern(faces, names.astype(np.int32), shape) * (m / count)


def _pairs(likely: sparse.csr_array, drawn: sparse.csr_array) -> sparse.csr_array:
    """The names to weigh for each face, and how many each stands for. Column m is the stranger."""
    likely.data[:] = 1
    names = likely + (drawn - drawn * likely)
    return sparse.hstack([names, sparse.csr_array(np.ones((names.shape[0], 1)))], format="csr")


def _of_names(pairs: sparse.csr_array, values: np.ndarray) -> sparse.csr_array:
    """A value for each pair as an (n, m) array, without the stranger's."""
    return sparse.csr_array((values, pairs.indices, pairs.indptr), shape=pairs.shape)[:, :-1]


def _at(M: sparse.csr_array, faces: np.ndarray, names: np.ndarray) -> np.ndarray:
    """M's entry for each pair, and 0 for the stranger."""
    wider = sparse.csr_array((M.data, M.indices, M.indptr), shape=(M.shape[0], M.shape[1] + 1))
    return wider[faces, names]
