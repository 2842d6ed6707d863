import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.model_selection import KFold, cross_val_score
from sklearn.utils.estimator_checks import parametrize_with_checks

from experiments.gaussian import gaussian_faces
from facelib.refine.estimator import LabelRefiner
from facelib.refine.graph import knn_graph
from facelib.refine.labels import encode_labels
from facelib.refine.solve import refine_labels

RELEASED = Path(__file__).parent / "released"  # Written by the released versions.
TWO_PARTS = np.array([[0.0], [0.1], [0.3], [9.0], [9.1], [9.3]])


@parametrize_with_checks(
    [LabelRefiner(), LabelRefiner(plain=True)],
    expected_failed_checks=lambda _: {"check_classifiers_classes": "-1 means no name"},
)
def test_scikit_learn_conventions(estimator, check):
    check(estimator)


def test_plain_is_refine_labels_on_the_neighbour_graph():
    faces = gaussian_faces(5, 60, scale=1.5)
    model = LabelRefiner(plain=True).fit(faces.X[:250], faces.given[:250])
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
        ({}, TWO_PARTS, pd.Series(["a", 1] * 3), "y must be all numbers or all strings"),
        ({}, TWO_PARTS, [0, np.inf] * 3, "y contains infinity"),
        ({}, TWO_PARTS, [np.nan] * 6, "y contains NaN and nothing else"),
        ({}, pd.Series([[0, 1], None, [1, 1]]), [0] * 3, "None in row 1"),
        ({}, pd.Series([[0], [0, 1], [1, 1]]), [0] * 3, r"shape \(1,\) in row 0"),
        ({}, TWO_PARTS, [["a"], ["a", "b"]] * 3, "give a face one name"),
        ({}, TWO_PARTS, pd.Series([["a"], ["b"]] * 3), "give a face one name"),
        ({}, TWO_PARTS, [b"\xe9"] * 6, "not UTF-8"),
        ({"sigma": 1e-3}, TWO_PARTS, [0] * 6, "sigma is 0.001"),
        ({"plain": "no"}, TWO_PARTS, [0] * 6, "plain"),
        ({"sigma": 0}, TWO_PARTS, [0] * 6, "sigma"),
        ({"alpha": -1}, TWO_PARTS, [0] * 6, "alpha"),
        ({"n_voters": 0}, TWO_PARTS, [0] * 6, "n_voters"),
    ],
)
def test_bad_arguments_are_named(options, X, y, message):
    with pytest.raises(ValueError, match=message):
        LabelRefiner(**options).fit(X, y)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")
@pytest.mark.parametrize("state", ["fitted", "unfitted"])
def test_a_model_pickled_by_the_first_release_behaves_as_it_did(state):
    model = pickle.loads((RELEASED / f"{state}.pickle").read_bytes())
    then = np.load(RELEASED / "answers.npz")
    if state == "fitted":
        np.testing.assert_array_equal(model.predict(then["queries"]), then["names"])
        np.testing.assert_allclose(model.predict_proba(then["queries"]), then["shares"])
    assert model.get_params()["alpha"] == 0.5
    for again in (clone(model), model):
        scores = again.fit(then["X"], then["y"]).scores_
        np.testing.assert_allclose(scores.toarray(), then["scores"], atol=1e-9)
    assert not pickle.loads(pickle.dumps(LabelRefiner())).plain


@pytest.mark.parametrize(
    ("y", "classes"),
    [
        (["b", gap, "a"], ["a", "b"])
        for gap in (None, np.nan, np.float32("nan"), pd.NA, pd.NaT, "", -1)
    ]
    + [(kind([b"b", b"", b"a"]), ["a", "b"]) for kind in (list, np.array)]
    + [([7, gap, 3], [3, 7]) for gap in (None, np.nan, pd.NA, -1)]
    + [(pd.Series(["b", None, "a"], dtype=t), ["a", "b"]) for t in (object, "string", "category")]
    + [(pd.Series([7, None, 3], dtype=t), [3, 7]) for t in (object, float, "Int64", "category")]
    + [(np.ma.array(y, mask=[0, 1, 0]), sorted(y[::2])) for y in (["b", "c", "a"], [7, 5, 3])]
    + [(np.array(["b", None, "a"], np.dtypes.StringDType(na_object=None)), ["a", "b"])],
)
def test_a_gap_is_no_name_however_it_is_spelt(y, classes):
    found, codes = encode_labels(y)
    assert (found.tolist(), codes.tolist()) == (classes, [1, -1, 0])
    assert LabelRefiner().fit(TWO_PARTS[:3], y).classes_.tolist() == classes


@pytest.mark.parametrize("vector", [list, np.array])
@pytest.mark.parametrize("column", ["embedding", ["embedding"]])
def test_a_column_of_vectors_is_a_matrix(vector, column):
    faces = gaussian_faces(3, 10, scale=2)
    X = pd.DataFrame({"embedding": map(vector, faces.X)}, index=range(30, 0, -1))[column]
    assert (knn_graph(X) != knn_graph(faces.X)).nnz == 0
    expected = LabelRefiner().fit(faces.X, faces.given).predict(faces.X)
    np.testing.assert_array_equal(LabelRefiner().fit(X, faces.given).predict(X), expected)


@pytest.mark.parametrize(
    ("names", "nobody"), [([3, 7], -1), ([3, 7], None), ("ab", ""), ("ab", None)]
)
def test_unlabelled_faces_are_not_scored(names, nobody):
    faces = gaussian_faces(2, 30, scale=2, noise=0)
    y = [names[name] if row % 2 else nobody for row, name in enumerate(faces.truth)]
    model = LabelRefiner().fit(faces.X, y)
    assert model.score(faces.X, y) == 1
    assert cross_val_score(model, faces.X, y, cv=KFold(2)).tolist() == [1, 1]
    y[1] = names[1 - faces.truth[1]]
    assert model.score(faces.X, y) == pytest.approx(29 / 30)
    assert model.score(faces.X, y, sample_weight=np.arange(60) != 1) == 1


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")
def test_a_model_pickled_before_metrics_were_learnt_predicts_as_it_did():
    model = pickle.loads((RELEASED / "no_metric.pickle").read_bytes())
    then = np.load(RELEASED / "no_metric.npz")
    np.testing.assert_array_equal(model.predict(then["queries"]), then["names"])
    np.testing.assert_allclose(model.predict_proba(then["queries"]), then["shares"])
    np.testing.assert_array_equal(model.embed(then["queries"]), then["queries"])
    assert model.voters_.all()
    assert not model.plain
