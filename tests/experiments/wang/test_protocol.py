from collections import Counter
from dataclasses import replace
from unittest.mock import Mock

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.spatial.distance import cdist
from sklearn.neighbors import KNeighborsClassifier

from experiments.wang import claims, tables
from experiments.wang.database import Database, simulate
from experiments.wang.grid import blurred, on_grid, surface
from experiments.wang.methods import EXTENSION, OPTIMUM, standard_methods
from experiments.wang.protocol import (
    compare,
    cross_validate,
    effect,
    fixed_draws,
    hits,
    over_draws,
    ranks,
)
from experiments.wang.published import PAPER, published_K
from facelib import Annotator
from facelib.errors import InputError

ON_ORI = [
    "ULR gains about 17 points on ORI at T = 1",
    "ULR beats ORI at every T",
    "ULR beats ORI at every K",
    "ULR beats ORI at every database size",
    "ULR gains on ORI for every α and β",
]


@pytest.fixture(scope="module")
def database(people):
    return simulate(*people, n_names=6, swapped=0.5, strangers=0.1)


@pytest.mark.parametrize("kept", [1.0, 0.5, 0.02])
def test_ranks_match_counting_by_hand(kept):
    rng = np.random.default_rng(0)
    names = rng.integers(15, size=900)
    database = Database.of(rng.normal(size=(900, 4)), names, rng.normal(size=(40, 4)), names[:40])
    labels = np.where(rng.random(900) < kept, names, -1)
    order = cdist(database.queries, database.X).argsort(axis=1)
    for rank, faces, answer in zip(ranks(database, labels, [7])[7], order, names, strict=False):
        voters = [name for name in labels[faces] if name >= 0][:7]
        elected = [name for name, _ in Counter(voters).most_common()]
        assert rank == (elected.index(answer) + 1 if answer in elected else 11)


@pytest.mark.parametrize(("refine", "vote"), [("ours", "names"), ("ulr", "scores")])
def test_the_shared_search_ranks_as_the_annotator_does(database, refine, vote):
    hard = blurred(database, 15, seed=0)
    annotator = Annotator(refine=refine, vote=vote).fit(hard.X, hard.given)
    for K, rank in ranks(hard, refine, [1, 4, 999], summed=vote == "scores").items():
        its = annotator.set_params(K=K).ranks(hard.queries, hard.answers)
        assert rank.mean() > 1 and rank.tolist() == its.clip(max=11).tolist()


def test_a_classifier_is_ranked_as_the_same_vote_would_be(database):
    nearest = KNeighborsClassifier(1).fit(database.X, database.given)
    found = ranks(database, nearest, [9])[9]
    np.testing.assert_array_equal(found, ranks(database, database.given, [1])[1])
    assert set(found) == {1, 11}


def test_ulr_at_the_papers_parameters_is_the_annotators(database):
    (scores,) = standard_methods([0.3], [0.1])["ULR"](database.X, database.given).values()
    ours, its = (ranks(database, how, [3], summed=True)[3] for how in (scores, "ulr"))
    np.testing.assert_array_equal(ours, its)


def test_a_name_that_no_face_is_given_is_a_miss_and_shifts_no_other(database):
    part = database.take(database.given != 0)
    assert part.names[-1] == database.names[0]
    assert (part.names[part.answers] == database.names[database.answers]).all()
    rank = ranks(part, part.truth, [3])[3]
    assert (rank[database.answers == 0] == 11).all() and (rank[database.answers > 0] == 1).all()


def test_tuning_on_one_half_cannot_flatter_the_other():
    coins = np.random.default_rng(0).integers(1, 3, (200, 200))
    splits = cross_validate(dict(enumerate(coins)), 50, seed=0)
    tested = [np.mean(coins[best, test] == 1) for best, test in splits]
    assert (coins == 1).mean(axis=1).max() > 0.58
    assert np.mean(tested) == pytest.approx(0.5, abs=0.03)


def test_every_method_beats_the_given_labels_on_separate_people(database):
    results = compare(database, [3], standard_methods([0.3], [0.1, 100], solved=True), repeats=4)
    rate = tables.gains(results, ["K"]).set_index("method")["hit rate"]
    assert list(rate.index) == ["ORI", "CL", "MKM", "ULR", OPTIMUM, EXTENSION, "Oracle"]
    assert rate.drop("ORI").min() > rate["ORI"] + 0.15
    assert set(results.loc[results["method"] == "ULR", "setting"]) == {"alpha 0.3, beta 0.1"}


