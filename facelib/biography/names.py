"""Person names in a caption, by a light rule or by `dslim/bert-base-NER`."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any, Self

from facelib import settings
from facelib.biography.pages.page import Link
from facelib.biography.vocabulary import (
    GENERATIONS,
    OPENERS,
    PARTICLES,
    RELATIONS,
    THINGS,
    TITLES,
)
from facelib.errors import Unavailable, require

Span = tuple[int, int]
Recogniser = Callable[[str, "Subject", Sequence[Link]], list[Span]]
"""Takes a caption, the page's subject and the caption's links; returns where the names stand."""

BERT = "dslim/bert-base-NER"
_WORD = r"[^\W\d_]+(?:[-'’](?!s\b)[^\W\d_]+)*"
_LONGEST_NAME = 4
_BEFORE_A_THING = re.compile(r"(\b(the|an?|in|at|on|near|against|for|into|vs\.?)|\d)\s+$", re.I)
_BEFORE_A_PARTNER = re.compile(r"\s*\((left|right|cent)|\s+(and|&)\s+(?P<next>\w)")
_IN_A_LIST = re.compile(r"([:,;)]| and) $")
_PEERAGE = re.compile(r", (?:\d+\w\w )?([A-Z]\w+) ([A-Z][^,(]*)")
# Where a letter cannot be typed, people write these.
_SPELT_OUT = str.maketrans({"ä": "ae", "ö": "oe", "ø": "oe", "ü": "ue", "å": "aa", "đ": "dj"})
_PLAIN_LETTER = re.compile(r"LATIN SMALL (?:LETTER|LIGATURE) (?:DOTLESS )?(\w\w?)(?: WITH .*)?")
DIRECTION = re.compile(
    r"\b(?:(?P<left>(?:left|l)\W*(?:to)?\W+(?:right|r)\b)|(?:right|r)(?:\W+to\W+|-|–)(?:left|l)\b)"
    r"|(?:^|\W |\()from (?:the )?(?:(?P<from_left>left)|right)\b",
    re.I,
)
"""A caption's words for "these people stand in this order"."""


@lru_cache(maxsize=2**16)
def fold(text: str) -> str:
    """Lower case without accents, so that a file name can match a title."""
    letters = unicodedata.normalize("NFKD", text.casefold().replace("’", "'"))
    return "".join(_plain(letter) for letter in letters if not unicodedata.combining(letter))


def _plain(letter: str) -> str:
    """Unicode does not take ø, ł or æ apart, but its name for each holds the plain letters."""
    if letter.isascii():
        return letter
    found = _PLAIN_LETTER.fullmatch(unicodedata.name(letter, ""))
    return found[1].lower() if found else {"ð": "d", "þ": "th"}.get(letter, letter)


def words(text: str) -> list[str]:
    return re.findall(_WORD, fold(text))


@lru_cache(maxsize=64)
def name_parts(title: str) -> tuple[str, ...]:
    """The words of the subject's name: "Charles, Prince of Wales (born 1948)" gives "charles"."""
    name = words(re.split(r"\(|,| of | the ", title)[0])
    return tuple(word for word in name if word not in PARTICLES | GENERATIONS) or tuple(name)


@dataclass(frozen=True)
class Subject:
    """What a page calls its subject, in folded words."""

    title: str
    names: tuple[tuple[str, ...], ...]
    """The `name_parts` of the title, and of each other name."""
    words: frozenset[str]
    """All words of those names, in each way of spelling them."""
    generations: frozenset[str]
    ranks: frozenset[str]
    """Words that the page itself may put before the surname."""

    @classmethod
    def called(cls, title: str, other_names: Sequence[str] = (), description: str = "") -> Self:
        given = [title, *other_names]
        # "Alan Morton, 1st Baron Tilbury" is also Baron Tilbury, or Lord Tilbury.
        peerages = [found for name in given if (found := _PEERAGE.search(name))]
        given += [peerage[2] for peerage in peerages]
        spelt = [name.lower().translate(table) for name in given for table in ({}, _SPELT_OUT)]
        names = tuple(filter(None, dict.fromkeys(map(name_parts, spelt))))
        ranks = words(" ".join([description, *(peerage[1] for peerage in peerages)]))
        return cls(
            title,
            names,
            frozenset(word for name in names for word in name),
            GENERATIONS.intersection(words(" ".join(given))),
            frozenset(ranks),
        )


