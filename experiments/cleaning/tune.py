"""Choose the cleaner's constants on validation people: ``python -m experiments.cleaning.tune``.

The search changes one constant at a time, for the least log loss of the confidences. A step must
gain `_WORTH`, so that it stops at round numbers and does not chase single faces.
"""

import argparse
from collections.abc import Iterable

from experiments.cleaning.cases import Size, Trial
from experiments.cleaning.comparison import VALIDATION, blurred, make_trials, simulated, web_photos
from experiments.cleaning.scores import log_loss
from experiments.datasets import lfw
from facelib.clean.constants import TUNED, Constants
from facelib.clean.labels import decide_names, survey_faces

_WORTH = 0.005  # Of the loss.
GRID = {
    "other_tail": (8, 15, 30, 60, 120),
    "other_spread": (0.85, 1, 1.15, 1.3, 1.5),
    "lasting": (0.03, 0.1, 0.2, 0.35, 0.5, 0.65),
    "prior_faces": (0.5, 1, 2, 4, 8),
    "look_mean": (0.15, 0.25, 0.35, 0.45, 0.55),
    "look_sd": (0.1, 0.15, 0.2, 0.25, 0.35, 0.45),
    "hard_share": (0.001, 0.002, 0.005, 0.01, 0.02, 0.05),
    "miss_depth": (2.5, 3, 3.5, 4, 4.5),
    "miss_sd": (0.5, 0.7, 1),
    "miss_share": (0.01, 0.03, 0.1, 0.3),
    "look_share": (0.003, 0.01, 0.03, 0.1, 0.3),
    "one_off_share": (0.0003, 0.001, 0.003, 0.01, 0.03),
    "visitor_share": (0.04, 0.08, 0.15, 0.3, 0.6),
    "sharpness": (6, 8, 10, 12),  # Beyond 12, one photo could turn a sure owner into a stranger.
    "home": (0, 0.35, 0.7, 1, 1.5),
    "strays": (0, 0.1, 0.2, 0.3),
}


def loss(trials: Iterable[Trial], constants: Constants) -> float:
    surveys = ((survey_faces(t.X, t.given, t.photos, constants=constants), t.truth) for t in trials)
    return sum(log_loss(decide_names(survey), truth) for survey, truth in surveys)


def search(trials: list[Trial], best: Constants, rounds: int, names: list[str]) -> Constants:
    """Walk each constant along its grid for as long as the loss falls."""
    least = loss(trials, best)
    for _ in range(rounds):
        before = best
        for name in names:
            grid = GRID[name]
            start = grid.index(getattr(best, name))
            for steps in (grid[start + 1 :], grid[:start][::-1]):
                for value in steps:
                    tried = best._replace(**{name: float(value)})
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
    sharp = simulated(lfw(), "sface", VALIDATION, Size(70, 10, 40))
    trials = make_trials(sharp, range(1)) | make_trials(blurred(VALIDATION, 70), range(2))
    trials |= make_trials(web_photos(VALIDATION), range(3))
    print(search(list(trials.values()), TUNED, args.rounds, args.only))


if __name__ == "__main__":
    main()
