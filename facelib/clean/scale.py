"""How alike two faces of one person are, and two faces of two, estimated from the crawl itself.

Pairs of faces under one name are a mixture of both kinds, and so are pairs under two names, in
other shares. Fitting that mixture needs no clean label, and suits any embedding.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit, gammaincinv

from facelib.clean.constants import (
    BEYOND_CHANCE,
    COPY_DISTANCE,
    FEW,
    IDENTICAL,
    QUANTILES,
    SCALE_FACES,
    SCALE_PAIRS,
    UNRELATED,
    WEAK,
    Constants,
)
from facelib.clean.evidence import Curves, cosines
from facelib.search.features import unit_rows

_NO_CURVES = Curves(0.0, 1.0, 0.0, 1.0)


@dataclass(frozen=True, eq=False)
class Scale:
    """Mean and deviation of the cosine of two faces, once ``centre`` is taken from both."""

    centre: np.ndarray
    other_mean: float
    other_sd: float
    same_mean: float
    same_sd: float

    def embed(self, X: np.ndarray) -> np.ndarray:
        """Unit rows, whose dot products are the cosines."""
        Z = np.empty((len(X), len(self.centre)), np.float32)
        for start in range(0, len(X), 8192):
            block = X[start : start + 8192].astype(float)
            block = np.pad(block, ((0, 0), (0, 1))) if Z.shape[1] > X.shape[1] else unit_rows(block)
            Z[start : start + 8192] = unit_rows(block - self.centre)
        return Z

    @property
    def curves(self) -> Curves:
        return Curves(*map(float, (self.other_mean, self.other_sd, self.same_mean, self.same_sd)))

    @property
    def separation(self) -> float:
        return float(self.curves.separation)

    @property
    def tells_people_apart(self) -> bool:
        return self.separation >= WEAK


SFACE_SCALE = Scale(np.zeros(128), other_mean=0.1, other_sd=0.1, same_mean=0.62, same_sd=0.13)
"""Rounded from estimates on web photos."""


def estimate_scale(
    X: np.ndarray, folders: np.ndarray, photos: np.ndarray, usual: Scale | None, c: Constants
) -> tuple[Scale, float, float]:
    """The scale, the share of pairs in a folder that show one person, and the cosine of copies.

    ``usual`` stands in where the crawl is too small, or has too few pairs, to show its own.
    """
    rng = np.random.default_rng(0)
    sample = _even_sample(folders, rng)
    X, folders, photos = X[sample], folders[sample], photos[sample]
    blank = Scale(_centre(X, folders) if c.centred else np.zeros(X.shape[1]), *_NO_CURVES)
    Z = blank.embed(X)
    # Where few names have two faces, the faces without a name are the only folder to learn from.
    few_pairs = (
        np.sum(folders >= 0) - len(np.unique(folders[folders >= 0])) < np.sum(folders < 0) / 4
    )
    mates = _pairs_within(folders + few_pairs, min(SCALE_PAIRS // len(X), 200))
    mates = mates[:, photos[mates[0]] != photos[mates[1]]]
    anyone = rng.integers(len(X), size=(2, min(SCALE_PAIRS, len(X) ** 2)))
    apart = (folders[anyone[0]] != folders[anyone[1]]) | (folders[anyone[0]] < 0)
    anyone = anyone[:, apart & (anyone[0] != anyone[1])]
    within, across = (cosines(Z, a.copy(), Z, b.copy()) for a, b in (mates, anyone))

    def fit(ceiling: float) -> tuple[Scale, float]:
        """Of two faces closer than the ceiling, one is a copy and is left out."""
        copies = mates[:, within > ceiling].max(axis=0)
        kept = within[~np.isin(mates, copies).any(axis=0)]
        curves, share = _fit_mixture(kept, across[across <= ceiling])
        return Scale(blank.centre, *curves), share

    floor = np.quantile(np.append(across if len(across) else within, 1), 0.3)
    chance = _by_chance(across.mean(), across.std(), 1e-7) if len(across) else -1
    scale, share = fit(max(floor + 0.9 * (1 - floor), chance))
    if not (usual or scale.separation):
        # Nothing but the closest pairs is alike, so those are people and not copies.
        scale, share = fit(IDENTICAL)
    if not len(across) and scale.other_mean > UNRELATED:
        scale = blank  # Under one name, these may be one person's better and worse likenesses.
    too_few = len(X) < (10 if scale.tells_people_apart else 100)
    if usual and (too_few or not scale.separation):
        return usual, 0.5, _copy_cosine(usual, -1)
    return scale, share, _copy_cosine(scale, chance)


def _pairs_within(folders: np.ndarray, reach: int) -> np.ndarray:
    """(2, pairs): each face with the next ``reach`` of its folder, in a fixed random order."""
    shuffled = np.random.default_rng(0).permutation(np.flatnonzero(folders >= 0))
    order = shuffled[np.argsort(folders[shuffled], kind="stable")]
    pairs = np.hstack([[order[:-step], order[step:]] for step in range(1, reach + 1)])
    return pairs[:, folders[pairs[0]] == folders[pairs[1]]]


def _fit_mixture(within: np.ndarray, across: np.ndarray) -> tuple[Curves, float]:
    """EM for two normal curves that both samples share, each sample in its own proportion.

    Also returns the share of ``within`` that belongs to the upper curve.
    """
    if len(within) < 2:
        return _NO_CURVES, 0.0
    samples = [s for s in (within, across) if len(s)]
    # Quantiles stand for the samples, which makes many steps cheap.
    sizes = [min(len(s), QUANTILES) for s in samples]
    ranks = [
        ((np.arange(k) + 0.5) / k * len(s)).astype(int) for s, k in zip(samples, sizes, strict=True)
    ]
    x = np.concatenate([np.sort(s)[rank] for s, rank in zip(samples, ranks, strict=True)])
    kind = np.repeat(np.arange(len(sizes)), sizes)
    low, high = np.quantile(samples[-1], 0.3), np.quantile(within, 0.998)
    same = (x > (low + high) / 2).astype(float)
    imagined = max((high - low) / 8, 1e-7) ** 2  # Keeps a curve from shrinking onto a few pairs.
    for _ in range(60):
        weights = np.array([1 - same, same]) + 1e-12
        mean = weights @ x / weights.sum(axis=1)
        squares = (x - mean[:, None]) ** 2
        variance = ((weights * squares).sum(axis=1) + 4 * imagined) / (weights.sum(axis=1) + 4)
        share = (np.bincount(kind, same) + 0.01) / (np.bincount(kind) + 0.02)
        squares[0, x < mean[0]] = squares[1, x > mean[1]] = 0  # One-sided, as in `evidence`.
        surprise = squares / variance[:, None] + np.log(variance)[:, None]
        same = expit(np.log(share / (1 - share))[kind] + (surprise[0] - surprise[1]) / 2)
    sd = np.sqrt(variance)
    # EM cuts any curve in two. The upper one is real if it stands apart, or follows the folders.
    stands_apart = mean[1] - mean[0] > BEYOND_CHANCE * sd[0] and share[0] * len(within) > 2
    error = x.std() * np.sqrt(sum(1 / len(s) for s in samples))
    if not stands_apart and within.mean() - samples[-1].mean() <= BEYOND_CHANCE * error:
        return _NO_CURVES, 0.0
    return Curves(float(mean[0]), float(sd[0]), float(mean[1]), float(sd[1])), float(share[0])


def _copy_cosine(scale: Scale, chance: float) -> float:
    """Far closer than one person's photos are, and than two people come by ``chance``."""
    close = 1 - COPY_DISTANCE * (1 - scale.same_mean)
    return min(max(close, chance, _by_chance(scale.same_mean, scale.same_sd, 1e-3)), IDENTICAL)


