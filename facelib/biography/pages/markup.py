"""Find an article's photos and captions in Wikipedia's HTML, of any age."""

import re
from collections.abc import Callable, Iterator
from itertools import chain
from typing import TypeVar
from urllib.parse import unquote

from bs4 import Tag

from facelib.biography.pages.page import Link, PageImage
from facelib.credits import Credit
from facelib.wikimedia.text import plain_text, visible_part, visible_text

ICON_SIDE = 50  # Pixels. A picture shown narrower or lower than this is an icon.
REMOTE = re.compile(r"//|(?!data:)[a-z]+:", re.I)
# Free files are moved to Commons, so what stays on English Wikipedia is mostly fair use.
PROBABLY_NON_FREE = "probably non-free"

_PLACEHOLDER_LENGTH = 300  # Characters. An embedded picture that is shorter shows nothing.
_Fact = TypeVar("_Fact")

# Mobile pages hold a placeholder where the picture will be loaded.
_PICTURES = "img, span[data-src], span[data-mw-src]"
_CAPTIONS = "figcaption, .thumbcaption, .gallerytext, .infobox-caption, .legend"
_FRAME = re.compile(r"figure|\.(thumbinner|gallerybox)")
_INFOBOX = re.compile(r"\.(infobox(_v\d)?|sinottico)")
_FURNITURE = re.compile(
    r"nav|footer|\.(navbox.*|vertical-navbox|NavFrame|sidebar|side-box|metadata|.?mbox(-.*)?"
    r"|sistersitebox|sisterproject|portal(box|-bar)?|succession-box|bandeau-container|flagicon"
    r"|infobox-signature|mw-indicator|mw-logo|mw-kartographer-.*|locmap|mwe-math-element"
    r"|timeline-wrapper|mw-hiero-table|references)"
)
_SIGNATURE = re.compile(r"signatur|autogra|unterschrift|(?<![a-z])(firma|sig)(?![a-z])", re.I)
_STILL = r"\.(?:jpe?g|png|gif|tiff?|webp|svg|xcf|pdf|djvu)"
_MEDIA = rf"(?:{_STILL}|\.(?:og[gva]|webm|mpe?g|mp3|wav|flac|midi?))"


def find_title(document: Tag) -> str:
    """The article's title; empty if the markup does not give it."""
    for selector in ("#firstHeading, h1#section_0", "h1", "head > title"):
        if (element := document.select_one(selector)) and (text := visible_text(element)):
            return re.sub(r" [-–—] Wikip[eé]d.*", "", text).replace("_", " ")
    # The API's `parse` action gives the body alone.
    if edit := document.select_one('.mw-editsection a[href*="title="]'):
        return _link_target(edit)
    name = document.select_one(".infobox .fn, .infobox-above") or document.select_one("p > b")
    return visible_text(name) if name else ""


def find_photos(document: Tag) -> list[tuple[str, PageImage]]:
    """Each photo's address as the page gives it, with its record, which has no path yet.

    A file that the page shows twice is listed once: its faces would vouch for themselves.
    """
    photos: dict[str, tuple[str, PageImage]] = {}
    reader = _Reader()
    for number, picture in enumerate(
        (document.find(id="mw-content-text") or document).select(_PICTURES), 1
    ):
        if _ancestors(picture, _FURNITURE):
            continue
        addresses = _addresses(picture) or [""]
        name = _file_name(picture, addresses)
        kind = re.match(r"data:image/(\w+)", addresses[0])
        if kind and not name and len(addresses[0]) >= _PLACEHOLDER_LENGTH:
            name = f"embedded-{number}.{kind[1]}"
        if not name or name in photos or not reader.is_photo(picture, name):
            continue
        infobox = _ancestors(picture, _INFOBOX)
        caption = (
            reader.infobox_caption(picture, infobox[0]) if infobox else reader.caption(picture)
        )
        image = PageImage(
            path=None,
            wiki_filename=name,
            caption=reader.text(caption) if caption else "",
            infobox=bool(infobox),
            links=reader.links(caption) if caption else (),
            name=name,
            credit=Credit(licence=PROBABLY_NON_FREE if _is_wikipedias_own(picture) else ""),
        )
        photos[name] = addresses[0], image
    return list(photos.values())


