"""How strongly two sets of faces suggest one person, and the grouping that follows from that."""

from typing import NamedTuple, Self

import numpy as np
from scipy import sparse
from scipy.optimize import minimize_scalar
from scipy.special import log_expit

from facelib.clean.constants import Constants
from facelib.search.compiled import kernel

Curves = tuple[float, float, float, float]
"""Mean and deviation of the cosine of two people's faces, then of one person's."""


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
        return self.sums / np.linalg.norm(self.sums, axis=1, keepdims=True).clip(1e-9)


@kernel
def evidence(
    cross: float, a: float, square_a: float, b: float, square_b: float, curves: Curves, c: Constants
) -> tuple[float, float, float]:
    """The mean cosine between sets of a and b unit rows, and two log-likelihood ratios.

    They are for one person in one look, and in two looks, each against two people. ``cross`` is
    the dot product of the sets' sums, and ``square_a`` that of a's sum with itself.
    """
    other_mean, other_sd, same_mean, same_sd = curves
    cosine = cross / (a * b)
    # In one look, the sets are as like each other as each is within itself.
    within = 0.0
    # Averaging shortens a mean face, and with it the chance likeness to others.
    other_var = c.other_spread * other_sd**2
    for size, square in ((a, square_a), (b, square_b)):
        imagined = c.prior_faces * (size + c.prior_faces)
        likeness = (square - size + imagined * same_mean) / (size * (size - 1) + imagined)
        within += likeness * size / (a + b)
        other_var *= max((square / size**2 - other_mean) / (1 - other_mean), 0.05)
    same_var = same_sd**2 * (c.lasting + (1 - c.lasting) * (1 / a + 1 / b) / 2)
    gap = same_mean - other_mean
    look_mean, look_var = other_mean + c.look_mean * gap, (c.look_sd * gap) ** 2 + other_var

    # The outer curves are flat beyond their peaks, so that a higher cosine is never less evidence.
    above = max(cosine - other_mean, 0.0) ** 2 / other_var
    two_people = (c.other_tail + 1) * np.log1p(above / c.other_tail) + np.log(other_var)
    one_look = min(cosine - within, 0.0) ** 2 / same_var + np.log(same_var)
    two_looks = (cosine - look_mean) ** 2 / look_var + np.log(look_var)
    return cosine, (two_people - one_look) / 2, (two_people - two_looks) / 2


@kernel
def compare(
    A: Sets,
    rows: np.ndarray,
    B: Sets,
    columns: np.ndarray,
    inside: np.ndarray,
    curves: Curves,
    c: Constants,
) -> np.ndarray:
    """(3, pairs) `evidence` for pairs of sets. Where ``inside``, A's set is taken out of B's.

    A column of -1, or a set with nothing left, gives minus infinity.
    """
    result = np.full((3, len(rows)), -np.inf)
    for pair in range(len(rows)):
        i, j, out = rows[pair], columns[pair], 1.0 if inside[pair] else 0.0
        a, b = A.sizes[i], B.sizes[j] - out * A.sizes[i]
        if j >= 0 and b > 0:
            square_a = _dot(A.sums[i], A.sums[i])
            cross = _dot(A.sums[i], B.sums[j]) - out * square_a
            square_b = _dot(B.sums[j], B.sums[j]) - out * (2 * cross + square_a)
            found = evidence(cross, a, square_a, b, square_b, curves, c)
            result[0, pair], result[1, pair], result[2, pair] = found
    return result


def likeliest_share(rare: np.ndarray, common: np.ndarray | float, expected: float) -> float:
    """The share of a rare kind in a mixture, from each case's log-likelihood under either kind.

    The prior is one rare case among ``1 / expected``.
    """

    def loss(odds: float) -> float:
        share, rest = log_expit(odds), log_expit(-odds)
        return -np.logaddexp(share + rare, rest + common).sum() - share - rest * (1 / expected - 1)

    best = minimize_scalar(loss, bounds=(-15, 0), options={"xatol": 0.02})
    return float(np.exp(log_expit(best.x)))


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
        if evidence(_dot(x, y), sizes[a], _dot(x, x), sizes[b], _dot(y, y), curves, c)[1] > -prior:
            if sizes[a] < sizes[b]:
                a, b = b, a
            root[b] = a
            sums[a] += sums[b]
            sizes[a] += sizes[b]
    for view in range(len(root)):
        root[view] = _find(root, view)


@kernel
def cosines(Z: np.ndarray, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    result = np.zeros(len(first))
    for pair in range(len(first)):
        result[pair] = _dot(Z[first[pair]], Z[second[pair]])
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
