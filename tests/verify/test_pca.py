import numpy as np
from sklearn.decomposition import PCA

from facelib.verify.pca import fit_pca


def test_whitening_matches_scikit_learn():
    X, new = np.split(np.random.default_rng(0).normal(3, 1, (40, 90)), [30])
    expected = PCA(8, whiten=True).fit(X).transform(new)
    np.testing.assert_allclose(abs(fit_pca(X, 8).whiten(new)), abs(expected), atol=1e-9)


def test_axes_without_variance_are_left_out():
    X = np.random.default_rng(0).normal(size=(5, 90)).astype(np.float32).repeat(2, axis=0)
    assert fit_pca(X, 500).axes.shape == (4, 90)
