from dataclasses import replace

import numpy as np
import pytest

from experiments.subject import people, real_pages, table_2
from experiments.subject.methods import EXTENDED
from experiments.subject.published import AVERAGE, GROUPS, TABLE_2, group_of
from experiments.subject.simulate import simulate_long_page, simulate_pages
from facelib.biography.labels import OTHER, SUBJECT
from facelib.biography.model import SHIPPED, load_model
from facelib.biography.network import Histograms

NAMES = np.arange(400).repeat(8)
RNG = np.random.default_rng(0)
X = RNG.normal(size=(400, 128))[NAMES] + 0.8 * RNG.normal(size=(len(NAMES), 128))
X /= np.linalg.norm(X, axis=1, keepdims=True)
HISTOGRAMS = Histograms.of((X[::2] * X[1::2]).sum(axis=1), (X[8:] * X[:-8]).sum(axis=1))


@pytest.fixture(scope="module")
def pages():
    return simulate_pages(NAMES, scale=0.5)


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


def test_the_joint_model_gains_from_likeness_on_long_pages(pages):
    table = table_2.accuracies(pages[::3], {"made-up": X}, {"made-up": HISTOGRAMS}, runs=1)["8+"]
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
