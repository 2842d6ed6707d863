"""Naming the faces of new photos from a gallery."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from facelib.clean.naming import name_faces
from facelib.errors import InputError
from facelib.faces.crawl import BOX, Photos, list_photos
from facelib.faces.pipelines import prepare
from facelib.faces.table import faces_or_warnings
from facelib.files import PathLike
from facelib.gallery.build import kept_features, read_embeddings
from facelib.gallery.store import Stored
from facelib.search.features import as_count
from facelib.search.neighbors import nearest

NAME_COLUMNS = ["photo", *BOX, "rank", "name", "score"]
# A copy's cosine falls short of 1 by less than this share of what one person's photos do.
_COPY_SHORTFALL = 0.25
_ROUNDING = 1e-5


def name_photos(
    stored: Stored, photos: Photos | None, top: int, embeddings: ArrayLike | PathLike | None
) -> pd.DataFrame:
    """See `Gallery.name`."""
    top = as_count(top, "`top`")
    if photos is not None and embeddings is None:
        listed = list(dict(list_photos(photos)).items())
        prepared = prepare(kept_features(stored), [], stored.fitted)
        if not prepared.compares_with(stored.pipeline):
            raise InputError(
                f"{stored.folder} holds features of another version of facelib or other models; "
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
    names, scores = _with_own_answers(stored, Q, names, scores)
    face, rank = np.indices(names.shape).reshape(2, -1)
    table = faces.iloc[face].assign(
        face=face, rank=rank + 1, name=names.ravel(), score=scores.ravel().astype(float).round(4)
    )
    # After rank 1, an empty name only pads a short list.
    table = table[(table["name"] != "") | (table["rank"] == 1)]
    return table[[*NAME_COLUMNS, "face"]].reset_index(drop=True)


def _with_own_answers(
    stored: Stored, Q: np.ndarray, names: np.ndarray, scores: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """One of the gallery's own faces, or a copy of it, gets the gallery's answer first."""
    if not len(Q):
        return names, scores
    scale, names, scores = stored.scale, names.astype(object), scores.astype(float)
    distances, found = nearest(scale.embed(stored.embeddings), 1, scale.embed(Q), method="exact")
    reach = _COPY_SHORTFALL * (1 - scale.same_mean) if scale.tells_people_apart else 0
    answers = stored.faces[["name", "confidence"]].to_numpy(object)
    for query in np.flatnonzero(distances[:, 0] ** 2 / 2 < max(reach, _ROUNDING)):
        name, confidence = answers[found[query, 0]]
        others = np.flatnonzero((names[query] != name) & (names[query] != ""))[: names.shape[1] - 1]
        padding = names.shape[1] - 1 - len(others)
        # The other names share what the gallery's confidence leaves.
        rest = scores[query, others].clip(max=min(confidence, 1 - confidence))
        scores[query] = [confidence, *rest, *[np.nan] * padding]
        names[query] = [name, *names[query, others], *[""] * padding]
    return names, scores
