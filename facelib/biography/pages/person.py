"""Whether an article is the biography of one real person, and what else that person is called."""

import datetime
import re
from dataclasses import dataclass, replace
from itertools import takewhile

from bs4 import Tag

from facelib.wikimedia.text import plain_text, visible_part, visible_text

_OLDEST = 110  # Years. Wikipedia presumes about this much of someone whose death is not recorded.

# Titles are in sentence case, so a second word in lower case describes, as in "Early life of".
_ABOUT_A_TOPIC = re.compile(
    r"(\w+( [a-z]+)+|Lists?|Murders?|Deaths?|Killing|Assassination|Shooting|Execution|Lynching"
    r"|Suicide|Kidnapping|Disappearance|Trial|Presidency|Premiership|Family) of "
    r"|.* \((disambiguation|surname|given name|name|band|group|duo|character|album|song|film)\)$"
    r"|.* \([^()]* (band|group|duo|character|album|song|film)\)$"
)
# What a first sentence goes on to say of something that is not one real person.
_A_THING = re.compile(
    r"(are|were)\b|(is|was) (an?|the) ((?!(of|in|with|for|from|who|whose|and)\b)\S+ ){0,5}"
    r"(fictional\b|(band|duo|group|album|song|film)(\.| (by|from|that|which|\w+ed|written)\b))"
)
_DISAMBIGUATION = '#disambigbox, #disambig, .dmbox, [property="mw:PageProp/disambiguation"]'
_BIRTH = re.compile(r"(\d+s?( BC)?|\d+\w\w-century( BC)?) births|Living people|Year of birth .*")
_DEATH = re.compile(r"(\d+s?( BC)?|\d+\w\w-century( BC)?) deaths|Year of death .*")
_NOBODY = re.compile(r"Fictional .*|.*\b(duos|trios|[Dd]isambiguation pages)|Married couples")
_BORN_ROWS = ("Born", "Date of birth")
_DIED_ROWS = ("Died", "Date of death")
_NOBODY_ROWS = ("Species", "Breed", "Created by", "First appearance", "Members", "Past members")
_NAME_ROWS = re.compile(r"(Birth|Full|Other|Native|Ring|Stage|Pen) names?|Nickname.*|Also known as")
_CALLED = re.compile(
    r"\b(?:n[ée]e|nicknamed|known (?:\w+ )?(?:as|by \w+ nickname)|born(?! \w+ \d)) "
    r"[\"“]?([\w' -]+)"
)


@dataclass(frozen=True)
class Person:
    """What an article says of its subject."""

    is_biography: bool | None = None
    """None if it does not say. A dump leaves such articles out, and a user's own page is kept."""
    why_not: str = ""
    living: bool = False
    other_names: tuple[str, ...] = ()
    description: str = ""
    """Words that may stand before the surname: the ranks, honours and trades that it gives."""


def read_person(document: Tag | None, title: str) -> Person:
    """The one rule for biographies. Without a ``document``, only the title can speak against it.

    Categories decide if there are any: a biography has one for a birth. Otherwise its infobox
    has exactly one row for a birth.
    """
    name = re.split(r" \(|,| of ", title)[0]
    if _ABOUT_A_TOPIC.match(title) or re.search(r" (and|&) ", name):
        return Person(False, "its title is not one person's name")
    if document is None:
        return Person()
    lead, rows, categories = _lead(document), _infobox_rows(document), _categories(document)
    opening = re.sub(r"\([^()]*\)", "", visible_text(lead)[:1000]) if lead else ""
    if document.select_one(_DISAMBIGUATION) or re.search(r"\brefers? to:?$", opening):
        return Person(False, "it is a disambiguation page")
    births = [visible_text(cell) for label, cell in rows if label in _BORN_ROWS]
    verb = re.search(r"\b(is|was|are|were)\b", opening)
    if (
        len(births) > 1
        or (verb and _A_THING.match(opening, verb.start()))
        or any(label in _NOBODY_ROWS for label, _ in rows)
        or any(map(_NOBODY.fullmatch, categories))
    ):
        return Person(False, "it is not about one real person")
    person = Person(True, "", False, _other_names(lead, rows), _description(document, lead, rows))
    if any(map(_BIRTH.fullmatch, categories)):
        return replace(person, living="Living people" in categories)
    if births and not categories:
        year = re.search(r"\b\d{4}\b", births[0])
        recent = year is not None and datetime.date.today().year - int(year[0]) <= _OLDEST
        died = any(label in _DIED_ROWS for label, _ in rows)
        return replace(person, living=recent and not died)
    in_english = document.select_one('html[lang="en"], body[lang="en"]') is not None
    if in_english and categories and not (births or any(map(_DEATH.fullmatch, categories))):
        return Person(False, "none of its categories is for a birth or a death")
    return replace(person, is_biography=None, why_not="it records no birth")


def _lead(document: Tag) -> Tag | None:
    """The first paragraph outside the boxes that has a name in bold."""
    for bold in document.find_all("b"):
        if (paragraph := bold.find_parent("p")) and not paragraph.find_parent(["table", "figure"]):
            return paragraph
    return None


def _infobox_rows(document: Tag) -> list[tuple[str, Tag]]:
    """The label and the value of each row of the first infobox."""
    infobox = document.find("table", class_="infobox")
    rows = [row.find_all(["th", "td"], recursive=False) for row in infobox("tr")] if infobox else []
    return [(plain_text(row[0].get_text()), row[1]) for row in rows if len(row) == 2]


def _categories(document: Tag) -> list[str]:
    box = document.find(id="catlinks")
    listed = [item.get_text() for item in box("li")] if box else []
    linked = [str(link.get("href")) for link in document("link", rel="mw:PageProp/Category")]
    names = listed + [href.partition(":")[2].partition("#")[0] for href in linked]
    return [plain_text(name.replace("_", " ")) for name in names]


def _other_names(lead: Tag | None, rows: list[tuple[str, Tag]]) -> tuple[str, ...]:
    """Those that the lead gives, the infobox's rows of names, and any above a date of birth."""
    names = [visible_text(bold) for bold in lead("b")] if lead else []
    for called in _CALLED.finditer(visible_text(lead) if lead else ""):
        names.append(" ".join(takewhile(str.istitle, called[1].split())))
    for label, cell in rows:
        if _NAME_ROWS.fullmatch(label):
            names += [name for line in _lines(cell) for name in re.split(r";|,(?! [JS]r)", line)]
        elif label == "Born" and len(lines := _lines(cell)) > 1:
            names += lines[:1] if re.search(r"\d", lines[1]) else []
    names = [re.sub(r"\s*\(.*", "", name).strip() for name in names]
    return tuple(dict.fromkeys(name for name in names if name and not re.search(r"\d{3}", name)))


def _description(document: Tag, lead: Tag | None, rows: list[tuple[str, Tag]]) -> str:
    """The lead's words before the name and in lower case, and the infobox's titles."""
    text = visible_text(lead) if lead else ""
    bold = lead.find("b") if lead else None
    before = text[: max(text.find(visible_text(bold)), 0)] if bold else ""
    titles = [cell for label, cell in rows if label in ("Rank", "Title", "Occupation")]
    titles += document.find_all(class_="honorific-prefix", limit=1)
    common = [word for word in re.findall(r"\w+", text) if word.islower()]
    return " ".join([before, *map(visible_text, titles), *common])


def _lines(cell: Tag) -> list[str]:
    cell = visible_part(cell)
    for element in cell(["br", "div", "li"]):
        element.insert(0, "\0")
        element.append("\0")
    return [line for line in map(plain_text, cell.get_text().split("\0")) if line]
