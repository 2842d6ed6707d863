"""From what a user gives as a page, be it a path, a title or a URL, to its reader."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from functools import cache
from itertools import chain
from pathlib import Path
from urllib.parse import parse_qs, unquote, urlsplit

from facelib.biography.pages.dump import Dump, is_dump
from facelib.biography.pages.live import fetch_pages
from facelib.biography.pages.local import list_pages, page_name, read_local
from facelib.biography.pages.page import Page, Skipped
from facelib.errors import InputError
from facelib.files import PathLike
from facelib.wikimedia.client import Client
from facelib.wikimedia.text import plain_text

WIKIPEDIA_API = "https://{language}.wikipedia.org/w/api.php"

_PATH_LIKE = re.compile(r"[/\\]|^[.~]|\.(json|[xm]?html?|mht|pdf|txt|csv|jpe?g|png)$", re.I)
_WIKIPEDIA_HOST = re.compile(r"(?:www\.)?(?:([a-z-]+)\.)?(?:m\.)?wikipedia\.org")


@dataclass(frozen=True)
class SavedPage:
    """A page on disk that has not been read yet. No other page of the run has its name."""

    path: Path
    name: str

    def read(self) -> Page | Skipped:
        try:
            return _if_a_person(replace(read_local(self.path), name=self.name))
        except OSError as error:
            return Skipped(self.name, f"{self.path.name}: {error.strerror}")
        except InputError as error:  # A list of skipped pages is shared, so it names no folder.
            return Skipped(self.name, str(error).replace(str(self.path), self.path.name, 1))


def as_arguments(given: PathLike | Iterable[PathLike], argument: str) -> list[PathLike]:
    """One or several paths, titles and URLs, as a list."""
    listed = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    if not listed or not all(isinstance(each, str | os.PathLike) for each in listed):
        raise InputError(f"`{argument}` must be a path, a title or a URL, or a list of them")
    return listed


def open_pages(
    arguments: Sequence[PathLike],
    *,
    contact: str | None = None,
    api_url: str | None = None,
    titles: Iterable[str] | None = None,
) -> Iterator[Page | Skipped]:
    """The pages that folders, files, dumps, titles, URLs and categories stand for, in order.

    Every argument is checked at once, and each page is read only when it is asked for.
    A page that cannot be read, or that is plainly no biography, comes as `Skipped`.
    Of a dump, only the articles of these ``titles`` are read, if any are given.
    """
    return chain.from_iterable(
        [source.read()] if isinstance(source, SavedPage) else source
        for source in locate_pages(arguments, contact=contact, api_url=api_url, titles=titles)
    )


def locate_pages(
    arguments: Sequence[PathLike],
    *,
    contact: str | None = None,
    api_url: str | None = None,
    titles: Iterable[str] | None = None,
) -> list[SavedPage | Iterator[Page | Skipped]]:
    """Each saved page, and the pages of each title or category. Nothing is read or fetched yet."""
    connect = cache(Client)
    sources: list[Path | Iterator[Page | Skipped]] = []
    for argument in arguments:
        path = os.path.expanduser(argument)  # noqa: PTH111 (Path's raises on "~nobody")
        if os.path.exists(path):  # noqa: PTH110 (Path.exists raises on an over-long name)
            if is_dump(Path(path)) and Path(path).is_file():
                sources.append(Dump.open(Path(path)).pages(titles))
            else:
                sources += list_pages(Path(path))
            continue
        if not isinstance(argument, str):
            raise InputError(f"{argument}: no such file or folder")
        language, title = locate_article(argument, api_url)
        if contact is None:
            raise InputError(
                f"{argument}: no such file or folder. To fetch it from Wikipedia, add "
                "`contact` with your e-mail address, which Wikimedia asks of every client"
            )
        address = WIKIPEDIA_API.format(language=language) if api_url is None else api_url
        sources.append(fetch_pages(connect(address, contact), title))
    names = _distinct_names([source for source in sources if isinstance(source, Path)])
    return [
        SavedPage(source, names[source.parent.resolve() / source.name])
        if isinstance(source, Path)
        else map(_if_a_person, source)
        for source in sources
    ]


def _if_a_person(page: Page | Skipped) -> Page | Skipped:
    if isinstance(page, Page) and page.person.is_biography is False:
        return Skipped(page.name, f"{page.title} is no biography: {page.person.why_not}")
    return page


def _distinct_names(paths: Sequence[Path]) -> dict[Path, str]:
    """A name for each file. Pages of one name get as many folders as tell them apart."""
    names: dict[Path, str] = {}
    waiting = list({path.parent.resolve() / path.name for path in paths})
    for parents in range(max((len(file.parts) for file in waiting), default=0)):
        tried = {path: page_name(path, parents) for path in waiting}
        uses = Counter(name.casefold() for name in tried.values())
        names |= {path: name for path, name in tried.items() if uses[name.casefold()] == 1}
        waiting = [path for path in waiting if path not in names]
    return names | {path: path.name for path in waiting}  # They differ in their endings alone.


def locate_article(argument: str, api_url: str | None = None) -> tuple[str, str]:
    """The Wikipedia's language and the title, from a title or a URL."""
    if re.match(r"https?://|([a-z-]+\.)+wikipedia\.org/", argument, re.I):
        try:
            language, title = _split_url(argument, api_url)
        except ValueError as error:
            raise InputError(f"{argument}: {error}") from error
    elif _PATH_LIKE.search(argument) or _is_near_a_path(argument):
        raise InputError(f"{argument}: no such file or folder. If it is an article, give its URL")
    else:
        language, title = "en", argument.partition("#")[0]
    title = plain_text(title.replace("_", " "))
    if not title or re.search(r"[|<>\[\]{}]", title) or len(title.encode()) > 255:
        raise InputError(f"{argument!r} is no file or folder, and cannot name an article")
    return language, title


def _is_near_a_path(argument: str) -> bool:
    """Whether a name in the working folder differs from it by a slip of the hand."""
    pages = [path.parent.name for path in Path().glob("*/page.json")]
    return " " not in argument and bool(get_close_matches(argument, pages, cutoff=0.9))


def _split_url(argument: str, api_url: str | None) -> tuple[str, str]:
    url = urlsplit(argument if "://" in argument else f"https://{argument}")
    wikipedia = _WIKIPEDIA_HOST.fullmatch(url.hostname or "")
    if not wikipedia and not (api_url and url.hostname == urlsplit(api_url).hostname):
        raise ValueError("not a Wikipedia address; for another wiki, add `api_url`")
    # Chinese Wikipedia puts the script's variant, such as zh-tw, in the place of "wiki".
    in_path = "".join(re.split(r"/(?:wiki|zh(?:-\w+)?)/", url.path, maxsplit=1)[1:])
    title = unquote(in_path) or parse_qs(url.query).get("title", [""])[0]
    return (wikipedia and wikipedia[1]) or "en", title
