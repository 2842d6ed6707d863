import numpy as np
import pytest
from scipy.optimize import approx_fprime
from scipy.spatial.distance import cosine
from sklearn.metrics import roc_auc_score

from facelib.verify.csml import Csml


@pytest.fixture(params=[True, False], ids=["CSML2", "CSML"])
def problem(request):
    rng = np.random.default_rng(0)
    # One pair is repeated, and one is there both ways round.
    pairs = np.array([[0, 1], [0, 1], [1, 2], [2, 1], [3, 4], [5, 0], [2, 4]])
    learner = Csml(squared=request.param, alpha=0.7, beta=0.05)
    return learner, rng.normal(size=(3, 5)), (rng.normal(size=(6, 5)), pairs, np.arange(7) < 3)


def test_the_objective_is_the_written_formula(problem):
    learner, A, (X, pairs, same) = problem
    c = np.array([1 - cosine(A @ X[i], A @ X[j]) for i, j in pairs])
    power = 2 if learner.squared else 1
    loss = ((1 - c[same]) ** power).sum() + 0.7 * ((1 + c[~same]) ** power).sum()
    expected = loss / 7 + 0.05 * ((A - np.eye(3, 5)) ** 2).sum()
    assert learner.objective(A, X, pairs, same)[0] == pytest.approx(expected)


def test_the_gradient_matches_finite_differences(problem):
    learner, A, data = problem
    numeric = approx_fprime(A.ravel(), lambda a: learner.objective(a.reshape(A.shape), *data)[0])
    np.testing.assert_allclose(learner.objective(A, *data)[1].ravel(), numeric, atol=1e-6)


def test_a_tight_fit_ends_where_the_gradient_vanishes(problem):
    learner, _, data = problem
    # A weaker pull would let so small a problem project a face to zero, where it is not smooth.
    learner = Csml(squared=learner.squared, beta=1, dimensions=3, tol=1e-14)
    A, _ = learner.fit(*data)
    assert abs(learner.objective(A, *data)[1]).max() < 1e-5


@pytest.mark.parametrize("squared", [True, False])
def test_it_learns_to_ignore_what_varies_within_a_person(squared):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(800, 12)).astype(np.float32)
    X[400:, 4:] = X[:400, 4:] + 0.3 * X[400:, 4:]
    pairs = np.c_[np.arange(400), 400 + (np.arange(400) + np.arange(400) % 2 * 2) % 400]
    same = np.arange(400) % 2 == 0
    A, _ = Csml(squared=squared, dimensions=6).fit(X, pairs[:200], same[:200])
    before, after = (
        roc_auc_score(same[200:], [-cosine(B @ X[i], B @ X[j]) for i, j in pairs[200:]])
        for B in (np.eye(6, 12), A)
    )
    assert before < 0.8 < 0.9 < after
