"""ULR at fixed parameters, for the notebooks that vary something else. Nothing is tuned."""

import warnings
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
from sklearn.exceptions import ConvergenceWarning

from experiments.wang.database import Database
from experiments.wang.methods import refine
from experiments.wang.protocol import outcomes, ranks
from facelib.refine.graph import knn_graph
from facelib.refine.problem import Refinement
from facelib.search.vote import best_names, vote

Settings = Sequence[dict[str, Any]]


def _solved(W: Any, Y: Any, settings: Settings) -> Iterator[tuple[dict[str, Any], Refinement]]:
    for options in settings:
        with warnings.catch_warnings():
            if "max_iter" in options:
                warnings.simplefilter("ignore", ConvergenceWarning)
            result = refine(W, Y, **options)
        yield options, result


def on_grid(database: Database, K: Sequence[int], settings: Settings) -> pd.DataFrame:
    """Every query's rank under ORI, the Oracle, and ULR with each set of options."""
    labelings = [({"method": "ORI"}, database.given), ({"method": "Oracle"}, database.truth)]
    for options, result in _solved(knn_graph(database.X), database.Y, settings):
        about = {"method": "ULR", "names per face": result.scores.nnz / len(database.X)}
        labelings.append((about | options, best_names(result.scores)))
    return pd.concat(
        outcomes(database, ranks(database, labels, k), K=k, **about)
        for about, labels in labelings
        for k in K
    )


def surface(results: pd.DataFrame) -> pd.DataFrame:
    """`on_grid`'s first draw as ULR's ``gain`` in each cell, and the Oracle's as ``room``."""
    first = results[results["draw"] == 0].assign(hit=lambda rows: rows["rank"] == 1)
    rate = first.pivot_table("hit", ["features", "K"], "method", sort=False)
    cells = first.groupby(["features", "K", "alpha", "beta"], sort=False)
    table = cells[["hit", "names per face"]].mean().reset_index().join(rate, on=["features", "K"])
    return table.assign(gain=table["hit"] - table["ORI"], room=table["Oracle"] - table["ORI"])


def gains(database: Database, K: Sequence[int], settings: Settings) -> pd.DataFrame:
    """A row for each K and each set of `refine_labels` options; hit rates are at T = 1.

    ``purity`` is the share of listed people's edges that lead to the same person.
    """
    W = knn_graph(database.X)
    start, end = (database.truth[side] for side in W.nonzero())
    rows = []
    for options, result in _solved(W, database.Y, settings):
        F = result.scores
        labels = {"ORI": database.given, "ULR": best_names(F), "Oracle": database.truth}
        shared = {
            "purity": np.mean((start == end)[start >= 0]),
            "labels right as given": database.labels_right(database.given),
            "labels right": database.labels_right(labels["ULR"]),
            "names per face": F.nnz / F.shape[0],
            "objective": result.objective,
        }
        for k in K:
            rate = {method: np.mean(ranks(database, y, k) == 1) for method, y in labels.items()}
            summed = vote(database.retrieve(k), F)[0][:, 0]
            rate["ULR, rows summed"] = np.mean(summed == database.answers)
            rate |= {"gain": rate["ULR"] - rate["ORI"], "room": rate["Oracle"] - rate["ORI"]}
            rows.append(options | {"K": k} | rate | shared)
    return pd.DataFrame(rows)


def blur_features(X: np.ndarray, noise: float, seed: int) -> np.ndarray:
    """Weaker features: add Gaussian noise of length ``noise`` to unit rows, and normalise."""
    noisy = X + noise * np.random.default_rng(seed).normal(size=X.shape) / np.sqrt(X.shape[1])
    return (noisy / np.linalg.norm(noisy, axis=1, keepdims=True)).astype(np.float32)
