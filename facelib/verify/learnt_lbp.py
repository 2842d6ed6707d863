"""The ``lbp`` pipeline: square-root LBP under a CSML² projection that was learnt on LFW."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import cv2
import numpy as np

from facelib.faces import aligner
from facelib.faces.frames import aligned_patch, box_patch
from facelib.faces.record import Faces
from facelib.faces.viola_jones import ViolaJones
from facelib.files import sha256_of
from facelib.verify.descriptors import SQRT_LBP, Recipe, describe

_EXTENDED = Recipe(mirror="average", soft=True)
_METRICS = Path(__file__).with_name("metrics.npz")
_REVISION = 1


@dataclass(frozen=True)
class LearntLbp:
    """It detects with Viola-Jones, and describes any detector's boxes."""

    aligned: bool = True
    recipe: Recipe = _EXTENDED
    metrics: Path = _METRICS
    """The projections that were learnt under `recipe`. The file's hash stands for both in `key`."""

    @property
    def name(self) -> str:
        return "aligned" if self.aligned else "unaligned"

    @property
    def key(self) -> str:
        fitted = f"metrics={sha256_of(self.metrics)} aligner={sha256_of(aligner.SHIPPED)}"
        return f"lbp {self.name} revision={_REVISION} {fitted} {ViolaJones().key}"

    def detect(self, image: np.ndarray) -> Faces:
        return ViolaJones().detect(image)

    def describe(self, image: np.ndarray, faces: Faces) -> np.ndarray:
        """(k, 200) rows of unit length."""
        grey = cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)
        return self.project(*self.cut(grey, faces.boxes))

    def cut(self, grey: np.ndarray, boxes: np.ndarray) -> tuple[np.ndarray, np.ndarray | None]:
        """Each box's patch, and its pose if it is aligned."""
        if not self.aligned:
            return np.array([box_patch(grey, box) for box in boxes]), None
        model = aligner.load_aligner()
        faces = [model.locate(grey, box) for box in boxes]
        patches = [aligned_patch(grey, f.points, model.keypoints[f.pose].mean) for f in faces]
        return np.array(patches), np.array([face.pose for face in faces])

    def project(self, patches: np.ndarray, poses: np.ndarray | None) -> np.ndarray:
        mean, projection = _metric(self.metrics, self.name)
        rows = (describe(patches, SQRT_LBP, self.recipe, poses) - mean) @ projection.T
        return rows / np.linalg.norm(rows, axis=1, keepdims=True)


@cache
def _metric(path: Path, name: str) -> tuple[np.ndarray, np.ndarray]:
    with np.load(path) as stored:
        return stored[f"{name}_mean"], stored[f"{name}_step"] * stored[f"{name}_weights"]
