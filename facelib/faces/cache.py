"""The feature cache: one SQLite file, keyed by photo content and pipeline.

A caching library would store pickles, which run code when read and tie a cache to one release.
"""

import json
import os
import sqlite3
import warnings
import zlib
from collections.abc import Iterable
from contextlib import closing
from itertools import pairwise
from pathlib import Path

import numpy as np

from facelib import settings
from facelib.faces.record import Faces
from facelib.privacy import owner_only

_ARRAYS = ("boxes", "points", "scores", "X")
_SCHEMA = "CREATE TABLE IF NOT EXISTS entries (key TEXT PRIMARY KEY, crc INTEGER, value BLOB)"
_KEYS_PER_QUERY = 500
_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)


def load(keys: list[str], folder: Path | None = None) -> dict[str, bytes]:
    """The stored values of those keys. A damaged entry counts as absent.

    A worker names the cache's ``folder``, since its own settings may be an earlier caller's.
    """
    found = {}
    for start in range(0, len(keys), _KEYS_PER_QUERY):
        part = keys[start : start + _KEYS_PER_QUERY]
        query = f"SELECT key, crc, value FROM entries WHERE key IN ({','.join('?' * len(part))})"
        for key, crc, value in _execute(query, [part], folder):
            if isinstance(value, bytes) and zlib.crc32(value) == crc:
                found[key] = value
    return found


def store(entries: dict[str, bytes]) -> None:
    if entries:
        rows = [(key, zlib.crc32(value), value) for key, value in entries.items()]
        _execute("REPLACE INTO entries VALUES (?, ?, ?)", rows)


def _execute(statement: str, rows: Iterable, folder: Path | None = None) -> list[tuple]:
    """One short transaction, so that several runs can share the file."""
    path = _location(folder or settings.cache_dir())
    try:
        with closing(sqlite3.connect(path, timeout=120)) as db, db:
            db.execute(_SCHEMA)
            return [result for row in rows for result in db.execute(statement, row)]
    except (sqlite3.DatabaseError, UnicodeDecodeError) as error:
        code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT)
        # A bad byte in the header can also make a file that we may write call itself read-only.
        poses_as_read_only = code == sqlite3.SQLITE_READONLY and os.access(path, os.W_OK)
        if code & 0xFF not in _DAMAGE and not poses_as_read_only:
            raise OSError(f"{path}: {error}; FACELIB_CACHE names another folder") from error
        warnings.warn(f"{path} was damaged, and starts again empty", stacklevel=1)
        path.unlink(missing_ok=True)
        return []


def _location(folder: Path) -> Path:
    """Embeddings are biometric data, so only their owner reads them, or SQLite's journal."""
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / "faces.sqlite"
    if not path.exists():
        os.close(os.open(path, os.O_CREAT | os.O_WRONLY, 0o600))
    owner_only(path)  # A copied or restored cache may have lost its mode.
    return path


def encode(faces: Faces) -> bytes:
    """A line of JSON, then the raw arrays and thumbnails; `np.load` would cost ten times more."""
    arrays = [getattr(faces, name) for name in _ARRAYS]
    parts = [*(array.tobytes() for array in arrays), *faces.thumbnails]
    layout = [(array.dtype.str, array.shape) for array in arrays]
    header = [faces.sha256, faces.size, faces.problem, layout, [len(part) for part in parts]]
    return b"".join([json.dumps(header).encode(), b"\n", *parts])


def decode(value: bytes) -> Faces:
    header, _, body = value.partition(b"\n")
    sha256, size, problem, layout, lengths = json.loads(header)
    parts = [body[start:end] for start, end in pairwise(np.cumsum([0, *lengths]).tolist())]
    boxes, points, scores, X = (
        np.frombuffer(part, dtype).reshape(shape)
        for part, (dtype, shape) in zip(parts, layout, strict=False)
    )
    thumbnails = tuple(parts[len(_ARRAYS) :])
    return Faces(boxes, points, scores, X, thumbnails, sha256, tuple(size), problem)
