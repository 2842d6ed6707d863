"""What a caption says about the people in its photo."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from facelib.biography.names import DIRECTION, Recogniser, Subject, by_rule, fold, name_parts, words
from facelib.biography.pages.page import Link
from facelib.biography.vocabulary import (
    GENERATIONS,
    KEEPSAKES,
    LIKENESSES,
    PARTICLES,
    RELATIONS,
    SHARED_WITH_A_SPOUSE,
    TITLES,
)

MOST_CHARACTERS = 2000  # Of a caption. The rest is not read.

_MOST_LINKS = 200
_CONTEXT = 80
_FOOTNOTE = re.compile(r"\[(\w{1,3}|(note|nb) \d+|citation needed)\]")
_GENERATION = re.compile(rf",? ({'|'.join(sorted(GENERATIONS))})\b")
_NUMERAL = re.compile(r"i[ivx]|iii|vi{1,3}")
_TOKEN = re.compile(r"'s\b|\w+|[^\w\s]")
_RELATION = "|".join(sorted(RELATIONS))
_NO_NAME = TITLES | PARTICLES | GENERATIONS
_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth")
_MAKER_OR_OBJECT = re.compile(
    rf"(\b(by|from|(named|modell?ed) (after|for)|(dedicated|tribute|letter) to)"
    rf"|\b({_RELATION}) (of|to)|\b(photo|photograph|credit):|\bphotographer) (\w+\. )?$"
)
_OWNER = re.compile(rf"('s\b|(?<=s)'(?= ))(?! (\S+ ){{0,2}}({'|'.join(sorted(LIKENESSES))})\b)")
_SOMEONES_RELATIVE = re.compile(
    rf"(\b(his|her)|'s|s') (\S+ ){{0,2}}({_RELATION})\b|\b({_RELATION}) of "
)
_WHOSE = rf"(\b(his|her)|'s|s') (\S+ ){{0,2}}({_RELATION})"
_RELATIVE_BEFORE = re.compile(rf"{_WHOSE},? (\w+\. )?$")
# "Morton, his wife and their son" is a list, so the words must close the phrase.
_RELATIVE_AFTER = re.compile(
    rf"(, | \()((\w+ )?\w*{_WHOSE}|(?<=\()({_RELATION}))(\)|\.?$|,? (in |at |\d|c\. ))"
)
# Words that say when or where may come between a name and its place, if they bring in nobody else.
_WHEN_OR_WHERE = (
    rf"(,? (in|at|on|during|aged|circa|c\.|\d+)((?!\b(with|and|{_RELATION}|\w+ing)\b)[^(),;])*"
    r"| \([^()]*\d\))"
)
_PLACE = re.compile(
    rf"({_WHEN_OR_WHERE}?\s*\([^()]*?|, | (is |seated |standing )?(on|at|in|to) (the )?)(far )?"
    r"(?<!center-)(?<!centre-)"
    rf"\b(?P<count>({'|'.join(_ORDINALS)}|\d\w\w) (from )?(the )?)?"
    r"(?P<side>left|right|cent(er|re)|middle)\b(?= ?([,;.)]|$|with|and|in|at))"
)
_IMPLIED = re.compile(
    r"^(?!painting|drawing|engraving|etching)\w{3,}ing |\b(with|alongside|beside) "
)


@dataclass(frozen=True)
class Mention:
    """One person's name in a caption."""

    text: str
    shares_name: bool
    """Appendix I's test: it holds the subject's first or last name. A relative's often does."""
    is_subject: bool
    sure: bool
    """False where the subject's surname may be a relative's, so that the faces must decide."""
    shown: bool
    """False for the maker in "by X" and the owner in "X's son" or "daughter of X"."""
    place: float | None
    """Counted from the left from 0, or from the right from -1; 0.5 is the middle."""
    left: tuple[str, ...]
    """The two tokens before it, nearest first; "" beyond the caption's edge."""
    right: tuple[str, ...]


@dataclass(frozen=True)
class Caption:
    mentions: tuple[Mention, ...]
    words: frozenset[str]
    """Its words outside the names, folded."""
    direction: int
    """1 if it says that it lists people from the left, -1 from the right, and otherwise 0."""
    relative: bool
    """It speaks of someone's relative or companion, named or not."""
    implied: bool
    """It leaves the subject unsaid, as "With Jane Doe" and "Meeting Jane Doe" do."""

    @property
    def shown(self) -> list[Mention]:
        return [mention for mention in self.mentions if mention.shown]

    @property
    def shows_subject(self) -> bool:
        return any(mention.is_subject and mention.sure for mention in self.shown)

    @property
    def shows_only_others(self) -> bool:
        if self.implied or any(mention.is_subject for mention in self.shown):
            return False
        return self.relative or bool(self.shown)


