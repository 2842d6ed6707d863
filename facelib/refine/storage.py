"""Making room for growing rows, and turning them back into a matrix."""

import numpy as np
from scipy import sparse

from facelib.refine.layout import Rows
from facelib.refine.sweeps import Room
from facelib.search.compiled import kernel


def empty_rows(n: int, lanes: int) -> tuple[Rows, Room]:
    """F = 0, with room for the handful of names that a row of SRF usually holds."""
    return _allocate(np.zeros(n, np.uint64), 8, np.zeros(lanes, np.uint64))


def repack(F: Rows, room: Room) -> tuple[Rows, Room]:
    """Close the holes that moved rows left, and give each lane more than it lacked."""
    packed, room = _allocate(F.stop - F.start, 2, 2 * (np.maximum(room.free, room.end) - room.end))
    _copy(F, packed.start, packed.name, packed.score)
    return packed, room


def _allocate(sizes: np.ndarray, spare: int, reserves: np.ndarray) -> tuple[Rows, Room]:
    widths = sizes + sizes // 4 + spare
    limit = np.cumsum(widths)
    reserves = reserves + limit[-1] // len(reserves)
    start, end = limit - widths, limit[-1] + np.cumsum(reserves)
    rows = Rows(start, start + sizes, np.empty(end[-1], np.uint32), np.empty(end[-1]))
    return rows, Room(limit, end - reserves, end)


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
