"""Annotation by voting: the top K faces give the top T names (Section 3 of Wang et al.)."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from facelib.errors import InputError
from facelib.search.compiled import kernel
from facelib.search.features import as_count


def vote(indices: ArrayLike, scores: Any, top: int = 1) -> tuple[np.ndarray, np.ndarray]:
    """Sum the label rows of each query's retrieved faces, and rank the names.

    Parameters
    ----------
    indices : (q, K) array
        Retrieved faces, nearest first. Padding (-1) does not vote.
    scores : (n, m) array, sparse or dense
        The faces' labels, given or refined.
    top : int

    Returns
    -------
    names, votes : (q, top) arrays
        Columns of `scores`, best first; a tie goes to the name of the nearer face. Where fewer
        than `top` names have a vote, rows end in -1 and 0.
    """
    F = sparse.csr_array(scores, dtype=np.float64)
    retrieved = _as_retrieved(indices, F.shape[0])
    names = np.full((len(retrieved), as_count(top, "top")), -1)
    votes = np.zeros(names.shape)
    _vote(retrieved, F.indptr, F.indices, F.data, F.shape[1], names, votes)
    return names, votes


def best_names(scores: Any) -> np.ndarray:
    """The column of each row's highest score, or -1 for a row without any."""
    return vote(np.arange(scores.shape[0])[:, None], scores)[0][:, 0]


def tally(indices: ArrayLike, scores: Any) -> sparse.csr_array:
    """The (q, m) votes for every name, which `vote` ranks."""
    F = sparse.csr_array(scores, dtype=np.float64)
    retrieved = _as_retrieved(indices, F.shape[0])
    query, rank = np.nonzero(retrieved >= 0)
    ballots = (np.ones(len(query)), (query, retrieved[query, rank]))
    return sparse.csr_array(ballots, shape=(len(retrieved), F.shape[0])) @ F


def _as_retrieved(indices: ArrayLike, n_faces: int) -> np.ndarray:
    retrieved = np.ascontiguousarray(indices, dtype=np.int64)
    if retrieved.ndim != 2 or retrieved.max(initial=-1) >= n_faces:
        raise InputError(f"indices must be a (queries, K) array of the {n_faces} rows of scores")
    return retrieved


@kernel
def _vote(
    retrieved: np.ndarray,
    indptr: np.ndarray,
    columns: np.ndarray,
    values: np.ndarray,
    m: int,
    names: np.ndarray,
    votes: np.ndarray,
) -> None:
    top = names.shape[1]
    total = np.zeros(m)
    voted = np.empty(m, np.int64)
    for i in range(len(retrieved)):
        count = 0
        for j in retrieved[i]:
            if j < 0:
                continue
            for e in range(indptr[j], indptr[j + 1]):
                if values[e] > 0:
                    if total[columns[e]] == 0:
                        voted[count] = columns[e]
                        count += 1
                    total[columns[e]] += values[e]
        for name in voted[:count]:
            slot = top
            while slot and total[name] > votes[i, slot - 1]:
                slot -= 1
                if slot + 1 < top:
                    names[i, slot + 1], votes[i, slot + 1] = names[i, slot], votes[i, slot]
            if slot < top:
                names[i, slot], votes[i, slot] = name, total[name]
            total[name] = 0
