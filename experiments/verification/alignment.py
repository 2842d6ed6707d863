"""The aligner's steps in pictures (Figure 2), and its distance from YuNet's points."""

from collections.abc import Sequence

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from experiments.face_sets import FaceSet
from experiments.theme import BLUE, GREEN, ORANGE, RED, YELLOW
from facelib.faces.aligner import Located, load_aligner
from facelib.faces.frames import aligned_patch, box_frame
from facelib.faces.pose import CENTRE, CROP, FACE, POSES, RIGHT, nose_offset, pose_of
from facelib.verify.photos import read_grey

_COLOURS = np.array([BLUE, GREEN, YELLOW, RED, ORANGE])
_STEPS = ("candidates", "chosen points", "registered", "after mirroring")


def show(axes: Axes, picture: np.ndarray, title: str = "", box: Sequence[int] = ()) -> Axes:
    axes.imshow(picture, cmap="gray", vmin=0, vmax=255)
    axes.set(title=title, xticks=[], yticks=[], frame_on=False, autoscale_on=False)
    if box:
        axes.add_patch(Rectangle((box[0], box[1]), box[2], box[3], fill=False, ec=ORANGE, lw=2))
    return axes


def mark(axes: Axes, points: np.ndarray, found: np.ndarray | None = None) -> None:
    """Five keypoints, with a cross where not `found`; or their (5, 3) candidates."""
    if found is None:
        axes.scatter(points.real, points.imag, 10, _COLOURS.repeat(points.shape[1]))
        return
    for which, marker in ((found, "o"), (~found, "X")):
        axes.scatter(points[which].real, points[which].imag, 26, _COLOURS[which], marker=marker)


def draw_hog(axes: Axes, descriptor: np.ndarray) -> None:
    """A star for each cell, averaged over the blocks that hold it."""
    blocks = descriptor.reshape(7, 7, 2, 2, -1)  # OpenCV goes down each column first.
    cells, counts = np.zeros((8, 8, blocks.shape[-1])), np.zeros((8, 8, 1))
    for x, y in np.ndindex(2, 2):
        cells[x : x + 7, y : y + 7] += blocks[:, :, x, y]
        counts[x : x + 7, y : y + 7] += 1
    x, y, direction = np.indices(cells.shape)
    rays = cells / counts * np.exp(2j * np.pi * (direction + 0.5) / cells.shape[-1])
    ends = np.stack([x + 1j * y, x + 1j * y + 0.6 * rays / abs(rays).max()], axis=-1)
    axes.add_collection(LineCollection(list(ends.view(float).reshape(-1, 2, 2)), color="k", lw=0.8))
    axes.scatter(x[..., 0], y[..., 0], 5, ORANGE, zorder=3)
    axes.set(title="HOG", xlim=(-0.7, 7.7), ylim=(7.7, -0.7), aspect=1)
    axes.axis("off")


def draw_steps(greys: Sequence[np.ndarray], faces: Sequence[Located]) -> Figure:
    """A column for each face, a row for each step."""
    figure, grid = plt.subplots(len(_STEPS), len(faces), figsize=(1.4 * len(faces), 7.5))
    for column, grey, face in zip(grid.T, greys, faces, strict=True):
        patch = aligned_patch(grey, face.points, load_aligner().keypoints[face.pose].mean)
        mark(show(column[0], grey, POSES[face.pose]), face.candidates)
        mark(show(column[1], grey), face.points, face.found)
        show(column[2], patch)
        show(column[3], patch[:, ::-1] if face.pose == RIGHT else patch)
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
                (method, error, located.found.sum(), located.pose == pose_of(nose_offset(truth)))
            )
    return pd.DataFrame(rows, columns=["method", "error", "points", "same pose"])
