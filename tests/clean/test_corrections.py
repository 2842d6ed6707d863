"""Corrections are local: they move the faces that are like them, and no sure face besides."""

import numpy as np
import pytest

from facelib.clean.labels import clean_labels, decide_names, survey_faces
from tests.clean.made_up import blend, crawl, found, mask, noisy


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


def corrected(X, y, rows, name, **flags):
    fixed = mask(len(y), rows)
    masks = {key: fixed for key, on in flags.items() if on}
    return decide_names(survey_faces(X, y), np.where(fixed, name, y), fixed, **masks)


@pytest.mark.parametrize("name", [-1, 1, 20])
def test_most_of_an_owner_can_be_taken_away_and_the_rest_keeps_the_name(name):
    X, y, truth = crawl((100, 0, 6))
    expected = [name] * 8 + [*truth[8:]]
    assert corrected(X, y, slice(8), name).labels.tolist() == expected
    y[:8] = name
    assert clean_labels(X, y, fixed=mask(len(y), slice(8))).labels.tolist() == expected


def test_rejecting_a_look_alike_takes_the_others_of_them_out_of_the_name():
    X, y, truth = crawl((0, 0, 30))
    X, y = np.vstack([X, blend(0, 900, 0.7, 8)]), np.append(y, [0] * 8)
    assert set(clean_labels(X, y).labels[-8:]) == {0}
    cleaned = corrected(X, y, slice(-3, None), -1)
    assert cleaned.labels.tolist() == [*truth, *[-1] * 8]
    assert "corrected" in cleaned.reason[-8]


def test_a_name_is_handed_over_only_when_the_user_says_whose_it_is():
    X, y, truth = crawl((100, 0, 9))
    cleaned = corrected(X, y, [-1], 0, owns=True)
    assert cleaned.labels.tolist() == [*[-1] * 12, *truth[12:170], *[0] * 9]
    assert not found(cleaned)
    assert (corrected(X, y, [0], 0, owns=True).labels == truth).all()


@pytest.mark.parametrize(
    ("rows", "name", "reported"),
    [([-1], 0, True), ([0, 1, 2], -1, True), ([0], -1, False), ([-1], 20, False), ([0], 0, False)],
)
def test_an_old_correction_that_now_does_less_is_reported(rows, name, reported):
    X, y, _ = crawl((100, 0, 5))
    expected = {("narrowed_correction", 0, -1)} if reported else set()
    assert found(corrected(X, y, rows, name, inherited=True)) == expected
    assert not found(corrected(X, y, rows, name))


@pytest.mark.parametrize("new", ["0", "someone", ""])
def test_a_merged_name_is_gone_and_nothing_else_moves(new):
    X, y, _ = crawl((0, 10, 8), (0, 3, 1), (4, 10, 1))
    survey = survey_faces(X, y.astype(str))
    before, after = decide_names(survey), decide_names(survey, merges={"10": new})
    assert (after.labels[before.labels != "10"] == before.labels[before.labels != "10"]).all()
    assert set(after.labels[before.labels == "10"]) == {new or "0"}
    assert "10" not in {*after.runner_up, *after.findings["name"], *after.findings["other_name"]}
    assert "corrected" not in after.status
    assert (after.confidence[-2] > 0.99) == (new != "someone")


def test_right_corrections_spoil_no_sure_face():
    X, y, truth = noisy(1.5)
    survey, rng = survey_faces(X, y), np.random.default_rng(0)
    before = decide_names(survey)
    sure = (before.labels == truth) & (before.confidence >= 0.9)
    for count in (1, 1, 3, 10, 30, 100, 500):
        for offered in (np.arange(1000), np.flatnonzero(~sure)):
            after = decide_names(survey, truth, mask(1000, rng.choice(offered, count)))
            assert (after.labels == truth)[sure].all()
            assert (after.person == before.person).all()


def test_a_group_follows_only_a_typical_face():
    X, y, truth = crawl((100, 0, 8))
    X, y = np.vstack([X, blend(100, 900, 0.7, 1)]), np.append(y, 0)
    person = clean_labels(X, y).person
    assert person[-1] == person[-2]
    assert corrected(X, y, [-1], 0).labels.tolist() == [*truth, 0]
