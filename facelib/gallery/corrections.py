"""A corrections file, and which face each of its rows is about. docs/files.md has its formats."""

import hashlib
import re
import unicodedata
from datetime import UTC, datetime

import numpy as np
import pandas as pd

from facelib import files
from facelib.errors import InputError
from facelib.faces.crawl import BOX, read_box
from facelib.faces.record import overlap

FORMAT_1_COLUMNS = ["photo", "sha256", *BOX, "name"]
FORMAT_2_COLUMNS = [*FORMAT_1_COLUMNS, "action", "old_name"]
COLUMNS = [*FORMAT_2_COLUMNS, "thumbnail_hash", "from_file", "decided_at"]
NO_CORRECTIONS = pd.DataFrame(columns=COLUMNS).astype(dict.fromkeys(BOX, int))

_ACTIONS = ("name", "owner", "not", "merge", "withdraw", "undo")
# Low enough for the boxes of two detectors on one face, too high for a neighbouring face.
_LEAST_OVERLAP = 0.35


def read_corrections(source: files.Table) -> pd.DataFrame:
    """Checked rows of any format, indexed by line, with the user's own columns after ours."""
    rows, where = files.read_table(source, FORMAT_1_COLUMNS, "corrections")
    rows = rows.rename(columns={c.replace("_", " "): c for c in COLUMNS if c not in rows})
    rows = rows.reindex(columns=list(dict.fromkeys([*COLUMNS, *rows])), fill_value="")
    rows = rows.astype(object)
    rows["sha256"] = np.array([text.lower() for text in rows["sha256"]], object)
    rows["action"] = np.array([text.lower() or "name" for text in rows["action"]], object)
    boxes, times, of_faces = [], [], (rows["old_name"] == "") & (rows["action"] != "undo")
    checked = rows[["photo", "sha256", "action", "old_name", "decided_at", *BOX]]
    for cells, of_face in zip(checked.itertuples(), of_faces, strict=True):
        line, photo, sha256, action, old_name, time, *box = cells
        place = f"{where} {line}"
        if action not in _ACTIONS:
            raise InputError(f"{place}: action is {action!r}; use {', '.join(_ACTIONS)}")
        if action != "withdraw" and bool(old_name) != (action == "merge"):
            raise InputError(f"{place}: old_name and the action merge go together")
        if of_face and not re.fullmatch("[0-9a-f]{64}", sha256) and (sha256 or not photo):
            raise InputError(f"{place}: sha256 is {sha256!r}, not the 64 characters in faces.csv")
        boxes.append(read_box(box, place) if of_face else [0, 0, 0, 0])
        times.append(time and _read_time(time, place))
    rows[BOX] = np.array(boxes, int).reshape(-1, 4)
    rows.loc[~of_faces, ["photo", "sha256", "thumbnail_hash"]] = ""
    return rows.assign(decided_at=np.array(times, object))


def as_time(moment: datetime) -> str:
    """As a browser writes it. These texts sort as their times do."""
    return moment.astimezone(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def stand_in_hash(photo: str) -> str:
    """For a photo whose content has not been seen, so that only its path identifies it."""
    return hashlib.sha256(f"absent {photo}".encode()).hexdigest()


def with_hashes(rows: pd.DataFrame, faces: pd.DataFrame) -> pd.DataFrame:
    """A row that knows only its photo's path gets the photo's hash, or waits under a stand-in."""
    stand_ins = rows["photo"].map(stand_in_hash)
    by_path = (rows["photo"] != "") & ((rows["sha256"] == "") | (rows["sha256"] == stand_ins))
    if not by_path.any():
        return rows
    hashes = dict(zip(map(_path_key, faces["photo"]), faces["sha256"], strict=True))
    found = rows["photo"].map(lambda photo: hashes.get(_path_key(photo)) or stand_in_hash(photo))
    return rows.assign(sha256=rows["sha256"].mask(by_path, found))


def match_faces(rows: pd.DataFrame, faces: pd.DataFrame) -> np.ndarray:
    """For each row, the position of a face that it is about, or -1.

    That is the face which it overlaps most in a file with its hash. Failing that, it is one with
    the same thumbnail, since writing a tag into a file changes its hash and not its pixels.
    """
    hashes, boxes = faces["sha256"].to_numpy(object), faces[BOX].to_numpy(int)
    in_file: dict[str, dict[tuple[int, ...], int]] = {}
    for face in np.flatnonzero(faces["sha256"].isin(rows["sha256"])).tolist():
        in_file.setdefault(hashes[face], {}).setdefault(tuple(boxes[face].tolist()), face)
    found = np.full(len(rows), -1)
    places = zip(rows["sha256"].tolist(), rows[BOX].to_numpy(int).tolist(), strict=True)
    for row, (sha256, box) in enumerate(places):
        here = in_file.get(sha256, {})
        if tuple(box) in here:
            found[row] = here[tuple(box)]
        elif here:
            shares = overlap(np.array([box]), np.array(list(here)))[0]
            if shares.max() >= _LEAST_OVERLAP:
                found[row] = list(here.values())[shares.argmax()]
    if "thumbnail_hash" in rows and "thumbnail_hash" in faces:
        wanted = rows["thumbnail_hash"].to_numpy(object)
        if (lost := (found < 0) & (wanted != "")).any():
            shown = dict(zip(faces["thumbnail_hash"].tolist(), range(len(faces)), strict=True))
            found[lost] = [shown.get(thumbnail, -1) for thumbnail in wanted[lost]]
    return found


def picture_numbers(faces: pd.DataFrame) -> np.ndarray:
    """(n,) a number that a face shares with its copies, and with no other face."""
    copies = faces["duplicate_group"].to_numpy(int)
    return np.where(copies >= 0, len(faces) + copies, np.arange(len(faces)))


def _path_key(photo: str) -> str:
    """A typed path may have Windows' separators, or accents in another Unicode form."""
    return unicodedata.normalize("NFC", photo.replace("\\", "/"))


def _read_time(text: str, place: str) -> str:
    try:
        return as_time(datetime.fromisoformat(text))
    except (ValueError, OverflowError) as error:
        raise InputError(
            f"{place}: decided_at is {text!r}; write it as 2024-03-09T14:05:00Z, or leave it empty"
        ) from error
