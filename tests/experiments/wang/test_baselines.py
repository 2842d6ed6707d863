import numpy as np
import pytest
from scipy.spatial.distance import cdist

from experiments.wang.baselines import consistency, keep_best, modified_kmeans


@pytest.fixture
def blobs():
    """Five separate people; every fourth face carries another's name."""
    rng = np.random.default_rng(0)
    truth = np.repeat(np.arange(5), 40)
    X = 4 * rng.normal(size=(5, 12))[truth] + rng.normal(size=(200, 12))
    y = truth.copy()
    y[::4] = (truth[::4] + rng.integers(1, 5, 50)) % 5
    return X, y, truth


def test_consistency_approaches_its_closed_form(blobs):
    X, y, _ = blobs
    same = y[cdist(X, X).argsort(axis=1)[:, 1:]] == y[:, None]
    nearest_in_model = 0.3 * 0.7 ** np.arange(len(X) - 1)
    found = consistency(X, y, share=0.3, n_models=3000)
    np.testing.assert_allclose(found, same @ nearest_in_model, atol=0.04)


def test_consistency_learning_drops_the_wrong_labels(blobs):
    X, y, truth = blobs
    kept = keep_best(y, consistency(X, y, share=0.1), 0.6)
    assert (kept >= 0).sum() == pytest.approx(120, abs=3)
    np.testing.assert_array_equal(kept[kept >= 0], truth[kept >= 0])


def test_kmeans_renames_when_neighbours_lend_their_names(blobs):
    X, y, truth = blobs
    np.testing.assert_array_equal(modified_kmeans(X, 10 * y, n_neighbors=10)[0], 10 * truth)


def test_kmeans_with_one_candidate_only_ranks(blobs):
    X, y, truth = blobs
    labels, trust = modified_kmeans(X, y, n_neighbors=0)
    np.testing.assert_array_equal(labels, y)
    assert trust[y == truth].min() > trust[y != truth].max()


@pytest.mark.parametrize("y", [[0, 1], [0, 0, 0], [0, 1, 2], [0, 0, 1, 1]])
@pytest.mark.parametrize("spread", [0, 1])
def test_tiny_and_identical_inputs_give_finite_trust(y, spread):
    y = np.array(y)
    X = spread * np.random.default_rng(0).normal(size=(len(y), 8))
    labels, trust = modified_kmeans(X, y)
    assert set(labels) <= set(y)
    assert np.isfinite(trust).all() and np.isfinite(consistency(X, y)).all()


def test_pruning_is_by_name_and_empties_none():
    kept = keep_best(np.array([0, 0, 0, 0, 1]), np.array([5, 8, 7, 6, 0]), 0.4)
    assert kept.tolist() == [-1, 0, 0, -1, 1]
