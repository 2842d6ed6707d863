"""Our extension of the paper's refinement: it renames a face only where that is likely to help.

The paper's F lets one name swallow the others, and smooths right labels away when features are
weak. So we solve the same problem on a normalised graph, scale each name back to its given count,
and let each face's neighbours vote. How many votes it takes to overrule a given label is learnt
from the labels themselves, by this model:

    P(the face is of name k) is proportional to (1 + votes[k] / knee) ** sharpness;
    its label is that name or, with probability `noise`, one drawn from all the given labels.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from facelib.refine.graph import default_sigma, neighbor_graph
from facelib.refine.problem import as_matrix
from facelib.refine.solve import refine_labels
from facelib.search.vote import vote

TOLERANCE = 1e-2  # The vote is settled long before the objective is.

# The model's two parameters are chosen on a grid, from at most this many labels.
_NOISES = np.array([0.001, 0.01, *np.linspace(0.025, 0.65, 26)])
_SHARPNESSES = np.geomspace(48 / 256, 48, 25)
_FITTED_LABELS = 2000
# To save time, names this far below the best of their row are dropped: from F, and from the result.
_SLIGHT, _UNLIKELY = 0.05, 1e-3


@dataclass(frozen=True)
class Settings:
    """The tuned constants. `python -m experiments.benchmarks.tuning` chooses them."""

    width: float = 0.5
    """Sigma, as a share of `knn_graph`'s, which makes all weights nearly equal."""
    degree: float = 3.0
    """About how much a face's edges weigh together, beside alpha and beta."""
    knee: float = 0.75
    """The votes past which each further one says less."""
    sharpness: float = 12.0
    """The least that is usual for faces."""
    trust: float = 8.0
    """The log likelihood that it takes to believe in a much lower sharpness."""
    caution: float = 400.0
    """How strongly a graph that mixes its names speaks against much noise."""


@dataclass(frozen=True)
class Relabelling:
    """Each face's probabilities as (n, m) `scores`, and the `noise` that was fitted."""

    scores: sparse.csr_array
    noise: float
    n_iter: int


def relabel(
    distances: np.ndarray,
    indices: np.ndarray,
    Y: Any,
    *,
    sigma: float | None = None,
    tol: float = TOLERANCE,
    settings: Settings = Settings(),
    **options: Any,
) -> Relabelling:
    """Refine the labels Y (n, m), given the result of `nearest`. `refine_labels` takes `options`.

    A row of the scores sums to 1, or is empty if no label reaches that face.
    """
    Y = as_matrix(Y, "Y")
    if sigma is None:
        sigma = settings.width * default_sigma(distances[indices >= 0])
    W = normalised(neighbor_graph(distances, indices, sigma))
    refined = refine_labels(settings.degree * W, Y, tol=tol, **options)
    if not Y.nnz:
        return Relabelling(refined.scores, 0.0, refined.n_iter)

    # Class mass normalisation (Zhu, Ghahramani and Lafferty, 2003).
    F, shares = refined.scores, Y.sum(axis=0) / Y.sum()
    F.data *= F.shape[0] * shares[F.indices] / F.sum(axis=0)[F.indices]
    _drop(F, _SLIGHT * _most(F)[1][_rows(F)])

    # A labelled face's own row comes back from its neighbours, and must not vouch for itself.
    echo = W.power(2) @ _inverse(W.sum(axis=1)) * (Y.sum(axis=1) > 0)
    votes = (W - sparse.diags_array(echo)) @ F
    _drop(votes, 0)
    votes.data = np.log1p(votes.data / settings.knee)

    winners, most = _most(votes)
    mixing = _mixing(winners, indices, _reach(distances, int(np.count_nonzero(shares))))
    trust, caution = settings.trust * (1 - mixing) ** 2, settings.caution * mixing**2
    noise, sharpness = _fit(votes, Y, shares, settings.sharpness, trust, caution)

    # Bayes' rule, in logarithms.
    label_odds = Y.copy()
    label_odds.data *= np.log1p((1 - noise) / (noise * shares[Y.indices]))
    scores = sharpness * votes + label_odds
    scores.data = np.exp(scores.data - sharpness * most[_rows(scores)])
    _drop(scores, _UNLIKELY)
    scores.data /= scores.sum(axis=1)[_rows(scores)]
    scores.sort_indices()
    return Relabelling(scores, noise, refined.n_iter)


