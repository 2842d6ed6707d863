"""Wikimedia's photos: find them by search or by name, with their credits, and save them."""

import hashlib
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path
from typing import Any
from urllib.parse import quote

from facelib import files
from facelib.credits import Credit
from facelib.errors import InputError
from facelib.faces.photo import read_photo
from facelib.wikimedia.client import Client, Refused, field, final_title, pages_of
from facelib.wikimedia.text import parse_html, plain_text, visible_text

BATCH = 50  # The most titles, and the most thumbnails, that one request may ask for.

_MOST_TITLE_BYTES = 5000  # Once quoted. An address of more than about 8 KB is refused.
_STANDARD_WIDTHS = (250, 330, 500, 960)  # Wikimedia makes thumbnails in no widths between these.
_IMAGE_INFO = {
    "prop": "imageinfo",
    "iiprop": "url|size|extmetadata",
    "iiextmetadatafilter": "Artist|Attribution|LicenseShortName|LicenseUrl|NonFree",
}


@dataclass(frozen=True)
class RemotePhoto:
    """A file on a wiki. `url` is a thumbnail's or the `original`'s; empty if it is hidden."""

    title: str
    url: str
    credit: Credit
    original: bool
    width: int
    """Of the original; 0 if the wiki does not say."""

    @property
    def file_name(self) -> str:
        """A safe name that stays the same between runs, and differs between any two titles."""
        stem = re.sub(r"^[^:]*:|\.\w+$", "", self.title).replace(" ", "_")
        mark = hashlib.sha256(self.title.encode()).hexdigest()[:8]
        suffix = re.search(r"\.(png|gif|webp|tiff?)$", self.url.partition("?")[0].lower())
        return f"{files.folder_name(stem[:80])}-{mark}{suffix[0] if suffix else '.jpg'}"


def search_photos(client: Client, name: str, width: int) -> Iterator[RemotePhoto]:
    """Bitmaps that match a name, best first."""
    # Inside quotation marks, words such as OR, -Smith and intitle: are not operators.
    phrase = plain_text(re.sub(r'["“”„＂\\*?~_]', " ", name))
    if not phrase:
        return
    replies = client.query(
        generator="search",
        gsrsearch=f'"{phrase}" filetype:bitmap',
        gsrnamespace=6,
        gsrlimit=BATCH,
        iiurlwidth=width,
        **_IMAGE_INFO,
    )
    rank, seen = 0, set()
    for batch in _batches(replies):
        photos = []
        for page in sorted(batch, key=lambda page: field(page, "index", default=0)):
            # The index can shift between two requests.
            if page["title"] not in seen:
                seen.add(page["title"])
                rank = max(rank + 1, field(page, "index", default=0))
                photos.append(_remote_photo(client, page, str(rank)))
        yield from _as_thumbnails(client, photos, width)


def look_up_photos(client: Client, names: Sequence[str], width: int) -> dict[str, RemotePhoto]:
    """The files of these Wikipedia file names; a name that the wiki passes over is left out."""
    titles = {name: f"File:{name.replace('_', ' ')}" for name in names}
    found = _look_up(client, list(titles.values()), width)
    photos = dict(zip(found, _as_thumbnails(client, list(found.values()), width), strict=True))
    return {name: photos[title] for name, title in titles.items() if title in photos}


def download_photo(client: Client, photo: RemotePhoto) -> bytes:
    """A photo's bytes, provided that all of them arrive and decode."""
    if not photo.url:
        raise Refused("the file is hidden or deleted")
    content = client.download(photo.url, original=photo.original)
    try:
        read_photo(content, whole=True)
    except InputError as error:
        raise Refused(str(error)) from error
    return content


def save_photo(client: Client, photo: RemotePhoto, path: Path) -> None:
    """Download a photo into a cache."""
    content = download_photo(client, photo)
    path.parent.mkdir(parents=True, exist_ok=True)
    with files.replacing(path) as draft:
        draft.write_bytes(content)


def _look_up(client: Client, titles: list[str], width: int) -> dict[str, RemotePhoto]:
    found = {}
    for group in _short_groups(titles):
        replies = list(
            client.query(
                titles="|".join(group),
                redirects=1,
                converttitles=1,
                iiurlwidth=width,
                **_IMAGE_INFO,
            )
        )
        pages = {page["title"]: page for batch in _batches(iter(replies)) for page in batch}
        for title in group:
            if page := pages.get(final_title(replies[0], title)):
                found[title] = _remote_photo(client, page, rank="")
    return found


def _short_groups(titles: list[str]) -> list[list[str]]:
    groups: list[list[str]] = []
    room = 0
    for title in titles:
        size = len(quote(f"{title}|", safe=""))
        if size > room or len(groups[-1]) == BATCH:
            groups.append([])
            room = _MOST_TITLE_BYTES
        groups[-1].append(title)
        room -= size
    return groups


def _as_thumbnails(client: Client, photos: list[RemotePhoto], asked: int) -> list[RemotePhoto]:
    """A file no wider than was asked comes as its original, so ask again for a narrower one."""
    narrower: dict[str, RemotePhoto] = {}
    for width, wider in pairwise(_STANDARD_WIDTHS):
        titles = [p.title for p in photos if p.original and width < p.width <= min(wider, asked)]
        with suppress(Refused):  # The originals may still be had.
            narrower |= _look_up(client, titles, width)
    return [
        replace(photo, url=other.url, original=other.original)
        if (other := narrower.get(photo.title)) and other.url
        else photo
        for photo in photos
    ]


def _batches(replies: Iterator[dict[str, Any]]) -> Iterator[list[dict[str, Any]]]:
    """The pages of each batch, whose image information may be spread over several replies."""
    pages: dict[str, dict[str, Any]] = {}
    for reply in replies:
        for page in pages_of(reply):
            pages[page["title"]] = page | pages.get(page["title"], {})
        if "batchcomplete" in reply or all("imageinfo" in page for page in pages.values()):
            yield list(pages.values())
            pages = {}
    yield list(pages.values())


def _remote_photo(client: Client, page: dict[str, Any], rank: str) -> RemotePhoto:
    # A Commons file is "missing" on Wikipedia, so only the information counts.
    info = field(page, "imageinfo", 0, default={})

    def address(key: str) -> str:
        url = plain_text(field(info, key, default=""))
        return f"{client.api_url.partition(':')[0]}:{url}" if url.startswith("//") else url

    def fact(key: str) -> str:
        return visible_text(parse_html(field(info, "extmetadata", key, "value", default="")))

    licence = fact("LicenseShortName")
    if fact("NonFree").lower() not in ("", "false", "0"):
        licence = f"{licence} (non-free)".strip()
    author = fact("Attribution") or fact("Artist")
    credit = Credit(rank, address("descriptionurl"), author, licence, fact("LicenseUrl"))
    url = address("thumburl") or address("url")
    # The two addresses may differ in their tracking parameters alone.
    original = url.partition("?")[0] == address("url").partition("?")[0]
    width = field(info, "width", default=0)
    return RemotePhoto(plain_text(page["title"]), url, credit, original, width)
