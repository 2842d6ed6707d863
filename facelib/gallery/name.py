"""Naming the faces of new photos from a gallery."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from facelib.clean.naming import name_faces
from facelib.errors import InputError
from facelib.faces.crawl import BOX, Photos, list_photos
from facelib.faces.pipelines import prepare
from facelib.faces.table import faces_or_warnings
from facelib.files import PathLike
from facelib.gallery.build import read_embeddings
from facelib.gallery.update import kept_features
from facelib.search.features import as_count

if TYPE_CHECKING:
    from facelib.gallery.gallery import Gallery

NAME_COLUMNS = ["photo", *BOX, "rank", "name", "score"]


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
        faces, Q = faces_or_warnings(listed, prepared)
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
