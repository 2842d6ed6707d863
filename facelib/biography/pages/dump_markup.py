"""What keeps a dump cheap to read: most articles are never parsed, and the rest only in part."""

import re

from lxml import etree, html

_BIRTH_CATEGORY = re.compile(rb"births|Living|Year.{1,6}of.{1,6}birth")
# Each starts with a fixed word, which is found many times faster than one of several.
_BIRTH_ROWS = [
    re.compile(rb"%s(\s|&\w+;|&#\d+;|\xc2\xa0|</\w+>)*</t[hd]>" % word)
    for word in (b"Born", b"birth")
]
_NAVIGATION = etree.XPath("//*[self::div or self::table][starts-with(@class, 'navbox')]")
_TEXT = etree.XPath(
    """//*[self::p or self::ul or self::ol or self::dl or self::table or self::blockquote
        or self::h2 or self::h3 or self::h4 or self::style or self::script]
    [not(ancestor::*[self::table or self::figure or self::li or @id='catlinks'
        or contains(@class, 'thumb') or contains(@class, 'infobox')])]
    [not(contains(@class, 'infobox') or contains(@class, 'dmbox') or starts-with(@id, 'disambig'))]
    [not(.//img or .//span[@data-src or @data-mw-src])]"""
)
_LEAD = etree.XPath("(//p[.//b][not(ancestor::table or ancestor::figure)])[1]")


def may_be_biography(article: bytes) -> bool:
    """False only where `read_person` could find no category and no infobox row for a birth."""
    categories = article.rfind(b'id="catlinks"')
    if categories >= 0 and article.find(b"<li", categories) >= 0:
        return _BIRTH_CATEGORY.search(article, categories) is not None
    infobox = article.find(b"infobox")
    return infobox >= 0 and any(row.search(article, infobox) for row in _BIRTH_ROWS)


def without_running_text(article: str) -> str:
    """The article's pictures, captions, infobox, lead and categories, as HTML.

    lxml drops the rest in a fraction of the time that Beautiful Soup would take to parse it.
    """
    document = html.document_fromstring(article.encode(), html.HTMLParser(encoding="utf-8"))
    lead = _LEAD(document)
    for box in _NAVIGATION(document):
        box.drop_tree()
    for block in _TEXT(document):
        if block not in lead:
            block.drop_tree()
    return html.tostring(document, encoding="unicode")
