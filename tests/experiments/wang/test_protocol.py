from collections import Counter
from unittest.mock import Mock

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist

from experiments.wang import claims
from experiments.wang.database import simulate
from experiments.wang.gains import gains
from experiments.wang.protocol import compare, cross_validate, hits, retrieve
from experiments.wang.published import PAPER


@pytest.fixture(scope="module")
def database(people):
    return simulate(*people, n_names=6, swapped=0.5, strangers=0.1)


def test_hits_match_counting_by_hand(database):
    found = hits(database, database.given, retrieve(database, 7))
    nearest = cdist(database.queries, database.X).argsort(axis=1)[:, :7]
    for row, faces, answer in zip(found, nearest, database.answers, strict=True):
        ranked = [name for name, _ in Counter(database.given[faces]).most_common()]
        assert row.tolist() == [answer in ranked[:t] for t in range(1, 11)]


def test_tuning_on_one_half_cannot_flatter_the_other():
    coins = np.random.default_rng(0).random((200, 200, 1)) < 0.5
    tested = [rates[0] for _, rates in cross_validate(dict(enumerate(coins)), 50, seed=0)]
    assert coins.mean(axis=1).max() > 0.58
    assert np.mean(tested) == pytest.approx(0.5, abs=0.03)


def test_every_method_beats_the_given_labels_on_separate_people(database):
    results = compare(database, [3], alpha=[0.3], beta=[0.1, 100], repeats=4, seed=0)
    rate = results[results["T"] == 1].groupby("method")["hit rate"].mean()
    assert rate.drop("ORI").min() > rate["ORI"] + 0.15
    assert set(results.loc[results["method"] == "ULR", "setting"]) == {"alpha 0.3, beta 0.1"}


def test_gains_stop_when_the_given_labels_rule(database):
    free, held = gains(database, [3], [{"alpha": 0.3}, {"alpha": 1e4, "beta": 1e3}])["gain"]
    assert free > 0.15 and held == 0


def verdicts(claim, table):
    results = pd.concat([table.assign(features="gist", repeat=i) for i in range(2)])
    nb = Mock()
    claim(nb, results.rename(columns={"paper": "hit rate"}), "data", [])
    return [bool(call.kwargs["holds"]) for call in nb.claim.call_args_list]


def test_the_papers_own_table_passes_its_claims_and_a_swapped_one_fails():
    table = PAPER[PAPER["K"] == 40].pivot(index="T", columns="method", values="paper")
    table = table.interpolate().stack().reset_index(name="paper")
    assert all(verdicts(claims.claim_hit_rates, table))
    swapped = table.replace({"method": {"ULR": "ORI", "ORI": "ULR"}})
    assert verdicts(claims.claim_hit_rates, swapped) == [False] * 5 + [True]
