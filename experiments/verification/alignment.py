"""The aligner's steps in pictures (Figure 2), and its distance from YuNet's points."""

from collections.abc import Sequence

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from experiments.face_sets import FaceSet
from experiments.theme import BLUE, GREEN, ORANGE, RED, YELLOW
from experiments.verification.benchmark import read_grey
from facelib.faces.aligner import Located, load_aligner
from facelib.faces.frames import box_frame
from facelib.faces.patches import aligned_patch
from facelib.faces.pose import CENTRE, CROP, FACE, POSES, RIGHT, pose_of_yaw, yaw

_COLOURS = np.array([BLUE, GREEN, YELLOW, RED, ORANGE])
_STEPS = ("candidates", "chosen points", "registered", "after mirroring")


def draw_steps(greys: Sequence[np.ndarray], faces: Sequence[Located]) -> Figure:
    """A column for each face, a row for each step. A cross is a point that the shape supplied."""
    figure, grid = plt.subplots(len(_STEPS), len(faces), figsize=(1.4 * len(faces), 7.5))
    for column, grey, face in zip(grid.T, greys, faces, strict=True):
        patch = aligned_patch(grey, face.points, load_aligner().keypoints[face.pose].mean)
        pictures = grey, grey, patch, patch[:, ::-1] if face.pose == RIGHT else patch
        for axes, picture in zip(column, pictures, strict=True):
            axes.imshow(picture, cmap="gray", vmin=0, vmax=255)
            axes.set(xticks=[], yticks=[], frame_on=False, autoscale_on=False)
        column[0].set_title(POSES[face.pose])
        colours = np.broadcast_to(_COLOURS[:, None], face.candidates.shape)
        column[0].scatter(face.candidates.real, face.candidates.imag, 10, colours.ravel())
        for which, marker in ((face.found, "o"), (~face.found, "X")):
            points = face.points[which]
            column[1].scatter(points.real, points.imag, 26, _COLOURS[which], marker=marker)
    for axes, step in zip(grid[:, 0], _STEPS, strict=True):
        axes.set_ylabel(step)
    return figure


def cover(grey: np.ndarray, points: np.ndarray, margin: int = 9) -> np.ndarray:
    """A copy with a flat rectangle over `points`."""
    covered = grey.copy()
    left, top = (max(int(part.min()) - margin, 0) for part in (points.real, points.imag))
    covered[top : int(points.imag.max()) + margin, left : int(points.real.max()) + margin] = 128
    return covered


def keypoint_errors(found: FaceSet, box: np.ndarray) -> pd.DataFrame:
    """For each face and method: the mean distance from YuNet's points, in % of the eyes' distance.

    `box` is where the face is in every photo; `found` holds YuNet's own boxes and points.
    """
    aligner, frame, rows = load_aligner(), box_frame(box, FACE, CROP), []
    for path, face in zip(found.photos.paths, found.faces, strict=True):
        grey, truth = read_grey(path), face.points[0] @ [1, 1j]
        guess = frame.to_photo(aligner.keypoints[CENTRE].mean)
        methods = {
            "mean shape in the box": Located(CENTRE, guess, np.zeros(5, bool), guess[:, None]),
            "one search": aligner.search(grey, frame),
            "two searches": aligner.locate(grey, box),
            "two searches from YuNet's box": aligner.locate(grey, face.boxes[0]),
            "two searches, mouth covered": aligner.locate(cover(grey, truth[3:]), box),
        }
        for method, located in methods.items():
            error = 100 * abs(located.points - truth).mean() / abs(truth[1] - truth[0])
            rows.append(
                (method, error, located.found.sum(), located.pose == pose_of_yaw(yaw(truth)))
            )
    return pd.DataFrame(rows, columns=["method", "error", "points", "same pose"])
