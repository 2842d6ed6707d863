"""Fit the pose classifier and keypoint models that facelib ships as `faces/aligner.npz`."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from sklearn.svm import LinearSVC

from facelib.faces.aligner import Aligner
from facelib.faces.five_points import MIRRORED_ORDER
from facelib.faces.frames import Frame, box_frame
from facelib.faces.keypoints import GRID, KEYPOINTS, WINDOW, KeypointModel, windows_around
from facelib.faces.pose import CROP, FACE, POSES, RIGHT, PoseClassifier, hog, nose_offset, pose_of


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
    pose = fit_pose(crops, pose_of(nose_offset(shapes)))

    crops = np.concatenate([crops, crops[:, :, ::-1]])
    shapes = np.concatenate([shapes, CROP - 1 - shapes[:, MIRRORED_ORDER].conj()])
    # Borderline faces reach the model on either side, so both must have learnt from some.
    poses = pose_of(nose_offset(shapes) + rng.normal(0, 0.04, len(shapes)))
    models = [fit_keypoints(crops[poses == p], shapes[poses == p]) for p in range(len(POSES))]
    return Aligner(pose, tuple(models))


def save_aligner(aligner: Aligner, path: Path) -> None:
    stacked = {
        name: np.array([getattr(model, name) for model in aligner.keypoints])
        for name in ("filters", "mean", "covariance")
    }
    np.savez_compressed(path, allow_pickle=False, **vars(aligner.pose), **stacked)


def fit_pose(crops: np.ndarray, poses: np.ndarray, *, cost: float = 0.02) -> PoseClassifier:
    """Train on `crops` (n, 96, 96) and their mirror images, which have the opposite pose."""
    features = [hog(crop) for crop in (*crops, *crops[:, :, ::-1])]
    svm = LinearSVC(C=cost, class_weight="balanced", dual=True, tol=0.01, random_state=0)
    svm.fit(features, np.r_[poses, RIGHT - poses])
    return PoseClassifier(svm.coef_.astype(np.float32), svm.intercept_.astype(np.float32))


def fit_keypoints(crops: np.ndarray, points: np.ndarray, *, ridge: float = 3e-3) -> KeypointModel:
    """Fit one pose's model to `crops` (n, 96, 96) and their true `points` (n, 5).

    The score is a ridge regression onto a bump at the keypoint; the step, one onto the way there.
    """
    rng = np.random.default_rng(0)
    mean = points.mean(axis=0)
    near, far, keypoint = 12, 24, np.arange(KEYPOINTS)[:, None]
    gram = np.zeros((2, KEYPOINTS, WINDOW + 1, WINDOW + 1))
    moments = np.zeros((KEYPOINTS, WINDOW + 1, 3))
    for batch in np.array_split(np.arange(len(crops)), -(-len(crops) // 200)):
        samples, ways = [], []
        for i in batch:
            windows, places = windows_around(crops[i], mean)
            way = points[i, :, None] - places
            anywhere = rng.integers(len(GRID), size=(KEYPOINTS, far))
            drawn = keypoint, np.hstack([np.argsort(abs(way))[:, :near], anywhere])
            samples.append(windows[drawn])
            ways.append(way[drawn])
        X = np.pad(np.hstack(samples), ((0, 0), (0, 0), (0, 1)), constant_values=1)
        way = np.hstack(ways).astype(np.complex64)
        close = np.tile(np.arange(near + far) < near, len(batch))
        for k in range(KEYPOINTS):
            nearby = X[k, close]
            gram[:, k] += X[k].T @ X[k], nearby.T @ nearby
            moments[k, :, 0] += np.exp(-(abs(way[k]) ** 2) / (2 * 2.5**2)) @ X[k]
            moments[k, :, 1:] += nearby.T @ np.c_[way[k, close].real, way[k, close].imag]
    gram += ridge * near * len(crops) * np.diag(np.r_[np.ones(WINDOW), 0])
    filters = np.dstack(
        [np.linalg.solve(gram[0], moments[..., :1]), np.linalg.solve(gram[1], moments[..., 1:])]
    )
    # The last term allows for the candidates' own error.
    covariance = np.cov((points - mean).view(float).T) + 0.25 * np.eye(2 * KEYPOINTS)
    return KeypointModel(filters.astype(np.float32), mean, covariance)


def _shake(frame: Frame, rng: np.random.Generator) -> Frame:
    """Turn, zoom and move a frame about the crop's middle, as another detector might."""
    middle = (CROP - 1) / 2 * (1 + 1j)
    change = np.exp(complex(*rng.normal(0, 0.05, 2)))
    move = complex(*rng.normal(0, 2, 2))
    return Frame(frame.scale * change, frame.shift + frame.scale * (middle * (1 - change) + move))
