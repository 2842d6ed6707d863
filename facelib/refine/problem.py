"""The problem that every solver solves, and the result that every solver gives."""

from dataclasses import dataclass
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np
from scipy import sparse

from facelib.errors import InputError


@dataclass(frozen=True)
class Problem:
    """Minimise ``tr(FᵀLF) + alpha |(F - Y)∘S|² + beta |F 1|²`` over F ≥ 0 with ``F 1 ≤ epsilon``.

    SRF (Eq. 6 and 7) has an infinite epsilon, and CCF (Eq. 8 and 9) a beta of 0. L is the
    Laplacian of W, and S marks the entries that Y stores, all of which are positive.
    """

    W: sparse.csr_array
    Y: sparse.csr_array
    alpha: float
    beta: float
    epsilon: float

    @cached_property
    def at_zero(self) -> float:
        """The objective at F = 0."""
        return self.alpha * float(np.square(self.Y.data).sum())

    def relative(self, bound: float, objective: float) -> float:
        """A bound on objective minus optimum, as a share of the objective, which may be 0."""
        return max(bound, 0.0) / max(objective, 1e-6 * self.at_zero)


@dataclass(frozen=True)
class Refinement:
    """Refined labels, and how near the optimum they are.

    Attributes
    ----------
    scores : (n, m) CSR array
        F. The row of a face that no label reaches is empty.
    objective : float
    gap : float
        A proven upper bound on ``(objective - optimum) / max(objective, 1e-6 alpha |Y|²)``.
    converged : bool
        Whether the gap is within the tolerance.
    n_iter : int
    history : (n_iter,) array
        The objective after each iteration.
    """

    scores: sparse.csr_array
    objective: float
    gap: float
    converged: bool
    n_iter: int
    history: np.ndarray

    @classmethod
    def of(cls, F: Any, history: Any, gap: float, tol: float) -> "Refinement":
        """The result of a solver whose last iterate is F."""
        history = np.asarray(history, dtype=float)
        scores = sparse.csr_array(F)
        return cls(scores, float(history[-1]), float(gap), bool(gap <= tol), len(history), history)


def make_problem(
    W: Any, Y: Any, *, alpha: float, beta: float, formulation: str, epsilon: float
) -> Problem:
    """Check a user's arguments and put them in the form that the solvers expect."""
    if formulation not in ("srf", "ccf"):
        raise InputError(f"formulation must be 'srf' or 'ccf', not {formulation!r}")
    alpha, beta = non_negative(alpha, "alpha"), non_negative(beta, "beta")
    if formulation == "ccf" and non_negative(epsilon, "epsilon") == 0:
        raise InputError("epsilon must be above 0")
    W, Y = _as_graph(W), as_matrix(Y, "Y")
    if Y.shape[0] != W.shape[0]:
        raise InputError(f"Y has {Y.shape[0]} rows, but W joins {W.shape[0]} faces")
    if Y.data.max(initial=0) > 1:
        raise InputError(f"Y must lie in [0, 1], but holds {Y.data.max()}")
    if formulation == "srf":
        return Problem(W, Y, alpha, beta, np.inf)
    return Problem(W, Y, alpha, 0.0, float(epsilon))


def non_negative(value: float, argument: str) -> float:
    """Return a finite number of at least 0, or name the argument."""
    if not (isinstance(value, Real) and 0 <= value < np.inf):
        raise InputError(f"{argument} must be a finite number of at least 0, not {value!r}")
    return float(value)


def _as_graph(matrix: Any) -> sparse.csr_array:
    W = as_matrix(matrix, "W")
    if W.shape[0] != W.shape[1]:
        raise InputError(f"W must be square, not {W.shape}")
    mirrored = W.T.tocsr()
    if not (np.array_equal(W.indices, mirrored.indices) and np.array_equal(W.data, mirrored.data)):
        if abs(W - mirrored).max() > 1e-6 * W.data.max():
            raise InputError("W must be symmetric; W.maximum(W.T) makes it so")
        W = (W + mirrored) / 2
    # A self-edge cancels in the Laplacian.
    loops = W.diagonal()
    return W - sparse.diags_array(loops, format="csr") if loops.any() else W


def as_matrix(matrix: Any, argument: str) -> sparse.csr_array:
    """A CSR array of positive entries in order. The user's own matrix is never changed."""
    try:
        source = matrix if sparse.issparse(matrix) else np.asarray(matrix)
        if source.dtype.kind == "c":
            raise TypeError("it is complex")
        if source.ndim != 2:
            raise ValueError(f"its shape is {source.shape}")
        M = sparse.csr_array(source.astype(np.float64, copy=False))
    except (TypeError, ValueError) as error:
        raise InputError(f"{argument} must be a matrix of real numbers: {error}") from error
    if not (M.has_canonical_format and M.data.all()):
        M = M.copy()
        M.sum_duplicates()
        M.eliminate_zeros()
    if not np.isfinite(M.data).all():
        raise InputError(f"{argument} contains NaN or infinity")
    if M.data.min(initial=0) < 0:
        raise InputError(f"{argument} must not be negative, but holds {M.data.min()}")
    return M
