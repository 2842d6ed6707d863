"""Five keypoints of a face in one pose: candidates by local classifiers, chosen by a shape model.

The keypoints are the two eyes, the nose tip and the two corners of the mouth, each pair from the
picture's left to its right. They are complex numbers in the pixels of a 96 x 96 crop.
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import product

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

KEYPOINTS = 5
CANDIDATES = 3
# Gradients are pooled in cells of CELL pixels. A classifier reads TAPS x TAPS of every second
# cell, and is tried up to REACH cells from where its keypoint usually is.
CELL, TAPS, DIRECTIONS, REACH = 2, 7, 8, 8
WINDOW = TAPS * TAPS * DIRECTIONS
# A classifier's output s counts as the log odds SHARPNESS * (s - DOUBT).
SHARPNESS, DOUBT = 30.0, 0.2

_STEPS = np.arange(-REACH, REACH + 1)
GRID = CELL * (_STEPS + 1j * _STEPS[:, None]).ravel()
# Every way to take one candidate, or none (-1), for each keypoint, with two or more taken.
_CHOICES = np.array(
    [c for c in product(range(-1, CANDIDATES), repeat=KEYPOINTS) if c.count(-1) <= KEYPOINTS - 2]
)
_SUBSETS, _SUBSET_OF = np.unique(_CHOICES >= 0, axis=0, return_inverse=True)


@dataclass(frozen=True)
class KeypointModel:
    """`filters` (5, 393, 3) give a window's score and the step from it to the keypoint.

    The shape is a Gaussian over the ten coordinates, with `mean` (5,) and `covariance` (10, 10).
    """

    filters: np.ndarray
    mean: np.ndarray
    covariance: np.ndarray

    def candidates(self, crop: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The three best local maxima of each classifier: places and log odds, both (5, 3)."""
        windows, places = windows_around(crop, self.mean)
        outputs = windows @ self.filters[:, :-1] + self.filters[:, -1:]
        maps = outputs[..., 0].reshape(KEYPOINTS, len(_STEPS), len(_STEPS))
        peaks = np.array([np.where(m == cv2.dilate(m, np.ones((3, 3))), m, -1) for m in maps])
        peaks = peaks.reshape(KEYPOINTS, -1)
        best = np.arange(KEYPOINTS)[:, None], np.argsort(-peaks, kind="stable")[:, :CANDIDATES]
        steps = outputs[best][..., 1] + 1j * outputs[best][..., 2]
        return places[best] + steps, SHARPNESS * (peaks[best] - DOUBT)

    def choose(self, places: np.ndarray, log_odds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The likeliest two to five candidates: all five points, and which were candidates.

        A keypoint with no fitting candidate goes where the shape model expects it, given the rest.
        """
        precisions, log_constants = self._marginals
        taken, keypoint = _CHOICES >= 0, np.arange(KEYPOINTS)
        residuals = (places[keypoint, _CHOICES] - self.mean).view(float)
        pulls = (precisions[_SUBSET_OF] @ residuals[:, :, None])[:, :, 0]
        shape = log_constants[_SUBSET_OF] - (pulls * residuals).sum(axis=1) / 2
        best = np.argmax(shape + (log_odds[keypoint, _CHOICES] * taken).sum(axis=1))
        return self.mean + (self.covariance @ pulls[best]).view(complex), taken[best]

    @cached_property
    def _marginals(self) -> tuple[np.ndarray, np.ndarray]:
        """Each subset's precision, padded with zeros, and its peak density over a uniform one."""
        precisions = np.zeros((len(_SUBSETS), *self.covariance.shape))
        log_constants = np.zeros(len(_SUBSETS))
        for i, subset in enumerate(_SUBSETS):
            block = np.ix_(subset.repeat(2), subset.repeat(2))
            precisions[i][block] = np.linalg.inv(self.covariance[block])
            log_volume = np.linalg.slogdet(2 * np.pi * self.covariance[block])[1] / 2
            log_constants[i] = subset.sum() * np.log(CELL**2 * len(GRID)) - log_volume
        return precisions, log_constants


def windows_around(crop: np.ndarray, centres: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """What the classifiers read around `centres`, (5, places, 392), and those places."""
    margin = REACH + TAPS - 1
    cells = np.pad(_gradient_cells(crop), ((margin, margin), (margin, margin), (0, 0)))
    view = sliding_window_view(cells, (2 * TAPS - 1, 2 * TAPS - 1, DIRECTIONS))[:, :, 0, ::2, ::2]
    starts = np.rint(centres / CELL)
    side = len(_STEPS)
    windows = np.empty((KEYPOINTS, side, side, TAPS, TAPS, DIRECTIONS), np.float32)
    for k, start in enumerate(starts):
        windows[k] = view[int(start.imag) :, int(start.real) :][:side, :side]
    return windows.reshape(KEYPOINTS, -1, WINDOW), CELL * starts[:, None] + GRID


def _gradient_cells(crop: np.ndarray) -> np.ndarray:
    """The gradient's strength in eight directions, pooled and divided by the local contrast."""
    angles = np.arange(DIRECTIONS) * 2 * np.pi / DIRECTIONS
    gradient = np.dstack(cv2.spatialGradient(np.ascontiguousarray(crop))).reshape(-1, 2)
    along = gradient.astype(np.float32) @ np.array([np.cos(angles), np.sin(angles)], np.float32)
    cells = cv2.pyrDown(np.maximum(along, 0).reshape(*crop.shape, DIRECTIONS))
    contrast = cv2.blur(cells @ np.ones(DIRECTIONS, np.float32), (9, 9))
    return np.sqrt(cells / (contrast[..., None] + 10))
