"""Exact search: every query against every face, in tiles that stay in the cache.

faiss offers the same, but its wheels carry an old BLAS that treats recent processors as
ancient ones and is several times slower than SciPy's.
"""

from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy as np
import scipy.linalg  # noqa: F401  Loads the BLAS that numba calls, so that it can be limited.
from numba import boolean, get_num_threads, prange
from numba.extending import intrinsic
from threadpoolctl import ThreadpoolController

from facelib.search.compiled import inline_kernel, kernel, parallel_kernel, turns

_TILE = 384
# Python sees Ctrl-C only between kernels, so a call does about this many multiplications at most.
_WORK_PER_CALL = 2**34
_libraries = cache(ThreadpoolController)


def exact_candidates(X: np.ndarray, queries: np.ndarray, k: int) -> np.ndarray:
    """The (q, k) indices of each query's nearest rows of X, in X's precision."""
    indices = np.full((len(queries), k), -1, np.int32)
    costs, halves = np.full(indices.shape, np.inf, X.dtype), np.einsum("ij,ij->i", X, X) / 2
    # The tiles are spread over numba's threads, so BLAS must not start its own.
    with turns.lock, _libraries().limit(limits=1, user_api="blas"):
        if queries is X:
            for pairs in _rounds(-(-len(X) // _TILE)):
                _scan_pairs(X, halves, pairs, costs, indices)
        else:
            step = _TILE * get_num_threads()
            step *= _WORK_PER_CALL // (step * X.size + 1) + 1
            for start in range(0, len(queries), step):
                rows = slice(start, start + step)
                _scan(X, halves, queries[rows], costs[rows], indices[rows])
    return indices


def _rounds(tiles: int) -> Iterator[np.ndarray]:
    """Every pair of tiles once. No tile plays twice in a round, so threads share no row."""
    yield np.arange(tiles).repeat(2).reshape(-1, 2)
    seats = tiles | 1
    places = np.arange(1, seats // 2 + 1)
    for turn in range(seats):
        pairs = np.column_stack([turn + places, turn - places]) % seats
        yield pairs[pairs.max(axis=1) < tiles]


def _count_trailing_zeros(_: Any, word: Any) -> Any:
    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], context.get_constant(boolean, False))

    return word(word), generate


_trailing_zeros: Any = intrinsic(_count_trailing_zeros)


@inline_kernel
def _insert(costs: np.ndarray, indices: np.ndarray, row: int, cost: float, index: int) -> None:
    """Put a candidate that beats the last one of a sorted row in its place."""
    slot = costs.shape[1] - 1
    while slot and cost < costs[row, slot - 1]:
        costs[row, slot], indices[row, slot] = costs[row, slot - 1], indices[row, slot - 1]
        slot -= 1
    costs[row, slot], indices[row, slot] = cost, index


@parallel_kernel
def _scan(
    X: np.ndarray, halves: np.ndarray, Q: np.ndarray, costs: np.ndarray, indices: np.ndarray
) -> None:
    for tile in prange(-(-len(Q) // _TILE)):
        for other in range(-(-len(X) // _TILE)):
            _compare(Q, X, halves, np.int64(tile), other, False, costs, indices)


@parallel_kernel
def _scan_pairs(
    X: np.ndarray, halves: np.ndarray, pairs: np.ndarray, costs: np.ndarray, indices: np.ndarray
) -> None:
    """Compare tiles of X with one another. Each product serves both faces."""
    for pair in prange(len(pairs)):
        one, other = pairs[pair, 0], pairs[pair, 1]
        _compare(X, X, halves, one, other, one != other, costs, indices)


@kernel
def _compare(
    Q: np.ndarray,
    X: np.ndarray,
    halves: np.ndarray,
    tile: int,
    other: int,
    mutual: bool,
    costs: np.ndarray,
    indices: np.ndarray,
) -> None:
    """Offer a tile of faces to a tile of queries and, if `mutual`, the queries to the faces.

    The cost of x to q is ``|x|² / 2 - q·x``, which ranks faces as their distance does.
    """
    top, left, last = tile * _TILE, other * _TILE, costs.shape[1] - 1
    products = np.dot(Q[top : top + _TILE], X[left : left + _TILE].T)
    theirs = halves[left : left + _TILE]
    their_worst = np.full(len(theirs), -np.inf, X.dtype)
    for j in range(len(theirs) if mutual else 0):
        their_worst[j] = costs[left + j, last]
    # Few pairs are worth a look. Marking them vectorises, and the marks are read eight at a time.
    marks = np.zeros(_TILE, np.uint8)
    eights = marks.view(np.uint64)
    for i in range(top, top + len(products)):
        row, worst, own = products[i - top], costs[i, last], halves[i if mutual else 0]
        for j in range(len(row)):
            marks[j] = (theirs[j] - row[j] < worst) | (own - row[j] < their_worst[j])
        for eight in range(len(eights)):
            marked = eights[eight]
            while marked:
                j = 8 * eight + np.int64(_trailing_zeros(marked)) // 8  # type: ignore[assignment]
                marked &= marked - np.uint64(1)
                if theirs[j] - row[j] < costs[i, last]:
                    _insert(costs, indices, i, theirs[j] - row[j], left + j)
                if own - row[j] < their_worst[j]:
                    _insert(costs, indices, left + j, own - row[j], i)
                    their_worst[j] = costs[left + j, last]


@parallel_kernel
def rank(
    X: np.ndarray,
    Q: np.ndarray,
    own: np.ndarray,
    candidates: np.ndarray,
    distances: np.ndarray,
    indices: np.ndarray,
) -> np.ndarray:
    """Keep each query's best candidates by float64 distance, then index; return the farthest."""
    k = indices.shape[1]
    farthest = np.zeros(len(Q))
    for i in prange(len(Q)):
        distances[i] = np.inf
        for j in candidates[i]:
            if j < 0 or j == own[i]:
                continue
            total = 0.0
            for c in range(X.shape[1]):
                total += (np.float64(Q[i, c]) - X[j, c]) ** 2
            distance = np.sqrt(total)
            farthest[i] = max(farthest[i], distance)
            slot = k
            while slot and (distance, j) < (distances[i, slot - 1], indices[i, slot - 1]):
                slot -= 1
                if slot + 1 < k:
                    distances[i, slot + 1] = distances[i, slot]
                    indices[i, slot + 1] = indices[i, slot]
            if slot < k:
                distances[i, slot] = distance
                indices[i, slot] = j
    return farthest
