"""A photo set's embeddings, by the name of a pipeline. Nothing is fitted on the photos.

The latest results stay in memory, so that every cell can ask again. Do not change them in place.
"""

from dataclasses import replace
from functools import lru_cache

from experiments.datasets import PhotoSet
from experiments.face_sets import FaceSet, central_faces
from facelib.faces.pipelines import PIPELINES, prepare
from facelib.faces.record import Faces

FEATURES = tuple(PIPELINES)


@lru_cache(maxsize=8)
def named_faces(photos: PhotoSet, features: str) -> FaceSet:
    """The central face of each photo. Pass a whole data set, and take subsets afterwards."""
    prepared = prepare(features, [], {})
    if prepared.finder is None:
        return central_faces(photos, prepared.pipeline)
    found = central_faces(photos, prepared.finder)
    return replace(found, faces=prepared.describe(found.photos.paths, found.faces))


@lru_cache(maxsize=8)
def all_faces(photos: PhotoSet, features: str) -> list[Faces]:
    """Every face of each photo of a crawl."""
    return prepare(features, [], {}).run(photos.paths)
