"""What a crawl shows of its hard views, in which a person is not much like themselves.

Sunglasses, blur or a turned head move everybody's embedding the same way. So the faces that are
grouped already teach a linear rule for how well a face will fit its person, whoever that is.
"""

import numpy as np
import pandas as pd
from scipy.optimize import minimize_scalar
from scipy.special import log_expit

from facelib.clean.constants import RELIABLE, SAMPLE, SAMPLE_EACH, Constants
from facelib.clean.evidence import Curves, Sets, compare


def learn_hardness(
    Z: np.ndarray, people: np.ndarray, teaches: np.ndarray, sets: Sets, curves: Curves, c: Constants
) -> tuple[Curves, np.ndarray]:
    """The curves with the spread that the groups show, and each view's log odds of being hard.

    The odds are against those of a usual view. Only the views in ``teaches`` are learnt from.
    """
    rows = np.flatnonzero(teaches)
    rows = rows[pd.Series(rows).groupby(people[rows]).cumcount() < SAMPLE_EACH]
    rows = rows[:: 1 + len(rows) // SAMPLE]
    if not len(rows):
        return curves, np.zeros(len(Z))
    fit = compare(Sets.of(Z), rows, sets, people[rows], rows >= 0, curves, c).fit
    # Only the lower side of the curve is ever used.
    spread = np.sqrt((2 * np.sum(fit.clip(max=0) ** 2) + c.imagined) / (len(fit) + c.imagined))
    fit = (fit - fit.mean()) / spread

    # Ridge regression, which has an exact formula for each row's estimate from the other rows.
    A = Z[rows].astype(float)
    solver = np.linalg.solve(A.T @ A + c.ridge * np.eye(A.shape[1]), A.T)
    weights, leverage = solver @ fit, np.sum(A * solver.T, axis=1)
    expected = (Z @ weights.astype(Z.dtype)).astype(float)
    expected[rows] -= (fit - A @ weights) * leverage / (1 - leverage)
    spreads = curves._replace(same_sd=curves.same_sd * spread)
    return spreads if c.respread else curves, c.hardness * (expected[rows].mean() - expected)


def usual_share(curves: Curves, c: Constants) -> float:
    """The share of hard views to expect. The better the features, the fewer are hard for them."""
    return c.hard_share * max(curves.separation / RELIABLE, 1) ** -c.rarer


def likeliest_odds(
    hard: np.ndarray, usual: np.ndarray | float, hardness: np.ndarray, share: float
) -> float:
    """The log odds that a case of no special ``hardness`` is hard.

    ``hard`` and ``usual`` are each case's log-likelihoods. The prior is one in ``1 / share``.
    """

    def loss(odds: float) -> float:
        mixed = np.logaddexp(log_expit(odds + hardness) + hard, log_expit(-odds - hardness) + usual)
        return -mixed.sum() - log_expit(odds) - log_expit(-odds) * (1 / share - 1)

    return float(minimize_scalar(loss, bounds=(-15, 0), options={"xatol": 0.02}).x)
