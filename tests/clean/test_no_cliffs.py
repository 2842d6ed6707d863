"""One odd row, folder or photo leaves the other answers alone, and quality falls gradually."""

import numpy as np
import pytest

from facelib.clean.labels import clean_labels, decide_names, survey_faces
from tests.clean.made_up import CENTRES, blend, crawl, faces_of, found, noisy

seeds = pytest.mark.parametrize("seed", range(2))


@seeds
@pytest.mark.parametrize("offset", [0, 5])
@pytest.mark.parametrize("value", [-999, 0, 1e30])
def test_one_odd_row_changes_no_other_answer(seed, offset, value):
    X, y, truth = noisy(0.9, seed)
    X = np.vstack([X + offset, np.full(128, value)])
    assert (clean_labels(X, np.append(y, 0)).labels[:-1] == truth).all()


@seeds
def test_one_photo_less_turns_no_sure_answer_into_another(seed):
    X, y, _ = noisy(1.7, seed)
    before = clean_labels(X, y)
    for face in np.argsort(before.confidence)[:5]:
        rest = np.arange(len(y)) != face
        after = clean_labels(X[rest], y[rest])
        sure = np.minimum(before.confidence[rest], after.confidence) >= 0.9
        assert (before.labels[rest] == after.labels)[sure].all() and sure.mean() > 0.95


@seeds
def test_the_lengths_of_the_rows_do_not_matter(seed):
    X, y, truth = noisy(0.9, seed)
    lengths = np.exp(3 * np.random.default_rng(seed).normal(size=(1000, 1)))
    assert (clean_labels((X + 1) * lengths, y).labels == truth).all()


def test_a_huge_clean_folder_changes_no_other_answer():
    X, y, truth = noisy(1.0)
    huge = np.full(10_000, 20)
    cleaned = clean_labels(np.vstack([X, faces_of(huge, noise=1)]), np.append(y, huge))
    assert (cleaned.labels == np.append(truth, huge)).all()


@seeds
@pytest.mark.parametrize(("dimensions", "noise"), [(2, 0.5), (7, 0.5), (7, 1), (7, 2), (128, 6)])
def test_right_labels_on_weak_features_stay_right(seed, dimensions, noise):
    X, y, _ = noisy(noise, seed, dimensions, swapped=0, strangers=0)
    cleaned = clean_labels(X, y)
    assert np.mean(cleaned.labels == y) >= 0.97
    assert np.mean(cleaned.duplicate_group >= 0) < 0.1


@pytest.mark.parametrize(("names", "each"), [(2, 5), (3, 10), (20, 5)])
@pytest.mark.parametrize("noise", [3.5, 6, 50])
def test_small_folders_keep_their_names_on_features_that_show_next_to_nothing(names, each, noise):
    y = np.repeat(np.arange(names), each)
    for seed in range(10):
        assert np.mean(clean_labels(faces_of(y, seed, noise), y).labels == y) >= 0.97


def test_quality_falls_gradually_with_the_features_and_never_below_the_given_names():
    right = []
    for noise in np.arange(1.5, 3.05, 0.1):
        X, y, truth = noisy(noise)
        right += [np.mean(clean_labels(X, y).labels == truth)]
    assert right[0] > 0.98
    assert np.abs(np.diff(right)).max() < 0.15
    assert min(right) >= np.mean(y == truth) - 0.01


def test_weak_features_still_mend_the_plainly_wrong_names():
    X, y, truth = noisy(2.1, strangers=0)
    cleaned = clean_labels(X, y)
    assert found(cleaned) == {("weak_features", -1, -1)}
    assert np.sum(cleaned.labels != truth) < 0.7 * np.sum(y != truth)


def test_a_group_passes_through_doubt_on_its_way_into_a_name():
    X, y, _ = crawl()
    named = []
    for share in np.arange(0, 0.8, 0.025):
        look = blend(0, 900, share, 6)
        cleaned = clean_labels(np.vstack([X, look]), np.append(y, [0] * 6))
        named += [np.where(cleaned.labels == 0, cleaned.confidence, 1 - cleaned.confidence)[-6:]]
    assert named[0].max() < 0.1 and named[-1].min() > 0.9
    assert np.abs(np.diff(named, axis=0)).max() < 0.6


