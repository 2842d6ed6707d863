"""Biographies from a Kiwix dump, in its older layout (`A/`, `I/m/`) or in today's (`_assets_/`)."""

import posixpath
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Any, Self
from urllib.parse import quote, unquote

from lxml.etree import LxmlError

from facelib.biography.pages.dump_markup import may_be_biography, without_running_text
from facelib.biography.pages.markup import PROBABLY_NON_FREE, find_photos
from facelib.biography.pages.page import Page, PageImage, Skipped
from facelib.biography.pages.person import read_person
from facelib.credits import Credit
from facelib.errors import InputError, Unavailable, require
from facelib.wikimedia.text import parse_html, plain_text

MOST_ARTICLE_BYTES = 10_000_000  # The longest real articles have about 3 MB.
MOST_PHOTO_BYTES = 100_000_000  # Of one page's photos together.

_DOWNLOAD = "a wikipedia_en_*_maxi_*.zim from https://download.kiwix.org/zim/wikipedia/"
# Today's dumps file a photo under a hash of the wiki that holds it.
_ON_COMMONS, _ON_WIKIPEDIA = "_assets_/0c70a452", "_assets_/c8f24dc7"
_NAMESPACE = re.compile(r"(Category|Portal|Template|File|Draft|User|Wikipedia):")


def is_dump(path: Path) -> bool:
    """True also for a part of a split dump, `.zimaa`, and for a download, `.zim.part`."""
    return re.search(r"\.zim([a-z]{2}|\.\w+)?$", path.name, re.I) is not None


def file_page(wiki_filename: str, host: str = "en.wikipedia.org") -> str:
    """The page that gives a file's author and licence. Wikipedia shows Commons' files too."""
    title = quote(wiki_filename.replace(" ", "_"), safe="(),")
    return f"https://{host}/wiki/File:{title}" if title else ""


