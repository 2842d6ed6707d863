"""A face model of the user's own, such as ArcFace or AdaFace, in InsightFace's convention."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, Self

import numpy as np

from facelib.errors import InputError
from facelib.faces.five_points import SIDE, align
from facelib.faces.record import Faces
from facelib.faces.sface import SFace
from facelib.files import sha256_of

_TYPES = {"tensor(float)": np.float32, "tensor(float16)": np.float16, "tensor(double)": np.float64}


@dataclass(frozen=True)
class UserModel:
    """It gets RGB in the five-point frame, channels first, as ``(x - 127.5) / 127.5``."""

    path: Path
    sha256: str

    @classmethod
    def open(cls, path: Path) -> Self:
        """Check the file by running it once, before any photo is read."""
        model = cls(path.absolute(), sha256_of(path))
        model.embed(np.random.default_rng(0).integers(256, size=(SIDE, SIDE, 3)))
        return model

    @property
    def key(self) -> str:
        return f"onnx revision=1 model={self.sha256}"

    def detect(self, image: np.ndarray) -> Faces:
        return SFace().detect(image)

    def describe(self, image: np.ndarray, faces: Faces) -> np.ndarray:
        return np.array([self.embed(align(image, points)) for points in faces.points])

    def embed(self, crop: np.ndarray) -> np.ndarray:
        """One face as a vector of unit length."""
        session = _session(self)
        (port,) = session.get_inputs()
        batch = port.shape[0] if isinstance(port.shape[0], int) else 1
        blob = (crop.transpose(2, 0, 1)[None] - 127.5) / 127.5
        try:
            output = session.run(None, {port.name: blob.repeat(batch, 0).astype(_TYPES[port.type])})
        except Exception as error:  # ONNX Runtime's exceptions share no base.
            raise InputError(f"{self.path} fails on a face of 112 x 112 pixels: {error}") from error
        # AdaFace gives the vector's length as a second output.
        vector = np.asarray(output[0], np.float32)
        if vector.shape[:1] != (batch,) or np.squeeze(vector[0]).ndim != 1:
            raise InputError(f"{self.path} gives the shape {vector.shape}, not a vector per face")
        length = np.linalg.norm(vector[0])
        if not 0 < length < np.inf:
            raise InputError(f"{self.path} gives a vector that is zero or not finite")
        return vector[0].ravel() / length


@lru_cache(maxsize=1)
def _session(model: UserModel) -> Any:
    from facelib.faces.onnx_graph import onnxruntime

    if not model.path.is_file() or sha256_of(model.path) != model.sha256:
        raise InputError(f"{model.path} is missing, or has changed during the run")
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 4
    try:
        session = onnxruntime.InferenceSession(model.path, options, ["CPUExecutionProvider"])
    except Exception as error:
        raise InputError(f"{model.path} is not an ONNX model that can be run: {error}") from error
    ports = session.get_inputs()
    shape = ports[0].shape if len(ports) == 1 and ports[0].type in _TYPES else []
    fixed = [(a, b) for a, b in zip(shape[1:], (3, SIDE, SIDE), strict=False) if isinstance(a, int)]
    if len(shape) != 4 or any(a != b for a, b in fixed):
        raise InputError(
            f"{model.path} takes {' and '.join(f'{p.type} of shape {p.shape}' for p in ports)}; "
            f"a face model takes floats of shape [N, 3, {SIDE}, {SIDE}]"
        )
    return session
