"""Find an article's photos and captions in Wikipedia's HTML, of any age."""

import re
from collections.abc import Iterator
from itertools import chain
from urllib.parse import unquote

from bs4 import Tag

from facelib.biography.pages.page import Link, PageImage
from facelib.wikimedia.text import plain_text, visible_part, visible_text

ICON_SIDE = 50  # Pixels. A picture shown narrower or lower than this is an icon.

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
    for picture in (document.find(id="mw-content-text") or document).select(_PICTURES):
        if _ancestors(picture, _FURNITURE):
            continue
        address = _attribute(picture, "data-src", "data-mw-src", "src")
        name = _file_name(picture, address)
        if not name or name in photos or not _is_photo(picture, name):
            continue
        infobox = _ancestors(picture, _INFOBOX)
        caption = _infobox_caption(picture, infobox[0]) if infobox else _frame_caption(picture)
        image = PageImage(
            path=None,
            wiki_filename=name,
            caption=visible_text(caption) if caption else "",
            infobox=bool(infobox),
            links=tuple(_links(caption)) if caption else (),
            name=name,
        )
        photos[name] = address, image
    return list(photos.values())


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


def _file_name(picture: Tag, address: str) -> str:
    """The file's name on Wikipedia, from the link to its own page, or else from its thumbnail."""
    link = picture.find_parent("a")
    for href in (_attribute(picture, "resource"), _attribute(link, "href") if link else ""):
        pattern = rf"(?:^|/|title=)[^/:=]+:([^/]+?{_MEDIA})(?:\.html)?(?:$|[?&#])"
        if found := re.search(pattern, unquote(href), re.I):
            return plain_text(found[1]).replace(" ", "_")
    if address.startswith("data:"):
        return ""
    path = address.partition("?")[0]
    original = re.search(r"/thumb/\w/\w\w/([^/]+)/", path)
    # Kiwix quotes twice. No Wikipedia name holds a percent sign before two hexadecimal digits.
    name = unquote(unquote(original[1] if original else re.split(r"[/\\]", path)[-1]))
    name = re.sub(r"^(lossy-|lossless-)?(page\d+-)?(lang[a-z-]+-)?\d+px-", "", name)
    name = re.sub(rf"({_MEDIA})(\.(png|jpg|webp))+$", r"\1", name, flags=re.I)
    return plain_text(name).replace(" ", "_")


def _is_photo(picture: Tag, name: str) -> bool:
    """False for icons, sound, film, signatures, flags, and emblems outside a captioned frame."""
    width, height = (_pixels(picture, side) for side in ("width", "height"))
    if 0 < width < ICON_SIDE or 0 < height < ICON_SIDE:
        return False
    if not re.search(rf"{_STILL}$", name, re.I):
        return False
    if name.lower().endswith(".svg"):
        emblem = name.startswith("Flag_of_") or _SIGNATURE.search(name)
        return not emblem and _frame_caption(picture) is not None
    if _ancestors(picture, _INFOBOX) and _is_infobox_detail(picture):
        return False
    # The shape tells a signature from a photo of someone who gives an autograph.
    return not (_SIGNATURE.search(name) and width >= 2 * height > 0)


def _pixels(picture: Tag, side: str) -> int:
    """The size at which the page shows a picture; 0 if it does not say."""
    digits = re.fullmatch(r"(\d{1,6})(px)?", _attribute(picture, side, f"data-{side}"))
    return int(digits[1]) if digits else 0


def _is_infobox_detail(picture: Tag) -> bool:
    """Whether it stands beside a label, as medals and arms do, or under "Signature"."""
    cell = picture.find_parent("td")
    if cell is None or cell.parent is None:
        return False
    above = cell.parent.find_previous_sibling("tr")
    labels = [visible_text(element) for element in (cell, above) if element]
    return bool(cell.find_previous_sibling("th")) or "Signature" in labels


def _frame_caption(picture: Tag) -> Tag | None:
    frames = _ancestors(picture, _FRAME)
    if not frames:
        return None
    return _caption_after(picture, frames[-1]) or frames[-1].select_one(".theader")


def _caption_after(picture: Tag, frame: Tag) -> Tag | None:
    """The nearest caption in the frame: the picture's own, or else one that several share."""
    for holder in chain([picture], picture.parents):
        if holder is frame:
            break
        for sibling in holder.find_next_siblings(True):
            if sibling.css.match(_CAPTIONS):
                caption = sibling
            elif (inner := sibling.select_one(_CAPTIONS)) and not _shows_picture(sibling):
                caption = inner
            else:
                continue
            if visible_text(caption):
                return caption
    return None


def _shows_picture(element: Tag) -> bool:
    """Whether it holds a picture, other than an icon in a caption."""
    return any(not picture.css.closest(_CAPTIONS) for picture in element.select(_PICTURES))


def _infobox_caption(picture: Tag, infobox: Tag) -> Tag | None:
    """Older infoboxes do not mark the caption: it is the rest of the cell, or the next row."""
    cell = picture.find_parent("td")
    if cell is None or cell.parent is None or not any(p is infobox for p in cell.parents):
        return _caption_after(picture, infobox)
    if caption := _caption_after(picture, cell):
        return caption
    if visible_text(cell):
        return cell
    below = cell.parent.find_next_sibling("tr")
    # Headings are bold, facts have two cells, and today's rows say by class what they are.
    if below is None or below.select_one("th, b, img, td + td, .infobox-full-data"):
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
