"""From photos to the arrays that the verifiers see: one face a photo, embedded or cut out."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from facelib.errors import InputError
from facelib.faces import aligner
from facelib.faces.extract import extract
from facelib.faces.five_points import FRAME, SIDE
from facelib.faces.frames import aligned_patch, box_patch
from facelib.faces.photo import read_photo
from facelib.faces.pipelines import prepare
from facelib.faces.pose import CENTRE
from facelib.faces.record import Faces, Pipeline
from facelib.faces.viola_jones import ViolaJones
from facelib.files import printable, sha256_of
from facelib.workers import progress

# LFW's photos are Viola-Jones boxes enlarged 2.2 times, so that detector's box is known.
LFW_SIDE, LFW_BOX = 250, (68, 68, 114, 114)
_BATCH = 512
_REVISION = 1


def central_faces(paths: Sequence[Path], detector: Pipeline) -> list[Faces]:
    """Each photo's face nearest its centre or, where none is found, LFW's central box."""
    found = extract(paths, detector)
    for path, faces in zip(paths, found, strict=True):
        if not all(faces.size):
            raise InputError(f"{printable(path)}: {faces.problem}")
    return [_nearest(faces) if faces else _central_box(faces) for faces in found]


def readable(paths: Sequence[Path]) -> list[Path]:
    """Without the files that are no photos, such as a data set's tables and card."""
    found = extract(paths, ViolaJones())
    return [path for path, faces in zip(paths, found, strict=True) if all(faces.size)]


def embeddings(paths: Sequence[Path], features: str) -> np.ndarray:
    """(n, d) rows of unit length, by one of the pipelines that `find_faces` offers."""
    prepared = prepare(features, [], {})
    faces = central_faces(paths, prepared.finder or prepared.pipeline)
    rest = [i for i, face in enumerate(faces) if prepared.finder or not face.X.size]
    described = prepared.describe([paths[i] for i in rest], [faces[i] for i in rest])
    for i, face in zip(rest, described, strict=True):
        faces[i] = face
    return np.vstack([face.X for face in faces])


def patches(paths: Sequence[Path], frame: str) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """The paper's grey patches in one of `Recipe`'s frames, and their poses, a batch at a time."""
    faces = extract(paths, _Keypoints(), found=central_faces(paths, ViolaJones()))
    for start in progress(range(0, len(paths), _BATCH), "patches"):
        batch = zip(paths[start : start + _BATCH], faces[start : start + _BATCH], strict=True)
        cuts, poses = zip(*(_cut(path, face, frame) for path, face in batch), strict=True)
        yield np.array(cuts), np.array(poses)


def read_grey(path: Path) -> np.ndarray:
    return cv2.cvtColor(read_photo(path), cv2.COLOR_RGB2GRAY)


def _nearest(faces: Faces) -> Faces:
    """Distances count in each face's own size, so a speck near the centre does not win."""
    corners, sizes = faces.boxes[:, :2], faces.boxes[:, 2:]
    offsets = (corners + sizes / 2 - np.array(faces.size) / 2) / sizes
    return faces.take([int(np.hypot(*offsets.T).argmin())])


def _central_box(photo: Faces) -> Faces:
    box = np.ceil(np.tile(photo.size, 2) * LFW_BOX / LFW_SIDE).astype(np.int32)
    side = np.sqrt(box[2:].prod())
    points = np.array(photo.size) / 2 + (FRAME / SIDE - [0.5, 0.58]) * 1.1 * side
    blank = np.zeros(1, "f4"), np.empty((1, 0), "f4")
    return Faces(box[None], points[None].astype("f4"), *blank, sha256=photo.sha256, size=photo.size)


def _cut(path: Path, face: Faces, frame: str) -> tuple[np.ndarray, int]:
    located = face.X[0].view(complex)
    grey, pose, points = read_grey(path), int(located[0].real), located[1:]
    if frame == "box":
        return box_patch(grey, face.boxes[0]), pose
    shape = aligner.load_aligner().keypoints[pose if frame == "per pose" else CENTRE].mean
    return aligned_patch(grey, points, shape), pose


@dataclass(frozen=True)
class _Keypoints:
    """The aligner as a pipeline, so that its work is kept in the feature cache."""

    @property
    def key(self) -> str:
        return f"keypoints revision={_REVISION} aligner={sha256_of(aligner.SHIPPED)}"

    def detect(self, image: np.ndarray) -> Faces:
        return ViolaJones().detect(image)

    def describe(self, image: np.ndarray, faces: Faces) -> np.ndarray:
        """The pose and the five points, as six complex numbers."""
        grey = cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)
        located = [aligner.load_aligner().locate(grey, box) for box in faces.boxes]
        return np.array([[face.pose, *face.points] for face in located], complex).view(float)
