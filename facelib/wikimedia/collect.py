"""Collect photos by name from Wikimedia Commons, as the papers collect theirs from the web."""

import warnings
from collections.abc import Iterable, Iterator
from dataclasses import asdict, astuple
from itertools import islice
from pathlib import Path

import pandas as pd

from facelib import files, folders
from facelib.credits import CREDIT_COLUMNS, CREDITS_FILE, Credit, credit_column, read_credits
from facelib.errors import InputError, Unavailable
from facelib.outputs import Output
from facelib.wikimedia.client import Client, Refused
from facelib.wikimedia.commons import BATCH, download_photo, search_photos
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
    Call it again to resume: finished photos are kept, even after an error. A photo that you
    deleted does not come back, and what you typed into sources.csv stays.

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
    failed = []
    with folders.writing(root):
        for name in names:
            folder = root / files.on_disk(files.folder_name(name))
            if folder.is_symlink() and not folder.exists():
                raise InputError(f"{folder} is a link that leads nowhere; mend it or remove it")
            try:
                yield name, dict(progress(_fill(client, name, folder, int(limit)), name, limit))
            except Refused as reason:
                failed.append(name)
                warnings.warn(f"{name}: the search failed: {reason}", stacklevel=1)
            except Unavailable as error:
                raise Unavailable(f"{error}. Run it again to resume") from error
    if failed:
        raise Unavailable(f"the search failed for {'; '.join(failed)}; other photos are kept")


def _fill(client: Client, name: str, folder: Path, limit: int) -> Iterator[tuple[Path, Credit]]:
    """Collect ``limit`` photos for a folder, and yield each one that is there.

    A photo is finished once it has its row in `sources.csv`. One that the user has deleted counts
    as finished too, so it neither comes back nor makes room for a worse result.
    """
    output, credits = Output(folder), read_credits(folder)
    written = output.files()
    finished = [photo for photo, credit in credits.items() if credit.rank or photo in written]
    present = {files.printable(path.name) for path in folder.glob("*")}
    yield from ((output.path(photo), credits[photo]) for photo in finished if photo in present)
    finished += filter(output.was_deleted, written)
    done = {Path(photo).stem for photo in finished}  # A thumbnail may have another format.
    if len(done) >= limit:
        return
    # Later results make up for those that are skipped, but not without end.
    for photo in islice(search_photos(client, name, WIDTH), limit + BATCH):
        file = photo.file_name
        if Path(file).stem in done:
            continue
        try:
            if file not in present:
                output.write({file: download_photo(client, photo)})
        except Refused as reason:
            warnings.warn(f"{name}: skipped {photo.title}: {reason}", stacklevel=1)
            continue
        if file not in credits:
            row = {"photo": file} | asdict(photo.credit)
            files.add_csv_row(folder / CREDITS_FILE, row, credit_column)
        done.add(Path(file).stem)
        yield output.path(file), credits.get(file, photo.credit)
        if len(done) == limit:
            return
