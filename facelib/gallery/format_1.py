"""A gallery of format 1, read as one of format 2. It keeps its answers until the next change."""

import json
import re
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from facelib.clean.labels import DOUBTFUL_BELOW
from facelib.faces.crawl import BOX
from facelib.gallery.corrections import match_faces
from facelib.gallery.listing import caption_columns, once_per_face


def migrated(old: dict[str, Any]) -> dict[str, Any]:
    """The fields of `Stored`. Format 1 has a row per face and name, and fewer columns."""
    rows = old["faces"].assign(thumbnail=_page_order(old["faces"]))
    first, listing = once_per_face(rows)
    kept = np.flatnonzero(rows["status"] == "kept")
    first[listing["face"].to_numpy()[kept]] = kept
    faces = rows.iloc[first].reset_index(drop=True)
    faces = faces.assign(
        **caption_columns(listing, faces["name"].to_numpy(object)),
        **dict.fromkeys(["detector_score", "sharpness", "yaw"], np.nan),
        person=-1,
        runner_up="",
        reason="",
        doubtful=faces["confidence"] < DOUBTFUL_BELOW,
        corrected=match_faces(old["log"], faces)[0] >= 0,
    )
    return old | {
        "features": "gist" if old["fitted"] else "sface",
        "listed": sorted({*rows["given_name"].unique(), *old["findings"]["name"]} - {""}),
        "faces": faces.assign(size=faces[["w", "h"]].min(axis=1)),
        "listing": listing,
        "embeddings": old["embeddings"][first],
        "points": old["points"][first],
        "log": old["log"].assign(action="", old_name=""),
        "changes": faces[["photo", "sha256", *BOX, "name", "corrected"]].assign(was="")[:0],
        "chunks": [],
    }


def chunks(folder: Path) -> list[str]:
    """The files of thumbnails, which only the page lists. The column ``thumbnail`` is the place."""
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