def by_rule(caption: str, known: Subject, links: Sequence[Link] = ()) -> list[Span]:
    """Runs of capitalised words that their neighbours, their link or the title mark as a person."""
    subject = set(known.words)
    spans: list[Span] = []
    place_ends = -1
    direction = DIRECTION.search(caption)
    for run, titled in _capitalised_runs(caption, subject):
        start, end = run[0].start(), run[-1].end()
        name = {fold(word[0]) for word in run}
        before = caption[max(0, start - 40) : start]
        targets = [link.target for link in links if caption[start:end] in link.text]
        acronym = any(word[0].isupper() and len(word[0].strip("IVX")) > 1 for word in run)
        placed = bool(_BEFORE_A_THING.search(before)) or caption[place_ends:start] == ", "
        if name <= subject | GENERATIONS and name - GENERATIONS:
            person = True
        elif (name - subject) & THINGS or acronym or len(name - PARTICLES) > _LONGEST_NAME:
            person = False
        elif titled or RELATIONS.intersection(words(before)[-1:]):
            person = True
        elif targets:
            person = not placed and _is_personal(targets[0])
        else:
            partner = _BEFORE_A_PARTNER.match(caption, end)
            paired = partner is not None and (partner["next"] or "A").isupper()
            listed = direction and direction.end() <= start and _IN_A_LIST.search(before)
            person = not placed and (len(run) > 1 or paired or bool(listed))
        if person:
            spans.append((start, end))
        elif placed:
            place_ends = end
    return spans


def _capitalised_runs(
    caption: str, subject: set[str]
) -> Iterator[tuple[list[re.Match[str]], bool]]:
    """Each run without what leads up to the name, and whether that was a title."""
    runs: list[list[re.Match[str]]] = []
    for word in re.finditer(_WORD, caption):
        last = runs[-1][-1] if runs else None
        gap = caption[last.end() : word.start()] if last else ""
        abbreviated = last is not None and (len(last[0]) == 1 or fold(last[0]) in TITLES)
        joined = gap == " " or (abbreviated and gap in (".", ". "))
        if joined and (word[0][0].isupper() or word[0] in PARTICLES):
            runs[-1].append(word)
        elif word[0][0].isupper() or fold(word[0]) in TITLES:
            runs.append([word])
    for run in runs:
        folded = [fold(word[0]) for word in run]
        titles = [i for i, word in enumerate(folded[:-1]) if word in TITLES - subject]
        first = titles[-1] + 1 if titles else 0
        while first < len(run) and folded[first] in (OPENERS | TITLES | RELATIONS) - subject:
            first += 1
        while run and run[-1][0] in PARTICLES:
            run.pop()
        if run[first:]:
            yield run[first:], bool(titles)


def _is_personal(article: str) -> bool:
    """Whether an article's title reads like a person's name."""
    name = article.split(" (")[0].replace("_", " ").split()
    capitalised = all(word[0].isupper() or word in PARTICLES for word in name)
    return len(name) > 1 and capitalised and "," not in article and not THINGS & {*words(article)}


def by_bert(caption: str, known: Subject, links: Sequence[Link] = ()) -> list[Span]:
    """What the model tags as a person. It reads the caption alone."""
    entities = _bert()(caption) if caption else []
    return [(found["start"], found["end"]) for found in entities if found["entity_group"] == "PER"]


@cache
def _bert() -> Any:
    require("torch", "ner")
    transformers = require("transformers", "ner")
    transformers.logging.set_verbosity_error()  # Loading lists weights that tagging never uses.
    options = {"local_files_only": settings.offline()}
    try:
        model = transformers.AutoModelForTokenClassification.from_pretrained(BERT, **options)
        tokenizer = transformers.AutoTokenizer.from_pretrained(BERT, **options)
    except OSError as error:
        raise Unavailable(f'cannot get {BERT} from Hugging Face; use `names="rule"`') from error
    return transformers.pipeline(
        "token-classification", model, tokenizer=tokenizer, aggregation_strategy="first", stride=32
    )


RECOGNISERS: dict[str, Recogniser] = {"rule": by_rule, "bert": by_bert}
