"""Hasan and Pal's pose-based alignment (their Figure 2): from a detector's box to keypoints.

`experiments/verification/fit_aligner.py` fits the models that aligner.npz holds.
"""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from facelib.faces.frames import Frame, box_frame, fit_frame
from facelib.faces.keypoints import KeypointModel
from facelib.faces.pose import CROP, FACE, PoseClassifier

SHIPPED = Path(__file__).with_name("aligner.npz")


@dataclass(frozen=True)
class Located:
    """A face's pose and five points, which of them were `found`, and the (5, 3) `candidates`.

    Points are complex numbers in the photo's pixels.
    """

    pose: int
    points: np.ndarray
    found: np.ndarray
    candidates: np.ndarray


@dataclass(frozen=True)
class Aligner:
    """A pose classifier, and a keypoint model for each pose."""

    pose: PoseClassifier
    keypoints: tuple[KeypointModel, ...]

    def locate(self, grey: np.ndarray, box: np.ndarray) -> Located:
        """Search the box, then search again in the upright frame that the first search gave."""
        first = self.search(grey, box_frame(box, FACE, CROP))
        return self.search(grey, fit_frame(self.keypoints[first.pose].mean, first.points))

    def search(self, grey: np.ndarray, frame: Frame) -> Located:
        crop = frame.cut(grey, CROP, CROP)
        pose = self.pose.classify(crop)
        candidates, log_odds = self.keypoints[pose].candidates(crop)
        points, found = self.keypoints[pose].choose(candidates, log_odds)
        return Located(pose, frame.to_photo(points), found, frame.to_photo(candidates))


@cache
def load_aligner(path: Path = SHIPPED) -> Aligner:
    with np.load(path) as stored:
        models = map(KeypointModel, stored["filters"], stored["mean"], stored["covariance"])
        return Aligner(PoseClassifier(stored["weights"], stored["bias"]), tuple(models))
