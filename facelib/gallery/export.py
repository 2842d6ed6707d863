"""Write a gallery's named faces as a data set: a folder for each name, and a manifest."""

from __future__ import annotations

import hashlib
import io
import warnings
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePath
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from PIL import Image, ImageOps

from facelib import files
from facelib.credits import CREDIT_COLUMNS
from facelib.errors import InputError
from facelib.faces.five_points import align
from facelib.faces.photo import read_photo
from facelib.gallery import folders
from facelib.gallery.crawl import BOX, locate
from facelib.gallery.store import photo_root
from facelib.workers import run_all

if TYPE_CHECKING:
    from facelib.gallery.gallery import Gallery

MANIFEST = "manifest.csv"
_COLUMNS = ["file", "name", "photo", "sha256", *BOX, "confidence", "status", "duplicate_group"]
_ALIGNED_SIDE = 112
_WORTH_WORKERS = 200


@dataclass(frozen=True)
class Style:
    """What is written for a face: ``crops``, ``aligned`` or ``photos``."""

    kind: str = "crops"
    margin: float = 0.25
    """Added on each side of a crop, as a share of the box."""
    size: int | None = None
    """The side of an aligned crop, or the longer side of a plain one."""


@dataclass(frozen=True)
class _Job:
    """One photo, and the file, box and five points of each face wanted from it."""

    path: Path
    sha256: str
    files: np.ndarray
    boxes: np.ndarray
    points: np.ndarray


def choose_faces(
    faces: pd.DataFrame, *, min_confidence: float, min_size: int, duplicates: bool
) -> pd.DataFrame:
    """The named faces that pass. Without ``duplicates``, the largest of each set of near-copies."""
    side = faces[["w", "h"]].min(axis=1)
    sure = faces["confidence"] >= min_confidence
    faces = faces[(faces["name"] != "") & sure & (side >= min_size)]
    if duplicates:
        return faces
    copies = faces[faces["duplicate_group"] >= 0]
    largest_first = copies.iloc[np.argsort(-side[copies.index].to_numpy(), kind="stable")]
    spare = largest_first.index[largest_first.duplicated(["name", "duplicate_group"])]
    return faces.drop(spare)


def export(
    gallery: Gallery,
    out: files.PathLike,
    *,
    kind: str = "crops",
    margin: float | None = None,
    size: int | None = None,
    min_confidence: float = 0,
    min_size: int = 0,
    no_duplicates: bool = False,
    photos: files.PathLike | None = None,
) -> pd.DataFrame:
    """Write the named faces into a folder per name, and return the manifest."""
    for argument, value, low, high in (
        ("margin", margin, 0, 10),
        ("size", size, 16, 2048),
        ("min_confidence", min_confidence, 0, 1),
    ):
        if value is not None and not low <= value <= high:
            raise InputError(f"`{argument}` must be from {low} to {high}, not {value}")
    if margin is not None and kind != "crops":
        raise InputError(f'`margin` does not apply to `kind="{kind}"`')
    if size is not None and kind == "photos":
        raise InputError('`size` does not apply to `kind="photos"`, which copies files unchanged')
    faces = choose_faces(
        gallery.faces,
        min_confidence=min_confidence,
        min_size=min_size,
        duplicates=not no_duplicates,
    )
    if faces.empty:
        raise InputError(f"{gallery.folder}: no named face passes `min_confidence` and `min_size`")
    root = Path(photos).resolve() if photos else photo_root(gallery.stored, gallery.folder)
    style = Style(kind, Style.margin if margin is None else margin, size)
    return _export(gallery, faces, root, Path(out), style)


