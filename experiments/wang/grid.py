"""ULR at fixed parameters, for the notebooks that map them or vary the data. Nothing is tuned."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
from scipy import sparse

from experiments.wang.database import Database
from experiments.wang.methods import OPTIMUM, optimum, ten_sweeps
from experiments.wang.protocol import controls, outcomes, ranks
from facelib.refine.graph import default_sigma, neighbor_graph, own_neighbors
from facelib.search.features import unit_rows
from facelib.search.vote import best_names


def blurred(database: Database, noise: float, seed: int) -> Database:
    """Weaker features: add Gaussian noise of length `noise` to unit rows, and normalise."""
    X = np.vstack([database.X, database.queries])
    X = X + noise * np.random.default_rng(seed).normal(size=X.shape) / np.sqrt(X.shape[1])
    faces, queries = np.split(unit_rows(X), [len(database.X)])
    return replace(database, X=faces, queries=queries)


def graphs(X: np.ndarray, sigmas: Sequence[float]) -> Iterator[tuple[float, sparse.csr_array]]:
    """The graph of Eq. 1 for each of these multiples of our default σ, from one search."""
    distances, indices = own_neighbors(X, 5)
    for sigma in sigmas:
        yield sigma, neighbor_graph(distances, indices, sigma * default_sigma(distances))


def on_grid(
    database: Database,
    K: Sequence[int],
    alpha: Sequence[float],
    beta: Sequence[float],
    sigmas: Sequence[float] = (1.0,),
    *,
    solved: bool = False,
) -> pd.DataFrame:
    """Every query's rank under ORI, the Oracle, and ULR in each cell of the grid.

    `solved` adds the optimum at our own σ, except at β = 0, where it names nobody.
    """
    frames = [
        outcomes(database, rank, method=method, K=k)
        for method, labels in controls(database).items()
        for k, rank in ranks(database, labels, K).items()
    ]
    for (sigma, W), a, b in product(graphs(database.X, sigmas), alpha, beta):
        refined = {"ULR": ten_sweeps(W, database.Y, a, b)}
        if solved and sigma == 1 and b > 0:
            refined[OPTIMUM] = optimum(W, database.Y, a, b)
        for method, F in refined.items():
            labels = best_names(F)
            about = {"method": method, "sigma": sigma, "alpha": a, "beta": b}
            about["names per face"] = F.nnz / len(labels)
            about["renamed"] = np.mean(labels != database.given)
            about["largest name"] = np.bincount(labels + 1).max() / len(labels)
            for k, rank in ranks(database, labels, K).items():
                frames.append(outcomes(database, rank, K=k, **about))
    return pd.concat(frames, ignore_index=True)


def surface(results: pd.DataFrame) -> pd.DataFrame:
    """`on_grid`'s results as the ``gain`` on ORI at T = 1 in each cell, over the cell's draws."""
    rows = results.assign(hit=results["rank"] == 1)
    crawl = ["features", "K", "draw"]
    given = rows[rows["method"] == "ORI"].groupby(crawl)["hit"].mean().rename("ORI")
    rows = rows.join(given, on=crawl).eval("gain = hit - ORI")
    cells = rows.groupby(["features", "K", "method", "sigma", "alpha", "beta"], sort=False)
    return cells[["gain", "names per face", "largest name", "renamed"]].mean().reset_index()
