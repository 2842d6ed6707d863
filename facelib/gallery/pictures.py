"""A gallery and its faces as pictures in a notebook's cell."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from facelib.display import html_template, jpeg_uri
from facelib.faces.crawl import BOX
from facelib.gallery.plots import plots_html
from facelib.gallery.selection import Rows, rows_of, spelt
from facelib.gallery.store import Stored
from facelib.gallery.summary import summary
from facelib.gallery.thumbnails import cut_thumbnails, read_thumbnails
from facelib.search.features import as_count

_NAMES_SHOWN, _FACES_PER_NAME, _FINDINGS_SHOWN = 20, 6, 10


@dataclass(frozen=True)
class Shown:
    """Faces that a notebook draws."""

    faces: int
    html: str = field(repr=False)

    def _repr_html_(self) -> str:
        return self.html


def show(stored: Stored, which: str | Rows | None, limit: int) -> Shown:
    faces = stored.faces
    if isinstance(which, str):
        name = spelt(which, [*faces["given_name"].unique(), *faces["name"].unique(), ""])
        rows = faces[(faces["name"] == name) | (faces["given_name"] == name)]
        # What stays under the name comes first.
        rows = rows.iloc[np.argsort(rows["name"].to_numpy() != name, kind="stable")]
    else:
        rows = faces if which is None else rows_of(faces, which)
    cards = _cards(stored, rows[: as_count(limit, "`limit`")])
    html = html_template(__file__).render(cards=cards, more=len(rows) - len(cards), overview=None)
    return Shown(len(rows), html)


def overview(stored: Stored) -> str:
    faces = stored.faces
    counts = faces.loc[faces["name"] != "", "name"].value_counts()
    names = sorted(counts.index[:_NAMES_SHOWN], key=str.casefold)
    few = faces[faces["name"].isin(names)].sort_values("confidence", ascending=False, kind="stable")
    cards = _cards(stored, few.groupby("name").head(_FACES_PER_NAME))
    parts = {
        "title": stored.folder.name,
        "lines": summary(stored),
        "findings": stored.findings[:_FINDINGS_SHOWN].to_dict("records"),
        "names": [(n, counts[n], [card for card in cards if card["name"] == n]) for n in names],
        "plots": plots_html(faces),
    }
    return html_template(__file__).render(overview=parts, more=len(counts) - len(names))


def _cards(stored: Stored, rows: pd.DataFrame) -> list[dict[str, Any]]:
    """What is drawn of each row. A face that is not the gallery's is cut from its photo."""
    faces, key = stored.faces, ["photo", *BOX]
    rows = rows.dropna(subset=key).astype(dict.fromkeys(BOX, int))
    place = rows[key].merge(faces[key].reset_index(), how="left")["index"]
    ours, thumbnails = place.notna().to_numpy(), np.full(len(rows), b"", object)
    thumbnails[ours] = read_thumbnails(stored, place[ours].to_numpy(int))
    thumbnails[~ours] = cut_thumbnails(rows[~ours], Path.cwd())
    known = faces.reindex(place).to_dict("records")
    known = [{k: "" if pd.isna(v) else v for k, v in face.items()} for face in known]
    return [
        face | row | {"address": jpeg_uri(jpeg)}
        for face, row, jpeg in zip(known, rows.to_dict("records"), thumbnails, strict=True)
    ]
