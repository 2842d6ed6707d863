"""What a review gains: how soon it meets the errors, and what right corrections change."""

from collections.abc import Iterable
from itertools import count, islice

import numpy as np
import pandas as pd
from sklearn.model_selection import KFold, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier

from experiments.cleaning.cases import Trial
from experiments.cleaning.comparison import OURS, Makers
from facelib.clean.labels import DOUBTFUL_BELOW, clean_labels, decide_names, survey_faces
from facelib.errors import require

RANKINGS = (OURS, "cleanlab", "distance to the centroid")


def ranked_answers(makers: Makers, seed: int, errors: int, most: int) -> pd.DataFrame:
    """Whether each of the cleaner's answers is ``wrong``, and how sure each ranking is of it.

    Every case is drawn with one seed after another, until there are that many ``errors`` or each
    has been drawn ``most`` times.
    """
    parts: list[pd.DataFrame] = []
    for draw in islice(count(seed), most):
        for make in makers.values():
            trial = make(draw)
            cleaned = clean_labels(trial.X, trial.given, trial.photos)
            sure = (
                cleaned.confidence,
                _label_quality(trial.X, cleaned.labels),
                _margin(trial.X, cleaned.labels),
            )
            columns = dict(zip(RANKINGS, sure, strict=True))
            parts.append(pd.DataFrame(columns).assign(wrong=cleaned.labels != trial.truth))
        if sum(part["wrong"].sum() for part in parts) >= errors:
            break
    return pd.concat(parts, ignore_index=True)


def _label_quality(X: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """cleanlab's score of each answer, with "nobody listed" as one more class."""
    codes = pd.factorize(labels)[0]
    classifier = KNeighborsClassifier(min(10, len(codes) // 2), weights="distance")
    folds = KFold(5, shuffle=True, random_state=0)
    odds = cross_val_predict(classifier, X, codes, cv=folds, method="predict_proba")
    return require("cleanlab", "notebooks").rank.get_label_quality_scores(codes, odds)


def _margin(X: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Named faces far from their name's centroid are unsure, and so are strangers near to one."""
    named = labels != ""
    centres = pd.DataFrame(X[named]).groupby(labels[named]).mean()
    cosine = X @ (centres.to_numpy().T / np.linalg.norm(centres, axis=1))
    own = cosine[np.arange(len(X)), centres.index.get_indexer(labels)]
    likeness = np.where(named, own, cosine.max(axis=1))
    middle = np.mean([np.median(likeness[side]) for side in (named, ~named) if side.any()])
    return np.where(named, likeness - middle, middle - likeness)


def doubts(answers: pd.DataFrame) -> dict[str, float]:
    doubtful, wrong = answers[OURS] < DOUBTFUL_BELOW, answers["wrong"]
    return {
        "faces": len(answers),
        "errors": wrong.sum(),
        "expected errors": (1 - answers[OURS]).sum(),
        "doubtful": doubtful.mean(),
        "errors that are doubtful": doubtful[wrong].mean(),
    }


def corrections(trials: Iterable[Trial], draws: int) -> pd.DataFrame:
    """Correct faces rightly, afresh in each draw, and count what happens to the other faces.

    Half of the draws take wrong faces, and half any faces; half take one, and half up to 20.
    """
    rng, rows = np.random.default_rng(0), []
    for trial in trials:
        survey = survey_faces(trial.X, trial.given, trial.photos)
        before = decide_names(survey)
        wrong = before.labels != trial.truth
        sure = ~wrong & (before.confidence >= DOUBTFUL_BELOW)
        for draw in range(draws):
            offered = np.flatnonzero(wrong if draw % 2 and wrong.any() else np.ones(len(wrong)))
            single = draw % 4 < 2
            fixed = np.zeros(len(wrong), bool)
            fixed[rng.permutation(offered)[: 1 if single else rng.integers(2, 21)]] = True
            now = decide_names(survey, trial.truth, fixed).labels != trial.truth
            rows.append(
                {
                    "corrected": "one face" if single else "several faces",
                    "draws": 1,
                    "errors corrected": np.sum(wrong & fixed),
                    "other errors mended": np.sum(wrong & ~fixed & ~now),
                    "doubtful faces made wrong": np.sum(~wrong & ~sure & now),
                    "sure faces made wrong": np.sum(sure & now),
                }
            )
    return pd.DataFrame(rows).groupby("corrected").sum()