def read_caption(
    text: str,
    subject: Subject,
    links: Sequence[Link] = (),
    recognise: Recogniser = by_rule,
    *,
    alone: bool = False,
) -> Caption:
    """``alone`` says that no other photo of the page has a face."""
    text = _FOOTNOTE.sub("", text[:MOST_CHARACTERS])
    links = links[:_MOST_LINKS]
    spans = recognise(text, subject, links)
    mentions: list[Mention] = []
    for start, end in spans:
        mentions.append(_mention(text, start, end, subject, mentions))
    relative = bool(_SOMEONES_RELATIVE.search(fold(text)))
    if len(mentions) == 1 and not (mentions[0].sure or relative):
        # A portrait of "Mrs. Morton" is of a wife, unless the face is like the subject's.
        mentions = [replace(mentions[0], is_subject=False)]
    if alone and not relative and not any(mention.is_subject for mention in mentions):
        mentions = _given_the_doubt(mentions, subject, links)
    edges = [0, *(edge for span in spans for edge in span), len(text)]
    rest = " ".join(text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))
    direction = 0
    if order := DIRECTION.search(text):
        direction = 1 if order["left"] or order["from_left"] else -1
        # However many people follow, the first of such a list stands at its end of the photo.
        if spans and spans[0][0] >= order.end() and not words(text[order.end() : spans[0][0]]):
            first = mentions[0].place
            mentions[0] = replace(mentions[0], place=min(direction, 0) if first is None else first)
    families = {f"{name[-1]}s" for name in subject.names}  # "The Curies"
    implied = _IMPLIED.search(fold(text[: edges[1]])) or families.intersection(words(rest))
    return Caption(tuple(mentions), frozenset(words(rest)), direction, relative, bool(implied))


def _given_the_doubt(
    mentions: list[Mention], subject: Subject, links: Sequence[Link]
) -> list[Mention]:
    """A page's only photo nearly always shows its subject.

    So there, unknown words before the surname are taken for a rank and not for a relative's first
    name, unless a link leads to another article or several people bear the surname.
    """
    surnames = {name[-1] for name in subject.names}
    bearers = [m for m in mentions if m.shown and surnames.intersection(words(m.text)[-1:])]
    if len(bearers) != 1 or any(bearers[0].text in link.text for link in links):
        return mentions
    if (GENERATIONS | RELATIONS).intersection([*words(bearers[0].text), *bearers[0].right]):
        return mentions
    return [replace(m, is_subject=True, sure=False) if m is bearers[0] else m for m in mentions]


def first_and_last_name(title: str) -> set[str]:
    """Those of at least three letters, as Appendix I asks."""
    parts = name_parts(title)
    return {part for part in parts[:1] + parts[-1:] if len(part) >= 3}


def _mention(
    text: str, start: int, end: int, subject: Subject, earlier: Sequence[Mention]
) -> Mention:
    name = words(text[start:end])
    before, after = fold(text[max(0, start - _CONTEXT) : start]), fold(text[end : end + _CONTEXT])
    left = ["", "", *_TOKEN.findall(before)][:-3:-1]
    right = [*_TOKEN.findall(after), "", ""][:2]
    if generation := _GENERATION.match(after):
        name, after = [*name, generation[1]], after[generation.end() :]
    if GENERATIONS.intersection(name):
        after = after.removeprefix(".")
    place = _place(after)
    aside = _MAKER_OR_OBJECT.search(before) or _OWNER.match(after) or right[0] in KEEPSAKES
    # In "Pierre Curie with his wife, Marie", "his" does not mean the subject.
    kin = all(mention.is_subject for mention in earlier) and not _OWNER.match(after)
    kin = kin and bool(_RELATIVE_BEFORE.search(before) or _RELATIVE_AFTER.match(after))
    address = SHARED_WITH_A_SPOUSE.intersection(words(before)[-1:]) - subject.ranks
    return Mention(
        text[start:end],
        shares_name=bool(first_and_last_name(subject.title).intersection(name)),
        is_subject=not kin and _is_subject(name, subject),
        sure=not address,
        shown=place is not None or not aside,
        place=place,
        left=tuple(left),
        right=tuple(right),
    )


def _is_subject(name: list[str], subject: Subject) -> bool:
    """On Marie Curie's page "Curie" and "Marie Skłodowska Curie" are; "Pierre Curie" is not."""
    unknown = set(name) - subject.words - subject.generations
    if unknown & GENERATIONS or any(map(_NUMERAL.fullmatch, unknown.intersection(name[1:][-1:]))):
        return False
    # A rank comes first, and alone it names nobody.
    ranks = unknown & subject.ranks.intersection(name[:-1])
    name = [w for w in name if w in subject.words or w not in _NO_NAME | ranks]
    pieces = {piece for word in name for piece in (word, *word.split("-"))}
    if any(len(known) > 1 and {known[0], known[-1]} <= pieces for known in subject.names):
        return True
    if any(len(known) == 1 and known[0] in pieces for known in subject.names[:1]):
        return True
    # A first name may be cut short, or to its initial.
    return bool(pieces & subject.words) and all(
        word in subject.words or any(known[0].startswith(word) for known in subject.names)
        for word in name
    )


def _place(after: str) -> float | None:
    if not (found := _PLACE.match(after)):
        return None
    word = (found["count"] or "first").split()[0]
    count = _ORDINALS.index(word) if word in _ORDINALS else max(int(word[0]) - 1, 0)
    return {"left": count, "right": -1 - count}.get(found["side"], 0.5)
