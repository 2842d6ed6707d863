"""A person's decisions about faces and names. They follow a photo's content, wherever it is filed.

A gallery keeps them as a *log* in a file of their own, so that they survive any damage to the
rest. The log has the latest row about each face or name, oldest first, withdrawals included.
"""

import hashlib
import re
import warnings
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from filelock import FileLock

from facelib import files
from facelib.errors import InputError
from facelib.faces.crawl import BOX, read_box
from facelib.folders import CORRECTIONS_FILE, CORRECTIONS_LOCK
from facelib.spelling import name_key, usual_spellings

FORMAT_1_COLUMNS = ["photo", "sha256", *BOX, "name"]
COLUMNS = [*FORMAT_1_COLUMNS, "action", "old_name"]
NO_CORRECTIONS = pd.DataFrame(columns=COLUMNS).astype(dict.fromkeys(BOX, int))

# A row of format 1 has no action. It names a face, and may have been made under 1.0's rule.
_ACTIONS = ("", "name", "owner", "merge", "withdraw")
# Low enough for the boxes of two detectors on one face, too high for a neighbouring face.
_LEAST_OVERLAP = 0.35
_ABOUT = ["sha256", *BOX, "old_name"]


def read_corrections(source: files.Table) -> pd.DataFrame:
    """Checked rows of either format, indexed by line. A row may have a photo and no hash."""
    rows, where = files.read_table(source, FORMAT_1_COLUMNS, "corrections")
    rows = rows.reindex(columns=[*COLUMNS, "applied"], fill_value="").astype(object)
    for column in ("sha256", "action", "applied"):
        rows[column] = np.array([text.lower() for text in rows[column]], object)
    boxes = []
    for line, photo, sha256, *box, _, action, old_name, _ in rows.itertuples():
        place = f"{where} {line}"
        if action not in _ACTIONS:
            raise InputError(f"{place}: action is {action!r}; use {', '.join(_ACTIONS[1:])}")
        if action != "withdraw" and bool(old_name) != (action == "merge"):
            raise InputError(f"{place}: old_name and the action merge go together")
        if not (old_name or re.fullmatch("[0-9a-f]{64}", sha256)) and (sha256 or not photo):
            raise InputError(f"{place}: sha256 is {sha256!r}, not the 64 characters in faces.csv")
        boxes.append([0, 0, 0, 0] if old_name else read_box(box, place))
    rows[BOX] = np.array(boxes, int).reshape(-1, 4)
    rows.loc[rows["old_name"] != "", ["photo", "sha256"]] = ""
    return rows.assign(applied=rows["applied"].isin(["yes", "true", "1"]))


def read_log(folder: Path, copy: pd.DataFrame) -> pd.DataFrame:
    """The gallery's log, or the ``copy`` from gallery.npz if that file is gone."""
    try:
        return read_corrections(folder / CORRECTIONS_FILE)[COLUMNS].reset_index(drop=True)
    except FileNotFoundError:
        return copy
    except InputError as error:
        raise InputError(
            f"{error}. Mend that file, or move it away to use the copy in gallery.npz"
        ) from error


def add_to_log(
    folder: Path, copy: pd.DataFrame, new: pd.DataFrame, faces: pd.DataFrame, listed: Sequence[str]
) -> None:
    """Store rows of `read_corrections`. The lock is brief, so views and runs never lose a row."""
    new = _with_hashes(new, faces)
    # What a saved page only repeats of its gallery must not overrule anything stored since.
    repeated = new.get("applied", pd.Series(False, new.index))
    with FileLock(folder / CORRECTIONS_LOCK):
        before = read_log(folder, copy)
        log = pd.concat([new[repeated], before, new[~repeated]])[COLUMNS]
        log = _respelt(log, listed).drop_duplicates(_ABOUT, keep="last")
        if not (folder / CORRECTIONS_FILE).exists() or not same_rows(log, before):
            files.write_csv(log, folder / CORRECTIONS_FILE)


def same_rows(log: pd.DataFrame, other: pd.DataFrame) -> bool:
    columns = COLUMNS[1:]  # The path is only a reminder.
    return log[columns].to_numpy().tolist() == other[columns].to_numpy().tolist()


def stand_in_hash(photo: str) -> str:
    """For a photo of which only the embeddings are at hand."""
    return hashlib.sha256(f"absent {photo}".encode()).hexdigest()


