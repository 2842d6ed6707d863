"""Choose the cleaner's constants on validation people: ``python -m experiments.cleaning.tune``.

The search changes one constant at a time. The loss is the log loss of the confidences, plus the
Poisson deviance between each case's errors and the sum of its doubts. A step must gain `_WORTH`,
so that the search stops at round numbers and does not chase single faces.
"""

import argparse
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from scipy.special import kl_div

from experiments.cleaning.ablation import as_gallery
from experiments.cleaning.cases import Trial
from experiments.cleaning.comparison import make_trials, validation_makers
from experiments.cleaning.scores import log_loss
from facelib.clean.constants import TUNED, Constants

_WORTH = 0.005  # Of the loss.
_ERROR_WEIGHT = 1.3  # A sure error costs a user more than a needless look.
_WEAK_WEIGHT = 0.1  # A crawl on weak features has dozens of times the errors of another.
GRID = {
    "other_tail": (10, 20, 40, 80),
    "same_tail": (5, 10, 20, 50),
    "lasting": (0.02, 0.05, 0.1, 0.2, 0.5),
    "prior_faces": (2, 4, 8, 16),
    "imagined": (3, 10, 30),
    "look_mean": (0.35, 0.45, 0.55, 0.65),
    "look_sd": (0.15, 0.2, 0.25, 0.35),
    "hard_share": (0.003, 0.01, 0.03, 0.1),
    "rarer": (0, 2, 4, 6, 8),
    "hardness": (0, 1, 2, 3, 4, 5),
    "ridge": (1, 3, 10),
    "look_share": (0.003, 0.01, 0.03, 0.1),
    "spread": (1, 2, 3, 5),
    "one_off_share": (0.0003, 0.001, 0.003, 0.01),
    "visitor_share": (0.05, 0.15, 0.3),
    "discount": (0, 0.5, 0.75, 0.9),
    "crowd": (0, 0.25, 0.5, 0.75),
    "sharpness": (6, 8, 10, 12),  # Beyond 12, one photo could turn a sure owner into a stranger.
    "home": (0, 0.35, 0.7, 1, 1.5),
    "strays": (0, 0.1, 0.2, 0.3, 0.4),
    "second_name": (0.15, 0.25, 0.35),
    "no_owner": (0.1, 0.2, 0.3),
    "mistrust": (0, 0.01, 0.02, 0.05),
    "noticed": (0.03, 0.05, 0.07, 0.1),
    "fading": (0, 0.2, 0.35, 0.5),
}
Crawls = list[tuple[str, Trial, str]]
"""Each crawl with its case and features."""


def _outcome(trial: Trial, features: str, constants: Constants) -> tuple[float, float, float]:
    """The log loss, the errors and the sum of the doubts."""
    cleaned = as_gallery(trial, features, constants)
    errors, doubts = (cleaned.labels != trial.truth).sum(), (1 - cleaned.confidence).sum()
    return log_loss(cleaned, trial.truth, _ERROR_WEIGHT), errors, doubts


def loss(trials: Crawls, constants: Constants) -> float:
    jobs = (delayed(_outcome)(trial, features, constants) for _, trial, features in trials)
    outcomes, cases = pd.DataFrame(Parallel(-1)(jobs)), [case for case, _, _ in trials]
    weights = [_WEAK_WEIGHT if features == "gist" else 1 for _, _, features in trials]
    each, errors, doubts = outcomes.mul(weights, axis=0).groupby(cases).sum().to_numpy().T
    return float(np.sum(each + 2 * kl_div(errors, doubts)))


def validation_trials() -> Crawls:
    makers = validation_makers()
    weak = {case: makers["gist"][case] for case in ("ordinary", "clean folders")}
    strong_trials, weak_trials = make_trials(makers["sface"], range(8)), make_trials(weak, range(2))
    return [
        *((case, trial, "sface") for (case, _), trial in strong_trials.items()),
        *((f"{case}, gist", trial, "gist") for (case, _), trial in weak_trials.items()),
    ]


def search(trials: Crawls, best: Constants, rounds: int, names: list[str]) -> Constants:
    """Walk each constant along its grid for as long as the loss falls."""
    least = loss(trials, best)
    for _ in range(rounds):
        before = best
        for name in names:
            grid = GRID[name]
            start = grid.index(getattr(best, name))
            for steps in (grid[start + 1 :], grid[:start][::-1]):
                for value in steps:
                    change: dict[str, Any] = {name: float(value)}
                    tried = best._replace(**change)
                    if (found := loss(trials, tried)) > (1 - _WORTH) * least:
                        break
                    best, least = tried, found
                if getattr(best, name) != grid[start]:
                    break
            print(f"{name} = {getattr(best, name)}: loss {least:.1f}", flush=True)
        if best == before:
            break
    return best


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3, help="passes over all the constants")
    parser.add_argument("--only", nargs="+", choices=GRID, default=list(GRID), metavar="NAME")
    args = parser.parse_args()
    print(search(validation_trials(), TUNED, args.rounds, args.only))


if __name__ == "__main__":
    main()
