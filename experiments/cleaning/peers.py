"""Other ways to clean a crawl. Each returns the labels for every setting of its grid."""

import contextlib
import io
import warnings
from collections.abc import Callable

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from sklearn.model_selection import KFold, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier
from sklearn.semi_supervised import LabelSpreading

from experiments.cleaning.cases import Trial
from facelib.clean.evidence import cosines
from facelib.errors import require
from facelib.refine.graph import knn_graph
from facelib.refine.labels import decode_labels, encode_labels, label_matrix
from facelib.refine.solve import refine_labels
from facelib.search.vote import best_names

Answers = dict[str, np.ndarray]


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


def _largest_clusters(trial: Trial) -> dict[float, np.ndarray]:
    """For each cosine radius, the faces in their name's largest cluster.

    The clusters are DBSCAN's with a minimum of one sample, for all names at once.
    """
    first, second = np.nonzero(trial.given[:, None] == trial.given)
    distances = 1 - cosines(trial.X, first, trial.X, second)
    masks = {}
    for radius in np.arange(0.4, 0.76, 0.05):
        near = distances <= radius
        links = sparse.coo_array((near[near], (first[near], second[near])), (len(trial.X),) * 2)
        clusters = pd.Series(connected_components(links)[1])
        largest = clusters.map(clusters.value_counts()).groupby(trial.given).idxmax()
        masks[radius] = clusters.isin(clusters[largest]).to_numpy()
    return masks


def largest_cluster(trial: Trial) -> Answers:
    """Keep each name's largest DBSCAN cluster, by cosine distance."""
    return {
        f"radius {radius:.2f}": np.where(keep, trial.given, "")
        for radius, keep in _largest_clusters(trial).items()
    }


def nearest_centroid(trial: Trial) -> Answers:
    """Give each face the name of the nearest centre of a largest cluster, if it is near enough."""
    names, answers = np.unique(trial.given), {}
    for radius, keep in _largest_clusters(trial).items():
        centres = np.array([trial.X[keep & (trial.given == name)].sum(axis=0) for name in names])
        cosine = trial.X @ (centres / np.linalg.norm(centres, axis=1, keepdims=True)).T
        for limit in np.arange(0.35, 0.70, 0.02):
            labels = np.where(cosine.max(axis=1) > limit, names[cosine.argmax(axis=1)], "")
            answers[f"radius {radius:.2f}, cosine {limit:.2f}"] = labels
    return answers


PEERS: dict[str, Callable[[Trial], Answers]] = {
    "as given": as_given,
    "plain ULR": plain_ulr,
    "LabelSpreading": label_spreading,
    "Datalab": datalab,
    "largest cluster": largest_cluster,
    "nearest centroid": nearest_centroid,
}
