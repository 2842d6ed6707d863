"""The report: each page's photos with their boxes, and the reasons for each face's answer."""

import base64
import io
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import accumulate
from pathlib import Path
from typing import Any

import numpy as np
from jinja2 import Environment, StrictUndefined, Template
from PIL import Image

from facelib import files
from facelib.biography.cues import ALL
from facelib.biography.model import Answer, SubjectModel
from facelib.errors import InputError
from facelib.faces.photo import read_photo

_LONGEST_SIDE = 900
_IMAGES_IN_A_CELL = 120  # A notebook stores its pictures in its own file.

# The model's cues overlap, and a reader cannot weigh them one by one. So each line of the report
# adds up one topic, and takes its words from the first cue listed here that the face has.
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
        "isTheLargestFace": "No face in the photo is larger",
        "logRelativeSize": "It is smaller than the largest face",
    },
    {"theClosestMatch": "Its closest match in another photo"},
)
# A conjunction, such as "nameInImageFile&isTheLargestFace", counts under its first part.
_STEMS = np.array([cue.partition("&")[0].partition("=")[0] for cue in ALL])
_IN_TOPIC = np.array([np.isin(_STEMS, list(topic)) for topic in _TOPICS])


def write_report(
    answers: Sequence[Answer], model: SubjectModel, notes: Sequence[str], path: Path
) -> None:
    """One HTML file that needs no other."""
    sections = (_section(answer, model) for answer in answers)
    pages = [answer.faces.page for answer in answers]
    stream = _template().stream(whole=True, pages=pages, sections=sections, notes=notes)
    with files.replacing(path) as draft:
        stream.dump(str(draft), encoding="utf-8", errors="replace")


def cell_html(answers: Sequence[Answer], model: SubjectModel, notes: Sequence[str]) -> str:
    """The first pages, as a fragment whose styles apply to itself alone."""
    images = accumulate(max(len(answer.faces.photos), 1) for answer in answers)
    shown = max(sum(count <= _IMAGES_IN_A_CELL for count in images), 1)
    if len(answers) > shown:
        more = f"Showing {shown} of {len(answers)} pages. Pass report='report.html' to see all."
        notes = [*notes, more]
    sections = (_section(answer, model) for answer in answers[:shown])
    html = _template().render(whole=False, pages=(), sections=sections, notes=notes)
    return html.encode(errors="replace").decode()  # A file's name may not be valid Unicode.


def reasons(answer: Answer, model: SubjectModel) -> Iterator[list[tuple[str, float]]]:
    """For each face, sentences with their weights, which add up to the log odds of its score."""
    faces, network, chosen = answer.faces, answer.network, answer.is_subject
    present, terms = model.table(faces) != 0, model.contributions(faces) @ _IN_TOPIC.T
    likeness = network.likeness(chosen)
    rivalry = network.margins(chosen) - network.local - likeness
    for i, image in enumerate(faces.image):
        here, has = faces.image == image, set(_STEMS[present[i]])
        texts = [
            next((t[cue] for cue in t if cue in has), "").format(count=here.sum()) for t in _TOPICS
        ]
        if (chosen & ~here).any():
            alike = "like" if likeness[i] > 0 else "unlike"
            texts.append(f"It looks {alike} the subject in the other photos")
        else:
            texts.append("Its likeness to the page's other people")
        texts.append(
            "Another face here could be the subject"
            if chosen[i]
            else "Another face here fits better"
        )
        weights = np.array([*terms[i], likeness[i], rivalry[i]])
        order = [k for k in np.argsort(-np.abs(weights), kind="stable") if weights[k]]
        # Rounding the running sum, not each term, keeps the printed figures adding up.
        rounded = np.diff(weights[order].cumsum().round(1), prepend=0).round(1)
        yield [(texts[k], weight) for k, weight in zip(order, rounded, strict=True) if weight]


def _section(answer: Answer, model: SubjectModel) -> dict[str, Any]:
    """What the template shows of one page."""
    faces, chosen, close = answer.faces, answer.is_subject, answer.close_calls
    why, photos, unread = list(reasons(answer, model)), [], []
    for index, (image, photo) in enumerate(zip(faces.page.images, faces.photos, strict=True)):
        if not all(photo.size) or image.path is None:
            unread.append((image.name, photo.problem))
            continue
        here = np.flatnonzero(faces.image == index)
        flags = ["A close call"] if close[here].any() else []
        if (faces.captions[index].shows_subject or image.infobox) and not chosen[here].any():
            promise = "In the infobox" if image.infobox else "The caption pictures the subject"
            flags.append(f"{promise}, but no face was {'marked' if photo else 'found'}")
        rows = [
            {
                "number": number,
                "box": faces.boxes[i].tolist(),
                "thumbnail": _data_url(thumbnail),
                "kind": "subject" if chosen[i] else "other",
                "close": close[i],
                "notable": chosen[i] or close[i] or len(here) <= 4 or number <= 2,
                "score": answer.scores[i],
                "reasons": why[i],
            }
            for number, (i, thumbnail) in enumerate(zip(here, photo.thumbnails, strict=True), 1)
        ]
        picture = _picture(image.path)
        photos.append(
            {"image": image, "size": photo.size, "picture": picture, "faces": rows, "flags": flags}
        )
    return {"page": faces.page, "answer": answer, "photos": photos, "unread": unread}


@cache
def _template() -> Template:
    source = Path(__file__).with_suffix(".html").read_text(encoding="utf-8")
    environment = Environment(
        autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    return environment.from_string(source)


def _picture(path: Path) -> str:
    try:
        picture, stream = Image.fromarray(read_photo(path)), io.BytesIO()
    except (InputError, OSError):  # It has gone or changed since its faces were found.
        return ""
    picture.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE))
    picture.save(stream, "JPEG", quality=85)
    return _data_url(stream.getvalue())


def _data_url(jpeg: bytes) -> str:
    return f"data:image/jpeg;base64,{base64.b64encode(jpeg).decode()}"
