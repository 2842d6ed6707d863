"""The gallery as users hold it."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from facelib.credits import CREDIT_COLUMNS
from facelib.errors import InputError
from facelib.faces.crawl import Photos
from facelib.files import PathLike, Table
from facelib.gallery import pictures
from facelib.gallery.decide import changes
from facelib.gallery.decisions import naming, withdrawing
from facelib.gallery.export import export, left_out_lines
from facelib.gallery.export.options import export_options
from facelib.gallery.log import next_time
from facelib.gallery.name import name_photos
from facelib.gallery.overlap import Overlap, overlap
from facelib.gallery.review.widget import review
from facelib.gallery.run import run_clean
from facelib.gallery.selection import Rows
from facelib.gallery.state import State
from facelib.gallery.store import FACE_COLUMNS, Stored
from facelib.gallery.thumbnails import read_thumbnails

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

    def __init__(self, state: State) -> None:
        self.folder = state.folder
        self._state = state
        self._seen = state.last
        """As `faces` last showed it, so that row numbers mean the faces that the user saw."""

    @property
    def stored(self) -> Stored:
        """What the gallery holds now, whichever object, view or run changed it last."""
        return self._state.current()

    @property
    def faces(self) -> pd.DataFrame:
        self._seen = self.stored
        return _for_user(self._seen.faces.reindex(columns=[*FACE_COLUMNS, *_MORE_COLUMNS]))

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
        others: Sequence[Any] = exclude if isinstance(exclude, list | tuple) else [exclude]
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

    def name(
        self,
        photos: Photos | None = None,
        top: int = 1,
        *,
        embeddings: ArrayLike | PathLike | None = None,
    ) -> pd.DataFrame:
        """Name the faces in ``photos``, given as for `find_faces`, or the rows of ``embeddings``.

        Returns up to ``top`` rows per face: ``photo, x, y, w, h, rank, name, score`` and the
        number of the ``face``. The name ``""`` at rank 1 means nobody listed. A face that is in
        the gallery gets the gallery's own answer.
        """
        return name_photos(self.stored, photos, top, embeddings)

    def correct(self, rows: Which, name: str, *, owner: bool = False) -> pd.DataFrame:
        """Give rows of `faces` this ``name``, or ``""`` for nobody listed; return the changes.

        The decision is stored, and moves only faces like these. With ``owner``, the whole name
        passes to their person. If ``rows`` is a name, it is merged into ``name`` or renamed to it,
        also for later photos.
        """
        return self._decide(naming(self.stored, self._seen, rows, name, owner))

    def withdraw(self, rows: Which) -> pd.DataFrame:
        """Take back the corrections of rows of `faces` or `corrections`; return the changes.

        The answers become what they would have been without them. If ``rows`` is a name, the
        newest merge from it or into it is taken back.
        """
        return self._decide(withdrawing(self.stored, self._seen, rows))

    def review(self) -> Any:
        """The review page, live in a notebook's cell. It needs the ``review`` extra."""
        return review(self._state)

    def apply(self, corrections: Table) -> pd.DataFrame:
        """Store the rows of a corrections file, write the folder, and return the changes."""
        before = self.stored
        self._state.check_writable()
        self._state.record(corrections)
        return _for_user(changes(before, self._state.write().faces))

    def thumbnails(self, rows: Sequence[int] | np.ndarray) -> list[bytes]:
        return read_thumbnails(self.stored, rows)

    def _decide(self, rows: pd.DataFrame) -> pd.DataFrame:
        return self.apply(rows.assign(decided_at=next_time(self.stored.log)))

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
        ``"sface"`` (the default), ``"gist"`` or ``"gist-plain"`` (far weaker, but they need no
        model), or the path of an ONNX file in InsightFace's convention.
    embeddings
        An (n, d) array or .npy file, in place of ``features``. The table then has a row per face,
        with its box ``x, y, w, h``.
    corrections
        A corrections file or data frame, which the gallery stores.
    scheduler
        The address of a Dask cluster that should process the photos.
    """
    stored, _ = run_clean(photos, out, features, embeddings, corrections, scheduler)
    state = State(Path(out).expanduser())
    if stored is None:
        state.forget_changes()
    return Gallery(state)


def open_gallery(folder: PathLike) -> Gallery:
    """Open a `Gallery` that this or an earlier release stored. Its photos are not needed."""
    state = State(Path(folder).expanduser())
    state.current()  # A damaged log is reported now.
    return Gallery(state)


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
