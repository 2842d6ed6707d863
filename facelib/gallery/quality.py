"""How large, how sharp and how far turned each face is."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np
import pandas as pd

from facelib.faces.pixels import decode

NOSE_LENGTH = 0.38
"""How far the detector's nose tip stands out, in distances from the eyes to the mouth.
`python -m experiments.export.tune` chose it."""

_MIDDLE = np.s_[16:-16, 16:-16]
_REBLUR = 1.5


class Text(NamedTuple):
    """How a block of a thumbnail is known to hold text."""

    block: int
    """The side of a block, in pixels."""
    soft: float
    """The quantile of the blocks' sharpness that stands for the face itself."""
    margin: float
    """Text is sharper than that by this much."""
    fade: float
    """A block stops counting over this range, so that noise cannot make the measure jump."""


TEXT = Text(block=16, soft=0.25, margin=0.25, fade=0.1)
"""`python -m experiments.export.tune` chose these."""


def measure_quality(
    faces: pd.DataFrame, points: np.ndarray, thumbnails: Sequence[bytes]
) -> pd.DataFrame:
    """`size`, `sharpness` and `yaw` for each row of ``faces``; NaN where they cannot be known."""
    measures = {
        "size": faces[["w", "h"]].min(axis=1),
        "sharpness": np.round([sharpness(thumbnail) for thumbnail in thumbnails], 3),
        "yaw": yaw_degrees(points).round(1),
    }
    return pd.DataFrame(measures, index=faces.index)


def sharpness(thumbnail: bytes) -> float:
    """The share of the face's gradient energy that a slight blur removes: 0 if it is all blur.

    Brightness and contrast cancel. The idea is that of Crete et al. (2007). Blocks that are far
    sharper than the face's softer parts, as under a caption or a watermark, do not count.
    """
    if not thumbnail:
        return np.nan
    return without_text(*blocks(thumbnail, TEXT.block), TEXT)


def blocks(thumbnail: bytes, block: int) -> tuple[np.ndarray, np.ndarray]:
    """The sharpness and the gradient energy of each block that is not blank."""
    grey = decode(thumbnail)
    before, after = (_energies(g, block) for g in (grey, cv2.GaussianBlur(grey, (9, 9), _REBLUR)))
    before, after = before[before > 0], after[before > 0]
    return (1 - after / before).clip(0), before


def without_text(sharp: np.ndarray, energy: np.ndarray, text: Text) -> float:
    """The mean sharpness of the `blocks` that hold no text, weighted by their energy."""
    if not len(sharp):
        return 0.0
    limit = np.sort(sharp)[int(text.soft * len(sharp))] + text.margin
    weights = energy * np.interp(sharp, [limit, limit + text.fade], [1, 0])
    return float(sharp @ weights / weights.sum())


def _energies(grey: np.ndarray, block: int) -> np.ndarray:
    """The squared gradient in each block of the thumbnail's middle."""
    across, down = (cv2.Sobel(grey, -1, x, 1 - x)[_MIDDLE] ** 2 for x in (1, 0))
    side = len(across) // block
    return (across + down).reshape(side, block, side, block).sum(axis=(1, 3))


def yaw_degrees(points: np.ndarray, nose_length: float = NOSE_LENGTH) -> np.ndarray:
    """Degrees by which each head is turned towards the picture's right, from (n, 5, 2) points.

    A turn moves the nose tip off the line from between the eyes to the middle of the mouth, by
    its length times the angle's sine, and leaves that line as long as it was.
    """
    eyes, nose, mouth = (
        points[:, rows].mean(axis=1, dtype=float) for rows in ([0, 1], [2], [3, 4])
    )
    (down_x, down_y), (x, y) = (mouth - eyes).T, (nose - eyes).T
    offset = (x * down_y - y * down_x) / (down_x**2 + down_y**2).clip(1e-9)
    return np.degrees(np.arcsin((offset / nose_length).clip(-1, 1)))
