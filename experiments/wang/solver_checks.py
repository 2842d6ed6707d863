"""Small problems, ordinary and awkward, on which every solver is set beside cvxpy."""

import warnings
from collections.abc import Mapping, Sequence
from time import perf_counter
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning

from experiments.gaussian import gaussian_faces
from facelib.refine.graph import knn_graph
from facelib.refine.labels import label_matrix
from facelib.refine.problem import Refinement
from facelib.refine.solve import refine_labels
from facelib.refine.sparse_cda import DenseRowsWarning
from facelib.workers import progress

ITERATIVE = ("sparse-cda", "cda", "mga")
FORMULATIONS = ("srf", "ccf")
Instance = tuple[sparse.csr_array, sparse.csr_array]


def gaussian_instance(n_names: int, per_name: int, seed: int) -> Instance:
    """W and Y for the paper's Gaussian data."""
    faces = gaussian_faces(n_names, per_name, seed=seed)
    return knn_graph(faces.X), label_matrix(faces.given, n_names)


def awkward_instances(n_names: int, per_name: int, seed: int) -> dict[str, Instance]:
    """The Gaussian problem, and one variant for each thing that can trip a solver."""
    faces = gaussian_faces(n_names, per_name, seed=seed)
    W, Y = knn_graph(faces.X), label_matrix(faces.given, n_names)
    rng = np.random.default_rng(seed)
    chosen = rng.random(len(faces.X)) < 0.2
    apart = knn_graph(faces.X + 50 * faces.truth[:, None], min(5, per_name - 1))
    others = sparse.diags_array(~chosen * 1.0)
    soft = rng.random(Y.shape) * (rng.random(Y.shape) < 0.3)
    return {
        "ordinary": (W, Y),
        "disconnected graph": (apart, Y),
        "isolated points": (others @ W @ others, Y),
        "duplicates": (knn_graph(np.where(chosen[:, None], faces.X[0], faces.X)), Y),
        "unlabelled rows": (W, label_matrix(np.where(chosen, faces.given, -1), n_names)),
        "soft, multiple labels": (W, sparse.csr_array(soft)),
        "clean, separate names": (apart, label_matrix(faces.truth, n_names)),
    }


def refine_quietly(instance: Instance, **options: Any) -> Refinement:
    """`refine_labels`, for runs that stop early or fill the rows on purpose."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        warnings.simplefilter("ignore", DenseRowsWarning)
        return refine_labels(*instance, **options)


def against_cvxpy(
    instances: Mapping[str, Instance], *, alpha: float, **options: Any
) -> pd.DataFrame:
    """Each solver's excess over cvxpy's objective, on the scale of the gap that it reports."""
    rows = []
    for name, instance in progress(instances.items(), "problems"):
        for formulation in FORMULATIONS:
            settings = {"alpha": alpha, "formulation": formulation, **options}
            for solver in ("cvxpy", *ITERATIVE):
                started = perf_counter()
                result = refine_quietly(instance, solver=solver, **settings)
                seconds = perf_counter() - started
                if solver == "cvxpy":
                    optimum = result.objective
                scale = max(result.objective, 1e-6 * alpha * instance[1].power(2).sum())
                rows.append(
                    {
                        "problem": name,
                        "formulation": formulation,
                        "solver": solver,
                        "objective": result.objective,
                        "excess": (result.objective - optimum) / scale,
                        "gap": result.gap,
                        "iterations": result.n_iter,
                        "seconds": seconds,
                    }
                )
    return pd.DataFrame(rows)


def stopped_early(instance: Instance, finished: pd.DataFrame, **options: Any) -> pd.DataFrame:
    """Excess and gap on the way to the runs that `against_cvxpy` finished on one instance."""
    optimum = finished[finished["solver"] == "cvxpy"].set_index("formulation")["objective"]
    rows = []
    for run in progress(finished[finished["solver"] != "cvxpy"].to_dict("records"), "solvers"):
        which = {"formulation": run["formulation"], "solver": run["solver"]}
        for stop in np.unique(np.geomspace(1, run["iterations"], 10).round().astype(int)):
            result = refine_quietly(instance, max_iter=stop, **which, **options)
            excess = 1 - optimum[run["formulation"]] / result.objective
            rows.append(which | {"iterations": stop, "excess": excess, "gap": result.gap})
    return pd.DataFrame(rows)


def names_per_row(instance: Instance, betas: Sequence[float], **options: Any) -> pd.DataFrame:
    """How many names a row of the optimum holds: SRF at each beta, then CCF."""
    settings = {f"SRF, beta {beta:g}": {"beta": beta} for beta in betas}
    results = {
        name: refine_quietly(instance, **setting, **options)
        for name, setting in progress((settings | {"CCF": {"formulation": "ccf"}}).items(), "beta")
    }
    return pd.DataFrame(
        {"setting": name, "names a row": r.scores.nnz / r.scores.shape[0], "sweeps": r.n_iter}
        for name, r in results.items()
    )
