"""Our refiners and other tools. Each goes from the same neighbours to a name for every face."""

import contextlib
import io
import warnings
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import product
from typing import Any

import numba
import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize
from sklearn.semi_supervised import LabelSpreading

from experiments.benchmarks.draws import Draw
from facelib.errors import require
from facelib.refine.graph import default_sigma, neighbor_graph
from facelib.refine.relabel import relabel
from facelib.refine.solve import refine_labels
from facelib.refine.sparse_cda import DenseRowsWarning
from facelib.search.vote import best_names

STOPS = (1, 2, 3, 4, 6)
_WIDTHS = (1.0, 0.5)  # Sigma, as a share of `knn_graph`'s: the peers may narrow it as we do.


def repaired(draw: Draw, **options: Any) -> np.ndarray:
    """What `LabelRefiner()` does once it has the neighbours."""
    return best_names(relabel(draw.X, draw.neighbors, draw.Y, **options).scores)


def plain(draw: Draw) -> np.ndarray:
    """What `LabelRefiner(plain=True)` does: the paper's SRF."""
    with warnings.catch_warnings(action="ignore", category=DenseRowsWarning):
        return best_names(refine_labels(neighbor_graph(*draw.neighbors), draw.Y).scores)


def label_spreading(draw: Draw, *, width: float, alpha: float, steps: int) -> np.ndarray:
    """scikit-learn's, stopped early. Run until it converges, it is slower and less often right."""
    model = LabelSpreading(kernel=lambda *_: _graph(draw, width), alpha=alpha, max_iter=steps)
    with warnings.catch_warnings(action="ignore"):
        return model.fit(np.zeros((len(draw.given), 1)), draw.given).transduction_


def graphlearning(draw: Draw, *, width: float, method: str, **options: Any) -> np.ndarray:
    """One of the methods that may change a given label; the others hold every label fixed."""
    model = getattr(require("graphlearning", "bench").ssl, method)(_graph(draw, width), **options)
    names, given = np.unique(draw.given, return_inverse=True)
    with warnings.catch_warnings(action="ignore"), contextlib.redirect_stdout(io.StringIO()):
        return names[model.fit_predict(np.arange(len(given)), given)]


def datalab(draw: Draw) -> np.ndarray:
    """cleanlab's label check alone, with the neighbours' labels as out-of-sample predictions."""
    odds = normalize(_graph(draw, 1) @ draw.Y, norm="l1").toarray()
    cleanlab = require("cleanlab", "notebooks")
    lab = cleanlab.Datalab({"name": draw.given}, label_name="name", verbosity=0)
    jobs = {"find_label_issues_kwargs": {"n_jobs": numba.get_num_threads()}}
    with contextlib.redirect_stdout(io.StringIO()), warnings.catch_warnings(action="ignore"):
        lab.find_issues(pred_probs=odds, issue_types={"label": {"clean_learning_kwargs": jobs}})
    issues = lab.get_issues("label")
    return np.where(issues["is_label_issue"], issues["predicted_label"], draw.given)


def _graph(draw: Draw, width: float) -> sparse.csr_matrix:
    sigma = width * default_sigma(draw.neighbors[0])
    return sparse.csr_matrix(neighbor_graph(*draw.neighbors, sigma))


_GRAPHLEARNING_OPTIONS: list[dict[str, Any]] = [
    *({"method": "randomwalk", "alpha": alpha} for alpha in (0.8, 0.9, 0.95, 0.98)),
    {"method": "poisson"},
    *(
        {"method": "poisson", "solver": "gradient_descent", "min_iter": steps, "max_iter": steps}
        for steps in (3, 5, 8)
    ),
]
SPREADING = [
    partial(label_spreading, width=width, alpha=alpha, steps=steps)
    for width, alpha, steps in product(_WIDTHS, (0.6, 0.8, 0.9, 0.99), STOPS)
]
GRAPHLEARNING = [
    partial(graphlearning, width=width, **options)
    for width, options in product(_WIDTHS, _GRAPHLEARNING_OPTIONS)
]


def tuned(candidates: Iterable[partial], draws: Sequence[Draw]) -> partial:
    """The candidate that gets the most labels of these draws right."""
    return max(candidates, key=lambda method: sum(draw.right(method(draw)) for draw in draws))


def at_best_stop(spreading: partial, draw: Draw) -> Callable[[Draw], np.ndarray]:
    """LabelSpreading, stopped where the true labels of this very draw say. No user could do so."""
    return tuned((partial(spreading, steps=steps) for steps in STOPS), [draw])
