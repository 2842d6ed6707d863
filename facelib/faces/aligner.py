"""Hasan and Pal's pose-based alignment (their Figure 2): from a detector's box to keypoints."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from facelib.faces.five_points import MIRRORED_ORDER
from facelib.faces.frames import Frame, box_frame, fit_frame
from facelib.faces.keypoints import KeypointModel, fit_keypoints
from facelib.faces.pose import CROP, FACE, POSES, PoseClassifier, fit_pose, pose_of_yaw, yaw

SHIPPED = Path(__file__).with_name("aligner.npz")


@dataclass(frozen=True)
class Located:
    """A face's pose and five points, which of them were `found`, and the (5, 3) `candidates`.

    Points are complex numbers in the photo's pixels.
    """

    pose: int
    points: np.ndarray
    found: np.ndarray
    candidates: np.ndarray


@dataclass(frozen=True)
class Aligner:
    """A pose classifier, and a keypoint model for each pose."""

    pose: PoseClassifier
    keypoints: tuple[KeypointModel, ...]

    def locate(self, grey: np.ndarray, box: np.ndarray) -> Located:
        """Search the box, then search again in the upright frame that the first search gave."""
        first = self.search(grey, box_frame(box, FACE, CROP))
        return self.search(grey, fit_frame(self.keypoints[first.pose].mean, first.points))

    def search(self, grey: np.ndarray, frame: Frame) -> Located:
        crop = frame.cut(grey, CROP, CROP)
        pose = self.pose.classify(crop)
        candidates, log_odds = self.keypoints[pose].candidates(crop)
        points, found = self.keypoints[pose].choose(candidates, log_odds)
        return Located(pose, frame.to_photo(points), found, frame.to_photo(candidates))


def fit_aligner(
    greys: Sequence[np.ndarray], boxes: np.ndarray, points: np.ndarray, *, repeats: int = 2
) -> Aligner:
    """Train on faces with known `points` (n, 5), each cut from all its `boxes` (n, detectors, 4).

    Every box is shaken `repeats` times. Poses are read off the points.
    """
    rng = np.random.default_rng(0)
    faces = np.arange(len(greys)).repeat(boxes.shape[1] * repeats).tolist()
    frames = [
        _shake(box_frame(b, FACE, CROP), rng) for b in boxes.reshape(-1, 4).repeat(repeats, 0)
    ]
    crops = np.array([f.cut(greys[i], CROP, CROP) for i, f in zip(faces, frames, strict=True)])
    shapes = np.array([f.from_photo(points[i]) for i, f in zip(faces, frames, strict=True)])
    pose = fit_pose(crops, pose_of_yaw(yaw(shapes)))

    crops = np.concatenate([crops, crops[:, :, ::-1]])
    shapes = np.concatenate([shapes, CROP - 1 - shapes[:, MIRRORED_ORDER].conj()])
    # Borderline faces reach the model on either side, so both must have learnt from some.
    poses = pose_of_yaw(yaw(shapes) + rng.normal(0, 0.04, len(shapes)))
    models = [fit_keypoints(crops[poses == p], shapes[poses == p]) for p in range(len(POSES))]
    return Aligner(pose, tuple(models))


def save_aligner(aligner: Aligner, path: Path) -> None:
    stacked = {
        name: np.array([getattr(model, name) for model in aligner.keypoints])
        for name in ("filters", "mean", "covariance")
    }
    np.savez_compressed(path, allow_pickle=False, **vars(aligner.pose), **stacked)


@cache
def load_aligner(path: Path = SHIPPED) -> Aligner:
    with np.load(path) as stored:
        models = map(KeypointModel, stored["filters"], stored["mean"], stored["covariance"])
        return Aligner(PoseClassifier(stored["weights"], stored["bias"]), tuple(models))


def _shake(frame: Frame, rng: np.random.Generator) -> Frame:
    """Turn, zoom and move a frame about the crop's middle, as another detector might."""
    middle = (CROP - 1) / 2 * (1 + 1j)
    change = np.exp(complex(*rng.normal(0, 0.05, 2)))
    move = complex(*rng.normal(0, 2, 2))
    return Frame(frame.scale * change, frame.shift + frame.scale * (middle * (1 - change) + move))
