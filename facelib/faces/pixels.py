"""Whether two thumbnails show the same picture of a face.

One is laid exactly over the other. What then remains between copies is noise, blur and perhaps a
watermark. Between two photos, even of one sitting, parts of the face have moved.
"""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import cv2
import numpy as np
import pandas as pd

from facelib.faces.five_points import FRAME, MIRRORED_ORDER, SIDE, similarity
from facelib.faces.thumbnail import PIXELS, thumbnail_points

FREQUENCIES = 12
_HALF = PIXELS // 2
_BLOCK = 10
_ROUGH_STEPS = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 12, 0.002)
_ROUGH_CORRELATION = 0.82
_EXACT_STEPS = 4
_SETTLED_PIXELS = 0.2
# Where the five points usually lie in a detector's box, as shares of its longer side.
_IN_A_BOX = (FRAME - [56, 62]) / 100
_CORNERS = np.array([[0, 0, PIXELS, PIXELS], [0, PIXELS, 0, PIXELS], [1, 1, 1, 1]])
_ROWS, _COLUMNS = np.mgrid[:PIXELS, :PIXELS].astype(np.float32)


@dataclass(frozen=True, eq=False)
class Picture:
    """A thumbnail in grey, with the face's five points in it."""

    grey: np.ndarray
    points: np.ndarray
    size: int
    """The face's longer side in its photo."""

    def mirrored(self) -> Self:
        points = (self.points * [-1, 1] + [PIXELS, 0])[MIRRORED_ORDER]
        return type(self)(cv2.flip(self.grey, 1), points, self.size)


class Pictures:
    """The pictures of a table of faces, decoded when asked for so that none stays in memory."""

    def __init__(self, faces: pd.DataFrame, points: np.ndarray, thumbnails: Sequence[bytes]):
        self._boxes = faces[["x", "y", "w", "h"]].to_numpy(float)
        self._sizes = faces[["width", "height"]].to_numpy().tolist()
        self._thumbnails = thumbnails
        corner, extent = self._boxes[:, None, :2], self._boxes[:, None, 2:]
        usual = corner + extent / 2 + _IN_A_BOX * extent.max(axis=2, keepdims=True)
        self._points = np.where(np.isfinite(points), points, usual)

    def __getitem__(self, row: int) -> Picture:
        box = self._boxes[row]
        points = thumbnail_points(box, self._points[row], self._sizes[row])
        return Picture(decode(self._thumbnails[row]), points, int(max(box[2:])))

    def digest(self, rows: list[int], salt: str) -> int:
        """63 bits that change with anything that these rows' pictures are made from."""
        digest = hashlib.blake2b(salt.encode(), digest_size=8)
        for row in rows:
            digest.update(self._thumbnails[row] + self._boxes[row].tobytes())
            digest.update(self._points[row].tobytes())
        return int.from_bytes(digest.digest()) >> 1


class Difference(NamedTuple):
    mismatch: float
    """One less the correlation in the median block, which a watermark does not reach."""
    motion: float
    """The share of what differs in a block that goes if the block is shifted, on average."""


UNRELATED = Difference(1.0, 1.0)
LIMITS = Difference(mismatch=0.8, motion=0.22)
"""Copies differ by shares of these that sum to 1 at most. They lie in the flat bottom of the
errors that `python -m experiments.export.tune` prints."""


def are_copies(difference: Difference, limits: Difference = LIMITS) -> bool:
    return difference.mismatch / limits.mismatch + difference.motion / limits.motion <= 1


def decode(thumbnail: bytes) -> np.ndarray:
    """A thumbnail's grey levels as float32."""
    return np.asarray(cv2.imdecode(np.frombuffer(thumbnail, np.uint8), cv2.IMREAD_GRAYSCALE), "f4")


def signature(picture: Picture) -> np.ndarray:
    """The lowest cosine frequencies of the aligned face. A mirror negates the odd columns."""
    frame = (FRAME - [0, 6]) * _HALF / SIDE - 0.5
    matrix = similarity(picture.points / 2 - 0.5, frame)
    face = cv2.warpAffine(_halved(picture), matrix, (_HALF,) * 2, borderMode=cv2.BORDER_REPLICATE)
    lowest = cv2.dct(_even_contrast(face))[:FREQUENCIES, :FREQUENCIES]
    return lowest / max(float(np.linalg.norm(lowest)), 1e-6)


def compare(a: Picture, b: Picture) -> Difference:
    """What differs once the larger face is laid over the smaller."""
    laid = overlay(*((a, b) if a.size <= b.size else (b, a)))
    return difference(*laid) if laid else UNRELATED


