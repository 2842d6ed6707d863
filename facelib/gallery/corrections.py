"""A person's decisions about faces. They follow a photo's content, wherever it is filed."""

import re
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from facelib import files
from facelib.errors import InputError
from facelib.faces.record import overlap
from facelib.gallery.spelling import usual_spellings

BOX = ["x", "y", "w", "h"]
COLUMNS = ["photo", "sha256", *BOX, "name"]
NO_CORRECTIONS = pd.DataFrame(columns=COLUMNS).astype(dict.fromkeys(BOX, int))

# Low enough for the boxes of two detectors on one face, too high for a neighbouring face.
_LEAST_OVERLAP = 0.35
_FACE = ["sha256", *BOX]


def read_corrections(path: Path) -> pd.DataFrame:
    """The rows of a corrections file, indexed by line. A row may have a photo and no hash."""
    rows = files.read_csv(path, COLUMNS)[COLUMNS]
    rows["sha256"] = [text.lower() for text in rows["sha256"]]
    for line, photo, sha256, *box, _ in rows.itertuples():
        if not re.fullmatch("[0-9a-f]{64}", sha256) and (sha256 or not photo):
            raise InputError(
                f"{path}, line {line}: sha256 is {sha256!r}, not the 64 characters in faces.csv"
            )
        for column, text in zip(BOX, box, strict=True):
            # Three decimals could as well be thousands.
            if not re.fullmatch(r"[0-9]{1,6}([.,][0-9]{1,2})?", text):
                raise InputError(
                    f"{path}, line {line}: {column} is {text!r}; write whole pixels, as in 1250"
                )
    for column in BOX:
        pixels = [round(float(text.replace(",", "."))) for text in rows[column]]
        rows[column] = np.array(pixels, int)
    return rows


def add_corrections(
    stored: pd.DataFrame, new: pd.DataFrame, hashes: Mapping[str, str], listed: Sequence[str]
) -> pd.DataFrame:
    """Both tables as one, oldest first, with names spelt as ``listed``.

    ``hashes`` gives the SHA-256 of today's photos, for rows that were typed without one.
    """
    known = [row.sha256 or hashes.get(row.photo, "") for row in new.itertuples()]
    new = new.assign(sha256=np.array(known, object))
    for line, photo in new.loc[new["sha256"] == "", "photo"].items():
        warnings.warn(f"correction on line {line} ignored: no photo {photo}", stacklevel=1)
    new = new[new["sha256"] != ""].drop_duplicates([*_FACE, "name"], keep="last")
    for line in new.index[new.duplicated(_FACE, keep="last")]:
        warnings.warn(f"correction on line {line} is overruled by a later line", stacklevel=1)
    rows = pd.concat([stored, new]).drop_duplicates(_FACE, keep="last").reset_index(drop=True)
    # Many data sets number their people, and a spreadsheet saves 0000045 as 45.
    numbers = {name.lstrip("0") or "0": name for name in listed if name.isdigit()}
    numbers |= {name: name for name in listed}
    names = [numbers.get(name, name) for name in rows["name"]]
    spelling = usual_spellings(names, listed)
    return rows.assign(name=np.array([spelling[name] for name in names], object))


def match_corrections(
    corrections: pd.DataFrame, faces: pd.DataFrame
) -> tuple[np.ndarray, np.ndarray]:
    """Each face's latest correction (-1 if none), and whether each correction found a face.

    A correction reaches the face that it overlaps most, in every exact copy of its photo.
    """
    latest, matched = np.full(len(faces), -1), np.zeros(len(corrections), bool)
    candidates = np.flatnonzero(faces["sha256"].isin(corrections["sha256"]))
    places = faces.iloc[candidates].groupby("sha256").indices
    boxes, wanted = faces[BOX].to_numpy(), corrections[BOX].to_numpy()
    for number, sha256 in enumerate(corrections["sha256"]):
        if sha256 in places:
            rows = candidates[places[sha256]]
            shares = overlap(wanted[[number]], boxes[rows])[0]
            if shares.max() >= _LEAST_OVERLAP:
                latest[rows[shares == shares.max()]] = number
                matched[number] = True
    return latest, matched
