"""Write Kiwix dumps as mwoffliner lays them out today, or as it did before 2021."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from html import escape
from pathlib import Path
from urllib.parse import quote

from facelib.errors import require

COMMONS = "0c70a452f799bfe840676ee341124611"
LIVING = ("1960 births", "Living people")
BORN = (("Born", "1 May 1960"),)


@dataclass(frozen=True)
class Photo:
    file: str
    content: bytes | None
    """None leaves the page's address dangling, as a failed download does."""
    caption: str = ""
    infobox: bool = False
    wiki: str = COMMONS


@dataclass(frozen=True)
class Article:
    """By default the biography of a living person."""

    title: str
    photos: Sequence[Photo] = ()
    rows: Sequence[tuple[str, str]] = BORN
    categories: Sequence[str] = LIVING
    text: str = ""
    """HTML that follows the lead."""
    path: str = ""
    """Its place in the dump, if that does not follow from the title."""


def write_dump(
    path: Path,
    articles: Iterable[Article],
    *,
    old: bool = False,
    language: str = "eng",
    tags: str = "wikipedia;_pictures:yes",
) -> Path:
    """Each article also gets a redirect. An ``old`` dump has no tags and no categories."""
    writer = require("libzim.writer", "dumps")

    class Item(writer.Item):  # type: ignore[name-defined]
        def __init__(self, path: str, title: str, kind: str, content: str | bytes) -> None:
            self.get_path, self.get_title = lambda: path, lambda: title
            self.get_mimetype = lambda: kind
            self.get_contentprovider = lambda: writer.StringProvider(content)
            self.get_hints = lambda: {writer.Hint.FRONT_ARTICLE: kind == "text/html"}

    stored = set()
    with _silenced(), writer.Creator(path).config_nbworkers(2) as dump:
        facts = {"Language": language, "Date": "2026-08-01"} | ({} if old else {"Tags": tags})
        for name, value in facts.items():
            dump.add_metadata(name, value)
        for article in articles:
            place = article.path or article.title.replace(" ", "_")
            place = f"A/{place}.html" if old else place
            dump.add_item(Item(place, article.title, "text/html", html_of(article, place, old)))
            dump.add_redirection(f"{place}_(redirect)", f"{article.title} (redirect)", place, {})
            for photo in article.photos:
                if photo.content is not None and (entry := _entry(photo, old)) not in stored:
                    stored.add(entry)
                    dump.add_item(Item(entry, "", "image/jpeg", photo.content))
    return path


def html_of(article: Article, place: str, old: bool) -> str:
    title, cells, figures = escape(article.title), "", ""
    for photo in article.photos:
        address = ("../" * place.count("/") or "./") + quote(_entry(photo, old))
        picture = f'<img loading="lazy" src="{address}" width="250" height="250">'
        caption = escape(photo.caption)
        if photo.infobox:
            below = f'<div class="infobox-caption">{caption}</div>'
            cells += f'<tr><td colspan="2" class="infobox-image">{picture}{below}</td></tr>'
        else:
            below = f"<figcaption>{caption}</figcaption>"
            figures += f'<figure typeof="mw:File/Thumb">{picture}{below}</figure>'
    for label, value in article.rows:
        cells += f'<tr><th scope="row" class="infobox-label">{label}</th><td>{value}</td></tr>'
    listed = "" if old else "".join(f"<li>{escape(name)}</li>" for name in article.categories)
    categories = f'<div id="catlinks" class="catlinks"><ul>{listed}</ul></div>' if listed else ""
    return (
        f'<!DOCTYPE html><html lang="en"><head><meta charset="UTF-8"><title>{title}</title></head>'
        f'<body><h1 id="firstHeading">{title}</h1><div id="mw-content-text">'
        f'<div class="mw-parser-output"><table class="infobox vcard"><tbody>{cells}</tbody></table>'
        f"<p><b>{title}</b> is the subject of this article.</p>{figures}{article.text}"
        f"</div></div>{categories}</body></html>"
    )


def _entry(photo: Photo, old: bool) -> str:
    return f"I/m/{photo.file}" if old else f"_assets_/{photo.wiki}/{quote(photo.file)}"


@contextmanager
def _silenced() -> Iterator[None]:
    """libzim's writer reports its steps on standard output, and has no switch for that."""
    original = os.dup(1)
    try:
        with Path(os.devnull).open("wb") as nowhere:
            os.dup2(nowhere.fileno(), 1)
        yield
    finally:
        os.dup2(original, 1)
        os.close(original)
