"""Wikimedia's HTML and titles as the text that a reader sees."""

import copy
import re
import unicodedata

from bs4 import BeautifulSoup, Tag

_BREAK_HINTS = dict.fromkeys(map(ord, "\u00ad\u200b\u2060\ufeff"))
_UNSEEN = (
    "style, script, sup.reference, .mw-ref, .mw-editsection, .magnify, .noprint, "
    '[style*="display:none"], [style*="display: none"]'
)


def plain_text(text: str) -> str:
    """Text on one line, without the invisible marks that allow a line break inside a word."""
    # JSON can spell half of a surrogate pair, which no file could hold.
    text = text.encode(errors="replace").decode().translate(_BREAK_HINTS)
    return " ".join(re.sub(r"[\x00-\x1f\x7f]", " ", unicodedata.normalize("NFC", text)).split())


def parse_html(html: str) -> BeautifulSoup:
    """Parse a document or a fragment."""
    # The comment keeps Beautiful Soup from warning that a fragment looks like a URL or XML.
    return BeautifulSoup("<!---->" + html.encode(errors="replace").decode(), "lxml")


def visible_part(element: Tag) -> Tag:
    """A copy without footnote marks, styles and hidden parts, and with spaces between lines."""
    element = copy.copy(element)
    for unseen in element.select(_UNSEEN):
        unseen.clear()
    for line in element.find_all(["br", "div", "p", "li", "dd", "td", "th"]):
        line.insert(0, " ")
        line.append(" ")
    return element


def visible_text(element: Tag) -> str:
    """An element's words on one line."""
    return plain_text(visible_part(element).get_text())
