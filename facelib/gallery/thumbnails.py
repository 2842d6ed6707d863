"""A gallery's thumbnails, kept in the scripts that the review page loads as they come into view.

They are scripts because a page opened from disk may load those, but not fetch data. Each is
named by its content, so an earlier page stays whole until its files are removed.
"""

import base64
import hashlib
import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from facelib.faces.crawl import BOX, locate
from facelib.faces.extract import at_boxes
from facelib.files import replacing
from facelib.gallery import format_1
from facelib.gallery.store import Stored, photo_root

FOLDER = "review-files"
FACES_PER_CHUNK = 256


def write_chunks(home: Path, stored: Stored, thumbnails: Sequence[bytes]) -> list[str]:
    """Write the thumbnails, with coarse embeddings for finding look-alikes; return the files."""
    (home / FOLDER).mkdir(exist_ok=True)
    names = []
    for start in range(0, len(thumbnails), FACES_PER_CHUNK):
        rows = slice(start, start + FACES_PER_CHUNK)
        texts = chunk_parts(stored, rows, thumbnails[rows])
        script = f"receiveChunk({json.dumps(texts)});\n".encode()
        names.append(_name_of(script))
        if not _whole(home / FOLDER / names[-1]):
            with replacing(home / FOLDER / names[-1]) as draft:
                draft.write_bytes(script)
    return names


def chunk_parts(stored: Stored, rows: slice, thumbnails: Sequence[bytes]) -> list[str]:
    """The coarse embeddings of these rows, and then their thumbnails, each in base64."""
    Z = stored.scale.embed(stored.embeddings[rows])
    coarse = (Z * (127 / np.abs(Z).max(axis=1, keepdims=True).clip(1e-12))).round()
    parts = (coarse.astype(np.int8).tobytes(), *thumbnails)
    return [base64.b64encode(part).decode() for part in parts]


def with_chunks(home: Path, stored: Stored) -> Stored:
    """A gallery of format 1 with its thumbnails put in order; any other as it is."""
    if stored.chunks:
        return stored
    chunks = write_chunks(home, stored, read_thumbnails(stored, stored.faces.index))
    return replace(stored, faces=stored.faces.drop(columns="thumbnail"), chunks=chunks)


def read_thumbnails(stored: Stored, rows: Sequence[int] | np.ndarray) -> list[bytes]:
    """A JPEG for each of these faces. A lost one is cut again, or is b"" without its photo."""
    home, faces = stored.folder, stored.faces.iloc[np.asarray(rows, int)]
    chunks = stored.chunks or format_1.chunks(home)
    chunk, place = np.divmod(np.asarray(faces.get("thumbnail", faces.index)), FACES_PER_CHUNK)
    thumbnails, lost = np.full(len(faces), b"", object), np.ones(len(faces), bool)
    for number in np.unique(chunk[chunk < len(chunks)]):
        if script := _whole(home / FOLDER / chunks[number]):
            texts, here = json.loads(script[script.index(b"[") : -3])[1:], chunk == number
            thumbnails[here], lost[here] = [base64.b64decode(texts[i]) for i in place[here]], False
    if lost.any():
        thumbnails[lost] = cut_thumbnails(faces[lost], photo_root(stored))
    return thumbnails.tolist()


def cut_thumbnails(faces: pd.DataFrame, root: Path) -> np.ndarray:
    """The same for any table of photos and boxes."""
    places, boxes = faces.groupby("photo").indices, faces[BOX].to_numpy(int)
    found = at_boxes([locate(root, photo) for photo in places], [boxes[i] for i in places.values()])
    thumbnails = np.full(len(faces), b"", object)
    for rows, photo in zip(places.values(), found, strict=True):
        thumbnails[rows] = photo.thumbnails or b""
    return thumbnails


def _name_of(script: bytes) -> str:
    return f"faces-{hashlib.sha256(script).hexdigest()[:32]}.js"


def _whole(path: Path) -> bytes:
    script = path.read_bytes() if path.is_file() else b""
    return script if _name_of(script) == path.name else b""
