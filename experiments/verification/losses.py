"""CSML against CSML², on the same faces, folds and stopping rule."""

from dataclasses import replace

import numpy as np
import pandas as pd

from experiments.verification.cosines import Experiment
from experiments.verification.scores import by_threshold
from facelib.verify.csml import Csml
from facelib.verify.descriptors import SQRT_LBP, Recipe


def compare_losses(experiment: Experiment, learner: Csml) -> tuple[pd.DataFrame, pd.Series]:
    """Each loss's scores from square-root LBP alone, and its mean evaluations per fit."""
    X, _ = experiment.whitened(Recipe(), SQRT_LBP)
    learners = {"CSML": replace(learner, squared=False), "CSML²": replace(learner, squared=True)}
    scores = {
        name: by_threshold(experiment, experiment.learnt_cosines(X, each))
        for name, each in learners.items()
    }
    pairs, rows = experiment.benchmark.pairs, experiment.benchmark.rows
    same, trains = pairs["same"].to_numpy(), [pairs["fold"] != fold for fold in experiment.tested]
    evaluations = {
        name: np.mean([each.fit(X, rows[train], same[train])[1] for train in trains])
        for name, each in learners.items()
    }
    return pd.DataFrame(scores), pd.Series(evaluations)
