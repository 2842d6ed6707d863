"""Subject faces, saved as a folder per name that `facelib clean` reads."""

import io
from collections.abc import Collection, Mapping
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path, PurePosixPath

import numpy as np
from PIL import Image

from facelib import files
from facelib.biography.model import Answer
from facelib.biography.pages.page import PageImage
from facelib.credits import CREDITS_FILE, Credit, credit_column
from facelib.faces.thumbnail import NO_POINTS, cut_out
from facelib.layout import crop_name, loadable_name, new_folder, photo_stem
from facelib.outputs import Output
from facelib.spelling import name_key

_MARGIN = 1 / 3  # The paper's.
_SMALLEST_FACE = 64  # A thumbnail's face is enlarged to this height, so that detectors find it.


def crop_face(photo: np.ndarray, box: np.ndarray, points: np.ndarray = NO_POINTS) -> Image.Image:
    """The face with the paper's margin."""
    crop, scale = cut_out(photo, box, points, _MARGIN), max(1, _SMALLEST_FACE / int(box[3]))
    return crop.resize((round(crop.width * scale), round(crop.height * scale)))


def crop_jpeg(photo: np.ndarray, box: np.ndarray, points: np.ndarray) -> bytes:
    """It is made from pixels, so none of the photo's tags travels with it."""
    stream = io.BytesIO()
    crop_face(photo, box, points).save(stream, "JPEG", quality=95)
    return stream.getvalue()


def save_subject_faces(answer: Answer, output: Output) -> None:
    """Make a page's crops agree with its answer, and keep their credits.

    A crop that the user has changed or deleted stays so, as do those of an image that cannot be
    read now. Its name comes from its photo's content and its box, so no run adds copies.
    """
    faces, page = answer.faces, answer.faces.page
    folder = _folder_of(page.title, output)
    names, wanted = [], {}
    points = [five for photo in faces.photos for five in photo.points]
    for face, (index, box) in enumerate(zip(faces.image, faces.boxes, strict=True)):
        image = page.images[index]
        names.append(f"{folder}/{crop_name(_called(image), faces.photos[index].sha256, *box[:2])}")
        if answer.is_subject[face] and not output.was_deleted(names[-1]):
            wanted[names[-1]] = image, box, points[face]
    output.adopt(names, page.origin)

    unread = tuple(
        f"{folder}/{photo_stem(_called(image), '')}"
        for image, photo in zip(page.images, faces.photos, strict=True)
        if not all(photo.size)
    )
    stale = [
        file
        for file in output.files(page.origin) - set(wanted)
        if not (file.startswith(unread) or output.was_deleted(file))
        and not output.objection(file, page.origin)
    ]
    crops = {
        file: partial(_save_crop, *face)
        for file, face in wanted.items()
        if not output.objection(file, page.origin)
    }
    credits = {file: _credit(wanted[file][0]) for file in crops}
    # The credits come first, since they claim the folder for this person.
    for home in {file.partition("/")[0] for file in (*crops, *stale)}:
        _update_credits(output, home, page.title if home == folder else None, credits, stale)
    output.write(crops, page.origin, remove=stale)


def _called(image: PageImage) -> str:
    return image.wiki_filename or image.name


def _credit(image: PageImage) -> Credit:
    origin = f"File:{image.wiki_filename}" if image.wiki_filename else ""
    return replace(image.credit, source=image.credit.source or origin)


def _save_crop(image: PageImage, box: np.ndarray, points: np.ndarray, path: Path) -> None:
    path.write_bytes(crop_jpeg(image.pixels(), box, points))


def _folder_of(title: str, output: Output) -> str:
    """A title keeps the folder whose credits were written for it, and shares it with no other."""
    if own := output.files(_person(title)):
        return min(own).partition("/")[0]
    claimed = {file.partition("/")[0] for file in output.files()}
    others = {path.name for path in output.folder.iterdir()} - {loadable_name(title)}
    return new_folder(title, {name_key(name) for name in claimed | others})


def _person(title: str) -> str:
    return f"person {title}"


def _update_credits(
    output: Output,
    folder: str,
    title: str | None,
    credits: Mapping[str, Credit],
    gone: Collection[str],
) -> None:
    """Add the rows of new crops and drop those of old ones. All that the user typed stays."""
    file, listed = f"{folder}/{CREDITS_FILE}", set()
    path = output.path(file)
    if path.exists():
        table = files.read_csv(path, required=["photo"])
        crops = folder + "/" + table["photo"].astype(str)
        listed = set(crops)
        if crops.isin(gone).any():
            files.write_csv(table[~crops.isin(gone)], path)
    path.parent.mkdir(exist_ok=True)
    for crop, credit in credits.items():
        if crop.startswith(f"{folder}/") and crop not in listed:
            row = {"photo": PurePosixPath(crop).name, **asdict(credit)}
            files.add_csv_row(path, row, credit_column)
    if title is not None:
        output.adopt([file], _person(title))
