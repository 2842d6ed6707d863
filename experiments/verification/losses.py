"""CSML against CSML², on the same faces, folds and stopping rule."""

from dataclasses import replace
from time import perf_counter

import numpy as np
import pandas as pd

from experiments.verification.cosines import Experiment
from experiments.verification.scores import by_threshold
from facelib.verify.csml import Csml
from facelib.verify.descriptors import SQRT_LBP, Recipe


def compare_losses(experiment: Experiment, learner: Csml) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Each loss's scores from square-root LBP alone, and what each fold's fit cost."""
    X, _ = experiment.whitened(Recipe(), SQRT_LBP)
    learners = {"CSML": replace(learner, squared=False), "CSML²": replace(learner, squared=True)}
    scores = {
        name: by_threshold(experiment, experiment.learnt_cosines(X, each))
        for name, each in learners.items()
    }
    pairs, costs = experiment.benchmark.pairs, []
    for fold in experiment.tested:
        train = np.flatnonzero(pairs["fold"] != fold)
        rows, same = experiment.benchmark.rows[train], pairs["same"].to_numpy()[train]
        for name, each in learners.items():
            start = perf_counter()
            _, evaluations = each.fit(X, rows, same)
            costs.append((name, evaluations, perf_counter() - start))
    return pd.DataFrame(scores), pd.DataFrame(costs, columns=["loss", "evaluations", "seconds"])
