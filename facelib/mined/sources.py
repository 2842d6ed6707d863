"""What `mine` reads, cut into numbered parts that workers read and a later run can pass over."""

import hashlib
import os
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import TypeAlias, TypeGuard

from facelib.biography.pages.dump import Dump, is_dump
from facelib.biography.pages.inputs import SavedPage, as_arguments, locate_pages
from facelib.biography.pages.page import Page, Skipped
from facelib.errors import InputError, Unavailable
from facelib.files import PathLike, printable, sha256_of
from facelib.mined.harvest import Harvest
from facelib.wikimedia.client import Refused
from facelib.workers import progress, run_all

Work: TypeAlias = Callable[[Page | Skipped], Harvest]
Harvests: TypeAlias = Generator[tuple[int, list[Harvest]], None, None]
"""In the source's order: how many of its parts are done, and the pages that are new."""

_PARTS, _MOST_ENTRIES_PER_PART = 128, 256
_ARTICLES_WORTH_WORKERS, _PAGES_WORTH_WORKERS = 100, 10


class DumpSource:
    """A part is a run of entries."""

    def __init__(self, path: Path) -> None:
        self._dump = Dump.open(path)
        date = f" of {self._dump.date}" if self._dump.date else ""
        self.title = f"the Kiwix dump {printable(path.name)}{date}"
        self.identity = self._dump.uuid

    def map(self, work: Work, done: int, scheduler: str | None) -> Harvests:
        size = min(_MOST_ENTRIES_PER_PART, 1 + self._dump.entries // _PARTS)
        results = run_all(
            partial(_work_on_entries, work, self._dump, size),
            range(0, self._dump.entries, size)[done:],
            label="parts of the dump",
            scheduler=scheduler,
            serial=self._dump.articles < _ARTICLES_WORTH_WORKERS,
        )
        with closing(self._dump):
            yield from enumerate(results, done + 1)

    def photo(self, page: str, image: str, photo: str) -> Path | bytes | None:
        """The photo of the row with these three cells."""
        return self._dump.photo(photo)


class PageSource:
    """A part is a saved page, or a title or category, which this process fetches in series."""

    def __init__(self, arguments: Sequence[PathLike], contact: str | None, api_url: str | None):
        self._parts = locate_pages(arguments, contact=contact, api_url=api_url)
        self._saved = {part.name: part for part in self._parts if isinstance(part, SavedPage)}
        self._fetched = [a for a in arguments if not os.path.exists(os.path.expanduser(a))]  # noqa: PTH110, PTH111 (as in `locate_pages`)
        parts = [
            (part.name, sha256_of(part.path)) if isinstance(part, SavedPage) else api_url
            for part in self._parts
        ]
        self.identity = hashlib.sha256(ascii((parts, self._fetched)).encode()).hexdigest()
        titles = [*map(str, self._fetched[:3]), *(["others"] if self._fetched[3:] else [])]
        saved = [f"saved pages ({len(self._saved):,})"] if self._saved else []
        self.title = ", ".join(saved + titles)

    def map(self, work: Work, done: int, scheduler: str | None) -> Harvests:
        titles = iter(self._fetched[sum(not _is_saved(part) for part in self._parts[:done]) :])
        for are_saved, parts in groupby(self._parts[done:], _is_saved):
            if are_saved:
                saved = [replace(p, path=p.path.absolute()) for p in parts if _is_saved(p)]
                serial = len(saved) < _PAGES_WORTH_WORKERS
                task = partial(_work_on_file, work)
                for result in run_all(
                    task, saved, label="pages", scheduler=scheduler, serial=serial
                ):
                    done += 1
                    yield done, [result]
                continue
            for pages in parts:
                assert not isinstance(pages, SavedPage)
                for page in progress(_or_refusal(pages, str(next(titles))), "pages"):
                    yield done, [work(page)]
                done += 1
                yield done, []

    def photo(self, page: str, image: str, photo: str) -> Path | bytes | None:
        """Likewise. Nothing is fetched again."""
        read = self._saved[page].read() if page in self._saved else None
        images = read.images if isinstance(read, Page) else ()
        return next((i.path or i.content for i in images if i.name == image), None)


Source: TypeAlias = DumpSource | PageSource


def open_source(
    source: PathLike | Iterable[PathLike], *, contact: str | None, api_url: str | None
) -> Source:
    """Check the source at once, before anything is written."""
    given = as_arguments(source, "source")
    if not any(is_dump(Path(part)) for part in given):
        return PageSource(given, contact, api_url)
    if len(given) > 1:
        raise InputError("a dump must be the only `source`; of a split dump, give the part .zimaa")
    return DumpSource(Path(given[0]).expanduser())


def _is_saved(part: object) -> TypeGuard[SavedPage]:
    return isinstance(part, SavedPage)


def _work_on_entries(work: Work, dump: Dump, count: int, first: int) -> list[Harvest]:
    return [work(page) for page in dump.biographies(first, count)]


def _work_on_file(work: Work, saved: SavedPage) -> Harvest:
    result = work(saved.read())
    if not os.access(saved.path, os.R_OK):
        raise Unavailable(
            f"{saved.path} cannot be read. Every worker needs the pages at this path. "
            "Finished work is kept"
        )
    # A reason may name a file, and the table of reasons travels with the data set.
    folder = printable(saved.path.parent) + os.sep
    return replace(result, skipped=[(i, why.replace(folder, "")) for i, why in result.skipped])


def _or_refusal(pages: Iterator[Page | Skipped], title: str) -> Iterator[Page | Skipped]:
    try:
        yield from pages
    except Refused as reason:
        yield Skipped(title, str(reason))
