"""The objective, and a proof of how far it can be from the optimum.

By convexity, objective minus optimum is at most ``max <G, F - Z>`` over any set of Z that holds
an optimum, where ``G = 2(LF + alpha S∘(F - Y) + beta F 1 1ᵀ)`` is the gradient. Some optimum of
SRF lies in [0, 1], which gives ``sum(G∘F) + sum(max(-G, 0))``. CCF's own constraints give
``sum_i [G_i·F_i + epsilon max(0, -min_k G_ik)]``. Only a name held by the row or by a neighbour
can have a negative gradient, so the bound is as sparse as F.
"""

import numpy as np
from numba import prange

from facelib.refine.kernels.layout import Rows, Terms, look_ahead
from facelib.search.compiled import kernel, parallel_kernel

# Sums are taken over fixed pieces, so that they do not depend on the number of threads.
_PIECES = 16


def certify(terms: Terms, F: Rows | np.ndarray) -> tuple[float, float]:
    """The objective at a feasible F, sparse or dense, and a bound on its excess."""
    cuts = np.arange(_PIECES + 1) * (len(terms.edge_start) - 1) // _PIECES
    sums = np.empty((_PIECES, 2))
    (_certify_sparse if isinstance(F, Rows) else _certify_dense)(terms, F, cuts, sums)
    objective, bound = sums.sum(axis=0)
    # The optimum is never negative, so the objective is a bound too.
    return float(objective), float(min(bound, objective))


@kernel
def _sparse_piece(t: Terms, F: Rows, first: int, last: int) -> tuple[float, float]:
    own = np.zeros(t.m)
    pull = np.zeros(t.m)
    seen = np.full(t.m, -1)
    names = np.empty(t.m + 1, np.uint32)
    objective = bound = 0.0
    for i in range(first, last):
        count = 0
        total = degree = 0.0
        for e in range(F.start[i], F.stop[i]):
            k = F.name[e]
            own[k], seen[k], names[count] = F.score[e], i, k
            count += 1
            total += F.score[e]
        for edge in range(t.edge_start[i], t.edge_start[i + 1]):
            j, w = t.neighbor[edge], t.weight[edge]
            degree += w
            look_ahead(t.neighbor, F, edge)
            squares = 0.0
            for e in range(F.start[j], F.stop[j]):
                k = F.name[e]
                names[count] = k
                count += seen[k] != i
                seen[k] = i
                pull[k] += w * F.score[e]
                # Eq. 2 meets each edge twice. A name at both ends is counted half each time,
                # and a name at one end in full when that end is j.
                squares += (1.0 - 0.5 * (own[k] > 0)) * (F.score[e] - own[k]) ** 2
            objective += w * squares
        for e in range(t.label_start[i], t.label_start[i + 1]):
            k = t.label[e]
            names[count] = k
            count += seen[k] != i
            seen[k] = i
            pull[k] += t.alpha * (t.target[e] - own[k])
            objective += t.alpha * (t.target[e] - own[k]) ** 2
        objective += t.beta * total**2
        along = downhill = steepest = 0.0
        for c in range(count):
            k = names[c]
            g = 2 * (degree * own[k] - pull[k] + t.beta * total)
            along += g * own[k]
            downhill += max(-g, 0.0)
            steepest = max(steepest, -g)
            own[k] = pull[k] = 0.0
        bound += along + (downhill if t.epsilon == np.inf else t.epsilon * steepest)
    return objective, bound


@kernel
def _dense_piece(t: Terms, F: np.ndarray, first: int, last: int) -> tuple[float, float]:
    half = np.empty(t.m)
    objective = bound = 0.0
    for i in range(first, last):
        total = 0.0
        for k in range(t.m):
            total += F[i, k]
        objective += t.beta * total**2
        for k in range(t.m):
            half[k] = t.beta * total
        for edge in range(t.edge_start[i], t.edge_start[i + 1]):
            j, w = t.neighbor[edge], t.weight[edge]
            squares = 0.0
            for k in range(t.m):
                difference = F[i, k] - F[j, k]
                half[k] += w * difference
                squares += difference**2
            objective += 0.5 * w * squares
        for e in range(t.label_start[i], t.label_start[i + 1]):
            difference = F[i, t.label[e]] - t.target[e]
            half[t.label[e]] += t.alpha * difference
            objective += t.alpha * difference**2
        along = downhill = steepest = 0.0
        for k in range(t.m):
            g = 2 * half[k]
            along += g * F[i, k]
            downhill += max(-g, 0.0)
            steepest = max(steepest, -g)
        bound += along + (downhill if t.epsilon == np.inf else t.epsilon * steepest)
    return objective, bound


@parallel_kernel
def _certify_sparse(t: Terms, F: Rows, cuts: np.ndarray, sums: np.ndarray) -> None:
    for p in prange(len(sums)):
        sums[p, 0], sums[p, 1] = _sparse_piece(t, F, cuts[p], cuts[p + 1])


@parallel_kernel
def _certify_dense(t: Terms, F: np.ndarray, cuts: np.ndarray, sums: np.ndarray) -> None:
    for p in prange(len(sums)):
        sums[p, 0], sums[p, 1] = _dense_piece(t, F, cuts[p], cuts[p + 1])
