"""An export's files on disk. A mark in the folder lists those that are ours to replace."""

import hashlib
import io
import os
import warnings
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePath

import numpy as np
import pandas as pd
from PIL import Image, ImageOps

from facelib import files
from facelib.errors import InputError
from facelib.faces.crawl import BOX, locate
from facelib.faces.five_points import SIDE, align, quarter_turns
from facelib.faces.photo import read_photo
from facelib.folders import EXPORT_MARK
from facelib.gallery.export.layout import Style
from facelib.workers import run_all

_WORTH_WORKERS = 200


class Folder:
    """The folder of an export, while this run holds its lock."""

    def __init__(self, out: Path) -> None:
        self._out, mark = out, out / EXPORT_MARK
        self._ours = set(files.read_text(mark).split("\n")) - {""} if mark.exists() else set()

    def is_free(self, file: str) -> bool:
        return file in self._ours or not _place(self._out, file).exists()

    def claim(self, planned: set[str]) -> None:
        """List files before writing them, so that the next run can clear up if this is killed."""
        if taken := sorted(file for file in planned if not self.is_free(file)):
            raise InputError(f"{self._out / taken[0]} is not from an earlier export; move it away")
        for home in {_place(self._out, file).parent for file in self._ours}:
            for draft in home.glob(f".partial-{'[0-9a-f]' * 32}*"):
                draft.unlink()
        self._list(self._ours | planned)

    def finish(self, texts: Mapping[str, str], written: set[str]) -> None:
        """Write these text files too, and remove our other files."""
        for file, text in texts.items():
            _put(self._out / file, text.encode())
        current = written | set(texts)
        for file in self._ours - current:
            _place(self._out, file).unlink(missing_ok=True)
            with suppress(OSError):  # A folder goes with its last file.
                for home in PurePath(file).parents[:-1]:
                    with suppress(FileNotFoundError):
                        _place(self._out, str(home)).rmdir()
        self._list(current)

    def _list(self, ours: set[str]) -> None:
        _put(self._out / EXPORT_MARK, "\n".join(sorted(ours)).encode())
        self._ours = ours


@dataclass(frozen=True)
class Job:
    """One photo, and the file, box and five points of each face wanted from it."""

    path: Path
    sha256: str
    files: np.ndarray
    boxes: np.ndarray
    points: np.ndarray


def plan_jobs(faces: pd.DataFrame, points: np.ndarray, root: Path) -> list[Job]:
    """``faces`` keeps the gallery's index, which is that of ``points``."""
    photos, targets, boxes = (faces[column].to_numpy() for column in ("photo", "file", BOX))
    points = points[faces.index]
    return [
        Job(locate(root, photos[rows[0]]), sha256, targets[rows], boxes[rows], points[rows])
        for sha256, rows in faces.groupby("sha256", sort=False).indices.items()
    ]


def write_images(out: Path, style: Style, jobs: list[Job]) -> set[str]:
    """Return the hashes of the photos that could not be used, with a warning for each."""
    write = partial(_write, out.absolute(), style)
    problems = run_all(write, jobs, label="photos", serial=len(jobs) < _WORTH_WORKERS)
    failed = {
        job.sha256: f"{job.path}: {why}" for job, why in zip(jobs, problems, strict=True) if why
    }
    if len(failed) == len(jobs):
        raise InputError(
            f"no photo could be used ({next(iter(failed.values()))}). "
            "If the photos have moved, name their folder with `photos`"
        )
    for message in failed.values():
        warnings.warn(f"left out {message}", stacklevel=3)
    return set(failed)


def _write(out: Path, style: Style, job: Job) -> str:
    """Return why the photo cannot be used, or "" once its files are written."""
    try:
        content = job.path.read_bytes()
    except OSError as error:
        return f"cannot be read ({error.strerror})"
    if hashlib.sha256(content).hexdigest() != job.sha256:
        return "it has changed since `clean_photos`"
    as_png = [file.endswith(".png") and job.path.suffix != ".png" for file in job.files]
    try:
        image = read_photo(content) if style.kind != "photos" or any(as_png) else np.empty(0)
    except InputError as error:
        return str(error)
    for file, box, points, png in zip(job.files, job.boxes, job.points, as_png, strict=True):
        stream = io.BytesIO()
        if style.kind != "photos":
            _crop(image, box, points, style).save(stream, "JPEG", quality=95, subsampling=0)
        elif png:
            Image.fromarray(image).save(stream, "PNG")
        _put(_place(out, file), stream.getvalue() or content)
    return ""


def _crop(image: np.ndarray, box: np.ndarray, points: np.ndarray, style: Style) -> Image.Image:
    if style.kind == "aligned":
        return Image.fromarray(align(image, points, style.size or SIDE))
    margin = (style.margin * box[2:]).round().astype(int)
    (left, top), (right, bottom) = (box[:2] - margin).clip(0), box[:2] + box[2:] + margin
    crop = Image.fromarray(np.rot90(image[top:bottom, left:right], quarter_turns(points)))
    if style.size:
        crop = ImageOps.contain(crop, (style.size, style.size), Image.Resampling.LANCZOS)
    return crop


def _place(out: Path, file: str) -> Path:
    """Names are written as UTF-8 whatever the locale."""
    return out / os.fsdecode(file.encode())


def _put(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with files.replacing(path) as draft:
        draft.write_bytes(content)
