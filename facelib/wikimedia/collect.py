"""Collect photos by name from Wikimedia Commons, as the papers collect theirs from the web."""

import re
import warnings
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from facelib import files
from facelib.credits import read_credits, write_credits
from facelib.errors import InputError
from facelib.wikimedia.client import Client, Refused
from facelib.wikimedia.commons import BATCH, save_photo, search_photos
from facelib.wikimedia.text import plain_text

MAX_PHOTOS = 200
WIDTH = 960  # One of the widths in which Wikimedia keeps thumbnails.

_NAME_COLUMN = re.compile(r'(^|[,;\t])\s*"?name"?\s*($|[,;\t])', re.I)
_HEADING = re.compile(r"(full[ _]?)?names?|persons?|people", re.I)
_ONE_CELL = re.compile(r'(?:"((?:[^"]|"")*)"|([^",;\t]*))[,;\s]*')


def read_names(path: Path) -> list[str]:
    """The names of a text file, one a line, or of a table's `name` column, each once."""
    names: dict[str, str] = {}
    for name in map(plain_text, _entries(path)):
        if any(map(str.isalnum, name)) and not _HEADING.fullmatch(name):
            # Spellings that differ only in case, underscores or unsafe marks are one person.
            names.setdefault(files.folder_name(name).replace("_", " ").casefold(), name)
    if not names:
        raise InputError(f"{path}: no names; write one a line")
    return list(names.values())


def _entries(path: Path) -> list[str]:
    text = files.read_text(path)
    if "\0" in text:
        raise InputError(f"{path}: not UTF-8 text; save it as UTF-8 (or 'CSV UTF-8')")
    lines = [line.strip() for line in text.splitlines() if not line.lstrip().startswith("#")]
    if not any(map(_NAME_COLUMN.search, text.splitlines())):
        if path.suffix.lower() not in (".csv", ".tsv") and not any("\t" in line for line in lines):
            return lines
        # A table of one column needs no header.
        cells = [cell for cell in map(_ONE_CELL.fullmatch, lines) if cell]
        if len(cells) == len(lines):
            return [(cell[1] or cell[2] or "").replace('""', '"') for cell in cells]
    return list(files.read_csv(path, required=["name"])["name"])


def collect_photos(client: Client, name: str, folder: Path, limit: int) -> Iterator[str]:
    """Fill a folder with up to `limit` photos, and yield each one's file name once it is there.

    `sources.csv` is the record of finished work, so it is written after every photo.
    """
    credits = read_credits(folder)
    present = {path.name for path in folder.glob("*")}
    done = [photo for photo, credit in credits.items() if credit.rank and photo in present]
    yield from done
    if len(done) >= limit:
        return
    # Later results make up for those that are skipped, but not without end.
    for photo in islice(search_photos(client, name, WIDTH), limit + BATCH):
        if photo.file_name in done:
            continue
        try:
            if photo.file_name not in present:
                save_photo(client, photo, folder / photo.file_name)
        except Refused as reason:
            warnings.warn(f"{name}: skipped {photo.title}: {reason}", stacklevel=1)
            continue
        credits[photo.file_name] = photo.credit
        write_credits(folder, credits)
        done.append(photo.file_name)
        yield photo.file_name
        if len(done) == limit:
            return
