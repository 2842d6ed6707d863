"""Similarity transforms between a face's five points and the frame that SFace was trained on."""

import cv2
import numpy as np

SIDE = 112
# The eyes, the nose tip and the mouth corners in that frame.
FRAME = np.array(
    [
        [38.2946, 51.6963],
        [73.5318, 51.5014],
        [56.0252, 71.7366],
        [41.5493, 92.3655],
        [70.7299, 92.2041],
    ]
)
MIRRORED_ORDER = [1, 0, 2, 4, 3]
_MAX_OVERSAMPLING = 8


def similarity(points: np.ndarray, target: np.ndarray) -> np.ndarray:
    """The (2, 3) rotation, scaling and shift that takes ``points`` nearest to ``target``."""
    source, goal = points @ np.array([1, 1j]), target @ np.array([1, 1j])
    centred = source - source.mean()
    turn = np.vdot(centred, goal) / max(np.vdot(centred, centred).real, 1e-9)
    shift = goal.mean() - turn * source.mean()
    return np.array([[turn.real, -turn.imag, shift.real], [turn.imag, turn.real, shift.imag]])


def warp(image: np.ndarray, matrix: np.ndarray, side: int) -> np.ndarray:
    """The square picture to which a (2, 3) matrix takes the photo."""
    shrinking = 1 / max(np.hypot(*matrix[:, 0]), 1e-9)
    return resample(image, matrix, (side, side), int(shrinking))


def resample(
    image: np.ndarray,
    matrix: np.ndarray,
    size: tuple[int, int],
    oversampling: int,
    border: int = cv2.BORDER_CONSTANT,
) -> np.ndarray:
    """Sampling a large face straight down would alias, so draw it larger and average."""
    k = int(np.clip(oversampling, 1, _MAX_OVERSAMPLING))
    larger = k * matrix
    larger[:, 2] += (k - 1) / 2
    fine = cv2.warpAffine(image, larger, (k * size[0], k * size[1]), borderMode=border)
    return cv2.resize(fine, size, interpolation=cv2.INTER_AREA)


def align(image: np.ndarray, points: np.ndarray, side: int = SIDE) -> np.ndarray:
    """The square crop in which the five points best match the frame."""
    return warp(image, similarity(points, FRAME * side / SIDE), side)


def quarter_turns(points: np.ndarray) -> int:
    """The ``k`` for which ``np.rot90(photo, k)`` shows this face upright; 0 for NaN points."""
    x, y = np.nan_to_num(points[3:].mean(axis=0) - points[:2].mean(axis=0))  # Eyes to mouth.
    return round(float(np.arctan2(-x, y)) / (np.pi / 2)) % 4
