"""How much the density and the votes count, and Bayes' rule, for pairs of a face and a name.

Given all other faces, a face is of name k with a probability that is proportional to

    share[k] * density[k] ** weights.density * (1 + votes[k] / knee) ** weights.votes.

A stranger is one more name, with no votes. The label is the face's name or, for a stranger and
with probability `weights.noise`, one drawn from all the given labels.
"""

from typing import NamedTuple

import numpy as np
from scipy import optimize, special


class Weights(NamedTuple):
    """What is fitted to the given labels."""

    density: float
    votes: float
    noise: float


# A few labels say little, so the logarithm of each power has a normal prior around its usual value.
USUAL = Weights(density=1.0, votes=4.0, noise=0.1)
_PRECISION = 2.0
_LEAST_NOISE, _MOST_NOISE = 0.001, 0.95


class Evidence(NamedTuple):
    """The terms of the model for each pair. The pairs are in order of their faces."""

    sizes: np.ndarray
    """How many pairs each face has."""
    log_share: np.ndarray
    logs: np.ndarray
    """(2, pairs): the logarithms of the density and of ``1 + votes / knee``."""
    match: np.ndarray
    """How much likelier the face's label would be, without noise, than one drawn at random."""

    def sample(self, faces: np.ndarray, stands_for: np.ndarray) -> "Evidence":
        """The pairs of some ascending faces, where each pair `stands_for` that many names."""
        kept = np.repeat(np.bincount(faces, minlength=len(self.sizes)) > 0, self.sizes)
        log_share = self.log_share[kept] + np.log(stands_for[kept])
        logs = self.logs.compress(kept, axis=1)
        return Evidence(self.sizes[faces], log_share, logs, self.match[kept])

    def bayes(self, weights: Weights) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each pair's probability without and with the label, and each label's likelihood."""
        starts = np.cumsum(self.sizes) - self.sizes
        logs = self.log_share + weights.density * self.logs[0] + weights.votes * self.logs[1]
        logs -= np.maximum.reduceat(logs, starts).repeat(self.sizes)
        prior = np.exp(np.maximum(logs, -600))  # A sure stranger still has a likeliest name.
        prior /= np.add.reduceat(prior, starts).repeat(self.sizes)
        joint = prior * (weights.noise + (1 - weights.noise) * self.match)
        likelihood = np.add.reduceat(joint, starts)
        return prior, joint / likelihood.repeat(self.sizes), likelihood

    def errors(self, weights: Weights) -> np.ndarray:
        """How many faces the density alone is expected to name wrongly, and the votes alone."""
        starts, posterior = np.cumsum(self.sizes) - self.sizes, self.bayes(weights)[1]
        best = np.maximum.reduceat(self.logs, starts, axis=1).repeat(self.sizes, axis=1)
        chosen = self.logs == best
        ties = np.add.reduceat(chosen, starts, axis=1, dtype=int).repeat(self.sizes, axis=1)
        return len(starts) - chosen / ties @ posterior

    def fit(self, start: Weights, least_noise: float, caution: float) -> Weights:
        """The weights that predict the labels best. Noise costs `caution` in log likelihood."""
        least_noise = max(least_noise, _LEAST_NOISE)
        # Near no noise, the slope in its log odds is too flat for the search to leave.
        noise = max(start.noise, USUAL.noise, least_noise)
        best = optimize.minimize(
            self.cost,
            [np.log(start.density), np.log(start.votes), special.logit(noise)],
            args=(caution,),
            jac=True,
            bounds=[(-6, 4), (-6, 4), special.logit([min(least_noise, _MOST_NOISE), _MOST_NOISE])],
            options={"ftol": 1e-5, "maxiter": 25},
        )
        return _weights(best.x)

    def cost(self, theta: np.ndarray, caution: float) -> tuple[float, np.ndarray]:
        """Minus the log posterior, and its slope in the powers' logs and the noise's logit."""
        density, votes, noise = weights = _weights(theta)
        prior, posterior, likelihood = self.bayes(weights)
        unusual = theta[:2] - np.log(USUAL[:2])
        cost = _PRECISION * unusual @ unusual / 2 + caution * noise - np.log(likelihood).sum()
        by_powers = self.logs @ (prior - posterior) * [density, votes] + _PRECISION * unusual
        by_noise = caution - prior / likelihood.repeat(self.sizes) @ (1 - self.match)
        return cost, np.append(by_powers, by_noise * noise * (1 - noise))


def _weights(theta: np.ndarray) -> Weights:
    return Weights(float(np.exp(theta[0])), float(np.exp(theta[1])), float(special.expit(theta[2])))
