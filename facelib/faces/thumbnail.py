"""Pictures to look at: a face's thumbnail, which its record keeps, its crop, and a preview."""

import io
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from facelib.errors import InputError
from facelib.faces.five_points import quarter_turns
from facelib.faces.photo import read_photo

PIXELS = 80
NO_POINTS = np.full((5, 2), np.nan)
"""For a face of which only the box is known. It is taken to be upright."""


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


def cut_out(image: np.ndarray, box: np.ndarray, points: np.ndarray, margin: float) -> Image.Image:
    """The upright face with that share of its size on every side, as far as the photo reaches."""
    room = (margin * box[2:]).round().astype(int)
    (left, top), (right, bottom) = (box[:2] - room).clip(0), box[:2] + box[2:] + room
    return Image.fromarray(np.rot90(image[top:bottom, left:right], quarter_turns(points)))


def preview(photo: Path | bytes, longest_side: int) -> bytes:
    """The whole photo as a JPEG of at most that size, or nothing if it cannot be read."""
    try:
        picture, jpeg = Image.fromarray(read_photo(photo)), io.BytesIO()
    except (InputError, OSError):
        return b""
    picture.thumbnail((longest_side, longest_side))
    picture.save(jpeg, "JPEG", quality=85)
    return jpeg.getvalue()
