"""Other ways to clean a crawl. Each returns the labels for every setting of its grid.

They get what the cleaner gets. Every peer sees one face of each set of near-copies, and those
that count faces count each photo once.
"""

import contextlib
import io
import warnings
from collections.abc import Callable
from dataclasses import astuple
from functools import lru_cache

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.optimize import linear_sum_assignment
from scipy.sparse.csgraph import connected_components
from sklearn.model_selection import KFold, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier, radius_neighbors_graph
from sklearn.preprocessing import normalize
from sklearn.semi_supervised import LabelSpreading

from experiments.cleaning.cases import Trial
from facelib.clean.evidence import cosines
from facelib.errors import require
from facelib.refine.graph import knn_graph
from facelib.refine.labels import decode_labels, encode_labels, label_matrix
from facelib.refine.solve import refine_labels
from facelib.search.vote import best_names

Answers = dict[str, np.ndarray]

_COPY_COSINE = 0.93  # Simulated copies have 0.94 or more, and one person's photos seldom 0.9.
_SAME_CENTRE = 0.7  # Between the centres of two people and of one, with a few photos each.


def peer_answers(trial: Trial) -> dict[str, Answers]:
    """Each peer's answers for the first of a folder's near-copies, which the others share."""
    close = radius_neighbors_graph(trial.X, np.sqrt(2 - 2 * _COPY_COSINE))
    pictures = pd.MultiIndex.from_arrays([connected_components(close)[1], trial.given])
    _, first, picture = np.unique(pictures.factorize()[0], return_index=True, return_inverse=True)
    distinct = Trial(*(column[first] for column in astuple(trial)))
    return {
        method: {setting: labels[picture] for setting, labels in peer(distinct).items()}
        for method, peer in _PEERS.items()
    }


def as_given(trial: Trial) -> Answers:
    return {"": trial.given}


def plain_ulr(trial: Trial) -> Answers:
    names, codes = encode_labels(trial.given)
    W, Y = knn_graph(trial.X), label_matrix(codes, len(names))
    return {
        f"alpha {alpha}": decode_labels(names, best_names(refine_labels(W, Y, alpha=alpha).scores))
        for alpha in (0.1, 0.3, 1.0)
    }


def label_spreading(trial: Trial) -> Answers:
    names, codes = encode_labels(trial.given)
    answers = {}
    for k in (5, 10):
        W = knn_graph(trial.X, k)
        for alpha in (0.5, 0.8, 0.95):
            model = LabelSpreading(kernel=lambda *_, W=W: W, alpha=alpha, max_iter=300, tol=1.0)
            answers[f"k {k}, alpha {alpha}"] = names[model.fit(trial.X, codes).transduction_]
    return answers


