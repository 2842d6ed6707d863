"""The default solver, which is ours: over-relaxed sweeps of exact row solutions, from F = 0."""

import warnings
from math import sqrt

import numpy as np
from scipy import sparse

from facelib.refine.kernels.certificate import certify
from facelib.refine.kernels.layout import Rows, Terms, empty_rows, repack, terms_of, to_matrix
from facelib.refine.kernels.schedule import reorder, schedule
from facelib.refine.kernels.sweeps import sweep_dense, sweep_sparse
from facelib.refine.problem import Problem, Refinement
from facelib.search.compiled import threads

# Past this share of non-zeros a dense F is quicker, and hardly larger.
_DENSE_SHARE = 1 / 8
# Rows count as full from a fifth of the names, within these limits on names a row. The upper one
# makes the warning come before the memory runs out.
_NEVER_FULL, _ALWAYS_FULL = 10, 50
_FIRST_OMEGA, _LARGEST_OMEGA = 1.5, 1.995


class DenseRowsWarning(UserWarning):
    """The refined rows hold so many names that time and memory grow as faces times names."""


def solve(problem: Problem, tol: float, max_iter: int) -> Refinement:
    """Sweep until the gap is within `tol`."""
    terms = terms_of(problem)
    order, stages = schedule(terms)
    state = _Sweeper(reorder(terms, order), stages)
    relaxation = _Relaxation()
    objective, falls = problem.at_zero, []
    # The certificate costs as much as a sweep. Its bound is nearly proportional to the length of
    # the step, so it is computed only when that foretells success, and now and then.
    bound_per_length, due = 0.1 * sqrt(objective), 32
    with threads(state.lanes):
        for sweep in range(1, max_iter + 1):
            fall, step = state.sweep(relaxation.omega)
            relaxation.observe(step)
            falls.append(fall)
            objective -= fall
            foretold = problem.relative(bound_per_length * sqrt(step), objective)
            if foretold <= tol or sweep in (due, max_iter):
                objective, bound = certify(state.terms, state.F)
                gap = problem.relative(bound, objective)
                if gap <= tol:
                    break
                bound_per_length, due = 0.9 * bound / sqrt(step or np.inf), max(2 * sweep, 32)
    history = objective + np.append(np.cumsum(falls[:0:-1])[::-1], 0)
    return Refinement.of(state.matrix(order), history, gap, tol)


class _Relaxation:
    """Raises omega towards the value that Young's theory of SOR gives for the observed rate.

    The best omega runs from 1.4 for SRF to nearly 2 for CCF or a long chain of unlabelled faces.
    Any value below 2 converges, so a poor estimate costs only time.
    """

    def __init__(self) -> None:
        self.omega = 1.0  # From F = 0 there is no direction to go further in.
        self._steps: list[float] = []

    def observe(self, step: float) -> None:
        """Take note of a sweep's squared step, and set `omega` for the next."""
        omega, steps = self.omega, self._steps
        steps.append(step)
        if omega == 1:
            self.omega, self._steps = _FIRST_OMEGA, []
            return
        # The rate means little until the jolt of the last change has died down.
        wait = round(1 / (2 - omega))
        if len(steps) <= 2 * wait or not 0 < step < steps[-1 - wait]:
            return
        rate = (step / steps[-1 - wait]) ** (0.5 / wait)
        # At the best omega or above it, the rate is about omega - 1.
        if rate > (omega - 1) ** 0.7:
            jacobi_rate = (rate + omega - 1) / (omega * sqrt(rate))
            best = 2 / (1 + sqrt(max(1 - jacobi_rate**2, 0)))
            self.omega, self._steps = min(best, (omega + 2) / 2, _LARGEST_OMEGA), []


class _Sweeper:
    """F in the reordered problem: sparse rows at first, and a dense array once they have filled."""

    def __init__(self, terms: Terms, stages: np.ndarray) -> None:
        self.terms, self.stages = terms, stages
        self.n, self.lanes = int(stages[-1, -1]), stages.shape[1] - 1
        self.F: Rows | np.ndarray
        self.F, self._room = empty_rows(self.n, self.lanes)
        self._levels = np.zeros(self.n)
        self._warned = False

    def sweep(self, omega: float) -> tuple[float, float]:
        sums = np.zeros((self.lanes, 2))
        if isinstance(self.F, Rows):
            sweep_sparse(self.terms, self.F, self._room, omega, self.stages, sums)
            per_row = int(self.F.stop.sum() - self.F.start.sum()) / self.n
            if per_row > _ALWAYS_FULL:
                self._warn_if_full(per_row)
            if per_row > _DENSE_SHARE * self.terms.m:
                self.F = to_matrix(self.F, self.terms.m, np.arange(self.n)).toarray()
            elif (self._room.free > self._room.end).any():
                self.F, self._room = repack(self.F, self._room)
        else:
            sweep_dense(self.terms, self.F, self._levels, omega, self.stages, sums)
        fall, step = sums.sum(axis=0)
        return fall, step

    def matrix(self, order: np.ndarray) -> sparse.csr_array:
        """F with its rows back in their first order."""
        if isinstance(self.F, Rows):
            F = to_matrix(self.F, self.terms.m, order)
        else:
            F = sparse.csr_array(self.F[np.argsort(order)])
        self._warn_if_full(F.nnz / self.n)
        return F

    def _warn_if_full(self, per_row: float) -> None:
        if per_row > min(max(_NEVER_FULL, self.terms.m / 5), _ALWAYS_FULL) and not self._warned:
            self._warned = True
            cure = "a larger beta" if self.terms.epsilon == np.inf else "formulation='srf'"
            warnings.warn(
                f"the rows of F are turning dense ({per_row:.0f} of {self.terms.m} names a row), "
                f"so time and memory grow as faces times names; {cure} keeps them sparse",
                DenseRowsWarning,
                stacklevel=5,
            )
