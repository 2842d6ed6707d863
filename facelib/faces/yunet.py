"""YuNet face detection at the scales a photo needs. The model knows faces of 10 to 300 pixels."""

from pathlib import Path

import cv2
import numpy as np
from scipy.special import expit, logit

from facelib.faces.five_points import FRAME, MIRRORED_ORDER, similarity, warp
from facelib.faces.record import Faces, detected

_STRIDES = (8, 16, 32)
_MIN_SCORE = 0.7
MAX_OVERLAP = 0.3
_SMALLEST_SIDE, LARGEST_SIDE = 192, 1600
LARGEST_FACE = 300
_SMALL_PHOTO = 512  # A larger one is searched at half the scale first,
_BARELY_SEEN = 20  # and again in full if that shows no face, or one of fewer pixels than this.
_CLOSE_UP_SIDE = 128
_CLOSE_UP = 0.7 * (FRAME - FRAME.mean(axis=0)) + [64, 72]
_CLOSE_UP_REACH = 14


def first_look(model: Path, image: np.ndarray, *, enlarge: float, min_size: int) -> Faces:
    """The upright faces whose longer side is at least ``min_size`` pixels."""
    return as_faces(model, image, _search(model, image, enlarge), min_size)


def _search(model: Path, image: np.ndarray, enlarge: float) -> np.ndarray:
    smaller, factor = shrunk(image, enlarge)
    if factor > 1:
        found = scan(model, smaller, 1)
        if len(found) and found[:, 2:4].max(axis=1).min() >= _BARELY_SEEN:
            found[:, :14] *= factor
            return found
    return scan(model, image, enlarge)


def shrunk(image: np.ndarray, enlarge: float) -> tuple[np.ndarray, int]:
    """The picture that is searched first, and how many times smaller than the photo it is."""
    height, width = image.shape[:2]
    # OpenCV shrinks by a whole factor several times as fast as by any other.
    factor = max(2, 2 * max(width, height) // LARGEST_SIDE)
    if enlarge != 1 or max(width, height) <= _SMALL_PHOTO or min(width, height) < factor:
        return image, 1
    whole = image[: height - height % factor, : width - width % factor]
    size = (width // factor, height // factor)
    return cv2.resize(whole, size, interpolation=cv2.INTER_AREA), factor


def scan(model: Path, image: np.ndarray, enlarge: float) -> np.ndarray:
    """The strongest `candidates` of every scale that the picture needs."""
    height, width = image.shape[:2]
    longest, shortest = max(width, height), min(width, height)
    scale = float(np.clip(enlarge * longest, _SMALLEST_SIDE, LARGEST_SIDE)) / longest
    found = candidates(model, image, scale)
    while scale * shortest > LARGEST_FACE:
        scale /= 3
        coarse = candidates(model, image, scale)
        found = np.vstack([found, coarse[coarse[:, 3] * scale > LARGEST_FACE / 4]])
    if not len(found) or found[:, 3].max() > 0.8 * height:
        # A face that fills the frame is found well only with room around it.
        found = np.vstack([found, candidates(model, image, 128 / longest, border=48)])
    return strongest(found)


def strongest(found: np.ndarray) -> np.ndarray:
    keep = cv2.dnn.NMSBoxes(found[:, :4].tolist(), found[:, 14].tolist(), 0, MAX_OVERLAP)
    return found[np.asarray(keep, dtype=np.intp)]


def as_faces(model: Path, image: np.ndarray, found: np.ndarray, min_size: int) -> Faces:
    found = found[found[:, 2:4].max(axis=1) >= min_size]
    points = [_steadied(model, image, row[4:14].reshape(5, 2)) for row in found]
    return detected(image, found[:, :4], np.reshape(points, (-1, 5, 2)), found[:, 14])


def close_up(image: np.ndarray, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A face at the size that YuNet reads best, and the transform from the photo to it."""
    matrix = similarity(points, _CLOSE_UP)
    return warp(image, matrix, _CLOSE_UP_SIDE), matrix


def _steadied(model: Path, image: np.ndarray, points: np.ndarray) -> np.ndarray:
    """Find the points again in an upright close-up of fixed size, and in its mirror image.

    YuNet's points drift with a face's size and tilt, and SFace's features with them, enough to
    hide that two photos are copies. This costs a seventh of describing the face.
    """
    picture, matrix = close_up(image, points)
    direct, mirrored = (
        candidates(model, view, 1)[:, 4:14].reshape(-1, 5, 2)
        for view in (picture, cv2.flip(picture, 1))
    )
    mirrored = (mirrored * [-1, 1] + [_CLOSE_UP_SIDE - 1, 0])[:, MIRRORED_ORDER]
    seen = np.vstack([direct, mirrored])
    seen = seen[np.hypot(*(seen - _CLOSE_UP).mean(axis=1).T) < _CLOSE_UP_REACH]
    if not len(seen):
        return points
    return cv2.transform(seen.mean(axis=0)[None], cv2.invertAffineTransform(matrix))[0]


def candidates(model: Path, image: np.ndarray, scale: float, border: int = 0) -> np.ndarray:
    """One pass: (k, 15) rows of box, five points and score, in pixels of ``image``."""
    from facelib.faces.onnx_graph import yunet

    original = np.array(image.shape[1::-1])
    size = np.maximum((original * scale).round().astype(int), 1)
    if scale != 1:
        method = cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC
        image = cv2.resize(image, size.tolist(), interpolation=method)
    width, height = -(-(size + 2 * border) // 32) * 32
    blob = np.zeros((1, 3, height, width), np.float32)
    inside = np.s_[border : border + size[1], border : border + size[0]]
    for plane, channel in zip(blob[0, ::-1], cv2.split(image), strict=True):  # YuNet reads BGR.
        plane[inside] = channel
    outputs = yunet(model).run(None, {"input": blob})

    rows = [np.empty((0, 15))]
    for stride, output in zip(_STRIDES, outputs, strict=True):
        cells = output.reshape(16, -1)
        # The score is the geometric mean of two probabilities, so most cells fail on one alone.
        hits = np.flatnonzero(np.minimum(cells[0], cells[1]) >= logit(_MIN_SCORE**2))
        score = np.sqrt(expit(cells[0, hits]) * expit(cells[1, hits]))
        hits, score = hits[score >= _MIN_SCORE], score[score >= _MIN_SCORE]
        if not len(hits):
            continue
        offset, log_size, points = np.split(cells[2:, hits].T, [2, 4], axis=1)
        cell = np.column_stack(np.divmod(hits, width // stride)[::-1])
        extent = np.exp(log_size) * stride
        corner = (cell + offset) * stride - extent / 2 - border
        marks = (np.tile(cell, 5) + points) * stride - border
        geometry = np.hstack([corner, extent, marks]) * np.tile(original / size, 7)
        rows.append(np.column_stack([geometry, score]))
    return np.vstack(rows)
