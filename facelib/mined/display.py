"""How a notebook shows a data set, and a sample of its pages."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from facelib.display import html_template, jpeg_uri
from facelib.errors import InputError, Unavailable
from facelib.faces.photo import read_photo
from facelib.faces.thumbnail import NO_POINTS, thumbnail
from facelib.mined.sources import Source

_PEOPLE, _FACES_PER_PERSON = 6, 8
_MOST_PAGES = 300


@dataclass(frozen=True, eq=False, repr=False)
class Sample:
    """Some pages to check. `faces` has their rows, and each page's `group` by number of faces."""

    faces: pd.DataFrame
    _folder: Path
    _source: Source | None

    def __len__(self) -> int:
        return self.faces["page"].nunique()

    def __repr__(self) -> str:
        return f"<Sample: {len(self.faces):,} faces on {len(self):,} pages>"

    def _repr_html_(self) -> str:
        shown = self.faces[self.faces["page"].isin(self.faces["page"].unique()[:_MOST_PAGES])]
        pages = [list(self._with_pictures(rows)) for _, rows in shown.groupby("page", sort=False)]
        return html_template(__file__).render(summary="", pages=pages, more=len(self) - len(pages))

    def _with_pictures(self, page: pd.DataFrame) -> Iterator[dict[Any, Any]]:
        """Only subjects have crops, so faces are cut from the source while it is at hand."""
        for _, rows in page.groupby("image", sort=False):
            first, pixels = rows.iloc[0], None
            with suppress(InputError, Unavailable, OSError):
                photo = self._source and self._source.photo(*first[["page", "image", "photo"]])
                pixels = read_photo(photo) if photo else None
            for row in rows.to_dict("records"):
                if pixels is None:
                    yield row | {"picture": _stored(self._folder / row["file"])}
                else:
                    box = np.array([row[side] for side in "xywh"])
                    yield row | {"picture": jpeg_uri(thumbnail(pixels, box, NO_POINTS))}


def summary(counts: Mapping[str, int]) -> str:
    return "{crops:,} faces of {people:,} people, from {biographies:,} biographies".format(**counts)


def overview(counts: Mapping[str, int], statistics: pd.DataFrame, crops: pd.DataFrame) -> str:
    """The counts, and the people with most crops."""
    most = crops["name"].value_counts(sort=False).nlargest(_PEOPLE).index
    people = {
        name: [
            _stored(Path(path)) for path in crops["path"][crops["name"] == name][:_FACES_PER_PERSON]
        ]
        for name in most
    }
    return html_template(__file__).render(
        summary=summary(counts), statistics=statistics, people=people
    )


def _stored(path: Path) -> str:
    """A crop, made small. Empty if there is none."""
    try:
        pixels = read_photo(path)
    except (InputError, OSError):
        return ""
    height, width = pixels.shape[:2]
    return jpeg_uri(thumbnail(pixels, np.array([0, 0, width, height]), NO_POINTS))