def test_the_grid_stops_early_everywhere_and_sets_the_optimum_beside_it(database):
    results = on_grid(database, [3], [0.3, 1e4], [0, 0.1, 1e3], solved=True)
    cells = surface(results.assign(features="", draw=0)).set_index(["method", "alpha", "beta"])
    gain = cells["gain"]
    assert min(gain["ULR", 0.3, 0.1], gain["ULR", 0.3, 0], gain[OPTIMUM, 0.3, 0.1]) > 0.15
    assert gain["ULR", 1e4, 1e3] == pytest.approx(0) and (OPTIMUM, 0.3, 0) not in gain
    assert cells["renamed"]["ULR", 1e4, 1e3] == 0 < cells["renamed"]["ULR", 0.3, 0.1]
    assert cells["names per face"]["ULR", 0.3, 0] > cells["names per face"]["ULR", 0.3, 0.1]


def test_own_embeddings_and_an_own_method_stand_beside_ulr(database):
    names = np.array([*database.names, "somebody else"])
    own = Database.of(
        database.X.tolist(),
        names[database.given].tolist(),
        database.queries,
        pd.Series(names[database.answers]),
        truth=names[database.truth],
    )

    def spoiler(X, y):
        X[:], y[:] = 0, 0
        return y

    def tuned(X, y):
        return {"as given": y, "true": database.truth}

    methods = {"spoiler": spoiler} | standard_methods([0.3], [0.1], baselines=False)
    results = compare(own, [3], methods | {"mine": tuned}).assign(features="my model")
    usual = compare(database, [3], standard_methods([0.3], [0.1], baselines=False))
    assert hits(results, "ULR").equals(hits(usual, "ULR"))
    ori, ulr, oracle = (hits(results, name).mean() for name in ("ORI", "ULR", "Oracle"))
    share = tables.gains(results, ["features"]).set_index("method")["share of the room"]
    assert share["mine"] == 1
    assert share["ULR"] == pytest.approx((ulr - ori) / (oracle - ori), abs=0.005)
    table = tables.beside_paper(results, ["method"], {3: 40}).set_index("method")
    ours, paper = table.loc["ULR"].iloc[:2]
    assert ours.startswith(f"{ulr:.3f}") and paper == "0.715"


def test_without_the_truth_there_is_no_oracle(database):
    own = Database.of(database.X, database.given, database.queries, database.answers)
    results = compare(own, [3], standard_methods([0.3], [0.1], baselines=False))
    assert list(tables.gains(results, ["K"])["method"]) == ["ORI", "ULR", EXTENSION]


@pytest.mark.parametrize("wrong", [lambda y: y[1:], lambda y: y + 1, lambda y: y / 7, str])
def test_a_method_that_returns_no_labels_is_named(database, wrong):
    with pytest.raises(InputError, match="mine must return"):
        compare(database, [3], {"mine": lambda X, y: wrong(y)})


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"given": ["a", None, "b"]}, "given must hold a name"),
        ({"given": ["a", np.nan, "b"]}, "given must hold a name"),
        ({"given": [0, -1, 1]}, "given must hold a name"),
        ({"given": list("aaa")}, "at least two names"),
        ({"queries": np.eye(2)}, "queries has 2 columns, but X has 3"),
        ({"answers": ["a"]}, "answers must hold a name"),
        ({"answers": ["a", "c"]}, "'c', which no face is given"),
        ({"truth": [0, 0, 1]}, "none of the given names"),
    ],
)
def test_bad_arrays_are_refused(change, message):
    good = {"X": np.eye(3), "given": list("aab"), "queries": np.eye(3)[:2], "answers": list("ab")}
    with pytest.raises(InputError, match=message):
        Database.of(**good | change)


def test_intervals_widen_when_crawls_differ(database):
    def trial(_, seed):
        given = database.truth if seed else database.given
        return compare(replace(database, given=given), [3], {})

    results = over_draws(trial, ["any"], 0, 2)
    first, both = (
        effect(hits(rows, "Oracle") - hits(rows, "ORI"))
        for rows in (results.query("draw == 0"), results)
    )
    assert first.low > 0 > both.low
    fixed = fixed_draws(results)
    over_people = effect(hits(fixed, "Oracle") - hits(fixed, "ORI"))
    assert over_people.mean == pytest.approx(both.mean) and over_people.low > 0


def test_the_ranking_weighs_crawls_equally_and_has_students_interval_over_people():
    rng = np.random.default_rng(0)

    def crawl(name, people, rates):
        person = [f"{name}{i}" for i in range(people)]
        about = {"features": "any", "crawl": name, "person": person}
        return pd.concat(
            pd.DataFrame(about | {"method": method, "rank": 1 + (rng.random(people) > rate)})
            for method, rate in rates.items()
        )

    small = crawl("a", 40, {"ORI": 0.2, "mine": 0.9, "Oracle": 1})
    large = crawl("b", 400, {"ORI": 0.6, "mine": 0.5})
    table = tables.ranking(pd.concat([small, large])).set_index("method")
    mine = [100.0 * (rows.query("method == 'mine'")["rank"] == 1) for rows in (small, large)]
    assert list(table.index) == ["mine", "ORI"]
    assert table["hit rate"]["mine"].startswith(f"{(mine[0].mean() + mine[1].mean()) / 2:.1f}")
    low, high = stats.ttest_1samp(mine[0], 0).confidence_interval()
    assert tables.ranking(small)["hit rate"][1].endswith(f"[{low:.1f},\xa0{high:.1f}]")


