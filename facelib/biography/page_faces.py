"""A page's faces, with everything about them that no fitted model changes."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from facelib.biography.caption import Caption, read_caption
from facelib.biography.features import FIXED, fixed_features
from facelib.biography.names import Recogniser, by_rule
from facelib.biography.page import Page
from facelib.faces.extract import extract
from facelib.faces.record import Faces, Pipeline
from facelib.faces.sface import SFace
from facelib.verify import similarity


@dataclass(frozen=True, eq=False)
class PageFaces:
    """The n faces of a page, in the order of its images."""

    page: Page
    photos: Sequence[Faces]
    captions: Sequence[Caption]
    """Like ``photos``, one for each image of the page."""
    image: np.ndarray
    """(n,) index of the image that holds each face."""
    boxes: np.ndarray
    cosines: np.ndarray
    """(n, n) between the faces' features."""
    fixed: np.ndarray
    """(n, len(FIXED))."""

    def __len__(self) -> int:
        return len(self.image)


def page_pipeline(features: str) -> Pipeline:
    """A page's photos are thumbnails, so YuNet looks at twice their size."""
    return SFace(enlarge=2.0, min_size=16) if features == "sface" else similarity.pipeline(features)


def find_faces(page: Page, pipeline: Pipeline, recognise: Recogniser = by_rule) -> PageFaces:
    found = iter(extract([image.path for image in page.images if image.path], pipeline))
    photos = [next(found) if image.path else Faces(problem=image.problem) for image in page.images]
    return with_faces(page, photos, recognise)


def with_faces(page: Page, photos: Sequence[Faces], recognise: Recogniser = by_rule) -> PageFaces:
    """From the described faces of each image."""
    captions, fixed = [], [np.empty((0, len(FIXED)))]
    for image, photo in zip(page.images, photos, strict=True):
        captions.append(
            read_caption(image.caption if photo else "", page.title, image.links, recognise)
        )
        if photo:
            fixed.append(fixed_features(page.title, image, captions[-1], photo.boxes))
    X = np.vstack([photo.features for photo in photos if photo] or [np.empty((0, 1))])
    return PageFaces(
        page,
        photos,
        captions,
        image=np.repeat(np.arange(len(photos)), [len(photo) for photo in photos]),
        boxes=np.vstack([photo.boxes for photo in [Faces(), *photos]]),
        cosines=similarity.similarity(X, X),
        fixed=np.vstack(fixed),
    )
