"""From a crawl to its faces and their embeddings, before any name is decided."""

import os
import warnings
from collections.abc import Sequence
from dataclasses import astuple, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from facelib.credits import CREDIT_COLUMNS, Credit, read_credits
from facelib.errors import InputError
from facelib.faces.crawl import BOX, Crawl, locate
from facelib.faces.extract import at_boxes
from facelib.faces.pipelines import PIPELINES, prepare
from facelib.faces.record import Faces
from facelib.faces.table import face_rows
from facelib.files import PathLike, sha256_of
from facelib.gallery.copies import find_copies
from facelib.gallery.corrections import stand_in_hash
from facelib.gallery.listing import once_per_face
from facelib.gallery.quality import measure_quality
from facelib.gallery.store import Found, Stored
from facelib.gallery.thumbnails import read_thumbnails, thumbnail_columns
from facelib.search.features import as_features
from facelib.spelling import usual_spellings


def from_photos(
    crawl: Crawl, home: Path, features: str, fitted: dict[str, Any], scheduler: str | None
) -> tuple[Found, list[bytes]]:
    """Find and describe the faces, for the gallery in ``home``. Also returns their thumbnails."""
    paths = crawl.paths
    prepared = prepare(features, paths, fitted, scheduler)
    photos = prepared.run(paths, scheduler)
    problems = [(photo, f.problem) for photo, f in zip(crawl.photos, photos, strict=True) if not f]
    if len(problems) == len(photos):
        photo, problem = problems[0]
        raise InputError(f"{crawl.root}: no face in any photo (the first, {photo}: {problem})")
    found, thumbnails = _assemble(replace(crawl, skipped=crawl.skipped + problems), home, photos)
    key = prepared.pipeline.key
    return replace(found, features=features, pipeline=key, fitted=prepared.fitted), thumbnails


def from_embeddings(
    crawl: Crawl, home: Path, X: np.ndarray, previous: Stored | None
) -> tuple[Found, list[bytes]]:
    """The same for a table with a row for each face. A face stays even if its photo is absent."""
    if len(X) != len(crawl.photos):
        raise InputError(
            f"`embeddings` has {len(X):,} rows, but the table has {len(crawl.photos):,} faces"
        )
    rows = pd.DataFrame(crawl.boxes, columns=BOX).assign(photo=crawl.photos, given_name="")
    first, listing = once_per_face(rows)
    for row in np.setdiff1d(rows.index, first):
        if not np.allclose(X[row], X[first[listing["face"][row]]], rtol=1e-3, atol=1e-5):
            raise InputError(
                f"the table lists the box {crawl.boxes[row]} of {crawl.photos[row]} twice, "
                "with different `embeddings`; each face needs a box of its own"
            )
    places, boxes = rows.groupby("photo", sort=False).indices, rows[BOX].to_numpy(np.int32)
    seen = at_boxes([locate(crawl.root, p) for p in places], [boxes[i] for i in places.values()])
    absent = [photo for photo, found in zip(places, seen, strict=True) if found.problem]
    known, pictures = _seen_before(previous, absent) if previous else ({}, {})
    records, unseen = {}, []
    no_points, no_score = np.full((1, 5, 2), np.nan, "f4"), np.full(1, np.nan, "f4")
    for (photo, here), found in zip(places.items(), seen, strict=True):
        if found.problem:
            if any(found.size):
                raise InputError(f"the table does not match {photo}: {found.problem}")
            unseen.append(f"{photo}: {found.problem}")
        sha256, size = known.get(photo, (stand_in_hash(photo), found.size))
        if found.sha256:
            sha256, size = found.sha256, found.size
        smalls = found.thumbnails or [pictures.get((photo, *boxes[row]), b"") for row in here]
        for row, small in zip(here, smalls, strict=True):
            one = slice(row, row + 1)
            records[row] = Faces(boxes[one], no_points, no_score, X[one], (small,), sha256, size)
    if unseen:
        warnings.warn(
            f"{len(unseen):,} of {len(places):,} photos are not at hand (the first, {unseen[0]}). "
            "Their faces get names, but cannot be exported",
            stacklevel=1,
        )
    return _assemble(crawl, home, [records[row] for row in rows.index])


def with_measures(found: Found, thumbnails: list[bytes], previous: Found | None) -> Found:
    """Add what the pixels show: each face's quality, and which faces are copies."""
    verdicts = dict(previous.compared.itertuples(index=False)) if previous else {}
    copies = find_copies(found.faces, found.embeddings, found.points, thumbnails, verdicts=verdicts)
    quality = measure_quality(found.faces, found.points, thumbnails)
    faces = found.faces.assign(**quality, **thumbnail_columns(thumbnails))
    compared = pd.DataFrame(verdicts.items(), columns=["pair", "copy"])
    return replace(found, faces=faces.assign(duplicate_group=copies), compared=compared)


