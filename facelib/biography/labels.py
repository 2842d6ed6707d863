"""Labelled pages: a CSV of boxes, matched to the faces that were found."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment

from facelib import files
from facelib.biography.page_faces import PageFaces
from facelib.cells import TRUTH
from facelib.errors import InputError
from facelib.faces.crawl import BOX
from facelib.faces.record import overlap
from facelib.wikimedia.text import plain_text

SUBJECT, OTHER, UNKNOWN = 1, 0, -1
_PLACE = ["page", "image", *BOX]
_LABELS = {"subject": SUBJECT, "other": OTHER, "unclear": UNKNOWN, "": UNKNOWN} | {
    word: SUBJECT if yes else OTHER for word, yes in TRUTH.items()
}
# Detectors frame a face differently: Viola-Jones's box is square and YuNet's is not.
_SAME_FACE = 0.3


@dataclass(frozen=True, eq=False)
class LabelledPage:
    faces: PageFaces
    labels: np.ndarray
    """(n,) SUBJECT, OTHER or UNKNOWN."""
    missed: tuple[int, ...] = ()
    """The labels, other than UNKNOWN, of boxes in which no face was found."""

    @property
    def person(self) -> str:
        return self.faces.page.title


def read_labels(source: Path | pd.DataFrame) -> pd.DataFrame:
    """Read ``page,image,x,y,w,h`` and either ``label`` or the answer's own ``is_subject``."""
    frame, where = files.read_table(source, _PLACE, "fit")
    column = "label" if "label" in frame else "is_subject"
    if column not in frame:
        name = source if isinstance(source, Path) else "`fit`"
        raise InputError(f"{name}: expected a column named label or is_subject")
    labels = frame[column].str.lower().map(_LABELS)
    boxes = frame[BOX].apply(pd.to_numeric, errors="coerce").astype(float)
    if labels.isna().any():
        line = labels.isna().idxmax()
        raise InputError(
            f"{where} {line}: {column} is {frame[column][line]!r}; "
            "write subject, other or unclear (or 1 or 0)"
        )
    is_box = (boxes.abs() < 1e6).all(axis=1) & (boxes[["w", "h"]] > 0).all(axis=1)
    if not is_box.all():
        line = is_box.idxmin()
        cells = ", ".join(frame.loc[line, BOX])
        raise InputError(f"{where} {line}: x, y, w, h must be a box in pixels, not {cells}")
    # A file system may store a name's accents apart from their letters.
    names = frame[["page", "image"]].astype(object).map(plain_text)
    return names.join(boxes).assign(label=labels.astype(int))


def label_faces(faces: PageFaces, labels: pd.DataFrame) -> LabelledPage:
    """Give each face the label of the box that it overlaps, one to one."""
    rows = labels[labels.page == plain_text(faces.page.name)]
    names = np.array([plain_text(image.name) for image in faces.page.images], object)[faces.image]
    shared = overlap(faces.boxes, rows[BOX].to_numpy()) * (names[:, None] == rows.image.to_numpy())
    face, row = linear_sum_assignment(shared, maximize=True)
    close = shared[face, row] >= _SAME_FACE
    given, found = rows.label.to_numpy(), np.full(len(faces), UNKNOWN)
    found[face[close]] = given[row[close]]
    missed = np.delete(given, row[close])
    return LabelledPage(faces, found, tuple(missed[missed != UNKNOWN].tolist()))
