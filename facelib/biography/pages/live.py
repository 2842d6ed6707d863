"""Fetch articles, and the articles of a category, from a live wiki."""

import hashlib
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from facelib import settings
from facelib.biography.pages.markup import find_photos
from facelib.biography.pages.page import Page, PageImage, Skipped
from facelib.biography.pages.person import read_person
from facelib.wikimedia.client import Client, Refused, field, pages_of
from facelib.wikimedia.commons import RemotePhoto, look_up_photos, save_photo
from facelib.wikimedia.text import parse_html, plain_text

WIDTH = 500  # One of the widths in which Wikimedia keeps thumbnails; twice an article's own.

_CATEGORY_NAMESPACE = 14


def fetch_pages(client: Client, title: str) -> Iterator[Page | Skipped]:
    """The article of this title, or each article of this category, with its photos downloaded."""
    try:
        entry = _look_up(client, title)
        # A category has members even if nobody has written its page.
        if entry.get("ns") == _CATEGORY_NAMESPACE:
            yield from _fetch_category(client, entry["title"])
        else:
            yield _fetch_article(client, entry)
    except Refused as reason:
        raise Refused(f"{title}: {reason}") from reason


def _look_up(client: Client, title: str) -> dict[str, Any]:
    reply = client.ask(
        action="query",
        titles=title,
        redirects=1,
        converttitles=1,
        prop="pageprops",
        ppprop="disambiguation",
    )
    return next(iter(pages_of(reply)), {"missing": True})


def _fetch_category(client: Client, category: str) -> Iterator[Page | Skipped]:
    fetched = set()
    for reply in client.query(
        list="categorymembers", cmtitle=category, cmnamespace=0, cmlimit="max"
    ):
        for member in field(reply, "query", "categorymembers", default=[]):
            title = field(member, "title", default="")
            if not title or member.get("ns"):
                continue
            try:
                entry = _look_up(client, title)
                # Members can be redirects to one article.
                if entry.get("title") not in fetched:
                    yield _fetch_article(client, entry)
                    fetched.add(entry["title"])
            except Refused as reason:
                yield Skipped(plain_text(title), str(reason))
    if not fetched:
        raise Refused("no articles in this category; its subcategories are not searched")


def _fetch_article(client: Client, entry: dict[str, Any]) -> Page:
    if "missing" in entry or "invalid" in entry:
        raise Refused(f"no such file or folder, and no such article at {client.api_url}")
    if "disambiguation" in field(entry, "pageprops", default={}):
        raise Refused("a disambiguation page; give the title of one of the people that it lists")
    document, title = parse_html(client.page_html(entry["title"])), plain_text(entry["title"])
    person = read_person(document, title)
    if person.is_biography is False:
        return Page(title, (), title, person)
    images = [image for _, image in find_photos(document)]
    remote = look_up_photos(client, [image.wiki_filename for image in images], WIDTH)
    images = [_download(client, image, remote.get(image.wiki_filename)) for image in images]
    return Page(title, tuple(images), title, person, f"{client.api_url} {title}")


def _download(client: Client, image: PageImage, photo: RemotePhoto | None) -> PageImage:
    if photo is None:
        return replace(image, problem="the wiki does not know the file")
    path = settings.cache_dir() / "wikimedia" / hashlib.sha256(photo.url.encode()).hexdigest()
    try:
        if not path.exists():
            save_photo(client, photo, path)
    except Refused as reason:
        return replace(image, problem=str(reason))
    return replace(image, path=path, credit=photo.credit)
