"""ULR against the given labels at fixed parameters, for the notebooks that vary something else."""

import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from sklearn.exceptions import ConvergenceWarning

from experiments.wang.database import Database
from experiments.wang.methods import refine
from experiments.wang.protocol import hit_rate, labels_right, retrieve
from facelib.refine.graph import knn_graph
from facelib.search.vote import best_names, vote


def gains(database: Database, K: Sequence[int], settings: Sequence[dict[str, Any]]) -> pd.DataFrame:
    """A row for each K and each set of `refine_labels` options; hit rates are at T = 1.

    ``purity`` is the share of listed people's edges that lead to the same person.
    """
    W, retrieved = knn_graph(database.X), retrieve(database, max(K))
    start, end = (database.truth[side] for side in W.nonzero())
    given = {k: hit_rate(database, database.given, retrieved[:, :k]) for k in K}
    rows = []
    for options in settings:
        with warnings.catch_warnings():
            if "max_iter" in options:
                warnings.simplefilter("ignore", ConvergenceWarning)
            result = refine(W, database.Y, **options)
        F = result.scores
        labels = best_names(F)
        shared = {
            "purity": np.mean((start == end)[start >= 0]),
            "labels right as given": labels_right(database, database.given),
            "labels right": labels_right(database, labels),
            "names a face": F.nnz / F.shape[0],
            "objective": result.objective,
        }
        for k in K:
            refined = hit_rate(database, labels, retrieved[:, :k])
            summed = np.mean(vote(retrieved[:, :k], F)[0][:, 0] == database.answers)
            rates = {"ORI": given[k], "ULR": refined, "ULR, rows summed": summed}
            rows.append(options | {"K": k, "gain": refined - given[k]} | rates | shared)
    return pd.DataFrame(rows)


def blur_features(X: np.ndarray, noise: float, seed: int) -> np.ndarray:
    """Weaker features: add Gaussian noise of length ``noise`` to unit rows, and normalise."""
    noisy = X + noise * np.random.default_rng(seed).normal(size=X.shape) / np.sqrt(X.shape[1])
    return (noisy / np.linalg.norm(noisy, axis=1, keepdims=True)).astype(np.float32)