def datalab(trial: Trial) -> Answers:
    """cleanlab's label and outlier checks: take its suggested names, and drop its outliers."""
    names, codes = encode_labels(trial.given)
    classifier = KNeighborsClassifier(min(10, len(codes) // 2), weights="distance")
    lab = require("cleanlab", "notebooks").Datalab({"name": codes}, label_name="name", verbosity=0)
    with contextlib.redirect_stdout(io.StringIO()), warnings.catch_warnings(action="ignore"):
        folds = KFold(5, shuffle=True, random_state=0)
        odds = cross_val_predict(classifier, trial.X, codes, cv=folds, method="predict_proba")
        checks = {"label": {"clean_learning_kwargs": {"find_label_issues_kwargs": {"n_jobs": 1}}}}
        lab.find_issues(pred_probs=odds, issue_types=checks)
        lab.find_issues(features=trial.X, issue_types={"outlier": {}})
    wrong, outliers = lab.get_issues("label"), lab.get_issues("outlier")
    labels = names[np.where(wrong["is_label_issue"], wrong["predicted_label"], codes)]
    answers = {"its own outliers": np.where(outliers["is_outlier_issue"], "", labels)}
    for limit in np.arange(0.1, 0.7, 0.025):
        answers[f"outlier score {limit:.3f}"] = np.where(
            outliers["outlier_score"] < limit, "", labels
        )
    return answers


@lru_cache(maxsize=1)
def _clusters(trial: Trial) -> dict[float, pd.DataFrame]:
    """For each cosine radius, each face's ``cluster`` within its name, and its count of ``photos``.

    The clusters are DBSCAN's with a minimum of one sample, for all names at once.
    """
    first, second = np.nonzero(trial.given[:, None] == trial.given)
    distances = 1 - cosines(trial.X, first.copy(), trial.X, second.copy())
    found = {}
    for radius in np.arange(0.4, 0.76, 0.05):
        near = distances <= radius
        links = sparse.coo_array((near[near], (first[near], second[near])), (len(trial.X),) * 2)
        cluster = connected_components(links)[1]
        photos = pd.Series(trial.photos).groupby(cluster).transform("nunique")
        found[radius] = pd.DataFrame({"name": trial.given, "cluster": cluster, "photos": photos})
    return found


def _largest(faces: pd.DataFrame) -> np.ndarray:
    """The faces in their name's cluster with the most photos."""
    largest = faces["cluster"][faces.groupby("name")["photos"].idxmax()]
    return faces["cluster"].isin(largest).to_numpy()


def _centres(X: np.ndarray, sets: np.ndarray) -> np.ndarray:
    """The mean direction of each set, in the order of their sorted keys."""
    return normalize(pd.DataFrame(X).groupby(sets).sum().to_numpy())


def _matched(X: np.ndarray, faces: pd.DataFrame) -> np.ndarray:
    """The faces in their name's cluster, if names are matched to people one to one.

    Clusters of several names are one person if their centres are close. A name offers its
    three largest.
    """
    clusters = (
        faces.drop_duplicates("cluster").sort_values(["name", "photos"]).groupby("name").tail(3)
    )
    clusters = clusters.sort_values("cluster")
    inside = faces["cluster"].isin(clusters["cluster"]).to_numpy()
    centres = _centres(X[inside], faces["cluster"].to_numpy()[inside])
    clusters["person"] = connected_components(centres @ centres.T > _SAME_CENTRE)[1]
    clusters = clusters.sort_values("photos").drop_duplicates(["name", "person"], keep="last")
    photos = clusters.pivot(index="name", columns="person", values="photos").fillna(0)
    name, person = linear_sum_assignment(np.log1p(photos), maximize=True)
    chosen = clusters.merge(
        pd.DataFrame({"name": photos.index[name], "person": photos.columns[person]})
    )
    return faces["cluster"].isin(chosen["cluster"]).to_numpy()


def _by_centres(trial: Trial, members: dict[float, np.ndarray]) -> Answers:
    """Give each face the name of the nearest centre of the members, if it is near enough."""
    answers = {}
    for radius, keep in members.items():
        cosine = trial.X @ _centres(trial.X[keep], trial.given[keep]).T
        best, names = cosine.max(axis=1), np.unique(trial.given[keep])[cosine.argmax(axis=1)]
        for limit in np.arange(0.35, 0.70, 0.02):
            answers[f"radius {radius:.2f}, cosine {limit:.2f}"] = np.where(best > limit, names, "")
    return answers


def largest_cluster(trial: Trial) -> Answers:
    """Keep each name's DBSCAN cluster with the most photos, by cosine distance."""
    return {
        f"radius {radius:.2f}": np.where(_largest(faces), trial.given, "")
        for radius, faces in _clusters(trial).items()
    }


def nearest_centroid(trial: Trial) -> Answers:
    """Name faces by the centres of the largest clusters."""
    return _by_centres(trial, {r: _largest(faces) for r, faces in _clusters(trial).items()})


def matched_centroid(trial: Trial) -> Answers:
    """The same, but no person may lead two names: the Hungarian method chooses the clusters."""
    return _by_centres(
        trial, {r: _matched(trial.X, faces) for r, faces in _clusters(trial).items()}
    )


_PEERS: dict[str, Callable[[Trial], Answers]] = {
    "as given": as_given,
    "plain ULR": plain_ulr,
    "LabelSpreading": label_spreading,
    "Datalab": datalab,
    "largest cluster": largest_cluster,
    "nearest centroid": nearest_centroid,
    "matched centroid": matched_centroid,
}
