"""review-files/: the pictures that the review page loads as they come into view.

Thumbnails come in scripts, because a page opened from disk may load those but not fetch data.
A preview is a smaller JPEG of a whole photo, for when the page cannot show the photo itself.
"""

import base64
import json
import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from facelib.faces.crawl import locate
from facelib.faces.thumbnail import preview
from facelib.files import replacing
from facelib.gallery.store import Stored, photo_root
from facelib.gallery.thumbnails import write_private
from facelib.privacy import owner_only
from facelib.workers import run_all

FOLDER = "review-files"
FACES_PER_CHUNK = 256
PREVIEW_PIXELS = 1024
_WORTH_WORKERS = 500
# Browsers do not turn an extended WebP by its EXIF, so only the simple kind is among these.
_BROWSERS_SHOW = re.compile(rb"(?s)\xff\xd8|\x89PNG|GIF8|BM|RIFF....WEBPVP8[ L]|....ftypavif")


def write_chunks(stored: Stored, thumbnails: Sequence[bytes]) -> list[str]:
    """Write the thumbnails, with coarse embeddings for finding look-alikes; return the files."""
    folder, names = stored.folder / FOLDER, []
    folder.mkdir(mode=0o700, exist_ok=True)
    owner_only(folder)
    for start in range(0, len(thumbnails), FACES_PER_CHUNK):
        rows = slice(start, start + FACES_PER_CHUNK)
        script = f"receiveChunk({json.dumps(chunk_parts(stored, rows, thumbnails[rows]))});\n"
        names.append(write_private(folder, "faces-{}.js", script.encode()))
    return names


def chunk_parts(stored: Stored, rows: slice, thumbnails: Sequence[bytes]) -> list[str]:
    """The coarse embeddings of these rows, and then their thumbnails, each in base64."""
    Z = stored.scale.embed(stored.embeddings[rows])
    coarse = (Z * (127 / np.abs(Z).max(axis=1, keepdims=True).clip(1e-12))).round()
    parts = (coarse.astype(np.int8).tobytes(), *thumbnails)
    return [base64.b64encode(part).decode() for part in parts]


def preview_name(sha256: str) -> str:
    return f"photo-{sha256[:32]}.jpg"


def write_previews(stored: Stored) -> None:
    """Write one for each photo that a browser could not show or find."""
    folder, root = stored.folder / FOLDER, photo_root(stored)
    photos = stored.faces.drop_duplicates("photo")
    needed = {
        folder / preview_name(sha256): locate(root, photo)
        for photo, sha256 in zip(photos["photo"].tolist(), photos["sha256"].tolist(), strict=True)
        if "\\" in photo or not _browsers_show(locate(root, photo))
    }
    tasks = [(photo, target) for target, photo in needed.items() if not _is_whole(target)]
    list(run_all(_write_preview, tasks, label="previews", serial=len(tasks) < _WORTH_WORKERS))


def list_previews(home: Path) -> dict[str, str]:
    """The files that are there, by the first half of their photo's hash."""
    files = sorted((home / FOLDER).glob("photo-*.jpg"))
    return {file.stem.removeprefix("photo-"): file.name for file in files}


def _browsers_show(path: Path) -> bool:
    try:
        with path.open("rb", buffering=0) as stream:
            return bool(_BROWSERS_SHOW.match(stream.read(16)))
    except OSError:
        return True  # It is not at hand, and the page will say so.


def _is_whole(jpeg: Path) -> bool:
    return jpeg.is_file() and jpeg.read_bytes().endswith(b"\xff\xd9")


def _write_preview(task: tuple[Path, Path]) -> None:
    photo, target = task
    if jpeg := preview(photo, PREVIEW_PIXELS):
        with replacing(target, private=True) as draft:
            draft.write_bytes(jpeg)
