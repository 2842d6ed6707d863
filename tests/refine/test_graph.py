import numpy as np
import pytest
from scipy.spatial.distance import cdist

from facelib.errors import InputError
from facelib.refine.graph import knn_graph

X = np.random.default_rng(0).standard_normal((60, 4))


def test_weights_follow_equation_1():
    squares = cdist(X, X, "sqeuclidean")
    ranks = squares.argsort(axis=1).argsort(axis=1)
    near = (ranks >= 1) & (ranks <= 5)
    expected = (near | near.T) * np.exp(-squares / (2 * squares[near].mean()))
    np.testing.assert_allclose(knn_graph(X).toarray(), expected)


@pytest.mark.parametrize("copies", [20, 60])
def test_copies_have_finite_weights_and_no_self_edges(copies):
    W = knn_graph(np.vstack([np.tile(X[0], (copies, 1)), X[copies:]])).toarray()
    assert np.isfinite(W).all()
    assert not W.diagonal().any()
    assert ((W > 0).sum(axis=1) >= 5).all()
    np.testing.assert_array_equal(W, W.T)


@pytest.mark.parametrize("n", [0, 1, 2, 4])
def test_fewer_faces_than_neighbours_are_all_joined(n):
    W = knn_graph(X[:n], 5)
    assert (W.shape, W.nnz) == ((n, n), n * (n - 1))


@pytest.mark.parametrize(
    ("argument", "value"), [("X", X * np.nan), ("n_neighbors", 0), ("sigma", 0), ("sigma", "1")]
)
def test_bad_arguments_are_named(argument, value):
    with pytest.raises(InputError, match=f"^{argument} "):
        knn_graph(**{"X": X, argument: value})
