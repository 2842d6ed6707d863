"""Simulated biographies: real faces in the paper's proportions, with made-up text and layout.

The rates below are guesses. Results that rest on text describe this generator, not Wikipedia.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from random import Random

import numpy as np
import pandas as pd

from experiments.subject.published import GROUPS
from facelib.biography.labels import LabelledPage
from facelib.biography.page_faces import with_faces
from facelib.biography.pages.page import Page, PageImage
from facelib.faces.record import Faces

_NO_SUBJECT = 0.05  # Of pages with several faces.
_SHARES_A_PHOTO = 0.7  # Of other people's faces.
_COMPANION = 0.2  # Of other people's faces: one person who recurs, and half the time a relative.
_INFOBOX = 0.6
_SUBJECT_NAMED, _ABSENT_SUBJECT_NAMED, _OTHER_NAMED = 0.7, 0.35, 0.5
_NAMES_IN_ORDER, _SIDE_GIVEN, _NO_CAPTION, _FILE_NAMED = 0.4, 0.15, 0.1, 0.6
_SUBJECT_LARGER, _SIZE_SPREAD = 1.1, 0.25

_GIVEN = ("Anna", "Boris", "Clara", "David", "Elena", "Farid", "Grace", "Hiro", "Ines", "Jonas")
_FAMILY = (
    "Alder",
    "Brandt",
    "Castro",
    "Duval",
    "Engel",
    "Fofana",
    "Gill",
    "Haddad",
    "Ito",
    "Joshi",
)
_PORTRAITS = ("speaking in Oslo", "in 2009", "at a premiere", "performing in 2004", "poses in Lima")
_OCCASIONS = ("in 2009", "at a premiere", "at a meeting in Oslo", "after the final", "in Lima")
_RELATIVES = ("wife", "husband", "brother", "daughter")


@dataclass(frozen=True, eq=False)
class SimulatedPage:
    labelled: LabelledPage
    rows: np.ndarray
    """Each face's index among the real faces."""
    person: int
    """Tells its subject from other pages' subjects. People recur across pages."""

    def seen_through(self, X: np.ndarray) -> LabelledPage:
        """The page, with its faces compared by these features."""
        cosines = np.clip(X[self.rows] @ X[self.rows].T, -1, 1)
        return replace(self.labelled, faces=replace(self.labelled.faces, cosines=cosines))


@dataclass(frozen=True)
class _Person:
    name: str
    row: int
    is_subject: bool = False
    relation: str = ""


def simulate_pages(names: np.ndarray, scale: float = 1.0, seed: int = 0) -> list[SimulatedPage]:
    """``scale`` times the paper's labelled sample, from faces that belong to ``names``."""
    rng, people = Random(seed), _people(names)
    pages = []
    for group, (fewest, _, share, labelled) in GROUPS.iterrows():
        for _ in range(round(scale * labelled)):
            extra = {"5-7": rng.randrange(3), "8+": int(rng.expovariate(0.3))}.get(str(group), 0)
            pages.append(_page(rng, people, int(fewest) + extra, share))
    return pages


def simulate_long_page(names: np.ndarray, faces: int, seed: int = 0) -> SimulatedPage:
    """A page of any length. The subject appears as often as the photos of one person allow."""
    return _page(Random(seed), _people(names), faces, GROUPS["subject share"].iloc[-1])


def _people(names: np.ndarray) -> list[list[int]]:
    return [rows.tolist() for rows in pd.Series(names).groupby(names).indices.values()]


