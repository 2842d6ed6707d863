"""The faces of a photo set, and the queries whose photo has a copy in the database."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd

from experiments.wang.database import Database
from facelib.errors import InputError
from facelib.faces.pixels import FREQUENCIES, Pictures, are_copies, compare, signature
from facelib.faces.record import Faces

# A face's pixels are compared with those of the few faces whose signatures are most like its own.
_SUSPECTS, _WORTH_A_LOOK = 2, 0.55


class FaceTable:
    """Every face that one pipeline found, photo by photo, and in each photo the largest first."""

    def __init__(self, found: Sequence[Faces]) -> None:
        self._counts = np.array([len(faces) for faces in found])
        self._first = self._counts.cumsum() - self._counts
        self.photo = np.repeat(np.arange(len(found)), self._counts)
        if not len(self.photo):
            raise InputError("no face was found in these photos")
        self.X = np.vstack([faces.X for faces in found if len(faces)])
        self.boxes = np.vstack([faces.boxes for faces in found])
        sizes = np.array([faces.size for faces in found])[self.photo]
        self._pictures = Pictures(
            pd.DataFrame(np.hstack([self.boxes, sizes]), columns=[*"xywh", "width", "height"]),
            np.vstack([faces.points for faces in found]),
            [jpeg for faces in found for jpeg in faces.thumbnails],
        )
        # Draws of one crawl meet the same faces again and again.
        self._signature = cache(lambda face: signature(self._pictures[face]).ravel())
        self._same = cache(self._same_picture)

    def of(self, photos: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The faces of these photos, and for each face its photo's place in the list."""
        counts = self._counts[photos]
        place = np.repeat(np.arange(len(photos)), counts)
        within = np.arange(len(place)) - (counts.cumsum() - counts)[place]
        return self._first[photos][place] + within, place

    def with_every_face(self, database: Database) -> Database:
        """A database with one face for each photo, now with all of them under the photo's name."""
        faces, place = self.of(database.photos)
        return replace(database.take(place), X=self.X[faces])

    def copied(self, database: Database) -> np.ndarray:
        """Which queries' photos share a picture of a face with the database.

        The test is on pixels, so that it does not just remove a pipeline's easy queries.
        """
        asked, query = self.of(database.query_photos)
        filed = self.of(np.unique(database.photos))[0]
        A, B = (np.array([self._signature(face) for face in side]) for side in (asked, filed))
        upright = A @ B.T
        mirrored = (A * np.resize(np.array([1, -1], A.dtype), FREQUENCIES**2)) @ B.T
        alike = np.maximum(upright, mirrored)
        copied = np.zeros(len(database.queries), bool)
        for _ in range(_SUSPECTS):
            for i, j in enumerate(alike.argmax(axis=1)):
                if alike[i, j] >= _WORTH_A_LOOK and not copied[query[i]]:
                    flip = mirrored[i, j] > upright[i, j]
                    copied[query[i]] = self._same(asked[i], filed[j], flip)
                alike[i, j] = -1
        return copied

    def without_copies(self, database: Database) -> Database:
        fresh = ~self.copied(database)
        if fresh.sum() < 2:
            raise InputError("fewer than two queries have no copy in the database")
        return database.asking(fresh)

    def _same_picture(self, face: int, other: int, mirrored: bool) -> bool:
        a, b = self._pictures[face], self._pictures[other]
        return are_copies(compare(a, b.mirrored() if mirrored else b))
