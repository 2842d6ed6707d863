import signal

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from facelib.errors import InputError
from facelib.refine.graph import knn_graph
from facelib.search.kernels import exact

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


def test_a_sigma_that_leaves_no_weight_is_refused():
    with pytest.raises(InputError, match=r"^sigma is 1, but neighbours are about"):
        knn_graph(50 * X, sigma=1)


def test_too_many_neighbours_are_refused():
    with pytest.raises(InputError, match="at most 500 for 40,000 faces"):
        knn_graph(np.zeros((40_000, 1)), 2000)


def test_ctrl_c_is_seen_after_a_small_part_of_the_search(monkeypatch):
    scan, compared = exact._scan_pairs, []

    def interrupted(X, halves, pairs, *lists):
        scan(X, halves, pairs, *lists)
        compared.append(len(pairs))
        signal.default_int_handler(signal.SIGINT, None)  # A background job ignores the signal.

    monkeypatch.setattr(exact, "_scan_pairs", interrupted)
    with pytest.raises(KeyboardInterrupt):
        knn_graph(np.random.default_rng(0).standard_normal((30_000, 2)))
    assert compared == [79]  # Of 3,160 pairs of tiles.
