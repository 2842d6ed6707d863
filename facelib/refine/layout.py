"""The problem and its unknowns as the plain arrays that kernels take.

Indices are unsigned, which spares every access a test for Python's negative ones.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from facelib.refine.problem import Problem
from facelib.search.compiled import inline_kernel, prefetch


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
    return Terms._make([*_arrays(W), *_arrays(Y), *parameters])


@inline_kernel
def look_ahead(neighbor: np.ndarray, F: Rows, edge: np.uint64) -> None:
    """Ask for the rows that later edges lead to; waiting for them took 40% of a sweep."""
    last = np.uint64(len(neighbor) - 1)
    far = neighbor[min(edge + np.uint64(32), last)]
    prefetch(F.start, far)
    prefetch(F.stop, far)
    near = F.start[neighbor[min(edge + np.uint64(16), last)]]
    prefetch(F.name, near)
    prefetch(F.score, near)
    prefetch(F.score, near + np.uint64(7))


def _arrays(M: sparse.csr_array) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    return (
        M.indptr.astype(np.uint64),
        M.indices.astype(np.uint32),
        np.require(M.data, float, ["C", "W"]),
    )
