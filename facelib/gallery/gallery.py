"""The gallery as users hold it."""

import os
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from facelib import folders
from facelib.clean.labels import Survey
from facelib.credits import CREDIT_COLUMNS
from facelib.errors import InputError
from facelib.files import PathLike, Table
from facelib.gallery import corrections as log
from facelib.gallery import pictures
from facelib.gallery.decide import changes, decide, survey
from facelib.gallery.decisions import decisions_about
from facelib.gallery.export import export, left_out_lines
from facelib.gallery.export.options import export_options
from facelib.gallery.name import name
from facelib.gallery.overlap import Overlap, overlap
from facelib.gallery.run import run_clean
from facelib.gallery.selection import Rows
from facelib.gallery.stamp import file_state
from facelib.gallery.store import FACE_COLUMNS, Stored, load_gallery
from facelib.gallery.thumbnails import read_thumbnails, with_chunks
from facelib.gallery.update import write_files

Which: TypeAlias = str | Rows

_MORE_COLUMNS = [
    *("doubtful", "corrected", "reason", "runner_up", "person", "caption"),
    *("size", "sharpness", "yaw", "detector_score", "width", "height", *CREDIT_COLUMNS),
]


class Gallery:
    """Cleaned faces, kept in a folder. In a notebook it shows its counts, findings and faces.

    Attributes
    ----------
    faces
        A row per face: the columns of faces.csv, and the reason for each answer.
    embeddings
        The (n, d) array, in the same order.
    findings, skipped
        What to check about the names, and the files that gave no face.
    corrections
        Your decisions that are in force. One that is not ``matched`` waits for its photo.
    changes
        The faces whose name the last run or correction changed, from ``was`` to ``name``.
    """

    def __init__(self, folder: Path, stored: Stored) -> None:
        self.folder = folder
        self.stored = stored
        self._written = ""
        """The state of gallery.npz when it last held exactly ``stored``."""
        self._surveyed: tuple[Stored, Survey] | None = None

    @property
    def faces(self) -> pd.DataFrame:
        return _for_user(self.stored.faces.reindex(columns=[*FACE_COLUMNS, *_MORE_COLUMNS]))

    @property
    def embeddings(self) -> np.ndarray:
        view = self.stored.embeddings.view()
        view.flags.writeable = False
        return view

    @property
    def findings(self) -> pd.DataFrame:
        return _for_user(self.stored.findings)

    @property
    def skipped(self) -> pd.DataFrame:
        return _for_user(self.stored.skipped)

    @property
    def corrections(self) -> pd.DataFrame:
        return _for_user(self.stored.corrections)

    @property
    def changes(self) -> pd.DataFrame:
        return _for_user(self.stored.changes)

    name = name

    def export(
        self,
        out: PathLike,
        *,
        kind: str = "crops",
        margin: float | None = None,
        size: int | None = None,
        min_confidence: float = 0,
        min_size: int = 0,
        min_sharpness: float | None = None,
        max_yaw: float | None = None,
        min_detector_score: float | None = None,
        no_duplicates: bool = False,
        min_per_name: int | None = None,
        max_per_name: int | None = None,
        exclude: "Gallery | PathLike | Sequence[Gallery | PathLike] | None" = None,
        split: float | None = None,
        split_by: str = "name",
        pairs: int | None = None,
        seed: int = 0,
        photos: PathLike | None = None,
    ) -> pd.DataFrame:
        """Write the named faces into a folder per name, with a card; return the manifest.

        A name that two people claim waits until you settle it. The manifest's ``attrs`` count
        what was left out, as ``left_out`` and ``names_left_out``.

        Parameters
        ----------
        out
            A new folder, or this gallery's earlier export to replace.
        kind, margin, size
            ``"crops"`` with a margin, ``"aligned"`` crops or whole ``"photos"`` without their
            tags; a crop's longer side.
        min_confidence, min_size, min_sharpness, max_yaw, min_detector_score
            Limits on the columns of `faces`.
        no_duplicates
            Keep only the largest of each set of copies.
        min_per_name, max_per_name
            Leave out names with fewer faces; keep at most so many.
        exclude
            Leave out the `overlap` with these galleries.
        split, split_by
            The share for ``test/``: of the faces of each ``"name"``, or of the ``"people"``.
        pairs
            Write this many verification pairs in LFW's format.
        seed
            Decides the split, the cap and the pairs.
        photos
            Where the photos are now, if they moved.
        """
        options = export_options(locals())
        if exclude is None:
            exclude = []
        others = exclude if isinstance(exclude, list | tuple) else [exclude]
        manifest = export(_snapshot(self), out, options, [*map(_snapshot, others)], photos)
        for line in left_out_lines(manifest):
            print(line, file=sys.stderr)
        return manifest

    def overlap(self, other: "Gallery | PathLike") -> Overlap:
        """The ``people`` and the ``photos`` that are also in another gallery, or in its folder.

        People are matched by their faces, whatever their names, and photos by their pixels. Both
        galleries must come from the same model. ``export(out, exclude=other)`` leaves these out.
        """
        return overlap(_snapshot(self), _snapshot(other))

    def show(self, which: Which | None = None, *, limit: int = 120) -> pictures.Shown:
        """Pictures of a name's faces, or of rows of `faces`, `changes` or `name`'s answer.

        A solid red box marks a stranger, and a dashed one a renamed face.
        """
        return pictures.show(self.stored, which, limit)

    def correct(self, rows: Which, name: str, *, owner: bool = False) -> pd.DataFrame:
        """Give rows of `faces` this ``name``, or ``""`` for nobody listed; return the changes.

        The decision is stored, and moves only faces like these. With ``owner``, the whole name
        passes to their person. If ``rows`` is a name, it is merged into ``name`` or renamed to it,
        also for later photos.
        """
        if not isinstance(name, str):
            raise InputError(f'`name` must be text, or "" for nobody listed, not {name!r}')
        self.record(decisions_about(self.stored, rows, name, owner))
        return self.refresh()

    def withdraw(self, rows: Which) -> pd.DataFrame:
        """Take back the corrections of rows of `faces` or `corrections`, or a name's merge.

        The answers become what they would have been without them. Returns the changes.
        """
        self.record(decisions_about(self.stored, rows, None))
        return self.refresh()

    def review(self) -> Any:
        """The review page, live in a notebook's cell. It needs the ``review`` extra."""
        from facelib.gallery.review.widget import review

        return review(self)

    def record(self, decisions: Table) -> None:
        """Store the rows of a corrections file at once, without deciding again."""
        stored = self.stored
        new = log.read_corrections(decisions)
        log.add_to_log(self.folder, stored.log, new, stored.faces, stored.listed)

    def refresh(self) -> pd.DataFrame:
        """Take up whatever any view or run has stored, write the folder, and return the changes."""
        path = self.folder / folders.GALLERY_FILE
        with folders.writing(self.folder):
            written = self.stored if self._written == file_state([path]) else load_gallery(path)
            stored = self._under_log(written)
            if stored is written:
                stored = replace(stored, changes=changes(self.stored, stored.faces))
            else:
                stored = with_chunks(self.folder, stored)
                write_files(stored, self.folder)
            self.stored, self._written = stored, file_state([path])
        return self.changes

    def prepare(self, stored: Stored | None = None) -> Survey:
        """The slow half of cleaning, done once. Called early, it speeds the first correction."""
        stored, known = stored or self.stored, self._surveyed
        if known is None or not _same_faces(known[0], stored):
            self._surveyed = known = stored, survey(stored)
        return known[1]

    def thumbnails(self, rows: Sequence[int] | np.ndarray) -> list[bytes]:
        return read_thumbnails(self.stored, rows)

    def _under_log(self, stored: Stored) -> Stored:
        """``stored`` itself, unless the folder has corrections that it does not know yet."""
        latest = log.read_log(self.folder, stored.log)
        if log.same_rows(latest, stored.log):
            return stored
        return decide(stored, self.prepare(stored), latest, self.stored)

    def __repr__(self) -> str:
        faces = self.stored.faces
        named = faces["name"][faces["name"] != ""]
        return (
            f"<Gallery {self.folder.name!r}: {len(named):,} of {len(faces):,} faces named, "
            f"{named.nunique():,} names, {faces['doubtful'].sum():,} doubtful>"
        )

    def _repr_html_(self) -> str:
        return pictures.overview(self.stored)


