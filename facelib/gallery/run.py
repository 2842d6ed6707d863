"""One run of `clean_photos`. Nothing heavy is imported until there is work to do."""

from __future__ import annotations

import hashlib
import os
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from facelib import folders
from facelib.errors import InputError
from facelib.faces.crawl import read_crawl
from facelib.files import PathLike, Table, read_table, sha256_of
from facelib.gallery.stamp import file_state, input_state, output_state, read_stamp, write_stamp

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from facelib.gallery.store import Stored


def run_clean(
    photos: Table,
    out: PathLike,
    features: PathLike | None = None,
    embeddings: ArrayLike | PathLike | None = None,
    corrections: Table | None = None,
    scheduler: str | None = None,
) -> tuple[Stored | None, list[str]]:
    """Return what was stored, or None if nothing had changed; and the gallery's summary."""
    if features is not None and embeddings is not None:
        raise InputError("give `features` or `embeddings`, not both: no model runs on embeddings")
    out = Path(out).expanduser()
    marks = folders.GALLERY_FILE, folders.GALLERY_MARK, folders.CORRECTIONS_FILE
    folders.check_ours(out, "a gallery", *marks)
    out, chosen, given = out.resolve(), _chosen(features), _digest(corrections)
    crawl = read_crawl(photos, out, boxes=embeddings is not None)
    inputs, X = input_state(crawl), None
    if embeddings is not None:
        from facelib.gallery.build import read_embeddings

        X = read_embeddings(embeddings)
        inputs += hashlib.sha256(X.data).hexdigest()
    with folders.writing(out):
        stamp = read_stamp(out)
        if (
            (stamp.inputs, stamp.outputs) == (inputs, output_state(out, stamp.features))
            and stamp.log == file_state([out / folders.CORRECTIONS_FILE])
            and chosen in (None, stamp.features)
            and given in ("", stamp.corrections)
        ):
            return None, stamp.messages
        from facelib.gallery.update import update_gallery

        stored, stamp = update_gallery(crawl, out, stamp, chosen, X, corrections, scheduler)
        outputs = output_state(out, stamp.features)
        write_stamp(out, replace(stamp, inputs=inputs, outputs=outputs, corrections=given))
    return stored, stamp.messages


def _chosen(features: PathLike | None) -> str | None:
    """A pipeline's name, or the whole path of a model."""
    if features is None:
        return None
    path = Path(features).expanduser()
    return str(path.absolute()) if path.suffix and path.is_file() else os.fspath(features)


def _digest(corrections: Table | None) -> str:
    if corrections is None:
        return ""
    if isinstance(corrections, str | os.PathLike):
        return sha256_of(Path(corrections).expanduser())
    rows, _ = read_table(corrections, [], "corrections")
    return hashlib.sha256(rows.to_csv().encode()).hexdigest()
