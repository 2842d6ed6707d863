"""The grey patches that Hasan and Pal describe: the detector's box, or the aligned face."""

import numpy as np

from facelib.faces.frames import box_frame, fit_frame

BOX_SIDE = 110
WIDTH, HEIGHT = 80, 150
# Where the mean of the eyes and the nose tip goes, and the patch's pixels to one of a crop's.
REFERENCE, ZOOM = 39.5 + 79.5j, 2.05
# The nose tip stands out of the face's plane, so it moves with every turn of the head. The eyes
# count twice, since the mouth moves too.
ANCHORS = [0, 0, 1, 1, 3, 4]


def box_patch(grey: np.ndarray, box: np.ndarray) -> np.ndarray:
    """The unaligned face, 110 x 110."""
    return box_frame(box, BOX_SIDE, BOX_SIDE).cut(grey, BOX_SIDE, BOX_SIDE)


def aligned_patch(grey: np.ndarray, points: np.ndarray, shape: np.ndarray) -> np.ndarray:
    """The face, 80 wide and 150 high, with its five `points` brought onto a pose's mean `shape`."""
    template = REFERENCE + ZOOM * (shape - shape[:3].mean())
    return fit_frame(template[ANCHORS], points[ANCHORS]).cut(grey, WIDTH, HEIGHT)
