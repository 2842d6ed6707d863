"""OpenCV's Viola-Jones cascade, the detector of both papers."""

import threading
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import cv2
import numpy as np

from facelib.errors import Unavailable
from facelib.faces.record import Faces, detected

_REVISION = 1
_SMALLEST_SIDE, _LARGEST_SIDE = 160, 1024


@cache
def _cascade(thread: int) -> "cv2.CascadeClassifier":
    """One for each thread, since a cascade keeps the image that it is working on."""
    if not hasattr(cv2, "CascadeClassifier"):
        raise Unavailable(
            f"OpenCV {cv2.__version__} has no Viola-Jones detector. Uninstall it, then run: "
            "pip install --force-reinstall 'opencv-python-headless<5'"
        )
    folder = Path(cv2.__file__).parent / "data"
    return cv2.CascadeClassifier(str(folder / "haarcascade_frontalface_alt2.xml"))


@dataclass(frozen=True)
class ViolaJones:
    """A pipeline that only finds boxes; a box's score is the number of windows that agree."""

    min_size: int = 40
    """In pixels after a very small photo is enlarged, or a very large one shrunk."""

    @property
    def key(self) -> str:
        return f"viola-jones revision={_REVISION} min_size={self.min_size}"

    def detect(self, image: np.ndarray) -> Faces:
        longest = max(image.shape[:2])
        scale = float(np.clip(longest, _SMALLEST_SIDE, _LARGEST_SIDE)) / longest
        size = [max(1, round(side * scale)) for side in image.shape[1::-1]]
        method = cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR
        grey = cv2.resize(cv2.cvtColor(image, cv2.COLOR_RGB2GRAY), size, interpolation=method)
        boxes, votes = _search(grey, self.min_size, 1.2)
        if not len(boxes):
            # A face that fills the frame needs room around it, and a finer look is cheap there.
            border = min(size) // 5
            padded = np.pad(grey, border, mode="edge")
            boxes, votes = _search(padded, max(self.min_size, min(size) // 3), 1.05)
            boxes[:, :2] -= border
        return detected(image, boxes / scale, np.full((len(boxes), 5, 2), np.nan), votes)

    def describe(self, image: np.ndarray, faces: Faces) -> np.ndarray:
        return np.empty((len(faces), 0), np.float32)


def _search(grey: np.ndarray, min_size: int, step: float) -> tuple[np.ndarray, np.ndarray]:
    boxes, votes = _cascade(threading.get_ident()).detectMultiScale2(
        grey, scaleFactor=step, minNeighbors=3, minSize=(min_size, min_size)
    )
    return np.array(boxes, float).reshape(-1, 4), np.array(votes, float).ravel()
