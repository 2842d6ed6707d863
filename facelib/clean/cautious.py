"""Cleaning on features that do not tell people apart: reject nobody, and seldom rename."""

import numpy as np

from facelib.clean.copies import Views
from facelib.clean.decide import UNDECIDED, Decision
from facelib.clean.findings import Finding
from facelib.refine.graph import neighbor_graph
from facelib.refine.labels import label_matrix
from facelib.refine.solve import refine_labels
from facelib.search.vote import best_names, tally

_AGREEMENT = 0.6
_BY_CHANCE = 0.005  # Up to this share of rightly named faces is contradicted by its neighbours.


def decide_cautiously(views: Views, folders: np.ndarray) -> Decision:
    """Take label refinement's name where most neighbours have it and none has the given one."""
    Y = label_matrix(folders[views.first_face], max(folders.max() + 1, 1))
    W = neighbor_graph(views.distances[:, :5], views.neighbours[:, :5])
    refined = best_names(refine_labels(W, Y, tol=1e-3).scores)[views.of_face]

    votes = tally(views.neighbours, Y)
    k = views.neighbours.shape[1]

    def agreement(codes: np.ndarray) -> np.ndarray:
        return np.where(codes >= 0, votes[views.of_face, codes.clip(0)] / k, 0)

    plain = (agreement(refined) >= _AGREEMENT) & (agreement(folders) == 0)
    contradicted = np.sum(plain & (folders >= 0))
    if contradicted < max(3, _BY_CHANCE * len(folders)):
        plain &= folders < 0
    codes = np.where(plain, refined, folders)
    confidence = np.where(codes >= 0, (1 + agreement(codes)) / 2, 0)
    findings = [Finding("weak_features", -1, len(folders))]
    return Decision(np.where(codes >= 0, codes, UNDECIDED), confidence, findings)
