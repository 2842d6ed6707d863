"""The exact reference: the whole quadratic programme handed to cvxpy. For small problems only."""

import warnings
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from facelib.errors import require
from facelib.refine.kernels.certificate import certify
from facelib.refine.kernels.layout import terms_of
from facelib.refine.problem import Problem, Refinement
from facelib.refine.projection import project_rows


def solve(problem: Problem, tol: float, max_iter: int) -> Refinement:
    """Solve with Clarabel. The history holds the final objective only."""
    programme, F = as_programme(problem)
    # The certificate is of first order, and so needs a much closer solution than `tol` suggests.
    accuracy = dict.fromkeys(["tol_gap_abs", "tol_gap_rel", "tol_feas"], 1e-12)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Solution may be inaccurate")  # The gap will tell.
        programme.solve(solver="CLARABEL", max_iter=max_iter, **accuracy)
    return certified(problem, F.value, tol)


def as_programme(problem: Problem) -> tuple[Any, Any]:
    """The cvxpy problem, and its (n, m) variable."""
    cp = require("cvxpy", "cvxpy")
    Y, edges = problem.Y.tocoo(), sparse.triu(problem.W, format="coo")
    F = cp.Variable(Y.shape, nonneg=True)
    objective = problem.alpha * cp.sum_squares(F[Y.row, Y.col] - Y.data)  # Eq. 4
    if edges.nnz:
        pick = sparse.eye_array(Y.shape[0], format="csr")
        differences = sparse.diags_array(np.sqrt(edges.data)) @ (pick[edges.row] - pick[edges.col])
        objective += cp.sum_squares(differences @ F)  # Eq. 2
    if problem.beta:
        objective += problem.beta * cp.sum_squares(cp.sum(F, axis=1))  # Eq. 5
    limits = [cp.sum(F, axis=1) <= problem.epsilon] if problem.epsilon < np.inf else []  # Eq. 9
    return cp.Problem(cp.Minimize(objective), limits), F


def certified(problem: Problem, solution: np.ndarray, tol: float) -> Refinement:
    """A general solver's answer, made feasible and judged like any other."""
    # An interior-point method gives every name a share, even where no such label can reach.
    parts, part = connected_components(problem.W, directed=False)
    Y = problem.Y.tocoo()
    reached = np.zeros((parts, Y.shape[1]), bool)
    reached[part[Y.row], Y.col] = True
    F = np.ascontiguousarray(solution * reached[part])
    project_rows(F, problem.epsilon)
    objective, bound = certify(terms_of(problem), F)
    return Refinement.of(F, [objective], problem.relative(bound, objective), tol)
