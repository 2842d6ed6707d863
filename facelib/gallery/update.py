"""Bring a gallery's folder up to date with its photos."""

import warnings
from pathlib import Path

import numpy as np
import pandas as pd

from facelib.errors import InputError
from facelib.faces.crawl import Crawl, locate
from facelib.faces.pipelines import PIPELINES
from facelib.files import Table
from facelib.folders import CORRECTIONS_FILE, GALLERY_FILE, GALLERY_MARK
from facelib.gallery.build import (
    from_embeddings,
    from_photos,
    kept_features,
    with_measures,
    with_todays_measures,
)
from facelib.gallery.corrections import NO_CORRECTIONS
from facelib.gallery.decide import decide, survey
from facelib.gallery.log import add_to_log, follow_pictures, read_given, read_log, with_thumbnails
from facelib.gallery.review.images import write_previews
from facelib.gallery.stamp import Stamp, file_state
from facelib.gallery.store import Damaged, Found, Stored, load_gallery, photo_root, salvage_log
from facelib.gallery.summary import summary
from facelib.gallery.write import check_unedited, remove_unused, with_pictures, write_files
from facelib.reach import check_in_reach
from facelib.workers import busy


def update_gallery(
    crawl: Crawl,
    out: Path,
    stamp: Stamp,
    features: str | None,
    embeddings: np.ndarray | None,
    corrections: Table | None,
    scheduler: str | None,
) -> tuple[Stored, Stamp]:
    """Of an earlier gallery, only its corrections and its pipeline carry over."""
    new = read_given(corrections)
    previous, copy = _previous(out)
    # What would stop the run should do so before the long work.
    read_log(out, copy)
    check_unedited(out, previous)
    if embeddings is not None:
        found, thumbnails = from_embeddings(crawl, out, embeddings, previous)
    else:
        features = features or (kept_features(previous) if previous else stamp.features)
        fitted = previous.fitted if previous and previous.features == features else {}
        found, thumbnails = from_photos(crawl, out, features or "sface", fitted, scheduler)
    if previous:
        _check_losses(previous, found, crawl)
        if previous.features == found.features not in PIPELINES:
            _warn_of_new_model(previous, found)
    with busy(f"Finding the copies among {len(found.faces):,} faces"):
        found = with_measures(found, thumbnails, previous)
    with busy("Grouping the faces into people"):
        surveyed = survey(found)

    (out / GALLERY_MARK).touch()
    if previous:
        before = with_todays_measures(previous).faces
        new = with_thumbnails(new, before)
        follow_pictures(out, copy, before, found.faces)
    add_to_log(out, copy, new, found.faces, found.listed)
    applied = file_state([out / CORRECTIONS_FILE])
    stored = with_pictures(decide(found, surveyed, read_log(out, copy), previous), thumbnails)
    write_previews(stored)
    write_files(stored, previous)
    remove_unused(stored)
    return stored, Stamp(features=found.features, log=applied, messages=summary(stored))


def _previous(out: Path) -> tuple[Stored | None, pd.DataFrame]:
    """The gallery that is there, if it can be read, and its copy of the log."""
    path = out / GALLERY_FILE
    if not path.exists():
        return None, NO_CORRECTIONS
    try:
        stored = load_gallery(path)
    except Damaged as error:
        copy = salvage_log(path)
        if copy is None and not (out / CORRECTIONS_FILE).exists():
            raise InputError(
                f"{path} is damaged, and its corrections cannot be read. Restore it from a copy, "
                "or move it away and give the last file that you saved from review.html as "
                "`corrections`"
            ) from error
        warnings.warn(f"{path} is damaged, and is made again with its corrections", stacklevel=1)
        return None, NO_CORRECTIONS if copy is None else copy
    return stored, stored.log


def _check_losses(previous: Stored, found: Found, crawl: Crawl) -> None:
    """Stop if photos would leave that are only out of reach, or that give way to another crawl."""
    photos = previous.faces.drop_duplicates("photo")
    old_root = photo_root(previous)
    same_root, stays = old_root == crawl.root, photos["sha256"].isin(found.faces["sha256"])
    if same_root:
        stays |= photos["photo"].isin(found.faces["photo"])
    if stays.all():
        return
    leaving, listed = photos["photo"][~stays], set(crawl.photos)
    at_hand = photos["width"][~stays] > 0  # Embeddings may have come without their photos.
    paths = [locate(crawl.root, photo) for photo in leaving[at_hand]]
    unlisted = sum(photo not in listed and locate(old_root, photo).exists() for photo in leaving)
    if same_root:
        replaced = not stays.any() or unlisted > len(photos) / 2
    else:
        replaced = unlisted > 0 or stays.mean() < 0.5
    if same_root or not replaced:
        advice = (
            "Bring them back, or delete the link or the empty folder if they are gone for good."
        )
        check_in_reach(paths, crawl.root, advice)
    if replaced:
        raise InputError(
            f"{found.folder} came from other photos ({old_root}): {len(leaving):,} of its "
            f"{len(photos):,} would leave it, so nothing was changed. Give `out` a new folder; or "
            "put the old photos and the new in one folder or table; or delete its "
            f"{GALLERY_FILE} to replace the faces and keep the corrections"
        )


def _warn_of_new_model(previous: Stored, found: Found) -> None:
    if previous.pipeline != found.pipeline:
        warnings.warn(
            f"the model of {found.folder} has changed, so its faces are described anew",
            stacklevel=1,
        )
