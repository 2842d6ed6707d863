"""The cleaner on made-up people, whose truth is known by construction, and on real faces."""

import doctest
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from experiments.cleaning.scores import score
from experiments.features import named_faces
from experiments.noise import simulate_crawl
from facelib import clean_labels
from facelib.clean import labels
from facelib.clean.labels import decide_names, survey_faces
from facelib.clean.naming import name_faces
from facelib.errors import InputError
from tests.clean.made_up import blend, crawl, faces_of, found, noisy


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


def test_portraits_count_more_than_photos_with_others():
    X, y, truth = crawl((100, 0, 12), *((700 + k, 0, 1) for k in range(12)))
    photos = np.append(np.arange(182), np.arange(170, 182))
    assert (clean_labels(X, y, photos).labels == truth).all()


def test_a_burst_of_photos_under_another_name_finds_its_person():
    X, y, truth = crawl((1, 1, 20), (0, 0, 20))
    burst = faces_of([0], 3, 0.5) + 0.55 * np.random.default_rng(4).normal(size=(12, 128))
    cleaned = clean_labels(np.vstack([X, burst]), np.append(y, [1] * 12))
    assert cleaned.labels.tolist() == [*truth, *[0] * 12]


def test_two_listed_relatives_keep_their_own_names():
    X, y, truth = crawl()
    X, y = np.vstack([X, blend(0, 900, 0.7, 12)]), np.append(y, [10] * 12)
    cleaned = clean_labels(X, y)
    assert cleaned.labels.tolist() == [*truth, *[10] * 12]
    assert cleaned.person[0] != cleaned.person[-1] and not found(cleaned)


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
    assert cleaned.confidence[-3] < 0.9  # One photo cannot show whose name it is.


def test_faces_without_a_name_get_one_only_if_they_show_a_listed_person():
    X, y, truth = crawl((2, -1, 3), (100, -1, 6), (200, -1, 1))
    assert (clean_labels(X, y).labels == truth).all()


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


@pytest.mark.parametrize("n", [1, 2, 3, 5, 12, 24])
@pytest.mark.parametrize("noise", [0, 0.3, 5])
@pytest.mark.parametrize("dimensions", [2, 128])
@pytest.mark.filterwarnings("error")
def test_any_small_crawl_gets_a_consistent_answer(n, noise, dimensions):
    rng = np.random.default_rng([n, int(10 * noise), dimensions])
    people, photos = rng.integers(rng.integers(1, 7), size=(2, n))
    codes = np.where(rng.random(n) < rng.random(), rng.integers(6), people)
    y, fixed = np.array(["", "a", "b", "c", "d", "e"])[codes], rng.random(n) < rng.random()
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


def test_a_new_face_is_named_by_a_small_second_look():
    people = np.repeat([0, 100, 1, 2], [60, 3, 20, 20])
    X, y = faces_of(people), people % 100
    names, _ = name_faces(X, y, clean_labels(X, y).scale, faces_of([100, 0, 101], 9), 1)
    assert names[:, 0].tolist() == [0, 0, -1]


@pytest.mark.parametrize("gap", [None, np.nan, pd.NA, ""])
@pytest.mark.parametrize("kind", [list, pd.Series, pd.Categorical, lambda y: pd.array(y, "string")])
def test_a_gap_in_y_is_no_name(gap, kind):
    people = np.append(np.repeat([0, 1], 8), [0, 100])
    vectors = pd.Series(list(faces_of(people)))
    cleaned = clean_labels(vectors, kind(["ann"] * 8 + ["bob"] * 8 + [gap] * 2))
    assert cleaned.labels.tolist() == ["ann"] * 8 + ["bob"] * 8 + ["ann", ""]


def test_each_face_has_its_person_runner_up_and_reason():
    X, y, _ = crawl((3, 4, 1), (100, 5, 5))
    cleaned = clean_labels(np.vstack([X, blend(7, 900, 0.3, 1)]), np.append(y, 7))
    people = np.append(np.repeat(np.arange(10), 12), [3, *[100] * 5])
    recurs = np.r_[:120, 170:176]
    assert (pd.factorize(cleaned.person[recurs])[0] == pd.factorize(people)[0]).all()
    assert set(cleaned.person[120:170]) == {-1}
    assert (cleaned.labels[-1], cleaned.runner_up[-1]) == (-1, 7)
    said = {0: "under its name", 120: "nobody else", 170: "another name", 171: "recurs"}
    assert all(words in cleaned.reason[face] for face, words in said.items())


