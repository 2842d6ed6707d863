"""Which faces or name a user means."""

from collections.abc import Sequence
from difflib import get_close_matches
from typing import TypeAlias

import numpy as np
import pandas as pd

from facelib.errors import InputError
from facelib.faces.crawl import BOX
from facelib.files import printable
from facelib.spelling import name_key

Rows: TypeAlias = pd.DataFrame | pd.Series | pd.Index | np.ndarray | Sequence[int] | int


def spelt(name: str, known: Sequence[str]) -> str:
    """The one of ``known`` that was meant."""
    usual = {name_key(other): other for other in known}
    if name_key(name) not in usual:
        close = get_close_matches(name_key(name), usual, n=1, cutoff=0.5)
        hint = f"; did you mean {usual[close[0]]!r}?" if close else ""
        raise InputError(f"no name here is {name!r}{hint}")
    return usual[name_key(name)]


def rows_of(faces: pd.DataFrame, rows: Rows) -> pd.DataFrame:
    """A table as it is, or the rows of ``faces`` that a mask or their numbers pick."""
    if isinstance(rows, pd.Series) and "photo" in rows.index:
        rows = rows.to_frame().T
    if isinstance(rows, pd.DataFrame):
        if missing := [column for column in ("photo", *BOX) if column not in rows]:
            raise InputError(f"`rows` lacks the column {missing[0]}, which tells the faces apart")
        return rows
    try:
        if isinstance(rows, pd.Series) and rows.dtype == bool:
            return faces.loc[rows.index[rows]]
        return faces.loc[np.atleast_1d(np.asarray(rows))]
    except (KeyError, IndexError, TypeError, ValueError) as error:
        raise InputError(
            "`rows` must be a name, rows of gallery.faces, or a mask of them"
        ) from error


def faces_of_photo(faces: pd.DataFrame, photo: str, box: str | None) -> pd.DataFrame:
    """The one face that a typed path and box stand for."""
    rows = faces[faces["photo"] == printable(photo)]
    if rows.empty:
        raise InputError(f"this gallery has no face in {photo}; give its path as in faces.csv")
    boxes = [",".join(map(str, row)) for row in rows[BOX].to_numpy()]
    if box is None and len(rows) == 1:
        return rows
    if (box := (box or "").replace(" ", "")) not in boxes:
        raise InputError(f"say which face of {photo} with `box`: {' or '.join(boxes)}")
    return rows.iloc[[boxes.index(box)]]
