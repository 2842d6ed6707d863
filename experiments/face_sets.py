"""One face for each photo of a set whose names belong to the central face."""

from dataclasses import dataclass

import numpy as np

from experiments.datasets import PhotoSet
from facelib.faces.extract import extract
from facelib.faces.record import Faces, Pipeline


@dataclass(frozen=True, eq=False)
class FaceSet:
    """The photos in which the named face was found, each with that face alone."""

    photos: PhotoSet
    faces: list[Faces]
    rows: np.ndarray
    """Each photo's index in the set that it came from."""

    @property
    def names(self) -> np.ndarray:
        return self.photos.names

    @property
    def X(self) -> np.ndarray:
        return np.vstack([face.X for face in self.faces])


def central_face(faces: Faces) -> Faces:
    """The face nearest the photo's centre among those that cover it; else no face."""
    offset = np.abs(faces.boxes[:, :2] + faces.boxes[:, 2:] / 2 - np.array(faces.size) / 2)
    covers = np.flatnonzero((offset <= faces.boxes[:, 2:] / 2).all(axis=1))
    return faces.take(covers[np.argsort(np.hypot(*offset[covers].T), kind="stable")[:1]])


def central_faces(
    photos: PhotoSet, pipeline: Pipeline, detector: Pipeline | None = None
) -> FaceSet:
    """With ``detector``, its cached central faces are described and no other face is."""
    faces = [central_face(found) for found in extract(photos.paths, detector or pipeline)]
    rows = np.flatnonzero([len(face) for face in faces])
    photos, faces = photos.take(rows), [faces[row] for row in rows]
    if detector is not None:
        faces = extract(photos.paths, pipeline, found=faces)
    return FaceSet(photos, faces, rows)
