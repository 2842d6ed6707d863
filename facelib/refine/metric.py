"""What the features say about a face's name, and the metric that goes with it.

The faces of a name scatter around its mean, with one covariance for all names. In coordinates that
make this covariance a sphere, the means themselves scatter around 0, with `separation` times its
variance. A stranger is a name of whom no face has been seen.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numba import prange
from scipy import sparse
from sklearn.utils.extmath import randomized_svd

from facelib.refine.rows import inverse, row_shares
from facelib.search.compiled import parallel_kernel
from facelib.search.kernels.exact import exact_candidates

# Longer features are cut to their principal components, which come from a sample of the faces.
_DIMENSIONS, _SAMPLE = 256, 5000
_BLOCK = 8192  # Rows at a time, so that a million faces need no further copy.


@dataclass(frozen=True, eq=False)
class Metric:
    """A linear map, and then a projection onto the unit sphere, which `lift` keeps one to one."""

    centre: np.ndarray
    projection: np.ndarray
    lift: float

    def __call__(self, X: np.ndarray) -> np.ndarray:
        Z = np.empty((len(X), self.projection.shape[1] + 1), X.dtype)
        Z[:, -1] = self.lift
        for rows in _blocks(len(X)):
            Z[rows, :-1] = (X[rows] - self.centre) @ self.projection
            Z[rows] /= np.linalg.norm(Z[rows], axis=1, keepdims=True)
        return Z


@dataclass(frozen=True, eq=False)
class Components:
    """The faces as centred `points` (n, d), which are ``(X - centre) @ axes``.

    In their units, near faces differ by about 1 in each dimension.
    """

    points: np.ndarray
    centre: np.ndarray
    axes: np.ndarray

    @classmethod
    def of(cls, X: np.ndarray, near: float) -> Self:
        """`near` is the usual distance between neighbours."""
        centre = X.mean(axis=0, dtype=float)
        if X.shape[1] <= _DIMENSIONS:
            axes = np.eye(X.shape[1])
        else:
            sample = ((X[:: len(X) // _SAMPLE + 1] - centre) / near).astype(np.float32)
            axes = randomized_svd(sample, _DIMENSIONS, n_iter=2, random_state=0)[2].T.astype(float)
        axes *= np.sqrt(axes.shape[1]) / near
        points = np.empty((len(X), axes.shape[1]), np.float32)
        for rows in _blocks(len(X)):
            points[rows] = (X[rows] - centre) @ axes
        return cls(points, centre, axes)


@dataclass(frozen=True, eq=False)
class Scatter:
    """The names' means and their shared covariance, fitted to soft labels R (n, m)."""

    R: sparse.csr_array
    whitening: np.ndarray
    """(d, d). It makes the covariance a sphere, in which the faces have variance 1."""
    Z: np.ndarray
    """(n, d), the whitened faces."""
    sums: np.ndarray
    """(m, d), the sum of each name's whitened faces."""
    counts: np.ndarray
    variance: float
    """Within a name, per dimension, before whitening."""
    separation: float
    """The variance between names, as a share of that within one."""
    influence: float
    """The weight of one face in the covariance."""

    @classmethod
    def fit(cls, points: np.ndarray, R: sparse.csr_array, roundness: float) -> Self:
        """The covariance is drawn towards a sphere, as if by `roundness` faces per dimension."""
        d, counts, weights = points.shape[1], R.sum(axis=0), R.sum(axis=1)
        sums = R.T.astype(np.float32) @ points
        means = (sums * inverse(counts)[:, None]).astype(np.float32)

        # One imagined face, scattered as neighbours are, serves where no name has two faces.
        within, shares = np.eye(d) / 2, row_shares(R).astype(np.float32)
        for rows in _blocks(len(points)):
            residuals = points[rows] - shares[rows] @ means
            residuals *= np.sqrt(weights[rows, None], dtype=np.float32)
            within += residuals.T @ residuals
        # A face that is torn between names adds the spread of their means.
        torn = sparse.diags_array(counts) - R.T @ shares
        within += means.T @ (torn @ means)
        spent = R.power(2).sum(axis=0) @ inverse(counts)  # Degrees of freedom, on the means.
        freedom = 1 + max(counts.sum() - spent, 0)
        within /= freedom

        shrinkage = 1 - freedom / (freedom + roundness * d)
        variances, directions = np.linalg.eigh(within)
        variances = np.maximum(variances, 0)
        shrunk = (1 - shrinkage) * variances + shrinkage * variances.mean()
        unit = np.mean(variances / shrunk)
        whitening = directions / np.sqrt(unit * shrunk)

        # The method of moments, as in a one-way analysis of variance.
        sums = sums @ whitening
        between = np.square(sums).sum(axis=1) @ inverse(counts) / d - spent * (1 - 1 / len(counts))
        separation = between / max(counts.sum() - counts @ counts * inverse(counts.sum()), 1)
        Z = points @ whitening.astype(np.float32)
        influence = (1 - shrinkage) / freedom * unit
        return cls(
            R, whitening, Z, sums, counts, variances.mean(), max(separation, 1e-3), influence
        )

    @property
    def means(self) -> np.ndarray:
        """(m, d). The mean of a name with few faces is drawn towards 0."""
        return self.sums / (self.counts + 1 / self.separation)[:, None]

    def nearest_names(self, faces: np.ndarray, k: int) -> np.ndarray:
        """The k names whose means are nearest to each of these faces."""
        means = self.means.astype(np.float32)
        return exact_candidates(means, self.Z[faces], min(k, len(means)))

    def log_densities(self, pairs: sparse.csr_array, tails: float) -> np.ndarray:
        """For each stored (face, name), the face's log density by what the other faces say.

        Column m is the stranger. The density is Student's, with `tails` degrees of freedom.
        """
        densities = np.empty(pairs.nnz)
        sums = np.vstack([self.sums, np.zeros(self.Z.shape[1])]).astype(np.float32)
        R = (self.R.indptr.astype(np.int64), self.R.indices.astype(np.int32), self.R.data)
        _left_out(
            self.Z,
            R,
            (pairs.indptr.astype(np.int64), pairs.indices.astype(np.int32), densities),
            sums,
            np.append(self.counts, 0),
            float(self.separation),
            float(self.influence),
            float(tails),
        )
        return densities

    def metric(self, components: Components, tails: float, floor: float) -> Metric:
        """Weigh each whitened direction by the share of its variance that lies between names.

        The given features are added with the weight `floor`. They keep what the means do not show,
        such as the likeness of two photos from one event, and take over where the means coincide.
        """
        weighted = self.means * np.sqrt(self.counts * inverse(self.counts.sum()))[:, None]
        between, directions = np.linalg.eigh(weighted.T @ weighted)
        between = np.maximum(between, 0)
        learnt = self.whitening @ directions * np.sqrt(between / (1 + between))
        # The distance is sqrt(vᵀAv), and a sum of two metrics is the sum of their matrices.
        A = learnt @ learnt.T + floor / self.variance * np.eye(len(learnt))
        weights, axes = np.linalg.eigh(A)
        projection = components.axes @ (axes * np.sqrt(np.maximum(weights, 0)))[:, ::-1]
        lift = np.sqrt(tails * (between.mean() + floor))
        return Metric(components.centre, projection, float(lift))


