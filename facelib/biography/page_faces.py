"""A page's faces, with everything about them that no fitted model changes."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from facelib.biography.caption import Caption, read_caption
from facelib.biography.cues import STATIC, static_cues
from facelib.biography.names import Recogniser, by_rule
from facelib.biography.pages.page import Page
from facelib.faces.extract import extract
from facelib.faces.record import Faces, Pipeline
from facelib.faces.sface import SFace
from facelib.verify.learnt_lbp import LearntLbp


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
    """(n, n) between the faces' embeddings."""
    cues: np.ndarray
    """(n, len(STATIC))."""

    def __len__(self) -> int:
        return len(self.image)


def page_pipeline(features: str) -> Pipeline:
    """A page's photos are thumbnails, so YuNet looks at twice their size."""
    return SFace(enlarge=2.0, min_size=16) if features == "sface" else LearntLbp(features == "lbp")


def faces_of(page: Page, pipeline: Pipeline, recognise: Recogniser = by_rule) -> PageFaces:
    found = iter(extract([image.path for image in page.images if image.path], pipeline))
    photos = [next(found) if image.path else Faces(problem=image.problem) for image in page.images]
    return with_faces(page, photos, recognise)


def with_faces(page: Page, photos: Sequence[Faces], recognise: Recogniser = by_rule) -> PageFaces:
    """From the described faces of each image."""
    captions = [read_caption(i.caption, page.title, i.links, recognise) for i in page.images]
    cues = [
        static_cues(page.title, image, caption, photo.boxes)
        for image, caption, photo in zip(page.images, captions, photos, strict=True)
        if photo
    ]
    X = np.vstack([photo.features for photo in photos if photo] or [np.empty((0, 1))])
    return PageFaces(
        page,
        photos,
        captions,
        image=np.repeat(np.arange(len(photos)), [len(photo) for photo in photos]),
        boxes=np.vstack([photo.boxes for photo in [Faces(), *photos]]),
        cosines=np.clip(X @ X.T, -1, 1),
        cues=np.vstack([np.empty((0, len(STATIC))), *cues]),
    )
