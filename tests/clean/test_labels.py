"""The cleaner on made-up people, whose truth is known by construction, and on real faces."""

import doctest

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from experiments.cleaning.scores import score
from experiments.features import named_faces
from experiments.noise import simulate_crawl
from facelib import clean_labels
from facelib.clean import labels
from facelib.clean.naming import name_faces
from facelib.errors import InputError

CENTRES = np.random.default_rng(0).normal(size=(1000, 128))


def faces_of(people, seed=1, noise=0.75):
    rng = np.random.default_rng(seed)
    return CENTRES[people] + noise * rng.normal(size=(len(people), 128))


def crawl(*extra):
    """Names 0 to 9, each with 12 true faces and 5 one-offs; then (person, name, count)."""
    people = [*np.repeat(np.arange(10), 12), *range(500, 550)]
    names = [*np.repeat(np.arange(10), 12), *np.repeat(np.arange(10), 5)]
    for person, name, count in extra:
        people += [person] * count
        names += [name] * count
    people = np.array(people)
    return faces_of(people), np.array(names), np.where(people < 100, people, -1)


def found(cleaned):
    return set(cleaned.findings[["kind", "name", "other_name"]].itertuples(index=False, name=None))


def test_the_example_runs():
    assert doctest.testmod(labels) == (0, 5)


def test_swapped_faces_are_renamed_and_strangers_and_companions_rejected():
    X, y, truth = crawl((3, 4, 2), (100, 5, 5))
    cleaned = clean_labels(X, y)
    assert (cleaned.labels == truth).all()
    expected = np.select([truth == -1, truth == y], ["stranger", "kept"], "renamed")
    assert (cleaned.status == expected).all()
    assert not found(cleaned)


@pytest.mark.parametrize(
    "change",
    [
        lambda X: X * 1e-6,
        lambda X: X * 1e6 + 3e7,
        lambda X: X[:, :48].astype(np.float32),
        lambda X: X * np.linspace(1, 3, len(X))[:, None],
    ],
)
def test_the_scale_of_the_embedding_does_not_matter(change):
    X, y, truth = crawl((3, 4, 2))
    assert (clean_labels(change(X), y).labels == truth).all()


@pytest.mark.parametrize("noise", [0.01, 0.3, 0.5, 1.0])
def test_tight_and_loose_embeddings_work_alike(noise):
    _, y, truth = crawl((3, 4, 2))
    X = faces_of(np.where(truth < 0, 500 + np.arange(len(y)), truth), noise=noise)
    assert (clean_labels(X, y).labels == truth).all()


@pytest.mark.parametrize("jitter", [0, 0.15])
def test_copies_do_not_outvote_distinct_photos(jitter):
    X, y, truth = crawl()
    copies = np.repeat(np.arange(120, 170, 5), 30)
    shaken = X[copies] + jitter * np.random.default_rng(2).normal(size=(300, 128))
    cleaned = clean_labels(np.vstack([X, shaken]), np.append(y, y[copies]))
    assert (cleaned.labels == np.append(truth, truth[copies])).all()
    assert (cleaned.duplicate_group[170:] == cleaned.duplicate_group[copies]).all()
    assert set(cleaned.duplicate_group[:120]) == {-1}


def test_copies_are_seen_where_they_far_outnumber_the_true_photos():
    people = np.repeat(np.arange(10), 3)
    copies = faces_of(np.arange(500, 510)).repeat(40, axis=0)
    copies += 0.15 * np.random.default_rng(2).normal(size=copies.shape)
    y = np.append(people, np.repeat(np.arange(10), 40))
    cleaned = clean_labels(np.vstack([faces_of(people, 5), copies]), y)
    assert cleaned.labels.tolist() == [*people, *[-1] * 400]


def test_a_collage_is_one_photo_and_keeps_all_its_faces():
    X, y, truth = crawl((100, 0, 20), (1, 1, 6))
    photos = np.concatenate([np.arange(170), [900] * 20, [901] * 6])
    assert (clean_labels(X, y, photos).labels == truth).all()


def test_a_look_alike_beside_the_owner_is_doubted():
    X, y, _ = crawl()
    blend = np.linspace(0.35, 0.47, 120)[:, None]
    alike = blend * CENTRES[y[:120]] + np.sqrt(1 - blend**2) * CENTRES[600:720]
    alike += 0.75 * np.random.default_rng(4).normal(size=alike.shape)
    rows = np.arange(0, 120, 4)
    X, y = np.vstack([X, alike[rows]]), np.append(y, y[rows])
    apart = clean_labels(X, y).labels[170:]
    beside = clean_labels(X, y, np.append(np.arange(170), rows)).labels[170:]
    assert np.sum(beside >= 0) < np.sum(apart >= 0)


def test_an_owner_who_is_outnumbered_by_a_listed_person_keeps_the_name():
    X, y, truth = crawl((1, 0, 25))
    cleaned = clean_labels(X, y)
    assert (cleaned.labels == truth).all()
    assert found(cleaned) == {("outnumbered", 0, 1)}


def test_one_person_who_floods_every_folder_takes_no_other_name():
    X, y, truth = crawl(*[(0, name, 60) for name in range(10)])
    cleaned = clean_labels(X, y)
    assert (cleaned.labels == truth).all()
    assert found(cleaned) == {("outnumbered", name, 0) for name in range(1, 10)}


