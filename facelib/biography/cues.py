"""Cues: the paper's text and metadata features X. Appendix I's keep its names; ADDED are ours."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

import numpy as np

from facelib.biography.caption import Caption, first_and_last_name, read_caption
from facelib.biography.names import Subject, fold, words
from facelib.biography.pages.page import PageImage
from facelib.biography.vocabulary import NEGATIVE, POSITIVE

_CONJUNCTIONS = (
    ("posWordInFname", "negWordInFname"),
    ("posWordInFname", "nameInImageFile"),
    ("posWordInFname", "isTheLargestFace"),
    ("negWordInFname", "nameInImageFile"),
    ("negWordInFname", "isTheLargestFace"),
    ("nameInImageFile", "isTheLargestFace"),
)
_FACE_COUNTS = tuple(f"pr_imNumOfFaces={count}" for count in range(5))
_STATIC_TEXT = (
    "bias",
    "nameInImageFile",
    "posWordInFname",
    "negWordInFname",
    "psNameInCaption",
    "secondNameInCaption",
    "negWordInCaption",
    "pr_imSource",
    *("&".join(pair) for pair in _CONJUNCTIONS[:2] + _CONJUNCTIONS[3:4]),
)
_LAYOUT = (
    *_FACE_COUNTS,
    "isTheLargestFace",
    *("&".join(pair) for pair in _CONJUNCTIONS if "isTheLargestFace" in pair),
)
_LEARNT_TEXT = ("posWordInCaption", "leftWordOne", "leftWordTwo", "rightWordOne", "rightWordTwo")
CLOSEST_MATCH = tuple(f"theClosestMatch={level}" for level in range(5))
ADDED = (
    "captionShowsSubject",
    "captionShowsOnlyOthers",
    "fileShowsOnlyOthers",
    "placeAgrees",
    "placeDisagrees",
    "orderAgrees",
    "orderDisagrees",
    "logFaces",
    "logRelativeSize",
)
TEXT = _STATIC_TEXT + _LEARNT_TEXT
APPENDIX = TEXT + _LAYOUT + CLOSEST_MATCH
STATIC = _STATIC_TEXT + _LAYOUT + ADDED
"""The cues that depend on nothing learnt."""
ALL = STATIC + _LEARNT_TEXT + CLOSEST_MATCH

_BACKGROUND = 0.5  # Captions do not count faces under this share of the largest one's height.


@dataclass(frozen=True)
class Words:
    """Appendix I's lists that come from labelled examples."""

    positive: frozenset[str] = POSITIVE
    left: frozenset[str] = frozenset()
    right: frozenset[str] = frozenset()


def static_cues(
    subject: Subject, image: PageImage, caption: Caption, boxes: np.ndarray
) -> np.ndarray:
    """The columns STATIC for the faces of one image."""
    stem = PurePosixPath(image.wiki_filename).stem
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|[_-]", " ", stem)
    file_words = set(words(spaced))
    area = boxes[:, 2:].prod(axis=1)
    found: dict[str, bool | float | np.ndarray] = {
        "bias": True,
        "nameInImageFile": any(part in fold(stem) for part in first_and_last_name(subject.title)),
        "posWordInFname": bool(file_words & POSITIVE),
        "negWordInFname": bool(file_words & NEGATIVE),
        "psNameInCaption": any(mention.shares_name for mention in caption.mentions),
        "secondNameInCaption": not all(m.is_subject and m.sure for m in caption.mentions),
        "negWordInCaption": bool(caption.words & NEGATIVE),
        "pr_imSource": image.infobox,
        _FACE_COUNTS[min(len(boxes), 4)]: True,
        "isTheLargestFace": np.arange(len(boxes)) == area.argmax(),
        "captionShowsSubject": caption.shows_subject,
        "captionShowsOnlyOthers": caption.shows_only_others and not image.infobox,
        "fileShowsOnlyOthers": not caption.shown and _names_only_others(stem, subject),
        "logFaces": np.log(len(boxes)),
        "logRelativeSize": np.log(area / area.max()) / 2,
        **_positions(caption, boxes),
    }
    for first, second in _CONJUNCTIONS:
        found[f"{first}&{second}"] = found[first] * found[second]
    table = np.zeros((len(boxes), len(STATIC)))
    for name, value in found.items():
        table[:, STATIC.index(name)] = value
    return table


def word_cues(captions: Sequence[Caption], lists: Words) -> np.ndarray:
    """posWordInCaption and the left and right words, for each caption."""
    table = np.zeros((len(captions), len(_LEARNT_TEXT)))
    for row, caption in zip(table, captions, strict=True):
        row[0] = not caption.words.isdisjoint(lists.positive)
        for mention in caption.mentions:
            if mention.shares_name:
                row[1:3] += [token in lists.left for token in mention.left]
                row[3:5] += [token in lists.right for token in mention.right]
    return table > 0


def closest_match(levels: np.ndarray, image: np.ndarray) -> np.ndarray:
    """theClosestMatch, one-hot, from (n, n) similarity levels 0 to 4; all 0 without a pair."""
    closest = np.where(image[:, None] != image, levels, -1).max(axis=1, initial=-1)
    return closest[:, None] == np.arange(len(CLOSEST_MATCH))


def _names_only_others(stem: str, subject: Subject) -> bool:
    """Read a file name as a caption. It may spell the subject's name in lower case."""
    text = " ".join(
        word.title() if fold(word) in subject.words else word for word in re.split("[_ ]", stem)
    )
    return read_caption(text, subject).shows_only_others


def _positions(caption: Caption, boxes: np.ndarray) -> dict[str, np.ndarray]:
    """Whether a face stands where the caption puts the subject, in words or by order of names."""
    front = np.flatnonzero(boxes[:, 3] >= _BACKGROUND * boxes[:, 3].max())
    front = front[np.argsort(boxes[front, 0])]
    if len(front) < 2:
        return {}
    faces, people = np.arange(len(boxes)), caption.shown
    taken = np.zeros(len(boxes), bool)
    for person in people:
        if person.place is not None and -len(front) <= person.place < len(front):
            middle = front[(len(front) - 1) // 2 : len(front) // 2 + 1]
            there = np.isin(faces, middle if person.place == 0.5 else front[int(person.place)])
            if person.is_subject:
                return {"placeAgrees": there, "placeDisagrees": ~there}
            taken |= there & (there.sum() == 1)
    if (taken.any() and not caption.direction) or not caption.shows_subject:
        return {"placeDisagrees": taken}
    if len(people) != len(front):
        return {"placeDisagrees": taken}
    order = front[:: caption.direction or 1]
    there = faces == order[[person.is_subject for person in people].index(True)]
    kind = "place" if caption.direction else "order"
    return {f"{kind}Agrees": there, f"{kind}Disagrees": ~there}
