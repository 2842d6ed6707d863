"""The problem and its unknowns as the plain arrays that kernels take.

Indices are unsigned, which spares every access a test for Python's negative ones.
"""

from typing import Any, NamedTuple

import numba
import numpy as np
from llvmlite import ir
from numba.extending import intrinsic
from scipy import sparse

from facelib.refine.problem import Problem
from facelib.search.compiled import inline_kernel, kernel


class Terms(NamedTuple):
    """W and Y in CSR form, and the parameters."""

    edge_start: np.ndarray
    neighbor: np.ndarray
    weight: np.ndarray
    label_start: np.ndarray
    label: np.ndarray
    target: np.ndarray
    m: int
    alpha: float
    beta: float
    epsilon: float


class Rows(NamedTuple):
    """A sparse F with room to grow: row i holds `name` and `score` from `start[i]` to `stop[i]`."""

    start: np.ndarray
    stop: np.ndarray
    name: np.ndarray
    score: np.ndarray


class Room(NamedTuple):
    """Where rows can grow: row i up to `limit[i]`, or else in its lane, from `free` to `end`."""

    limit: np.ndarray
    free: np.ndarray
    end: np.ndarray


def terms_of(problem: Problem) -> Terms:
    """The problem as kernels take it."""
    W, Y = problem.W, problem.Y
    parameters = (int(Y.shape[1]), problem.alpha, problem.beta, problem.epsilon)
    return Terms._make([*_arrays(W), *_arrays(Y), *parameters])


def _prefetch(_: Any, array: Any, index: Any) -> Any:
    """In a kernel, start loading `array[index]` into the cache. Any index is harmless."""

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> None:
        pointer, flag = ir.IntType(8).as_pointer(), ir.IntType(32)
        data = context.make_array(array)(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), pointer)
        kind = ir.FunctionType(ir.VoidType(), [pointer, flag, flag, flag])
        function = builder.module.declare_intrinsic("llvm.prefetch", [pointer], kind)
        read, keep_near, is_data = map(flag, (0, 3, 1))
        builder.call(function, [address, read, keep_near, is_data])

    return numba.void(array, numba.intp), generate


prefetch: Any = intrinsic(_prefetch)


@inline_kernel
def look_ahead(neighbor: np.ndarray, F: Rows, edge: np.uint64) -> None:
    """Ask for the rows that later edges lead to; waiting for them took 40% of a sweep.

    This is only a hint to the processor, so kernels in other files may call it.
    """
    last = np.uint64(len(neighbor) - 1)
    far = neighbor[min(edge + np.uint64(32), last)]
    prefetch(F.start, far)
    prefetch(F.stop, far)
    near = F.start[neighbor[min(edge + np.uint64(16), last)]]
    prefetch(F.name, near)
    prefetch(F.score, near)
    prefetch(F.score, near + np.uint64(7))


def _arrays(M: sparse.csr_array) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    return (
        M.indptr.astype(np.uint64),
        M.indices.astype(np.uint32),
        np.require(M.data, float, ["C", "W"]),
    )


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
    indptr = indptr.astype(np.int32 if indptr[-1] < 2**31 else np.int64)
    matrix = sparse.csr_array((scores, names.view(np.int32), indptr), shape=(len(order), m))
    matrix.sort_indices()
    return matrix


@kernel
def _copy(F: Rows, start: np.ndarray, names: np.ndarray, scores: np.ndarray) -> None:
    for i in range(len(start)):
        for c in range(F.stop[i] - F.start[i]):
            names[start[i] + c] = F.name[F.start[i] + c]
            scores[start[i] + c] = F.score[F.start[i] + c]
