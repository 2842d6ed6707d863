"""What the graph says about a face's name: the paper's F, then a vote of its neighbours."""

from typing import Any

import numpy as np
from scipy import sparse

from facelib.refine.rows import drop_below, inverse, row_maxima, row_shares, rows_of
from facelib.refine.solve import refine_labels

TOLERANCE = 1e-2  # The vote is settled long before the objective is.
WIDTH = 0.5  # Sigma, as a share of `knn_graph`'s, which makes all weights nearly equal.
_DEGREE = 3.0  # About how much a face's edges weigh together, beside alpha and beta.
_SLIGHT = 0.05  # To save time, names this far below the best of their row do not vote.


def neighbor_votes(
    W: sparse.csr_array, Y: sparse.csr_array, *, tol: float = TOLERANCE, **options: Any
) -> tuple[sparse.csr_array, int]:
    """Each face's (n, m) votes, and the solver's iterations. `refine_labels` takes `options`."""
    W = normalised(W)
    refined = refine_labels(_DEGREE * W, Y, tol=tol, **options)

    # Class mass normalisation (Zhu, Ghahramani and Lafferty, 2003): no name swallows the others.
    F, counts = refined.scores, Y.sum(axis=0)
    F.data *= counts[F.indices] / F.sum(axis=0)[F.indices]
    F = row_shares(F)
    drop_below(F, _SLIGHT * row_maxima(F)[rows_of(F)])

    # A labelled face's own row comes back from its neighbours, and must not vouch for itself.
    echo = W.power(2) @ inverse(W.sum(axis=1)) * (Y.sum(axis=1) > 0)
    votes = (W - sparse.diags_array(echo)) @ F
    drop_below(votes, 0)
    votes.sort_indices()
    return votes, refined.n_iter


def normalised(W: sparse.csr_array) -> sparse.csr_array:
    """``W_ij / sqrt(D_ii D_jj)``, so that a face which is near to everybody has no extra say."""
    scale = np.sqrt(inverse(W.sum(axis=1)))
    weights = W.data * (scale[rows_of(W)] * scale[W.indices])
    return sparse.csr_array((weights, W.indices, W.indptr), shape=W.shape)
