"""A gallery's thumbnails: JPEGs one after another, in a file that is named by its content.

They are apart from gallery.npz so that a correction does not write them again.
"""

import base64
import hashlib
import io
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from facelib.faces.crawl import BOX, locate
from facelib.faces.extract import at_boxes
from facelib.files import replacing, sha256_of
from facelib.gallery import earlier
from facelib.gallery.store import Stored, photo_root
from facelib.privacy import owner_only


def thumbnail_columns(thumbnails: Sequence[bytes]) -> dict[str, Any]:
    """What a table of faces records of them."""
    return {
        "thumbnail_hash": np.array(list(map(thumbnail_hash, thumbnails)), object),
        "thumbnail_bytes": [len(thumbnail) for thumbnail in thumbnails],
    }


def write_private(folder: Path, pattern: str, content: bytes) -> str:
    """Write a file whose name holds its hash, so that an earlier one stays whole beside it."""
    digest = hashlib.sha256(content).hexdigest()
    path = folder / pattern.format(digest[:32])
    if not (path.is_file() and sha256_of(path) == digest):
        with replacing(path, private=True) as draft:
            draft.write_bytes(content)
    owner_only(path)
    return path.name


def read_thumbnails(stored: Stored, rows: Sequence[int] | np.ndarray) -> list[bytes]:
    """A JPEG for each of these faces. A lost one is cut again, or is b"" without its photo."""
    faces = stored.faces.iloc[np.asarray(rows, int)]
    if stored.thumbnails:
        thumbnails = _from_file(stored, faces)
    else:
        thumbnails = earlier.thumbnails(stored.folder, stored.chunks, faces)
    if (lost := pd.isna(thumbnails)).any():
        thumbnails[lost] = cut_thumbnails(faces[lost], photo_root(stored))
    return thumbnails.tolist()


def cut_thumbnails(faces: pd.DataFrame, root: Path) -> np.ndarray:
    """The same for any table of photos and boxes. A photo with another ``sha256`` gives none."""
    places, boxes = faces.groupby("photo").indices, faces[BOX].to_numpy(int)
    found = at_boxes([locate(root, photo) for photo in places], [boxes[i] for i in places.values()])
    thumbnails = np.full(len(faces), b"", object)
    for rows, photo in zip(places.values(), found, strict=True):
        if "sha256" not in faces or faces["sha256"].iloc[rows[0]] == photo.sha256:
            thumbnails[rows] = photo.thumbnails or b""
    return thumbnails


def _from_file(stored: Stored, faces: pd.DataFrame) -> np.ndarray:
    """None for one that is not whole."""
    path, sizes = stored.folder / stored.thumbnails, stored.faces["thumbnail_bytes"].to_numpy()
    starts, thumbnails = sizes.cumsum() - sizes, np.full(len(faces), None, object)
    with path.open("rb") if path.is_file() else io.BytesIO() as stream:
        for place, (row, expected) in enumerate(
            zip(faces.index, faces["thumbnail_hash"], strict=True)
        ):
            stream.seek(starts[row])
            if thumbnail_hash(thumbnail := stream.read(sizes[row])) == expected:
                thumbnails[place] = thumbnail
    return thumbnails


def thumbnail_hash(thumbnail: bytes) -> str:
    """Mostly letters, which no spreadsheet takes for a number."""
    return base64.b32encode(hashlib.sha256(thumbnail).digest()[:10]).decode() if thumbnail else ""
