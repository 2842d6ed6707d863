"""Same person or not, from a pair's cosines: a linear SVM for each pair of poses."""

import numpy as np
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC

from facelib.faces.pose import CENTRE

# A pair and its mirror image, such as left-centre and right-centre, are one kind.
POSE_PAIRS = ("centre-centre", "centre-side", "same side", "opposite sides")
COST = 0.03
# Few pairs show two turned heads, so each SVM also sees the other kinds, at this weight.
OTHER_KINDS = 0.2


def pose_pair(poses: np.ndarray) -> np.ndarray:
    """The index into POSE_PAIRS of each row of `poses` (n, 2)."""
    turned = (poses != CENTRE).sum(axis=1)
    return turned + ((turned == 2) & (poses[:, 0] != poses[:, 1]))


def svm_scores(
    cosines: np.ndarray,
    same: np.ndarray,
    kinds: np.ndarray,
    new_cosines: np.ndarray,
    new_kinds: np.ndarray,
) -> np.ndarray:
    """Learn from the first three, and score new pairs; above zero means the same person."""
    scaler = StandardScaler().fit(cosines)
    train, new = scaler.transform(cosines), scaler.transform(new_cosines)
    scores = np.empty(len(new))
    for kind in np.unique(new_kinds):
        svm = LinearSVC(C=COST, dual=False)
        svm.fit(train, same, sample_weight=np.where(kinds == kind, 1, OTHER_KINDS))
        scores[new_kinds == kind] = svm.decision_function(new[new_kinds == kind])
    return scores