def with_todays_measures(stored: Stored) -> Stored:
    """Add what an earlier format lacks: its thumbnails' hashes and, for format 1, its measures.

    That format judged copies by their features, which misses many.
    """
    faces = stored.faces
    if "thumbnail_hash" in faces:
        return stored
    thumbnails = read_thumbnails(stored, faces.index.to_numpy())
    if faces["sharpness"].notna().any() or not any(thumbnails):
        return replace(stored, faces=faces.assign(**thumbnail_columns(thumbnails)))
    measured = with_measures(stored, thumbnails, None)
    return replace(stored, faces=measured.faces, compared=measured.compared)


def kept_features(found: Found) -> str:
    """The value of ``features`` that describes new faces as this gallery's were described."""
    home = found.folder
    if found.features in PIPELINES:
        return found.features
    if not found.features:
        raise InputError(f"{home} was made from your own embeddings, so it needs `embeddings`")
    recorded = Path(found.features)
    present = [path for path in (recorded, home / recorded.name) if path.is_file()]
    for path in present:
        if sha256_of(path) in found.pipeline:
            return str(path.absolute())
    raise InputError(
        f"the model of {home}, {recorded}, {'has changed' if present else 'is missing'}. Put the "
        "original back, or into the gallery's folder; or run `clean_photos` with `features` to "
        "describe the faces anew, which keeps the corrections"
    )


def read_embeddings(source: ArrayLike | PathLike) -> np.ndarray:
    """An array of the user's, or the .npy file that holds it."""
    if isinstance(source, str | os.PathLike):
        with Path(source).expanduser().open("rb") as stream:
            try:
                source = np.lib.format.read_array(stream, allow_pickle=False)
            except ValueError as error:
                raise InputError(
                    f"{source} is not an array of numbers saved by numpy.save ({error})"
                ) from error
    return as_features(source, "`embeddings`")


def _seen_before(previous: Stored, photos: list[str]) -> tuple[dict, dict]:
    """What the gallery has of photos that are out of reach: hash and size, and the thumbnails."""
    faces = previous.faces[previous.faces["photo"].isin(photos)]
    sizes = faces[["photo", "sha256", "width", "height"]].itertuples(index=False)
    places = faces[["photo", *BOX]].itertuples(index=False, name=None)
    pictures = dict(zip(places, read_thumbnails(previous, faces.index.to_numpy()), strict=True))
    return {photo: (sha256, (width, height)) for photo, sha256, width, height in sizes}, pictures


def _assemble(crawl: Crawl, home: Path, photos: Sequence[Faces]) -> tuple[Found, list[bytes]]:
    """``photos`` has the faces of each row of the crawl."""
    spelling = usual_spellings([*crawl.names, *crawl.listed])
    table = _credits(crawl).assign(
        photo=crawl.photos, given_name=[spelling[n] for n in crawl.names]
    )
    rows = face_rows(table, photos)
    first, listing = once_per_face(rows)
    usable = [faces for faces in photos if faces]
    X = np.concatenate([faces.X for faces in usable])
    home = home.resolve()
    nearby = os.path.relpath(crawl.root, home) if home.drive == crawl.root.drive else crawl.root
    found = Found(
        folder=home,
        roots=[str(crawl.root), Path(nearby).as_posix()],
        features="",
        pipeline=f"embeddings dimensions={X.shape[1]}",
        fitted={},
        listed=sorted(set(spelling.values()) - {""}),
        faces=rows.iloc[first].reset_index(drop=True),
        listing=listing,
        embeddings=X if len(first) == len(X) else X[first],
        points=np.concatenate([faces.points for faces in usable])[first],
        skipped=pd.DataFrame(sorted(set(crawl.skipped)), columns=["photo", "reason"]),
        compared=pd.DataFrame(),
    )
    thumbnails = [thumbnail for faces in usable for thumbnail in faces.thumbnails]
    return found, [thumbnails[row] for row in first]


def _credits(crawl: Crawl) -> pd.DataFrame:
    """Each photo's credits: from the table that lists it, or else the sources.csv beside it."""
    places = [os.path.split(path) for path in crawl.paths]
    by_folder = {folder: read_credits(Path(folder)) for folder in {place[0] for place in places}}
    unknown = astuple(Credit())
    rows = [
        astuple(by_folder[folder][file]) if file in by_folder[folder] else unknown
        for folder, file in places
    ]
    credits = pd.DataFrame(rows, columns=CREDIT_COLUMNS)
    for column in credits.columns.intersection(list(crawl.columns)):
        pairs = zip(crawl.columns[column], credits[column], strict=True)
        credits[column] = [listed or beside for listed, beside in pairs]
    return credits
