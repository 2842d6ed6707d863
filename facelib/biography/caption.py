"""What a caption says about the people in its photo."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from facelib.biography.names import Recogniser, by_rule, fold, name_parts, words
from facelib.biography.pages.page import Link
from facelib.biography.vocabulary import (
    GENERATIONS,
    KEEPSAKES,
    LIKENESSES,
    PARTICLES,
    RELATIONS,
    TITLES,
)

_CONTEXT = 80
_TOKEN = re.compile(r"'s\b|\w+|[^\w\s]")
_RELATION = "|".join(sorted(RELATIONS))
_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth")
_MAKER_OR_OBJECT = re.compile(
    rf"(\b(by|from|(named|modell?ed) (after|for)|(dedicated|tribute|letter) to)"
    rf"|\b({_RELATION}) (of|to)|\b(photo|photograph|credit):|\bphotographer) (\w+\. )?$"
)
_OWNER = re.compile(rf"('s\b|(?<=s)'(?= ))(?! (\S+ ){{0,2}}({'|'.join(sorted(LIKENESSES))})\b)")
_SOMEONES_RELATIVE = re.compile(
    rf"(\b(his|her)|'s|s') (\S+ ){{0,2}}({_RELATION})\b|\b({_RELATION}) of "
)
_PLACE = re.compile(
    rf"(\s*\([^()]*?|, | (is |seated |standing )?(on|at|in|to) (the )?)(far )?"
    rf"\b(?P<count>({'|'.join(_ORDINALS)}|\d\w\w) (from )?(the )?)?"
    r"(?P<side>left|right|cent(er|re)|middle)\b(?= ?([,;.)]|$|with|and|in|at))"
)
_IMPLIED = re.compile(
    r"^(?!painting|drawing|engraving|etching)\w{3,}ing |\b(with|alongside|beside) "
)
_LEFT_TO_RIGHT = re.compile(r"\b(left|l)\W*(to)?\W+(right|r)\b|(^|\W )from (the )?left\b")


@dataclass(frozen=True)
class Mention:
    """One person's name in a caption."""

    text: str
    shares_name: bool
    """Appendix I's test: it holds the subject's first or last name. A relative's often does."""
    is_subject: bool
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
    left_to_right: bool
    """It says that it lists people in their order."""
    relative: bool
    """It speaks of someone's relative or companion, named or not."""
    implied: bool
    """It leaves the subject unsaid, as "With Jane Doe" and "Meeting Jane Doe" do."""

    @property
    def shown(self) -> list[Mention]:
        return [mention for mention in self.mentions if mention.shown]

    @property
    def shows_subject(self) -> bool:
        return any(mention.is_subject for mention in self.shown)

    @property
    def shows_only_others(self) -> bool:
        return not (self.shows_subject or self.implied) and (self.relative or bool(self.shown))


def read_caption(
    text: str, title: str, links: Sequence[Link] = (), recognise: Recogniser = by_rule
) -> Caption:
    spans = recognise(text, title, links)
    mentions = tuple(_mention(text, start, end, title) for start, end in spans)
    edges = [0, *(edge for span in spans for edge in span), len(text)]
    rest = " ".join(text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))
    return Caption(
        mentions,
        frozenset(words(rest)),
        left_to_right=bool(_LEFT_TO_RIGHT.search(fold(text))),
        relative=bool(_SOMEONES_RELATIVE.search(fold(text))),
        implied=bool(_IMPLIED.search(fold(text[: edges[1]]))),
    )


def first_and_last_name(title: str) -> set[str]:
    """Those of at least three letters, as Appendix I asks."""
    parts = name_parts(title)
    return {part for part in parts[:1] + parts[-1:] if len(part) >= 3}


def _mention(text: str, start: int, end: int, title: str) -> Mention:
    name = words(text[start:end])
    before, after = fold(text[max(0, start - _CONTEXT) : start]), fold(text[end : end + _CONTEXT])
    left = ["", "", *_TOKEN.findall(before)][:-3:-1]
    right = [*_TOKEN.findall(after), "", ""][:2]
    place = _place(after)
    aside = _MAKER_OR_OBJECT.search(before) or _OWNER.match(after) or right[0] in KEEPSAKES
    return Mention(
        text[start:end],
        shares_name=bool(first_and_last_name(title).intersection(name)),
        is_subject=_is_subject(name, title),
        shown=place is not None or not aside,
        place=place,
        left=tuple(left),
        right=tuple(right),
    )


def _is_subject(name: list[str], title: str) -> bool:
    """On Marie Curie's page "Curie" and "Marie Skłodowska Curie" are; "Pierre Curie" is not."""
    parts = name_parts(title)
    if not parts or GENERATIONS.intersection(name).difference(words(title)):
        return False
    name = [word for word in name if word in parts or word not in TITLES | PARTICLES | GENERATIONS]
    pieces = {piece for word in name for piece in (word, *word.split("-"))}
    if {parts[0], parts[-1]} <= pieces:
        return True
    # A first name may be cut short, or to its initial.
    return bool(pieces.intersection(parts)) and all(
        word in parts or parts[0].startswith(word) for word in name
    )


def _place(after: str) -> float | None:
    if not (found := _PLACE.match(after)):
        return None
    word = (found["count"] or "first").split()[0]
    count = _ORDINALS.index(word) if word in _ORDINALS else max(int(word[0]) - 1, 0)
    return {"left": count, "right": -1 - count}.get(found["side"], 0.5)
