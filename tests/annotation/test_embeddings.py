"""`Annotator` on embeddings, against brute force."""

import pickle
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV

from facelib import Annotator, LabelRefiner
from facelib.errors import InputError
from facelib.refine.paper import ulr


def people(seed, m=8, each=25, apart=1.0, d=24):
    """Faces, their noisy and true names, queries, their answers, and faces of unlisted people."""
    rng = np.random.default_rng(seed)
    centres = apart * rng.standard_normal((m + 200, d))
    truth, answers = np.repeat(np.arange(m), each), np.repeat(np.arange(m), 10)
    given = np.where(rng.random(len(truth)) < 0.4, rng.integers(m, size=len(truth)), truth)
    X, Q, strangers = (
        rows + rng.standard_normal(rows.shape)
        for rows in (centres[truth], centres[answers], centres[m:])
    )
    return X, given, truth, Q, answers, strangers


X, GIVEN, TRUTH, Q, ANSWERS, STRANGERS = people(0, apart=2)


def brute_vote(X, labels, Q, K):
    """Each query's (name, votes), best first. `Counter` leaves a tie to the nearer face."""
    X, labels = X[labels >= 0], labels[labels >= 0]
    nearest = cdist(Q, X).argsort(axis=1, kind="stable")[:, :K]
    return [Counter(labels[row].tolist()).most_common() for row in nearest]


def listed(answer):
    groups = answer.names.groupby("face")
    return [list(zip(rows["name"], rows["votes"], strict=True)) for _, rows in groups]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(3))
def test_the_papers_system_is_a_brute_force_vote_over_the_solvers_labels(seed):
    X, given, _, Q, answers, _ = people(seed, apart=0.6)
    labels = np.asarray(sparse.csr_array(ulr(X, given)).todense()).argmax(axis=1)
    expected = brute_vote(X, labels, Q, 40)
    annotator = Annotator.paper(index="exact").fit(X, given)
    assert annotator.faces_["name"].tolist() == labels.tolist() != given.tolist()
    assert listed(annotator.annotate(Q, top=8)) == expected
    hits = [
        np.mean([a in dict(votes[:T]) for a, votes in zip(answers, expected, strict=True)])
        for T in range(1, 11)
    ]
    assert annotator.hit_rate(Q, answers).tolist() == hits


def test_lsh_nearly_agrees_with_exact_search():
    first = [Annotator.paper(index=i, K=10).fit(X, GIVEN).predict(Q) for i in ("lsh", "exact")]
    assert np.mean(first[0] == first[1]) > 0.95


def test_a_face_in_no_bucket_gets_the_names_of_its_true_neighbours():
    far = 1e3 * np.random.default_rng(1).standard_normal((20, X.shape[1]))
    annotator = Annotator.paper(refine=None, K=len(X) - 5).fit(X, GIVEN)
    assert listed(annotator.annotate(far, top=8)) == brute_vote(X, GIVEN, far, len(X) - 5)


@pytest.mark.parametrize("refine", ["ours", "ulr", None])
def test_nobody_listed_gets_no_name_even_where_names_are_still_wrong(refine):
    annotator = Annotator(refine=refine, K=15).fit(X, GIVEN)
    assert np.mean(annotator.predict(STRANGERS) == -1) >= 0.95
    assert annotator.score(Q, ANSWERS) >= 0.9
    assert (annotator.set_params(reject=False).predict(STRANGERS) >= 0).all()


def test_a_person_with_one_face_is_not_outvoted_by_distant_faces():
    X, _, truth, Q, answers, _ = people(0, apart=3)
    kept = (truth > 0) | (np.arange(len(X)) == 0)
    annotator = Annotator(refine=None).fit(X[kept], truth[kept])
    assert (annotator.ranks(Q, answers)[answers == 0] > 1).all()
    first = annotator.annotate(Q).names.query("rank == 1")
    assert first["name"].tolist() == annotator.predict(Q).tolist() == answers.tolist()
    assert (first["votes"][answers == 0] == 1).all()


def test_two_people_with_one_face_each_do_not_name_every_other_stranger():
    X, _, truth, Q, answers, strangers = people(0, apart=3, d=128)
    annotator = Annotator(refine=None).fit(X[[0, 25]], truth[[0, 25]])
    assert annotator.score(Q[answers < 2], answers[answers < 2]) == 1
    assert np.mean(annotator.predict(strangers) == -1) > 0.9


def test_one_person_under_two_names_does_not_get_everyone_rejected():
    names = np.where((TRUTH == 0) & (np.arange(len(X)) % 2 == 0), 8, TRUTH)
    annotator = Annotator(refine=None).fit(X, names)
    assert annotator.score(Q[ANSWERS > 0], ANSWERS[ANSWERS > 0]) >= 0.95


def test_the_hit_rate_ranks_names_even_for_rejected_faces():
    annotator = Annotator().fit(X, GIVEN)
    assert annotator.score(3 * Q, ANSWERS) == 0
    assert annotator.hit_rate(3 * Q, ANSWERS)[1] > 0.9


