"""Bring a gallery's folder up to date with its photos, and write its files."""

import warnings
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from facelib.errors import InputError
from facelib.faces.crawl import Crawl
from facelib.faces.pipelines import PIPELINES
from facelib.files import Table, replacing, sha256_of, write_csv
from facelib.folders import CORRECTIONS_FILE, GALLERY_FILE, GALLERY_MARK
from facelib.gallery import corrections as log
from facelib.gallery.build import from_embeddings, from_photos, with_measures
from facelib.gallery.decide import decide, survey
from facelib.gallery.review.page import write_page
from facelib.gallery.review.previews import remove_unused, write_previews
from facelib.gallery.stamp import Stamp, file_state
from facelib.gallery.store import Damaged, Found, Stored, load_gallery, salvage_log, save_gallery
from facelib.gallery.summary import summary
from facelib.gallery.thumbnails import write_chunks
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
    new = log.NO_CORRECTIONS if corrections is None else log.read_corrections(corrections)
    previous, copy = _previous(out)
    log.read_log(out, copy)  # A damaged log should stop the run before the long work.
    if embeddings is not None:
        found, thumbnails = from_embeddings(crawl, out, embeddings, previous)
    else:
        features = features or (kept_features(previous, out) if previous else stamp.features)
        fitted = previous.fitted if previous and previous.features == features else {}
        found, thumbnails = from_photos(crawl, out, features or "sface", fitted, scheduler)
    if previous:
        _warn_of_losses(previous, found, out)
    with busy(f"Finding the copies among {len(found.faces):,} faces"):
        found = with_measures(found, thumbnails, previous)
    with busy("Grouping the faces into people"):
        surveyed = survey(found)

    (out / GALLERY_MARK).touch()
    log.add_to_log(out, copy, new, found.faces, found.listed)
    applied = file_state([out / CORRECTIONS_FILE])
    stored = decide(found, surveyed, log.read_log(out, copy), previous)
    stored = replace(stored, chunks=write_chunks(out, stored, thumbnails))
    previews = write_previews(stored, out)
    write_files(stored, out)
    remove_unused(out, {*stored.chunks, *previews})
    return stored, Stamp(features=found.features, log=applied, messages=summary(stored))


def write_files(stored: Stored, out: Path) -> None:
    """No file is replaced until all are written, and then gallery.npz goes first."""
    with ExitStack() as drafts:

        def draft(name: str) -> Path:
            return drafts.enter_context(replacing(out / name))

        write_page(stored, draft("review.html"))
        write_csv(stored.faces_csv, draft("faces.csv"))
        write_csv(stored.findings, draft("findings.csv"))
        write_csv(stored.skipped, draft("skipped.csv"))
        save_gallery(stored, draft(GALLERY_FILE))


def kept_features(found: Found, home: Path) -> str:
    """The value of ``features`` that describes new faces as this gallery's were described."""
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


def _previous(out: Path) -> tuple[Stored | None, pd.DataFrame]:
    """The gallery that is there, if it can be read, and its copy of the log."""
    path = out / GALLERY_FILE
    if not path.exists():
        return None, log.NO_CORRECTIONS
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
        return None, log.NO_CORRECTIONS if copy is None else copy
    return stored, stored.log


def _warn_of_losses(previous: Stored, found: Found, out: Path) -> None:
    gone = ~previous.faces["sha256"].isin(found.faces["sha256"])
    if gone.mean() > 0.5 or (gone.any() and previous.roots[0] != found.roots[0]):
        warnings.warn(
            f"{out} came from other photos ({previous.roots[0]}): {gone.sum():,} of its "
            f"{len(gone):,} faces are not among these, and leave it. Its corrections are kept. "
            "To add photos instead, put the old and the new in one folder or one table, and "
            "clean that",
            stacklevel=1,
        )
    if previous.features == found.features not in PIPELINES and previous.pipeline != found.pipeline:
        warnings.warn(
            f"the model of {out} has changed, so its faces are described anew", stacklevel=1
        )
