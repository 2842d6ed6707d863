"""The real crawls web16 and actors134, as databases and queries.

Neither has search ranks. So their photos are split at random, where the paper files early results
and asks with later ones. The truth of both is model-labelled.
"""

from collections.abc import Callable
from functools import cache

import numpy as np
import pandas as pd

from experiments import datasets
from experiments.datasets import PhotoSet
from experiments.features import all_faces
from experiments.wang.database import Database
from experiments.wang.face_table import FaceTable
from facelib.errors import InputError
from facelib.faces.record import overlap
from facelib.refine.labels import label_matrix

_SAME_BOX = 0.4
_SAME_PERSON = 0.363  # The cosine that OpenCV publishes for SFace.
_CLEARLY_ANOTHER = 0.25


def web16(features: str) -> Callable[[int, int], Database]:
    return crawl_of(datasets.web16(), datasets.web16_labels(), features)


def actors134(features: str) -> Callable[[int, int], Database]:
    return crawl_of(datasets.actors134(), _actors134_labels(), features)


def crawl_of(
    photos: PhotoSet, labels: pd.DataFrame, features: str
) -> Callable[[int, int], Database]:
    """A function of ``(per_name, seed)``, which files every face of that many photos per folder.

    A query is another photo's face that `labels` gives its folder's name, and that has no copy in
    the database. Where `labels` does not say who a filed face is, the truth keeps its given name,
    so the Oracle mends only part of the crawl.
    """
    table = FaceTable(all_faces(photos, features))
    names, folder = np.unique(photos.names, return_inverse=True)
    given, label = folder[table.photo], _matched(photos, table, labels)
    person = pd.Index(names).get_indexer(label)

    def draw(per_name: int, seed: int) -> Database:
        lots = pd.Series(np.random.default_rng(seed).random(len(photos)))
        place = lots.groupby(folder).rank().to_numpy()[table.photo]
        filed, asked = place <= per_name, (place > per_name) & (person == given)
        if filed.sum() < 2 or asked.sum() < 2:
            raise InputError(f"filing {per_name} photos per name leaves no database, or no queries")
        database = Database(
            names=names,
            X=table.X[filed],
            given=given[filed],
            truth=np.where(label == "unclear", given, person)[filed],
            depth=place[filed] / per_name,
            photos=table.photo[filed],
            queries=table.X[asked],
            answers=person[asked],
            query_photos=table.photo[asked],
        )
        return table.without_copies(database.numbered())

    return draw


def model_labels(X: np.ndarray, given: np.ndarray) -> np.ndarray:
    """Who SFace takes each face for: a name, "other" or "unclear". The rows of X have length 1.

    A folder's person is its largest group of alike faces. A face gets the name of the group with
    which its mean cosine is highest, if that is high enough for one person.
    """
    names, folder = np.unique(given, return_inverse=True)
    group = np.full(len(X), -1)
    for name in range(len(names)):
        faces = np.flatnonzero(folder == name)
        alike = X[faces] @ X[faces].T >= _SAME_PERSON
        group[faces[alike[alike.sum(axis=1).argmax()]]] = name
    members = label_matrix(group, len(names))
    cosine = X @ (members.T @ X).T / members.sum(axis=0)
    nobody = np.where(cosine[np.arange(len(X)), folder] < _CLEARLY_ANOTHER, "other", "unclear")
    return np.where(cosine.max(axis=1) >= _SAME_PERSON, names[cosine.argmax(axis=1)], nobody)


@cache
def _actors134_labels() -> pd.DataFrame:
    photos = datasets.actors134()
    table = FaceTable(all_faces(photos, "sface"))
    return pd.DataFrame(table.boxes, columns=[*"xywh"]).assign(
        photo=_files(photos)[table.photo], label=model_labels(table.X, photos.names[table.photo])
    )


def _matched(photos: PhotoSet, table: FaceTable, labels: pd.DataFrame) -> np.ndarray:
    """Each face's label: that of the labelled box which it overlaps, or else "unclear"."""
    boxes, words = labels[[*"xywh"]].to_numpy(), labels["label"].to_numpy()
    labelled, files = labels.groupby("photo").indices, _files(photos)
    label = np.full(len(table.X), "unclear", object)
    for face, photo in enumerate(table.photo):
        if (rows := labelled.get(files[photo])) is not None:
            match = overlap(table.boxes[[face]], boxes[rows])[0]
            if match.max() >= _SAME_BOX:
                label[face] = words[rows[match.argmax()]]
    return label


def _files(photos: PhotoSet) -> np.ndarray:
    return np.array([f"{path.parent.name}/{path.name}" for path in photos.paths])
