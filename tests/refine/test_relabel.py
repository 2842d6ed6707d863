"""The default refiner, on draws that it was not tuned on."""

import numpy as np
import pytest
from scipy import sparse
from sklearn.datasets import make_circles
from sklearn.neighbors import KNeighborsClassifier

from experiments.benchmarks import draws, peers
from experiments.gaussian import gaussian_faces
from facelib import LabelRefiner
from facelib.refine.labels import label_matrix
from facelib.refine.relabel import relabel
from facelib.refine.votes import normalised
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
    result = relabel(faces.X, nearest(faces.X, 5), label_matrix(faces.given, 30))
    assert result.weights.noise == pytest.approx(noise, abs=0.06)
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


def nuisance(seed, dimensions=40):
    """Names differ in a few quiet directions, and every face varies in loud ones."""
    faces = gaussian_faces(10, 100, dimensions=dimensions, scale=2.5, informative=8, seed=seed)
    loudness = np.where((np.arange(dimensions) >= 8) & (np.arange(dimensions) < 20), 3.5, 1)
    return faces.X * loudness + 1000, faces.given, faces.truth


@pytest.mark.parametrize("dimensions", [40, 300])
def test_the_learnt_metric_beats_true_labels_in_the_given_one(dimensions):
    X, given, truth = nuisance(0, dimensions)
    model = LabelRefiner().fit(X[:800], given[:800])
    oracle = KNeighborsClassifier().fit(X[:800], truth[:800]).score(X[800:], truth[800:])
    assert model.score(X[800:], truth[800:]) > oracle + 0.08
    assert (model.transduction_ == truth[:800]).mean() > 0.95
    voters = np.flatnonzero(model.voters_)
    found = voters[nearest(model.embed(X[voters]), 5, model.embed(X[800:]))[1]]
    shares = model.scores_.toarray()[found].mean(axis=1)
    np.testing.assert_allclose(model.predict_proba(X[800:]), shares)


def test_where_the_means_say_little_the_graph_and_the_given_metric_count():
    looks = gaussian_faces(30, 40, scale=0.9, noise=0)
    circles = make_circles(1200, noise=0.05, factor=0.5, random_state=0)
    for X, truth in [(looks.X, looks.truth % 5), circles]:
        assert LabelRefiner().fit(X[:900], truth[:900]).score(X[900:], truth[900:]) > 0.98


def test_strangers_do_not_vote_but_a_name_with_one_face_does():
    faces = gaussian_faces(10, 30, scale=1.5, noise=0.2)
    others = gaussian_faces(61, 1, scale=1.5, seed=1).X
    y = np.concatenate([faces.given, np.arange(60) % 10, [10]])
    model = LabelRefiner().fit(np.vstack([faces.X, others]), y)
    assert model.voters_[:300].all()
    assert model.voters_[300:360].mean() < 0.05
    assert (model.voters_[-1], model.transduction_[-1]) == (True, 10)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("dimensions", [50, 600])
@pytest.mark.parametrize("unit", [1e-12, 1, 1e12])
def test_wide_constant_copied_and_unlabelled_data_in_any_unit(dimensions, unit):
    faces = gaussian_faces(4, 8, dimensions=dimensions, scale=2, noise=0)
    X = unit * np.hstack([faces.X, np.full((32, 3), 7, np.float32)])[np.r_[:32, :5]]
    truth = faces.truth[np.r_[:32, :5]]
    model = LabelRefiner().fit(X, np.where(np.arange(37) % 4, truth, -1))
    assert np.isfinite(model.embed(X)).all()
    np.testing.assert_array_equal(model.transduction_, truth)
    np.testing.assert_array_equal(model.predict(X), truth)


def test_one_label_per_name_is_enough():
    faces = gaussian_faces(8, 25, scale=1.5, noise=0)
    y = np.full(200, -1)
    y[np.unique(faces.truth, return_index=True)[1]] = np.arange(8)
    np.testing.assert_array_equal(LabelRefiner().fit(faces.X, y).transduction_, faces.truth)