def test_the_answer_lists_the_faces_that_voted():
    names = np.array(list("ABCDEFGH"))
    annotator = Annotator(refine=lambda X, y: np.where(TRUTH == 7, -1, TRUTH), K=4)
    answer = annotator.fit(X, names[GIVEN]).annotate(Q[:3])
    nearest = cdist(Q[:3], X[TRUTH < 7]).argsort(axis=1)[:, :4].ravel()
    assert answer.retrieved["match"].tolist() == nearest.tolist()
    assert answer.retrieved["given_name"].tolist() == names[GIVEN[nearest]].tolist()
    assert answer.retrieved["name"].tolist() == names[TRUTH[nearest]].tolist()
    distances = np.linalg.norm(X[nearest] - Q[:3].repeat(4, axis=0), axis=1)
    np.testing.assert_allclose(answer.retrieved["distance"], distances)
    assert (annotator.faces_["name"][TRUTH == 7] == "").all()
    assert answer._repr_html_().count("was <s>") == (GIVEN != TRUTH)[nearest].sum() > 0


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_matrix])
def test_scores_vote_with_their_whole_rows(form):
    F = np.random.default_rng(0).random((len(X), 8))
    annotator = Annotator(refine=lambda X, y: form(F), vote="scores", K=6, reject=False)
    names = annotator.fit(X, GIVEN).annotate(Q, top=8).names
    totals = F[cdist(Q, X).argsort(axis=1)[:, :6]].sum(axis=1)
    np.testing.assert_allclose(names.pivot(index="face", columns="name", values="votes"), totals)
    places = (-totals).argsort(axis=1).argsort(axis=1)[np.arange(len(Q)), ANSWERS] + 1
    assert annotator.ranks(Q, ANSWERS).tolist() == places.tolist()


def test_a_k_past_the_database_uses_all_of_it():
    annotator = Annotator(refine=None, K=10**9, reject=False).fit(X, GIVEN)
    assert annotator.annotate(Q[:1], top=10**9).names["votes"].sum() == len(X)


def test_it_is_a_scikit_learn_estimator():
    refiner = LabelRefiner(plain=True)
    search = GridSearchCV(Annotator(refine=refiner, reject=False), {"K": [1, 200]}, cv=2)
    assert search.fit(X, TRUTH).best_params_ == {"K": 1}
    assert not hasattr(refiner, "scores_")
    annotator = clone(Annotator.paper(K=3)).fit(X, GIVEN)
    assert (
        pickle.loads(pickle.dumps(annotator)).predict(Q).tolist() == annotator.predict(Q).tolist()
    )


@pytest.mark.parametrize("gap", [None, np.nan, "", pd.NA])
def test_faces_without_a_name_are_neither_a_person_nor_a_miss(gap):
    names = [gap if row % 2 else f"P{name}" for row, name in enumerate(TRUTH)]
    annotator = Annotator().fit(X.tolist(), names)
    assert len(annotator.classes_) == 8
    assert annotator.score(pd.DataFrame(X), names) > 0.98


def test_a_name_outside_the_database_is_a_miss():
    annotator = Annotator().fit(X, GIVEN)
    assert annotator.hit_rate(Q, ANSWERS + 100).max() == annotator.score(STRANGERS, [9] * 200) == 0


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: Annotator().fit(X, GIVEN).annotate(Q[:, :5]), "5 features .* has 24"),
        (lambda: Annotator().fit(X, GIVEN).annotate("new.jpg"), "fitted on embeddings"),
        (lambda: Annotator().fit(X, GIVEN).hit_rate(Q), "names are missing"),
        (lambda: Annotator().fit(X), "need their names"),
        (lambda: Annotator().fit(X, GIVEN[1:]), "one name for each of the 200"),
        (lambda: Annotator().fit(X, ["Ann"] * len(X)), "a single name, Ann"),
        (lambda: Annotator(refine=lambda X, y: y[1:]).fit(X, GIVEN), r"the shape \(199,\)"),
        (lambda: Annotator(refine=lambda X, y: X).fit(X, GIVEN), r"the shape \(200, 24\)"),
        (lambda: Annotator(refine=lambda X, y: y + 1).fit(X, GIVEN), "the name 8"),
        (lambda: Annotator(refine=lambda X, y: None).fit(X, GIVEN), "NoneType"),
        (lambda: Annotator(refine=lambda X, y: y * 0 - 1).fit(X, GIVEN), "no face with a name"),
        (lambda: Annotator(refine="best").fit(X, GIVEN), "`refine` must be"),
        (lambda: Annotator(index="tree").fit(X, GIVEN), "`index` must be"),
        (lambda: Annotator(K=0).fit(X, GIVEN), "`K` must be"),
    ],
)
def test_bad_input_names_its_cause(call, cause):
    with pytest.raises(InputError, match=cause):
        call()
