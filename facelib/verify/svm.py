"""Same person or not, from a pair's cosines: a linear SVM for each pair of poses."""

from dataclasses import dataclass
from typing import Self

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


@dataclass(frozen=True, eq=False)
class PoseSvms:
    """A row of `weights` and a bias for each of POSE_PAIRS, and the pairs that they learnt from."""

    weights: np.ndarray
    bias: np.ndarray
    cosines: np.ndarray
    same: np.ndarray

    @classmethod
    def fit(cls, cosines: np.ndarray, same: np.ndarray, kinds: np.ndarray) -> Self:
        scaler = StandardScaler().fit(cosines)
        svms = [
            LinearSVC(C=COST, dual=False).fit(
                scaler.transform(cosines), same, np.where(kinds == kind, 1, OTHER_KINDS)
            )
            for kind in range(len(POSE_PAIRS))
        ]
        weights = np.vstack([svm.coef_ for svm in svms]) / scaler.scale_
        bias = np.hstack([svm.intercept_ for svm in svms]) - weights @ scaler.mean_
        return cls(weights, bias, cosines, same)

    def scores(self, cosines: np.ndarray, kinds: np.ndarray) -> np.ndarray:
        """Above zero means the same person."""
        return np.einsum("ij,ij->i", cosines, self.weights[kinds]) + self.bias[kinds]
