"""The protocol: peers are tuned case by case on validation crawls, then all are tested."""

from collections.abc import Callable, Iterable
from functools import partial

import numpy as np
import pandas as pd

from experiments.cleaning import cases
from experiments.cleaning.cases import Pool, Size, Trial, split_people
from experiments.cleaning.peers import peer_answers
from experiments.cleaning.scores import score
from experiments.cleaning.spoiled import blurred_cases, in_sunglasses
from experiments.datasets import PhotoSet, actors60, lfw
from experiments.features import named_faces
from facelib.clean.labels import clean_labels
from facelib.clean.naming import name_faces
from facelib.search.neighbors import nearest

OURS = "facelib"
VALIDATION, TEST = 0, 1
Makers = dict[str, Callable[[int], Trial]]
Trials = dict[tuple[str, int], Trial]


def simulated(
    photos: PhotoSet, features: str, half: int, size: Size, kinds: Iterable[str] = cases.CASES
) -> Makers:
    """For each case, what makes a crawl of that half of the people from a seed."""
    pool = split_people(named_faces(photos, features))[half]
    return {kind: partial(cases.CASES[kind], pool, size) for kind in kinds}


def blurred(half: int, names: int) -> Makers:
    faces = named_faces(lfw(), "sface")
    return blurred_cases(faces, split_people(faces)[half], Size(names // 2, 10, 12))


def web_photos(half: int) -> Makers:
    actors, others = (split_people(named_faces(s, "sface"))[half] for s in (actors60(), lfw()))
    return {
        "actors60, strangers recur": partial(cases.among_actors, actors),
        "actors60, strangers from LFW": partial(cases.actors_among_others, actors, others),
    }


def further(half: int, size: Size) -> Makers:
    """Cases for what LFW's larger folders lack: many different people, relatives and sunglasses."""
    faces = named_faces(lfw(), "sface")
    pool = split_people(faces)[half]
    dark = in_sunglasses(faces, pool)
    return {
        "small folders": partial(cases.small_folders, pool, size),
        "relatives": partial(cases.relatives, pool, size),
        "sunglasses": lambda seed: cases.ordinary(dark(seed), size, seed),
    }


def web_sunglasses(half: int) -> Makers:
    faces = named_faces(actors60(), "sface")
    dark = in_sunglasses(faces, split_people(faces)[half])
    return {"actors60, sunglasses": lambda seed: cases.among_actors(dark(seed), seed)}


def make_trials(makers: Makers, seeds: Iterable[int]) -> Trials:
    return {(case, seed): make(seed) for case, make in makers.items() for seed in seeds}


def validation_makers() -> dict[str, Makers]:
    """Every case on the validation people, at full size, by its features."""
    size = Size(70, 10, 40)
    sface = simulated(lfw(), "sface", VALIDATION, size) | further(VALIDATION, size)
    sface |= blurred(VALIDATION, size.names) | web_photos(VALIDATION) | web_sunglasses(VALIDATION)
    return {"sface": sface, "gist": simulated(lfw(), "gist", VALIDATION, size)}


def _peer_scores(trials: Trials) -> pd.DataFrame:
    return pd.DataFrame(
        {"case": case, "seed": seed, "method": method, "setting": setting}
        | score(labels, trial.truth)
        for (case, seed), trial in trials.items()
        for method, answers in peer_answers(trial).items()
        for setting, labels in answers.items()
    )


def tune_peers(validation: Trials) -> pd.DataFrame:
    """For each case and peer, the setting with the fewest errors; among equals, the middle one."""
    keys = ["case", "method"]
    errors = _peer_scores(validation).groupby([*keys, "setting"], sort=False)["errors"].sum()
    best = errors[errors == errors.groupby(keys).transform("min")].reset_index()
    middle = best.groupby(keys, sort=False)["setting"].agg(lambda tied: tied.iloc[len(tied) // 2])
    return middle.reset_index()


def our_scores(trials: Trials) -> pd.DataFrame:
    """The cleaner gets what the peers get: the features, the given names and the photos."""
    return pd.DataFrame(
        {"case": case, "seed": seed, "method": OURS}
        | score(clean_labels(trial.X, trial.given, trial.photos).labels, trial.truth)
        for (case, seed), trial in trials.items()
    )


def compare(test: Trials, settings: pd.DataFrame) -> pd.DataFrame:
    """One row for each case, seed and method."""
    return pd.concat([_peer_scores(test).merge(settings), our_scores(test)], ignore_index=True)


def naming(pool: Pool, size: Size, seeds: range) -> pd.DataFrame:
    """Clean an ordinary crawl, then name faces that were not in it."""
    rows = []
    for seed in seeds:
        trial, queries = cases.with_queries(pool, size, seed)
        cleaned = clean_labels(trial.X, trial.given)
        answers = {
            OURS: name_faces(trial.X, cleaned.labels, cleaned.scale, queries.X, 1)[0][:, 0],
            "nearest face": cleaned.labels[nearest(trial.X, 1, queries.X)[1][:, 0]],
        }
        listed = queries.people != ""
        rows += [
            {
                "seed": seed,
                "method": method,
                "photos of listed people": listed.sum(),
                "named right": np.mean(names[listed] == queries.people[listed]),
                "photos of strangers": np.sum(~listed),
                "strangers named": np.mean(names[~listed] != ""),
            }
            for method, names in answers.items()
        ]
    return pd.DataFrame(rows)
