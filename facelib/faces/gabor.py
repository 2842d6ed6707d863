"""The GIST descriptor of Oliva and Torralba (2001): Gabor energy, averaged over a grid."""

from functools import cache

import cv2
import numpy as np
from scipy import fft

SIZE = 64
SCALES = 4
ORIENTATIONS = 8
CELLS = 8
DIMENSIONS = SCALES * ORIENTATIONS * CELLS**2

_MARGIN = 8  # Against the Fourier transform's wrap-around.
_FINEST = 0.3  # Cycles a pixel.
_SCALE_STEP = 1.85


def gist_descriptor(face: np.ndarray) -> np.ndarray:
    """Describe a grey (SIZE, SIZE) face by a unit vector: scale, orientation, row, column."""
    image = np.log1p(np.pad(face, _MARGIN, mode="symmetric").astype(np.float32))
    detail = image - cv2.GaussianBlur(image, (0, 0), 4.0)
    detail = detail / (0.2 + np.sqrt(cv2.GaussianBlur(detail**2, (0, 0), 4.0)))
    energy = np.abs(fft.ifft2(fft.fft2(detail) * _filters(), overwrite_x=True))
    pooling = np.repeat(np.eye(CELLS, dtype=np.float32), SIZE // CELLS, axis=1)
    pooling = np.pad(pooling, ((0, 0), (_MARGIN, _MARGIN)))
    cells = (pooling @ energy @ pooling.T).ravel()
    # The floor gives a blank face a direction too.
    cells += 1e-4
    return cells / np.linalg.norm(cells)


@cache
def _filters() -> np.ndarray:
    """Transfer functions, Gaussian in frequency and in angle."""
    frequencies = fft.fftfreq(SIZE + 2 * _MARGIN)
    plane = frequencies[None, :] + 1j * frequencies[:, None]
    peaks = _FINEST / _SCALE_STEP ** np.arange(SCALES)
    turns = np.exp(-1j * np.pi * np.arange(ORIENTATIONS) / ORIENTATIONS)
    radial = np.exp(-3.5 * (np.abs(plane) / peaks[:, None, None] - 1) ** 2)
    angular = np.exp(-2 * np.pi * np.angle(plane * turns[:, None, None]) ** 2)
    return (radial[:, None] * angular).reshape(-1, *plane.shape).astype(np.float32)
