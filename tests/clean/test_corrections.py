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


def test_sure_strangers_do_not_follow_a_face_that_may_be_someone_else():
    X, y, _ = crawl((101, 0, 4), (100, 0, 4))
    rough = np.random.default_rng(0).uniform(size=(len(X), 1))
    X += rough * np.random.default_rng(1).normal(size=X.shape)
    X, y = np.vstack([X, blend(100, 101, 0.7, 1, seed=0)]), np.append(y, 0)
    person = clean_labels(X, y).person
    assert person[-1] == person[-2]
    assert corrected(X, y, [-1], 0).labels[-9:].tolist() == [-1] * 8 + [0]
    assert corrected(X, y, [-2], 0).labels[-5:-1].tolist() == [0] * 4


def test_a_correction_moves_nothing_outside_its_group():
    X, y, _ = noisy(1.7)
    survey = survey_faces(X, y)
    before = decide_names(survey)
    doubtful = np.flatnonzero(before.confidence < 0.9)
    assert len(doubtful) > 10
    for face in doubtful[:8]:
        for name in (y[face], -1):
            after = decide_names(survey, np.full(1000, name), mask(1000, [face]))
            outside = (
                survey.people[survey.views.of_face] != survey.people[survey.views.of_face[face]]
            )
            assert (after.labels == before.labels)[outside].all()
            assert after.confidence[outside] == pytest.approx(before.confidence[outside])


def test_confirming_a_persons_faces_makes_no_marginal_face_sure():
    X, y, _ = noisy(1.7)
    survey = survey_faces(X, y)
    before = decide_names(survey)
    marginal = (before.labels >= 0) & (before.confidence < 0.9)
    after = decide_names(survey, before.labels, (before.labels >= 0) & ~marginal)
    assert marginal.sum() > 5 and (after.confidence[marginal] < 0.9).all()


def test_copies_of_a_rejected_face_are_rejected():
    X, y, truth = crawl()
    X, y = np.vstack([X, X[0] + 0.05]), np.append(y, 0)
    cleaned = corrected(X, y, [0], -1)
    assert cleaned.labels.tolist() == [-1, *truth[1:], -1] and cleaned.confidence[-1] == 1


def test_a_face_never_gets_a_name_that_it_was_denied_but_may_get_another():
    X, y, _ = crawl((100, 0, 8))
    X, y = np.vstack([X, X[-1]]), np.append(y, 0).astype(str)
    survey, fixed = survey_faces(X, y), mask(len(y), slice(170, 175))
    not_names = [(177, "Zed"), (0, "Zed"), (12, "1"), (13, "nobody's name")]
    cleaned = decide_names(survey, np.where(fixed, "Zed", ""), fixed, not_names=not_names)
    assert cleaned.labels[170:].tolist() == ["Zed"] * 7 + ["", ""]
    assert cleaned.labels[[0, 12, 13]].tolist() == ["0", "", "1"]
    assert "Zed" not in cleaned.runner_up[177:] and "you said" in cleaned.reason[177]


@pytest.mark.parametrize("folder", [0, 5])
def test_a_name_merged_into_a_named_stranger_leaves_both_named(folder):
    X, y, _ = crawl((0, 0, 20), (100, folder, 7))
    survey, fixed = survey_faces(X, y.astype(str)), mask(len(y), [-1])
    said = np.where(fixed, "Zed", "")
    cleaned = decide_names(survey, said, fixed, coined=fixed, merges={"0": "Zed"})
    assert {*cleaned.labels[:12], *cleaned.labels[170:]} == {"Zed"}


def test_merges_rename_the_given_names_once_and_leave_corrections_alone():
    X, y, _ = crawl()
    survey, fixed = survey_faces(X, y.astype(str)), mask(len(y), [120])
    cleaned = decide_names(survey, np.where(fixed, "0", ""), fixed, merges={"0": "Di", "1": "0"})
    assert cleaned.labels[[0, 12, 120]].tolist() == ["Di", "0", "0"]


@pytest.mark.parametrize(("folders", "followers"), [([0] * 6, 6), ([0, 1, 2, 3, 4, 5], 1)])
def test_sure_strangers_follow_a_face_to_an_owner_only_from_her_folder(folders, followers):
    X, y, truth = crawl(*((100, folder, 1) for folder in folders))
    cleaned = corrected(X, y, [170], 0)
    assert cleaned.labels.tolist() == [*truth[:170], *[0] * followers, *[-1] * (6 - followers)]
