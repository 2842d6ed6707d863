"""Mending approximate neighbour lists: a neighbour's neighbour is often a neighbour.

This is NN-descent (Dong, Charikar and Li, 2011), with each round reading only the last round's
lists, so that the result does not depend on the threads.
"""

import numpy as np
from numba import prange

from facelib.search.compiled import inline_kernel, kernel, parallel_kernel

_FOLLOWED = 16
_ROUNDS = 6
_SETTLED = 0.05
_PIECES = 64


def descend(X: np.ndarray, lists: np.ndarray) -> np.ndarray:
    """Improve each face's full list of neighbours until few entries change."""
    fresh = np.ones(lists.shape, bool)
    for _ in range(_ROUNDS):
        _round(X, lists, fresh, *_links(lists, fresh, min(_FOLLOWED, lists.shape[1])))
        if fresh.mean() < _SETTLED:
            break
    return lists


@kernel
def _links(lists: np.ndarray, fresh: np.ndarray, width: int) -> tuple[np.ndarray, np.ndarray]:
    """Each face's nearest and some that list it, as ``2 * face + fresh``, and how many."""
    links = np.empty((len(lists), 2 * width), np.uint32)
    counts = np.full(len(lists), width)
    for rank in range(width):
        for i in range(len(lists)):
            j = lists[i, rank]
            links[i, rank] = 2 * j + fresh[i, rank]
            if counts[j] < 2 * width:
                links[j, counts[j]] = 2 * i + fresh[i, rank]
                counts[j] += 1
    return links, counts


@inline_kernel
def _squared_distance(X: np.ndarray, i: int, j: int) -> np.float32:
    total = np.float32(0)
    for c in range(X.shape[1]):
        total += (X[i, c] - X[j, c]) ** 2
    return total


@inline_kernel
def _offer(costs: np.ndarray, faces: np.ndarray, cost: float, face: int) -> None:
    """Let a face into a sorted list, if it beats the last one."""
    for slot in range(len(costs) - 1, -1, -1):
        if cost >= costs[slot]:
            break
        if slot + 1 < len(costs):
            costs[slot + 1], faces[slot + 1] = costs[slot], faces[slot]
        costs[slot], faces[slot] = cost, face


@parallel_kernel
def _round(
    X: np.ndarray, lists: np.ndarray, fresh: np.ndarray, links: np.ndarray, counts: np.ndarray
) -> None:
    n, k = lists.shape
    for piece in prange(_PIECES):
        seen = np.zeros(n, np.bool_)
        pending = np.empty(links.shape[1] ** 2 + 1, np.uint32)
        costs = np.empty(k, np.float32)
        for i in range(piece * n // _PIECES, (piece + 1) * n // _PIECES):
            faces, before = lists[i], lists[i].copy()
            for j in before:
                seen[j] = True
            count = 0
            for near in links[i, : counts[i]]:
                for far in links[near >> 1, : counts[near >> 1]]:
                    # Two old links were followed in an earlier round.
                    new = ((near | far) & 1) > seen[far >> 1]
                    pending[count] = far >> 1
                    count += new
                    seen[far >> 1] |= new
            costs[:] = np.inf
            for j in before:
                _offer(costs, faces, _squared_distance(X, i, j), j)
            for j in pending[:count]:
                seen[j] = False
                _offer(costs, faces, _squared_distance(X, i, j), j)
            for rank in range(k):
                fresh[i, rank] = not seen[lists[i, rank]]
            for j in before:
                seen[j] = False