def normalised(W: sparse.csr_array) -> sparse.csr_array:
    """``W_ij / sqrt(D_ii D_jj)``, so that a face which is near to everybody has no extra say."""
    scale = np.sqrt(_inverse(W.sum(axis=1)))
    weights = W.data * (scale[_rows(W)] * scale[W.indices])
    return sparse.csr_array((weights, W.indices, W.indptr), shape=W.shape)


def _mixing(winners: np.ndarray, indices: np.ndarray, reach: float) -> float:
    """How often neighbours are voted different names, from 0 (never) to 1 (as any two faces).

    Names that overlap look tidier to a face that sees less of them, which `reach` allows for.
    """
    n = len(winners)
    differ = np.sum((winners[indices] != winners[:, None]) & (indices >= 0)) / indices.size
    by_chance = 1 - np.sum((np.bincount(winners + 1) / n) ** 2)
    return min((differ / reach**2 + 1 / n) / (by_chance + 1 / n), 1.0)


def _reach(distances: np.ndarray, n_names: int) -> float:
    """The radius of a face's neighbourhood, as a share of its name's: about 0.9 for real faces.

    The dimension comes from how fast the distances grow (Levina and Bickel, 2004).
    """
    n, k = distances.shape
    apart = distances[(distances[:, 0] > 0) & np.isfinite(distances[:, -1])]
    if k < 2 or not len(apart):
        return 1.0
    per_dimension = np.median(np.log(apart[:, -1:] / apart[:, :-1]).mean(axis=1))
    return float(min(k * n_names / n, 1.0) ** min(per_dimension, 1.0))


def _fit(
    votes: sparse.csr_array,
    Y: sparse.csr_array,
    shares: np.ndarray,
    usual: float,
    trust: float,
    caution: float,
) -> tuple[float, float]:
    """The most probable noise and sharpness.

    Wrong labels on good features can be as likely as right labels on poor ones, and two priors
    then decide: a sharpness well below the `usual` costs `trust`, and noise costs `caution`.
    """
    picked = np.random.default_rng(0).permutation(Y.nnz)[:_FITTED_LABELS]
    names, votes = Y.indices[picked], votes[_rows(Y)[picked]]
    rows, most = _rows(votes), _most(votes)[1]
    for_label = np.bincount(rows, votes.data * (votes.indices == names[rows]), len(names))
    without_votes = np.count_nonzero(shares) - np.diff(votes.indptr)
    behind, noise = votes.data - most[rows], _NOISES[:, None]

    belief = np.empty((len(_NOISES), len(_SHARPNESSES)))
    for column, sharpness in enumerate(_SHARPNESSES):
        total = without_votes * np.exp(-sharpness * most)
        total += np.bincount(rows, np.exp(sharpness * behind), len(names))
        right = np.exp(sharpness * (for_label - most)) / total
        belief[:, column] = np.log((1 - noise) * right + noise * shares[names]).sum(axis=1)
    belief -= trust * np.clip(2 * np.log(usual / _SHARPNESSES), 0, 1)
    belief -= caution * noise**2
    best = np.unravel_index(belief.argmax(), belief.shape)
    return float(_NOISES[best[0]]), float(_SHARPNESSES[best[1]])


def _most(M: sparse.csr_array) -> tuple[np.ndarray, np.ndarray]:
    """The column and the value of each row's largest entry; -1 and 0 for an empty row."""
    columns, values = vote(np.arange(M.shape[0])[:, None], M)
    return columns[:, 0], values[:, 0]


def _drop(M: sparse.csr_array, least: float | np.ndarray) -> None:
    M.data *= M.data >= least
    M.eliminate_zeros()


def _rows(M: sparse.csr_array) -> np.ndarray:
    return np.repeat(np.arange(M.shape[0]), np.diff(M.indptr))


def _inverse(degrees: np.ndarray) -> np.ndarray:
    return 1 / np.maximum(degrees, 1e-300)
