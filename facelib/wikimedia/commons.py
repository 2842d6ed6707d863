"""Wikimedia's photos: find them by search or by name, with their credits, and save them."""

import hashlib
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from facelib import files
from facelib.credits import Credit
from facelib.errors import InputError
from facelib.faces.photo import read_photo
from facelib.wikimedia.client import Client, Refused, field, final_title, pages_of
from facelib.wikimedia.text import parse_html, plain_text, visible_text

BATCH = 50  # The most titles, and the most thumbnails, that one request may ask for.

_IMAGE_INFO = {
    "prop": "imageinfo",
    "iiprop": "url|extmetadata",
    "iiextmetadatafilter": "Artist|LicenseShortName|LicenseUrl|NonFree",
}


@dataclass(frozen=True)
class RemotePhoto:
    """A file on a wiki. `url` is that of its thumbnail, and is empty if the file is hidden."""

    title: str
    url: str
    credit: Credit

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
        for page in sorted(batch, key=lambda page: field(page, "index", default=0)):
            # The index can shift between two requests.
            if page["title"] not in seen:
                seen.add(page["title"])
                rank = max(rank + 1, field(page, "index", default=0))
                yield _remote_photo(client, page, str(rank))


def look_up_photos(client: Client, names: Sequence[str], width: int) -> dict[str, RemotePhoto]:
    """The files of these Wikipedia file names; a name that the wiki passes over is left out."""
    found = {}
    for start in range(0, len(names), BATCH):
        titles = {name: f"File:{name.replace('_', ' ')}" for name in names[start : start + BATCH]}
        asked = "|".join(titles.values())
        replies = list(client.query(titles=asked, redirects=1, iiurlwidth=width, **_IMAGE_INFO))
        pages = {page["title"]: page for batch in _batches(iter(replies)) for page in batch}
        for name, title in titles.items():
            if page := pages.get(final_title(replies[0], title)):
                found[name] = _remote_photo(client, page, rank="")
    return found


def save_photo(client: Client, photo: RemotePhoto, path: Path) -> None:
    """Download a photo. Unless all of it arrives and decodes, nothing is written."""
    if not photo.url:
        raise Refused("the file is hidden or deleted")
    content = client.download(photo.url)
    try:
        read_photo(content, whole=True)
    except InputError as error:
        raise Refused(str(error)) from error
    path.parent.mkdir(parents=True, exist_ok=True)
    with files.replacing(path) as draft:
        draft.write_bytes(content)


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
    credit = Credit(rank, address("descriptionurl"), fact("Artist"), licence, fact("LicenseUrl"))
    return RemotePhoto(plain_text(page["title"]), address("thumburl") or address("url"), credit)
