"""A page's faces, with everything about them that no fitted model changes."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from facelib.biography.caption import Caption, read_caption
from facelib.biography.cues import STATIC, static_cues
from facelib.biography.names import Recogniser, Subject, by_rule
from facelib.biography.pages.page import Page, PageImage
from facelib.errors import InputError
from facelib.faces.extract import extract, unreadable, work_on
from facelib.faces.record import Faces, Pipeline
from facelib.faces.sface import SFace
from facelib.verify.learnt_lbp import LearntLbp

MOST_IMAGES = 1000
MOST_FACES = 2000  # The network holds a number for every two faces.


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
    """(n, n) between the faces' embeddings; 0 if they are all in one image, and have none."""
    cues: np.ndarray
    """(n, len(STATIC))."""

    def __len__(self) -> int:
        return len(self.image)


def page_pipeline(features: str) -> Pipeline:
    """That of a subject model. A page's photos are thumbnails, so YuNet enlarges them."""
    return SFace(enlarge=2.0, min_size=16) if features == "sface" else LearntLbp()


def faces_of(
    page: Page, pipeline: Pipeline, recognise: Recogniser = by_rule, *, cached: bool = True
) -> PageFaces:
    """Find a page's faces. Unless they are ``cached``, it all happens in this process."""
    if len(page.images) > MOST_IMAGES:
        raise InputError(f"it has {len(page.images):,} images, and the limit is {MOST_IMAGES:,}")
    if cached and not any(image.content for image in page.images):
        found = iter(extract([image.path for image in page.images if image.path], pipeline))
        photos = [next(found) if i.path else Faces(problem=i.problem) for i in page.images]
        _check_count(photos)
        return with_faces(page, photos, recognise)
    photos = []
    for image in page.images:
        photos.append(_detect(image, pipeline))
        _check_count(photos)
    # Only faces of different images are ever compared.
    if sum(map(bool, photos)) > 1:
        photos = [
            replace(photo, X=pipeline.describe(image.pixels(), photo)) if photo else photo
            for image, photo in zip(page.images, photos, strict=True)
        ]
    return with_faces(page, photos, recognise)


def _detect(image: PageImage, pipeline: Pipeline) -> Faces:
    if image.path is None and image.content is None:
        return Faces(problem=image.problem)
    try:
        content = image.path.read_bytes() if image.path else image.content or b""
    except OSError as error:
        return unreadable(error)
    known = Faces(sha256=hashlib.sha256(content).hexdigest())
    return work_on(content, known, lambda pixels, _: pipeline.detect(pixels))


def _check_count(photos: Sequence[Faces]) -> None:
    if sum(map(len, photos)) > MOST_FACES:
        raise InputError(f"it has more than {MOST_FACES:,} faces, which is the limit")


def with_faces(page: Page, photos: Sequence[Faces], recognise: Recogniser = by_rule) -> PageFaces:
    """From the described faces of each image."""
    subject = Subject.called(page.title, page.person.other_names, page.person.description)
    alone = sum(map(bool, photos)) == 1
    captions = [
        read_caption(image.caption, subject, image.links, recognise, alone=alone)
        for image in page.images
    ]
    cues = [
        static_cues(subject, image, caption, photo.boxes)
        for image, caption, photo in zip(page.images, captions, photos, strict=True)
        if photo
    ]
    described = [photo.X for photo in photos if photo.X.size]
    X = np.vstack(described or [np.empty((sum(map(len, photos)), 0))])
    return PageFaces(
        page,
        photos,
        captions,
        image=np.repeat(np.arange(len(photos)), [len(photo) for photo in photos]),
        boxes=np.vstack([photo.boxes for photo in [Faces(), *photos]]),
        cosines=np.clip(X @ X.T, -1, 1),
        cues=np.vstack([np.empty((0, len(STATIC))), *cues]),
    )
