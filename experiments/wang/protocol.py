"""The protocol of Section 5.2: search, vote, and cross-validation over halves of the queries.

Results are data frames with a row for each tested query. Its ``rank`` is the place of the true name
in the vote, so the query is a hit at T if the rank is at most T.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from experiments.verdicts import Interval, interval
from experiments.wang.database import Database
from experiments.wang.methods import Method
from facelib.errors import InputError
from facelib.refine.labels import label_matrix
from facelib.search.vote import vote

TOP = 10


def true_rank(elected: np.ndarray, answers: np.ndarray) -> np.ndarray:
    """The place, from 1, of each answer among its query's `TOP` names; `TOP` + 1 for a miss."""
    found = elected == answers[:, None]
    return np.where(found.any(axis=1), found.argmax(axis=1) + 1, TOP + 1)


def ranks(database: Database, labels: np.ndarray, K: int) -> np.ndarray:
    """`true_rank` when each of the K nearest faces that have a name votes for it."""
    retrieved = database.retrieve(K, among=labels >= 0)
    elected, _ = vote(retrieved, label_matrix(labels, len(database.names)), TOP)
    return true_rank(elected, database.answers)


def outcomes(database: Database, rank: np.ndarray, **columns: object) -> pd.DataFrame:
    """Every query's rank as rows of results."""
    queries = {"query": np.arange(len(rank)), "person": database.names[database.answers]}
    return pd.DataFrame(columns | queries | {"rank": rank})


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
    grids = {"ORI": {"": database.given}}
    for name, method in methods.items():
        found = method(database.X.copy(), database.given.copy())
        grid = found if isinstance(found, Mapping) else {"": found}
        grids[name] = {str(key): _checked(labels, database, name) for key, labels in grid.items()}
    if (database.truth >= 0).any():
        grids["Oracle"] = {"": database.truth}

    frames = []
    for name, by_setting in grids.items():
        for k in K:
            ranked = {setting: ranks(database, labels, k) for setting, labels in by_setting.items()}
            for repeat, (best, test) in enumerate(cross_validate(ranked, repeats, seed)):
                where = {"method": name, "K": k, "repeat": repeat, "setting": best}
                frames.append(outcomes(database, ranked[best], **where).iloc[test])
    return pd.concat(frames, ignore_index=True)


def _checked(labels: ArrayLike, database: Database, method: str) -> np.ndarray:
    y, n, m = np.asarray(labels), len(database.X), len(database.names)
    if y.shape != (n,) or not np.isin(y, np.arange(-1, m)).all():
        raise InputError(f"{method} must return {n} whole numbers from -1 (no name) to {m - 1}")
    return y.astype(int)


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
    frames = [
        run(name, seed + draw).assign(features=name, draw=draw)
        for name in features
        for draw in range(draws)
    ]
    return pd.concat(frames, ignore_index=True)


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
