"""Pages on disk: a folder with `page.json`, or HTML saved by a browser or by Kiwix."""

import base64
import json
import os
import re
from dataclasses import replace
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from bs4 import UnicodeDammit

from facelib.biography.pages.markup import REMOTE, find_photos, find_title
from facelib.biography.pages.page import Page, PageImage
from facelib.biography.pages.person import read_person
from facelib.errors import InputError
from facelib.folders import is_output
from facelib.wikimedia.text import parse_html, plain_text

REPORT_MARK = b": subject faces</title>"

_HTML = re.compile(r"\.x?html?$", re.I)
_MOST_BYTES = 100 * 10**6  # Of a page's file, with any photos that are embedded in it.


def list_pages(path: Path) -> list[Path]:
    """The file itself, or each `page.json` and HTML file in a folder and the folders below it."""
    if not path.is_dir():
        return [path]
    found, seen = [], set()
    for folder, below, names in os.walk(path, followlinks=True):
        if (real := os.path.realpath(folder)) in seen:  # A link has led back to it.
            below.clear()
            continue
        seen.add(real)
        if "page.json" in names:
            found.append(Path(folder, "page.json"))
            below.clear()
            continue
        saved = [name for name in names if _HTML.search(name) and not name.startswith(".")]
        found += [Path(folder, name) for name in saved if not _is_report(Path(folder, name))]
        # A link to a folder that is out of reach is listed too, so that it is reported.
        links = [Path(folder, name) for name in names if "." not in name]
        found += [link for link in links if not link.exists()]
        # A browser saves a page's frames and photos in a folder that is named after the page.
        stems = {_HTML.sub("", name) for name in saved}
        own = {name for name in below if re.sub(r"[_.-](Dateien|[a-z]+)$", "", name) in stems}
        below[:] = sorted(
            name
            for name in set(below) - own
            if not (name.startswith(".") or is_output(Path(folder, name)))
        )
    if not found:
        raise InputError(f"{path}: the folder holds no page.json, page folder or HTML file")
    return sorted(found)


def _is_report(path: Path) -> bool:
    """A report on these pages may lie among them, and would pass for a page full of faces."""
    try:
        with path.open("rb") as file:
            return REPORT_MARK in file.read(2000)
    except OSError:
        return False


def page_name(path: Path, parents: int = 0) -> str:
    """The name of a `page.json`'s folder or of an HTML file, after that many folders above it."""
    parts = list(path.parent.resolve().parts)
    if path.suffix.lower() != ".json":
        parts.append(_HTML.sub("", path.name))
    return "/".join(parts[-1 - parents :])


def read_local(path: Path) -> Page:
    return read_page(path) if path.suffix.lower() == ".json" else read_saved_page(path)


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
    return Page(title, images, page_name(path), read_person(None, title), str(path.resolve()))


def _inside(folder: Path, path: Path) -> bool:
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
    if not _inside(folder, path):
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


def read_saved_page(path: Path) -> Page:
    """Read an HTML file. Nothing is fetched: a photo that was not saved has no path."""
    if path.stat().st_size > _MOST_BYTES:
        raise InputError(f"{path}: larger than {_MOST_BYTES // 10**6} MB, which is the limit")
    content = path.read_bytes()
    html = content and UnicodeDammit(content, is_html=True, user_encodings=["utf-8"]).unicode_markup
    if not html or not html.lstrip().startswith("<"):
        raise InputError(f'{path}: not HTML; save the article as "Web page, complete"')
    document = parse_html(html)
    name = page_name(path)
    folder = path.parent.resolve()
    images = tuple(_locate(image, address, folder) for address, image in find_photos(document))
    title = find_title(document) or plain_text(name.replace("_", " "))
    return Page(title, images, name, read_person(document, title), str(path.resolve()))


def _locate(image: PageImage, address: str, folder: Path) -> PageImage:
    if embedded := re.match(r"data:[^,]*;base64,", address):
        try:
            return replace(image, content=base64.b64decode(unquote(address[embedded.end() :])))
        except ValueError:
            return replace(image, problem="the embedded photo is cut off")
    if REMOTE.match(address) or address.startswith("data:"):
        return replace(image, problem="not saved with the page; give the article's URL instead")
    # Kiwix keeps articles in A/ and their images in I/, beside it.
    allowed = [folder, *(p.parent / "I" for p in (folder, folder.parent) if p.name == "A")]
    # Some browsers quote the address, and some write the file's name as it is.
    paths = [folder / text for text in (unquote(address.partition("?")[0]), address)]
    paths = [path for path in paths if any(_inside(root, path) for root in allowed)]
    if not paths:
        return replace(image, problem="its path leads outside the page's folder")
    path = next(filter(os.path.isfile, paths), None)
    return replace(image, path=path, problem="" if path else "not saved with the page")
