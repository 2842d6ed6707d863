"""The protocol of Section 5.2: search, vote, and cross-validation over halves of the queries.

Results are data frames with a row for each tested query. Its ``rank`` is the place of the true name
in the vote, so the query is a hit at T if the rank is at most T.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from experiments.verdicts import Interval, interval
from experiments.wang.database import Database
from experiments.wang.methods import Method
from facelib.annotation.refiners import Refined, refiner
from facelib.errors import InputError
from facelib.refine.labels import label_matrix
from facelib.search.features import as_count
from facelib.search.neighbors import nearest
from facelib.search.vote import best_names, vote
from facelib.workers import busy

TOP = 10


def ranks(
    database: Database, refined: Any, K: Sequence[int], *, summed: bool = False, method: str = "it"
) -> dict[int, np.ndarray]:
    """For each K, the place from 1 of each query's true name; `TOP` + 1 if it is any later.

    `refined` is a word for `Annotator`, or what a method returned. With `summed`, a face votes with
    all its scores. An error names the `method`.

    These are `Annotator.ranks`, but all the settings in which every face votes share one search.
    """
    if hasattr(refined, "predict_proba"):
        return dict.fromkeys(K, _classified(database, refined))

    def refine(X: np.ndarray, y: np.ndarray) -> Any:
        return refined

    refine.__name__ = method
    if not isinstance(refined, Refined):
        refined = refiner(refined if isinstance(refined, str) else refine)(
            database.X, database.given
        )
    labels, most = best_names(refined.scores), max(as_count(k, "K") for k in K)
    voters = np.flatnonzero(labels >= 0)
    if not len(voters):
        raise InputError(f"{method} left no face with a name or a positive score")
    faces, most = refined.embed(database.X), min(most, len(voters))
    if faces is database.X and len(voters) == len(faces):
        retrieved = _retrieved(database, most)
    else:
        retrieved = voters[nearest(faces[voters], most, refined.embed(database.queries))[1]]
    ballots = refined.scores if summed else label_matrix(labels, refined.scores.shape[1])
    right = {k: vote(retrieved[:, :k], ballots, TOP)[0] == database.answers[:, None] for k in K}
    return {k: np.where(at.any(axis=1), at.argmax(axis=1), TOP) + 1 for k, at in right.items()}


@lru_cache(maxsize=1)
def _retrieved(database: Database, K: int) -> np.ndarray:
    return nearest(database.X, K, database.queries)[1]


def _classified(database: Database, classifier: Any) -> np.ndarray:
    """As in a vote, a name without any odds is never a hit."""
    odds = classifier.predict_proba(database.queries)
    right = (odds * (classifier.classes_ == database.answers[:, None])).sum(axis=1, keepdims=True)
    return np.where(right[:, 0] > 0, (odds >= right).sum(axis=1), TOP + 1).clip(max=TOP + 1)


def outcomes(database: Database, rank: np.ndarray, **columns: object) -> pd.DataFrame:
    """Every query's rank as rows of results."""
    queries = {"query": np.arange(len(rank)), "person": database.names[database.answers]}
    return pd.DataFrame(columns | queries | {"rank": rank})


def controls(database: Database) -> dict[str, np.ndarray]:
    """The labels of ORI, and those of the Oracle if the truth is known."""
    labels = {"ORI": database.given, "Oracle": database.truth}
    return {name: y for name, y in labels.items() if (y >= 0).any()}


def compare(
    database: Database,
    K: Sequence[int],
    methods: Mapping[str, Method],
    *,
    repeats: int = 10,
    seed: int = 0,
) -> pd.DataFrame:
    """Tune and test the methods, between ORI (the given labels) and the Oracle (the true ones).

    The columns are ``method``, ``K``, ``repeat``, ``setting``, ``query``, ``person`` and ``rank``.
    A database whose truth is unknown has no Oracle. `experiments.wang.methods` defines a method.
    """
    if repeats < 2:
        raise InputError(f"repeats must be at least 2 to give a deviation, not {repeats}")
    if taken := {"ORI", "Oracle"} & set(methods):
        raise InputError(f"methods needs another name for {taken.pop()}, which is always added")
    frames = []
    for name, method in {"ORI": database.given, **methods, **controls(database)}.items():
        found = method(database.X.copy(), database.given.copy()) if callable(method) else method
        if callable(method) and isinstance(found, str | tuple):
            raise InputError(f"{name} must return names or scores, not a {type(found).__name__}")
        grid = found if isinstance(found, Mapping) else {"": found}
        if not grid:
            raise InputError(f"{name} must return at least one setting")
        ranked = {str(key): ranks(database, one, K, method=name) for key, one in grid.items()}
        for k in K:
            at_k = {setting: by_k[k] for setting, by_k in ranked.items()}
            for repeat, (best, test) in enumerate(cross_validate(at_k, repeats, seed)):
                where = {"method": name, "K": k, "repeat": repeat, "setting": best}
                frames.append(outcomes(database, at_k[best], **where).iloc[test])
    return pd.concat(frames, ignore_index=True)


def cross_validate(
    ranked: Mapping[str, np.ndarray], repeats: int, seed: int
) -> Iterator[tuple[str, np.ndarray]]:
    """Choose a setting on a random half of the queries, and yield it with the other half.

    The best hit rate at T = 1 wins, then the best mean over T. One seed gives every method the
    same halves, so their differences are paired.
    """
    settings, stacked = list(ranked), np.stack(list(ranked.values()))
    rng = np.random.default_rng(seed)
    for _ in range(repeats):
        validation, test = np.array_split(rng.permutation(stacked.shape[1]), 2)
        seen = stacked[:, validation]
        yield settings[np.lexsort((seen.sum(axis=1), (seen > 1).sum(axis=1)))[0]], test


def over_draws(
    run: Callable[[str, int], pd.DataFrame], features: Iterable[str], seed: int, draws: int
) -> pd.DataFrame:
    """``run(features, seed)`` for each kind of features and draw of the crawl, joined."""
    if draws < 1:
        raise InputError(f"draws must be at least 1, not {draws}")
    frames = []
    for name, draw in product(features, range(draws)):
        with busy(f"{name}, draw {draw + 1} of {draws}"):
            frames.append(run(name, seed + draw).assign(features=name, draw=draw))
    return pd.concat(frames, ignore_index=True)


def fixed_draws(results: pd.DataFrame) -> pd.DataFrame:
    """Count the draws as further splits, so that intervals cover the choice of people alone."""
    repeat = results.groupby(["draw", "repeat"]).ngroup().to_numpy()
    return results.assign(repeat=repeat).drop(columns="draw").reset_index(drop=True)


def hits(results: pd.DataFrame, method: str, T: int = 1, **levels: object) -> pd.Series:
    """1 or 0 for each of the method's tests, indexed so that arithmetic pairs them."""
    rows = results[results["method"] == method]
    for column, level in levels.items():
        rows = rows[rows[column] == level]
    keys = rows.columns.intersection(["draw", "repeat", "query", "person"])
    return rows.set_index(list(keys))["rank"].le(T).astype(int)


def effect(differences: pd.Series) -> Interval:
    """The mean of paired `hits`, with an interval over people and over any draws of the crawl."""
    paired = differences.dropna()
    keys = paired.index.to_frame()
    drawn = ["person", "draw"] if "draw" in keys and keys["draw"].nunique() > 1 else ["person"]
    return interval(paired, *(keys[unit].factorize()[0] for unit in drawn))
