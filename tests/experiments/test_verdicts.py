import numpy as np
import pytest
from scipy import stats

from experiments.verdicts import Interval, Verdict, every, interval, judge, matches, some

YES, NO, OPEN, APART = "reproduced", "not reproduced", "inconclusive", "not comparable"
PARTLY = "partly reproduced"


def between(low, high):
    return Interval((low + high) / 2, low, high)


@pytest.mark.parametrize(
    ("low", "high", "room", "direction", "size"),
    [
        (5, 20, None, YES, YES),
        (20, 30, None, YES, YES),
        (1, 5, None, PARTLY, NO),
        (-1, 20, None, OPEN, OPEN),
        (-1, 5, None, NO, NO),
        (-5, -1, None, NO, NO),
        (-1, 5, 18, NO, NO),
        (1, 3, 4, PARTLY, APART),
        (-1, 1, 4, APART, APART),
        (-5, -1, 4, NO, APART),
    ],
)
def test_the_table_in_both_signs(low, high, room, direction, size):
    for ours, paper, left in (
        (between(low, high), 17, room),
        (between(-high, -low), -17, room and -room),
    ):
        assert judge(ours, paper, room=left).word == direction
        assert judge(ours, paper, room=left, size=True).word == size


def test_without_the_papers_figure_only_the_other_sign_refutes():
    found = [judge(between(*ends), None).word for ends in [(1, 2), (-1, 0.1), (-2, -1)]]
    assert found == [YES, OPEN, NO]


def test_the_oracle_never_fails_and_ori_never_passes():
    rng = np.random.default_rng(0)
    seen = set()
    for _ in range(200):
        n = rng.integers(4, 2000)
        people = rng.integers(40, size=n)
        ori, oracle = (rng.random((2, n)) < rng.random((2, 1))).astype(int)
        room, none = interval(oracle - ori, people), interval(ori - ori, people)
        for paper, size in [(0.167, True), (0.167, False), (None, False)]:
            seen.add(judge(room, paper, size=size, room=room.mean).word)
            assert judge(none, paper, size=size, room=room.mean).word not in (YES, PARTLY)
    assert seen == {YES, PARTLY, OPEN, APART}


def test_independent_values_get_students_interval():
    values = np.random.default_rng(0).normal(size=7)
    assert interval(values)[1:] == pytest.approx(stats.ttest_1samp(values, 0).confidence_interval())


def test_intervals_cover_the_draw_of_crawls_and_people():
    rng = np.random.default_rng(0)
    crawl, person, _ = np.indices((4, 30, 5)).reshape(3, -1)
    both, naive = [], []
    for _ in range(400):
        values = 0.3 * rng.normal(size=4)[crawl] + rng.normal(size=30)[person]
        values += rng.normal(size=len(values))
        for covered, found in (both, interval(values, crawl, person)), (naive, interval(values)):
            covered.append(found.low <= 0 <= found.high)
    assert 0.92 <= np.mean(both) <= 0.99
    assert np.mean(naive) < 0.6


def test_little_evidence_is_inconclusive():
    assert judge(interval(np.zeros(20, int)), 0.03).word == OPEN
    assert judge(interval(np.zeros(2000, int)), 0.03).word == NO
    assert judge(interval([0.2, 0.21], ["one crawl"] * 2), 0.03).word == OPEN


def test_levels_and_claims_of_several_parts():
    found = [matches(between(*ends), 88, 2) for ends in [(87, 89), (85, 89), (80, 85)]]
    assert [verdict.word for verdict in found] == [YES, OPEN, NO]
    assert [every(*found[:n]) for n in (1, 2, 3)] == found
    assert [some(*found[n:]) for n in (0, 1, 2)] == found
    assert isinstance(every(*found), Verdict)


def test_an_interval_formats_as_its_numbers_do():
    assert f"{Interval(0.1, -0.02, 0.22):+.0%}" == "+10% [-2%, +22%]"
