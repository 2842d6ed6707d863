"""Left, centre or right, from a histogram of oriented gradients and a linear SVM."""

from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np

POSES = ("left", "centre", "right")
LEFT, CENTRE, RIGHT = range(3)
# A crop is CROP pixels square, with the detector's box in the middle at FACE pixels.
CROP, FACE = 96, 64
# The nose's offset, in distances between the eyes, of a head turned by about 20 degrees.
SIDE_OFFSET = 0.15


@dataclass(frozen=True)
class PoseClassifier:
    """One linear SVM a pose. A left face looks towards the picture's left."""

    weights: np.ndarray
    bias: np.ndarray

    def classify(self, crop: np.ndarray) -> int:
        return int(np.argmax(self.weights @ hog(crop) + self.bias))


def hog(crop: np.ndarray) -> np.ndarray:
    """Dalal and Triggs's descriptor of the box in the middle of a crop, with signed gradients."""
    margin = (CROP - FACE) // 2
    return np.asarray(_descriptor().compute(crop[margin:-margin, margin:-margin].copy()))


def nose_offset(points: np.ndarray) -> np.ndarray:
    """How far right of the eyes and mouth the nose is, for complex `points` (..., 5)."""
    middle = points[..., [0, 1, 3, 4]].mean(axis=-1)
    return ((points[..., 2] - middle) / (points[..., 1] - points[..., 0])).real


def pose_of(offsets: np.ndarray) -> np.ndarray:
    """LEFT, CENTRE or RIGHT for each `nose_offset`."""
    return np.digitize(offsets, [-SIDE_OFFSET, SIDE_OFFSET])


@cache
def _descriptor() -> "cv2.HOGDescriptor":
    return cv2.HOGDescriptor((FACE, FACE), (16, 16), (8, 8), (8, 8), 12, _signedGradient=True)
