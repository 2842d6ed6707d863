import numpy as np
import pytest
from scipy import sparse

from facelib.errors import InputError
from facelib.search.vote import best_names, tally, vote


def test_votes_are_the_sums_of_the_retrieved_rows():
    rng = np.random.default_rng(0)
    scores = rng.random((30, 9)) * (rng.random((30, 9)) < 0.7)
    indices = rng.integers(30, size=(20, 6))
    sums = scores[indices].sum(axis=1)
    names, votes = vote(indices, sparse.csr_array(scores), top=4)
    np.testing.assert_array_equal(names, np.argsort(-sums)[:, :4])
    np.testing.assert_allclose(votes, -np.sort(-sums)[:, :4])
    np.testing.assert_allclose(tally(indices, scores).toarray(), sums)


def test_padding_never_votes():
    indices = [[0, -1, -1], [-1, -1, -1]]
    names, votes = vote(indices, np.eye(3), top=2)
    assert names.tolist() == [[0, -1], [-1, -1]]
    assert votes.tolist() == [[1, 0], [0, 0]]
    assert tally(indices, np.eye(3)).sum() == 1


def test_a_tie_goes_to_the_nearer_face():
    assert vote([[2, 0, 1]], np.eye(3), top=3)[0].tolist() == [[2, 0, 1]]


def test_an_empty_row_has_no_name():
    assert best_names(np.array([[0, 0], [0.1, 0.2]])).tolist() == [-1, 1]


def test_an_index_beyond_the_scores_is_refused():
    with pytest.raises(InputError, match="indices"):
        vote([[3]], np.eye(3))
