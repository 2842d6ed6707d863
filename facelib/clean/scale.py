"""How alike two faces of one person are, and two faces of two, estimated from the crawl itself.

Pairs of faces under one name are a mixture of both kinds, and so are pairs under two names, in
other shares. Fitting that mixture needs no clean label, and suits any embedding.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from facelib.search.compiled import kernel

# Fitted on the validation crawls of the cleaning notebook. Hard views of a person, and
# look-alikes, are both commoner than a normal curve allows; these are Student's degrees of freedom.
_SAME_TAIL = 5.0
_OTHER_TAIL = 30.0
_PERSON_SHARE = 0.4  # Of the variance among one person's pairs: what averaging does not remove.

_MIN_SEPARATION = 3.0
_NAMES_TO_CENTRE = 8
_FEW_DIMENSIONS = 8
_PAIRS = 100_000
_COPY_DISTANCE = 0.25  # Against the distance between two photos of one person.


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
    def curves(self) -> tuple[float, float, float, float]:
        return float(self.other_mean), float(self.other_sd), float(self.same_mean), float(self.same_sd)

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


@kernel
def evidence(cosine: float, a: float, b: float, curves: tuple[float, float, float, float]) -> float:
    """Log-likelihood ratio that sets of a and b faces, with this mean cosine, show one person."""
    other_mean, other_sd, same_mean, same_sd = curves
    shared = (same_mean - other_mean) / (1 - other_mean)
    other_var = other_sd**2 * (shared + (1 - shared) / a) * (shared + (1 - shared) / b)
    same_var = same_sd**2 * (_PERSON_SHARE + (1 - _PERSON_SHARE) * (1 / a + 1 / b) / 2)
    # One-sided, so that a higher cosine is never less evidence.
    above = max(cosine - other_mean, 0.0) ** 2 / other_var
    below = min(cosine - same_mean, 0.0) ** 2 / same_var
    return (
        (_OTHER_TAIL + 1) * np.log1p(above / _OTHER_TAIL)
        - (_SAME_TAIL + 1) * np.log1p(below / _SAME_TAIL)
        + np.log(other_var / same_var)
    ) / 2


@kernel
def cosines(Z: np.ndarray, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    result = np.zeros(len(first))
    for pair in range(len(first)):
        result[pair] = dot(Z[first[pair]], Z[second[pair]])
    return result


@kernel
def dot(x: np.ndarray, y: np.ndarray) -> float:
    total = 0.0
    for c in range(len(x)):
        total += x[c] * y[c]
    return total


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

    # Copies would pass for one person's photos, so they are left out. Where one person's photos
    # are themselves as close as copies, only identical faces are.
    floor = np.quantile(np.concatenate([within, across, [1]]), 0.25)
    for copy_distance in (0.1, 1e-3):
        ceiling = 1 - max(copy_distance * (1 - floor), 1e-6)
        curves, share = _fit_mixture(within[within < ceiling], across[across < ceiling])
        scale = Scale(centre, *curves)
        cut_off = np.mean(within >= ceiling) if len(within) else 0
        if scale.tells_people_apart and (
            scale.same_mean + scale.same_sd < ceiling and share > 0.02 * cut_off
        ):
            break
    return scale, share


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
        return [0.0, 1.0, 0.0, 1.0], 0.0
    # Quantiles stand for the samples, which makes many steps cheap.
    samples = [s for s in (within, across) if len(s)]
    values = [np.quantile(s, (np.arange(k) + 0.5) / k) for s in samples for k in [min(len(s), 4000)]]
    x, kind = np.concatenate(values), np.repeat(np.arange(len(values)), [len(v) for v in values])
    low, high = np.quantile(samples[-1], 0.3), np.quantile(within, 0.998)
    same = (x > (low + high) / 2).astype(float)
    # A few imagined pairs keep the curves from shrinking onto a handful of real ones.
    usual_variance = max((high - low) / 8, 1e-7) ** 2
    for _ in range(60):
        weights = np.array([1 - same, same]) + 1e-12
        mean = weights @ x / weights.sum(axis=1)
        squares = (x - mean[:, None]) ** 2
        variance = ((weights * squares).sum(axis=1) + 4 * usual_variance) / (weights.sum(axis=1) + 4)
        share = (np.bincount(kind, same) + 0.01) / (np.bincount(kind) + 0.02)
        # One-sided, as in `evidence`.
        squares[0, x < mean[0]] = squares[1, x > mean[1]] = 0
        surprise = squares / variance[:, None] + np.log(variance)[:, None]
        same = expit(np.log(share / (1 - share))[kind] + (surprise[0] - surprise[1]) / 2)
    sd = np.sqrt(variance)
    return [float(mean[0]), float(sd[0]), float(mean[1]), float(sd[1])], float(share[0])
