"""What the paper leaves open: sigma, how rows vote, how ties fall, and near-copies as queries."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
from scipy import sparse

from experiments.gaussian import gaussian_faces
from experiments.wang.database import Database
from experiments.wang.grid import graphs
from experiments.wang.methods import ten_sweeps
from experiments.wang.protocol import effect, hits, outcomes, ranks
from facelib.refine.labels import label_matrix
from facelib.search.vote import best_names

ROWS = ("best name", "summed")
TIES = ("nearer face", "name order")
CHOICES = ["sigma", "rows", "ties", "copies"]
CONTROL = "gain with no wrong label"
_COPY_NOISE = 0.1
_FEWEST = 10


def with_costars(database: Database, seed: int) -> Database:
    """File all of a person's swapped faces under one other name, as a co-star's would be."""
    ring = np.random.default_rng(seed).permutation(len(database.names))
    costar = np.roll(ring, 1)[np.argsort(ring)]
    swapped = (database.truth >= 0) & (database.given != database.truth)
    given = np.where(swapped, costar[database.truth], database.given)
    return replace(database, given=given).numbered()


def gaussian_crawl(
    n_names: int, per_name: int, scale: float, noise: float, seed: int
) -> tuple[Database, np.ndarray]:
    """Simulated faces, and a mask of the half of the queries that are near-copies of them."""
    faces = gaussian_faces(n_names, per_name + 3, scale=scale, noise=noise, seed=seed)
    count, rng = 3 * n_names, np.random.default_rng(seed)
    # The faces come in random order: the first are held out, and the next are copied.
    queries = faces.X[: 2 * count].copy()
    queries[count:] += _COPY_NOISE * rng.standard_normal(queries[count:].shape)
    X, given, truth = faces.X[count:], faces.given[count:], faces.truth[count:]
    database = Database.of(X, given, queries, faces.truth[: 2 * count], truth)
    return database, np.arange(2 * count) >= count


def ranks_under(database: Database, scores: sparse.csr_array, K: int, ties: str) -> np.ndarray:
    """`ranks` when the rows of `scores` are summed, with ties settled one of the two ways."""
    if ties == "name order":
        scores = scores @ sparse.diags_array(1 - 1e-9 * np.arange(scores.shape[1]))
    return ranks(database, scores, [K], summed=True)[K]


def every_reading(
    database: Database, copied: np.ndarray, K: int, sigmas: Sequence[float]
) -> pd.DataFrame:
    """Rank every query under each reading, with the given labels and with none of them wrong."""
    m, frames, each_graph = database.Y.shape[1], [], list(graphs(database.X, sigmas))
    for labels, Y in {"noisy": database.Y, "true": label_matrix(database.truth, m)}.items():
        given = {ties: ranks_under(database, Y, K, ties) for ties in TIES}
        for sigma, W in each_graph:
            F = ten_sweeps(W, Y)
            ballots = dict(zip(ROWS, (label_matrix(best_names(F), m), F), strict=True))
            for rows, ties in product(ROWS, TIES):
                found = {"ORI": given[ties], "ULR": ranks_under(database, ballots[rows], K, ties)}
                reading = {"sigma": sigma, "rows": rows, "ties": ties, "labels": labels}
                for method, rank in found.items():
                    frames.append(outcomes(database, rank, method=method, copy=copied, **reading))
    return pd.concat(frames, ignore_index=True)


def summarise(results: pd.DataFrame, copies: Sequence[float]) -> pd.DataFrame:
    """A row for each reading and each share of near-copies, which the queries are weighted to.

    A share is left out if it would rest on a mere handful of queries.
    """
    table = []
    for reading, part in results.groupby(CHOICES[:3], sort=False):
        noisy, true = (part[part["labels"] == labels] for labels in ("noisy", "true"))
        copy = noisy.loc[noisy["method"] == "ORI", "copy"].to_numpy()
        for share in copies:
            if (share > 0 and copy.sum() < _FEWEST) or (share < 1 and (~copy).sum() < _FEWEST):
                continue
            weight = np.where(copy, share, 1 - share) / np.where(copy, copy.mean(), 1 - copy.mean())
            gain, control = (
                effect(weight * (hits(rows, "ULR") - hits(rows, "ORI"))) for rows in (noisy, true)
            )
            table.append(
                dict(zip(CHOICES, (*reading, share), strict=True))
                | {"ORI": (weight * hits(noisy, "ORI")).mean(), "gain": gain.mean}
                | {"low": gain.low, "high": gain.high, CONTROL: control.mean}
            )
    return pd.DataFrame(table)