def _addresses(picture: Tag) -> list[str]:
    """Where the picture may be, with saved copies before remote ones, and placeholders last."""
    given = [str(picture[key]) for key in ("data-src", "data-mw-src", "src") if picture.get(key)]
    return sorted(
        given,
        key=lambda address: (
            address.startswith("data:") and len(address) < _PLACEHOLDER_LENGTH,
            bool(REMOTE.match(address)),
        ),
    )


def _is_wikipedias_own(picture: Tag) -> bool:
    """A browser saves `src` under a name of its own, and leaves the other addresses as they are."""
    return any("//upload.wikimedia.org/wikipedia/en/" in str(v) for v in picture.attrs.values())


def _attribute(element: Tag, *names: str) -> str:
    return next((str(element[name]) for name in names if element.get(name)), "")


def _ancestors(element: Tag, kind: re.Pattern[str]) -> list[Tag]:
    """Those whose tag or `.class` is of this kind, nearest first."""
    return [
        parent
        for parent in element.parents
        if kind.fullmatch(parent.name)
        or any(kind.fullmatch(f".{name}") for name in parent.get_attribute_list("class"))
    ]


def _file_name(picture: Tag, addresses: list[str]) -> str:
    """The file's name on Wikipedia, from the link to its own page, or else from its thumbnail."""
    link = picture.find_parent("a")
    for href in (_attribute(picture, "resource"), _attribute(link, "href") if link else ""):
        pattern = rf"(?:^|/|title=)[^/:=]+:([^/]+?{_MEDIA})(?:\.html)?(?:$|[?&#])"
        if found := re.search(pattern, unquote(href), re.I):
            return plain_text(found[1]).replace(" ", "_")
    # A browser may rename the file that it saves, so the remote address knows better.
    named = [address for address in addresses if not address.startswith("data:")]
    if not named:
        return ""
    address = next(filter(REMOTE.match, named), named[0])
    path = address.partition("?")[0]
    original = re.search(r"/thumb/\w/\w\w/([^/]+)/", path)
    # Kiwix quotes twice. No Wikipedia name holds a percent sign before two hexadecimal digits.
    name = unquote(unquote(original[1] if original else re.split(r"[/\\]", path)[-1]))
    name = re.sub(r"^(lossy-|lossless-)?(page\d+-)?(lang[a-z-]+-)?\d+px-", "", name)
    name = re.sub(rf"({_MEDIA})(\.(png|jpg|webp))+$", r"\1", name, flags=re.I)
    return plain_text(name).replace(" ", "_")


def _pixels(picture: Tag, side: str) -> int:
    """The size at which the page shows a picture; 0 if it does not say."""
    digits = re.fullmatch(r"(\d{1,6})(px)?", _attribute(picture, side, f"data-{side}"))
    return int(digits[1]) if digits else 0


def _once(fact: Callable[[Tag], _Fact]) -> Callable[[Tag], _Fact]:
    """Remember a fact about each element. Beautiful Soup would hash one by writing it out."""
    known: dict[int, _Fact] = {}

    def remembered(element: Tag) -> _Fact:
        if id(element) not in known:
            known[id(element)] = fact(element)
        return known[id(element)]

    return remembered


