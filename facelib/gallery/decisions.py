"""The rows of a corrections file that a call of `correct` or `withdraw` stands for."""

import warnings

import pandas as pd

from facelib.errors import InputError
from facelib.files import printable
from facelib.gallery.corrections import COLUMNS, match_faces, merges
from facelib.gallery.selection import Rows, rows_of, spelt
from facelib.gallery.store import Stored
from facelib.spelling import name_key


def decisions_about(
    stored: Stored, which: str | Rows, name: str | None, owner: bool = False
) -> pd.DataFrame:
    """Rows of a corrections file that give ``name``, or that withdraw if it is None."""
    faces, corrections = stored.faces, stored.corrections
    if isinstance(which, str):
        if owner:
            raise InputError("`owner` is said of faces, not of a name")
        known = (
            corrections["old_name"] if name is None else [*stored.listed, *faces["name"].unique()]
        )
        rows = pd.DataFrame(
            {"old_name": [spelt(printable(which), [other for other in known if other])]}
        )
    else:
        rows = rows_of(faces, which).reset_index(drop=True)
        hashes = dict(zip(faces["photo"], faces["sha256"], strict=True))
        known = rows.get("sha256", [""] * len(rows))
        rows["sha256"] = [h or hashes.get(p, "") for h, p in zip(known, rows["photo"], strict=True)]
        kept = rows["sha256"].isin(corrections["sha256"]) & (name is None)
        if len(strange := rows[~(match_faces(rows, faces)[1] | kept)]):
            raise InputError(f"this gallery has no such face in {strange['photo'].iloc[0]}")
    rows = rows.reindex(columns=COLUMNS, fill_value="")
    if name is None:
        return rows.assign(name="", action="withdraw")
    if owner and not name.strip():
        raise InputError("`owner` needs a name to hand over")
    if not isinstance(which, str):
        for old, new in merges(corrections).items():
            if name_key(old) == name_key(name) != name_key(new):
                warnings.warn(f"{old} is merged into {new or 'nobody'}; so are these", stacklevel=1)
    action = "merge" if isinstance(which, str) else "owner" if owner else "name"
    return rows.assign(name=printable(name), action=action)
