"""The problem and its unknowns as the plain arrays that kernels take.

Indices are unsigned, which spares every access a test for Python's negative ones.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from facelib.refine.problem import Problem


class Terms(NamedTuple):
    """W and Y in CSR form, and the parameters."""

    edge_start: np.ndarray
    neighbor: np.ndarray
    weight: np.ndarray
    label_start: np.ndarray
    label: np.ndarray
    target: np.ndarray
    m: int
    alpha: float
    beta: float
    epsilon: float


class Rows(NamedTuple):
    """A sparse F with room to grow: row i holds `name` and `score` from `start[i]` to `stop[i]`."""

    start: np.ndarray
    stop: np.ndarray
    name: np.ndarray
    score: np.ndarray


def terms_of(problem: Problem) -> Terms:
    """The problem as kernels take it."""
    W, Y = problem.W, problem.Y
    parameters = (int(Y.shape[1]), problem.alpha, problem.beta, problem.epsilon)
    return Terms(*_arrays(W), *_arrays(Y), *parameters)


def rows_of(F: sparse.csr_array) -> Rows:
    """F as kernels take it, with no room to spare."""
    indptr, names, scores = _arrays(F)
    return Rows(indptr[:-1].copy(), indptr[1:].copy(), names, scores)


def _arrays(M: sparse.csr_array) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    return M.indptr.astype(np.uint64), M.indices.astype(np.uint32), np.require(M.data, float, "CW")
