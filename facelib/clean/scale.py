"""How alike two faces of one person are, and two faces of two, estimated from the crawl itself.

Pairs of faces under one name are a mixture of both kinds, and so are pairs under two names, in
other shares. Fitting that mixture needs no clean label, and suits any embedding.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, ndtr

from facelib.clean.evidence import Curves, cosines

_MIN_SEPARATION = 2.4
_NAMES_TO_CENTRE = 8
_FEW_DIMENSIONS = 8
_PAIRS = 100_000
_COPY_DISTANCE = 0.25  # Against the distance between two photos of one person.
_UNRELATED = 0.3  # Two faces with a mean cosine below this are two people in any embedding.
_NO_SCALE = (0.0, 1.0, 0.0, 1.0)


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


def pairs_within(folders: np.ndarray, reach: int) -> tuple[np.ndarray, np.ndarray]:
    """Each face with the next ``reach`` faces of its folder, in a fixed random order."""
    shuffled = np.random.default_rng(0).permutation(np.flatnonzero(folders >= 0))
    order = shuffled[np.argsort(folders[shuffled], kind="stable")]
    first = np.concatenate([order[:-step] for step in range(1, reach + 1)])
    second = np.concatenate([order[step:] for step in range(1, reach + 1)])
    together = folders[first] == folders[second]
    return first[together], second[together]


def estimate_scale(X: np.ndarray, folders: np.ndarray) -> tuple[Scale, float]:
    """The scale, and the share of pairs within a folder that show one person."""
    rng = np.random.default_rng(0)
    centre = _centre(X, folders)
    Z = _unit_rows(X, centre)
    first, second = pairs_within(folders, int(np.clip(_PAIRS // len(X), 1, 200)))
    sample = rng.permutation(len(first))[:_PAIRS]
    within = cosines(Z, first[sample], second[sample])
    first, second = rng.integers(len(X), size=(2, min(_PAIRS, len(X) ** 2)))
    apart = (folders[first] != folders[second]) | (folders[first] < 0)
    across = cosines(Z, first[apart], second[apart])

    scale, share = _fit_without_copies(centre, within, across)
    if not len(across) and scale.other_mean > _UNRELATED:
        # Under one name alone, these may as well be one person's better and worse likenesses.
        return Scale(centre, *_NO_SCALE), 0.0
    return scale, share


def _fit_without_copies(
    centre: np.ndarray, within: np.ndarray, across: np.ndarray
) -> tuple[Scale, float]:
    """Copies must not pass for one person's photos, yet some embeddings put those just as close."""
    floor = np.quantile(np.concatenate([across if len(across) else within, [1]]), 0.3)

    def level(part: float) -> float:
        return floor + part * (1 - floor)

    def fit(ceiling: float) -> tuple[Scale, float]:
        curves, share = _fit_mixture(within[within < ceiling], across[across < ceiling])
        return Scale(centre, *curves), share

    scale, share = fit(level(0.9))
    close = np.sum(within >= level(0.6))
    found = scale.tells_people_apart and share * len(within) > 0.05 * close
    like_copies = scale.same_mean >= level(0.7)
    if close < 0.02 * len(within) or (found and not like_copies):
        return scale, share
    # Many pairs are close. They are copies if folders also hold a likeness beneath them.
    lower, chance = within[within < level(0.6)], across[across < level(0.6)]
    tail = ndtr((level(0.6) - scale.same_mean) / scale.same_sd) * share * len(within)
    expected = 0.01 * len(lower) + found * tail
    excess = np.sum(lower > np.quantile(chance, 0.99)) - expected if len(chance) >= 100 else 0
    if excess > 0.05 * close + 3 * np.sqrt(expected):
        return fit(level(0.6)) if like_copies else (scale, share)
    return fit(scale.copy_cosine if found else 1 - 1e-6)


def _centre(X: np.ndarray, folders: np.ndarray) -> np.ndarray:
    """What all faces have in common. With few names, the mean would be those people's likeness."""
    sizes = np.bincount(folders + 1)
    if X.shape[1] <= _FEW_DIMENSIONS:
        # Directions alone would confuse points in so few dimensions: view them from outside.
        radius = np.sqrt(X.var(axis=0).sum())
        return np.append(X.mean(axis=0, dtype=float), -3 * (radius or 1))
    if np.count_nonzero(sizes) < _NAMES_TO_CENTRE:
        return np.zeros(X.shape[1])
    weights = 1 / sizes[folders + 1]
    return ((weights / weights.sum()).astype(X.dtype) @ X).astype(float)


def _unit_rows(X: np.ndarray, centre: np.ndarray) -> np.ndarray:
    Z = np.empty((len(X), len(centre)), np.float32)
    for start in range(0, len(X), 8192):
        block = X[start : start + 8192]
        block = np.pad(block, ((0, 0), (0, len(centre) - X.shape[1]))) - centre
        Z[start : start + 8192] = block / np.linalg.norm(block, axis=1, keepdims=True).clip(1e-300)
    return Z


def _fit_mixture(within: np.ndarray, across: np.ndarray) -> tuple[list[float], float]:
    """EM for two normal curves that both samples share, each sample in its own proportion."""
    if len(within) < 2:
        return list(_NO_SCALE), 0.0
    # Quantiles stand for the samples, which makes many steps cheap.
    samples = [s for s in (within, across) if len(s)]
    values = [
        np.quantile(s, (np.arange(k) + 0.5) / k) for s in samples for k in [min(len(s), 4000)]
    ]
    x, kind = np.concatenate(values), np.repeat(np.arange(len(values)), [len(v) for v in values])
    low, high = np.quantile(samples[-1], 0.3), np.quantile(within, 0.998)
    same = (x > (low + high) / 2).astype(float)
    # A few imagined pairs keep the curves from shrinking onto a handful of real ones.
    usual_variance = max((high - low) / 8, 1e-7) ** 2
    for _ in range(60):
        weights = np.array([1 - same, same]) + 1e-12
        mean = weights @ x / weights.sum(axis=1)
        squares = (x - mean[:, None]) ** 2
        variance = ((weights * squares).sum(axis=1) + 4 * usual_variance) / (
            weights.sum(axis=1) + 4
        )
        share = (np.bincount(kind, same) + 0.01) / (np.bincount(kind) + 0.02)
        # One-sided, as in `evidence`.
        squares[0, x < mean[0]] = squares[1, x > mean[1]] = 0
        surprise = squares / variance[:, None] + np.log(variance)[:, None]
        same = expit(np.log(share / (1 - share))[kind] + (surprise[0] - surprise[1]) / 2)
    sd = np.sqrt(variance)
    return [float(mean[0]), float(sd[0]), float(mean[1]), float(sd[1])], float(share[0])
