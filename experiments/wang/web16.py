"""A real crawl as the paper uses one: early results are the database, later ones the queries."""

from io import BytesIO

import cv2
import numpy as np
import pandas as pd
from PIL import Image

from experiments.datasets import PhotoSet
from experiments.features import all_faces
from experiments.wang.database import Database
from facelib.errors import InputError
from facelib.faces.record import overlap
from facelib.search.neighbors import nearest

_SAME_BOX = 0.4
_SAME_PICTURE = 0.87
_SUSPECTS = 5


def ranks(photos: PhotoSet) -> np.ndarray:
    return np.array([int(path.stem) for path in photos.paths])


def split_by_rank(
    photos: PhotoSet, labels: pd.DataFrame, features: str, last_rank: int
) -> tuple[Database, int]:
    """The database of results up to ``last_rank``, and how many queries went as near-copies.

    A query is a later face that ``labels`` gives a listed name.
    """
    found = all_faces(photos, features)
    names, folder = np.unique(photos.names, return_inverse=True)
    photo = np.repeat(np.arange(len(photos)), [len(faces) for faces in found])
    X = np.vstack([faces.features for faces in found if len(faces)])
    thumbnails = [thumbnail for faces in found for thumbnail in faces.thumbnails]
    truth = np.full(len(X), -1)
    row_of = {f"{path.parent.name}/{path.name}": row for row, path in enumerate(photos.paths)}
    for file, boxes in labels.groupby("photo"):
        if file in row_of:
            match = overlap(found[row_of[file]].boxes, boxes[list("xywh")].to_numpy())
            label = pd.Index(names).get_indexer(boxes["label"])[match.argmax(axis=1)]
            truth[photo == row_of[file]] = np.where(match.max(axis=1) >= _SAME_BOX, label, -1)

    rank = ranks(photos)[photo]
    early = np.flatnonzero(rank <= last_rank)
    late = np.flatnonzero((rank > last_rank) & (truth >= 0))
    if len(early) < _SUSPECTS or len(late) < 2:
        raise InputError(f"last_rank {last_rank} leaves no database, or no queries")
    suspects = early[nearest(X[early], _SUSPECTS, X[late])[1]]
    copied = [
        any(likeness(thumbnails[query], thumbnails[other]) >= _SAME_PICTURE for other in others)
        for query, others in zip(late, suspects, strict=True)
    ]
    fresh = late[~np.array(copied)]
    database = Database(
        names=names,
        X=X[early],
        given=folder[photo[early]],
        truth=truth[early],
        depth=rank[early] / last_rank,
        photos=photo[early],
        queries=X[fresh],
        answers=truth[fresh],
        query_photos=photo[fresh],
    )
    return database, sum(copied)


def likeness(thumbnail: bytes, other: bytes) -> float:
    """The best correlation of two JPEGs' fine detail, over shifts, scales and mirroring.

    It compares pixels, not features, so that it does not just remove a pipeline's easy queries.
    """
    first, second = (np.asarray(Image.open(BytesIO(j)).convert("L")) for j in (thumbnail, other))
    middle = _detail(first, 48)[10:38, 10:38]
    views = [_detail(second, side) for side in range(40, 58, 2)]
    return max(
        float(cv2.matchTemplate(view, part, cv2.TM_CCOEFF_NORMED).max())
        for view in views
        for part in (middle, middle[:, ::-1].copy())
    )


def _detail(image: np.ndarray, side: int) -> np.ndarray:
    small = cv2.resize(image.astype(np.float32), (side, side), interpolation=cv2.INTER_AREA)
    return cv2.GaussianBlur(small, (0, 0), 0.8) - cv2.GaussianBlur(small, (0, 0), 3.0)