def test_two_level_people_under_one_name_are_reported_and_not_guessed():
    X, y, truth = crawl((100, 0, 12))
    cleaned = clean_labels(X, y)
    assert found(cleaned) == {("two_people", 0, -1)}
    assert set(cleaned.status[:12]) == set(cleaned.status[-12:]) == {"undecided"}
    assert (cleaned.labels[12:] == truth[12:]).all()


def test_one_person_under_two_names_is_reported_and_keeps_both():
    X, y, truth = crawl((0, 10, 8), (200, 10, 1))
    cleaned = clean_labels(X, y)
    assert found(cleaned) == {("same_person", 10, 0)}
    assert cleaned.labels.tolist() == [*truth[:170], *[10] * 8, -1]


def test_too_little_evidence_is_reported():
    X, y, _ = crawl((10, 10, 1), (200, 11, 1), (201, 11, 1))
    cleaned = clean_labels(X, y)
    assert found(cleaned) == {("too_little_evidence", 10, -1), ("too_little_evidence", 11, -1)}
    assert cleaned.status[-3:].tolist() == ["kept", "undecided", "undecided"]


def test_faces_without_a_name_get_one_only_if_they_show_a_listed_person():
    X, y, truth = crawl((2, -1, 3), (100, -1, 6), (200, -1, 1))
    assert (clean_labels(X, y).labels == truth).all()


@pytest.mark.parametrize(
    ("rows", "name", "first", "last"),
    [
        ([-1], 20, [0] * 12, [20] * 9),  # The companion is given a new name.
        ([-1], 0, [0] * 12, [0] * 9),  # The smaller group is another look.
        (range(-9, 0), 0, [0] * 12, [0] * 9),  # Faces added to a name do not unseat its owner.
        ([0], -1, [-1] + [0] * 11, [-1] * 9),  # One face of the owner is rejected.
        ([0], 1, [1] + [0] * 11, [-1] * 9),
        ([0, 1, 2, 3], -1, [-1] * 4 + [0] * 8, [-1] * 9),
    ],
)
def test_fixed_faces_hold_and_inform_their_neighbours(rows, name, first, last):
    X, y, truth = crawl((100, 0, 9))
    fixed = np.zeros(len(y), bool)
    fixed[rows], y[rows] = True, name
    cleaned = clean_labels(X, y, fixed=fixed)
    assert cleaned.labels.tolist() == [*first, *truth[12:170], *last]
    assert (cleaned.confidence[rows] == 1).all()


@pytest.mark.parametrize("copies", [0, 20])
def test_features_that_say_little_reject_nobody(copies):
    people = np.repeat(np.arange(10), 30)
    rows = np.append(np.arange(300), np.repeat(np.arange(0, 300, 30), copies))
    X = faces_of(people, noise=2.7)[rows] + np.random.default_rng(3).normal(
        0, 0.4, (len(rows), 128)
    )
    cleaned = clean_labels(X, people[rows])
    assert (cleaned.labels == people[rows]).all()
    assert found(cleaned) == {("weak_features", -1, -1)}


@pytest.mark.parametrize(
    ("argument", "value"),
    [("X", np.full((4, 2), np.nan)), ("y", [0, 1]), ("groups", [0]), ("fixed", [0, 1, 2, 3])],
)
def test_bad_input_names_the_argument(argument, value):
    with pytest.raises(InputError, match=f"^{argument} "):
        clean_labels(**{"X": np.eye(4), "y": [0, 0, 1, 1], argument: value})


@settings(max_examples=80)
@given(st.data(), st.integers(1, 24), st.sampled_from([0, 0.3, 5]), st.sampled_from([2, 128]))
@pytest.mark.filterwarnings("error")
def test_any_small_crawl_gets_a_consistent_answer(data, n, noise, dimensions):
    people, photos = (data.draw(arrays(int, n, elements=st.integers(0, 5))) for _ in range(2))
    y = np.array(["", "a", "b", "c", "d", "e"])[
        np.where(data.draw(arrays(bool, n)), data.draw(st.integers(0, 5)), people)
    ]
    fixed = data.draw(arrays(bool, n))
    X = faces_of(people, noise=noise)[:, :dimensions]
    cleaned = clean_labels(X, y, photos, fixed)
    assert (cleaned.labels[fixed] == y[fixed]).all()
    assert set(cleaned.labels) <= {"", *y}
    assert ((cleaned.labels == "") == np.isin(cleaned.status, ["stranger", "undecided"])).all()
    assert ((cleaned.confidence >= 0) & (cleaned.confidence <= 1)).all()
    assert set(name_faces(X, cleaned.labels, cleaned.scale, X, 2)[0].ravel()) <= {"", *y}


def test_new_faces_are_named_or_turned_away():
    X, y, _ = crawl((100, 0, 5))
    cleaned = clean_labels(X, y)
    names, scores = name_faces(X, cleaned.labels, cleaned.scale, faces_of([3, 7, 100, 999], 9), 3)
    assert names[:, 0].tolist() == [3, 7, -1, -1]
    assert (names[:, 1:] >= 0).all() and (np.diff(scores) <= 0).all()


def test_real_faces(orl, sface):
    faces = named_faces(orl.take(np.arange(398) % 10 < 5), "sface")
    listed = np.flatnonzero(faces.names < "s09")
    noisy = simulate_crawl(faces.names, listed, swapped=0.1, strangers=0.4)
    cleaned = clean_labels(faces.X[noisy.rows], noisy.given)
    assert score(noisy.given, noisy.truth)["F1"] < 0.7
    assert score(cleaned.labels, noisy.truth)["F1"] == 1
