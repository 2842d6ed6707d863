"""Unsupervised label refinement (Wang, Hoi and He, 2011, Section 4)."""

import warnings
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from typing import Any

import numpy as np
from scipy import sparse

from facelib.errors import InputError
from facelib.refine import cda, mga, reference, sparse_cda
from facelib.refine.kernels.certificate import certify
from facelib.refine.kernels.layout import terms_of
from facelib.refine.problem import Problem, Refinement, make_problem, non_negative
from facelib.search.compiled import threads
from facelib.search.features import as_count

MAX_ITER = 50_000
# With fewer unknowns, waking the threads costs more than they save.
_PARALLEL_UNKNOWNS = 30_000
# The most faces times names, where F is dense. At 250 million, one copy of F takes 2 GB.
_MOST_UNKNOWNS = {"mga": 250_000_000, "cda": 250_000_000, "ccf": 250_000_000, "cvxpy": 1_000_000}


def check_size(method: str, shape: tuple[int, int]) -> None:
    """Refuse a problem that is too large for a solver or formulation whose F is dense."""
    n, m = shape
    if int(n) * int(m) > _MOST_UNKNOWNS.get(method, np.inf):
        raise InputError(
            f"{method} takes at most {_MOST_UNKNOWNS[method]:,} faces times names, not "
            f"{n:,} x {m:,}; solver='sparse-cda' with formulation='srf', as in LabelRefiner(), "
            "has no such limit"
        )


def until_certified(
    iterates: Callable[[Problem], Iterator[np.ndarray]], problem: Problem, tol: float, max_iter: int
) -> Refinement:
    """The paper's "until convergence": take feasible iterates until a gap is within `tol`."""
    terms, history = terms_of(problem), []
    with threads(1 if np.prod(problem.Y.shape) < _PARALLEL_UNKNOWNS else None):
        for F in islice(iterates(problem), max_iter):
            objective, bound = certify(terms, F)
            history.append(objective)
            gap = problem.relative(bound, objective)
            if gap <= tol:
                break
    return Refinement.of(F, history, gap, tol)


SOLVERS: dict[str, Callable[[Problem, float, int], Refinement]] = {
    "sparse-cda": sparse_cda.solve,
    "mga": partial(until_certified, mga.iterates),
    "cda": partial(until_certified, cda.iterates),
    "cvxpy": reference.solve,
}


def refine_labels(
    W: Any,
    Y: Any,
    *,
    alpha: float = 0.3,
    beta: float = 0.1,
    formulation: str = "srf",
    epsilon: float = 1.0,
    solver: str = "sparse-cda",
    tol: float = 1e-6,
    max_iter: int = MAX_ITER,
) -> Refinement:
    """Find labels F ≥ 0 that are smooth on the graph W and stay near the given labels Y.

    With L the Laplacian of W and ``S = sign(Y)``, the two formulations minimise::

        srf:  tr(FᵀLF) + alpha |(F - Y)∘S|² + beta |F 1|²             (Eq. 6 and 7)
        ccf:  tr(FᵀLF) + alpha |(F - Y)∘S|²,  where F 1 ≤ epsilon     (Eq. 8 and 9)

    Parameters
    ----------
    W : (n, n) array, sparse or dense
        Symmetric, non-negative weights, as from `knn_graph`.
    Y : (n, m) array, sparse or dense
        Labels in [0, 1], where 0 means unknown. A row may hold several names, or none.
    alpha, beta, epsilon : float
        CCF does not use beta, nor SRF epsilon.
    formulation : "srf" or "ccf"
    solver : "sparse-cda", "mga", "cda" or "cvxpy"
        The default is by far the fastest, and its memory follows the non-zeros of F. "mga" and
        "cda" are the paper's Algorithms 1 and 2, and "cvxpy" is a reference for small problems.
    tol : float
        Stop when the objective is proven to be within this share of the optimum.
    max_iter : int
        Reaching it gives scikit-learn's `ConvergenceWarning`.

    Returns
    -------
    Refinement
        With `scores` (F as an (n, m) CSR array), `objective`, `gap`, `converged`, `n_iter` and
        `history`.

    Examples
    --------
    Three faces that look alike, one of them filed under another name:

    >>> W = [[0, 1, 1], [1, 0, 1], [1, 1, 0]]
    >>> refine_labels(W, [[1, 0], [1, 0], [0, 1]]).scores.toarray().argmax(axis=1).tolist()
    [0, 0, 0]

    References
    ----------
    D. Wang, S. C. H. Hoi and Y. He. Mining weakly labeled web facial images for search-based
    face annotation. SIGIR 2011.
    """
    if not isinstance(solver, str) or solver not in SOLVERS:
        raise InputError(f"solver must be one of {', '.join(SOLVERS)}, not {solver!r}")
    tol, max_iter = non_negative(tol, "tol"), as_count(max_iter, "max_iter")
    problem = make_problem(W, Y, alpha=alpha, beta=beta, formulation=formulation, epsilon=epsilon)
    check_size(solver, problem.Y.shape)
    check_size(formulation, problem.Y.shape)
    if 1e-6 * problem.at_zero == 0:
        # Nothing pulls F away from 0.
        return Refinement.of(sparse.csr_array(problem.Y.shape), [0.0], 0.0, tol)

    result = SOLVERS[solver](problem, tol, max_iter)
    if not result.converged:
        # Imported late, because scikit-learn takes longer to load than most problems to solve.
        from sklearn.exceptions import ConvergenceWarning

        warnings.warn(
            f"{solver} stopped after {result.n_iter} iterations with a gap of {result.gap:.1e}, "
            f"above tol={tol:g}; raise max_iter or tol",
            ConvergenceWarning,
            stacklevel=2,
        )
    return result
