"""The page record, which every reader returns."""

from dataclasses import dataclass, field
from pathlib import Path

from facelib.credits import Credit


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
