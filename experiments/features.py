"""A photo set's features, by name. A set has one fitted `Gist`, so notebooks share the cache.

The latest results stay in memory, so that every cell can ask again. Do not change them in place.
"""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from experiments.datasets import PhotoSet
from experiments.face_sets import FaceSet, central_faces
from facelib.errors import InputError
from facelib.faces.extract import extract
from facelib.faces.gist import fit_gist
from facelib.faces.record import Faces
from facelib.faces.sface import SFace
from facelib.faces.viola_jones import ViolaJones

FEATURES = ("gist-plain", "gist", "sface")


@lru_cache(maxsize=8)
def named_faces(photos: PhotoSet, features: str) -> FaceSet:
    """The central face of each photo. Pass a whole data set, and take subsets afterwards."""
    if features == "sface":
        return central_faces(photos, SFace())
    found = central_faces(photos, ViolaJones())
    return replace(found, faces=_gist_faces(found.photos, found.faces, features))


@lru_cache(maxsize=8)
def all_faces(photos: PhotoSet, features: str) -> list[Faces]:
    """Every face of each photo of a crawl."""
    if features == "sface":
        return extract(photos.paths, SFace())
    return _gist_faces(photos, extract(photos.paths, ViolaJones()), features)


def _gist_faces(photos: PhotoSet, found: list[Faces], features: str) -> list[Faces]:
    if features not in FEATURES:
        raise InputError(f"features must be one of {', '.join(FEATURES)}, not {features!r}")
    gist = fit_gist(photos.paths, found=found)
    plain = extract(photos.paths, gist.plain, found=found)
    if features == "gist-plain":
        return plain
    whitened = gist.whiten(np.vstack([faces.features for faces in plain if len(faces)]))
    parts = np.split(whitened, np.cumsum([len(faces) for faces in plain])[:-1])
    return [replace(faces, features=part) for faces, part in zip(plain, parts, strict=True)]