def _export(
    gallery: Gallery, faces: pd.DataFrame, root: Path, out: Path, style: Style
) -> pd.DataFrame:
    """Write these rows of the gallery from the photos under ``root``; return the manifest.

    An earlier export in ``out`` is replaced. Its mark lists the files that are ours to remove.
    """
    if style.kind == "aligned" and np.isnan(gallery.stored.points[faces.index]).any():
        raise InputError('`kind="aligned"` needs a gallery made with `features="sface"`')
    folders.check_ours(out, "an earlier export", folders.EXPORT_MARK)
    faces = faces.assign(file=_file_names(faces, style)).drop_duplicates(["file", *BOX])
    jobs = _jobs(faces, gallery.stored.points[faces.index], root)
    inside = out.resolve()
    if any(job.path.is_relative_to(inside) for job in jobs):
        raise InputError(f"{out} holds this gallery's own photos; give `out` another folder")
    with folders.writing(out):
        earlier, planned = _listed(out), {MANIFEST, *faces["file"]}
        if taken := sorted(file for file in planned - earlier if (out / file).exists()):
            raise InputError(f"{out / taken[0]} is not from an earlier export; move it away")
        _list(out, earlier | planned)
        write = partial(_write, out, style)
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
            warnings.warn(f"left out {message}", stacklevel=1)
        faces = faces[~faces["sha256"].isin(failed)]
        files.write_csv(faces[_COLUMNS + CREDIT_COLUMNS], out / MANIFEST)
        written = {MANIFEST, *faces["file"]}
        _remove(out, earlier - written)
        _list(out, written)
    return faces[_COLUMNS + CREDIT_COLUMNS].reset_index(drop=True)


def _file_names(faces: pd.DataFrame, style: Style) -> list[str]:
    """Paths that stay the same from run to run, and apart even where case is ignored."""
    homes, taken = {}, {MANIFEST}
    for name in sorted(set(faces["name"])):
        home = files.folder_name(name)
        while home.casefold() in taken:
            home += "_"
        homes[name] = home
        taken.add(home.casefold())
    paths = []
    for face in faces.itertuples():
        photo = PurePath(face.photo)
        stem = f"{files.folder_name(photo.stem[:40])}-{face.sha256[:8]}"
        ending = photo.suffix if style.kind == "photos" else f"-{face.x}-{face.y}.jpg"
        paths.append(f"{homes[face.name]}/{files.folder_name(stem + ending)}")
    return paths


def _jobs(faces: pd.DataFrame, points: np.ndarray, root: Path) -> list[_Job]:
    photos, targets, boxes = (faces[column].to_numpy() for column in ("photo", "file", BOX))
    return [
        _Job(locate(root, photos[rows[0]]), sha256, targets[rows], boxes[rows], points[rows])
        for sha256, rows in faces.groupby("sha256", sort=False).indices.items()
    ]


def _write(out: Path, style: Style, job: _Job) -> str:
    """Return why the photo cannot be used, or "" once its files are written."""
    try:
        content = job.path.read_bytes()
    except OSError as error:
        return f"cannot be read ({error.strerror})"
    if hashlib.sha256(content).hexdigest() != job.sha256:
        return "it has changed since `facelib clean`"
    image = None if style.kind == "photos" else read_photo(content)
    for file, box, points in zip(job.files, job.boxes, job.points, strict=True):
        (out / file).parent.mkdir(exist_ok=True)
        with files.replacing(out / file) as draft:
            draft.write_bytes(content if image is None else _crop(image, box, points, style))
    return ""


def _crop(image: np.ndarray, box: np.ndarray, points: np.ndarray, style: Style) -> bytes:
    if style.kind == "aligned":
        crop = Image.fromarray(align(image, points, style.size or _ALIGNED_SIDE))
    else:
        margin = (style.margin * box[2:]).round().astype(int)
        (left, top), (right, bottom) = (box[:2] - margin).clip(0), box[:2] + box[2:] + margin
        crop = Image.fromarray(image[top:bottom, left:right])
        if style.size:
            crop = ImageOps.contain(crop, (style.size, style.size), Image.Resampling.LANCZOS)
    stream = io.BytesIO()
    crop.save(stream, "JPEG", quality=95, subsampling=0)
    return stream.getvalue()


def _listed(out: Path) -> set[str]:
    mark = out / folders.EXPORT_MARK
    return set(files.read_text(mark).split("\n")) - {""} if mark.exists() else set()


def _list(out: Path, ours: Iterable[str]) -> None:
    with files.replacing(out / folders.EXPORT_MARK) as draft:
        draft.write_text("\n".join(sorted(ours)), encoding="utf-8")


def _remove(out: Path, stale: Iterable[str]) -> None:
    for file in stale:
        (out / file).unlink(missing_ok=True)
        with suppress(OSError):  # The folder goes with its last file.
            (out / file).parent.rmdir()