def overlay(a: Picture, b: Picture) -> tuple[np.ndarray, np.ndarray] | None:
    """The detail of ``a``, and of ``b`` warped onto it; 0 where they do not overlap.

    The points give a first affine map, correlation at half size improves it, and Gauss-Newton
    steps that discount badly fitting regions make it exact. None if no map fits.
    """
    matrix = similarity(a.points / 2 - 0.5, b.points / 2 - 0.5).astype(np.float32)
    small_a, small_b = _even_contrast(_halved(a)), _even_contrast(_halved(b))
    try:
        correlation, matrix = cv2.findTransformECC(
            small_a, small_b, matrix, cv2.MOTION_AFFINE, _ROUGH_STEPS, None, 3
        )  # type: ignore[call-overload]
    except cv2.error:  # OpenCV's way to say that the correlation fell.
        return None
    if not correlation > _ROUGH_CORRELATION:
        return None
    matrix[:, 2] = 2 * matrix[:, 2] + 0.5 - matrix[:, :2].sum(axis=1) / 2

    A = _detail(a.grey)
    dx, dy = _slopes(A)
    # How A changes with each number of the map, and with its contrast.
    J = np.stack([dx * _COLUMNS, dx * _ROWS, dx, dy * _COLUMNS, dy * _ROWS, dy, A]).reshape(7, -1)
    B, inside = _warped(b, matrix)
    for _ in range(_EXACT_STEPS):
        error = B * (_typical(abs(A), inside) / _typical(abs(B), inside)) - A
        nearby = cv2.blur(error * error, (9, 9))
        weighted = J * (inside / (nearby + _typical(nearby, inside))).ravel()
        step = np.linalg.lstsq(weighted @ J.T, weighted @ error.ravel(), rcond=1e-9)[0]
        change = np.append(step[:6], [0, 0, 0]).reshape(3, 3)
        matrix = matrix @ np.linalg.inv(np.eye(3) + change)
        B, inside = _warped(b, matrix)
        if abs(change @ _CORNERS).max() < _SETTLED_PIXELS:
            break
    return A * inside, B * inside


def difference(A: np.ndarray, B: np.ndarray) -> Difference:
    """Regress each block of A on B alone, and then on B and its slopes, which is a small shift."""
    side = PIXELS // _BLOCK
    layers = np.stack([B, *_slopes(B), A]) * (A != 0)
    blocks = layers.reshape(4, side, _BLOCK, side, _BLOCK).transpose(1, 3, 0, 2, 4)
    blocks = blocks.reshape(side * side, 4, -1)
    gram = blocks @ blocks.transpose(0, 2, 1) + 0.01 * np.eye(4)
    aa, ab, bb = gram[:, 3, 3], gram[:, 0, 3], gram[:, 0, 0]
    left_still, left_shifted = aa - ab**2 / bb, 1 / np.linalg.inv(gram)[:, 3, 3]
    weights = np.sqrt(np.minimum(aa, bb))  # A flat block says little.
    mismatch = 1 - ab / np.sqrt(aa * bb)
    order = np.argsort(mismatch)
    middle = order[np.searchsorted(weights[order].cumsum(), weights.sum() / 2)]
    motion = weights @ (1 - left_shifted / left_still) / weights.sum()
    return Difference(float(mismatch[middle]), float(motion))


def _halved(picture: Picture) -> np.ndarray:
    return cv2.resize(picture.grey, (_HALF, _HALF), interpolation=cv2.INTER_AREA)


def _even_contrast(grey: np.ndarray) -> np.ndarray:
    """Each pixel against its surroundings, so that no bright or busy part outweighs the rest."""
    change = grey - cv2.blur(grey, (11, 11))
    return change / np.sqrt(cv2.blur(change * change, (11, 11)) + 9)


def _detail(grey: np.ndarray) -> np.ndarray:
    """The band between JPEG noise and lighting."""
    return cv2.GaussianBlur(grey, (5, 5), 1) - cv2.GaussianBlur(grey, (11, 11), 2.3)


def _slopes(image: np.ndarray) -> list[np.ndarray]:
    return [cv2.Sobel(image, -1, x, 1 - x, ksize=1, scale=0.5) for x in (1, 0)]


def _warped(picture: Picture, matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The picture's detail under a map, and a mask of where it has any."""
    shape, flags = (PIXELS, PIXELS), cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    grey = cv2.warpAffine(picture.grey, matrix, shape, None, flags, cv2.BORDER_REPLICATE)
    covered = cv2.warpAffine(np.ones(shape, np.uint8), matrix, shape, flags=cv2.WARP_INVERSE_MAP)
    return _detail(grey), cv2.erode(covered, np.ones((5, 5), np.uint8), borderValue=[0])


def _typical(values: np.ndarray, inside: np.ndarray) -> float:
    """About the median under a mask, and never 0."""
    sample = np.sort(values[::4, ::4][inside[::4, ::4] > 0])
    return 1e-3 + (float(sample[len(sample) // 2]) if len(sample) else 0)
