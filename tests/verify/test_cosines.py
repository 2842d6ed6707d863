import numpy as np
from sklearn.decomposition import PCA
from sklearn.metrics.pairwise import cosine_similarity

from facelib.verify.cosines import fit_pca, pair_cosines


def test_whitening_matches_scikit_learn():
    X, new = np.split(np.random.default_rng(0).normal(3, 1, (40, 90)), [30])
    expected = PCA(8, whiten=True).fit(X).transform(new)
    np.testing.assert_allclose(abs(fit_pca(X, 8).whiten(new)), abs(expected), atol=1e-9)


def test_axes_without_variance_are_left_out():
    X = np.random.default_rng(0).normal(size=(5, 90)).astype(np.float32).repeat(2, axis=0)
    assert fit_pca(X, 500).axes.shape == (4, 90)


def test_pair_cosines_match_scikit_learn():
    X, pairs = np.random.default_rng(0).normal(1, 2, (4, 9)), np.array([[0, 3], [2, 1], [1, 1]])
    np.testing.assert_allclose(pair_cosines(X, pairs), cosine_similarity(X)[*pairs.T])
