"""The ``sface`` pipeline: YuNet, a five-point alignment, and SFace's 128 numbers."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from facelib.faces.five_points import align
from facelib.faces.further_look import look_further
from facelib.faces.models import SFACE, YUNET
from facelib.faces.record import Faces
from facelib.faces.yunet import first_look

_REVISION = 2
_BATCH = 32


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
        faces = first_look(self.detector, image, enlarge=self.enlarge, min_size=self.min_size)
        return look_further(
            self.detector, image, faces, enlarge=self.enlarge, min_size=self.min_size
        )

    def describe(self, image: np.ndarray, faces: Faces) -> np.ndarray:
        """(k, 128) rows of unit length."""
        batches = np.split(faces.points, range(_BATCH, len(faces), _BATCH))
        return np.vstack([self.embed([align(image, p) for p in batch]) for batch in batches])

    def embed(self, crops: list[np.ndarray]) -> np.ndarray:
        """The same for RGB crops in the five-point frame."""
        from facelib.faces.onnx_graph import sface

        convolutions, last_layer = sface(self.describer)
        blobs = (crop.transpose(2, 0, 1)[None].astype("f4", "C") for crop in crops)
        flat = np.vstack([convolutions.run(None, {"data": blob})[0] for blob in blobs])
        (rows,) = last_layer.run(None, {last_layer.get_inputs()[0].name: flat})
        return rows / np.linalg.norm(rows, axis=1, keepdims=True)