def _page(rng: Random, people: list[list[int]], n: int, share: float) -> SimulatedPage:
    count = int(rng.random() < (share if n == 1 else 1 - _NO_SUBJECT))
    if count and n > 1:
        rate = (share * n / (1 - _NO_SUBJECT) - 1) / (n - 1)
        count += sum(rng.random() < rate for _ in range(n - 1))
    count = min(count, max(map(len, people)))
    subject = rng.choice([rows for rows in people if len(rows) >= count])
    companion = rng.choice([rows for rows in people if len(rows) > 3 and rows is not subject])
    title = _name(rng)
    relation = rng.choice(_RELATIVES) if rng.random() < 0.5 else ""
    companion_name = _name(rng, unlike=title, family=title.split()[1] if relation else "")

    photos = [[_Person(title, row, is_subject=True)] for row in rng.sample(subject, count)]
    unused = rng.sample(companion, len(companion))
    strangers = [rows for rows in people if rows is not subject and rows is not companion]
    for rows in rng.sample(strangers, n - count, counts=[1 + n // len(strangers)] * len(strangers)):
        person = _Person(_name(rng, unlike=title), rng.choice(rows))
        if unused and rng.random() < _COMPANION:
            person = _Person(companion_name, unused.pop(), relation=relation)
        room = [photo for photo in photos if all(p.row not in companion for p in photo)]
        room = room if person.row in companion else photos
        if room and rng.random() < _SHARES_A_PHOTO:
            rng.choice(room).append(person)
        else:
            photos.append([person])
    infobox = bool(count) and rng.random() < _INFOBOX
    photos[infobox:] = rng.sample(photos[infobox:], len(photos) - infobox)

    images, found = [], []
    for photo in photos:
        rng.shuffle(photo)
        caption, filename = _caption(rng, title, photo), _filename(rng, photo)
        images.append(PageImage(None, filename, caption, infobox and photo is photos[0]))
        found.append(_layout(rng, photo))
    everyone = [person for photo in photos for person in photo]
    labels = np.array([person.is_subject for person in everyone], int)
    faces = with_faces(Page(title, tuple(images)), found)
    shown = np.array([person.row for person in everyone])
    return SimulatedPage(LabelledPage(faces, labels), shown, subject[0])


def _name(rng: Random, unlike: str = "", family: str = "") -> str:
    given = rng.choice([name for name in _GIVEN if name not in unlike])
    return f"{given} {family or rng.choice([name for name in _FAMILY if name not in unlike])}"


def _layout(rng: Random, photo: Sequence[_Person]) -> Faces:
    """Boxes from left to right. Features come later, from `seen_through`."""
    sizes = [
        round(60 * rng.lognormvariate(0, _SIZE_SPREAD) * _SUBJECT_LARGER**person.is_subject)
        for person in photo
    ]
    boxes = np.array([(200 * i, 0, size, size) for i, size in enumerate(sizes)])
    return Faces(boxes=boxes, X=np.ones((len(photo), 1)))


def _caption(rng: Random, title: str, photo: Sequence[_Person]) -> str:
    if rng.random() < _NO_CAPTION:
        return ""
    surname, named = title.split()[1], []
    for place, person in enumerate(photo):
        if rng.random() < (_SUBJECT_NAMED if person.is_subject else _OTHER_NAMED):
            name = rng.choice([surname, title]) if person.is_subject else person.name
            if person.relation and rng.random() < 0.5:
                name = f"{surname}'s {person.relation} {name}"
            if len(photo) > 1 and place in (0, len(photo) - 1) and rng.random() < _SIDE_GIVEN:
                name += " (right)" if place else " (left)"
            named.append(name)
    if rng.random() > _NAMES_IN_ORDER:
        rng.shuffle(named)
    # The subject may be in the photo, and named, with a face that the detector missed.
    if not any(person.is_subject for person in photo) and rng.random() < _ABSENT_SUBJECT_NAMED:
        named.insert(0, surname)
    who = rng.choice([" and ", " with "]).join(named[:3]) or "The scene"
    alone = len(photo) == 1 and photo[0].is_subject
    return f"{who} {rng.choice(_PORTRAITS if alone else _OCCASIONS + _PORTRAITS[:1])}"


def _filename(rng: Random, photo: Sequence[_Person]) -> str:
    if rng.random() > _FILE_NAMED:
        return f"DSC_{rng.randrange(10_000):04}.jpg"
    named = [person.name for person in photo if rng.random() < _SUBJECT_NAMED][:2]
    ending = rng.choice(["", "_2009", "_portrait", "_(cropped)"][: 4 if len(photo) == 1 else 2])
    return ("_and_".join(named) or "Event").replace(" ", "_") + ending + ".jpg"
