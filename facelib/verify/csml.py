"""Cosine similarity metric learning (Nguyen and Bai 2010), and Hasan and Pal's CSML²."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.optimize import minimize


@dataclass(frozen=True)
class Csml:
    """Minimises, over the pairs' cosines c after a projection A (Eq. 2),

        CSML²:  (sum_same (1 - c)² + alpha sum_different (1 + c)²) / n + beta |A - A0|²
        CSML:   (sum_same (1 - c)  + alpha sum_different (1 + c) ) / n + beta |A - A0|²

    for n pairs. The second is Eq. 4, negated and rescaled. Faces come whitened, strongest component
    first, so the whitened PCA solution A0 is the first rows of the identity.
    """

    squared: bool = True
    alpha: float = 0.1
    beta: float = 0.0025
    dimensions: int = 200
    tol: float = 1e-3
    """L-BFGS stops when a step lowers the objective by less than this share of its start."""

    def fit(self, X: np.ndarray, pairs: np.ndarray, same: np.ndarray) -> tuple[np.ndarray, int]:
        """A, and how often the objective was evaluated. `pairs` (n, 2) index `X` (faces, d)."""
        used, pairs = np.unique(pairs, return_inverse=True)
        X = X[used]
        start = np.eye(min(self.dimensions, X.shape[1]), X.shape[1])
        if not len(pairs) or not start.size:
            return start.astype(X.dtype), 0
        values: list[float] = []

        def relative(flat: np.ndarray) -> tuple[float, np.ndarray]:
            value, gradient = self.objective(flat.reshape(start.shape), X, pairs, same)
            values.append(max(value, 1e-12))
            return value / values[0], gradient.ravel() / values[0]

        options = {"ftol": self.tol, "gtol": 0, "maxcor": 5}
        result = minimize(relative, start.ravel(), jac=True, method="L-BFGS-B", options=options)
        return result.x.reshape(start.shape).astype(X.dtype), len(values)

    def objective(
        self, A: np.ndarray, X: np.ndarray, pairs: np.ndarray, same: np.ndarray
    ) -> tuple[float, np.ndarray]:
        """The value and its gradient, in the precision of `X`. Each face is projected once."""
        U = X @ A.T.astype(X.dtype)
        lengths = np.sqrt(np.einsum("ij,ij->i", U, U))[:, None]
        U /= lengths.clip(1e-12, out=lengths)
        cosines = np.einsum("ij,ij->i", U[pairs[:, 0]], U[pairs[:, 1]])

        power = 2 if self.squared else 1
        sign, weight = np.where(same, 1, -1), np.where(same, 1, self.alpha) / len(pairs)
        miss = 1 - sign * cosines
        slopes = (-sign * weight * power * miss ** (power - 1)).astype(X.dtype)

        links = sparse.csr_array((slopes, tuple(pairs.T)), shape=(len(X), len(X)))
        pull = (links + links.T) @ U
        pull -= U * np.einsum("ij,ij->i", pull, U)[:, None]
        pull /= lengths
        drift = A - np.eye(*A.shape)
        value = weight @ miss**power + self.beta * np.vdot(drift, drift)
        return float(value), pull.T @ X + 2 * self.beta * drift
