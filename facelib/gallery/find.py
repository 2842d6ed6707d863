"""Faces in photos that belong to no gallery: finding them, and naming them from one."""

from __future__ import annotations

import os
import warnings
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from facelib.clean.naming import name_faces
from facelib.errors import InputError
from facelib.faces.pipelines import Prepared, prepare
from facelib.files import PathLike, printable
from facelib.gallery.build import face_rows, read_embeddings
from facelib.gallery.crawl import BOX, Photos, list_photos
from facelib.gallery.update import kept_features
from facelib.search.features import as_count

if TYPE_CHECKING:
    from facelib.gallery.gallery import Gallery

NAME_COLUMNS = ["photo", *BOX, "rank", "name", "score"]


def find_faces(photos: Photos, features: PathLike = "sface") -> tuple[pd.DataFrame, np.ndarray]:
    """Find the faces in photos and describe each by an embedding, with no gallery.

    Parameters
    ----------
    photos
        A photo, a folder, a CSV file or data frame with the column ``photo``, or a list of paths.
    features
        As for `clean_photos`. ``"gist"`` adapts to these photos, so two calls do not compare.

    Returns
    -------
    faces
        A row per face: ``photo``, ``name`` (its folder's or table's), ``sha256``, the photo's
        ``width`` and ``height``, the box ``x, y, w, h`` and ``detector_score``.
    X
        The (n, d) embeddings. Both are cached, and a photo without a face gets a warning.
    """
    listed = list_photos(photos)
    return _faces_in(listed, prepare(os.fspath(features), [path for path, _ in listed], {}))


def name(
    gallery: Gallery,
    photos: Photos | None = None,
    top: int = 1,
    *,
    embeddings: ArrayLike | PathLike | None = None,
) -> pd.DataFrame:
    """Name the faces in new ``photos``, given as for `find_faces`, or the rows of ``embeddings``.

    Returns up to ``top`` rows per face: ``photo, x, y, w, h, rank, name, score`` and the number of
    the ``face``. The name ``""`` at rank 1 means nobody listed.
    """
    stored, top = gallery.stored, as_count(top, "`top`")
    if photos is not None and embeddings is None:
        listed = list(dict(list_photos(photos)).items())
        prepared = prepare(kept_features(stored, gallery.folder), [], stored.fitted)
        if prepared.pipeline.key != stored.pipeline:
            raise InputError(
                f"{gallery.folder} holds features of another version of facelib or other models; "
                "run `clean_photos` into it again, which keeps its corrections"
            )
        faces, Q = _faces_in(listed, prepared)
    elif embeddings is not None and photos is None:
        Q = read_embeddings(embeddings)
        if Q.shape[1] != stored.embeddings.shape[1]:
            raise InputError(
                f"`embeddings` has {Q.shape[1]} numbers per face, "
                f"but this gallery's have {stored.embeddings.shape[1]}"
            )
        faces = pd.DataFrame(index=range(len(Q)), columns=BOX, dtype="Int64").assign(photo="")
    else:
        raise InputError("give either `photos` or `embeddings`")
    labels = stored.faces["name"].to_numpy(object)
    names, scores = name_faces(stored.embeddings, labels, stored.scale, Q, top)
    face, rank = np.indices(names.shape).reshape(2, -1)
    table = faces.iloc[face].assign(
        face=face, rank=rank + 1, name=names.ravel(), score=scores.ravel().astype(float).round(4)
    )
    # After rank 1, an empty name only pads a short list.
    table = table[(table["name"] != "") | (table["rank"] == 1)]
    return table[[*NAME_COLUMNS, "face"]].reset_index(drop=True)


def _faces_in(
    listed: list[tuple[Path, str]], prepared: Prepared
) -> tuple[pd.DataFrame, np.ndarray]:
    if not listed:
        raise InputError("`photos` holds no photo")
    found = prepared.run([path for path, _ in listed])
    table = pd.DataFrame([(printable(p), name) for p, name in listed], columns=["photo", "name"])
    problems = [f"{p}: {f.problem}" for p, f in zip(table["photo"], found, strict=True) if not f]
    if not any(any(faces.size) for faces in found):
        raise InputError("; ".join(problems[:5]))
    for problem in problems:
        warnings.warn(problem, stacklevel=1)
    described = [faces.features for faces in found if faces] or [np.empty((0, 0), np.float32)]
    return face_rows(table, found), np.concatenate(described)
