"""Subject faces, saved as a folder per name that `facelib clean` reads."""

from dataclasses import replace
from pathlib import Path, PurePosixPath

import numpy as np
from PIL import Image

from facelib import files
from facelib.biography.model import Answer
from facelib.credits import read_credits, write_credits

_MARGIN = 1 / 3  # The paper's.
_SMALLEST_FACE = 64  # A thumbnail's face is enlarged to this height, so that detectors find it.


def save_subject_faces(answer: Answer, root: Path) -> None:
    """Write one crop for each subject face, with its credit.

    A crop's name comes from its photo's content and its box, so a second run adds no copies.
    """
    faces, credits = answer.faces, {}
    folder = root / files.folder_name(faces.page.title)
    for index, box in zip(
        faces.image[answer.is_subject], faces.boxes[answer.is_subject], strict=True
    ):
        image = faces.page.images[index]
        stem = files.folder_name(PurePosixPath(image.wiki_filename or image.name).stem[:40])
        name = f"{stem}-{faces.photos[index].sha256[:8]}-{box[0]}-{box[1]}.jpg"
        folder.mkdir(parents=True, exist_ok=True)
        with files.replacing(folder / name) as draft:
            crop_face(image.pixels(), box).save(draft, quality=95)
        origin = f"File:{image.wiki_filename}" if image.wiki_filename else ""
        credits[name] = replace(image.credit, source=image.credit.source or origin)
    if credits:
        write_credits(folder, read_credits(folder) | credits)


def crop_face(photo: np.ndarray, box: np.ndarray) -> Image.Image:
    """The face with the paper's margin, as far as the photo reaches."""
    x, y, w, h = box.tolist()
    dx, dy = round(_MARGIN * w), round(_MARGIN * h)
    crop = Image.fromarray(photo[max(y - dy, 0) : y + h + dy, max(x - dx, 0) : x + w + dx])
    scale = max(1, _SMALLEST_FACE / h)
    return crop.resize((round(crop.width * scale), round(crop.height * scale)))
