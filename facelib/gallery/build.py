"""From a crawl and its corrections to a gallery."""

import os
from collections.abc import Sequence
from dataclasses import astuple
from pathlib import Path

import numpy as np
import pandas as pd

from facelib import files
from facelib.clean.labels import clean_faces
from facelib.clean.scale import SFACE_SCALE
from facelib.credits import CREDIT_COLUMNS, Credit, read_credits
from facelib.errors import InputError
from facelib.faces.extract import extract
from facelib.faces.gist import Gist, fit_gist
from facelib.faces.record import Faces, Pipeline
from facelib.faces.sface import SFace
from facelib.faces.viola_jones import ViolaJones
from facelib.gallery import corrections
from facelib.gallery.crawl import Crawl, locate
from facelib.gallery.spelling import usual_spellings
from facelib.gallery.store import Gallery, field_values


def build_gallery(
    crawl: Crawl,
    home: Path,
    *,
    features: str,
    previous: Gallery | None = None,
    new_corrections: pd.DataFrame = corrections.NO_CORRECTIONS,
    scheduler: str | None = None,
) -> tuple[Gallery, list[bytes]]:
    """Clean a crawl for the folder ``home``; return the gallery and each face's thumbnail.

    Of the ``previous`` gallery only the corrections and the fitted gist pipeline carry over.
    """
    paths = [locate(crawl.root, photo) for photo in crawl.photos]
    spelling = usual_spellings([*crawl.names, *crawl.listed])
    listed = sorted(set(spelling.values()) - {""})
    photos = _credits(crawl, paths).assign(
        photo=crawl.photos, given_name=[spelling[name] for name in crawl.names]
    )
    pipeline, found = _find_faces(features, previous, paths, scheduler)
    photos["sha256"] = [faces.sha256 for faces in found]
    photos[["width", "height"]] = [faces.size for faces in found]
    problems = [(photo, f.problem) for photo, f in zip(crawl.photos, found, strict=True) if not f]
    usable = [faces for faces in found if faces]
    if not usable:
        photo, problem = problems[0]
        raise InputError(f"{crawl.root}: no face in any photo (the first, {photo}: {problem})")

    groups = np.repeat(np.arange(len(found)), [len(faces) for faces in found])
    faces = photos.iloc[groups].reset_index(drop=True)
    faces[corrections.BOX] = np.concatenate([faces.boxes for faces in usable])
    rows = corrections.add_corrections(
        previous.corrections if previous else corrections.NO_CORRECTIONS,
        new_corrections,
        dict(zip(crawl.photos, (faces.sha256 for faces in found), strict=True)),
        listed,
    )
    latest, _ = corrections.match_corrections(rows, faces)
    y = faces["given_name"].to_numpy(object, copy=True)
    y[latest >= 0] = rows["name"].to_numpy(object)[latest[latest >= 0]]
    X = np.concatenate([faces.features for faces in usable])
    usual = SFACE_SCALE if features == "sface" else None
    cleaned = clean_faces(X, y, groups=groups, fixed=latest >= 0, usual=usual)

    gallery = Gallery(
        roots=(str(crawl.root), _seen_from(home, crawl.root)),
        pipeline=pipeline.key,
        gist=field_values(pipeline) if isinstance(pipeline, Gist) else {},
        faces=faces.assign(
            name=cleaned.labels,
            confidence=cleaned.confidence.astype(float).round(4),
            status=cleaned.status,
            duplicate_group=cleaned.duplicate_group,
        ),
        features=X,
        points=np.concatenate([faces.points for faces in usable]),
        scale=cleaned.scale,
        findings=_with_faceless(
            cleaned.findings, set(listed) - set(y) - set(faces["given_name"].unique())
        ),
        skipped=pd.DataFrame(sorted({*crawl.skipped, *problems}), columns=["photo", "reason"]),
        corrections=rows,
    )
    return gallery, [thumbnail for faces in usable for thumbnail in faces.thumbnails]


def _find_faces(
    features: str, previous: Gallery | None, paths: Sequence[Path], scheduler: str | None
) -> tuple[Pipeline, list[Faces]]:
    if features == "sface":
        sface = SFace()
        return sface, extract(paths, sface, scheduler=scheduler)
    found = extract(paths, ViolaJones(), scheduler=scheduler)
    if previous and previous.gist and Gist(**previous.gist).key == previous.pipeline:
        gist = Gist(**previous.gist)
    else:
        gist = fit_gist(paths, found=found, scheduler=scheduler)
    return gist, extract(paths, gist, found=found, scheduler=scheduler)


def _credits(crawl: Crawl, paths: Sequence[Path]) -> pd.DataFrame:
    """Each photo's credits: from the table that lists it, or else the sources.csv beside it."""
    places = [os.path.split(path) for path in paths]
    by_folder = {folder: read_credits(Path(folder)) for folder in {place[0] for place in places}}
    unknown = astuple(Credit())
    rows = [
        astuple(by_folder[folder][file]) if file in by_folder[folder] else unknown
        for folder, file in places
    ]
    credits = pd.DataFrame(rows, columns=CREDIT_COLUMNS)
    if crawl.table:
        table = files.read_csv(crawl.table, ["photo", "name"]).drop_duplicates("photo")
        table = table.set_index("photo").loc[crawl.photos].reset_index()
        for column in table.columns.intersection(CREDIT_COLUMNS):
            credits[column] = table[column].where(table[column] != "", credits[column])
    return credits


def _with_faceless(findings: pd.DataFrame, names: set[str]) -> pd.DataFrame:
    rows = [("too_little_evidence", name, "", 0, "no face was found") for name in sorted(names)]
    return pd.DataFrame([*findings.itertuples(index=False), *rows], columns=findings.columns)


def _seen_from(home: Path, root: Path) -> str:
    home = home.resolve()
    return Path(os.path.relpath(root, home)).as_posix() if home.drive == root.drive else str(root)
