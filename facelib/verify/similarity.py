"""How alike two faces are: the cosine of SFace's features, or of the learnt LBP metric's."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import cv2
import numpy as np

from facelib.errors import InputError
from facelib.faces import aligner
from facelib.faces.patches import aligned_patch, box_patch
from facelib.faces.record import Faces, Pipeline
from facelib.faces.sface import SFace
from facelib.faces.viola_jones import ViolaJones
from facelib.files import sha256_of
from facelib.verify.descriptors import SQRT_LBP, Recipe, describe

FEATURES = ("sface", "lbp", "lbp-unaligned")
METRICS = Path(__file__).with_name("metrics.npz")
_REVISION = 1


def pipeline(features: str) -> Pipeline:
    """The pipeline of that name. Its features have unit length; `similarity` compares them."""
    if features not in FEATURES:
        raise InputError(f"features is {features!r}: choose from {', '.join(FEATURES)}")
    return SFace() if features == "sface" else LearntLbp(aligned=features == "lbp")


def similarity(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """The cosine (Eq. 2) of every face of `a` with every face of `b`, from one pipeline."""
    return np.clip(a @ b.T, -1, 1)


@dataclass(frozen=True)
class LearntLbp:
    """Square-root LBP under the shipped CSML² projection. It describes any detector's boxes."""

    aligned: bool = True

    @property
    def name(self) -> str:
        return "aligned" if self.aligned else "unaligned"

    @property
    def key(self) -> str:
        fitted = f"metrics={sha256_of(METRICS)} aligner={sha256_of(aligner.SHIPPED)}"
        return f"lbp {self.name} revision={_REVISION} {fitted} {ViolaJones().key}"

    def detect(self, image: np.ndarray) -> Faces:
        return ViolaJones().detect(image)

    def describe(self, image: np.ndarray, faces: Faces) -> np.ndarray:
        """(k, 200) rows of unit length."""
        grey = cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)
        mean, projection = _metric(self.name)
        rows = (self.histograms(grey, faces.boxes) - mean) @ projection.T
        return rows / np.linalg.norm(rows, axis=1, keepdims=True)

    def histograms(self, grey: np.ndarray, boxes: np.ndarray) -> np.ndarray:
        """What the projection takes: the square-root LBP of each box."""
        if self.aligned:
            model = aligner.load_aligner()
            faces = [model.locate(grey, box) for box in boxes]
            patches = [aligned_patch(grey, f.points, model.keypoints[f.pose].mean) for f in faces]
        else:
            patches = [box_patch(grey, box) for box in boxes]
        return describe(np.array(patches), SQRT_LBP, Recipe(mirror="average", soft=True))


def pack_metric(name: str, mean: np.ndarray, projection: np.ndarray) -> dict[str, np.ndarray]:
    """A metric's entries in METRICS. Seven bits a weight keep the file small."""
    step = np.abs(projection).max(axis=1, keepdims=True) / 63
    weights = np.rint(projection / step).astype(np.int8)
    return {f"{name}_mean": mean, f"{name}_step": step, f"{name}_weights": weights}


@cache
def _metric(name: str) -> tuple[np.ndarray, np.ndarray]:
    with np.load(METRICS) as stored:
        return stored[f"{name}_mean"], stored[f"{name}_step"] * stored[f"{name}_weights"]
