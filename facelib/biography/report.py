"""The report of ``facelib subject``: one HTML file with the photos, boxes and evidence."""

import base64
import io
from pathlib import Path
from typing import Any

import numpy as np
from jinja2 import Environment, StrictUndefined
from PIL import Image

from facelib import files
from facelib.biography.features import ALL
from facelib.biography.model import Answer, SubjectModel
from facelib.faces.photo import read_photo

_LONGEST_SIDE = 640
_CUES_SHOWN, _WEAKEST_CUE = 4, 0.25
_MEANINGS = {
    "bias": "on this page",
    "nameInImageFile": "name in the file name",
    "posWordInFname": "a word like “portrait” in the file name",
    "negWordInFname": "a word like “and” or “wife” in the file name",
    "psNameInCaption": "first or last name in the caption",
    "secondNameInCaption": "another name in the caption",
    "posWordInCaption": "a word like “portrait” in the caption",
    "negWordInCaption": "a word like “and” or “wife” in the caption",
    "leftWordOne": "the word before the name",
    "leftWordTwo": "the second word before the name",
    "rightWordOne": "the word after the name",
    "rightWordTwo": "the second word after the name",
    "pr_imSource": "in the infobox",
    "pr_imNumOfFaces": "faces in the photo, up to 4",
    "isTheLargestFace": "largest face",
    "theClosestMatch": "closest match, 0 to 4",
    "captionShowsSubject": "the caption pictures the subject",
    "captionShowsOnlyOthers": "the caption pictures only others",
    "fileShowsOnlyOthers": "the file is named after someone else",
    "placeAgrees": "where the caption puts the subject",
    "placeDisagrees": "not where the caption puts the subject",
    "orderAgrees": "fits the order of names",
    "orderDisagrees": "against the order of names",
    "logFaces": "one of several faces",
    "logRelativeSize": "smaller than the largest face",
}


def describe_page(answer: Answer, model: SubjectModel) -> dict[str, Any]:
    """What the template shows of one page."""
    faces, chosen = answer.faces, answer.is_subject
    terms, likeness = model.contributions(faces), answer.network.likeness(chosen)
    photos, faceless = [], []
    for index, (image, photo) in enumerate(zip(faces.page.images, faces.photos, strict=True)):
        if not photo or image.path is None:
            faceless.append((image.name, photo.problem))
            continue
        here = faces.image == index
        rows = []
        for i, thumbnail in zip(np.flatnonzero(here), photo.thumbnails, strict=True):
            matches = faces.cosines[i, chosen & ~here]
            rows.append(
                {
                    "number": i + 1,
                    "box": faces.boxes[i].tolist(),
                    "thumbnail": _data_url(thumbnail),
                    "is_subject": chosen[i],
                    "score": answer.scores[i],
                    "local": answer.network.local[i],
                    "cues": _cues(terms[i]),
                    "likeness": likeness[i],
                    "matches": np.sort(matches).tolist(),
                    "has_rival": not chosen[i] and chosen[here].any(),
                }
            )
        picture = _data_url(_shrunk(image.path))
        photos.append({"image": image, "size": photo.size, "picture": picture, "faces": rows})
    return {
        "page": faces.page,
        "subjects": chosen.sum(),
        "count": len(faces),
        "proven": answer.proven,
        "photos": photos,
        "faceless": faceless,
    }


def write_report(sections: list[dict[str, Any]], path: Path) -> None:
    source = Path(__file__).with_suffix(".html").read_text(encoding="utf-8")
    template = Environment(autoescape=True, undefined=StrictUndefined).from_string(source)
    with files.replacing(path) as draft:
        draft.write_text(template.render(sections=sections), encoding="utf-8", errors="replace")


def _cues(terms: np.ndarray) -> list[tuple[str, float]]:
    strongest = np.argsort(-np.abs(terms), kind="stable")[:_CUES_SHOWN]
    return [(_meaning(ALL[k]), terms[k]) for k in strongest if abs(terms[k]) >= _WEAKEST_CUE]


def _meaning(feature: str) -> str:
    name, _, value = feature.partition("=")
    return ", and ".join(_MEANINGS[part] for part in name.split("&")) + (value and f": {value}")


def _shrunk(path: Path) -> bytes:
    picture, stream = Image.fromarray(read_photo(path)), io.BytesIO()
    picture.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE))
    picture.save(stream, "JPEG", quality=85)
    return stream.getvalue()


def _data_url(jpeg: bytes) -> str:
    return f"data:image/jpeg;base64,{base64.b64encode(jpeg).decode()}"
