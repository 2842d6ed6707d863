"""Write a gallery's folder. gallery.npz goes last, so nothing is stale unless it is too."""

import io
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd

from facelib.errors import InputError
from facelib.files import replacing, write_csv
from facelib.folders import GALLERY_FILE
from facelib.gallery.review.images import FOLDER, preview_name, write_chunks
from facelib.gallery.review.page import page_on_disk
from facelib.gallery.store import Stored, save_gallery
from facelib.gallery.thumbnails import thumbnail_columns, write_private
from facelib.outputs import Output

_PAGE = "review.html"
_TABLES = {"faces.csv": "faces_csv", "findings.csv": "findings", "skipped.csv": "skipped"}
_NAMED_BY_CONTENT = re.compile(r"(thumbnails|faces|photo|\.partial)-[0-9a-f]{32}\.(bin|js|jpg)")


def check_unedited(folder: Path, written: Stored | None) -> None:
    """Stop if the user has typed into a file that a write would replace.

    ``written`` is what gallery.npz holds. It tells what a release that kept no hashes wrote.
    """
    output = Output(folder)
    for file in (*_TABLES, _PAGE):
        if output.objection(file) and not _holds_no_work(folder / file, written, output.files()):
            raise InputError(
                f"{folder / file} has been edited, so it was left as it is. Move it away or delete "
                "it to go on. Names that you typed count once you keep only their rows, and give "
                "that file as `corrections`"
            )


def write_files(stored: Stored, written: Stored | None) -> None:
    """No file is replaced until all are drafted. Call it while holding the folder's lock."""
    folder = stored.folder
    check_unedited(folder, written)
    contents = {file: _as_csv(getattr(stored, table)) for file, table in _TABLES.items()}
    contents[_PAGE] = page_on_disk(stored).encode()
    output = Output(folder)
    output.adopt(contents)
    for file in filter(output.objection, contents):
        (folder / file).unlink()  # It was cut short.
    with replacing(folder / GALLERY_FILE, private=True) as draft:
        save_gallery(stored, draft)
        output.write(contents, private=[_PAGE])


def with_pictures(stored: Stored, thumbnails: Sequence[bytes]) -> Stored:
    """Write the thumbnails, for the gallery and for its page, and record their files."""
    faces = stored.faces.drop(columns="thumbnail", errors="ignore")
    return replace(
        stored,
        faces=faces.assign(**thumbnail_columns(thumbnails)),
        thumbnails=write_private(stored.folder, "thumbnails-{}.bin", b"".join(thumbnails)),
        chunks=write_chunks(stored, thumbnails),
    )


def remove_unused(stored: Stored) -> None:
    used = {stored.thumbnails, *stored.chunks, *map(preview_name, stored.faces["sha256"])}
    for path in [*stored.folder.glob("thumbnails-*"), *(stored.folder / FOLDER).iterdir()]:
        if _NAMED_BY_CONTENT.fullmatch(path.name) and path.name not in used:
            path.unlink()


def _holds_no_work(path: Path, written: Stored | None, recorded: set[str]) -> bool:
    """Whether a file is as facelib wrote it, or only cut short."""
    if not path.is_file():
        return False
    content = path.read_bytes()
    if written and path.name in _TABLES:
        return _as_csv(getattr(written, _TABLES[path.name])).startswith(content)
    cut_short = b"<!doctype html>".startswith(content[:15]) and b"</html>" not in content
    return cut_short or path.name not in recorded


def _as_csv(table: pd.DataFrame) -> bytes:
    text = io.StringIO()
    write_csv(table, text)
    return text.getvalue().encode()
