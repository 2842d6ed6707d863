"""From photos to a table of their faces, with an embedding for each."""

import os
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from facelib.errors import InputError
from facelib.faces.crawl import BOX, Photos, list_photos
from facelib.faces.pipelines import Prepared, prepare
from facelib.faces.record import Faces
from facelib.files import PathLike, printable


@dataclass(frozen=True, eq=False)
class FaceTable:
    """The n faces of some photos, in the photos' order and with each photo's largest first."""

    faces: pd.DataFrame
    """A row per face, with the columns that `find_faces` lists."""
    X: np.ndarray
    """The (n, d) embeddings."""
    thumbnails: list[bytes]
    """A small JPEG of each face."""
    photos: pd.DataFrame
    """A row per photo: ``photo``, ``name``, ``n_faces``, ``readable`` and ``problem``."""


def find_faces(photos: Photos, features: PathLike = "sface") -> tuple[pd.DataFrame, np.ndarray]:
    """Find the faces in photos and describe each by an embedding, with no gallery.

    Parameters
    ----------
    photos
        A photo, a folder, a CSV file or data frame with the column ``photo``, or a list of paths.
    features
        ``"sface"``, ``"gist"``, ``"gist-plain"`` or the path of an ONNX file. Nothing is learnt
        from the photos, so the embeddings of two calls compare.

    Returns
    -------
    faces
        A row per face: ``photo``, ``name`` (its folder's or table's), ``sha256``, the photo's
        ``width`` and ``height``, the box ``x, y, w, h`` and ``detector_score``.
    X
        The (n, d) embeddings. Both are cached, and a photo without a face gets a warning.
    """
    return faces_or_warnings(list_photos(photos), prepare(os.fspath(features), [], {}))


def face_table(listed: Sequence[tuple[Path, str]], prepared: Prepared) -> FaceTable:
    """The faces of photos that `list_photos` listed. A photo without any has a ``problem``."""
    if not listed:
        raise InputError("`photos` holds no photo")
    found = prepared.run([path for path, _ in listed])
    named = pd.DataFrame([(printable(p), name) for p, name in listed], columns=["photo", "name"])
    described = [faces.X for faces in found if faces] or [np.empty((0, 0), np.float32)]
    return FaceTable(
        faces=face_rows(named, found),
        X=np.concatenate(described),
        thumbnails=[thumbnail for faces in found for thumbnail in faces.thumbnails],
        photos=named.assign(
            n_faces=[len(faces) for faces in found],
            readable=[any(faces.size) for faces in found],
            problem=[faces.problem for faces in found],
        ),
    )


def faces_or_warnings(
    listed: Sequence[tuple[Path, str]], prepared: Prepared
) -> tuple[pd.DataFrame, np.ndarray]:
    """`face_table` for callers whose result has no place for a photo without a face."""
    table = face_table(listed, prepared)
    empty = table.photos[table.photos["n_faces"] == 0]
    problems = list(empty["photo"] + ": " + empty["problem"])
    if not table.photos["readable"].any():
        raise InputError("; ".join(problems[:5]))
    for problem in problems:
        warnings.warn(problem, stacklevel=1)
    return table.faces, table.X


def face_rows(table: pd.DataFrame, photos: Sequence[Faces]) -> pd.DataFrame:
    """A table with a row for each photo, as one with a row for each face."""
    table = table.assign(sha256=[faces.sha256 for faces in photos])
    table[["width", "height"]] = [faces.size for faces in photos]
    rows = table.iloc[np.repeat(np.arange(len(photos)), [len(faces) for faces in photos])]
    rows = rows.reset_index(drop=True)
    rows[BOX] = np.concatenate([faces.boxes for faces in photos])
    scores = np.concatenate([faces.scores for faces in photos])
    return rows.assign(detector_score=scores.astype(float).round(4))
