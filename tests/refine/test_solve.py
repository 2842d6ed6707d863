"""Every solver against cvxpy on a model written here from the paper's equations."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning

from facelib.errors import InputError
from facelib.refine.graph import knn_graph
from facelib.refine.solve import refine_labels
from facelib.search.vote import best_names

cp = pytest.importorskip("cvxpy")

ITERATIVE = ["sparse-cda", "mga", "cda"]
FORMULATIONS = ["srf", "ccf"]
PATH = np.array([[0, 1, 0], [1, 0, 1], [0, 1, 0]])


def objective(F, W, Y, alpha, beta):
    smoothness = 0.5 * (W * ((F[:, None] - F) ** 2).sum(axis=2)).sum()
    return smoothness + alpha * ((F - Y)[Y > 0] ** 2).sum() + beta * (F.sum(axis=1) ** 2).sum()


def certificate(F, W, Y, alpha, beta, epsilon):
    G = 2 * (W.sum(1)[:, None] * F - W @ F + alpha * (Y > 0) * (F - Y) + beta * F.sum(1)[:, None])
    downhill = np.maximum(-G, 0)
    return (G * F).sum() + (downhill.sum() if epsilon is None else epsilon * downhill.max(1).sum())


def optimum(W, Y, alpha, beta, epsilon):
    """The objective at a feasible point that is optimal to about 1e-10."""
    F = cp.Variable(Y.shape, nonneg=True)
    cost = alpha * cp.sum_squares(cp.multiply(Y > 0, F - Y)) + beta * cp.sum_squares(cp.sum(F, 1))
    i, j = np.nonzero(np.triu(W))
    if len(i):
        cost += cp.sum_squares(np.diag(np.sqrt(W[i, j])) @ (F[i] - F[j]))
    limits = [] if epsilon is None else [cp.sum(F, 1) <= epsilon]
    cp.Problem(cp.Minimize(cost), limits).solve("CLARABEL", tol_gap_abs=1e-11, tol_gap_rel=1e-11)
    best = np.maximum(F.value, 0)
    if epsilon is not None:
        best /= np.maximum(best.sum(1, keepdims=True) / epsilon, 1)
    return objective(best, W, Y, alpha, beta)


def check(W, Y, formulation, solvers, alpha=0.3, beta=0.1, epsilon=1.0):
    options = {"alpha": alpha, "beta": beta, "epsilon": epsilon, "formulation": formulation}
    terms = (W, Y, alpha, beta if formulation == "srf" else 0)
    limit = epsilon if formulation == "ccf" else None
    best = optimum(*terms, limit)
    for solver in solvers:
        final = refine_labels(W, Y, solver=solver, **options)
        assert final.converged, solver
        early = []
        if solver != "cvxpy" and final.n_iter > 3:
            with pytest.warns(ConvergenceWarning, match="max_iter"):
                early = [refine_labels(W, Y, solver=solver, max_iter=2, tol=0, **options)]
        for result in [*early, final]:
            F = result.scores.toarray()
            reached = objective(F, *terms)
            scale = max(reached, 1e-6 * alpha * (Y**2).sum(), 1e-300)
            assert F.min() >= 0
            assert limit is None or F.sum(axis=1).max() <= limit + 1e-12
            assert result.objective == pytest.approx(reached, abs=1e-9 * scale)
            assert result.gap >= (reached - best) / scale - 1e-12, solver
            bound = min(certificate(F, *terms, limit), reached)
            assert result.gap == pytest.approx(bound / scale, rel=1e-6, abs=1e-8)
        assert (reached - best) / scale <= 1e-5, solver


def case(kind):
    rng = np.random.default_rng(0)
    truth = np.repeat(np.arange(4), 8)
    X = rng.standard_normal((32, 5)) + 1.5 * rng.standard_normal((4, 5))[truth]
    # The last of the 40 names keep F sparse enough for the sparse kernel.
    Y = np.eye(40)[np.where(rng.random(32) < 0.3, rng.integers(6, size=32), truth)]
    if kind == "duplicates":
        X[:12] = X[0]
    if kind in ("disconnected", "zero optimum"):
        X += 100 * truth[:, None]
    if kind == "outlier":
        X[:2] += [[8], [-30]]
    W = knn_graph(X, 3).toarray()
    if kind == "isolated":
        W[:3] = W[:, :3] = Y[0] = 0
    if kind == "bipartite":
        W = np.eye(32, k=1) + np.eye(32, k=-1)
        W[20:, 20:] *= 0.01
        Y[5:28] = 0
    if kind == "unlabelled":
        Y[rng.random(32) < 0.6] = 0
    if kind == "soft":
        Y[:, :6] = rng.random((32, 6)) * (rng.random((32, 6)) < 0.4)
    if kind == "zero optimum":
        Y = np.eye(40)[truth]
    if kind == "few names":
        Y = Y[:, :6]
    return W, Y


KINDS = ["plain", "few names", "duplicates", "disconnected", "outlier", "isolated", "bipartite"]


@pytest.mark.parametrize("formulation", FORMULATIONS)
@pytest.mark.parametrize("kind", [*KINDS, "unlabelled", "soft", "zero optimum"])
def test_solvers_reach_the_optimum_and_never_understate_the_gap(kind, formulation):
    beta = 0.0 if kind == "zero optimum" else 0.1
    check(*case(kind), formulation, ITERATIVE, beta=beta)


@pytest.mark.parametrize("formulation", FORMULATIONS)
@pytest.mark.parametrize("kind", ["few names", "isolated", "soft", "zero optimum"])
def test_the_reference_solver_is_certified_too(kind, formulation):
    check(*case(kind), formulation, ["cvxpy"])


@settings(max_examples=60, deadline=None, derandomize=True)
@given(
    seed=st.integers(0, 2**32 - 1),
    n=st.integers(1, 12),
    m=st.sampled_from([1, 2, 5, 24]),
    edges=st.sampled_from([0.0, 0.15, 0.4, 1.0]),
    formulation=st.sampled_from(FORMULATIONS),
    alpha=st.sampled_from([0.0, 0.05, 0.3, 10.0]),
    beta=st.sampled_from([0.0, 0.01, 0.1, 2.0]),
    epsilon=st.sampled_from([0.3, 1.0, 2.5]),
)
@pytest.mark.filterwarnings("ignore::facelib.refine.sparse_cda.DenseRowsWarning")
def test_generated_problems(seed, n, m, edges, formulation, alpha, beta, epsilon):
    rng = np.random.default_rng(seed)
    W = np.triu(rng.uniform(0.02, 1, (n, n)) * (rng.random((n, n)) < edges), 1)
    Y = np.minimum(rng.uniform(0.1, 2, (n, m)), 1) * (rng.random((n, m)) < 0.8 / m)
    check(W + W.T, Y, formulation, ITERATIVE, alpha, beta, epsilon)


@pytest.mark.parametrize("solver", [*ITERATIVE, "cvxpy"])
def test_one_name_matches_the_closed_form(solver):
    y = np.array([1.0, 0, 0])
    L = np.diag(PATH.sum(axis=1)) - PATH
    expected = np.linalg.solve(L + 0.3 * np.diag(y) + 0.1 * np.eye(3), 0.3 * y)
    result = refine_labels(PATH, y[:, None], solver=solver, tol=1e-9)
    np.testing.assert_allclose(result.scores.toarray()[:, 0], expected, atol=1e-7)


@pytest.mark.parametrize("formulation", FORMULATIONS)
@pytest.mark.parametrize("solver", [*ITERATIVE, "cvxpy"])
def test_a_part_without_labels_gets_no_name_and_columns_stay_aligned(solver, formulation):
    Y = np.zeros((6, 4))
    Y[0, 2] = 1
    W = sparse.block_diag([PATH, PATH])
    scores = refine_labels(W, Y, solver=solver, formulation=formulation).scores
    assert scores.shape == (6, 4)
    assert best_names(scores).tolist() == [2, 2, 2, -1, -1, -1]


@pytest.mark.parametrize("solver", ITERATIVE)
@pytest.mark.parametrize("formulation", FORMULATIONS)
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_history_is_the_objective_after_each_iteration(solver, formulation):
    W, Y = case("plain")
    options = {"solver": solver, "formulation": formulation}
    result = refine_labels(W, Y, max_iter=9, **options)
    assert (result.n_iter, result.converged) == (9, False)
    stopped = [refine_labels(W, Y, max_iter=k, **options).objective for k in range(1, 10)]
    np.testing.assert_allclose(result.history, stopped, rtol=1e-12)


@pytest.mark.parametrize("weight", [1e-18, 1e-150, 1e-320])
@pytest.mark.parametrize("formulation", FORMULATIONS)
def test_vanishing_weights_leave_the_rows_on_their_own(weight, formulation):
    result = refine_labels(PATH * weight, [[1, 0], [0, 0], [0, 1]], formulation=formulation)
    assert result.converged
    assert result.objective == pytest.approx(0.15 if formulation == "srf" else 0, abs=1e-6)


def test_any_matrix_format_gives_the_same_result_and_is_left_unchanged():
    Y = np.array([[1, 0], [0, 0], [0.5, 1]])
    expected = refine_labels(PATH, Y).scores.toarray()
    untidy = sparse.csr_matrix(([0, 1, 1, 0.25, 0.25], [1, 0, 1, 0, 0], [0, 2, 2, 5]))
    for W in [PATH.tolist(), PATH > 0, sparse.coo_matrix(PATH), PATH + np.eye(3, dtype="f4")]:
        for labels in [untidy, sparse.lil_array(Y), np.asfortranarray(Y, dtype="f4")]:
            np.testing.assert_array_equal(refine_labels(W, labels).scores.toarray(), expected)
    assert untidy.data.tolist() == [0, 1, 1, 0.25, 0.25]


@pytest.mark.parametrize("shape", [(0, 0), (0, 2), (3, 0), (3, 2)])
def test_no_labels_give_no_scores(shape):
    result = refine_labels(PATH[: shape[0], : shape[0]], np.zeros(shape))
    assert (result.scores.shape, result.scores.nnz, result.converged) == (shape, 0, True)


@pytest.mark.parametrize(
    ("argument", "value"),
    [
        ("W", np.ones((3, 2))),
        ("W", np.triu(PATH)),
        ("W", np.roll(np.eye(3), 1, axis=1)),
        ("W", -PATH),
        ("W", PATH * np.nan),
        ("W", "graph"),
        ("Y", np.eye(4)),
        ("Y", [0, 1, 1]),
        ("Y", 2 * np.eye(3)),
        ("Y", -np.eye(3)),
        ("Y", np.full((3, 3), np.nan)),
        ("Y", None),
        ("alpha", -1),
        ("alpha", "0.3"),
        ("beta", np.nan),
        ("epsilon", 0),
        ("formulation", "lasso"),
        ("solver", "newton"),
        ("tol", -1),
        ("max_iter", 0),
        ("max_iter", 2.5),
    ],
)
def test_bad_arguments_are_named(argument, value):
    with pytest.raises(InputError, match=f"^{argument} "):
        refine_labels(**{"W": PATH, "Y": np.eye(3), "formulation": "ccf", argument: value})
