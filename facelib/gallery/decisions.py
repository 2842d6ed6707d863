"""The rows of a corrections file that a call of `correct` or `withdraw` stands for."""

import pandas as pd

from facelib.errors import InputError
from facelib.files import printable
from facelib.gallery.corrections import FORMAT_2_COLUMNS, match_faces, with_hashes
from facelib.gallery.selection import Rows, rows_of, spelt
from facelib.gallery.store import Stored
from facelib.spelling import name_key

_COLUMNS = [*FORMAT_2_COLUMNS, "thumbnail_hash"]


def naming(stored: Stored, seen: Stored, which: str | Rows, name: str, owner: bool) -> pd.DataFrame:
    """``seen`` is the gallery as the user last saw it, which gives row numbers their meaning."""
    if not isinstance(name, str):
        raise InputError(f'`name` must be text, or "" for nobody listed, not {name!r}')
    if owner and isinstance(which, str):
        raise InputError("`owner` is said of faces, not of a name")
    if owner and not name.strip():
        raise InputError("`owner` needs a name to hand over")
    if isinstance(which, str):
        known = [*stored.listed, *stored.corrections["old_name"], *stored.faces["name"].unique()]
        rows = pd.DataFrame({"old_name": [_spelt(which, known)], "action": "merge"})
    else:
        rows = _of_faces(stored, seen, which, waiting=False).assign(old_name="")
        rows["action"] = "owner" if owner else "name"
    return rows.reindex(columns=_COLUMNS, fill_value="").assign(name=printable(name))


def withdrawing(stored: Stored, seen: Stored, which: str | Rows) -> pd.DataFrame:
    """A name stands for the newest merge from it or into it."""
    if isinstance(which, str):
        merges = stored.corrections.query("action == 'merge'")
        names = merges[["old_name", "name"]]
        meant = name_key(_spelt(which, names.to_numpy().ravel().tolist()))
        rows = merges[(names.map(name_key) == meant).any(axis=1)][-1:]
    else:
        if isinstance(which, pd.DataFrame) and "action" in which:
            which = which[~which["action"].isin(["withdraw", "undo"])]
        rows = _of_faces(stored, seen, which, waiting=True)
    rows = rows.reindex(columns=_COLUMNS, fill_value="")
    return rows.assign(name=rows["name"].where(rows["old_name"] != "", ""), action="withdraw")


def _spelt(name: str, known: list[str]) -> str:
    return spelt(printable(name), [other for other in dict.fromkeys(known) if other])


def _of_faces(stored: Stored, seen: Stored, which: Rows, *, waiting: bool) -> pd.DataFrame:
    """With ``waiting``, rows of `corrections` pass too, although they may match no face."""
    rows = rows_of(seen.faces, which).reindex(columns=_COLUMNS).reset_index(drop=True)
    rows = with_hashes(rows.astype(object).fillna(""), seen.faces)
    merge = (rows["old_name"] != "") & waiting
    known = match_faces(rows[~merge], stored.faces) >= 0
    known |= rows["sha256"][~merge].isin(stored.corrections["sha256"]).to_numpy() & waiting
    if not known.all():
        photo = rows["photo"][~merge][~known].iloc[0]
        raise InputError(f"this gallery has no such face in {photo}")
    return rows
