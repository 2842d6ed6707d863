"""stored-corrections.csv: every decision that a gallery was given, oldest first.

It is a file of its own, so that it survives any damage to the rest. gallery.npz holds a spare
``copy``, so that it survives damage to this file.
"""

import io
import os
import re
import warnings
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from pathlib import Path

import numpy as np
import pandas as pd
from filelock import FileLock

from facelib import files
from facelib.errors import InputError
from facelib.faces.crawl import BOX
from facelib.folders import CORRECTIONS_FILE, CORRECTIONS_LOCK, GALLERY_FILE
from facelib.gallery import earlier
from facelib.gallery.corrections import (
    COLUMNS,
    NO_CORRECTIONS,
    as_time,
    match_faces,
    picture_numbers,
    read_corrections,
    with_hashes,
)
from facelib.gallery.replay import replay

_ABOUT = ["sha256", *BOX, "old_name"]
_SAYS = [*_ABOUT, "action", "name"]
_LONG_AGO = as_time(datetime(1970, 1, 1, tzinfo=UTC))


def read_given(source: files.Table | None) -> pd.DataFrame:
    """The rows of a table or a file that is handed in, with the time when a file was ``saved``."""
    rows = NO_CORRECTIONS if source is None else read_corrections(source)
    saved = _saved_at(Path(source).expanduser()) if isinstance(source, str | os.PathLike) else ""
    applied = [text.lower() in ("yes", "true", "1") for text in rows.get("applied", [])]
    return rows[COLUMNS].assign(applied=applied or False, saved=saved)


def read_log(folder: Path, copy: pd.DataFrame) -> pd.DataFrame:
    """The file's rows and any that it has lost. Each has a time, and the user's own columns."""
    path = folder / CORRECTIONS_FILE
    if not path.exists():
        return _restored(NO_CORRECTIONS, copy, _saved_at(folder / GALLERY_FILE))
    try:
        text = files.read_text(path)
        last = text.rpartition("\n")[2]
        # The file may end in the middle of a row, which the copy has whole.
        is_cut = (bool(last) or not text) and f"\n{last}" in f"\n{_as_text(copy)}"
        if is_cut and _as_text(copy).startswith(text):
            return _restored(NO_CORRECTIONS, copy, _saved_at(path))
        rows = read_corrections(path)
    except InputError as error:
        raise InputError(
            f"{error}. Mend that file, or move it away to use the copy in gallery.npz"
        ) from error
    if is_cut:
        rows = rows[rows.index <= text.count("\n")]
    # The reader gives headers in lower case, and the user's own go back as they were typed.
    found = {name: re.search(f"(?i){re.escape(name)}(?=\\W*[,;\t\r\n])", text) for name in rows}
    own = {name: match[0] for name, match in found.items() if match and name not in COLUMNS}
    return _restored(rows.rename(columns=own), copy, _saved_at(path))


def add_to_log(
    folder: Path, copy: pd.DataFrame, new: pd.DataFrame, faces: pd.DataFrame, listed: Sequence[str]
) -> None:
    """Store rows of `read_given`, each at its time. The lock is brief, so no row is ever lost."""
    with FileLock(folder / CORRECTIONS_LOCK):
        log = with_hashes(read_log(folder, copy), faces)
        if len(new):
            log = _in_order(log, _unheard(with_hashes(new, faces), log, faces, listed))
        _store(with_thumbnails(log, faces), folder)


def follow_pictures(
    folder: Path, copy: pd.DataFrame, before: pd.DataFrame, faces: pd.DataFrame
) -> None:
    """Before a run replaces the faces: point each row whose face leaves at a copy that stays."""
    pictures = np.append(picture_numbers(before), -1)
    staying = np.flatnonzero(before["thumbnail_hash"].isin({*faces["thumbnail_hash"]} - {""}))
    heirs = dict(zip(pictures[staying], before["thumbnail_hash"].iloc[staying], strict=True))
    with FileLock(folder / CORRECTIONS_LOCK):
        log = with_thumbnails(read_log(folder, copy), before)
        heir = pd.Series(pictures[match_faces(log, before)]).map(heirs)
        leaves = (match_faces(log, faces) < 0) & heir.notna()
        _store(log.assign(thumbnail_hash=log["thumbnail_hash"].mask(leaves, heir)), folder)


def same_decisions(log: pd.DataFrame, other: pd.DataFrame) -> bool:
    return _tuples(log, _SAYS) == _tuples(other, _SAYS)


def next_time(log: pd.DataFrame) -> str:
    """Now; or, if another machine's clock is ahead, just after the log's newest row."""
    newest = datetime.fromisoformat(max([_LONG_AGO, *log["decided_at"]]))
    return as_time(max(datetime.now(UTC), newest + timedelta(milliseconds=1)))


def _store(log: pd.DataFrame, folder: Path) -> None:
    path, content = folder / CORRECTIONS_FILE, _as_text(log).encode()
    if not path.exists() or path.read_bytes() != content:
        with files.replacing(path) as draft:
            draft.write_bytes(content)


