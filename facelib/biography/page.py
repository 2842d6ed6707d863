"""The page record, and its plainest source: a folder with `page.json`."""

import json
import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from facelib.credits import Credit
from facelib.errors import InputError
from facelib.wikimedia.text import plain_text


@dataclass(frozen=True)
class Link:
    """A link in a caption: its words, and the title of the article that it leads to."""

    text: str
    target: str


@dataclass(frozen=True)
class PageImage:
    """One photo of a page. Where `path` is None, `problem` says why there is no file."""

    path: Path | None
    wiki_filename: str = ""
    caption: str = ""
    infobox: bool = False
    links: tuple[Link, ...] = ()
    name: str = ""  # What output calls it: `file` in page.json, otherwise the Wikipedia file name.
    credit: Credit = field(default_factory=Credit)
    problem: str = ""


@dataclass(frozen=True)
class Page:
    """A biography: its title and its photos in reading order."""

    title: str
    images: tuple[PageImage, ...]
    name: str = ""  # What output calls it: the folder's or HTML file's name, or the live title.


def read_page(path: Path | str) -> Page:
    """Read a `page.json`, given the file or its folder."""
    path = Path(path)
    if path.is_dir():
        path /= "page.json"
    try:
        record = json.loads(path.read_bytes())
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: not valid JSON: {error}") from error
    if not isinstance(record, dict):
        raise InputError(f'{path}: expected an object with "title" and "images"')
    title = _text(record, "title", str(path))
    if not title:
        raise InputError(f'{path}: "title" must name the subject of the page')
    if not isinstance(record.get("images"), list):
        raise InputError(f'{path}: "images" must be a list')
    images = tuple(
        _image(entry, path.parent, f"{path}, image {number}")
        for number, entry in enumerate(record["images"], 1)
    )
    return Page(title, images, path.parent.resolve().name)


def inside(folder: Path, path: Path) -> bool:
    """Whether `path` stays in `folder` once `..` and symbolic links are followed."""
    try:
        return Path(os.path.realpath(path)).is_relative_to(os.path.realpath(folder))
    except ValueError:  # A null character.
        return False


def _image(entry: Any, folder: Path, where: str) -> PageImage:
    if not isinstance(entry, dict) or not isinstance(entry.get("file"), str) or not entry["file"]:
        raise InputError(f'{where}: expected an object whose "file" names a photo')
    if entry.get("infobox") not in (True, False, None):
        raise InputError(f'{where}: "infobox" must be true or false, not {entry["infobox"]!r}')
    path = folder / entry["file"].replace("\\", "/")
    if not inside(folder, path):
        raise InputError(f"{where}: {entry['file']!r} leads outside the page's folder")
    found = os.path.isfile(path)  # noqa: PTH113 (Path.is_file raises on an over-long name)
    return PageImage(
        path=path if found else None,
        wiki_filename=_text(entry, "wiki_filename", where),
        caption=_text(entry, "caption", where),
        infobox=bool(entry.get("infobox")),
        name=entry["file"],
        problem="" if found else "no such file",
    )


def _text(record: dict[str, Any], key: str, where: str) -> str:
    value = record.get(key)
    if not isinstance(value, str | None):
        raise InputError(f'{where}: "{key}" must be text, not {value!r}')
    return plain_text(value or "")
