import numpy as np
import pytest

from experiments.gaussian import gaussian_faces


def test_the_points_have_the_stated_distribution():
    faces = gaussian_faces(200, 50, dimensions=8, scale=2, informative=3, noise=0.4)
    assert (np.bincount(faces.truth) == 50).all()
    assert (np.diff(faces.truth) == 0).mean() < 0.02
    assert (faces.given != faces.truth).mean() == pytest.approx(0.4, abs=0.02)
    np.testing.assert_allclose(faces.X.var(axis=0), [5] * 3 + [1] * 5, rtol=0.25)


def test_the_seed_decides():
    first, again, other = (gaussian_faces(3, seed=seed).X for seed in (1, 1, 2))
    assert (first == again).all()
    assert (first != other).all()
