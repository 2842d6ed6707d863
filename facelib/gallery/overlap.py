"""The people and the photos that two galleries share, whatever each calls them."""

from __future__ import annotations

import os
import warnings
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from facelib.clean.scale import Scale
from facelib.errors import InputError
from facelib.faces.crawl import BOX
from facelib.files import PathLike
from facelib.gallery.copies import find_copies
from facelib.gallery.corrections import stand_in_hash
from facelib.search.features import unit_rows
from facelib.search.neighbors import nearest

if TYPE_CHECKING:
    from facelib.gallery.gallery import Gallery

SAME_PERSON = 0.64
"""The least `similarity` of a shared person. It is the middle of the best range that
`python -m experiments.export.tune` finds."""

_CANDIDATES = 5
# A second name for someone already matched is an alias if about as alike, and else a look-alike.
_BEHIND_THE_BEST = 0.2


@dataclass(frozen=True, eq=False, repr=False)
class Overlap:
    """What two galleries share.

    Attributes
    ----------
    people
        ``name``, ``other_name``, their ``faces`` and ``other_faces``, and ``similarity``, which
        is about 1 for one person and 0 for two.
    photos
        ``photo`` and ``other_photo``, which are one file or show copies of one face, with that
        face's ``name`` and ``other_name``.
    """

    people: pd.DataFrame
    photos: pd.DataFrame

    def __repr__(self) -> str:
        people, photos = self.people["name"].nunique(), self.photos["photo"].nunique()
        return f"<Overlap: {people:,} of the people and {photos:,} of the photos>"

    def _repr_html_(self) -> str:
        tables = (table.to_html(max_rows=12, border=0) for table in (self.people, self.photos))
        return f"<p>{repr(self)[1:-1]}</p>{''.join(tables)}"


def overlap(gallery: Gallery, other: Gallery | PathLike) -> Overlap:
    """The ``people`` and the ``photos`` that are also in another gallery, or in its folder.

    People are matched by their faces, whatever their names, and photos by their pixels. Both
    galleries must come from the same model. ``export(out, exclude=other)`` leaves these out.
    """
    from facelib.gallery.gallery import Gallery, open_gallery

    if isinstance(other, str | os.PathLike):
        other = open_gallery(other)
    if not isinstance(other, Gallery):
        raise InputError(f"expected a gallery or its folder, not a {type(other).__name__}")
    _check_models(gallery, other)
    sides = [(side.stored.faces["name"].to_numpy(), side.embeddings) for side in (gallery, other)]
    # The gallery with more people knows better how alike two of them are.
    scale = max(gallery.stored, other.stored, key=lambda side: side.faces["name"].nunique()).scale
    people = match_people(*sides[0], *sides[1], scale)
    if not scale.tells_people_apart:
        warnings.warn(
            "these features hardly tell people apart, so the shared people are unreliable",
            stacklevel=2,
        )
    people = people[people["similarity"] >= SAME_PERSON].reset_index(drop=True)
    return Overlap(people, _shared_photos(gallery, other))


def match_people(
    names: np.ndarray, X: np.ndarray, other_names: np.ndarray, other_X: np.ndarray, scale: Scale
) -> pd.DataFrame:
    """Each name with the other name or names most like it, the most alike first.

    `similarity` is the mean cosine between their faces, from 0 for two people to 1 for one.
    """
    (ours, counts), (theirs, other_counts) = (
        _means(names, X, scale),
        _means(other_names, other_X, scale),
    )
    rows = found = np.empty(0, int)
    if len(ours) and len(theirs):
        directions = unit_rows(theirs)
        near = nearest(directions, min(_CANDIDATES, len(theirs)), ours)[1]
        rows, found = np.indices(near.shape)[0].ravel(), near.ravel()
    cosine = np.vecdot(ours[rows], theirs[found])
    span = max(scale.same_mean - scale.other_mean, 1e-6)
    table = {
        "name": counts.index[rows],
        "other_name": other_counts.index[found],
        "faces": counts.to_numpy()[rows],
        "other_faces": other_counts.to_numpy()[found],
        "similarity": ((cosine.astype(float) - scale.other_mean) / span).round(3),
    }
    people = pd.DataFrame(table).sort_values("similarity", ascending=False, kind="stable")
    best = people.groupby("name")["similarity"].transform("max").clip(upper=1)
    return people[people["similarity"] >= best - _BEHIND_THE_BEST]


def _means(names: np.ndarray, X: np.ndarray, scale: Scale) -> tuple[np.ndarray, pd.Series]:
    groups = pd.DataFrame(scale.embed(X)[names != ""]).groupby(names[names != ""])
    return groups.mean().to_numpy(), groups.size()


def _check_models(gallery: Gallery, other: Gallery) -> None:
    ours, theirs = gallery.stored, other.stored
    problem = ""
    if ours.pipeline != theirs.pipeline:
        models = [side.features or side.pipeline for side in (ours, theirs)]
        problem = " and ".join(models)
        if models[0] == models[1]:
            problem = f"two {'fits' if ours.fitted else 'versions'} of {models[0]}"
    elif not ours.features:  # Embeddings do not name their model, but a face in both betrays it.
        tables = (_identified(side)[["sha256", *BOX]].reset_index() for side in (gallery, other))
        both = pd.merge(*tables, on=["sha256", *BOX]).query("sha256 != ''")
        A, B = ours.embeddings[both["index_x"]], theirs.embeddings[both["index_y"]]
        if len(both) and np.median(np.vecdot(ours.scale.embed(A), ours.scale.embed(B))) < 0.5:
            problem = "the same faces have other embeddings"
    if problem:
        raise InputError(
            f"{gallery.folder} and {other.folder} were made with different models ({problem}), "
            "so their faces cannot be compared. Run `clean_photos` on both with the same "
            'model, such as `features="sface"`'
        )


def _identified(gallery: Gallery) -> pd.DataFrame:
    """The faces, with no hash for a photo that was never seen: its stand-in is only its path."""
    faces = gallery.stored.faces
    real = faces["sha256"] != faces["photo"].map(stand_in_hash)
    return faces.assign(sha256=faces["sha256"].where(real, ""))


def _shared_photos(gallery: Gallery, other: Gallery) -> pd.DataFrame:
    sides, n = (gallery, other), len(gallery.embeddings)
    faces = pd.concat([_identified(side) for side in sides], ignore_index=True)
    faces["group"] = find_copies(
        faces,
        np.vstack([side.embeddings for side in sides]),
        np.vstack([side.stored.points for side in sides]),
        [small for side in sides for small in side.thumbnails(np.arange(len(side.embeddings)))],
        boundary=n,
    )
    found = []
    for key, missing in (("group", -1), ("sha256", "")):
        rows = faces.loc[faces[key] != missing, [key, "photo", "name"]]
        theirs = rows[rows.index >= n].rename(
            columns={"photo": "other_photo", "name": "other_name"}
        )
        found.append(rows[rows.index < n].merge(theirs, on=key).drop(columns=key))
    found[0] = found[0].sort_values("name", key=lambda name: name == "", kind="stable")
    pairs = pd.concat(found).drop_duplicates(["photo", "other_photo"])
    return pairs.sort_values(["photo", "other_photo"], ignore_index=True)
