"""Smaller JPEG copies of whole photos, for when the page cannot show the photo itself."""

import io
import re
from pathlib import Path

from PIL import Image

from facelib.errors import InputError
from facelib.faces.crawl import locate
from facelib.faces.photo import read_photo
from facelib.files import replacing
from facelib.gallery.store import Stored, photo_root
from facelib.gallery.thumbnails import FOLDER
from facelib.workers import run_all

_OURS = re.compile(r"(faces|photo|\.partial)-[0-9a-f]{32}\.(js|jpg)")
_PREVIEW_PIXELS = 1024
_WORTH_WORKERS = 500
# Browsers do not turn an extended WebP by its EXIF, so only the simple kind is among these.
_BROWSERS_SHOW = re.compile(rb"(?s)\xff\xd8|\x89PNG|GIF8|BM|RIFF....WEBPVP8[ L]|....ftypavif")


def preview(photo: Path) -> bytes:
    """The photo as a JPEG that fits a screen, or nothing if it cannot be read."""
    try:
        image = Image.fromarray(read_photo(photo))
    except (InputError, OSError):
        return b""
    image.thumbnail((_PREVIEW_PIXELS, _PREVIEW_PIXELS))
    jpeg = io.BytesIO()
    image.save(jpeg, "JPEG", quality=85)
    return jpeg.getvalue()


def write_previews(stored: Stored, home: Path) -> set[str]:
    """Write one for each photo that a browser could not show or find; return the files' names."""
    folder, root = home / FOLDER, photo_root(stored)
    photos = stored.faces.drop_duplicates("photo")
    needed = {
        f"photo-{sha256[:32]}.jpg": locate(root, photo)
        for photo, sha256 in zip(photos["photo"].tolist(), photos["sha256"].tolist(), strict=True)
        if "\\" in photo or not _browsers_show(locate(root, photo))
    }
    tasks = [
        (photo, (folder / name).absolute())
        for name, photo in needed.items()
        if not _is_whole(folder / name)
    ]
    list(run_all(_write_preview, tasks, label="previews", serial=len(tasks) < _WORTH_WORKERS))
    return set(needed)


def list_previews(home: Path) -> dict[str, str]:
    """The files that are there, by the first half of their photo's hash."""
    files = sorted((home / FOLDER).glob("photo-*.jpg"))
    return {file.stem.removeprefix("photo-"): file.name for file in files}


def remove_unused(home: Path, used: set[str]) -> None:
    for path in (home / FOLDER).iterdir():
        if _OURS.fullmatch(path.name) and path.name not in used:
            path.unlink()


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
    if jpeg := preview(photo):
        with replacing(target) as draft:
            draft.write_bytes(jpeg)
