"""The stopping rule of the paper's two algorithms."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from facelib.refine.certificate import certify
from facelib.refine.layout import terms_of
from facelib.refine.problem import Problem, Refinement
from facelib.search.compiled import threads

# With fewer unknowns, waking the threads costs more than they save.
_PARALLEL_UNKNOWNS = 30_000


def until_certified(
    problem: Problem, iterates: Iterator[np.ndarray], tol: float, max_iter: int
) -> Refinement:
    """Take feasible (n, m) iterates until one has a gap within `tol`."""
    terms = terms_of(problem)
    history = []
    with threads(1 if np.prod(problem.Y.shape) < _PARALLEL_UNKNOWNS else None):
        for F in islice(iterates, max_iter):
            objective, bound = certify(terms, F)
            history.append(objective)
            gap = problem.relative(bound, objective)
            if gap <= tol:
                break
    return Refinement.of(F, history, gap, tol)
