"""The page record, which every reader returns."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from facelib.biography.pages.person import Person
from facelib.credits import Credit
from facelib.faces.photo import read_photo


@dataclass(frozen=True)
class Link:
    """A link in a caption: its words, and the title of the article that it leads to."""

    text: str
    target: str


@dataclass(frozen=True)
class PageImage:
    """One photo of a page. It has a `path` or its `content`, or `problem` says why not."""

    path: Path | None
    wiki_filename: str = ""
    caption: str = ""
    infobox: bool = False
    links: tuple[Link, ...] = ()
    name: str = ""  # What output calls it: `file` in page.json, otherwise the Wikipedia file name.
    credit: Credit = field(default_factory=Credit)
    problem: str = ""
    content: bytes | None = field(default=None, repr=False)

    @property
    def source(self) -> Path | bytes:
        return self.path or self.content or b""

    def pixels(self) -> np.ndarray:
        """Decode the photo again, since a page's photos may not fit in memory together."""
        return read_photo(self.source)


@dataclass(frozen=True)
class Page:
    """A biography: its title and its photos in reading order."""

    title: str
    images: tuple[PageImage, ...]
    name: str = ""  # What output calls it: the folder's or HTML file's name, or the live title.
    person: Person = field(default_factory=Person)
    origin: str = field(default="", compare=False)  # Its file's full path, or its wiki and title.


@dataclass(frozen=True)
class Skipped:
    """A page that cannot be used, and why."""

    name: str
    reason: str

    def __str__(self) -> str:
        return f"{self.name}: skipped: {self.reason}"
