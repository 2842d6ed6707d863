from collections import Counter
from dataclasses import replace
from unittest.mock import Mock

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist

from experiments.wang import claims, tables
from experiments.wang.database import Database, simulate
from experiments.wang.gains import gains, on_grid, surface
from experiments.wang.methods import EXTENSION, standard_methods
from experiments.wang.protocol import compare, cross_validate, effect, hits, over_draws, ranks
from experiments.wang.published import PAPER
from facelib.errors import InputError

ON_ORI = [
    "ULR beats ORI at T = 1",
    "ULR gains about 17 points on ORI at T = 1",
    "ULR beats ORI at every T",
    "ULR's gain is largest at small T",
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
    for rank, faces, answer in zip(ranks(database, labels, 7), order, names, strict=False):
        voters = [name for name in labels[faces] if name >= 0][:7]
        elected = [name for name, _ in Counter(voters).most_common()]
        assert rank == (elected.index(answer) + 1 if answer in elected else 11)


def test_tuning_on_one_half_cannot_flatter_the_other():
    coins = np.random.default_rng(0).integers(1, 3, (200, 200))
    splits = cross_validate(dict(enumerate(coins)), 50, seed=0)
    tested = [np.mean(coins[best, test] == 1) for best, test in splits]
    assert (coins == 1).mean(axis=1).max() > 0.58
    assert np.mean(tested) == pytest.approx(0.5, abs=0.03)


def test_every_method_beats_the_given_labels_on_separate_people(database):
    results = compare(database, [3], standard_methods([0.3], [0.1, 100]), repeats=4)
    rate = tables.gains(results, ["K"]).set_index("method")["hit rate"]
    assert list(rate.index) == ["ORI", "CL", "MKM", "ULR", EXTENSION, "Oracle"]
    assert rate.drop("ORI").min() > rate["ORI"] + 0.15
    assert set(results.loc[results["method"] == "ULR", "setting"]) == {"alpha 0.3, beta 0.1"}


def test_gains_stop_when_the_given_labels_rule(database):
    settings = [{"alpha": 0.3, "beta": 0.1}, {"alpha": 1e4, "beta": 1e3}]
    table = gains(database, [3], settings)
    assert table["room"][0] >= table["gain"][0] > 0.15 and table["gain"][1] == 0
    cells = surface(on_grid(database, [3], settings).assign(features="", draw=0))
    np.testing.assert_allclose(cells[["gain", "room"]], table[["gain", "room"]])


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
    row = tables.by_method(results, ["features"], "my photos").loc["my photos", "my model"]
    usual = compare(database, [3], standard_methods([0.3], [0.1], baselines=False))
    assert hits(results, "ULR").equals(hits(usual, "ULR"))
    assert row["mine"] == row["Oracle"] != row["ORI"]
    ori, ulr, oracle = (hits(results, name).mean() for name in ("ORI", "ULR", "Oracle"))
    assert row[tables.SHARE] == pytest.approx((ulr - ori) / (oracle - ori), abs=0.005)
    table = tables.by_length(results, ["features"], "my photos")["T = 1"]
    assert table["my photos", "my model", "mine"] == row["mine"]
    assert table["the paper's crawl", "the paper's GIST", "ULR"] == "0.715"


def test_without_the_truth_there_is_no_oracle(database):
    own = Database.of(database.X, database.given, database.queries, database.answers)
    results = compare(own, [3], standard_methods([0.3], [0.1], baselines=False))
    assert list(tables.gains(results, ["K"])["method"]) == ["ORI", "ULR", EXTENSION]
    assert "Oracle" not in tables.by_method(results, ["K"], "mine")


@pytest.mark.parametrize("wrong", [lambda y: y[1:], lambda y: y + 1, lambda y: y / 7, str])
def test_a_method_that_returns_no_labels_is_named(database, wrong):
    with pytest.raises(InputError, match="mine must return"):
        compare(database, [3], {"mine": lambda X, y: wrong(y)})


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"given": ["a", None, "b"]}, "given must hold a name"),
        ({"given": ["a", np.nan, "b"]}, "given must hold a name"),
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


@pytest.mark.parametrize(("swapped", "blur"), [(0.0, 0), (0.15, 0), (0.6, 0), (0.6, 2)])
def test_through_the_protocol_the_oracle_never_fails_and_ori_never_passes(people, swapped, blur):
    corpus, X = people
    X = X + blur * np.random.default_rng(0).normal(size=X.shape)

    def verdicts(labels):
        def trial(_, seed):
            whole = simulate(corpus, X, n_names=6, swapped=swapped, strangers=0.1, seed=seed)
            return pd.concat(
                compare(
                    db, [3, 9], {"ULR": lambda X, y, db=db: getattr(db, labels)}, repeats=2
                ).assign(share=share, alpha=0.3, beta=0.1, **{"names per face": 1})
                for share, db in {0.5: whole.top(0.5), 1: whole}.items()
            )

        rows = over_draws(trial, ["any"], 0, 3)
        found = [
            *claims.hit_rate(rows.query("K == 3 and share == 1")),
            *claims.retrieved_faces(rows.query("share == 1")),
            *claims.database_size(rows.query("K == 3")),
            *claims.sensitivity(rows.query("K == 3 and share == 1")),
        ]
        words = {claim.text: claim.verdict.word for claim in found}
        return [words[text] for text in ON_ORI]

    oracle, ori = verdicts("truth"), verdicts("given")
    assert "not reproduced" not in oracle and "reproduced" not in ori
    if (swapped, blur) == (0.6, 0):
        assert oracle[:2] == ["reproduced"] * 2 and ori[:2] == ["not reproduced"] * 2


def test_the_papers_own_table_passes_its_claims_with_its_own_features():
    table = PAPER.query("K == 40").pivot(index="T", columns="method", values="paper").interpolate()
    luck = np.random.default_rng(0).random(4000)
    queries = pd.DataFrame({"query": range(4000), "person": np.arange(4000) % 80})
    rank = {name: 1 + (luck[:, None] > rates.to_numpy()).sum(1) for name, rates in table.items()}
    paper = pd.concat(queries.assign(method=m, rank=r) for m, r in (rank | {"Oracle": 1}).items())
    swapped = paper.replace({"method": {"ULR": "ORI", "ORI": "ULR"}})
    results = pd.concat([swapped.assign(features="gist"), paper.assign(features="gist-plain")])
    nb = Mock()
    claims.report(nb, results, claims.hit_rate, data="data", see=[])
    words = [call.kwargs["holds"].word for call in nb.claim.call_args_list]
    assert words == ["reproduced"] * 5 + ["not comparable"] * 2
    assert nb.table.call_args.args[1]["gist"].iloc[:4].str.startswith("not reproduced").all()
