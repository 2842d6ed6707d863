"""One pass over the rows, each solved exactly and in place (Eq. 17 and 25).

With ``b = sum_j W_ij F_j + alpha Y_i`` and ``q_k = D_ii + alpha S_ik``, the best row is
``f_k = max(b_k - level, 0) / q_k``. For SRF the level equals ``beta sum(f)``, and for CCF it is
the least one ≥ 0 with ``sum(f) ≤ epsilon``. Over-relaxation by omega adds ``(1/omega - 1) q f_old``
to b and divides q by omega; below 2, that still lowers the objective at every row.

A sweep returns the fall in the objective, and the size of its step, ``sum q (f - f_old)²``.
"""

from typing import NamedTuple

import numpy as np
from numba import prange

from facelib.refine.layout import Rows, Terms
from facelib.search.compiled import inline_kernel, kernel, parallel_kernel

# A row whose edges weigh less is isolated: the inverse would overflow.
_TINY = 1e-200


class Room(NamedTuple):
    """Where rows can grow: row i up to `limit[i]`, or else in its lane, from `free` to `end`."""

    limit: np.ndarray
    free: np.ndarray
    end: np.ndarray


@inline_kernel
def _level(
    b: np.ndarray, h: np.ndarray, count: int, level: float, beta: float, epsilon: float
) -> float:
    """The row's level, by Newton's method from last sweep's, with ``h = 1 / q``.

    The equation is convex and piecewise linear, so after the first step the level only rises,
    and it is exact as soon as the same names stay above it.
    """
    before = -1
    for step in range(count + 2):
        above = 0
        mass = slope = 0.0
        for c in range(count):
            held = h[c] if b[c] > level else 0.0
            above += b[c] > level
            mass += held * b[c]
            slope += held
        if above == before:
            break
        before = above
        root = (mass - epsilon) / slope if mass > epsilon else beta * mass / (1 + beta * slope)
        level = max(root, level) if step else root
    return level


@kernel
def _sparse_lane(
    t: Terms,
    F: Rows,
    room: Room,
    levels: np.ndarray,
    omega: float,
    first: int,
    last: int,
    lane: int,
    sums: np.ndarray,
) -> None:
    one = np.uint64(1)
    pull = np.zeros(t.m)
    seen = np.full(t.m, -1, np.int32)
    slot = np.empty(t.m, np.uint32)
    names = np.empty(t.m + 1, np.uint32)
    b, h, q, old = np.empty(t.m), np.empty(t.m), np.empty(t.m), np.empty(t.m)
    lean = 1 / omega - 1
    fall = step = 0.0
    for i in range(first, last):
        # The row's labels and its present names come first among the candidates.
        count = np.uint64(0)
        for e in range(t.label_start[i], t.label_start[i + 1]):
            k = t.label[e]
            names[count], slot[k], seen[k], old[count] = k, count, i, 0.0
            pull[k] = t.alpha * t.target[e]
            count += one
        labelled = count
        old_total = 0.0
        for e in range(F.start[i], F.stop[i]):
            k = F.name[e]
            fresh = seen[k] != i
            c = count if fresh else np.uint64(slot[k])
            names[c], seen[k], old[c] = k, i, F.score[e]
            count += np.uint64(fresh)
            old_total += F.score[e]
        own = count
        degree = 0.0
        for edge in range(t.edge_start[i], t.edge_start[i + 1]):
            j, w = t.neighbor[edge], t.weight[edge]
            degree += w
            for e in range(F.start[j], F.stop[j]):
                k = F.name[e]
                names[count] = k
                count += np.uint64(seen[k] != i)
                seen[k] = i
                pull[k] += w * F.score[e]

        h_plain = omega / degree if degree > _TINY else 0.0
        h_label = omega / (degree + t.alpha)
        for c in range(own):
            q[c] = degree + t.alpha if c < labelled else degree
            h[c] = h_label if c < labelled else h_plain
            b[c] = pull[names[c]] + lean * q[c] * old[c]
            pull[names[c]] = 0.0
        # More names can only raise the level, so those below the row's own level are out.
        level = _level(b, h, np.int64(own), levels[i], t.beta, t.epsilon)
        size = own
        for c in range(own, count):
            k = names[c]
            if pull[k] > level:
                names[size], b[size], h[size], q[size], old[size] = k, pull[k], h_plain, degree, 0.0
                size += one
            pull[k] = 0.0
        if size > own:
            level = _level(b, h, np.int64(size), level, t.beta, t.epsilon)
        levels[i] = level

        if F.start[i] + size > room.limit[i]:
            moved = room.free[lane]
            room.free[lane] += size + (size >> one)
            if room.free[lane] > room.end[lane]:
                continue  # The row waits, unchanged, until the caller has made room.
            F.start[i], room.limit[i] = moved, room.free[lane]
        out = F.start[i]
        total = 0.0
        for c in range(size):
            f = h[c] * max(b[c] - level, 0.0)
            F.name[out], F.score[out] = names[c], f
            out += np.uint64(f > 0)
            total += f
            change = f - old[c]
            step += q[c] * change**2
            fall += change * (2 * (b[c] - lean * q[c] * old[c]) - q[c] * (f + old[c]))
        F.stop[i] = out
        fall += t.beta * (old_total - total) * (old_total + total)
    sums[lane, 0] += fall
    sums[lane, 1] += step


