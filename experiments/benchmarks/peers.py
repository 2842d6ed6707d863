"""Other tools on the same graph and labels. Each returns a name for every face."""

import contextlib
import io
import warnings
from collections.abc import Callable
from functools import partial

import numba
import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize
from sklearn.semi_supervised import LabelSpreading

from facelib.errors import require
from facelib.refine.labels import label_matrix

Peer = Callable[[sparse.csr_array, np.ndarray], np.ndarray]


def label_spreading(W: sparse.csr_array, given: np.ndarray, max_iter: int = 1000) -> np.ndarray:
    """With alpha 0.9, and by default until its own test of convergence passes."""
    model = LabelSpreading(kernel=lambda *_: sparse.csr_matrix(W), alpha=0.9, max_iter=max_iter)
    with warnings.catch_warnings(action="ignore"):
        return model.fit(np.zeros((len(given), 1)), given).transduction_


def graphlearning(W: sparse.csr_array, given: np.ndarray, method: str) -> np.ndarray:
    """One of the methods that may change a given label; the others hold every label fixed."""
    model = getattr(require("graphlearning", "bench").ssl, method)(sparse.csr_matrix(W))
    with warnings.catch_warnings(action="ignore"):
        return model.fit_predict(np.arange(len(given)), given)


def datalab(W: sparse.csr_array, given: np.ndarray) -> np.ndarray:
    """cleanlab's label check alone, with the neighbours' labels as out-of-sample predictions."""
    odds = normalize(W @ label_matrix(given, given.max() + 1), norm="l1").toarray()
    lab = require("cleanlab", "notebooks").Datalab({"name": given}, label_name="name", verbosity=0)
    jobs = {"find_label_issues_kwargs": {"n_jobs": numba.get_num_threads()}}
    with contextlib.redirect_stdout(io.StringIO()), warnings.catch_warnings(action="ignore"):
        lab.find_issues(pred_probs=odds, issue_types={"label": {"clean_learning_kwargs": jobs}})
    issues = lab.get_issues("label")
    return np.where(issues["is_label_issue"], issues["predicted_label"], given)


PEERS: dict[str, Peer] = {
    "LabelSpreading": label_spreading,
    "graphlearning, randomwalk": partial(graphlearning, method="randomwalk"),
    "graphlearning, poisson": partial(graphlearning, method="poisson"),
    "cleanlab Datalab": datalab,
}