def _restored(rows: pd.DataFrame, copy: pd.DataFrame, saved: str) -> pd.DataFrame:
    """A row without a time was typed into the file, or stored by an earlier release."""
    known = {*_tuples(rows, [*_ABOUT, "decided_at"]), *_tuples(rows.assign(t=""), [*_ABOUT, "t"])}
    lost = copy[~_among(copy, [*_ABOUT, "decided_at"], known)]
    if (rows["decided_at"] == "").all() and (lost["decided_at"] == "").all():
        return earlier.log(_in_order(rows, lost)).assign(decided_at=saved)
    rows = rows.assign(decided_at=rows["decided_at"].replace("", saved))
    oldest = min([saved, *rows["decided_at"]])
    return _in_order(rows, lost.assign(decided_at=lost["decided_at"].replace("", oldest)))


def _unheard(
    new: pd.DataFrame, log: pd.DataFrame, faces: pd.DataFrame, listed: Sequence[str]
) -> pd.DataFrame:
    """The new rows that are no mere repeats, each with a time."""
    repeated, new = new[new["applied"]], new[~new["applied"]]
    untimed = new["decided_at"] == ""
    if len(repeated) or untimed.any():
        said = replay(log, faces, listed).log
        # What a saved page repeats of its gallery only fills a gap.
        spoken_of = {*_tuples(log, _ABOUT), *_tuples(said, _ABOUT)}
        repeated = repeated[~_among(repeated, _ABOUT, spoken_of)]
        repeated = repeated.assign(decided_at=repeated["decided_at"].replace("", _LONG_AGO))
        new = pd.concat([new[~untimed], _dated(new[untimed], log, log[said["in_force"]])])
    stored = _tuples(log, [*_SAYS, "decided_at"])
    new = new[~_among(new, [*_SAYS, "decided_at"], set(stored))]
    newest = dict(zip(_tuples(log, _ABOUT), log["decided_at"], strict=True))
    places = zip(_tuples(new, _ABOUT), new["decided_at"], strict=True)
    if older := sum(time < newest.get(about, "") for about, time in places):
        warnings.warn(
            f"{older:,} of these corrections are older than decisions in the gallery, which stand",
            stacklevel=1,
        )
    return pd.concat([repeated, new])[COLUMNS]


def _dated(rows: pd.DataFrame, log: pd.DataFrame, in_force: pd.DataFrame) -> pd.DataFrame:
    """Rows without a time date from when their file was saved, and count only the first time."""
    of_face = (rows["old_name"] == "") & rows["action"].isin(["name", "owner", "withdraw"])
    spare = rows[of_face].duplicated(_ABOUT, keep="last")
    for line in spare.index[spare & ~rows[of_face].duplicated(_SAYS, keep="last")]:
        warnings.warn(f"correction on line {line} is overruled by a later line", stacklevel=1)
    rows = rows.drop(spare.index[spare])

    filed = log[log["from_file"] != ""]
    last = filed[filed["decided_at"] == filed.groupby(_ABOUT)["decided_at"].transform("last")]
    rows = rows[~_among(rows, _SAYS, {*_tuples(last, _SAYS), *_tuples(in_force, _SAYS)})]
    # A copy of `gallery.corrections` brings back what was withdrawn, and not what was changed.
    copied = _among(rows, _SAYS, set(_tuples(log[log["from_file"] == ""], _SAYS)))
    withdrawn = log.drop_duplicates(_ABOUT, keep="last").query("action == 'withdraw'")
    back = copied & _among(rows, _ABOUT, set(_tuples(withdrawn, _ABOUT)))
    times = rows["saved"].mask(back | (rows["saved"] == ""), next_time(log))
    return rows.assign(decided_at=times, from_file="yes")[back | ~copied | (rows["saved"] != "")]


def with_thumbnails(log: pd.DataFrame, faces: pd.DataFrame) -> pd.DataFrame:
    """The rows, each with the hash of its face's thumbnail if that face is among these."""
    if "thumbnail_hash" not in faces:
        return log
    today = np.append(faces["thumbnail_hash"].to_numpy(object), "")[match_faces(log, faces)]
    return log.assign(thumbnail_hash=np.where(today != "", today, log["thumbnail_hash"]))


def _in_order(log: pd.DataFrame, more: pd.DataFrame) -> pd.DataFrame:
    both = pd.concat([log, more.reindex(columns=log.columns, fill_value="")])
    return both.sort_values("decided_at", kind="stable", ignore_index=True)


def _tuples(rows: pd.DataFrame, columns: list[str]) -> list[tuple]:
    return list(zip(*(rows[column].tolist() for column in columns), strict=True))


def _among(rows: pd.DataFrame, columns: list[str], known: set[tuple]) -> np.ndarray:
    return np.array([row in known for row in _tuples(rows, columns)], bool)


def _as_text(log: pd.DataFrame) -> str:
    text = io.StringIO()
    files.write_csv(log, text)
    return text.getvalue()


def _saved_at(path: Path) -> str:
    now = datetime.now(UTC)
    saved = datetime.fromtimestamp(path.stat().st_mtime, UTC) if path.exists() else now
    return as_time(min(now, saved))
