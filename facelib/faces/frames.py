"""Similarity transforms between a photo and a small upright picture of one of its faces.

A point is the complex number x + iy, so a similarity transform is z -> scale * z + shift.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from facelib.faces.five_points import resample, similarity

# The grey patches that Hasan and Pal describe: the detector's box, and the aligned face.
BOX_SIDE = 110
WIDTH, HEIGHT = 80, 150
# Where the mean of the eyes and the nose tip goes, and the patch's pixels to one of a crop's.
REFERENCE, ZOOM = 39.5 + 79.5j, 2.05
# The nose tip stands out of the face's plane, so it moves with every turn of the head. The eyes
# count twice, since the mouth moves too.
ANCHORS = [0, 0, 1, 1, 3, 4]


@dataclass(frozen=True)
class Frame:
    """Takes points of a small picture to the photo; the angle of `scale` is the rotation."""

    scale: complex
    shift: complex

    def to_photo(self, points: np.ndarray) -> np.ndarray:
        return self.scale * points + self.shift

    def from_photo(self, points: np.ndarray) -> np.ndarray:
        return (points - self.shift) / self.scale

    def cut(self, grey: np.ndarray, width: int, height: int) -> np.ndarray:
        """The small picture, (height, width). Beyond its edge the photo repeats its last pixel."""
        a, b = 1 / self.scale, -self.shift / self.scale
        matrix = np.array([[a.real, -a.imag, b.real], [a.imag, a.real, b.imag]])
        return resample(grey, matrix, (width, height), round(abs(self.scale)), cv2.BORDER_REPLICATE)


def box_frame(box: np.ndarray, face_size: int, picture_size: int) -> Frame:
    """The frame that puts an x, y, w, h box in the middle of a square picture.

    The box counts as the square of its area, on which detectors agree far better than on its shape.
    """
    x, y, w, h = map(float, box)
    scale = np.sqrt(w * h) / face_size
    centre = complex(x + (w - 1) / 2, y + (h - 1) / 2)
    return Frame(scale, centre - scale * (picture_size - 1) / 2 * (1 + 1j))


def fit_frame(template: np.ndarray, points: np.ndarray) -> Frame:
    """The frame that takes `template` closest to `points`, by least squares."""
    matrix = similarity(np.c_[template.real, template.imag], np.c_[points.real, points.imag])
    return Frame(complex(*matrix[:, 0]), complex(*matrix[:, 2]))


def box_patch(grey: np.ndarray, box: np.ndarray) -> np.ndarray:
    """The unaligned face, 110 x 110."""
    return box_frame(box, BOX_SIDE, BOX_SIDE).cut(grey, BOX_SIDE, BOX_SIDE)


def aligned_patch(grey: np.ndarray, points: np.ndarray, shape: np.ndarray) -> np.ndarray:
    """The face, 80 wide and 150 high, with its five `points` brought onto a pose's mean `shape`."""
    template = REFERENCE + ZOOM * (shape - shape[:3].mean())
    return fit_frame(template[ANCHORS], points[ANCHORS]).cut(grey, WIDTH, HEIGHT)