def _by_chance(mean: float, sd: float, share: float) -> float:
    """The cosine that this share of pairs exceeds, if 1 - cosine has a gamma distribution."""
    shape = max((1 - mean) / max(sd, 1e-9), 1e-3) ** 2
    return min(1 - (1 - mean) * gammaincinv(shape, share) / shape, IDENTICAL)


def _even_sample(folders: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Faces in random order, no more of a huge folder than of a large one."""
    order = rng.permutation(len(folders))
    turn = rng.permutation(folders.max() + 2)[folders[order]]
    place = pd.Series(turn).groupby(turn).cumcount().to_numpy()
    most = np.where(folders[order] < 0, QUANTILES, max(50, QUANTILES // (folders.max() + 2)))
    kept = np.flatnonzero(place < most)
    return order[np.sort(kept[np.argsort(turn[kept], kind="stable")[:SCALE_FACES]])]


def _centre(X: np.ndarray, folders: np.ndarray) -> np.ndarray:
    """What all faces have in common: a mean in which each person counts about once."""
    if X.shape[1] <= FEW:
        # Directions alone would confuse points in so few dimensions: view them from outside.
        middle = np.median(X, axis=0).astype(float)
        return np.append(middle, -3 * (np.median(np.linalg.norm(X - middle, axis=1)) or 1))
    Z = unit_rows(X[:1000].astype(float))
    cosine = Z @ Z.T
    floor = np.quantile(cosine[:200], 0.2)
    close = cosine >= floor + 0.4 * (1 - floor)
    # A row that is far from every other, such as a placeholder, is no part of the middle.
    weights = (np.median(cosine, axis=1) > 3 * floor - 2) / close.sum(axis=1).clip(1)
    centre = weights @ Z / max(weights.sum(), 1e-9)
    if min(len(np.unique(folders)), weights.sum()) >= FEW:
        return centre
    # The mean of a few people is their likeness, and taking it away would hide them. Only an
    # offset that dwarfs their spread is cut down.
    return centre * max(1 - 2 * np.sqrt(max(1 - centre @ centre, 1e-12)), 0)
