"""The protocol of Section 5.7, and the times that the paper reports."""

from collections import deque
from collections.abc import Mapping, Sequence
from itertools import islice, product
from time import perf_counter
from typing import Any

import numpy as np
import pandas as pd

from experiments.wang.solver_checks import Instance, gaussian_instance, refine_quietly
from facelib.refine import cda, mga
from facelib.refine.problem import make_problem
from facelib.search.compiled import threads

# The formulation and the solver behind each name. The first four are the paper's.
ALGORITHMS = {
    "SRF-MGA": ("srf", "mga"),
    "CCF-MGA": ("ccf", "mga"),
    "SRF-CDA": ("srf", "cda"),
    "CCF-CDA": ("ccf", "cda"),
    "SRF sparse-cda": ("srf", "sparse-cda"),
    "CCF sparse-cda": ("ccf", "sparse-cda"),
}
# The iterations of Tables 3 and 4; None means until a certified gap of 1e-6.
TABLE_3 = dict(zip(ALGORITHMS, [50, 50, 30, 30, None, None], strict=True))
TABLE_4 = {"SRF-CDA": 10, "CCF-CDA": 10, "SRF sparse-cda": None, "CCF sparse-cda": 10}

PAPER_TABLE_3 = pd.DataFrame(
    {
        "SRF-MGA": [4.80, 29.04, 95.43, 228.44, 428.46],
        "CCF-MGA": [6.76, 49.05, 178.45, 494.29, 1076.04],
        "SRF-CDA": [76.63, 197.92, 399.11, 670.23, 1022.70],
        "CCF-CDA": [136.50, 330.30, 607.20, 950.40, 1457.40],
    },
    index=[40_000, 160_000, 360_000, 640_000, 1_000_000],
)
PAPER_FITS = pd.DataFrame(
    {"paper's a": [9.04e-7, 3.70e-8, 3.93e-3, 1.50e-2], "paper's b": [1.45, 1.74, 0.90, 0.83]},
    index=PAPER_TABLE_3.columns,
)
# Parallel runs had four workers. Their row for CCF-CDA is missing from our copy of the paper.
PAPER_TABLE_4 = pd.DataFrame(
    {
        "database": ["400 x 50", "400 x 75", "400 x 100"] * 2,
        "algorithm": ["SRF-CDA"] * 3 + ["CCF-CDA"] * 3,
        "paper, serial": [2726.1, 4078.0, 5506.0, 2999.6, 4519.6, 6131.3],
        "paper, parallel": [1072.3, 1556.0, 2022.6, np.nan, np.nan, np.nan],
    }
).set_index(["database", "algorithm"])


def seconds(instance: Instance, algorithm: str, iterations: int | None, **options: Any) -> float:
    """The time of one run. The paper's algorithms run as they did there, without a certificate."""
    formulation, solver = ALGORITHMS[algorithm]
    started = perf_counter()
    if solver == "sparse-cda":
        limit = {} if iterations is None else {"max_iter": iterations}
        refine_quietly(instance, formulation=formulation, **limit, **options)
    else:
        problem = make_problem(*instance, formulation=formulation, **options)
        deque(islice({"mga": mga, "cda": cda}[solver].iterates(problem), iterations), maxlen=0)
    return perf_counter() - started


def warm_up() -> None:
    """Compile or load every kernel, so that no timed run does."""
    instance = gaussian_instance(20, 210, seed=0)
    for algorithm in ALGORITHMS:
        seconds(instance, algorithm, 2, alpha=0.3, beta=0.1, epsilon=1.0)
    # With few names F turns dense at once, and the kernels for sparse rows would stay cold.
    refine_quietly(gaussian_instance(100, 45, seed=0))


def by_size(
    name_counts: Sequence[int], per_name: int, repeats: int, seed: int, **options: Any
) -> pd.DataFrame:
    """Table 3: every algorithm on one thread, on new Gaussian data at each repeat."""
    rows = []
    with threads(1):
        for repeat, m in product(range(repeats), name_counts):
            instance = gaussian_instance(m, per_name, seed + repeat)
            for algorithm, iterations in TABLE_3.items():
                time = seconds(instance, algorithm, iterations, **options)
                where = {"repeat": repeat, "V": m * m * per_name, "algorithm": algorithm}
                rows.append(where | {"seconds": time})
    return pd.DataFrame(rows)


def power_laws(means: pd.DataFrame) -> pd.DataFrame:
    """For each column of times T, indexed by V, the fit of log T = log a + b log V."""
    b, log_a = np.polyfit(np.log(means.index), np.log(means), 1)
    return pd.DataFrame({"a": np.exp(log_a), "b": b}, index=means.columns)


def serial_and_parallel(
    instances: Mapping[str, Instance], repeats: int, **options: Any
) -> pd.DataFrame:
    """Table 4: mean seconds on one thread and on all, by database and algorithm."""
    rows = []
    for database, algorithm, _ in product(instances, TABLE_4, range(repeats)):
        row: dict[str, Any] = {"database": database, "algorithm": algorithm}
        for mode, count in (("serial", 1), ("parallel", None)):
            with threads(count):
                row[mode] = seconds(instances[database], algorithm, TABLE_4[algorithm], **options)
        rows.append(row)
    return pd.DataFrame(rows).groupby(["database", "algorithm"], sort=False).mean()


def convergence(instance: Instance, reference: str, **options: Any) -> pd.DataFrame:
    """Figure 8: the objective by iteration, and its excess over the optimum of `reference`."""
    optimum = {
        formulation: refine_quietly(instance, formulation=formulation, solver=reference, **options)
        for formulation in ("srf", "ccf")
    }
    curves = []
    for algorithm, (formulation, solver) in ALGORITHMS.items():
        settings = {"formulation": formulation, "solver": solver, **options}
        history = refine_quietly(instance, max_iter=TABLE_3[algorithm] or 50, **settings).history
        curve = {"algorithm": algorithm, "formulation": formulation, "solver": solver}
        steps = {"iteration": np.arange(1, len(history) + 1), "objective": history}
        curves.append(pd.DataFrame(curve | steps | {"optimum": optimum[formulation].objective}))
    return pd.concat(curves).eval("excess = objective / optimum - 1").reset_index(drop=True)
