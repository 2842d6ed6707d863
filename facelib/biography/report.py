"""The report: each page's photos with their boxes, and the reasons for each face's answer."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import accumulate
from pathlib import Path
from typing import Any

import numpy as np

from facelib.biography.cues import ALL, STATIC
from facelib.biography.model import Answer, SubjectModel
from facelib.biography.pages.local import REPORT_MARK
from facelib.display import html_template, jpeg_uri
from facelib.faces.thumbnail import preview, thumbnail
from facelib.privacy import shared_path

_LARGEST = "isTheLargestFace"
_NAMED_FILE = STATIC.index("nameInImageFile")
_LONGEST_SIDE = 900
_IMAGES_IN_A_CELL = 120  # A notebook stores its pictures in its own file.

# The model's cues overlap, and a reader cannot weigh them one by one. So each line of the report
# adds up one topic, and takes its words from the first cue listed here that pulls its way.
_TOPICS = (
    {"bias": "Any face on a biography starts here"},
    {"pr_imSource": "The photo is in the infobox"},
    {
        "captionShowsSubject": "The caption says that the subject is pictured",
        "captionShowsOnlyOthers": "The caption pictures only other people",
        "secondNameInCaption": "The caption names someone else",
        "psNameInCaption": "The caption mentions the subject's name",
        "negWordInCaption": "The caption has a word like “and” or “wife”",
        "posWordInCaption": "The caption has a word like “portrait”",
        **{cue: "The words around the name" for cue in ALL if cue.startswith(("leftW", "rightW"))},
    },
    {
        "fileShowsOnlyOthers": "The file is named after someone else",
        "nameInImageFile": "The file name holds the subject's name",
        "negWordInFname": "The file name has a word like “and” or “wife”",
        "posWordInFname": "The file name has a word like “portrait”",
    },
    {
        "placeAgrees": "It is where the caption puts the subject",
        "placeDisagrees": "It is not where the caption puts the subject",
        "orderAgrees": "Its place fits the order of the names",
        "orderDisagrees": "Its place is against the order of the names",
    },
    {
        "logFaces": "It is one of {count} faces in the photo",
        "pr_imNumOfFaces": "It is the only face in the photo",
    },
    {
        _LARGEST: "No face in the photo is larger",
        "logRelativeSize": "It is smaller than the largest face",
    },
    {"theClosestMatch": "Its closest match in another photo"},
)
# A conjunction counts under the face's size if it involves that, and else under its first part.
_STEMS = np.array([_LARGEST if _LARGEST in cue else re.split("[&=]", cue)[0] for cue in ALL])


def write_report(
    answers: Sequence[Answer], model: SubjectModel, notes: Sequence[str], path: Path
) -> None:
    """One HTML file that needs no other."""
    sections = (_section(answer, model) for answer in answers)
    pages = [answer.faces.page for answer in answers]
    stream = html_template(__file__).stream(whole=True, pages=pages, sections=sections, notes=notes)
    stream.dump(str(path), encoding="utf-8", errors="replace")


def is_earlier_report(content: bytes) -> bool:
    """Whether this is the report of a release that kept no record of what it wrote."""
    head = content[:2000]
    return REPORT_MARK in head and b'name="generator"' not in head


def cell_html(answers: Sequence[Answer], model: SubjectModel, notes: Sequence[str]) -> str:
    """The first pages, as a fragment whose styles apply to itself alone."""
    images = accumulate(max(len(answer.faces.photos), 1) for answer in answers)
    shown = max(sum(count <= _IMAGES_IN_A_CELL for count in images), 1)
    if len(answers) > shown:
        more = f"Showing {shown} of {len(answers)} pages. Pass report='report.html' to see all."
        notes = [*notes, more]
    sections = (_section(answer, model) for answer in answers[:shown])
    html = html_template(__file__).render(whole=False, pages=(), sections=sections, notes=notes)
    return html.encode(errors="replace").decode()  # A file's name may not be valid Unicode.


def reasons(answer: Answer, model: SubjectModel) -> Iterator[list[tuple[str, float]]]:
    """For each face, sentences with their weights, which add up to the log odds of its score."""
    faces, network, chosen = answer.faces, answer.network, answer.is_subject
    likeness = network.likeness(chosen)
    rivalry = network.margins(chosen) - network.local - likeness
    for i, terms in enumerate(model.contributions(faces)):
        here = faces.image == faces.image[i]
        lines = [_topic(topic, terms, here.sum()) for topic in _TOPICS]
        if (chosen & ~here).any():
            looks = (
                f"It looks {'like' if likeness[i] > 0 else 'unlike'} the subject in other photos"
            )
        else:
            looks = "Its likeness to the page's other people"
        rival = "could be the subject" if chosen[i] else "fits better"
        lines += [(looks, likeness[i]), (f"Another face here {rival}", rivalry[i])]
        texts, weights = zip(*sorted(lines, key=lambda line: -abs(line[1])), strict=True)
        yield [line for line in zip(texts, _rounded(np.array(weights)), strict=True) if line[1]]


def _topic(topic: dict[str, str], terms: np.ndarray, count: int) -> tuple[str, float]:
    weights = {cue: terms[np.equal(_STEMS, cue)].sum() for cue in topic}
    total = sum(weights.values())
    text = next((topic[cue] for cue in topic if weights[cue] * total > 0), "")
    return text.format(count=count), total


def _rounded(weights: np.ndarray) -> np.ndarray:
    """To tenths that add up to the rounded sum: the largest remainders are rounded up."""
    tenths, remainders = np.divmod(10 * weights, 1)
    tenths[np.argsort(-remainders)[: round(remainders.sum())]] += 1
    return tenths / 10


def _section(answer: Answer, model: SubjectModel) -> dict[str, Any]:
    """What the template shows of one page."""
    faces, chosen, close = answer.faces, answer.is_subject, answer.close_calls
    why, photos, unread = list(reasons(answer, model)), [], []
    for index, (image, photo) in enumerate(zip(faces.page.images, faces.photos, strict=True)):
        if not all(photo.size):
            unread.append((shared_path(image.name), photo.problem))
            continue
        here = np.flatnonzero(faces.image == index)
        likeliest = here[np.argsort(-answer.scores[here])[:2]]
        thumbnails: Iterable[bytes] = photo.thumbnails
        if not thumbnails and photo:  # Only the feature cache keeps them.
            thumbnails = map(partial(thumbnail, image.pixels()), photo.boxes, photo.points)
        rows = [
            {
                "number": number,
                "box": faces.boxes[i].tolist(),
                "thumbnail": jpeg_uri(small),
                "kind": "subject" if chosen[i] else "other",
                "close": close[i],
                "notable": chosen[i] or close[i] or len(here) <= 4 or i in likeliest,
                "score": answer.scores[i],
                "reasons": why[i],
            }
            for number, (i, small) in enumerate(zip(here, thumbnails, strict=True), 1)
        ]
        photos.append(
            {
                "image": replace(image, name=shared_path(image.name)),
                "size": photo.size,
                "picture": jpeg_uri(preview(image.source, _LONGEST_SIDE)),
                "faces": rows,
                "flags": _doubts(answer, index),
            }
        )
    return {"page": faces.page, "answer": answer, "photos": photos, "unread": unread}


def _doubts(answer: Answer, index: int) -> list[str]:
    """Why one image's answer is worth a second look."""
    faces, chosen = answer.faces, answer.is_subject
    here = faces.image == index
    doubts = ["A close call"] if answer.close_calls[here].any() else []
    if chosen[here].any():
        return doubts
    signs = {
        "In the infobox": faces.page.images[index].infobox,
        "The caption pictures the subject": faces.captions[index].shows_subject,
        "A face looks like the subject": (answer.network.both[here] @ chosen > 0).any(),
        "The file name holds the subject's name": faces.cues[here, _NAMED_FILE].any(),
    }
    sign = next(filter(signs.get, signs), None)
    missing = f"{sign}, but no face was {'marked' if here.any() else 'found'}"
    return [*doubts, missing] if sign else doubts
