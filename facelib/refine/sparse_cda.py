"""The default solver: over-relaxed sweeps of exact row solutions."""

import warnings

import numpy as np
from scipy import sparse

from facelib.refine.certificate import certify
from facelib.refine.layout import Rows, terms_of
from facelib.refine.problem import Problem, Refinement
from facelib.refine.schedule import reorder, schedule
from facelib.refine.storage import repack, to_matrix
from facelib.refine.sweeps import sweep_dense, sweep_sparse


class DenseRowsWarning(UserWarning):
    """The refined rows hold so many names that time and memory grow as faces times names."""


def solve(problem: Problem, tol: float, max_iter: int, omega=None, log=False) -> Refinement:
    n, m = problem.Y.shape
    terms = terms_of(problem)
    order, stages = schedule(terms)
    terms = reorder(terms, order)
    lanes = stages.shape[1] - 1
    nowhere = np.zeros(n, np.uint64)
    F, room = repack(Rows(nowhere, nowhere, np.empty(0, np.uint32), np.empty(0)), None, lanes, 8)
    levels = np.zeros(n)
    falls = []
    omega = omega or (1.4 if problem.beta > 0.01 else 1.85)
    for it in range(1, max_iter + 1):
        sums = np.zeros((lanes, 2))
        w = omega if it > 1 else 1.0
        if isinstance(F, Rows):
            sweep_sparse(terms, F, room, levels, w, stages, sums)
            if (F.stop - F.start).sum() > n * m / 8:
                F = to_matrix(F, m, np.arange(n)).toarray()
            elif (room.free > room.end).any():
                F, room = repack(F, room, lanes, 2)
        else:
            sweep_dense(terms, F, levels, w, stages, sums)
        fall, step = sums.sum(axis=0)
        falls.append(fall)
        if log or it % 5 == 0 or it == max_iter:
            objective, bound = certify(terms, F)
            gap = problem.relative(bound, objective)
            if log:
                print(it, objective, fall, step, gap, gap / np.sqrt(step / objective))
            if gap <= tol:
                break
    history = objective + np.append(np.cumsum(falls[:0:-1])[::-1], 0)
    F = to_matrix(F, m, order) if isinstance(F, Rows) else sparse.csr_array(F)[np.argsort(order)]
    return Refinement.of(F, history, gap, tol)
