"""One pass over the rows, each solved exactly and in place (Eq. 17 and 25).

With ``b = sum_j W_ij F_j + alpha Y_i`` and ``q_k = D_ii + alpha S_ik``, the best row is
``f_k = max(b_k - level, 0) / q_k``. For SRF the level equals ``beta sum(f)``, and for CCF it is
the least one ≥ 0 with ``sum(f) ≤ epsilon``. Over-relaxation by omega adds ``(1/omega - 1) q f_old``
to b and divides q by omega; below 2, that still lowers the objective at every row.

A sweep returns the fall in the objective, and the size of its step, ``sum q (f - f_old)²``.
"""

import numpy as np
from numba import int64, prange

from facelib.refine.kernels.layout import Room, Rows, Terms, look_ahead
from facelib.search.compiled import inline_kernel, kernel, parallel_kernel

# A row whose edges weigh less is isolated: the inverse would overflow.
_TINY = 1e-200


@inline_kernel
def _level(mass: float, slope: float, beta: float, epsilon: float) -> float:
    """The level, if the names above it have ``mass = sum(b / q)`` and ``slope = sum(1 / q)``.

    This is a Newton step on a convex, piecewise linear equation. From any set of names it does not
    overshoot; repeated, it rises, and it is exact as soon as the same names stay above it.
    """
    if mass > epsilon:
        return (mass - epsilon) / slope
    return max(beta * mass / (1 + beta * slope), 0.0)


@kernel
def _sparse_lane(
    t: Terms, F: Rows, room: Room, omega: float, first: int, last: int, lane: int, sums: np.ndarray
) -> None:
    one = np.uint64(1)
    # By name: the pull on it, the last row that met it, and its place among that row's candidates.
    pull, seen, place = np.zeros(t.m), np.full(t.m, -1, np.int32), np.zeros(t.m, np.uint32)
    # By candidate, with h = omega / q.
    names = np.empty(t.m + 1, np.uint32)
    b, q, h, old = np.empty(t.m), np.empty(t.m), np.empty(t.m), np.empty(t.m)
    lean = 1 / omega - 1
    fall = step = 0.0
    for i in range(np.uint64(first), np.uint64(last)):
        # The candidates are the row's labels, then its other names, then its neighbours'.
        row, count = np.int32(i), np.uint64(0)
        for e in range(t.label_start[i], t.label_start[i + one]):
            k = t.label[e]
            names[count], place[k], seen[k], old[count] = k, count, row, 0.0
            pull[k] = t.alpha * t.target[e]
            count += one
        labelled = count
        old_total = degree = 0.0
        for e in range(F.start[i], F.stop[i]):
            k = F.name[e]
            unlabelled = seen[k] != row
            at = count if unlabelled else np.uint64(place[k])
            names[at], seen[k], old[at] = k, row, F.score[e]
            count += np.uint64(unlabelled)
            old_total += F.score[e]
        own = count
        for edge in range(t.edge_start[i], t.edge_start[i + one]):
            j, w = t.neighbor[edge], t.weight[edge]
            degree += w
            look_ahead(t.neighbor, F, edge)
            for e in range(F.start[j], F.stop[j]):
                k = F.name[e]
                names[count] = k
                count += np.uint64(seen[k] != row)
                seen[k] = row
                pull[k] += w * F.score[e]

        h_plain = omega / degree if degree > _TINY else 0.0
        h_labelled = omega / (degree + t.alpha)
        mass = slope = 0.0
        for c in range(own):
            q[c] = degree + t.alpha if c < labelled else degree
            h[c] = h_labelled if c < labelled else h_plain
            b[c] = pull[names[c]] + lean * q[c] * old[c]
            pull[names[c]] = 0.0
            mass += h[c] * b[c]
            slope += h[c]
        # The level can only rise from here, which rules out nearly all of the neighbours' names.
        level = _level(mass, slope, t.beta, t.epsilon)
        size = own
        for c in range(own, count):
            k = names[c]
            if pull[k] > level:
                names[size], b[size], q[size], h[size], old[size] = k, pull[k], degree, h_plain, 0.0
                size += one
            pull[k] = 0.0

        if F.start[i] + size > room.limit[i]:
            moved = room.free[lane]
            room.free[lane] += size + (size >> one)
            if room.free[lane] > room.end[lane]:
                continue  # The row waits, unchanged, until the caller has made room.
            F.start[i], room.limit[i] = moved, room.free[lane]
        # Usually the row keeps its names, and the first try is right.
        expected = F.start[i] + (own if size == own else size + one)
        while True:
            out = F.start[i]
            total = row_fall = row_step = mass = slope = 0.0
            for c in range(size):
                held = h[c] * (b[c] > level)
                f = held * (b[c] - level)
                F.name[out], F.score[out] = names[c], f
                out += np.uint64(f > 0)
                total += f
                mass += held * b[c]
                slope += held
                row_step += q[c] * (f - old[c]) ** 2
                row_fall += _fall(f, old[c], b[c], q[c], lean)
            if out == expected:
                break
            expected, level = out, max(level, _level(mass, slope, t.beta, t.epsilon))
        F.stop[i] = out
        step += row_step
        fall += row_fall + t.beta * (old_total - total) * (old_total + total)
    sums[lane, 0] += fall
    sums[lane, 1] += step


@inline_kernel
def _fall(f: float, old: float, b: float, q: float, lean: float) -> float:
    """How far the objective, less its beta term, falls when one entry goes from `old` to f."""
    return (f - old) * (2 * (b - lean * q * old) - q * (f + old))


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
        begin, end = int64(t.edge_start[i]), int64(t.edge_start[i + 1])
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
        # Last sweep's level usually picks the right names at once.
        level, floor, expected = levels[i], 0.0, -1
        while True:
            above = 0
            mass = slope = 0.0
            for k in range(m):
                held = h[k] if b[k] > level else 0.0
                above += b[k] > level
                mass += held * b[k]
                slope += held
            if above == expected:
                break
            expected = above
            level = floor = max(floor, _level(mass, slope, t.beta, t.epsilon))
        levels[i] = level
        total = old_total = 0.0
        for k in range(m):
            old = F[i, k]
            f = F[i, k] = h[k] * (b[k] - level if b[k] > level else 0.0)
            total += f
            old_total += old
            step += q[k] * (f - old) ** 2
            fall += _fall(f, old, b[k], q[k], lean)
        fall += t.beta * (old_total - total) * (old_total + total)
    sums[lane, 0] += fall
    sums[lane, 1] += step


@parallel_kernel
def sweep_sparse(
    t: Terms,
    F: Rows,
    room: Room,
    omega: float,
    stages: np.ndarray,
    sums: np.ndarray,
) -> None:
    """Sweep sparse rows, adding each lane's fall and step to its row of `sums`."""
    for cuts in stages:
        for lane in prange(len(sums)):
            _sparse_lane(t, F, room, omega, cuts[lane], cuts[lane + 1], lane, sums)


@parallel_kernel
def sweep_dense(
    t: Terms, F: np.ndarray, levels: np.ndarray, omega: float, stages: np.ndarray, sums: np.ndarray
) -> None:
    """Sweep rows that have filled up, and so are quicker to handle whole."""
    for cuts in stages:
        for lane in prange(len(sums)):
            _dense_lane(t, F, levels, omega, cuts[lane], cuts[lane + 1], lane, sums)
