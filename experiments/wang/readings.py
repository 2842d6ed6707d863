"""What the paper leaves open: sigma, how rows vote, how ties fall, and near-copies as queries."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from experiments.gaussian import gaussian_faces
from experiments.wang.database import Database
from experiments.wang.methods import refine
from experiments.wang.protocol import TOP, effect, hits, outcomes, true_rank
from experiments.wang.published import GAIN, GAINS
from experiments.wang.tables import SHARE, share_of_room
from facelib.refine.graph import neighbor_graph
from facelib.refine.labels import label_matrix
from facelib.search.neighbors import nearest
from facelib.search.vote import best_names, tally, vote

ROWS = ("best name", "summed")
TIES = ("nearer face", "name order")
CHOICES = ["sigma", "rows", "ties", "copies"]
OURS = "sigma == 1 and rows == 'best name' and ties == 'nearer face'"
CONTROL = "gain with no wrong label"
_COPY_NOISE = 0.1


def with_costars(database: Database, seed: int) -> Database:
    """File all of a person's swapped faces under one other name, as a co-star's would be."""
    ring = np.random.default_rng(seed).permutation(len(database.names))
    costar = np.roll(ring, 1)[np.argsort(ring)]
    swapped = (database.truth >= 0) & (database.given != database.truth)
    return replace(database, given=np.where(swapped, costar[database.truth], database.given))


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


def elect(retrieved: np.ndarray, scores: Any, ties: str) -> tuple[np.ndarray, np.ndarray]:
    """`vote` for the `TOP` names, with ties settled one of the two ways."""
    if ties == "nearer face":
        return vote(retrieved, scores, TOP)
    votes = tally(retrieved, scores).toarray()
    names = np.argsort(-votes, axis=1, kind="stable")[:, :TOP]
    counts = np.take_along_axis(votes, names, axis=1)
    return np.where(counts > 0, names, -1), counts


def every_reading(
    database: Database, copied: np.ndarray, K: int, sigmas: Sequence[float]
) -> pd.DataFrame:
    """Rank every query under each reading, with the given labels and with none of them wrong.

    `sigmas` are multiples of `knn_graph`'s default.
    """
    m, retrieved = len(database.names), database.retrieve(K)
    distances, indices = nearest(database.X, 5)
    default = np.sqrt(np.mean(distances[distances > 0] ** 2))
    truth, frames = label_matrix(database.truth, m), []
    for sigma, (labels, Y) in product(sigmas, {"noisy": database.Y, "true": truth}.items()):
        F = refine(
            neighbor_graph(distances, indices, sigma * default), Y, alpha=0.3, beta=0.1
        ).scores
        for rows, ties in product(ROWS, TIES):
            refined = F if rows == "summed" else label_matrix(best_names(F), m)
            for method, scores in {"ORI": Y, "ULR": refined, "Oracle": truth}.items():
                rank = true_rank(elect(retrieved, scores, ties)[0], database.answers)
                reading = {"sigma": sigma, "rows": rows, "ties": ties, "labels": labels}
                frames.append(outcomes(database, rank, method=method, copy=copied, **reading))
    return pd.concat(frames, ignore_index=True)


def summarise(results: pd.DataFrame, copies: Sequence[float]) -> pd.DataFrame:
    """A row for each reading and each share of near-copies, which the queries are weighted to.

    ``T = 1`` to ``T = 10`` are ULR's gains, and ``off the curve`` is the largest distance of one
    from the paper's. Shares that need queries which the data lack are left out.
    """
    table = []
    for (sigma, rows, ties), part in results.groupby(CHOICES[:3], sort=False):
        noisy, true = (part[part["labels"] == labels] for labels in ("noisy", "true"))
        copy = noisy.loc[noisy["method"] == "ORI", "copy"].to_numpy()
        gains = {T: hits(noisy, "ULR", T) - hits(noisy, "ORI", T) for T in GAINS}
        control = hits(true, "ULR") - hits(true, "ORI")
        rates = {method: hits(noisy, method) for method in ("ORI", "ULR", "Oracle")}
        for share in copies:
            if (share > 0 and not copy.any()) or (share < 1 and copy.all()):
                continue
            weight = np.where(copy, share, 1 - share) / np.where(copy, copy.mean(), 1 - copy.mean())
            curve = {T: (weight * gain).mean() for T, gain in gains.items()}
            gain, free = effect(weight * gains[1]), effect(weight * control)
            mean = {method: (weight * rate).mean() for method, rate in rates.items()}
            table.append(
                dict(zip(CHOICES, (sigma, rows, ties, share), strict=True))
                | mean
                | {SHARE: share_of_room(gain.mean, mean["Oracle"] - mean["ORI"])}
                | {"gain": gain.mean, "low": gain.low, "high": gain.high}
                | {CONTROL: free.mean, "its low": free.low}
                | {"off the curve": max(abs(curve[T] - GAINS[T]) for T in GAINS)}
                | {f"T = {T}": value for T, value in curve.items()}
            )
    return pd.DataFrame(table)


def what_is_shown(setting: str, table: pd.DataFrame) -> str:
    """A paragraph on one setting: our reading, and the one with the largest gain."""
    best = table.loc[table["gain"].idxmax()]
    ours = table.query(OURS + " and copies == copies.min()")["gain"]
    usual = f"our reading gains {100 * ours.iloc[0]:+.1f} points, and " if len(ours) else ""
    return (
        f"**Shown on {setting}:** {usual}the largest gain is **{100 * best['gain']:+.1f} points** "
        f"[{100 * best['low']:+.1f}, {100 * best['high']:+.1f}], with {best['sigma']:g} of our σ, "
        f"rows voting as *{best['rows']}*, ties by {best['ties']} and {best['copies']:.0%} "
        f"near-copies. With no wrong label it gains {100 * best[CONTROL]:+.1f}, and the Oracle has "
        f"{100 * (best['Oracle'] - best['ORI']):+.1f}. At T = {TOP} it gains "
        f"{100 * best[f'T = {TOP}']:+.1f}, where the paper has {100 * GAINS[TOP]:+.1f}."
    )


def what_is_possible(table: pd.DataFrame) -> str:
    """The conclusion, from the columns of tests that notebook 21 adds to `summarise`'s rows."""
    free = table[table["gains with no wrong label"]]
    found, curves = (table[test].sum() for test in ("the paper's gain", "the paper's curve"))
    text = (
        f"**Shown:** of {len(table)} combinations, {found} give the paper's {100 * GAIN:+.1f} "
        f"points, {curves} give its curve over T, and {len(free)} gain with no wrong label."
    )
    if len(free):
        text += (
            f" Those gain up to {100 * free[CONTROL].max():+.1f} points; "
            f"{(free['rows'] == 'summed').sum()} of them sum the rows, and they are on "
            f"{' and '.join(free['setting'].unique())}."
            "\n\n**Only possible:** part of the paper's gain came from how votes were counted, and "
            "not from mended labels. Nothing in the paper says that they were counted so."
        )
    real = table.loc[(table["gain"] - table[CONTROL].clip(lower=0)).idxmax()]
    if real["low"] > max(real[CONTROL], 0):
        text += (
            f"\n\n**Shown:** mending labels can gain {100 * real['gain']:+.1f} points, against "
            f"{100 * real[CONTROL]:+.1f} with no wrong label. That is on {real['setting']}, with "
            f"rows voting as *{real['rows']}*. **Only possible:** the paper's crawl was like it."
        )
    return text + (
        "\n\n**Only possible:** its crawl differed in a way that we do not simulate. Real wrong "
        "names depend on what a face looks like, and ours do not."
    )
