"""Galleries of formats 1 and 2, read as format 3. Their files stay until the next change."""

import base64
import hashlib
import json
import re
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from facelib.clean.labels import DOUBTFUL_BELOW
from facelib.faces.crawl import BOX
from facelib.gallery.corrections import COLUMNS, match_faces, picture_numbers
from facelib.gallery.listing import caption_columns, once_per_face
from facelib.privacy import owner_only

_FACES_PER_SCRIPT = 256


def make_private(path: Path) -> None:
    """These formats left gallery.npz, the page and its pictures open to every account."""
    pictures = path.with_name("review-files")
    inside = [*pictures.glob("faces-*.js"), *pictures.glob("photo-*.jpg")]
    for open_path in (path, path.with_name("review.html"), pictures, *inside):
        owner_only(open_path)


def from_format_2(old: dict[str, Any]) -> dict[str, Any]:
    """The fields of `Stored`. The thumbnails stay in the page's scripts until the next write."""
    made_of = identity(old["roots"], old["faces"])
    return old | {"identity": made_of, "thumbnails": "", "log": log(old["log"])}


def identity(roots: list[str], faces: pd.DataFrame) -> str:
    """From what a gallery was first made of, so that making it again gives the same."""
    return hashlib.sha256(json.dumps([roots, faces["sha256"].tolist()]).encode()).hexdigest()[:32]


def log(rows: pd.DataFrame) -> pd.DataFrame:
    """These formats have no times, and a merge also reached the faces that were named after it."""
    rows = rows.reindex(columns=list(dict.fromkeys([*COLUMNS, *rows])), fill_value="")
    rows = rows.assign(action=rows["action"].replace("", "name"))
    return rows.iloc[np.argsort(rows["old_name"] != "", kind="stable")].reset_index(drop=True)


def thumbnails(folder: Path, scripts: list[str], faces: pd.DataFrame) -> np.ndarray:
    """A JPEG for each of these faces, or None, from the scripts that the review page loads."""
    scripts = scripts or _scripts_of_format_1(folder)
    number, place = np.divmod(np.asarray(faces.get("thumbnail", faces.index)), _FACES_PER_SCRIPT)
    found = np.full(len(faces), None, object)
    for i in np.unique(number[number < len(scripts)]):
        path, here = folder / "review-files" / scripts[i], number == i
        script = path.read_bytes() if path.is_file() else b""
        if hashlib.sha256(script).hexdigest()[:32] in path.name:
            texts = json.loads(script[script.index(b"[") : -3])[1:]
            found[here] = [base64.b64decode(texts[k]) for k in place[here]]
    return found


def from_format_1(old: dict[str, Any]) -> dict[str, Any]:
    """The fields of format 2. Format 1 has a row per face and name, and fewer columns."""
    rows = old["faces"].assign(thumbnail=_page_order(old["faces"]))
    first, listing = once_per_face(rows)
    kept = np.flatnonzero(rows["status"] == "kept")
    first[listing["face"].to_numpy()[kept]] = kept
    faces = rows.iloc[first].reset_index(drop=True)
    pictures, corrected = picture_numbers(faces), match_faces(old["log"], faces)
    faces = faces.assign(
        **caption_columns(listing, faces["name"].to_numpy(object)),
        **dict.fromkeys(["detector_score", "sharpness", "yaw"], np.nan),
        person=-1,
        runner_up="",
        reason="",
        doubtful=faces["confidence"] < DOUBTFUL_BELOW,
        corrected=np.isin(pictures, pictures[corrected[corrected >= 0]]),
    )
    return old | {
        "features": "gist" if old["fitted"] else "sface",
        "listed": sorted({*rows["given_name"].unique(), *old["findings"]["name"]} - {""}),
        "faces": faces.assign(size=faces[["w", "h"]].min(axis=1)),
        "listing": listing,
        "earlier_rows": rows,
        "embeddings": old["embeddings"][first],
        "points": old["points"][first],
        "changes": faces[["photo", "sha256", *BOX, "name", "corrected"]].assign(was="")[:0],
        "chunks": [],
    }


def _scripts_of_format_1(folder: Path) -> list[str]:
    """Only the page lists them. The column ``thumbnail`` is a face's place in them."""
    page = folder / "review.html"
    found = re.search(rb'"chunks":(\[[-\w.",]*\])', page.read_bytes()) if page.exists() else None
    return json.loads(found[1]) if found else []


def _page_order(faces: pd.DataFrame) -> np.ndarray:
    """Each face's place on that page: by name, then by doubt."""
    named = faces["name"] != ""
    heading = faces["name"].where(named, faces["given_name"])
    names = sorted(heading.unique(), key=lambda name: (not name, name.casefold(), name))
    part = np.select([faces["confidence"] < 0.9, named], [0, 1], 2)
    keys = (
        faces["status"] == "kept",
        faces["confidence"],
        part,
        pd.Index(names).get_indexer(heading),
    )
    return np.argsort(np.lexsort(keys))
