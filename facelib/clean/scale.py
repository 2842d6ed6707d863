"""How alike two faces of one person are, and two faces of two, estimated from the crawl itself.

Pairs of faces under one name are a mixture of both kinds, and so are pairs under two names, in
other shares. Fitting that mixture needs no clean label, and suits any embedding.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from facelib.clean.evidence import Curves, cosines
from facelib.clean.mixture import NO_CURVES, fit_mixture

_MIN_SEPARATION = 2.4
_PEOPLE_TO_CENTRE = 8
_CENTRE_FACES = 2000
_FEW_DIMENSIONS = 8
_PAIRS = 100_000
_COPY_DISTANCE = 0.25  # Against the distance between two photos of one person.
_UNRELATED = 0.3  # Two faces with a mean cosine below this are two people in any embedding.


@dataclass(frozen=True, eq=False)
class Scale:
    """Mean and deviation of the cosine of two faces, once ``centre`` is taken from both."""

    centre: np.ndarray
    other_mean: float
    other_sd: float
    same_mean: float
    same_sd: float

    def embed(self, X: np.ndarray) -> np.ndarray:
        return _unit_rows(X, self.centre)

    @property
    def curves(self) -> Curves:
        return (
            float(self.other_mean),
            float(self.other_sd),
            float(self.same_mean),
            float(self.same_sd),
        )

    @property
    def separation(self) -> float:
        """The distance between the two means in deviations (d-prime)."""
        spread = np.sqrt((self.same_sd**2 + self.other_sd**2) / 2)
        return float((self.same_mean - self.other_mean) / spread)

    @property
    def tells_people_apart(self) -> bool:
        return self.separation >= _MIN_SEPARATION

    @property
    def copy_cosine(self) -> float:
        return 1 - _COPY_DISTANCE * (1 - self.same_mean)


SFACE_SCALE = Scale(np.zeros(128), other_mean=0.1, other_sd=0.1, same_mean=0.62, same_sd=0.13)
"""Rounded from estimates on web photos."""


def pairs_within(folders: np.ndarray, reach: int) -> tuple[np.ndarray, np.ndarray]:
    """Each face with the next ``reach`` faces of its folder, in a fixed random order."""
    shuffled = np.random.default_rng(0).permutation(np.flatnonzero(folders >= 0))
    order = shuffled[np.argsort(folders[shuffled], kind="stable")]
    first = np.concatenate([order[:-step] for step in range(1, reach + 1)])
    second = np.concatenate([order[step:] for step in range(1, reach + 1)])
    together = folders[first] == folders[second]
    return first[together], second[together]


def estimate_scale(X: np.ndarray, folders: np.ndarray, usual: Scale | None) -> tuple[Scale, float]:
    """The scale, and the share of pairs within a folder that show one person.

    ``usual`` stands in where the crawl is too small, or has too few pairs, to show its own.
    """
    rng = np.random.default_rng(0)
    centre = _centre(X, folders)
    mates = np.array(pairs_within(folders, int(np.clip(_PAIRS // len(X), 1, 200))))
    anyone = rng.integers(len(X), size=(2, min(_PAIRS, len(X) ** 2)))
    apart = (folders[anyone[0]] != folders[anyone[1]]) | (folders[anyone[0]] < 0)
    mates, anyone = mates[:, rng.permutation(mates.shape[1])[:_PAIRS]], anyone[:, apart]
    Z = _unit_rows(X, centre)
    within, across = (_Pairs(pairs, cosines(Z, *pairs.copy("C"))) for pairs in (mates, anyone))

    scale, share = _fit_without_copies(centre, within, across)
    if not apart.any() and scale.other_mean > _UNRELATED:
        # Under one name alone, these may as well be one person's better and worse likenesses.
        scale = Scale(centre, *NO_CURVES)
    too_few = len(X) < (10 if scale.tells_people_apart else 100)
    return (usual, 0.5) if usual and (too_few or scale.curves == NO_CURVES) else (scale, share)


class _Pairs(NamedTuple):
    faces: np.ndarray
    cosines: np.ndarray

    def below(self, ceiling: float) -> np.ndarray:
        return self.cosines[self.cosines < ceiling]

    def without(self, faces: np.ndarray) -> np.ndarray:
        return self.cosines[~np.isin(self.faces, faces).any(axis=0)]


def _fit_without_copies(centre: np.ndarray, within: _Pairs, across: _Pairs) -> tuple[Scale, float]:
    """Copies must not pass for one person's photos, yet some embeddings put those just as close."""
    floor = np.quantile(np.append((across if len(across.cosines) else within).cosines, 1), 0.3)
    near, nearer, nearest = floor + np.array([0.6, 0.7, 0.9]) * (1 - floor)

    def fit(ceiling: float) -> tuple[Scale, float]:
        curves, share = fit_mixture(within.below(ceiling), across.below(ceiling))
        return Scale(centre, *curves), share

    scale, share = fit(nearest)
    close = within.cosines >= near
    # Nearer to chance, the upper curve may be no more than a pair of look-alikes.
    beyond_chance = scale.same_mean > scale.other_mean + 4.5 * scale.other_sd
    found = scale.tells_people_apart and beyond_chance and share * len(close) > 2
    if close.sum() < 0.02 * len(close) or (found and scale.same_mean < nearer):
        return scale, share

    # Many pairs are close. They are copies if the other faces of a folder are alike too.
    others, chance = within.without(within.faces[:, close]), across.without(within.faces[:, close])
    expected = 0.01 * len(others)
    excess = np.sum(others > np.quantile(chance, 0.99)) - expected if len(chance) >= 100 else 0
    if excess > min(0.03 * len(others), close.sum() / 20) + 4 * np.sqrt(expected):
        return (scale, share) if scale.same_mean < nearer else fit(near)
    if not found:
        # Then they are people, provided that nothing trails from them down towards chance.
        tight, tight_share = fit(1 - 1e-6)
        narrow = tight.same_sd < 0.1 * (tight.same_mean - tight.other_mean)
        return (tight, tight_share) if narrow else (scale, share)
    cut_short = scale.same_mean + 1.5 * scale.same_sd > nearest
    return fit(scale.copy_cosine) if cut_short else (scale, share)


