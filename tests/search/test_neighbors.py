import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from scipy.spatial.distance import cdist

from experiments.gaussian import gaussian_faces
from facelib.errors import InputError
from facelib.search.lsh import LSHIndex
from facelib.search.neighbors import Index, nearest

METHODS = ["exact", "approximate", "lsh"]
X = np.random.default_rng(0).standard_normal((1100, 8))


def brute_force(X, k, queries=None):
    distances = cdist(X if queries is None else queries, X)
    if queries is None:
        np.fill_diagonal(distances, np.inf)
    indices = distances.argsort(axis=1, kind="stable")[:, :k]
    return np.take_along_axis(distances, indices, axis=1), indices


def recall(found, true):
    return (found[:, :, None] == true[:, None]).any(axis=1).mean()


@pytest.mark.parametrize(("unit", "offset"), [(1, 0), (1, 1e7), (1e-30, 0), (1e30, 0)])
@pytest.mark.parametrize("outside", [False, True])
def test_exact_search_is_brute_force_in_any_units(unit, offset, outside):
    points = X * unit + offset
    queries = points[:300] + 0.3 * unit if outside else None
    distances, indices = nearest(points, 7, queries)
    true_distances, true_indices = brute_force(points, 7, queries)
    np.testing.assert_array_equal(indices, true_indices)
    np.testing.assert_allclose(distances, true_distances)


@settings(deadline=None, derandomize=True)
@given(st.integers(0, 999), st.integers(1, 40), st.integers(1, 12), st.sampled_from(METHODS))
def test_ties_copies_and_padding(seed, n, k, method):
    points = np.random.default_rng(seed).integers(3, size=(n, 2))
    distances, indices = nearest(points, k, method=method)
    found = min(k, n - 1)
    assert (indices[:, found:] == -1).all()
    assert np.isinf(distances[:, found:]).all()
    assert all(len({i, *row}) == found + 1 for i, row in enumerate(indices[:, :found]))
    true = np.take_along_axis(cdist(points, points), indices[:, :found], axis=1)
    np.testing.assert_allclose(distances[:, :found], true)
    if method != "lsh":
        np.testing.assert_allclose(true, brute_force(points, found)[0])


@pytest.mark.parametrize("apart", [1e2, 1e4])
def test_exact_search_within_tight_groups_that_lie_far_apart(apart):
    points = X + apart * (np.arange(len(X)) % 4)[:, None]
    np.testing.assert_array_equal(nearest(points, 5)[1], brute_force(points, 5)[1])


def test_ties_go_to_the_lower_index():
    assert nearest(np.ones((600, 3)), 2)[1][[0, 1, 599]].tolist() == [[1, 2], [0, 2], [0, 1]]


@pytest.mark.parametrize("dimensions", [2, 64])
def test_approximate_search_finds_most_neighbours(dimensions):
    points = gaussian_faces(150, dimensions=dimensions, scale=1.5).X
    true = brute_force(points, 11, points[:300])[1]
    assert recall(nearest(points, 10, method="approximate")[1][:300], true[:, 1:]) > 0.97
    assert recall(nearest(points, 11, points[:300], method="approximate")[1], true) > 0.97


def test_lsh_finds_most_neighbours_from_few_candidates():
    points = gaussian_faces(20, 50, scale=2).X
    assert recall(nearest(points, 5, method="lsh")[1], brute_force(points, 5)[1]) > 0.9
    assert len(LSHIndex(points, bits=5).bucket_mates(points[0])) < 700


def test_empty_lsh_buckets_widen_the_search():
    points = X.astype(np.float32)
    index = LSHIndex(points[:100], tables=1, bits=200)
    assert len(index.bucket_mates(points[100])) == 0
    expected = brute_force(points[:100], 5, points[100:110])[1]
    np.testing.assert_array_equal(index.search(points[100:110], 5), expected)


def test_no_faces_or_no_queries():
    assert nearest(X[:0], 2, X[:1])[1].tolist() == [[-1, -1]]
    assert nearest(X, 2, X[:0])[1].shape == (0, 2)


@pytest.mark.parametrize(
    ("argument", "value"),
    [
        ("X", [[1.0, np.inf]]),
        ("X", [1.0, 2.0]),
        ("X", [["a"]]),
        ("X", [[1], [1, 2]]),
        ("X", X + 1j),
        ("X", sparse.eye(3)),
        ("queries", X[:, :3]),
        ("queries", X * np.nan),
        ("k", 0),
        ("method", "tree"),
    ],
)
def test_bad_arguments_are_named(argument, value):
    with pytest.raises(InputError, match=f"^{argument} "):
        nearest(**{"X": X, "k": 3, argument: value})


@pytest.mark.parametrize("method", METHODS)
def test_an_index_answers_alike_whatever_it_was_asked_before(method):
    index = Index(X, method)
    first = index.search(5, X[:50] + 0.1)[1]
    index.search(5)
    np.testing.assert_array_equal(index.search(5, X[:50] + 0.1)[1], first)


def test_a_query_far_outside_the_faces_still_has_neighbours():
    assert (nearest(X * 1e-30, 3, X[:4] * 1e30)[1] >= 0).all()