def test_of_two_relatives_side_by_side_one_is_doubtful():
    X, y, _ = crawl()
    X, y = np.vstack([X, blend(0, 900, 0.9, 6)]), np.append(y, [0] * 6)
    cleaned = clean_labels(X, y, np.arange(176) % 170)
    assert (np.minimum(cleaned.confidence[:6], cleaned.confidence[170:]) < 0.9).all()
    assert (cleaned.confidence[6:120] > 0.9).all()
    assert found(cleaned) == {("look_alikes", 0, -1)}


def test_faces_that_the_model_cannot_read_do_not_take_a_name():
    X, y, truth = crawl((100, 0, 30))
    scores = np.where(np.arange(200) < 170, 0.93, 0.78)
    cleaned = decide_names(survey_faces(X, y, detector_scores=scores))
    assert (cleaned.labels == truth).all()
    assert ((cleaned.confidence < 0.9) == (scores < 0.8)).all()
    assert found(cleaned) == {("unreadable", 0, -1)}


@pytest.mark.parametrize("names", [1, 3])
def test_nobody_in_a_crowd_is_named(names):
    owners = np.repeat(np.arange(names), 12)
    X, y = faces_of([*owners, *range(500, 750)]), np.append(owners, [0] * 250)
    X[len(owners) :] += 0.8 * CENTRES[999]  # Tiny faces resemble each other.
    cleaned = clean_labels(X, y, np.arange(len(y)).clip(max=len(owners)))
    assert cleaned.labels.tolist() == [*owners, *[-1] * 250]
    assert cleaned.scale.same_mean == pytest.approx(1 / (1 + 0.75**2), abs=0.05)


def test_a_folder_that_was_copied_into_another_is_reported():
    X, y, truth = crawl((0, 0, 10))
    cleaned = clean_labels(np.vstack([X, X[12:24]]), np.append(y, [0] * 12))
    assert (cleaned.labels == np.append(truth, [1] * 12)).all()
    assert found(cleaned) == {("shared_photos", 0, 1)}


@pytest.mark.parametrize("collages", [0, 60])
def test_the_weaker_of_two_sisters_is_doubtful_however_common_collages_are(collages):
    X, y, _ = crawl((0, 0, 100))
    X, y = np.vstack([X, blend(0, 900, 0.9, 5)]), np.append(y, [0] * 5)
    photos = np.append(np.arange(270), np.arange(5))
    photos[12 : 12 + collages] = 1000 + np.arange(collages) // 2
    cleaned = clean_labels(X, y, photos)
    assert ((cleaned.confidence[:5] < 0.9) != (cleaned.confidence[270:] < 0.9)).all()


def test_collages_under_every_name_are_no_finding():
    X, y, _ = crawl()
    assert not found(clean_labels(X, y, np.append(np.arange(120) // 2, np.arange(120, 170))))


def test_only_the_faces_of_a_collage_are_told_that_another_fits():
    X, y, _ = crawl()
    rows = np.append(np.arange(170), [0, 1, 2, 3, 4, 4])
    cleaned = clean_labels(X[rows], y[rows], np.append(np.arange(170), [900] * 4 + [901] * 2))
    told = np.flatnonzero(["Another face" in reason for reason in cleaned.reason])
    assert len(told) == 3 and set(told) < {170, 171, 172, 173}
    assert (np.delete(cleaned.confidence, told) > 0.9).all()


def test_blurred_strangers_behind_the_owner_are_no_finding():
    X, y, _ = crawl((100, 0, 8))
    scores = np.where(np.arange(178) < 170, 0.93, 0.78)
    assert not found(decide_names(survey_faces(X, y, np.arange(178) % 170, detector_scores=scores)))


def test_two_people_is_reported_only_if_the_second_lacks_the_name():
    X, y, _ = crawl()
    reported = set()
    for share in np.arange(0.2, 0.45, 0.04):
        cleaned = clean_labels(np.vstack([X, blend(0, 900, share, 9)]), np.append(y, [0] * 9))
        reported.add(
            (("two_people", 0, -1) in found(cleaned), np.mean(cleaned.labels[170:] == 0) > 0.5)
        )
    assert reported == {(True, False), (False, True)}
