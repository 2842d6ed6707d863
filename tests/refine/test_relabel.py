"""The repaired refiner, on draws that it was not tuned on."""

import numpy as np
import pytest
from scipy import sparse

from experiments.benchmarks import draws, peers
from experiments.gaussian import gaussian_faces
from facelib import LabelRefiner
from facelib.refine.labels import label_matrix
from facelib.refine.relabel import normalised, relabel
from facelib.search.neighbors import nearest


def gain(draw, method=peers.repaired):
    return 100 * (draw.right(method(draw)) - draw.right(draw.given))


def test_weak_features_do_no_harm_where_the_papers_method_does():
    weak = list(draws.hard_sets({}, seeds=[0, 1]))
    gains = [gain(draw) for draw in weak]
    assert min(gains) >= -5
    assert np.mean(gains) > 2
    assert min(gain(draw, peers.plain) for draw in weak) < -15


def test_few_weak_faces_per_name_keep_their_right_labels():
    for seed in range(12):
        faces = gaussian_faces(20, 4, scale=0.3, noise=0, seed=seed)
        assert (
            LabelRefiner().fit(faces.X, faces.truth).transduction_ == faces.truth
        ).mean() >= 0.95


def test_it_matches_label_spreading_at_its_best_stop():
    draw = draws.gaussians(100, seed=0)
    spreading = [method for method in peers.SPREADING if method.keywords["alpha"] == 0.9]
    assert gain(draw) >= gain(draw, peers.tuned(spreading, [draw]))


@pytest.mark.parametrize("noise", [0.0, 0.2, 0.5])
def test_the_share_of_redrawn_labels_is_recovered(noise):
    faces = gaussian_faces(30, 60, scale=0.6, noise=noise)
    result = relabel(*nearest(faces.X, 5), label_matrix(faces.given, 30))
    assert result.noise == pytest.approx(noise, abs=0.06)
    np.testing.assert_allclose(result.scores.sum(axis=1), 1)


@pytest.mark.parametrize(("names", "per_name"), [(2, 40), (3, 15), (8, 18)])
def test_few_clear_names_are_mended(names, per_name):
    faces = gaussian_faces(names, per_name, scale=2, noise=0.2)
    assert (faces.given != faces.truth).any()
    assert (LabelRefiner().fit(faces.X, faces.given).transduction_ == faces.truth).mean() > 0.97


def test_few_dimensions_tell_wrong_labels_from_overlapping_names():
    faces = gaussian_faces(3, 100, dimensions=2, scale=0.8, noise=0.2)
    overlapping = LabelRefiner().fit(faces.X, faces.truth)
    apart = LabelRefiner().fit(faces.X + 20 * faces.truth[:, None], faces.given)
    for model in (overlapping, apart):
        assert (model.transduction_ == faces.truth).mean() > 0.97


def test_a_large_name_does_not_swallow_small_ones():
    faces = gaussian_faces(12, 300, scale=0.6, noise=0)
    rank = np.array([(faces.truth[:i] == name).sum() for i, name in enumerate(faces.truth)])
    kept = (faces.truth == 0) | (rank < 12)
    X, truth = faces.X[kept], faces.truth[kept]
    given = np.where(np.arange(len(X)) % 5, truth, (truth + np.arange(len(X)) % 11 + 1) % 12)
    labels = LabelRefiner().fit(X, given).transduction_
    assert (labels == truth)[truth > 0].mean() > (given == truth)[truth > 0].mean()


def test_a_few_labels_name_everybody():
    faces = gaussian_faces(10, 100, scale=1, noise=0)
    y = np.where(np.arange(1000) < 50, faces.truth, -1)
    assert (LabelRefiner().fit(faces.X, y).transduction_ == faces.truth).mean() > 0.97


def test_the_graph_is_normalised_by_both_degrees():
    W = np.array([[0, 1, 3, 0], [1, 0, 0, 0], [3, 0, 0, 0], [0, 0, 0, 0.0]])
    expected = W / np.sqrt(np.outer([4, 1, 3, 1], [4, 1, 3, 1]))
    np.testing.assert_allclose(normalised(sparse.csr_array(W)).toarray(), expected)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("X", [[[0.0]], [[0.0], [1.0]], [[1.0]] * 3, [[0], [1e-3], [2e-3], [1e9]]])
@pytest.mark.parametrize("options", [{}, {"alpha": 0}, {"formulation": "ccf"}])
def test_tiny_sets_keep_their_labels(X, options):
    y = np.arange(len(X)) * (X[0] != X[-1])
    model = LabelRefiner(**options).fit(X, y)
    np.testing.assert_array_equal(model.transduction_, y)
    assert np.isfinite(model.scores_.data).all()