def clean_photos(
    photos: Table,
    out: PathLike,
    *,
    features: PathLike | None = None,
    embeddings: ArrayLike | PathLike | None = None,
    corrections: Table | None = None,
    scheduler: str | None = None,
) -> Gallery:
    """Put the right names on weakly labelled photos, and return them as a `Gallery`.

    Parameters
    ----------
    photos
        A folder with a folder per name, or a CSV file or data frame with ``photo`` and ``name``.
    out
        A new or empty folder, or a gallery, which keeps its corrections and its ``features``.
    features
        ``"sface"`` (the default), ``"gist"`` (far weaker, but it needs no model), or the path of
        an ONNX file in InsightFace's convention.
    embeddings
        An (n, d) array or .npy file, in place of ``features``. The table then has a row per face,
        with its box ``x, y, w, h``.
    corrections
        A corrections file or data frame, which the gallery stores.
    scheduler
        The address of a Dask cluster that should process the photos.
    """
    stored, _ = run_clean(photos, out, features, embeddings, corrections, scheduler)
    folder = Path(out).expanduser().resolve()
    if stored is None:
        stored = load_gallery(folder)
        stored = replace(stored, changes=stored.changes[:0])
    return Gallery(folder, stored)


def open_gallery(folder: PathLike) -> Gallery:
    """Open a `Gallery` that this or an earlier release stored. Its photos are not needed."""
    path = Path(folder).expanduser()
    stored = load_gallery(path)
    gallery = Gallery((path if path.is_dir() else path.parent).resolve(), stored)
    # A kernel may have been killed between storing a decision and writing what follows from it.
    gallery.stored = gallery._under_log(stored)
    return gallery


def _snapshot(gallery: Gallery | PathLike) -> Stored:
    """What another gallery, or its folder, holds now."""
    if isinstance(gallery, str | os.PathLike):
        gallery = open_gallery(gallery)
    if not isinstance(gallery, Gallery):
        raise InputError(f"expected a gallery or its folder, not a {type(gallery).__name__}")
    return gallery.stored


def _for_user(table: pd.DataFrame) -> pd.DataFrame:
    """A copy, with the same types whether it was just computed or read from disk."""
    return table.astype(dict.fromkeys(table.columns[table.dtypes == "O"], "str")).copy()


def _same_faces(one: Stored, other: Stored) -> bool:
    columns = ["photo", "sha256", "duplicate_group"]
    return one.embeddings is other.embeddings or (
        np.array_equal(one.embeddings, other.embeddings)
        and np.array_equal(one.listing, other.listing)
        and np.array_equal(one.faces[columns], other.faces[columns])
    )
