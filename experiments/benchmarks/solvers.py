"""The solver on a given graph: SRF and CCF, on two threads, and at its first call."""

import os
import tempfile
from functools import partial

import numba
import numpy as np

from experiments.benchmarks.measure import Record, isolated, timed
from experiments.benchmarks.sizes import Sizes
from experiments.wang.solver_checks import Instance, gaussian_instance, refine_quietly
from facelib.refine.problem import Refinement
from facelib.search.compiled import threads


def solved(instance: Instance, repeats: int, **options: object) -> tuple[Record, Refinement]:
    """Time `refine_labels` from the user's matrices to its result, at the default gap of 1e-6."""
    seconds, result = timed(lambda: refine_quietly(instance, **options), repeats)
    if not result.converged:
        raise RuntimeError(f"the solver stopped at a gap of {result.gap:.1e}")
    (n, m), per_row = instance[1].shape, np.diff(result.scores.indptr)
    return {
        "faces": n,
        "names": m,
        "seconds": seconds,
        "sweeps": result.n_iter,
        "names_a_row": per_row.mean(),
    }, result


def warm_up() -> float:
    """Seconds to compile or load the kernels, on a problem large enough to need them all."""
    instance = partial(gaussian_instance, 42, 100, 0)
    return timed(lambda: refine_quietly(instance(), formulation="ccf", tol=0.05))[0]


def ccf(sizes: Sizes) -> Record:
    """CCF, whose optimum is dense, beside SRF."""
    warm_up()
    instance = gaussian_instance(sizes.medium, 100, 0)
    return {name: solved(instance, sizes.repeats, formulation=name)[0] for name in ("srf", "ccf")}


def two_threads(sizes: Sizes) -> Record:
    """One thread and two, in turns, so that a drift in the machine's speed meets both alike."""
    if numba.get_num_threads() < 2:
        raise RuntimeError("it needs two threads")
    warm_up()
    record = {}
    for formulation, m, turns in [("srf", sizes.large, 15), ("ccf", sizes.medium, 3)]:
        instance = gaussian_instance(m, 100, 0)
        times: dict[int, list[float]] = {1: [], 2: []}
        outcomes = set()
        for count in [1, 2] * min(turns, 2 * sizes.repeats + 1):
            with threads(count):
                run, result = solved(instance, 1, formulation=formulation)
            times[count].append(run["seconds"])
            outcomes.add(hash((result.scores.data.tobytes(), result.scores.indices.tobytes())))
        medians = {"one": np.median(times[1]), "two": np.median(times[2])}
        record[formulation] = run | medians | {"identical": len(outcomes) == 1}
    return record


def machine(sizes: Sizes) -> Record:
    """The first call with no compiled kernels and with cached ones."""
    with tempfile.TemporaryDirectory() as folder:
        os.environ["NUMBA_CACHE_DIR"] = folder
        first, later = (isolated(_first_call)["seconds"] for _ in range(2))
    return {"compile": first, "cached": later}


def _first_call() -> Record:
    return {"seconds": warm_up()}
