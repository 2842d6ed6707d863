"""A real crawl as a database and queries.

web16's files are numbered in the order of download, over several searches, and not by search rank.
So its photos are split at random, where the paper files early results and asks with later ones.
"""

import numpy as np
import pandas as pd

from experiments.datasets import PhotoSet
from experiments.features import all_faces
from experiments.wang.copies import near_copies
from experiments.wang.database import Database
from facelib.errors import InputError
from facelib.faces.record import overlap

_SAME_BOX = 0.4


def split(
    photos: PhotoSet, labels: pd.DataFrame, features: str, per_name: int, seed: int
) -> tuple[Database, np.ndarray]:
    """File every face of `per_name` random photos of each folder; also mark near-copy queries.

    A query is another photo's face that `labels` gives a listed name. Where `labels` does not say
    who a filed face is, the truth keeps its given name, so the Oracle mends only part of the crawl.
    """
    found = all_faces(photos, features)
    names, folder = np.unique(photos.names, return_inverse=True)
    photo = np.repeat(np.arange(len(photos)), [len(faces) for faces in found])
    X = np.vstack([faces.features for faces in found if len(faces)])
    thumbnails = np.array([jpeg for faces in found for jpeg in faces.thumbnails], object)
    label = np.full(len(X), "unclear", object)
    row_of = {f"{path.parent.name}/{path.name}": row for row, path in enumerate(photos.paths)}
    for file, boxes in labels.groupby("photo"):
        if file in row_of:
            match = overlap(found[row_of[file]].boxes, boxes[list("xywh")].to_numpy())
            best = boxes["label"].to_numpy()[match.argmax(axis=1)]
            label[photo == row_of[file]] = np.where(match.max(axis=1) >= _SAME_BOX, best, "unclear")
    person = pd.Index(names).get_indexer(label)

    lots = pd.Series(np.random.default_rng(seed).random(len(photos)))
    place = lots.groupby(folder).rank().to_numpy()[photo]
    filed, asked = place <= per_name, (place > per_name) & (person >= 0)
    if filed.sum() < 2 or asked.sum() < 2:
        raise InputError(f"filing {per_name} photos per name leaves no database, or no queries")
    database = Database(
        names=names,
        X=X[filed],
        given=folder[photo[filed]],
        truth=np.where(label == "unclear", folder[photo], person)[filed],
        depth=place[filed] / per_name,
        photos=photo[filed],
        queries=X[asked],
        answers=person[asked],
        query_photos=photo[asked],
    )
    return database, near_copies(database, thumbnails[filed].tolist(), thumbnails[asked].tolist())
