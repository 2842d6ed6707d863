"""The protocol: peers are tuned case by case on validation crawls, then all are tested."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial

import numpy as np
import pandas as pd

from experiments.cleaning.cases import CASES, Pool, Size, Trial, with_queries
from experiments.cleaning.peers import PEERS
from experiments.cleaning.scores import score
from facelib.clean.labels import clean_labels
from facelib.clean.naming import name_faces

OURS = "facelib"
Trials = dict[tuple[str, int], Trial]

_PARTS = {
    "copies": "copies count once",
    "competition": "names compete for people",
    "membership": "faces are weighed again",
    "refinement": "ULR proposes people",
}


def make_trials(
    pool: Pool,
    size: Size,
    cases: Iterable[str],
    seeds: range,
    more: Mapping[str, Callable[[int], Trial]] | None = None,
) -> Trials:
    makers = {case: partial(CASES[case], pool, size) for case in cases} | dict(more or {})
    return {(case, seed): make(seed) for case, make in makers.items() for seed in seeds}


def _peer_scores(trials: Trials) -> pd.DataFrame:
    return pd.DataFrame(
        {"case": case, "seed": seed, "method": method, "setting": setting}
        | score(labels, trial.truth)
        for (case, seed), trial in trials.items()
        for method, peer in PEERS.items()
        for setting, labels in peer(trial).items()
    )


def tune_peers(validation: Trials) -> pd.DataFrame:
    """For each case and peer, the setting with the fewest errors; among equals, the middle one."""
    keys = ["case", "method"]
    errors = _peer_scores(validation).groupby([*keys, "setting"], sort=False)["errors"].sum()
    best = errors[errors == errors.groupby(keys).transform("min")].reset_index()
    middle = best.groupby(keys, sort=False)["setting"].agg(lambda tied: tied.iloc[len(tied) // 2])
    return middle.reset_index()


def our_scores(trials: Trials, without: str = "") -> pd.DataFrame:
    rows = []
    for (case, seed), trial in trials.items():
        photos = None if without == "photos" else trial.photos
        labels = clean_labels(trial.X, trial.given, photos).labels
        rows.append({"case": case, "seed": seed, "method": OURS} | score(labels, trial.truth))
    return pd.DataFrame(rows)


def compare(test: Trials, settings: pd.DataFrame) -> pd.DataFrame:
    """One row for each case, seed and method."""
    return pd.concat([_peer_scores(test).merge(settings), our_scores(test)], ignore_index=True)


def ablation(trials: Trials) -> pd.DataFrame:
    """Errors in each case, summed over seeds, with each part of the cleaner taken out."""
    parts = {"": "nothing", **_PARTS, "photos": "which faces share a photo"}
    errors = {
        title: our_scores(trials, part).groupby("case", sort=False)["errors"].sum()
        for part, title in parts.items()
    }
    table = pd.DataFrame(errors).T.rename_axis(index="taken out", columns=None)
    return table.assign(total=table.sum(axis=1))


def confidences(trials: Trials) -> pd.DataFrame:
    """Every decided face's confidence, and whether the answer was right."""
    parts = []
    for trial in trials.values():
        cleaned = clean_labels(trial.X, trial.given, trial.photos)
        faces = {"confidence": cleaned.confidence, "right": cleaned.labels == trial.truth}
        parts.append(pd.DataFrame(faces)[cleaned.status != "undecided"])
    return pd.concat(parts, ignore_index=True)


def naming(pool: Pool, size: Size, seeds: range) -> pd.DataFrame:
    """Clean an ordinary crawl, then name faces that were not in it."""
    rows = []
    for seed in seeds:
        trial, queries = with_queries(pool, size, seed)
        cleaned = clean_labels(trial.X, trial.given)
        names = name_faces(trial.X, cleaned.labels, cleaned.scale, queries.X, 1)[0][:, 0]
        listed = queries.people != ""
        rows.append(
            {
                "seed": seed,
                "photos of listed people": listed.sum(),
                "named right": np.mean(names[listed] == queries.people[listed]),
                "photos of strangers": np.sum(~listed),
                "strangers named": np.mean(names[~listed] != ""),
            }
        )
    return pd.DataFrame(rows)