def test_the_doubts_cover_the_errors_and_find_them():
    wrong, confidence = [], []
    for seed in range(10):
        X, y, truth = noisy(1.7, seed)
        cleaned = clean_labels(X, y)
        wrong += [cleaned.labels != truth]
        confidence += [cleaned.confidence]
    wrong, confidence = np.concatenate(wrong), np.concatenate(confidence)
    assert 20 < wrong.sum() < 200
    # Made-up people have no hard looks, so the cleaner doubts more than it needs to.
    assert 1 < np.sum(1 - confidence) / wrong.sum() < 2
    assert np.mean(confidence[wrong] < 0.9) > 0.6 > 0.04 > np.mean(confidence < 0.9)


def test_where_hard_views_are_rare_the_same_faces_are_doubted_but_less():
    survey = survey_faces(*noisy(1.7)[:2])
    rare, common = (decide_names(replace(survey, hard_share=s)) for s in (1e-9, 0.05))
    assert (rare.labels == common.labels).all()
    assert ((rare.confidence < 0.9) == (common.confidence < 0.9)).all()
    assert (rare.confidence >= common.confidence - 1e-12).all()
    assert 0 < np.sum(1 - rare.confidence) < 0.8 * np.sum(1 - common.confidence)


def test_a_second_look_has_the_name_unless_it_poses_with_the_owner_or_lives_elsewhere():
    X, y, _ = crawl()
    X = np.vstack([X, blend(0, 900, 0.5, 6)])
    here, apart = np.append(y, [0] * 6), np.arange(176)
    assert set(clean_labels(X, here).labels[170:]) == {0}
    assert set(clean_labels(X, here, apart % 170).labels[170:]) == {-1}
    assert set(clean_labels(X, np.append(y, np.arange(6))).labels[170:]) == {-1}


def test_a_face_is_kept_under_any_name_of_its_caption():
    pairs = np.random.default_rng(0).permuted(np.tile(np.arange(8), (40, 1)), axis=1)[:, :2]
    pairs.sort(axis=1)  # So the last name is never the first of a caption.
    people, photos = pairs.ravel(), np.repeat(np.arange(40), 2)
    captions = list(enumerate(pairs[photos, 1]))
    cleaned = decide_names(
        survey_faces(faces_of(people), pairs[photos, 0], photos, captions=captions)
    )
    assert (cleaned.labels == people).all()
    assert set(cleaned.status) == {"kept"}


def test_copies_known_by_their_pixels_count_once():
    X, y, truth = crawl((100, 0, 20))
    copies = np.repeat([-1, 7], [170, 20])
    cleaned = decide_names(survey_faces(X, y, copies=copies))
    assert (cleaned.labels == truth).all()
    assert (cleaned.duplicate_group == copies).all()


@pytest.mark.parametrize("unknown", ["", -1, None])
def test_an_unknown_photo_is_shared_with_no_face(unknown):
    X, y, _ = noisy(1.0)
    groups = [
        unknown if face % 2 else f"{face}.jpg" if unknown == "" else face for face in range(1000)
    ]
    assert (clean_labels(X, y, groups).confidence == clean_labels(X, y).confidence).all()


@pytest.mark.parametrize(("names", "each"), [(2, 20), (6, 20), (12, 10), (60, 10)])
def test_one_named_face_per_person_names_the_rest(names, each):
    people = np.repeat(np.arange(names), each)
    cleaned = clean_labels(faces_of(people), np.where(np.arange(len(people)) % each, -1, people))
    assert (cleaned.labels == people).all()
    assert "weak_features" not in set(cleaned.findings["kind"])


@pytest.mark.parametrize("names", [2, 6, 12])
@pytest.mark.parametrize(("length", "dtype"), [(1, np.float32), (0.07, np.float64)])
def test_an_offset_changes_no_answer(names, length, dtype):
    people = np.append(np.repeat(np.arange(names), 15), np.arange(500, 510))
    y = np.append(np.roll(people[:-10], 2), np.arange(10) % names)
    cleaned = clean_labels((length * faces_of(people) + 1000).astype(dtype), y)
    assert (cleaned.labels == np.where(people < 500, people, -1)).all()
    assert set(cleaned.duplicate_group) == {-1}


def test_a_person_with_more_photos_under_another_name_takes_only_her_own():
    X, y, truth = crawl((10, 10, 3), (10, 11, 13), (11, 11, 7))
    cleaned = clean_labels(X, y)
    assert (cleaned.labels == truth).all()
    assert found(cleaned) == {("outnumbered", 11, 10)}


@pytest.mark.parametrize("noise", [2.1, 2.7])
def test_on_weak_features_too_a_stranger_is_nobody_listed(noise):
    people = np.repeat(np.arange(10), 30)
    X = faces_of(people, noise=noise)
    cleaned = clean_labels(X, people)
    assert not cleaned.scale.tells_people_apart
    queries = np.append(people[::3], np.arange(500, 600))
    names = name_faces(X, cleaned.labels, cleaned.scale, faces_of(queries, 9, noise), 1)[0][:, 0]
    assert np.mean(names[100:] >= 0) <= 0.05 and np.mean(names[:100] == queries[:100]) >= 0.7
