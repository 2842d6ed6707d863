import numpy as np
import pandas as pd
import pytest
from sklearn.utils.estimator_checks import parametrize_with_checks

from experiments.gaussian import gaussian_faces
from facelib.refine.estimator import LabelRefiner
from facelib.refine.graph import knn_graph
from facelib.refine.solve import refine_labels

TWO_PARTS = np.array([[0.0], [0.1], [0.3], [9.0], [9.1], [9.3]])


@parametrize_with_checks(
    [LabelRefiner()],
    expected_failed_checks=lambda _: {"check_classifiers_classes": "-1 means no name"},
)
def test_scikit_learn_conventions(estimator, check):
    check(estimator)


def test_it_is_refine_labels_on_the_neighbour_graph():
    faces = gaussian_faces(5, 60, scale=1.5)
    model = LabelRefiner().fit(faces.X[:250], faces.given[:250])
    expected = refine_labels(knn_graph(faces.X[:250]), np.eye(5)[faces.given[:250]]).scores
    np.testing.assert_array_equal(model.scores_.toarray(), expected.toarray())
    assert (model.transduction_ == faces.truth[:250]).mean() > 0.97
    assert model.score(faces.X[250:], faces.truth[250:]) > 0.97


@pytest.mark.parametrize(
    ("name", "nobody", "container"),
    [(7, -1, list), (7.0, -1.0, np.array), ("Zoë", "", list), ("Zoë", "", pd.Series)],
)
def test_a_part_without_labels_gets_no_name(name, nobody, container):
    y = container([name, *[nobody] * 5])
    model = LabelRefiner(n_neighbors=2, n_voters=3).fit(TWO_PARTS, y)
    assert model.classes_.tolist() == [name]
    assert model.transduction_.tolist() == [name] * 3 + [nobody] * 3
    assert model.predict([[0.2], [9.2]]).tolist() == [name, nobody]
    assert np.isfinite(model.predict_proba([[9.2]])).all()


@pytest.mark.parametrize("nobody", [-1, ""])
def test_no_labels_at_all(nobody):
    model = LabelRefiner().fit(TWO_PARTS, [nobody] * 6)
    assert model.transduction_.tolist() == model.predict(TWO_PARTS).tolist() == [nobody] * 6


def test_copies_do_not_outvote_distinct_faces():
    faces = gaussian_faces(2, 15, scale=2, noise=0)
    X = np.vstack([faces.X[1:], np.tile(faces.X[0], (40, 1))])
    y = np.append(faces.truth[1:], [1 - faces.truth[0]] * 40)
    model = LabelRefiner().fit(X, y)
    assert (model.transduction_[-40:] == faces.truth[0]).all()
    assert (model.predict(faces.X) == faces.truth).all()


@pytest.mark.parametrize(
    ("options", "X", "y", "message"),
    [
        ({}, TWO_PARTS * np.nan, [0] * 6, "X contains NaN"),
        ({}, TWO_PARTS, [0] * 5, "y has 5 labels"),
        ({}, TWO_PARTS, ["a", None] * 3, "y must be all numbers or all strings"),
        ({}, TWO_PARTS, [0, np.nan] * 3, "y contains NaN"),
        ({"alpha": -1}, TWO_PARTS, [0] * 6, "alpha"),
        ({"n_voters": 0}, TWO_PARTS, [0] * 6, "n_voters"),
    ],
)
def test_bad_arguments_are_named(options, X, y, message):
    with pytest.raises(ValueError, match=message):
        LabelRefiner(**options).fit(X, y)
