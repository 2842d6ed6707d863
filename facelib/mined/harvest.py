"""What one page gives the data set: its rows, its subject's crops, and what was left out."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np

from facelib.biography.crops import crop_jpeg
from facelib.biography.finder import rows_of
from facelib.biography.model import Answer
from facelib.biography.pages.dump import DumpImage, file_page
from facelib.biography.pages.page import PageImage
from facelib.faces.aligner import load_aligner
from facelib.faces.fingerprint import fingerprint
from facelib.faces.pose import POSES, nose_offset, pose_of
from facelib.files import printable
from facelib.privacy import shared_path

COLUMNS = [
    *("page", "image", "x", "y", "w", "h", "is_subject", "score"),
    *("name", "wiki_file", "caption", "pose", "file", "source", "author", "licence"),
    *("title", "photo", "close_call", "photograph"),
]
SKIPPED_COLUMNS = ["page", "image", "reason"]


@dataclass(frozen=True)
class Crop:
    jpeg: bytes
    fingerprint: str
    sha256: str
    """Of the photo."""


@dataclass(frozen=True)
class Harvest:
    page: str
    skipped: Sequence[tuple[str, str]]
    """An image's name, or "" for the whole page, and the reason."""
    faces: Sequence[tuple[dict[str, Any], Crop | None]] = ()
    """Each row lacks its `file` and `photograph`, which depend on earlier pages."""
    images: int = 0
    is_biography: bool = True


def left_out(page: str, reason: str, *, is_biography: bool = True) -> Harvest:
    return Harvest(printable(page), [("", printable(reason))], is_biography=is_biography)


def harvest(answer: Answer, min_size: int) -> Harvest:
    """Smaller faces have had their say in the answer, and get no row."""
    page, rows = answer.faces.page, iter(rows_of(answer))
    faces, skipped = [], []
    for image, found in zip(page.images, answer.faces.photos, strict=True):
        seen = [
            (next(rows), box, points) for box, points in zip(found.boxes, found.points, strict=True)
        ]
        large = [(row, box, points) for row, box, points in seen if box[2:].min() >= min_size]
        if not large:
            too_small = f"no face has {min_size} × {min_size} pixels"
            skipped.append((_name(image), printable(found.problem) or too_small))
            continue
        pixels = image.pixels()
        for row, box, points in large:
            pose, points = _pose_and_points(pixels, box, points)
            crop = None
            if row["is_subject"] and "non-free" in image.credit.licence:
                skipped.append(
                    (_name(image), f"no crop, since its licence is {image.credit.licence}")
                )
            elif row["is_subject"]:
                jpeg = crop_jpeg(pixels, box, points)
                crop = Crop(jpeg, fingerprint(pixels, box, points), found.sha256)
            more = {"page": printable(page.name), "name": page.title, "pose": POSES[pose]}
            faces.append((row | more | _provenance(image), crop))
    if not any(row["is_subject"] for row, _ in faces):
        skipped.append(("", _why_no_subject(len(page.images), len(faces))))
    return Harvest(printable(page.name), skipped, faces, len(page.images))


def _pose_and_points(
    pixels: np.ndarray, box: np.ndarray, points: np.ndarray
) -> tuple[int, np.ndarray]:
    """From the detector's five points. Viola-Jones gives none, so the paper's aligner does."""
    if np.isfinite(points).all():
        return int(pose_of(nose_offset(points @ [1, 1j]))), points
    located = load_aligner().locate(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY), box)
    return located.pose, np.column_stack([located.points.real, located.points.imag])


def _name(image: PageImage) -> str:
    return printable(shared_path(image.name))


def _provenance(image: PageImage) -> dict[str, str]:
    file = printable(image.path.name) if image.path else ""
    return {
        "image": _name(image),
        "photo": image.entry if isinstance(image, DumpImage) else file,
        "wiki_file": image.wiki_filename,
        "source": image.credit.source or file_page(image.wiki_filename),
        "author": image.credit.author,
        "licence": image.credit.licence,
    }


def _why_no_subject(images: int, faces: int) -> str:
    if not images:
        return "the page has no photo"
    return (
        "no face appears to be the subject" if faces else "no photo shows a face of the least size"
    )
