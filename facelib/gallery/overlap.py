"""The people and the photos that two galleries share, whatever each calls them."""

import warnings
from dataclasses import dataclass

import numpy as np
import pandas as pd

from facelib.clean.scale import Scale
from facelib.errors import InputError
from facelib.faces.crawl import BOX
from facelib.gallery.copies import find_copies
from facelib.gallery.corrections import stand_in_hash
from facelib.gallery.store import Stored
from facelib.gallery.thumbnails import read_thumbnails
from facelib.search.features import unit_rows
from facelib.search.neighbors import nearest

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
        is about 1 for one person and 0 for two. ``other_name`` is empty for someone who has no
        name in the other gallery.
    photos
        ``photo`` and ``other_photo``, which are one file or show copies of one face, with that
        face's ``name`` and ``other_name``. Every shared photo of either gallery has a row, but
        among many copies not every pair has.
    """

    people: pd.DataFrame
    photos: pd.DataFrame

    def __repr__(self) -> str:
        people, photos = self.people["name"].nunique(), self.photos["photo"].nunique()
        return f"<Overlap: {people:,} of the people and {photos:,} of the photos>"

    def _repr_html_(self) -> str:
        tables = (table.to_html(max_rows=12, border=0) for table in (self.people, self.photos))
        return f"<p>{repr(self)[1:-1]}</p>{''.join(tables)}"


def overlap(stored: Stored, other: Stored) -> Overlap:
    """Match people by their faces, and photos by their pixels."""
    _check_models(stored, other)
    # The gallery with more people knows better how alike two of them are.
    scale = max(stored, other, key=lambda side: side.faces["name"].nunique()).scale
    if not scale.tells_people_apart:
        warnings.warn(
            "these features hardly tell people apart, so the shared people are unreliable",
            stacklevel=3,
        )
    return Overlap(_shared_people(stored, other, scale), _shared_photos(stored, other))


def _shared_people(stored: Stored, other: Stored, scale: Scale) -> pd.DataFrame:
    """Our names against theirs, and those that find none against their unnamed people."""
    ours, theirs = (side.faces["name"].to_numpy(object) for side in (stored, other))
    named = match_people(ours, stored.embeddings, theirs, other.embeddings, scale)
    named = named[named["similarity"] >= SAME_PERSON]

    person = other.faces["person"].to_numpy()
    strangers = np.where(person >= 0, person, -1 - np.arange(len(person))).astype(str)
    strangers = np.where(theirs == "", strangers, "")
    unmatched = np.where(stored.faces["name"].isin(named["name"]), "", ours)
    unnamed = match_people(unmatched, stored.embeddings, strangers, other.embeddings, scale)
    unnamed = unnamed[unnamed["similarity"] >= SAME_PERSON].drop_duplicates("name")
    return pd.concat([named, unnamed.assign(other_name="")], ignore_index=True).infer_objects()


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


def _check_models(ours: Stored, theirs: Stored) -> None:
    problem = ""
    if ours.pipeline != theirs.pipeline:
        models = [side.features or side.pipeline for side in (ours, theirs)]
        problem = " and ".join(models)
        if models[0] == models[1]:
            problem = f"two {'fits' if ours.fitted else 'versions'} of {models[0]}"
    elif not ours.features:  # Embeddings do not name their model, but a face in both betrays it.
        key = ["sha256", *BOX]
        tables = (_identified(side)[key].drop_duplicates().reset_index() for side in (ours, theirs))
        both = pd.merge(*(table[table["sha256"] != ""] for table in tables), on=key)
        A, B = ours.embeddings[both["index_x"]], theirs.embeddings[both["index_y"]]
        if len(both) and np.median(np.vecdot(ours.scale.embed(A), ours.scale.embed(B))) < 0.5:
            problem = "the same faces have other embeddings"
    if problem:
        raise InputError(
            f"{ours.folder} and {theirs.folder} were made with different models ({problem}), "
            "so their faces cannot be compared. Run `clean_photos` on both with the same "
            'model, such as `features="sface"`'
        )


def _identified(stored: Stored) -> pd.DataFrame:
    """The faces, with no hash for a photo that was never seen: its stand-in is only its path."""
    faces = stored.faces
    real = faces["sha256"] != faces["photo"].map(stand_in_hash)
    return faces.assign(sha256=faces["sha256"].where(real, ""))


def _shared_photos(stored: Stored, other: Stored) -> pd.DataFrame:
    sides, n = (stored, other), len(stored.embeddings)
    faces = pd.concat([_identified(side) for side in sides], ignore_index=True)
    faces["group"] = find_copies(
        faces,
        np.vstack([side.embeddings for side in sides]),
        np.vstack([side.points for side in sides]),
        [small for side in sides for small in read_thumbnails(side, range(len(side.faces)))],
        boundary=n,
    )
    found = []
    for key, missing in (("group", -1), ("sha256", "")):
        rows = faces.loc[faces[key] != missing, [key, "photo", "name"]]
        rows = rows.sort_values("name", key=lambda name: name == "", kind="stable")
        ours = rows[rows.index < n]
        theirs = rows[rows.index >= n].set_axis([key, "other_photo", "other_name"], axis=1)
        # Each photo is set against one of the other side, or a video's frames would give n² rows.
        found.append(ours.merge(theirs.drop_duplicates(key), on=key).drop(columns=key))
        found.append(ours.drop_duplicates(key).merge(theirs, on=key).drop(columns=key))
    pairs = pd.concat(found).drop_duplicates(["photo", "other_photo"])
    return pairs.sort_values(["photo", "other_photo"], ignore_index=True)