def test_our_k_is_set_beside_the_papers_in_proportion():
    assert [published_K(k, 20) for k in (3, 5, 10, 20, 99)] == [5, 10, 20, 40, 40]


@pytest.mark.parametrize(("swapped", "blur"), [(0.15, 2), (0.6, 0)])
def test_through_the_protocol_the_oracle_never_fails_and_ori_never_passes(people, swapped, blur):
    corpus, X = people
    X = X + blur * np.random.default_rng(0).normal(size=X.shape)

    def verdicts(labels):
        def trial(_, seed):
            whole = simulate(corpus, X, n_names=6, swapped=swapped, strangers=0.1, seed=seed)
            frames = []
            for share, db in {0.5: whole.top(0.5), 1: whole}.items():
                methods = dict.fromkeys(["CL", "MKM", "ULR"], getattr(db, labels))
                frames.append(compare(db, [3, 9], methods, repeats=2).assign(share=share))
            return pd.concat(frames)

        rows = over_draws(trial, ["any"], 0, 3).assign(alpha=0.3, beta=0.1, sigma=1, seconds=1)
        rows[["names per face", "largest name", "renamed"]] = 1
        found = [
            *claims.hit_rate(rows.query("K == 3 and share == 1")),
            *claims.retrieved_faces(rows.query("share == 1"), {3: 5, 9: 40}),
            *claims.database_size(rows.query("K == 3")),
            *claims.sensitivity(rows.query("K == 3 and share == 1")),
        ]
        words = {claim.text: claim.verdict.word for claim in found}
        return [words[text] for text in ON_ORI]

    oracle, ori = verdicts("truth"), verdicts("given")
    assert "not reproduced" not in oracle and "reproduced" not in ori
    if (swapped, blur) == (0.6, 0):
        assert (oracle[0], ori[0]) == ("reproduced", "not reproduced")


def table_1(**renamed):
    """Results with the paper's own hit rates."""
    table = PAPER.query("K == 40").pivot(index="T", columns="method", values="paper").interpolate()
    luck = np.random.default_rng(0).random(4000)
    queries = pd.DataFrame({"query": range(4000), "person": np.arange(4000) % 80})
    rank = {name: 1 + (luck[:, None] > rates.to_numpy()).sum(1) for name, rates in table.items()}
    rank |= {"Oracle": 1} | {name: rank[source] for name, source in renamed.items()}
    return pd.concat(queries.assign(method=name, rank=one) for name, one in rank.items())


def test_the_papers_own_table_passes_its_claims_and_only_a_difference_gets_a_cause():
    def reported(results):
        nb = Mock()
        claims.report(nb, claims.hit_rate(results, "the cause"), data="data", see=[])
        return [(call.kwargs["holds"].word, call.kwargs["why"]) for call in nb.claim.call_args_list]

    assert reported(table_1()) == [("reproduced", "")] * 5
    word, why = reported(table_1(ULR="MKM"))[0]
    assert word == "not reproduced" and why.startswith("the cause")


def test_an_inconclusive_claim_gets_a_cause_and_not_the_test_again():
    nb = Mock()
    claims.report(nb, claims.hit_rate(table_1(ULR="ORI"), "the cause"), data="data", see=[])
    every_T = nb.claim.call_args_list[1].kwargs
    assert (every_T["holds"].word, every_T["why"]) == ("inconclusive", "the cause")


@pytest.mark.parametrize(("renamed", "cause"), [(0.0, "In 1 of the cells"), (0.3, claims.UNKNOWN)])
def test_the_weights_are_blamed_only_where_they_keep_every_label(renamed, cause):
    cell = {"draw": 0, "alpha": 0.6, "beta": 0.7, "sigma": 1, "renamed": renamed}
    rows = table_1(ULR="ORI").assign(**cell, **{"names per face": 1, "largest name": 0.1})
    assert next(claims.sensitivity(rows)).cause.startswith(cause)


def test_the_vote_is_blamed_only_if_one_voter_gains_more():
    gain, none = table_1(), table_1(ULR="ORI")
    blamed = claims.outvoted(pd.concat([gain.assign(K=1), none.assign(K=20)]))
    assert "A vote of 20 faces" in blamed and "At K = 1 ULR gains +1" in blamed
    for one, many in (none, gain), (gain, gain):
        assert claims.outvoted(pd.concat([one.assign(K=1), many.assign(K=20)])) == claims.UNKNOWN
