import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from experiments.noise import simulate_crawl
from facelib.errors import InputError

PEOPLE = np.repeat([f"p{i}" for i in range(400)], [20] * 5 + [6] * 45 + [1] * 350)
LISTED = np.arange(100)


@settings(max_examples=25)
@given(st.floats(0, 1), st.floats(0, 0.75), st.integers(0, 99))
def test_the_shares_are_as_asked_and_the_truth_is_kept(swapped, strangers, seed):
    crawl = simulate_crawl(PEOPLE, LISTED, swapped=swapped, strangers=strangers, seed=seed)
    known = crawl.truth != ""
    assert len(set(crawl.rows)) == len(crawl.rows)
    assert (crawl.truth[known] == PEOPLE[crawl.rows[known]]).all()
    assert sorted(crawl.rows[known]) == list(LISTED)
    assert np.mean(crawl.given[known] != crawl.truth[known]) == pytest.approx(swapped, abs=0.006)
    assert np.mean(~known) == pytest.approx(strangers, abs=0.006)


def test_companions_recur_under_one_name_and_the_rest_appear_once():
    crawl = simulate_crawl(PEOPLE, LISTED, strangers=0.5, companions=0.5)
    strangers = pd.Series(crawl.given, PEOPLE[crawl.rows])[crawl.truth == ""].groupby(level=0)
    assert (strangers.nunique() == 1).all()
    assert (strangers.size() == 1).sum() == 50


def test_too_few_unlisted_people_is_an_error():
    with pytest.raises(InputError, match="unlisted people"):
        simulate_crawl(PEOPLE, LISTED, strangers=0.95)
