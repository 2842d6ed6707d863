"""The one place that knows what a gallery holds now.

That is gallery.npz under the log of corrections. Any object, view or run may have changed either
file, so each look starts by checking both. A look never writes.
"""

import threading
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from facelib import folders
from facelib.clean.labels import Survey
from facelib.errors import InputError
from facelib.files import Table
from facelib.gallery.build import with_todays_measures
from facelib.gallery.corrections import COLUMNS
from facelib.gallery.decide import decide, survey
from facelib.gallery.log import add_to_log, read_given, read_log, same_decisions
from facelib.gallery.stamp import file_state
from facelib.gallery.store import Stored, load_gallery
from facelib.gallery.thumbnails import read_thumbnails
from facelib.gallery.write import check_unedited, remove_unused, with_pictures, write_files
from facelib.spelling import name_key


class _Look(NamedTuple):
    gallery_file: str
    log_file: str
    """The states of the two files."""
    written: Stored
    """What gallery.npz holds."""
    stored: Stored
    """The same under the log."""


class State:
    """A gallery's folder, as any number of threads and processes share it."""

    def __init__(self, path: Path) -> None:
        """``path`` is the folder, or the gallery.npz in it."""
        self._file = (path / folders.GALLERY_FILE if path.is_dir() else path).absolute()
        seen, written = file_state([self._file]), load_gallery(path)
        self.folder = written.folder
        self._seen = _Look(seen, "", written, written)
        self._surveyed: tuple[Stored, Survey] | None = None
        self._looking = threading.RLock()

    @property
    def last(self) -> Stored:
        """As at the last look, for what must not wait while the names are decided."""
        return self._seen.stored

    def current(self) -> Stored:
        return self._look().stored

    def is_written(self) -> bool:
        """Whether the folder's files show every decision."""
        look = self._look()
        return look.stored.faces is look.written.faces

    def forget_changes(self) -> None:
        """After a run that found nothing to do."""
        look = self._look()
        self._seen = look._replace(stored=replace(look.stored, changes=look.stored.changes[:0]))

    def check_writable(self) -> None:
        check_unedited(self.folder, self._look().written)

    def record(self, corrections: Table) -> None:
        """Store decisions at once, without deciding again and without waiting for a run."""
        if not self._file.exists():
            raise InputError(f"{self._file} is out of reach or gone, so nothing was stored")
        last = self.last
        add_to_log(self.folder, last.log, read_given(corrections), last.faces, last.listed)

    def write(self) -> Stored:
        """Bring every file up to date, in today's format."""
        with folders.writing(self.folder):
            look = self._look()
            stored = look.stored
            if not stored.thumbnails:
                stored = with_pictures(
                    stored, read_thumbnails(stored, stored.faces.index.to_numpy())
                )
            write_files(stored, look.written)
            with self._looking:
                self._seen = _Look(file_state([self._file]), look.log_file, stored, stored)
            if not look.written.thumbnails:
                remove_unused(stored)
        return stored

    def survey(self, stored: Stored | None = None) -> Survey:
        """The slow half of cleaning, done once. Called early, it speeds the first correction."""
        stored = stored or self.last
        with self._looking:
            if self._surveyed is None or not _same_faces(self._surveyed[0], stored):
                self._surveyed = stored, survey(stored)
            return self._surveyed[1]

    def _look(self) -> _Look:
        with self._looking:
            seen = self._seen
            states = file_state([self._file]), file_state([self.folder / folders.CORRECTIONS_FILE])
            if states == seen[:2] or not self._file.exists():  # Out of reach is not deleted.
                return seen
            written, before = seen.written, seen.stored
            if states[0] != seen.gallery_file:
                written = before = load_gallery(self._file)
            log = read_log(self.folder, written.log)
            if same_decisions(log, before.log) and not (before is written and _disobeys(written)):
                stored = replace(before, log=log[COLUMNS])
            else:
                before = with_todays_measures(before)
                stored = decide(before, self.survey(before), log, before)
            self._seen = _Look(*states, written, stored)
            return self._seen


def _disobeys(written: Stored) -> bool:
    """Whether an earlier release gave a face another name than its user did.

    Those releases passed over the copies of a corrected face, and ran two renames into one.
    """
    if written.thumbnails or written.log.empty:
        return False
    measured = with_todays_measures(written)
    faces, said = measured.faces, measured.said
    as_filed = (faces["status"] == "kept") & (faces["caption"] == faces["given_name"])
    filed = [said.merges.get(name, name) for name in faces["given_name"]]
    due = np.select([said.fixed, as_filed], [said.names, np.array(filed, object)], faces["name"])
    return list(map(name_key, due)) != list(map(name_key, faces["name"]))


def _same_faces(one: Stored, other: Stored) -> bool:
    columns = ["photo", "sha256", "duplicate_group"]
    return one is other or (
        np.array_equal(one.embeddings, other.embeddings)
        and np.array_equal(one.listing, other.listing)
        and np.array_equal(one.faces[columns], other.faces[columns])
    )
