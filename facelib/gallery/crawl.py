"""List a crawl: which photos there are, and the name that each was filed under.

No photo is opened here, and a folder is listed without NumPy or pandas, so that a run with
nothing to do can tell in a moment.
"""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from facelib import files
from facelib.errors import InputError
from facelib.gallery.folders import is_output

_NOT_PHOTOS = {"sources.csv", "thumbs.db", "desktop.ini", "__macosx", "@eadir"}


@dataclass(frozen=True)
class Crawl:
    """Photos by their path from ``root``, as `printable` text. One may be listed twice."""

    root: Path
    photos: list[str]
    names: list[str]
    """Each photo's name as typed; "" if it has none."""
    listed: list[str]
    """Every name, even one without a photo."""
    skipped: list[tuple[str, str]] = field(default_factory=list)
    """Paths that were left out, each with the reason."""
    table: Path | None = None
    """The CSV file that lists the photos, if one does."""


def printable(path: str | Path) -> str:
    r"""A path as valid text: a byte that is not UTF-8 becomes, for example, ``\xe9``."""
    return os.fsencode(path).decode(errors="backslashreplace")


def locate(root: Path, photo: str) -> Path:
    """The file that a `printable` path stands for. It may also have Windows' separators."""
    path = root / os.fsdecode(photo.encode())
    if "\\" not in photo or os.path.lexists(path):
        return path
    raw = re.sub(rb"\\x([89a-f][0-9a-f])", lambda byte: bytes([int(byte[1], 16)]), photo.encode())
    undecodable = root / os.fsdecode(raw)
    return undecodable if os.path.lexists(undecodable) else root / photo.replace("\\", "/")


def read_crawl(source: Path, out: Path) -> Crawl:
    """Read a folder with a folder for each name, or a CSV file with ``photo`` and ``name``.

    A folder that is only there to hold the gallery ``out`` is not a name.
    """
    crawl = _from_folder(source, out.resolve()) if source.is_dir() else _from_table(source)
    if not any(crawl.names):
        raise InputError(
            f"{source}: no photo with a name. Expected a folder of photos for each name, "
            "or a CSV file with the columns photo and name"
        )
    return crawl


def _from_table(table: Path) -> Crawl:
    rows = files.read_csv(table, ["photo", "name"])
    blank = rows["photo"] == ""
    skipped = [("", f"line {line} of the table names no photo") for line in rows.index[blank]]
    rows = rows[~blank].drop_duplicates(["photo", "name"])
    names = rows["name"].tolist()
    listed = sorted(set(names) - {""})
    return Crawl(table.parent.resolve(), rows["photo"].tolist(), names, listed, skipped, table)


def _from_folder(folder: Path, out: Path) -> Crawl:
    root = folder.resolve()
    photos, names, skipped = [], [], []
    for photo, problem in walk(root):
        name, inside, _ = photo.partition("/")
        if problem or not inside:
            skipped.append((photo, problem or "not in a name's folder"))
        else:
            photos.append(photo)
            names.append(name)
    homes = [Path(entry) for entry in _entries(root) if not out.is_relative_to(entry)]
    listed = [printable(home.name) for home in homes if home.is_dir()]
    return Crawl(root, photos, names, listed, skipped)


def walk(folder: Path, prefix: str = "", above: tuple[Path, ...] = ()) -> Iterator[tuple[str, str]]:
    """Yield each file at any depth with "", and each folder left out with the reason.

    Links are followed. Hidden files and facelib's own output are passed over in silence.
    """
    above = (*above, folder.resolve())
    for entry in _entries(folder):
        relative = prefix + printable(entry.name)
        try:
            if not entry.is_dir():
                yield relative, ""
            elif any(seen.is_relative_to(os.path.realpath(entry)) for seen in above):
                yield relative, "a link back to a folder that holds it"
            else:
                yield from walk(Path(entry), f"{relative}/", above)
        except OSError as error:
            yield relative, f"cannot be read ({error.strerror})"


def _entries(folder: Path) -> list[os.DirEntry[str]]:
    with os.scandir(folder) as entries:
        return [
            entry
            for entry in sorted(entries, key=lambda entry: entry.name)
            if not entry.name.startswith(".")
            and entry.name.lower() not in _NOT_PHOTOS
            and not (entry.is_dir(follow_symlinks=False) and is_output(Path(entry)))
        ]