class _Reader:
    """Reads one page's pictures. Many can share a cell or a caption, which is read only once."""

    def __init__(self) -> None:
        self.text = _once(visible_text)
        self.links = _once(lambda caption: tuple(_links(caption)))
        self._header = _once(lambda frame: frame.select_one(".theader"))
        self._is_detail = _once(self._is_infobox_detail)
        self._next_captions = _once(self._captions_after_children)
        self._row_below = _once(_caption_row_below)

    def is_photo(self, picture: Tag, name: str) -> bool:
        """False for icons, sound, film, signatures, flags, and emblems without a caption."""
        width, height = (_pixels(picture, side) for side in ("width", "height"))
        if 0 < width < ICON_SIDE or 0 < height < ICON_SIDE:
            return False
        if not re.search(rf"{_STILL}$", name, re.I):
            return False
        if name.lower().endswith(".svg"):
            emblem = name.startswith("Flag_of_") or _SIGNATURE.search(name)
            return not emblem and self.caption(picture) is not None
        cell = picture.find_parent("td")
        if cell and _ancestors(picture, _INFOBOX) and self._is_detail(cell):
            return False
        # The shape tells a signature from a photo of someone who gives an autograph.
        return not (_SIGNATURE.search(name) and width >= 2 * height > 0)

    def caption(self, picture: Tag) -> Tag | None:
        frames = _ancestors(picture, _FRAME)
        if not frames:
            return None
        return self._caption_after(picture, frames[-1]) or self._header(frames[-1])

    def infobox_caption(self, picture: Tag, infobox: Tag) -> Tag | None:
        """Older infoboxes do not mark the caption: it is the rest of the cell, or the next row."""
        cell = picture.find_parent("td")
        if cell is None or not any(parent is infobox for parent in cell.parents):
            return self._caption_after(picture, infobox)
        if caption := self._caption_after(picture, cell):
            return caption
        return cell if self.text(cell) else self._row_below(cell)

    def _is_infobox_detail(self, cell: Tag) -> bool:
        """Whether it stands beside a label, as medals and arms do, or under "Signature"."""
        above = cell.parent and cell.parent.find_previous_sibling("tr")
        labels = [self.text(element) for element in (cell, above) if element]
        return bool(cell.find_previous_sibling("th")) or "Signature" in labels

    def _caption_after(self, picture: Tag, frame: Tag) -> Tag | None:
        """The nearest caption in the frame: the picture's own, or else one that several share."""
        for holder in chain([picture], picture.parents):
            if holder is frame or holder.parent is None:
                break
            if caption := self._next_captions(holder.parent)[id(holder)]:
                return caption
        return None

    def _captions_after_children(self, parent: Tag) -> dict[int, Tag | None]:
        following: dict[int, Tag | None] = {}
        nearest = None
        for child in reversed(parent.find_all(True, recursive=False)):
            following[id(child)] = nearest
            if child.css.match(_CAPTIONS):
                caption = child
            elif (inner := child.select_one(_CAPTIONS)) and not _shows_picture(child):
                caption = inner
            else:
                continue
            if self.text(caption):
                nearest = caption
        return following


def _shows_picture(element: Tag) -> bool:
    """Whether it holds a picture, other than an icon in a caption."""
    return any(not picture.css.closest(_CAPTIONS) for picture in element.css.iselect(_PICTURES))


def _caption_row_below(cell: Tag) -> Tag | None:
    below = cell.parent and cell.parent.find_next_sibling("tr")
    # Headings are bold, facts have two cells, and today's rows say by class what they are.
    if not below or below.select_one("th, b, img, td + td, .infobox-full-data"):
        return None
    return below


def _links(caption: Tag) -> Iterator[Link]:
    for link in visible_part(caption).select("a[href]:not(.external, [rel~='mw:ExtLink'])"):
        text, target = visible_text(link), _link_target(link)
        if text and target and not re.search(rf":.+{_MEDIA}$", target, re.I):
            yield Link(text, target)


def _link_target(link: Tag) -> str:
    href = _attribute(link, "href").partition("#")[0]
    if query := re.search(r"[?&]title=([^&]+)", href):
        title = query[1]
    else:
        title = re.sub(r"^.*?/wiki/|^(\.\.?/)+(A/)?|(\.html)?(\?.*)?$", "", href)
    return plain_text(unquote(title).replace("_", " "))
