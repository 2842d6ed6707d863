"""How strongly two sets of faces suggest one person, and the grouping that follows from that."""

from typing import NamedTuple, Self

import numpy as np
from scipy import sparse

from facelib.clean.constants import Constants
from facelib.search.compiled import kernel
from facelib.search.features import unit_rows


class Curves(NamedTuple):
    """Mean and deviation of the cosine of two people's faces, then of one person's."""

    other_mean: float
    other_sd: float
    same_mean: float
    same_sd: float

    @property
    def separation(self) -> float:
        """The distance between the two means in deviations (d-prime)."""
        return (self.same_mean - self.other_mean) / np.sqrt(
            (self.same_sd**2 + self.other_sd**2) / 2
        )


class Evidence(NamedTuple):
    """Arrays with an entry for each pair of sets."""

    cosine: np.ndarray
    """The mean cosine between them."""
    fit: np.ndarray
    """By how many deviations it exceeds what one person in one look would give."""
    one_look: np.ndarray
    """The log-likelihood ratio for one person in one look, against two people."""
    two_looks: np.ndarray
    """The same for one person in two looks."""


class Sets(NamedTuple):
    """Sets of unit rows. Their sums and sizes are all that the evidence needs."""

    sums: np.ndarray
    sizes: np.ndarray

    @classmethod
    def of(cls, Z: np.ndarray, members: np.ndarray | None = None) -> Self:
        """``members`` numbers each row's set, or is -1. By default each row is a set."""
        if members is None:
            return cls(Z, np.ones(len(Z)))
        rows = np.flatnonzero(members >= 0)
        shape = (members.max(initial=0) + 1, len(Z))
        choice = sparse.csr_array((np.ones(len(rows), Z.dtype), (members[rows], rows)), shape)
        return cls(choice @ Z, np.bincount(members[rows], minlength=shape[0]).astype(float))

    @property
    def directions(self) -> np.ndarray:
        return unit_rows(self.sums)


@kernel
def evidence(
    cross: float,
    a: float,
    square_a: float,
    b: float,
    square_b: float,
    excess: float,
    curves: Curves,
    c: Constants,
) -> tuple[float, float, float, float]:
    """The `Evidence` for sets of a and b unit rows.

    ``cross`` is the dot product of the sets' sums, and ``square_a`` that of a's sum with itself.
    ``excess`` is how much more alike than usual they would be as two people.
    """
    other_mean, other_sd, same_mean, same_sd = curves
    cosine = cross / (a * b)
    # In one look, the sets are as like each other as each is within itself.
    within = 0.0
    # Averaging shortens a mean face, and with it the chance likeness to others.
    other_var = other_sd**2
    for size, square in ((a, square_a), (b, square_b)):
        imagined = c.prior_faces * (size + c.prior_faces)
        likeness = (square - size + imagined * same_mean) / (size * (size - 1) + imagined)
        within += likeness * size / (a + b)
        other_var *= max((square / size**2 - other_mean) / (1 - other_mean), c.least_spread)
    same_var = same_sd**2 * (c.lasting + (1 - c.lasting) * (1 / a + 1 / b) / 2)
    gap = same_mean - other_mean
    look_mean, look_var = other_mean + c.look_mean * gap, (c.look_sd * gap) ** 2 + other_var

    # The outer curves are flat beyond their peaks, so that a higher cosine is never less evidence.
    two_people = _surprise(max(cosine - other_mean - excess, 0.0), other_var, c.other_tail)
    one_look = _surprise(min(cosine - within, 0.0), same_var, c.same_tail * min(a, b))
    two_looks = ((cosine - look_mean) ** 2 / look_var + np.log(look_var)) / 2
    fit = (cosine - within) / np.sqrt(same_var)
    return cosine, fit, two_people - one_look, two_people - two_looks


def compare(
    A: Sets,
    rows: np.ndarray,
    B: Sets,
    columns: np.ndarray,
    inside: np.ndarray,
    curves: Curves,
    c: Constants,
    excess: np.ndarray | None = None,
) -> Evidence:
    """The `evidence` for pairs of sets. Where ``inside``, A's set is taken out of B's.

    ``excess`` has an entry for each set of B. A column of -1, or a set with nothing left, gives
    minus infinity.
    """
    excess = np.zeros(len(B.sizes)) if excess is None else excess
    return Evidence(*_compare(A, rows, B, columns, inside, curves, c, excess))


@kernel
def _compare(
    A: Sets,
    rows: np.ndarray,
    B: Sets,
    columns: np.ndarray,
    inside: np.ndarray,
    curves: Curves,
    c: Constants,
    excess: np.ndarray,
) -> np.ndarray:
    result = np.full((4, len(rows)), -np.inf)
    for pair in range(len(rows)):
        i, j, out = rows[pair], columns[pair], 1.0 if inside[pair] else 0.0
        if j >= 0 and B.sizes[j] > out * A.sizes[i]:
            a, b = A.sizes[i], B.sizes[j] - out * A.sizes[i]
            square_a = _dot(A.sums[i], A.sums[i])
            cross = _dot(A.sums[i], B.sums[j]) - out * square_a
            square_b = _dot(B.sums[j], B.sums[j]) - out * (2 * cross + square_a)
            found = evidence(cross, a, square_a, b, square_b, excess[j], curves, c)
            result[0, pair], result[1, pair], result[2, pair], result[3, pair] = found
    return result


@kernel
def _surprise(deviation: float, variance: float, freedom: float) -> float:
    """Minus the log density of Student's t, but for a constant."""
    return ((freedom + 1) * np.log1p(deviation**2 / variance / freedom) + np.log(variance)) / 2


@kernel
def link(
    edges: np.ndarray,
    folders: np.ndarray,
    odds: tuple[float, float],
    root: np.ndarray,
    groups: Sets,
    curves: Curves,
    c: Constants,
) -> None:
    """Average linkage: along each edge, join two groups if the evidence beats the odds against.

    ``odds`` are those within a folder and across folders. ``root`` and ``groups`` are updated.
    """
    sums, sizes = groups
    for edge in range(edges.shape[1]):
        a, b = _find(root, edges[0, edge]), _find(root, edges[1, edge])
        prior = odds[0] if folders[a] == folders[b] >= 0 else odds[1]
        if a == b or prior == -np.inf:
            continue
        x, y = sums[a], sums[b]
        found = evidence(_dot(x, y), sizes[a], _dot(x, x), sizes[b], _dot(y, y), 0.0, curves, c)
        if found[2] > -prior:
            if sizes[a] < sizes[b]:
                a, b = b, a
            root[b] = a
            sums[a] += sums[b]
            sizes[a] += sizes[b]
    for view in range(len(root)):
        root[view] = _find(root, view)


@kernel
def cosines(A: np.ndarray, rows: np.ndarray, B: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """The dot products of pairs of rows, without a copy of either."""
    result = np.zeros(len(rows))
    for pair in range(len(rows)):
        result[pair] = _dot(A[rows[pair]], B[columns[pair]])
    return result


@kernel
def _dot(x: np.ndarray, y: np.ndarray) -> float:
    total = 0.0
    for i in range(len(x)):
        total += np.float64(x[i]) * y[i]
    return total


@kernel
def _find(root: np.ndarray, view: int) -> int:
    while root[view] != view:
        view = root[view]
    return view
