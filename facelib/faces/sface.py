"""The ``sface`` pipeline: YuNet, a five-point alignment, and SFace's 128 numbers."""

from dataclasses import dataclass, field
from pathlib import Path

import cv2
import numpy as np

from facelib.faces.models import SFACE, YUNET
from facelib.faces.record import Faces
from facelib.faces.yunet import find_faces

_REVISION = 1
_SIDE = 112
# Where SFace was trained to see the eyes, the nose tip and the mouth corners, as x + iy.
_FRAME = np.array(
    [
        38.2946 + 51.6963j,
        73.5318 + 51.5014j,
        56.0252 + 71.7366j,
        41.5493 + 92.3655j,
        70.7299 + 92.2041j,
    ]
)


@dataclass(frozen=True)
class SFace:
    """Making one raises Unavailable if the models cannot be had."""

    enlarge: float = 1.0
    """Look for faces at this multiple of the photo's size; 2 suits thumbnails."""
    min_size: int = 20
    detector: Path = field(default_factory=YUNET.locate)
    describer: Path = field(default_factory=SFACE.locate)

    @property
    def key(self) -> str:
        return (
            f"sface revision={_REVISION} yunet={YUNET.sha256} sface={SFACE.sha256} "
            f"enlarge={self.enlarge:g} min_size={self.min_size}"
        )

    def detect(self, image: np.ndarray) -> Faces:
        return find_faces(self.detector, image, enlarge=self.enlarge, min_size=self.min_size)

    def describe(self, image: np.ndarray, faces: Faces) -> np.ndarray:
        """(k, 128) rows of unit length."""
        from facelib.faces.onnx_graph import session

        network = session(self.describer, any_size=False)
        blobs = (align(image, points).transpose(2, 0, 1)[None] for points in faces.points)
        rows = np.vstack([network.run(None, {"data": b.astype("f4", "C")})[0] for b in blobs])
        return rows / np.linalg.norm(rows, axis=1, keepdims=True)


def align(image: np.ndarray, points: np.ndarray, side: int = _SIDE) -> np.ndarray:
    """The square crop whose five points best match SFace's frame, by a similarity transform."""
    source, target = points @ np.array([1, 1j]), _FRAME * side / _SIDE
    centred = source - source.mean()
    turn = np.vdot(centred, target) / max(np.vdot(centred, centred).real, 1e-9)
    shift = target.mean() - turn * source.mean()
    # Sampling a large face straight down would alias, so draw it larger and average.
    k = int(np.clip(1 / max(abs(turn), 1e-9), 1, 8))
    matrix = k * np.array([[turn.real, -turn.imag, shift.real], [turn.imag, turn.real, shift.imag]])
    matrix[:, 2] += (k - 1) / 2
    crop = cv2.warpAffine(image, matrix, (k * side, k * side))
    return cv2.resize(crop, (side, side), interpolation=cv2.INTER_AREA)
