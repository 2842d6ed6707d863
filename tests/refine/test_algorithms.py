"""Each solver takes the steps that it claims to. Reaching the optimum does not show that."""

from itertools import islice

import numpy as np
import pytest

from experiments.gaussian import gaussian_faces
from facelib import knn_graph, refine_labels
from facelib.refine import cda, mga
from facelib.refine.problem import make_problem

ALPHA = 0.3
each_formulation = pytest.mark.parametrize(
    ("formulation", "beta", "epsilon"), [("srf", 0.1, np.inf), ("ccf", 0.0, 0.2)]
)


def small(per_name, formulation, beta, epsilon):
    faces = gaussian_faces(3, per_name)
    W, Y = knn_graph(faces.X).toarray(), np.eye(3)[faces.given]
    options = {"alpha": ALPHA, "beta": beta, "epsilon": epsilon, "formulation": formulation}
    return W, Y, make_problem(W, Y, **options)


def project(V, epsilon):
    """By sorting, where the library bisects."""
    levels = (np.cumsum(-np.sort(-V), axis=-1) - epsilon) / np.arange(1, V.shape[-1] + 1)
    return np.maximum(V - np.maximum(levels.max(axis=-1, keepdims=True), 0), 0)


def algorithm_1(Q, c, t, start, epsilon, steps):
    """Minimise ``xᵀQx + cᵀx``, with the paper's matrix formed in full."""
    x = z = start
    momentum = 1
    for _ in range(steps):
        gradient = (2 * Q @ z.ravel() + c).reshape(z.shape)
        previous, x = x, project(z - gradient / t, epsilon)
        last, momentum = momentum, (1 + np.sqrt(4 * momentum**2 + 1)) / 2
        z = x + (last - 1) / momentum * (x - previous)
    return x


@each_formulation
@pytest.mark.parametrize("per_name", [5, 40])
def test_mga_is_algorithm_1(per_name, formulation, beta, epsilon):
    W, Y, problem = small(per_name, formulation, beta, epsilon)
    n, m = Y.shape
    L = np.diag(W.sum(axis=1)) - W
    Q = np.kron(L, np.eye(m)) + ALPHA * np.diag(Y.ravel())
    Q += beta * np.kron(np.eye(n), np.ones((m, m)))
    largest = 2 * L.diagonal().max() if n < 100 else 1.01 * np.linalg.eigvalsh(L)[-1]
    t = 2 * (largest + ALPHA + beta * m)
    assert t >= 2 * np.linalg.eigvalsh(Q)[-1]
    expected = algorithm_1(Q, -2 * ALPHA * Y.ravel(), t, np.zeros((n, m)), epsilon, 12)
    *_, twelfth = islice(mga.iterates(problem), 12)
    np.testing.assert_allclose(twelfth, expected, atol=1e-5)


@each_formulation
def test_cda_is_algorithm_2(formulation, beta, epsilon):
    W, Y, problem = small(5, formulation, 30 * beta, epsilon)  # So that 30 steps do not suffice.
    F, degrees = project(Y, epsilon), W.sum(axis=1)
    for found in islice(cda.iterates(problem), 3):
        rows = []
        for i, degree in enumerate(degrees):
            Q = np.diag(degree + ALPHA * Y[i]) + problem.beta
            t = 2 * (degree + ALPHA + 3 * problem.beta)
            rows.append(algorithm_1(Q, -2 * (W[i] @ F + ALPHA * Y[i]), t, F[i], epsilon, 30))
        F = np.array(rows)
        np.testing.assert_allclose(found, F, atol=1e-12)


def test_over_relaxation_adapts_to_a_slow_problem():
    """On a chain, sweeps at a fixed factor need some n² rounds, and at the best one some n."""
    n = 200
    Y = np.zeros((n, 1))
    Y[0], Y[-1] = 1, 0.2
    result = refine_labels(np.eye(n, k=1) + np.eye(n, k=-1), Y, beta=0)
    assert result.converged
    assert result.n_iter < 15 * n
