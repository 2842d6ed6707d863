"""A simulated reviewer, who knows the truth and answers the review's own queue."""

import argparse
from dataclasses import replace

import numpy as np
import pandas as pd

from experiments import datasets
from experiments.cleaning.cases import Size, Trial
from experiments.cleaning.comparison import TEST, VALIDATION, Makers, simulated, web_photos
from facelib.clean.labels import DOUBTFUL_BELOW, Cleaned, decide_names, survey_faces
from facelib.clean.scale import SFACE_SCALE
from facelib.gallery.review.queue import FACES_PER_SCREEN, Question, review_queue

BUDGET = 0.02
"""Decisions that the reviewer may make, as a share of the faces."""
_ENOUGH_ERRORS = 50
_MOST_DRAWS = 14
_FIRST_SEED = 7000  # Far from those that the cleaner was tuned on.


def follow_queue(trial: Trial) -> dict[str, int]:
    """Answer the first question, let the cleaner decide again, and so on; count the errors left.

    An answer is one decision, and so is each face that is unticked before it. ``after`` is at the
    end of the budget, for a reviewer who goes on with more spot checks once the queue is clear.
    ``after_queue`` is for one who stops there, and ``after_answers`` takes unticking as free.
    """
    survey = survey_faces(trial.X, trial.given, trial.photos, usual=SFACE_SCALE)
    fixed, owns = np.zeros((2, len(trial.X)), bool)
    cleaned = decide_names(survey)
    errors = int((cleaned.labels != trial.truth).sum())
    counts = dict.fromkeys(["before", "after", "after_queue", "after_answers"], errors)
    budget, decisions, looked_at, clear = int(BUDGET * len(trial.X)), 0, 0, False
    unticked: list[Question] = []
    for _ in range(budget):
        questions = unticked or review_queue(_as_faces(cleaned, trial, fixed), cleaned.findings)
        if not questions:
            break
        question = questions[0]
        shown = np.array(question.faces[:FACES_PER_SCREEN])
        answer = pd.Series(trial.truth[shown]).mode()[0]
        ticked = trial.truth[shown] == answer
        fixed[shown[ticked]] = True
        unticked = [] if ticked.all() else [replace(question, faces=shown[~ticked].tolist())]
        if answer and answer == question.owner:
            # The screen shows whether the faces that have the name are somebody else's.
            holders = trial.truth[cleaned.labels == answer]
            owns[shown[ticked]] = 2 * (holders == answer).sum() < len(holders)
        cleaned = decide_names(survey, np.where(fixed, trial.truth, ""), fixed, owns=owns)

        counts["after_answers"] = errors = int((cleaned.labels != trial.truth).sum())
        decisions += 1 + (~ticked).sum()
        clear |= question.optional
        if decisions <= budget:
            counts["after"], looked_at = errors, looked_at + len(shown)
            if not clear:
                counts["after_queue"] = errors
    return counts | {"faces": len(trial.X), "looked_at": looked_at}


def _as_faces(cleaned: Cleaned, trial: Trial, fixed: np.ndarray) -> pd.DataFrame:
    columns = ("confidence", "person", "runner_up", "reason", "duplicate_group")
    return pd.DataFrame({column: getattr(cleaned, column) for column in columns}).assign(
        given_name=trial.given,
        name=cleaned.labels,
        doubtful=cleaned.confidence < DOUBTFUL_BELOW,
        corrected=fixed,
    )


def review_crawls(makers: Makers, most: int) -> dict[str, float]:
    """Totals over these kinds of crawl, each drawn until they have held 50 errors in all."""
    reviews: list[dict[str, int]] = []
    for seed in range(_FIRST_SEED, _FIRST_SEED + most):
        reviews += [follow_queue(make(seed)) for make in makers.values()]
        if sum(review["before"] for review in reviews) >= _ENOUGH_ERRORS:
            break
    total = pd.DataFrame(reviews).sum()
    removed = (total["before"] - total) / max(total["before"], 1)
    return {
        "crawls": len(reviews),
        "faces": total["faces"],
        "errors": total["before"],
        "removed": removed["after"],
        "removed_by_queue": removed["after_queue"],
        "removed_by_answers": removed["after_answers"],
        "looked_at": total["looked_at"] / total["faces"],
    }


def review_sets(most: int = _MOST_DRAWS, half: int = TEST) -> dict[str, dict[str, float]]:
    """`review_crawls` on LFW's ordinary case, its other cases, and each kind from actors60."""
    lfw = simulated(datasets.lfw(), "sface", half, Size(70, 10, 40))
    sets = {"LFW, ordinary": {"ordinary": lfw.pop("ordinary")}, "LFW, the other cases": lfw}
    sets |= {name: {name: make} for name, make in web_photos(half).items()}
    return {name: review_crawls(makers, most) for name, makers in sets.items()}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m experiments.reviewer", description=__doc__)
    parser.add_argument("--draws", type=int, default=_MOST_DRAWS, help="of each crawl, at most")
    parser.add_argument("--validation", action="store_true", help="in place of the test people")
    arguments = parser.parse_args()
    results = review_sets(arguments.draws, VALIDATION if arguments.validation else TEST)
    print(pd.DataFrame(results).T.round(3).to_string())
