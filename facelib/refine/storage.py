"""Making room for growing rows, and turning them back into a matrix."""

import numpy as np
from scipy import sparse

from facelib.refine.layout import Rows
from facelib.refine.sweeps import Room
from facelib.search.compiled import kernel


def repack(F: Rows, room: Room | None, lanes: int, spare: int) -> tuple[Rows, Room]:
    """Close the holes that moved rows left, and give each lane at least what it last lacked."""
    sizes = F.stop - F.start
    limit = np.cumsum(sizes + sizes // 4 + np.uint64(spare))
    start = np.concatenate([np.zeros(1, np.uint64), limit[:-1]])
    lacked = (
        np.zeros(lanes, np.uint64) if room is None else np.maximum(room.free, room.end) - room.end
    )
    extra = 2 * lacked + limit[-1] // np.uint64(lanes) * np.uint64(2)
    end = limit[-1] + np.cumsum(extra)
    packed = Rows(start, start + sizes, np.empty(end[-1], np.uint32), np.empty(end[-1]))
    _copy(F, packed.start, packed.name, packed.score)
    return packed, Room(limit, end - extra, end)


def to_matrix(F: Rows, m: int, order: np.ndarray) -> sparse.csr_array:
    """F as a CSR array, with its row i in row `order[i]`."""
    indptr = np.zeros(len(order) + 1, np.int64)
    indptr[order + 1] = F.stop - F.start
    np.cumsum(indptr, out=indptr)
    names, scores = np.empty(indptr[-1], np.uint32), np.empty(indptr[-1])
    _copy(F, indptr[order].astype(np.uint64), names, scores)
    indptr = indptr.astype(sparse.get_index_dtype(maxval=indptr[-1]))
    matrix = sparse.csr_array((scores, names.view(np.int32), indptr), shape=(len(order), m))
    matrix.sort_indices()
    return matrix


@kernel
def _copy(F: Rows, start: np.ndarray, names: np.ndarray, scores: np.ndarray) -> None:
    for i in range(len(start)):
        for c in range(F.stop[i] - F.start[i]):
            names[start[i] + c] = F.name[F.start[i] + c]
            scores[start[i] + c] = F.score[F.start[i] + c]
