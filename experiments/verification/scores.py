"""From a verifier's scores to accuracies, t-tests and ROC curves. Above zero means "same"."""

from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from scipy import stats
from sklearn.metrics import roc_auc_score, roc_curve

from experiments.verdicts import Interval, interval
from experiments.verification.benchmark import Benchmark
from facelib.verify.csml import Csml
from facelib.verify.descriptors import Recipe
from facelib.verify.svm import PoseSvms
from facelib.verify.threshold import best_threshold
from facelib.verify.verifier import PAPER, Verifier

ONE_SVM = "one SVM for all poses"


# Each cell of a notebook asks for what it shows, so an answer is kept until its arguments change.
@lru_cache(maxsize=16)
def _cross_validate(
    benchmark: Benchmark, features: str, components: int, recipe: Recipe, learner: Csml
) -> pd.DataFrame:
    verifier = Verifier(features, components=components, recipe=recipe, learner=learner)
    folds = []
    for tested, fitted in verifier.leave_one_fold_out(benchmark.pairs, benchmark.outsiders):
        found = _simpler_decisions(fitted, tested) if features == PAPER else {}
        found["score"] = fitted.decision_function(tested)
        folds.append(pd.DataFrame(found).set_axis(tested.index))
    return pd.concat(folds).sort_index()


def cross_validate(verifier: Verifier, benchmark: Benchmark) -> pd.DataFrame:
    """Each pair's `score` from the verifier that was fitted to the other folds.

    The paper's verifier also gives the pair's `poses`, ONE_SVM's score and each cosine's own.
    """
    return _cross_validate(benchmark, **verifier.get_params())


def _simpler_decisions(fitted: Verifier, tested: pd.DataFrame) -> dict[str, Any]:
    """They learn from the same cosines as the verifier's SVMs did."""
    cosines, known, same = fitted.cosines(tested), fitted.svms_.cosines, fitted.svms_.same
    found: dict[str, Any] = {"poses": cosines.pop("poses")}
    one = PoseSvms.fit(known, same, np.zeros(len(same), int))
    found[ONE_SVM] = one.scores(cosines.to_numpy(), np.zeros(len(cosines), int))
    for name, values in zip(cosines, known.T, strict=True):
        found[name] = cosines[name] - best_threshold(values, same)
    return found


def fold_accuracies(pairs: pd.DataFrame, scores: pd.DataFrame) -> pd.DataFrame:
    """Per cent right: a row for each fold that has pairs, a column for each column of `scores`."""
    right = (scores.loc[pairs.index] > 0).eq(pairs["same"], axis=0)
    return 100 * right.groupby(pairs["fold"]).mean()


def summary(pairs: pd.DataFrame, scores: pd.DataFrame) -> pd.DataFrame:
    """Each method's mean accuracy over the folds with its standard error, as LFW defines them."""
    folds = fold_accuracies(pairs, scores)
    area = scores.loc[pairs.index].apply(lambda column: 100 * roc_auc_score(pairs["same"], column))
    table = pd.DataFrame({"accuracy": folds.mean(), "standard error": folds.sem(), "AUC": area})
    return table.rename_axis("method")


def rates(pairs: pd.DataFrame, scores: pd.DataFrame) -> pd.DataFrame:
    """Per cent right of the `matched` pairs and the `mismatched`, the mean of the two, and AUC."""
    same = pairs["same"]
    table = 100 * pd.DataFrame(
        {"matched": (scores[same] > 0).mean(), "mismatched": (scores[~same] <= 0).mean()}
    )
    table.insert(0, "accuracy", table.mean(axis=1))
    table["AUC"] = scores.apply(lambda column: 100 * roc_auc_score(same, column))
    return table.rename_axis("method")


def gain(pairs: pd.DataFrame, scores: pd.DataFrame, method: str, baseline: str) -> Interval:
    """In points of accuracy. No person is in two folds, so the folds are what was drawn."""
    folds = fold_accuracies(pairs, scores)
    mean, _, high = interval(folds[method] - folds[baseline])
    half = max(high - mean, 100 * 3 / len(pairs))  # The rule of three, as for single outcomes.
    return Interval(mean, mean - half, mean + half)


def percent(level: Interval) -> str:
    """An accuracy with its interval, which cannot leave 0 to 100."""
    return "{:.1f}% [{:.1f}%, {:.1f}%]".format(*np.clip(level, 0, 100))


def t_test(pairs: pd.DataFrame, scores: pd.DataFrame, method: str, baseline: str) -> pd.Series:
    """Two methods' mean accuracies on `pairs`, and a two-sided t-test paired by fold."""
    folds = fold_accuracies(pairs, scores)
    gains, ahead = folds[method] - folds[baseline], gain(pairs, scores, method, baseline)
    p = stats.ttest_1samp(gains, 0).pvalue if gains.std() > 0 else np.nan
    row = {"method": method, "baseline": baseline, "pairs": len(pairs)}
    means = {"accuracy": folds[method].mean(), "baseline accuracy": folds[baseline].mean()}
    return pd.Series(
        row | means | dict(zip(("gain", "low", "high", "p"), (*ahead, p), strict=True))
    )


def draw_roc(axes: Axes, same: pd.Series, scores: pd.DataFrame, **style: Any) -> None:
    for method in scores:
        axes.plot(*roc_curve(same, scores[method])[:2], label=method, **style)
    axes.set(xlabel="false positive rate", ylabel="true positive rate", xlim=(-0.01, 1))
