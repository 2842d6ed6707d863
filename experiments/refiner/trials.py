"""Noisy crawls described by GIST, and our refiner beside its rivals and without its parts."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from experiments.wang import rivals
from experiments.wang.database import Database
from experiments.wang.methods import EXTENSION, standard_methods
from experiments.wang.protocol import compare, ranks
from facelib import LabelRefiner
from facelib.annotation.refiners import Refined
from facelib.faces.whitening import fit_whitening
from facelib.refine.graph import own_neighbors
from facelib.refine.labels import label_matrix
from facelib.refine.relabel import Settings, likely_strangers, relabel
from facelib.search.vote import best_names

RIVALS = {
    "MKM": standard_methods()["MKM"],
    "LabelSpreading": rivals.label_spreading,
    "cleanlab": rivals.cleanlab,
    "LDA": rivals.shrunk_lda,
    "logistic regression": rivals.logistic_regression,
}


def whitened(database: Database) -> Database:
    """From plain GIST to `gist`, with a whitening that is fitted on the database alone."""
    whiten = fit_whitening(database.X)
    return replace(database, X=whiten(database.X), queries=whiten(database.queries))


def against_rivals(database: Database, K: int, seed: int) -> pd.DataFrame:
    """Each method's hit rate at T = 1, and the right labels of ours.

    A rival's setting is chosen on half of the queries, and every method is tested on the others.
    """
    model = LabelRefiner().fit(database.X, database.given)
    voting = np.where(model.voters_, model.transduction_, -1)
    ours = Refined(label_matrix(voting, len(database.names)), model.embed)
    results = compare(database, [K], RIVALS | {EXTENSION: lambda X, y: ours}, seed=seed)
    hit_rate = results["rank"].eq(1).groupby(results["method"], sort=False).mean()
    right = {
        "ORI": database.labels_right(database.given),
        EXTENSION: database.labels_right(model.transduction_),
    }
    table = pd.DataFrame({"hit rate": hit_rate}).assign(**{"labels right": pd.Series(right)})
    return table.reset_index()


def variants(database: Database, K: int, tried: Mapping[str, Settings]) -> pd.DataFrame:
    """Right labels and the hit rate at T = 1, in the learnt metric and in the given one."""
    neighbors, rows = own_neighbors(database.X, 5), []
    for name, settings in tried.items():
        result = relabel(database.X, neighbors, database.Y, settings=settings)
        names, metric = best_names(result.scores), result.metric or np.asarray
        voting = np.where(likely_strangers(names, result.listed), -1, names)
        learnt = replace(database, X=metric(database.X), queries=metric(database.queries))
        rows.append(
            {
                "variant": name,
                "labels right": database.labels_right(names),
                "hit rate": np.mean(ranks(learnt, voting, [K])[K] == 1),
                "hit rate, given metric": np.mean(ranks(database, voting, [K])[K] == 1),
            }
        )
    return pd.DataFrame(rows)
