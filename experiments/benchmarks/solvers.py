"""The solver on a given graph: beside its peers, on CCF, and on two threads."""

import os
import tempfile
from functools import partial

import numba
import numpy as np
from scipy import sparse

from experiments.benchmarks.measure import Record, isolated, time_limit, timed
from experiments.benchmarks.peers import PEERS, label_spreading
from experiments.benchmarks.sizes import Sizes
from experiments.gaussian import GaussianFaces, gaussian_faces
from experiments.wang.solver_checks import Instance, gaussian_instance, refine_quietly
from facelib.refine.graph import knn_graph
from facelib.refine.labels import label_matrix
from facelib.refine.problem import Refinement
from facelib.search.compiled import threads
from facelib.search.vote import best_names


def solved(instance: Instance, repeats: int, **options: object) -> tuple[Record, Refinement]:
    """Time `refine_labels` from the user's matrices to its result, at the default gap of 1e-6."""
    seconds, result = timed(lambda: refine_quietly(instance, **options), repeats)
    if not result.converged:
        raise RuntimeError(f"the solver stopped at a gap of {result.gap:.1e}")
    (n, m), per_row = instance[1].shape, np.diff(result.scores.indptr)
    # A sweep reads the edges and each neighbour's row, and reads and writes each row. An entry
    # takes 12 bytes in a sparse row, and 8 in a dense one.
    row_bytes = np.full(n, 8.0 * m) if per_row.mean() > m / 8 else 12.0 * per_row
    distinct = 12.0 * instance[0].nnz + 2 * row_bytes.sum()
    return {
        "faces": n,
        "names": m,
        "seconds": seconds,
        "sweeps": result.n_iter,
        "names_a_row": per_row.mean(),
        "least_bytes": distinct,
        "touched_bytes": distinct + row_bytes[instance[0].indices].sum(),
    }, result


def warm_up() -> float:
    """Seconds to compile or load the kernels, on a problem large enough to need them all."""
    instance = partial(gaussian_instance, 42, 100, 0)
    return timed(lambda: refine_quietly(instance(), formulation="ccf", tol=0.05))[0]


def srf(sizes: Sizes) -> Record:
    """SRF beside LabelSpreading, graphlearning and Datalab, with label accuracy against time."""
    warm = warm_up()
    faces = gaussian_faces(sizes.large)
    graph_seconds, W = timed(lambda: knn_graph(faces.X))
    instance = W, label_matrix(faces.given, sizes.large)
    ours, result = solved(instance, sizes.repeats)
    ours |= {"accuracy": (best_names(result.scores) == faces.truth).mean(), "warm_up": warm}

    curves: dict[str, list] = {"facelib": [], "LabelSpreading": []}
    for stop in (1, 2, 3, 5, 10):
        seconds, early = timed(partial(refine_quietly, instance, max_iter=stop))
        curves["facelib"].append((seconds, (best_names(early.scores) == faces.truth).mean()))
    for stop in (2, 5, 12):
        seconds, labels = timed(partial(label_spreading, W, faces.given, stop))
        curves["LabelSpreading"].append((seconds, (labels == faces.truth).mean()))

    stopped = {"seconds": sizes.peer_seconds, "stopped": True}
    peers = {name: isolated(_peer, name, W, faces, sizes.peer_seconds) or stopped for name in PEERS}
    given = (faces.given == faces.truth).mean()
    return {"ours": ours, "peers": peers, "curves": curves, "graph": graph_seconds, "given": given}


def _peer(name: str, W: sparse.csr_array, faces: GaussianFaces, limit: float) -> Record:
    few = gaussian_faces(3)
    warm, _ = timed(lambda: PEERS[name](knn_graph(few.X), few.given))
    # The target is set against LabelSpreading's time and labels, so it may finish.
    with time_limit(4 * limit if name == "LabelSpreading" else limit):
        seconds, labels = timed(lambda: PEERS[name](W, faces.given))
    accuracy = (labels == faces.truth).mean()
    return {"seconds": seconds, "stopped": False, "accuracy": accuracy, "warm_up": warm}


def ccf(sizes: Sizes) -> Record:
    """CCF, whose optimum is dense, beside SRF."""
    warm_up()
    medium, large = (gaussian_instance(m, 100, 0) for m in (sizes.medium, sizes.large))
    return {
        size: {
            "srf": solved(instance, sizes.repeats)[0],
            "ccf": solved(instance, repeats, formulation="ccf")[0],
        }
        for size, instance, repeats in [("medium", medium, sizes.repeats), ("large", large, 1)]
    }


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
    """The first call with no compiled kernels and with cached ones, and the memory's bandwidth."""
    with tempfile.TemporaryDirectory() as folder:
        os.environ["NUMBA_CACHE_DIR"] = folder
        first, later = (isolated(_first_call)["seconds"] for _ in range(2))
    source, target = np.ones((2, 100_000 * sizes.large))
    _add(source, target)
    seconds, _ = timed(lambda: _add(source, target), sizes.repeats)
    return {"compile": first, "cached": later, "bytes_a_second": 3 * source.nbytes / seconds}


def _first_call() -> Record:
    return {"seconds": warm_up()}


@numba.njit(parallel=True)
def _add(source: np.ndarray, target: np.ndarray) -> None:
    for i in numba.prange(len(source)):
        target[i] += source[i]