@dataclass(frozen=True)
class Dump:
    """An archive cannot be pickled, so each worker opens this path and reads a run of entries."""

    path: Path
    uuid: str
    date: str
    entries: int
    articles: int

    @classmethod
    def open(cls, path: Path) -> Self:
        """Refuse a dump that is cut off, is not English or has no photos."""
        reader = require("libzim.reader", "dumps")
        if not path.exists() and path.with_suffix(".zimaa").exists():
            path = path.with_suffix(".zimaa")
        if not path.is_file():
            raise InputError(f"{path}: no such file")
        try:
            archive = reader.Archive(path)
            facts = {
                key: archive.get_metadata(key).decode(errors="replace")
                for key in {"Language", "Tags", "Counter", "Date"} & set(archive.metadata_keys)
            }
        except RuntimeError as error:
            raise InputError(
                f"{path}: the dump is cut off or damaged ({error}). Finish or repeat the "
                f"download of {_DOWNLOAD}; of a split dump, give the part .zimaa"
            ) from error
        language = facts.get("Language") or "eng"
        if {"eng", "en"}.isdisjoint(re.split(r"[,-]", language)):
            raise InputError(
                f"{path}: the dump's language is {language!r}, and only English articles can "
                f"be read. Download {_DOWNLOAD}"
            )
        if not _has_photos(facts):
            raise InputError(
                f"{path}: the dump has no photos, as those called nopic and mini have none. "
                f"Download {_DOWNLOAD}"
            )
        sizes = archive.all_entry_count, archive.article_count
        return cls(path.absolute(), str(archive.uuid), facts.get("Date", ""), *sizes)

    def biographies(self, first: int, count: int) -> Iterator[Page | Skipped]:
        """Those among ``count`` entries, and the articles that cannot be read."""
        archive, numbers = self._archive(), range(self.entries)[first : first + count]
        # libzim has no public way through all entries, so pyproject.toml bounds its version.
        return self._read(archive, archive._get_entry_by_id, numbers)

    def pages(self, titles: Iterable[str] | None = None) -> Iterator[Page | Skipped]:
        """Likewise for those of these titles that the dump holds, or for the whole dump."""
        with closing(self):
            if titles is None:
                yield from self.biographies(0, self.entries)
            else:
                archive = self._archive()
                held = filter(archive.has_entry_by_title, dict.fromkeys(titles))
                yield from self._read(archive, archive.get_entry_by_title, held)

    def photo(self, entry: str) -> bytes:
        """The bytes of the entry at this path."""
        with closing(self):
            return self._content(self._archive(), entry, MOST_PHOTO_BYTES)

    def close(self) -> None:
        """Let go of the file, which this process keeps open from one run of entries to the next."""
        _opened.cache_clear()

    def _archive(self) -> Any:
        try:
            archive = _opened(self.path, self.path.stat().st_ctime_ns)
            if str(archive.uuid) != self.uuid:
                raise RuntimeError("another dump is there")
        except (RuntimeError, OSError) as error:
            raise Unavailable(
                f"{self.path} cannot be read ({error}). Every worker needs the dump at this "
                "path. Finished work is kept"
            ) from error
        return archive

    def _read(
        self, archive: Any, look_up: Callable[[Any], Any], keys: Iterable[int | str]
    ) -> Iterator[Page | Skipped]:
        for key in keys:
            title = f"entry {key}"
            try:
                entry = look_up(key)
                if entry.is_redirect:
                    continue
                title, item = entry.title, entry.get_item()
                is_article = item.mimetype.startswith("text/html") and not _NAMESPACE.match(title)
                page: Page | Skipped | None = self._page(archive, item) if is_article else None
            except InputError as error:
                page = Skipped(_title(title), str(error))
            except (RuntimeError, ValueError, LxmlError) as error:
                self._archive()  # A drive that has gone is no damage.
                page = Skipped(_title(title), f"the article is damaged ({error})")
            if page:
                yield page

    def _page(self, archive: Any, item: Any) -> Page | None:
        if item.size > MOST_ARTICLE_BYTES:
            raise InputError(f"the article is larger than {MOST_ARTICLE_BYTES // 10**6} MB")
        article = bytes(item.content)
        if not may_be_biography(article):
            if b"<" not in article[:100]:
                raise ValueError("it is not HTML")
            return None
        title, document = _title(item.title), parse_html(without_running_text(article.decode()))
        person = read_person(document, title)
        if not person.is_biography:
            return None
        images, room = [], MOST_PHOTO_BYTES
        for address, image in find_photos(document):
            images.append(self._image(archive, image, _entry_path(item.path, address), room))
            room -= len(images[-1].content or b"")
        return Page(title, tuple(images), title, person, f"{self.uuid} {title}")

    def _image(self, archive: Any, image: PageImage, entry: str, room: int) -> PageImage:
        host = "commons.wikimedia.org" if entry.startswith(_ON_COMMONS) else "en.wikipedia.org"
        licence = PROBABLY_NON_FREE if entry.startswith(_ON_WIKIPEDIA) else image.credit.licence
        credit = Credit(source=file_page(image.wiki_filename, host), licence=licence)
        image = DumpImage(**vars(replace(image, credit=credit)), entry=entry)
        try:
            return replace(image, content=self._content(archive, entry, room))
        except InputError as error:
            return replace(image, problem=str(error))

    def _content(self, archive: Any, entry: str, room: int) -> bytes:
        try:
            item = archive.get_entry_by_path(entry).get_item()
            if item.size > room:
                raise InputError(f"the page's photos exceed {MOST_PHOTO_BYTES // 10**6} MB")
            return bytes(item.content)
        except KeyError as error:
            raise InputError("the dump does not hold the image") from error
        except RuntimeError as error:
            self._archive()
            raise InputError(f"damaged image ({error})") from error


@dataclass(frozen=True)
class DumpImage(PageImage):
    entry: str = ""
    """The photo's path inside the dump."""


@lru_cache(maxsize=1)
def _opened(path: Path, changed: int) -> Any:
    """Opening the archive anew would also lose the clusters that it has decompressed."""
    return require("libzim.reader", "dumps").Archive(path)


def _has_photos(facts: dict[str, str]) -> bool:
    """Older dumps have no tags, and keep their icons as PNG even where they have no photos."""
    tags = set(facts.get("Tags", "").split(";"))
    if tags & {"_pictures:no", "nopic"}:
        return False
    kinds = "image/" if "Tags" in facts else "image/(jpeg|webp)"
    return "Counter" not in facts or re.search(kinds, facts["Counter"]) is not None


def _title(title: str) -> str:
    """An entry without a title of its own gives its path."""
    return plain_text(title.removesuffix(".html").replace("_", " "))


def _entry_path(article: str, address: str) -> str:
    """Where a picture's address leads from an article, whose title may hold slashes."""
    path = posixpath.join("/", posixpath.dirname(article), unquote(address))
    return posixpath.normpath(path).lstrip("/")
