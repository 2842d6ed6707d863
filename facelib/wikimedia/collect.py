"""Collect photos by name from Wikimedia Commons, as the papers collect theirs from the web."""

import os
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import astuple
from itertools import islice
from pathlib import Path

import pandas as pd

from facelib import files
from facelib.credits import CREDIT_COLUMNS, Credit, read_credits, write_credits
from facelib.errors import InputError, Unavailable
from facelib.wikimedia.client import Client, Refused
from facelib.wikimedia.commons import BATCH, save_photo, search_photos
from facelib.wikimedia.names import read_names
from facelib.workers import progress

COMMONS_API = "https://commons.wikimedia.org/w/api.php"
MAX_PHOTOS = 200
WIDTH = 960  # One of the widths in which Wikimedia keeps thumbnails.


def collect(
    names: files.Table | Iterable[str],
    out: files.PathLike,
    *,
    contact: str,
    limit: int = MAX_PHOTOS,
    api_url: str | None = None,
) -> pd.DataFrame:
    """Download photos of each name from Wikimedia Commons, into a folder per name under ``out``.

    The photos are search results, so they show other people too; `clean_photos` sorts them out.
    Call it again to resume: finished photos are kept, even after an error.

    Parameters
    ----------
    names
        A list of names, a text file with one per line, or a table with a ``name`` column.
    out
        The folder to fill.
    contact
        Your own e-mail address or URL, which Wikimedia asks to see with every request.
    limit
        Photos per name, from 1 to 200.
    api_url
        The ``api.php`` of another wiki or a mirror.

    Returns
    -------
    DataFrame
        A row per photo: its path ``photo``, ``name``, its ``rank`` in the search, ``source``,
        ``author``, ``licence`` and ``licence_url``.
    """
    rows = []
    for name, photos in collect_each(names, out, contact, limit, api_url):
        rows += [(files.printable(path), name, *astuple(credit)) for path, credit in photos.items()]
        if not photos:
            warnings.warn(f"found no photos of {name}", stacklevel=2)
    table = pd.DataFrame(rows, columns=["photo", "name", *CREDIT_COLUMNS])
    return table.assign(rank=pd.to_numeric(table["rank"], errors="coerce"))


def collect_each(
    names: files.Table | Iterable[str],
    out: files.PathLike,
    contact: str,
    limit: int,
    api_url: str | None,
) -> Iterator[tuple[str, dict[Path, Credit]]]:
    """Each name and its photos, as soon as its folder is full."""
    if limit not in range(1, MAX_PHOTOS + 1):
        raise InputError(f"`limit` must be from 1 to {MAX_PHOTOS}, not {limit!r}")
    names = read_names(names)
    client = Client(COMMONS_API if api_url is None else api_url, contact)
    root = Path(out).expanduser()
    root.mkdir(parents=True, exist_ok=True)
    failed = []
    for name in names:
        photos = _fill(client, name, root / _on_disk(files.folder_name(name)), int(limit))
        try:
            yield name, dict(progress(photos, name, limit))
        except Refused as reason:
            failed.append(name)
            warnings.warn(f"{name}: the search failed: {reason}", stacklevel=1)
        except Unavailable as error:
            raise Unavailable(f"{error}. Run it again to resume") from error
    if failed:
        raise Unavailable(f"the search failed for {'; '.join(failed)}; other photos are kept")


def _fill(client: Client, name: str, folder: Path, limit: int) -> Iterator[tuple[Path, Credit]]:
    """Bring a folder up to `limit` photos, and yield each one once it is there.

    `sources.csv` is the record of finished work, so it is written after every photo.
    """
    credits = read_credits(folder)
    present = {files.printable(path.name) for path in folder.glob("*")}
    kept = [photo for photo, credit in credits.items() if credit.rank and photo in present]
    yield from ((folder / _on_disk(photo), credits[photo]) for photo in kept)
    if len(kept) >= limit:
        return
    done = {Path(photo).stem for photo in kept}  # A thumbnail may have another format.
    # Later results make up for those that are skipped, but not without end.
    for photo in islice(search_photos(client, name, WIDTH), limit + BATCH):
        path, stem = folder / _on_disk(photo.file_name), Path(photo.file_name).stem
        if stem in done:
            continue
        try:
            if photo.file_name not in present:
                save_photo(client, photo, path)
        except Refused as reason:
            warnings.warn(f"{name}: skipped {photo.title}: {reason}", stacklevel=1)
            continue
        credits[photo.file_name] = photo.credit
        write_credits(folder, credits)
        done.add(stem)
        yield path, photo.credit
        if len(done) == limit:
            return


def _on_disk(name: str) -> str:
    """A file's name as UTF-8, whatever the locale."""
    return os.fsdecode(name.encode())
