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
_BEFORE_THE_NETWORK = {"Sub", "Mul", "Div", "Add", "Cast", "Identity", "Transpose", "Gather"}


@dataclass(frozen=True)
class UserModel:
    """It gets RGB in the five-point frame, channels first, as ``(x - 127.5) / 127.5``."""

    path: Path
    sha256: str
    weights: str
    """The checksums of the files of weights beside it, if it has any."""
    scales_itself: bool
    """Such a model gets pixels from 0 to 255."""
    bgr: bool
    """Whether it gets blue first, which the user says by a file name that ends in .bgr.onnx."""

    @classmethod
    def open(cls, path: Path) -> Self:
        """Check the file by running it once, before any photo is read."""
        model = cls._read(path)
        model.embed(np.random.default_rng(0).integers(256, size=(SIDE, SIDE, 3)))
        return model

    @classmethod
    def _read(cls, path: Path) -> Self:
        import onnx

        try:
            graph = onnx.load(path, format="protobuf", load_external_data=False).graph
            weights = ",".join(sha256_of(path.parent / file) for file in _weight_files(graph))
        except Exception as error:
            raise InputError(f"{path} is not an ONNX model that can be run: {error}") from error
        bgr = path.name.lower().endswith(".bgr.onnx")
        return cls(path.absolute(), sha256_of(path), weights, _scales_itself(graph), bgr)

    @property
    def key(self) -> str:
        key = f"onnx revision=1 model={self.sha256}"
        if self.scales_itself:
            key += " raw"
        if self.bgr:
            key += " bgr"
        return f"{key} weights={self.weights}" if self.weights else key

    def detect(self, image: np.ndarray) -> Faces:
        return SFace().detect(image)

    def describe(self, image: np.ndarray, faces: Faces) -> np.ndarray:
        return np.array([self.embed(align(image, points)) for points in faces.points])

    def embed(self, crop: np.ndarray) -> np.ndarray:
        """One face as a vector of unit length."""
        session = _session(self)
        (port,) = session.get_inputs()
        batch = port.shape[0] if isinstance(port.shape[0], int) else 1
        blob = (crop[..., ::-1] if self.bgr else crop).transpose(2, 0, 1)[None]
        if not self.scales_itself:
            blob = (blob - 127.5) / 127.5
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


def _weight_files(graph: Any) -> list[str]:
    constants = [attribute.t for node in graph.node for attribute in node.attribute]
    entries = [entry for t in (*graph.initializer, *constants) for entry in t.external_data]
    return sorted({entry.value for entry in entries if entry.key == "location"})


def _scales_itself(graph: Any) -> bool:
    """Whether the pixels are shifted and scaled before any layer sees them, as in MXNet's."""
    pixels = {port.name for port in graph.input} - {tensor.name for tensor in graph.initializer}
    steps = set()
    for node in graph.node:
        if node.op_type in _BEFORE_THE_NETWORK and pixels.intersection(node.input):
            pixels.update(node.output)
            steps.add(node.op_type)
    return "Sub" in steps and bool(steps & {"Mul", "Div"})


@lru_cache(maxsize=1)
def _session(model: UserModel) -> Any:
    from facelib.faces.onnx_graph import onnxruntime

    if not model.path.is_file() or UserModel._read(model.path) != model:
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
