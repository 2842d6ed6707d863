"""Hit rates, and the paper's cross-validation over halves of the queries (Section 5.2)."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from experiments.wang.database import Database
from experiments.wang.methods import labelings
from facelib.errors import InputError
from facelib.refine.labels import label_matrix
from facelib.search.neighbors import nearest
from facelib.search.vote import vote

TOP = 10


def retrieve(database: Database, k: int) -> np.ndarray:
    """Each query's k nearest faces, by exact search."""
    return nearest(database.X, k, database.queries, method="exact")[1]


def hits(database: Database, labels: np.ndarray, retrieved: np.ndarray) -> np.ndarray:
    """(queries, TOP): whether the true name is among the first T. A face has one vote."""
    names = vote(retrieved, label_matrix(labels, len(database.names)), TOP)[0]
    return np.logical_or.accumulate(names == database.answers[:, None], axis=1)


def hit_rate(database: Database, labels: np.ndarray, retrieved: np.ndarray) -> float:
    """At T = 1."""
    return hits(database, labels, retrieved)[:, 0].mean()


def labels_right(database: Database, labels: np.ndarray) -> float:
    """The share of listed people's faces that bear their true name."""
    return (labels == database.truth)[database.truth >= 0].mean()


def compare(
    database: Database,
    K: Sequence[int],
    *,
    alpha: Sequence[float],
    beta: Sequence[float],
    repeats: int,
    seed: int,
) -> pd.DataFrame:
    """Tune and test every method: a row for each method, K, repeat and T."""
    if repeats < 2:
        raise InputError(f"repeats must be at least 2 to give a deviation, not {repeats}")
    everyone = retrieve(database, max(K))
    outcomes: dict[tuple[str, int], dict[str, np.ndarray]] = defaultdict(dict)
    for method, setting, labels in labelings(database, alpha, beta, seed):
        # A dropped face leaves the index, so that K faces still vote.
        kept = np.flatnonzero(labels >= 0)
        retrieved = everyone
        if 0 < len(kept) < len(database.X):
            labels = labels[kept]
            retrieved = nearest(database.X[kept], max(K), database.queries, method="exact")[1]
        for k in K:
            outcomes[method, k][setting] = hits(database, labels, retrieved[:, :k])
    return pd.DataFrame(
        {"method": method, "K": k, "repeat": repeat, "setting": setting, "T": t, "hit rate": rate}
        for (method, k), by_setting in outcomes.items()
        for repeat, (setting, rates) in enumerate(cross_validate(by_setting, repeats, seed))
        for t, rate in enumerate(rates, start=1)
    )


def cross_validate(
    outcomes: dict[str, np.ndarray], repeats: int, seed: int
) -> Iterator[tuple[str, np.ndarray]]:
    """Choose a setting on a random half of the queries; yield it with the other half's hit rates.

    The best hit rate at T = 1 wins, then the best mean over T. One seed gives every method the
    same halves, so their differences are paired.
    """
    settings, stacked = list(outcomes), np.stack(list(outcomes.values()))
    rng = np.random.default_rng(seed)
    for _ in range(repeats):
        validation, test = np.array_split(rng.permutation(stacked.shape[1]), 2)
        seen = stacked[:, validation].sum(axis=1)
        best = np.lexsort((-seen.sum(axis=1), -seen[:, 0]))[0]
        yield settings[best], stacked[best, test].mean(axis=0)