def _centre(X: np.ndarray, folders: np.ndarray) -> np.ndarray:
    """What all faces have in common: a mean in which each person counts about once."""
    sample = X[np.random.default_rng(0).permutation(len(X))[:_CENTRE_FACES]].astype(float)
    if X.shape[1] <= _FEW_DIMENSIONS:
        # Directions alone would confuse points in so few dimensions: view them from outside.
        return np.append(sample.mean(axis=0), -3 * (np.sqrt(sample.var(axis=0).sum()) or 1))
    nothing = np.zeros(X.shape[1])
    Z = _unit_rows(sample, nothing).astype(float)
    cosine = Z @ Z.T
    floor = np.quantile(cosine[:200], 0.2)
    weights = 1 / (cosine >= floor + 0.4 * (1 - floor)).sum(axis=1).clip(1)
    # The mean of a few people is their likeness, and taking it away would hide them.
    few = min(len(np.unique(folders)), weights.sum()) < _PEOPLE_TO_CENTRE
    return nothing if few else weights @ sample / weights.sum()


def _unit_rows(X: np.ndarray, centre: np.ndarray) -> np.ndarray:
    Z = np.empty((len(X), len(centre)), np.float32)
    for start in range(0, len(X), 8192):
        block = X[start : start + 8192]
        block = np.pad(block, ((0, 0), (0, len(centre) - X.shape[1]))) - centre
        Z[start : start + 8192] = block / np.linalg.norm(block, axis=1, keepdims=True).clip(1e-300)
    return Z
