from dataclasses import replace

import numpy as np
import pytest

from experiments.face_sets import central_faces
from experiments.subject import people, real_pages, table_2
from experiments.subject.methods import (
    EXACT,
    EXTENDED,
    JOINT,
    PAPER_CUES,
    prior_model,
    visual_methods,
)
from experiments.subject.published import AVERAGE, GROUPS, TABLE_2, group_of
from experiments.subject.simulate import simulate_long_page, simulate_pages
from experiments.verification.training import PAPER_LBP
from facelib.biography.cues import ADDED, Words
from facelib.biography.inference import by_chunks
from facelib.biography.labels import OTHER, SUBJECT
from facelib.biography.model import SHIPPED, load_model
from facelib.biography.network import Histograms
from facelib.verify.descriptors import Recipe

NAMES = np.arange(400).repeat(8)
RNG = np.random.default_rng(0)
X = RNG.normal(size=(400, 128))[NAMES] + 0.8 * RNG.normal(size=(len(NAMES), 128))
X /= np.linalg.norm(X, axis=1, keepdims=True)
HISTOGRAMS = Histograms.of((X[::2] * X[1::2]).sum(axis=1), (X[8:] * X[:-8]).sum(axis=1))


@pytest.fixture(scope="module")
def pages():
    return simulate_pages(NAMES, scale=0.5)


@pytest.fixture(scope="module")
def trials(pages):
    return table_2.trials(pages[::3], {"made-up": X}, {"made-up": HISTOGRAMS}, runs=1)


def test_simulated_pages_have_the_paper_s_proportions_and_true_labels(pages):
    made = table_2.composition(pages)
    assert made["pages"].tolist() == (GROUPS["labelled"] // 2).tolist()
    assert made["subject share"].to_numpy() == pytest.approx(GROUPS["subject share"], abs=0.05)
    for page in pages:
        subject = page.labelled.labels == SUBJECT
        assert len(set(NAMES[page.rows[subject]])) <= 1
        assert not set(NAMES[page.rows[subject]]) & set(NAMES[page.rows[~subject]])
        assert len(set(page.rows)) == len(page.rows)


def test_weighting_groups_by_faces_gives_the_paper_s_averages():
    faces = GROUPS["biographies"].dropna() * [2, 3, 4, 6, 11]
    assert (TABLE_2[faces.index] @ faces / faces.sum() - TABLE_2[AVERAGE]).abs().max() < 1


def test_a_group_trains_on_70_percent_of_itself_and_on_its_neighbours():
    groups = np.array([group_of(n) for n in (1, 2, 3, 4, 7, 8)]).repeat(10)
    train, test = table_2.split(groups, "4", np.random.default_rng(0))
    assert sorted(groups[train]) == ["3"] * 10 + ["4"] * 7 + ["5-7"] * 10
    assert groups[test].tolist() == ["4"] * 3
    assert not set(train) & set(test)


def test_the_joint_model_gains_from_likeness_on_long_pages(trials):
    table = trials.accuracies()["8+"]
    assert table["made-up", EXTENDED, 0] > table["none", "Text only", 0] + 10


def test_a_page_of_300_faces_is_answered():
    page = simulate_long_page(NAMES, 300).seen_through(X)
    answer = load_model(SHIPPED["sface"]).answer(page.faces)
    assert (answer.is_subject == page.labels).mean() > 0.8


def test_pairs_and_pages_share_no_person(orl):
    for_pairs, for_pages = people.split_people(orl)
    assert len(set(for_pairs.names)) == 14
    assert set(for_pages.names) == set(orl.names) - set(for_pairs.names)


def test_a_held_out_person_s_labels_do_not_change_their_answers_and_misses_count(pages):
    some = list({p.labelled.person: p.seen_through(X) for p in pages[-6:]}.values())
    flipped = replace(some[0], labels=1 - some[0].labels, missed=(SUBJECT, OTHER))
    first, second = (
        real_pages.leave_one_person_out({"x": [held, *some[1:]]}, {"x": HISTOGRAMS}, excerpts=0)
        for held in (some[0], flipped)
    )
    first, second = (rows[rows.person == flipped.person] for rows in (first, second))
    assert first.right.tolist() == (~second[second.found].right).tolist()
    assert second[~second.found].right.tolist() == [False, True] * second.method.nunique()


def test_a_gain_is_the_difference_of_averages_with_a_bootstrap_s_width(trials):
    rows = ("made-up", JOINT), ("none", "Text only")
    gain, average = trials.gain(*rows), trials.accuracies()[AVERAGE]
    assert gain.mean == pytest.approx(average[*rows[0], 0] - average[*rows[1], 0])

    rng, ahead = np.random.default_rng(0), trials.right[rows[0]] - trials.right[rows[1]]
    resampled = np.zeros(2000)
    for group, share in trials.shares.items():
        own = np.flatnonzero(trials.pages["group"] == group)
        drawn = rng.choice(own, (2000, len(own)))
        faces = trials.pages["faces"].to_numpy()[drawn].sum(axis=1)
        resampled += 100 * share * ahead.to_numpy()[drawn].sum(axis=1) / faces
    assert gain.high - gain.low == pytest.approx(4 * resampled.std(), rel=0.2)


def test_the_paper_s_rows_hold_none_of_our_extensions(pages):
    assert set(TABLE_2.index.unique("features")) == {"none", *PAPER_LBP}
    assert PAPER_LBP["paper-aligned"].recipe == Recipe(mirror="right faces", soft=False)
    assert PAPER_LBP["paper-unaligned"].recipe == Recipe("box", mirror="none", soft=False)

    weak = X + np.random.default_rng(1).normal(0, 0.15, X.shape)
    weak /= np.linalg.norm(weak, axis=1, keepdims=True)
    histograms = Histograms.of((weak[::2] * weak[1::2]).sum(1), (weak[8:] * weak[:-8]).sum(1))
    seen = [page.seen_through(weak) for page in pages[::5]]
    methods = visual_methods(prior_model("paper-aligned", histograms, Words()), seen)
    (model,) = methods[EXACT].args
    assert model.damping == 0
    assert model.weights.keys() == PAPER_CUES.keys() - set(ADDED)
    np.testing.assert_array_equal(model.histograms.same, histograms.same)
    long = [page.faces for page in seen[-30:]]
    assert all((methods[JOINT](f) == by_chunks(model.network(f))).all() for f in long)
    assert any((methods[JOINT](f) != methods[EXACT](f)).any() for f in long)


@pytest.mark.parametrize("name", people.FEATURES[:-1])
def test_one_pass_describes_as_each_pipeline_does(orl, name):
    photos = orl.take(np.arange(4))
    alone = central_faces(photos, people.pipeline(name))
    np.testing.assert_allclose(people.described(photos, name).X, alone.X, atol=1e-6)