def _blocks(n: int) -> list[slice]:
    return [slice(start, start + _BLOCK) for start in range(0, n, _BLOCK)]


@parallel_kernel
def _left_out(
    Z: np.ndarray,
    R: tuple,
    pairs: tuple,
    sums: np.ndarray,
    counts: np.ndarray,
    separation: float,
    influence: float,
    tails: float,
) -> None:
    """Take each face out of the means, and out of the covariance by Sherman and Morrison's rule."""
    (label_start, label, soft), (pair_start, name, densities) = R, pairs
    n, d = Z.shape
    for i in prange(n):
        z, labels = Z[i], range(label_start[i], label_start[i + 1])
        weight = 1e-300
        for e in labels:
            weight += soft[e]
        residual, others = z.copy(), 1.0
        for e in labels:
            part = soft[e] / weight / counts[label[e]]
            others -= part * soft[e]
            for c in range(d):
                residual[c] -= np.float32(part) * sums[label[e], c]
        length = 0.0
        for c in range(d):
            length += residual[c] ** 2
        pull = influence * weight / max(others, 1e-3)
        stretch = pull / max(1 - pull * length, 1e-3)

        for pair in range(pair_start[i], pair_start[i + 1]):
            k, own = name[pair], 0.0
            for e in labels:
                own += soft[e] * (label[e] == k)
            seen = max(counts[k] - own, 0.0) + 1 / separation
            of_face, of_sum = np.float32(1 + own / seen), np.float32(1 / seen)
            squares = along = np.float32(0)
            for c in range(d):
                difference = of_face * z[c] - of_sum * sums[k, c]
                squares += difference * difference
                along += difference * residual[c]
            # The uncertainty of the mean widens the density.
            distance, variance = squares + stretch * along**2, 1 + 1 / seen
            densities[pair] = (
                tails * np.log(variance) - (tails + d) * np.log(tails * variance + distance)
            ) / 2
