"""The folders that facelib writes: telling them from the user's, and one run in each at a time."""

import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from facelib.errors import InputError

GALLERY_FILE = "gallery.npz"
CORRECTIONS_FILE = "stored-corrections.csv"
CORRECTIONS_LOCK = ".facelib-corrections-lock"
GALLERY_MARK = ".facelib-gallery"
EXPORT_MARK = ".facelib-export"
_LOCK = ".facelib-lock"


def is_output(folder: Path) -> bool:
    """Whether this is a gallery or an export, and so no part of a crawl around it."""
    return any(os.path.lexists(folder / mark) for mark in (GALLERY_FILE, GALLERY_MARK, EXPORT_MARK))


def check_ours(folder: Path, kind: str, *marks: str) -> None:
    """Refuse a folder that has visible files but none of the marks of its kind."""
    if not folder.exists():
        return
    if not folder.is_dir():
        raise InputError(f"{folder}: `out` must be a folder, and this is a file")
    names = [path.name for path in folder.iterdir()]
    if set(marks).isdisjoint(names) and any(not name.startswith(".") for name in names):
        raise InputError(f"{folder} is not empty and not {kind}; give `out` a new or empty folder")


@contextmanager
def writing(folder: Path) -> Iterator[None]:
    """Make the folder, wait for any other run in it, and clear what a killed one left."""
    from filelock import FileLock, Timeout

    folder.mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder / _LOCK)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        warnings.warn(f"another run is writing to {folder}; waiting for it", stacklevel=1)
        lock.acquire()
    try:
        drafts = list(folder.glob(f".partial-{'[0-9a-f]' * 32}*"))
        if drafts and (folder / CORRECTIONS_LOCK).exists():
            with FileLock(folder / CORRECTIONS_LOCK):
                pass  # A correction that was being stored has now replaced its draft.
        for draft in drafts:
            draft.unlink(missing_ok=True)
        yield
    finally:
        lock.release()
