"""Pairs of faces for verification, in folds as LFW has them (Huang et al. 2007)."""

import warnings

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from facelib.errors import InputError

FOLDS = 10


def draw_pairs(person: ArrayLike, picture: ArrayLike, n: int, seed: int) -> pd.DataFrame:
    """Up to ``n`` different pairs: the rows ``first`` and ``second``, ``same`` and ``fold``.

    ``person`` and ``picture`` label each face. Of a person's faces in one picture only the first
    is used, and no pair lies in one picture. No person is in two folds. Every fold has equally
    many pairs of one person, which come first, and of two. People are drawn evenly, so that none
    dominates. Time and memory grow with the faces and with the pairs that are returned.
    """
    labels = {"person": np.asarray(person), "picture": np.asarray(picture)}
    faces = pd.DataFrame({key: pd.factorize(values)[0] for key, values in labels.items()})
    faces = faces.drop_duplicates().sort_values("person", kind="stable")
    counts = np.bincount(faces["person"])
    count = min(FOLDS, len(counts) // 2, int((counts > 1).sum()), n // 2)
    # Dealing people out from the one with most faces gives every fold some with several.
    rank = np.argsort(np.argsort(-counts, kind="stable"))
    folds = [_Fold(faces[rank[faces["person"]] % count == fold]) for fold in range(count)]
    each = min((min(n // (2 * count), fold.most) for fold in folds), default=0)
    if not each:
        raise InputError("`pairs` needs two people to test on, one with two different photos")
    if (drawn := 2 * count * each) <= n - 2 * count:
        warnings.warn(f"there are faces for only {drawn:,} of the {n:,} pairs", stacklevel=3)
    rng = np.random.default_rng(seed)
    rows = np.vstack([fold.draw(each, rng) for fold in folds])
    block = np.arange(drawn) // each
    return pd.DataFrame(
        {"first": rows[:, 0], "second": rows[:, 1], "same": block % 2 == 0, "fold": block // 2}
    )


class _Fold:
    """Faces in order of their person. Pairs are numbered, so drawing needs no list of them."""

    def __init__(self, faces: pd.DataFrame) -> None:
        self.rows, self.picture = faces.index.to_numpy(), faces["picture"].to_numpy()
        _, self.starts, self.sizes = np.unique(
            faces["person"], return_index=True, return_counts=True
        )
        self.ends = np.repeat(self.starts + self.sizes, self.sizes)
        self.in_one_picture = int(_two_of(np.unique(self.picture, return_counts=True)[1]).sum())
        self.across = int((len(faces) - self.ends).sum())
        self.most = min(int(_two_of(self.sizes).sum()), self.across - self.in_one_picture)

    def draw(self, count: int, rng: np.random.Generator) -> np.ndarray:
        return self.rows[np.vstack([self._same(count, rng), self._different(count, rng)])]

    def _same(self, count: int, rng: np.random.Generator) -> np.ndarray:
        possible = _two_of(self.sizes)
        offsets, numbers = possible.cumsum() - possible, []
        people = rng.permutation(np.flatnonzero(possible))[:count]
        # Each person gives an equal share of what is still wanted, or all the pairs they have.
        for turn, person in enumerate(people[np.argsort(possible[people], kind="stable")]):
            share = min(possible[person], count // (len(people) - turn))
            numbers.append(offsets[person] + rng.choice(possible[person], share, replace=False))
            count -= share
        after = np.arange(len(self.rows)) + 1
        return _numbered(rng.permutation(np.concatenate(numbers)), after, self.ends - after)

    def _different(self, count: int, rng: np.random.Generator) -> np.ndarray:
        people = np.sort(rng.integers(len(self.sizes), size=(3 * count, 2)))
        people = people[people[:, 0] != people[:, 1]]
        even = self.starts[people] + rng.integers(self.sizes[people])
        # Where drawing people evenly gives too few different pairs, any others make up the number.
        numbers = rng.choice(self.across, count + self.in_one_picture, replace=False)
        pairs = np.vstack([even, _numbered(numbers, self.ends, len(self.rows) - self.ends)])
        apart = pairs[self.picture[pairs[:, 0]] != self.picture[pairs[:, 1]]]
        return pd.DataFrame(apart).drop_duplicates().to_numpy()[:count]


def _two_of(sizes: np.ndarray) -> np.ndarray:
    return sizes * (sizes - 1) // 2


def _numbered(numbers: np.ndarray, starts: np.ndarray, partners: np.ndarray) -> np.ndarray:
    """The pairs with these numbers, where face i has so many partners, from ``starts[i]`` on."""
    ends = partners.cumsum()
    first = np.searchsorted(ends, numbers, side="right")
    return np.column_stack([first, starts[first] + numbers - (ends - partners)[first]])
