"""The terms of the default refiner, against brute force."""

import numpy as np
import pytest
from scipy import optimize, sparse, stats

from experiments.gaussian import gaussian_faces
from facelib.refine.labels import label_matrix
from facelib.refine.metric import Scatter
from facelib.refine.weighing import Evidence, Weights


def test_a_density_is_students_after_deleting_the_face():
    faces = gaussian_faces(3, 8, dimensions=5, scale=1)
    y, tails = faces.given, 7
    scatter = Scatter.fit(faces.X * np.arange(1, 6, dtype=np.float32), label_matrix(y, 3), 0.5)
    found = scatter.log_densities(sparse.csr_array(np.ones((24, 4))), tails).reshape(24, 4)

    def squares(Z, y):
        return sum((y == k).sum() * np.cov(Z[y == k].T, bias=True) for k in range(3))

    for i, z in enumerate(scatter.Z):
        Z, rest = np.delete(scatter.Z, i, axis=0), np.delete(y, i)
        covariance = np.eye(5) - scatter.influence * (squares(scatter.Z, y) - squares(Z, rest))
        expected = []
        for k in range(4):
            seen = (rest == k).sum() + 1 / scatter.separation
            mean, shape = Z[rest == k].sum(axis=0) / seen, (1 + 1 / seen) * covariance
            expected.append(stats.multivariate_t(mean, shape, df=tails).logpdf(z))
        np.testing.assert_allclose(found[i] - found[i, 3], expected - expected[3], atol=1e-3)


def test_the_variances_of_the_model_are_recovered():
    faces = gaussian_faces(200, 10, dimensions=20, scale=0.5, noise=0)
    scatter = Scatter.fit(3 * faces.X, label_matrix(faces.truth, 200), 1)
    assert (scatter.variance, scatter.separation) == pytest.approx((9, 0.25), rel=0.1)


def test_bayes_rule_by_hand():
    logs = np.log([[3, 1], [1, 2]])
    evidence = Evidence(np.array([2]), np.log([0.5, 0.5]), logs, np.array([0, 2]))
    prior, posterior, _ = evidence.bayes(Weights(density=2, votes=1, noise=0.5))
    np.testing.assert_allclose([prior, posterior], [[9 / 11, 2 / 11], [0.6, 0.4]])


def test_the_slope_of_the_cost_by_finite_differences():
    rng = np.random.default_rng(0)
    evidence = Evidence(np.full(10, 3), rng.random(30), rng.random((2, 30)), 3 * rng.random(30))
    theta = rng.standard_normal(3)
    slope = optimize.approx_fprime(theta, lambda theta: evidence.cost(theta, 5)[0])
    np.testing.assert_allclose(evidence.cost(theta, 5)[1], slope, atol=1e-4)
