"""Read a page saved by a browser or by Kiwix, with the photos saved beside it."""

import os
import re
from dataclasses import replace
from pathlib import Path
from urllib.parse import unquote

from bs4 import UnicodeDammit

from facelib.biography.markup import find_photos, find_title
from facelib.biography.page import Page, PageImage, inside
from facelib.errors import InputError
from facelib.wikimedia.text import parse_html, plain_text


def read_saved_page(path: Path) -> Page:
    """Read an HTML file. Nothing is fetched: a photo that was not saved has no path."""
    content = path.read_bytes()
    html = content and UnicodeDammit(content, is_html=True, user_encodings=["utf-8"]).unicode_markup
    if not html or not html.lstrip().startswith("<"):
        raise InputError(f'{path}: not HTML; save the article as "Web page, complete"')
    document = parse_html(html)
    name = re.sub(r"\.x?html?$", "", path.name, flags=re.I)
    folder = path.parent.resolve()
    images = tuple(_locate(image, address, folder) for address, image in find_photos(document))
    return Page(find_title(document) or plain_text(name.replace("_", " ")), images, name)


def _locate(image: PageImage, address: str, folder: Path) -> PageImage:
    if re.match(r"//|[a-z]+:", address, re.I):
        return replace(image, problem="not saved with the page; give the article's URL instead")
    # Kiwix keeps articles in A/ and their images in I/, beside it.
    allowed = [folder, *(p.parent / "I" for p in (folder, folder.parent) if p.name == "A")]
    # Some browsers quote the address, and some write the file's name as it is.
    paths = [folder / text for text in (unquote(address.partition("?")[0]), address)]
    paths = [path for path in paths if any(inside(root, path) for root in allowed)]
    if not paths:
        return replace(image, problem="its path leads outside the page's folder")
    path = next(filter(os.path.isfile, paths), None)
    return replace(image, path=path, problem="" if path else "not saved with the page")