@kernel
def _dense_lane(
    t: Terms,
    F: np.ndarray,
    levels: np.ndarray,
    omega: float,
    first: int,
    last: int,
    lane: int,
    sums: np.ndarray,
) -> None:
    m = F.shape[1]
    b, h, q = np.empty(m), np.empty(m), np.empty(m)
    lean = 1 / omega - 1
    fall = step = 0.0
    for i in range(first, last):
        begin, end = np.int64(t.edge_start[i]), np.int64(t.edge_start[i + 1])
        degree = 0.0
        for edge in range(begin, end):
            degree += t.weight[edge]
        h_plain = omega / degree if degree > _TINY else 0.0
        for k in range(m):
            b[k], h[k], q[k] = lean * degree * F[i, k], h_plain, degree
        # Four neighbours at a time, so that b is read and written a quarter as often.
        for edge in range(begin, end, 4):
            e1, e2, e3 = min(edge + 1, end - 1), min(edge + 2, end - 1), min(edge + 3, end - 1)
            j0, j1, j2, j3 = t.neighbor[edge], t.neighbor[e1], t.neighbor[e2], t.neighbor[e3]
            w0, w1 = t.weight[edge], t.weight[e1] * (edge + 1 < end)
            w2, w3 = t.weight[e2] * (edge + 2 < end), t.weight[e3] * (edge + 3 < end)
            for k in range(m):
                b[k] += w0 * F[j0, k] + w1 * F[j1, k] + w2 * F[j2, k] + w3 * F[j3, k]
        for e in range(t.label_start[i], t.label_start[i + 1]):
            k = t.label[e]
            b[k] += t.alpha * (t.target[e] + lean * F[i, k])
            q[k] += t.alpha
            h[k] = omega / q[k]
        level = levels[i] = _level(b, h, m, levels[i], t.beta, t.epsilon)
        total = old_total = 0.0
        for k in range(m):
            old = F[i, k]
            f = F[i, k] = h[k] * (b[k] - level if b[k] > level else 0.0)
            total += f
            old_total += old
            step += q[k] * (f - old) ** 2
            fall += (f - old) * (2 * (b[k] - lean * q[k] * old) - q[k] * (f + old))
        fall += t.beta * (old_total - total) * (old_total + total)
    sums[lane, 0] += fall
    sums[lane, 1] += step


@parallel_kernel
def sweep_sparse(
    t: Terms,
    F: Rows,
    room: Room,
    levels: np.ndarray,
    omega: float,
    stages: np.ndarray,
    sums: np.ndarray,
) -> None:
    """Sweep sparse rows, adding each lane's fall and step to its row of `sums`."""
    for cuts in stages:
        for lane in prange(len(sums)):
            _sparse_lane(t, F, room, levels, omega, cuts[lane], cuts[lane + 1], lane, sums)


@parallel_kernel
def sweep_dense(
    t: Terms, F: np.ndarray, levels: np.ndarray, omega: float, stages: np.ndarray, sums: np.ndarray
) -> None:
    """Sweep rows that have filled up, and so are quicker to handle whole."""
    for cuts in stages:
        for lane in prange(len(sums)):
            _dense_lane(t, F, levels, omega, cuts[lane], cuts[lane + 1], lane, sums)
