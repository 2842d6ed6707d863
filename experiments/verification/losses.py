"""CSML against CSML², on the same faces, folds and stopping rule."""

import time
from dataclasses import replace

import numpy as np
import pandas as pd

from experiments.verification.benchmark import Benchmark
from facelib.verify.cosines import fit_pca, pair_cosines
from facelib.verify.csml import Csml
from facelib.verify.descriptors import SQRT_LBP, Recipe, describe
from facelib.verify.pairs import read_pairs
from facelib.verify.photos import patches
from facelib.verify.threshold import best_threshold


def compare_losses(
    benchmark: Benchmark, components: int, learner: Csml
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Each loss's scores from square-root LBP alone, and the cost of each fold's fit.

    The fold after the tested one sets the threshold, and the rest teach the metric.
    """
    pairs, recipe = read_pairs(benchmark.pairs, labelled=True), Recipe()
    outsiders, faces = (
        (describe(cuts, SQRT_LBP, recipe, poses) for cuts, poses in patches(paths, recipe.frame))
        for paths in (benchmark.outsiders, pairs.photos)
    )
    pca = fit_pca(np.vstack(list(outsiders)), components)
    X = np.vstack([pca.whiten(batch) for batch in faces])

    count, costs = pairs.folds.max() + 1, []
    scores = {name: np.empty(len(pairs.rows)) for name in ("CSML", "CSML²")}
    for fold in range(count):
        test, tune = pairs.folds == fold, pairs.folds == (fold + 1) % count
        train = pairs.take(~test & ~tune)
        for name, found in scores.items():
            began = time.thread_time()
            A, evaluations = replace(learner, squared=name == "CSML²").fit(
                X, train.rows, train.same
            )
            costs.append((name, fold, time.thread_time() - began, evaluations))
            cosines = pair_cosines(X @ A.T, pairs.rows)
            found[test] = cosines[test] - best_threshold(cosines[tune], pairs.same[tune])
    table = pd.DataFrame(costs, columns=["method", "fold", "seconds", "evaluations"])
    return pd.DataFrame(scores), table
