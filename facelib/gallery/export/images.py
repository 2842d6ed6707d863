"""An export's images: cut from the photos first, and given their names once those are known."""

import hashlib
import shutil
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from PIL import Image, ImageOps

from facelib.errors import InputError
from facelib.faces.crawl import BOX, locate
from facelib.faces.five_points import SIDE, align
from facelib.faces.photo import read_photo
from facelib.faces.thumbnail import cut_out, thumbnail
from facelib.faces.untagged import JPEG_OPTIONS, untagged
from facelib.gallery.corrections import stand_in_hash
from facelib.gallery.thumbnails import thumbnail_hash
from facelib.outputs import Output
from facelib.reach import check_in_reach
from facelib.workers import run_all

_WORTH_WORKERS = 200
_IF_MOVED = "If the photos have moved, name their folder with `photos`"


@dataclass(frozen=True)
class Style:
    """What is written for a face: ``crops``, ``aligned`` or ``photos``."""

    kind: str = "crops"
    margin: float = 0.25
    """Added on each side of a crop, as a share of the box."""
    size: int | None = None
    """The side of an aligned crop, or the longer side of a plain one."""


class _Job(NamedTuple):
    """One photo's places, and the row, box, points and thumbnail hash of each face wanted."""

    paths: list[Path]
    sha256: str
    rows: np.ndarray
    boxes: np.ndarray
    points: np.ndarray
    thumbnail_hashes: np.ndarray


@dataclass(frozen=True)
class Images:
    """Images that wait in a scratch folder, each under its face's row in the gallery."""

    draft: Output
    scratch: Path
    usable: dict[str, str]
    """The hash of each photo that could be used, and the ending of its images."""

    def put_in_place(self, faces: pd.DataFrame) -> None:
        for row, file in faces["file"].items():
            self.draft.path(file).parent.mkdir(parents=True, exist_ok=True)
            (self.scratch / str(row)).replace(self.draft.path(file))


def check_photos(faces: pd.DataFrame, root: Path) -> None:
    """Stop if a photo that the gallery has seen is out of reach."""
    seen = faces.loc[faces["sha256"] != faces["photo"].map(stand_in_hash), "photo"].unique()
    advice = f"{_IF_MOVED}. If they are gone for good, remove what is left of their folder"
    check_in_reach((locate(root, photo) for photo in seen), root, advice)


@contextmanager
def draft_images(
    draft: Output, faces: pd.DataFrame, points: np.ndarray, root: Path, style: Style
) -> Iterator[Images]:
    """Warn of each photo that was deleted or changed. ``faces`` keeps the gallery's index."""
    scratch = draft.path(".images").absolute()
    scratch.mkdir()
    photos, rows, boxes = faces["photo"].to_numpy(), faces.index.to_numpy(), faces[BOX].to_numpy()
    shown, jobs = faces["thumbnail_hash"].to_numpy(), []
    for sha256, at in faces.groupby("sha256", sort=False).indices.items():
        paths = [locate(root, photo) for photo in dict.fromkeys(photos[at])]
        jobs.append(_Job(paths, str(sha256), rows[at], boxes[at], points[rows[at]], shown[at]))
    write = partial(_write, scratch, style)
    results = run_all(write, jobs, label="photos", serial=len(jobs) < _WORTH_WORKERS)
    usable, failures = {}, []
    for job, (suffix, why) in zip(jobs, results, strict=True):
        if why:
            failures.append(f"{job.paths[0]}: {why}")
        else:
            usable[job.sha256] = suffix
    if failures:
        check_photos(faces[~faces["sha256"].isin(usable)], root)  # A drive may go in mid run.
    if not usable:
        raise InputError(f"no photo could be used ({failures[0]}). {_IF_MOVED}")
    for failure in failures:
        warnings.warn(f"left out {failure}", stacklevel=5)
    yield Images(draft, scratch, usable)
    shutil.rmtree(scratch)


def _write(scratch: Path, style: Style, job: _Job) -> tuple[str, str]:
    """Return the ending of the images that were written, or why the photo cannot be used."""
    try:
        content = _read(job)
        if style.kind == "photos":
            content, suffix = untagged(content, job.paths[0].suffix)
            for row in job.rows:
                (scratch / str(row)).write_bytes(content)
            return suffix, ""
        image = read_photo(content)
    except InputError as error:
        return "", str(error)
    for row, box, points in zip(job.rows, job.boxes, job.points, strict=True):
        _crop(image, box, points, style).save(scratch / str(row), "JPEG", **JPEG_OPTIONS)
    return ".jpg", ""


def _read(job: _Job) -> bytes:
    """The photo as it was cleaned, from any of its places. Its tags may have changed."""
    present = [path for path in job.paths if path.is_file()]
    for path in present:
        content = path.read_bytes()
        if hashlib.sha256(content).hexdigest() == job.sha256 or _shows_the_faces(content, job):
            return content
    raise InputError("it has changed since `clean_photos`" if present else "it is not there")


def _shows_the_faces(content: bytes, job: _Job) -> bool:
    try:
        image = read_photo(content)
    except InputError:
        return False
    faces = zip(job.boxes, job.points, job.thumbnail_hashes, strict=True)
    return all(thumbnail_hash(thumbnail(image, box, points)) == old for box, points, old in faces)


def _crop(image: np.ndarray, box: np.ndarray, points: np.ndarray, style: Style) -> Image.Image:
    if style.kind == "aligned":
        return Image.fromarray(align(image, points, style.size or SIDE))
    crop = cut_out(image, box, points, style.margin)
    if style.size:
        crop = ImageOps.contain(crop, (style.size, style.size), Image.Resampling.LANCZOS)
    return crop