def standing(
    log: pd.DataFrame, faces: pd.DataFrame, listed: Sequence[str]
) -> tuple[pd.DataFrame, np.ndarray]:
    """The corrections in force, with ``matched``; and each face's row among them, or -1."""
    log = _respelt(log, listed).reset_index(drop=True)
    if len(arrived := log[log["sha256"] == log["photo"].map(stand_in_hash)]):
        today = arrived["photo"].map(_hashes(faces))
        log.loc[arrived.index, "sha256"] = today.fillna(arrived["sha256"])
    latest, matched = match_faces(log, faces)
    keep = (log["action"] != "withdraw") & (~matched | log.index.isin(latest))
    matched |= log["old_name"].isin({*listed, *log["name"]} - {""}).to_numpy()
    place = np.append(np.where(keep, keep.cumsum() - 1, -1), -1)
    return log.assign(matched=matched)[keep].reset_index(drop=True), place[latest]


def merges(corrections: pd.DataFrame) -> dict[str, str]:
    """What each merged name is called in the end. Merging back undoes the first direction."""
    now: dict[str, str] = {}
    for old, new in corrections.loc[corrections["action"] == "merge", ["old_name", "name"]].values:
        if now.get(new, old) != old:
            new = now[new]
        now = {name: new if later == old else later for name, later in now.items()} | {old: new}
    return {old: new for old, new in now.items() if old != new}


def match_faces(rows: pd.DataFrame, faces: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """The position of each face's latest row (-1 if none), and whether each row found a face.

    A row reaches the face that it overlaps most, in every exact copy of its photo.
    """
    pairs = pd.merge(
        pd.DataFrame({"sha256": rows["sha256"].to_numpy(object), "row": range(len(rows))}),
        pd.DataFrame({"sha256": faces["sha256"].to_numpy(object), "face": range(len(faces))}),
    )
    row, face = pairs["row"].to_numpy(int), pairs["face"].to_numpy(int)
    a, b = rows[BOX].to_numpy(float)[row], faces[BOX].to_numpy(float)[face]
    sides = np.minimum(a[:, :2] + a[:, 2:], b[:, :2] + b[:, 2:]) - np.maximum(a[:, :2], b[:, :2])
    common = sides.clip(0).prod(axis=1)
    share = common / (a[:, 2:].prod(axis=1) + b[:, 2:].prod(axis=1) - common).clip(1e-9)
    best, latest = np.zeros(len(rows)), np.full(len(faces), -1)
    np.maximum.at(best, row, share)
    hits = (share == best[row]) & (share >= _LEAST_OVERLAP)
    np.maximum.at(latest, face[hits], row[hits])
    return latest, best >= _LEAST_OVERLAP


def _hashes(faces: pd.DataFrame) -> dict[str, str]:
    return dict(zip(faces["photo"], faces["sha256"], strict=True))


def _with_hashes(new: pd.DataFrame, faces: pd.DataFrame) -> pd.DataFrame:
    """Complete the rows that were typed with a photo alone, and report those that cannot count."""
    if (typed := (new["sha256"] == "") & (new["old_name"] == "")).any():
        new = new.assign(sha256=new["sha256"].mask(typed, new["photo"].map(_hashes(faces))))
    for line, photo in new.loc[new["sha256"].isna(), "photo"].items():
        warnings.warn(f"correction on line {line} ignored: no photo {photo}", stacklevel=1)
    new = new[new["sha256"].notna()]
    plain = new[new["action"] == ""].drop_duplicates([*_ABOUT, "name"], keep="last")
    for line in plain.index[plain.duplicated(_ABOUT, keep="last")]:
        warnings.warn(f"correction on line {line} is overruled by a later line", stacklevel=1)
    return new


def _respelt(log: pd.DataFrame, listed: Sequence[str]) -> pd.DataFrame:
    """With each name spelt as ``listed``, or else as it was first typed."""
    # Many data sets number their people, and a spreadsheet saves 0000045 as 45.
    numbers = {name.lstrip("0") or "0": name for name in listed if name.isdigit()}
    numbers |= {name: name for name in listed}
    typed = {name: numbers.get(name, name) for name in [*log["name"], *log["old_name"]]}
    first = [usual_spellings([name])[name] for name in typed.values()]
    usual = usual_spellings(typed.values(), [*reversed(first), *listed])
    old = [usual[typed[name]] for name in log["old_name"]]
    new = [
        # To rename a name to another spelling of itself is to ask for that spelling.
        name.strip() if before and name_key(name) == name_key(before) else usual[typed[name]]
        for name, before in zip(log["name"], old, strict=True)
    ]
    return log.assign(name=np.array(new, object), old_name=np.array(old, object))
