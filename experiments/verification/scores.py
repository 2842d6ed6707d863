"""From cosines to decisions, accuracies, t-tests and ROC curves. A score above zero says "same"."""

from collections.abc import Mapping
from functools import lru_cache

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from scipy import stats
from sklearn.metrics import roc_auc_score, roc_curve

from experiments.verdicts import Interval, interval
from experiments.verification.benchmark import Benchmark
from experiments.verification.cosines import Experiment
from facelib.faces.extract import extract
from facelib.faces.record import overlap
from facelib.faces.sface import SFace
from facelib.verify.csml import Csml
from facelib.verify.descriptors import Recipe
from facelib.verify.svm import POSE_PAIRS, pose_pair, svm_scores

# Each cell of a notebook asks for what it shows, so an answer is kept until its arguments change.
cosines_of = lru_cache(maxsize=16)(Experiment.cosines)


@lru_cache(maxsize=16)
def verify(
    experiment: Experiment, recipe: Recipe, learner: Csml, per_pose: bool = True
) -> np.ndarray:
    """The whole pipeline, from patches to each tested pair's score."""
    return by_svm(experiment, cosines_of(experiment, recipe, learner), per_pose=per_pose)


def by_svm(experiment: Experiment, cosines: np.ndarray, *, per_pose: bool = True) -> np.ndarray:
    """Each tested pair's score from `Experiment.cosines`; NaN for pairs that only train."""
    pairs = experiment.benchmark.pairs
    same, kinds = pairs["same"].to_numpy(), pose_pair(experiment.poses[experiment.benchmark.rows])
    kinds = kinds if per_pose else np.zeros_like(kinds)
    scores = np.full(len(pairs), np.nan)
    for fold, known in zip(experiment.tested, cosines, strict=True):
        test = pairs["fold"].to_numpy() == fold
        train = ~test & ~np.isnan(known).any(axis=1)
        scores[test] = svm_scores(known[train], same[train], kinds[train], known[test], kinds[test])
    return scores


def by_threshold(experiment: Experiment, cosine: np.ndarray) -> np.ndarray:
    """One cosine, (pairs,) or (tested folds, pairs), less the other folds' best threshold."""
    pairs = experiment.benchmark.pairs
    scores = np.full(len(pairs), np.nan)
    rows = np.broadcast_to(cosine, (len(experiment.tested), len(pairs)))
    for fold, known in zip(experiment.tested, rows, strict=True):
        test = pairs["fold"].to_numpy() == fold
        train = ~test & ~np.isnan(known)
        scores[test] = known[test] - best_threshold(known[train], pairs["same"].to_numpy()[train])
    return scores


@lru_cache(maxsize=2)
def sface_cosines(benchmark: Benchmark, sface: SFace) -> tuple[np.ndarray, int]:
    """Each pair's cosine, and how many faces YuNet missed. A missed face's cosines are zero."""
    used = np.unique(benchmark.rows)
    X = np.zeros((len(benchmark.boxes), 128), np.float32)
    for row, faces in zip(used, extract(benchmark.photos.take(used).paths, sface), strict=True):
        shared = overlap(faces.boxes, benchmark.boxes[[row]])[:, 0]
        if shared.max(initial=0) > 0.2:
            X[row] = faces.features[shared.argmax()]
    first, second = benchmark.rows.T
    return (X[first] * X[second]).sum(axis=1), int((~X[used].any(axis=1)).sum())


def best_threshold(values: np.ndarray, same: np.ndarray) -> float:
    """Midway between the two neighbouring values that part the pairs with fewest mistakes."""
    levels, level_of = np.unique(values, return_inverse=True)
    gain = np.cumsum(np.bincount(level_of, weights=np.where(same, -1, 1)))
    best = int(np.argmax(gain))
    return float(levels[best : best + 2].mean())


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


def with_poses(experiment: Experiment) -> pd.DataFrame:
    """The benchmark's pairs with a `poses` column, one of POSE_PAIRS."""
    kinds = pose_pair(experiment.poses[experiment.benchmark.rows])
    return experiment.benchmark.pairs.assign(poses=pd.Categorical.from_codes(kinds, POSE_PAIRS))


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


def draw_roc(axes: Axes, same: pd.Series, scores: Mapping[str, np.ndarray] | pd.DataFrame) -> None:
    for method in scores:
        axes.plot(*roc_curve(same, scores[method])[:2], label=method)
    axes.set(xlabel="false positive rate", ylabel="true positive rate", xlim=(-0.01, 1))
