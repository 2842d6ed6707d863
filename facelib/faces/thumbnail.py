"""The small upright picture of a face that is kept with its record."""

import cv2
import numpy as np

from facelib.faces.five_points import quarter_turns

PIXELS = 80


def thumbnail_square(box: np.ndarray, size: tuple[int, int]) -> tuple[int, int, int]:
    """The left, top and side of the square around a box, in a photo of that width and height."""
    x, y, w, h = (round(float(value)) for value in box)
    side = min(round(1.2 * max(w, h, 1)), *size)
    left = min(max(x + (w - side) // 2, 0), size[0] - side)
    top = min(max(y + (h - side) // 2, 0), size[1] - side)
    return left, top, side


def thumbnail(image: np.ndarray, box: np.ndarray, points: np.ndarray) -> bytes:
    """That square as a JPEG, turned upright if the face lies sideways or upside down."""
    left, top, side = thumbnail_square(box, (image.shape[1], image.shape[0]))
    method = cv2.INTER_AREA if side > PIXELS else cv2.INTER_LINEAR
    square = image[top : top + side, left : left + side]
    small = cv2.resize(square, (PIXELS, PIXELS), interpolation=method)
    options = [cv2.IMWRITE_JPEG_QUALITY, 70, cv2.IMWRITE_JPEG_OPTIMIZE, 1]
    upright = np.rot90(small, quarter_turns(points))
    return cv2.imencode(".jpg", upright[..., ::-1], options)[1].tobytes()


def thumbnail_points(box: np.ndarray, points: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """A face's (5, 2) points in the pixels of its thumbnail."""
    left, top, side = thumbnail_square(box, size)
    inside = (points - [left, top]) * (PIXELS / side)
    for _ in range(quarter_turns(points)):
        inside = np.column_stack([inside[:, 1], PIXELS - inside[:, 0]])
    return inside
