"""Photos as the tables that `facelib.gallery` works on, and crawls with copies of known origin."""

import hashlib
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
from PIL import Image

from experiments.datasets import PhotoSet
from experiments.export.edits import EDITS, SMALLEST_FACE, edited
from facelib import settings
from facelib.faces.extract import extract
from facelib.faces.photo import read_photo
from facelib.faces.record import Faces, Pipeline, overlap
from facelib.files import replacing

BOX = ["x", "y", "w", "h"]


@dataclass(frozen=True, eq=False)
class FaceTable:
    """n faces, as `find_copies` and `measure_quality` take them."""

    faces: pd.DataFrame
    X: np.ndarray
    points: np.ndarray
    thumbnails: list[bytes]

    def take(self, rows: np.ndarray) -> Self:
        """The faces at these indices, or under this mask."""
        rows = np.arange(len(self.X))[rows]
        faces = self.faces.iloc[rows].reset_index(drop=True)
        return type(self)(
            faces, self.X[rows], self.points[rows], [self.thumbnails[i] for i in rows]
        )


def face_table(photos: PhotoSet, found: Sequence[Faces]) -> FaceTable:
    """One row for each face that was found."""
    rows = [
        (str(path), faces.sha256, *box, *faces.size, name)
        for path, name, faces in zip(photos.paths, photos.names, found, strict=True)
        for box in faces.boxes
    ]
    return FaceTable(
        pd.DataFrame(rows, columns=["photo", "sha256", *BOX, "width", "height", "given_name"]),
        np.vstack([faces.X for faces in found if faces]),
        np.vstack([faces.points for faces in found]),
        [thumbnail for faces in found for thumbnail in faces.thumbnails],
    )


def joined(*tables: FaceTable) -> FaceTable:
    return FaceTable(
        pd.concat([table.faces for table in tables], ignore_index=True),
        np.vstack([table.X for table in tables]),
        np.vstack([table.points for table in tables]),
        [thumbnail for table in tables for thumbnail in table.thumbnails],
    )


def for_validation(names: np.ndarray) -> np.ndarray:
    """A fixed half of all people. Limits are chosen on them, and reported on the others."""
    return np.array([zlib.crc32(name.encode()) % 2 == 0 for name in names])


def with_copies(table: FaceTable, count: int, pipeline: Pipeline, seed: int) -> FaceTable:
    """Add edited copies of ``count`` faces, in which ``pipeline`` finds the face afresh.

    Each edit is made alone as often as the others; three copies in nine get two to four edits.
    The new column `origin` is the row that a face came from, and `edits` says what was done.
    """
    rng = np.random.default_rng(seed)
    boxes = table.faces[BOX].to_numpy()
    large = np.flatnonzero(boxes[:, 2:].max(axis=1) >= SMALLEST_FACE)
    origins = rng.choice(large, count, replace=count > len(large))
    paths, places, done = [], [], []
    for turn, origin in enumerate(origins):
        several = turn % 9 - len(EDITS) + 2
        edits = list(rng.permutation(EDITS)[:several]) if several > 1 else [EDITS[turn % 9]]
        photo = Image.fromarray(read_photo(Path(table.faces["photo"].iloc[origin])))
        content, place = edited(photo, boxes[origin], edits, rng)
        paths.append(kept_photo(content))
        places.append(place)
        done.append(", ".join(edit for edit in EDITS if edit in edits))
    found = list(map(_face_at, extract(paths, pipeline), places))
    names = table.faces["given_name"].to_numpy()[origins]
    copies = face_table(PhotoSet("copies", paths, names), found)
    seen = [bool(faces) for faces in found]
    whole = joined(table, copies)
    whole.faces["origin"] = np.r_[np.arange(len(boxes)), origins[seen]]
    whole.faces["edits"] = [""] * len(boxes) + np.array(done)[seen].tolist()
    return whole


def kept_photo(content: bytes) -> Path:
    """A made photo, as a file beside the feature cache."""
    path = settings.cache_dir() / "made" / f"{hashlib.sha256(content).hexdigest()[:24]}.jpg"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as draft:
            draft.write_bytes(content)
    return path


def _face_at(faces: Faces, box: np.ndarray) -> Faces:
    shared = overlap(faces.boxes, box[None])[:, 0]
    return faces.take([row for row in np.argsort(-shared)[:1] if shared[row] > 0.4])
