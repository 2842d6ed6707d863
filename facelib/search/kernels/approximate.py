"""Approximate search for very many faces: a faiss inverted file, then neighbours of neighbours."""

import numpy as np
from scipy import sparse

from facelib.search.features import unit_rows
from facelib.search.kernels.descent import descend
from facelib.search.kernels.exact import exact_candidates

_CELL_SIZE = 512
_TRAINING_POINTS, _TRAINING_ROUNDS = 64, 4
# A face of the set itself needs fewer cells, because its neighbours' lists are searched too.
_PROBES, _OUTSIDE_PROBES = 3, 24
_SHORTEST_LIST = 16


def approximate_candidates(X: np.ndarray, queries: np.ndarray, k: int) -> np.ndarray:
    """Like `exact_candidates`, with most of the true neighbours. May reorder X."""
    centres = _cell_centres(X)
    cells = exact_candidates(centres, X, min(_PROBES, len(centres)))
    if queries is not X:
        probed = exact_candidates(centres, queries, min(_OUTSIDE_PROBES, len(centres)))
        return _search_cells(X, cells[:, 0], queries, probed, k)
    # Faces of one cell side by side: both steps then work from the cache.
    order = np.argsort(cells[:, 0], kind="stable").astype(np.int32)
    X[:], cells = X[order], cells[order]
    found = _search_cells(X, cells[:, 0], X, cells, min(max(k, _SHORTEST_LIST), len(X)))
    candidates = np.empty((len(X), k), np.int32)
    candidates[order] = order[descend(X, found)[:, :k]]
    return candidates


def _cell_centres(X: np.ndarray) -> np.ndarray:
    """Spherical k-means on a sample. In plain k-means, cells near the mean swallow the rest."""
    # Past a million faces the cells grow instead, or finding a face's cell would be quadratic.
    n_cells = max(1, min(len(X) // _CELL_SIZE, int(2 * np.sqrt(len(X)))))
    sample = X[np.random.default_rng(0).permutation(len(X))[: _TRAINING_POINTS * n_cells]]
    centres = unit_rows(sample[:n_cells])
    for _ in range(_TRAINING_ROUNDS):
        cell = exact_candidates(centres, sample, 1)[:, 0]
        members = (np.ones(len(cell), np.float32), (cell, np.arange(len(cell))))
        sums = sparse.csr_array(members, shape=(n_cells, len(cell))) @ sample
        centres = unit_rows(sums[sums.any(axis=1)]) if sums.any() else centres
    return centres


def _search_cells(
    X: np.ndarray, home: np.ndarray, queries: np.ndarray, probed: np.ndarray, k: int
) -> np.ndarray:
    """Each query's k nearest among the faces whose home is one of its probed cells."""
    # Imported late: on macOS faiss brings a second OpenMP, which clashes with scikit-learn's.
    import faiss
    from faiss.contrib.ivf_tools import add_preassigned, search_preassigned

    n_cells = int(max(home.max(), probed.max())) + 1
    d, half_floats = X.shape[1], faiss.ScalarQuantizer.QT_fp16
    index = faiss.IndexIVFScalarQuantizer(
        faiss.IndexFlatL2(d), d, n_cells, half_floats, faiss.METRIC_L2, False
    )
    # The cells come from `exact_candidates`, which is quicker than faiss's own quantiser.
    index.is_trained, index.nprobe = True, probed.shape[1]
    add_preassigned(index, X, home.astype(np.int64))
    found = np.empty((len(queries), k), np.int32)
    order = np.argsort(probed[:, 0], kind="stable")
    for batch in np.array_split(order, len(order) // 16_384 + 1):
        _, found[batch] = search_preassigned(
            index, queries[batch], k, probed[batch].astype(np.int64)
        )
    short = found[:, -1] < 0
    found[short] = exact_candidates(X, queries[short], k)
    return found
