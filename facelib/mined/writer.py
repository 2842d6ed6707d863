"""Write a data set as its pages come, so that a run that is killed can end as an unbroken one.

Crops go to disk before the journal counts their pages as done. Until then the folder's ledger
lists them, so the next run can remove them and mine those pages again. The ledger then starts
anew, which keeps memory flat. The record is completed after all other files, and the journal goes.
"""

import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

import pandas as pd

from facelib import folders
from facelib.errors import InputError, Unavailable
from facelib.files import sha256_of, write_csv
from facelib.mined.card import card
from facelib.mined.harvest import COLUMNS, SKIPPED_COLUMNS
from facelib.mined.journal import Journal
from facelib.mined.record import (
    CARD,
    FACES,
    JOURNAL,
    RECORD,
    SKIPPED,
    Record,
    is_complete,
    read_record,
)
from facelib.mined.sources import Harvests
from facelib.mined.statistics import COUNTED, statistics
from facelib.outputs import LEDGER, Output

_SAVE_EVERY_SECONDS = 1.0


@contextmanager
def writing_dataset(folder: Path, record: Record) -> Iterator["Writer | None"]:
    """Lock the folder, and begin or resume its data set. None if it is complete."""
    with folders.writing(folder):
        is_complete(folder, record)  # Another run may have begun here meanwhile.
        if not (folder / RECORD).exists():
            Output(folder).write({RECORD: record.to_bytes()})
        if read_record(folder).counts is None:
            for draft in folder.glob("*/.partial-*.jpg"):
                draft.unlink()
                with suppress(OSError):  # torchvision refuses a folder without an image.
                    draft.parent.rmdir()
            try:
                with closing(Journal(folder / JOURNAL)) as journal:
                    yield Writer(folder, journal, read_record(folder))
            except sqlite3.Error as error:
                raise Unavailable(
                    f"{folder / JOURNAL}: {error}. If the disk is full, make room and repeat the "
                    "call; if the file is damaged, mine into a new folder"
                ) from error
            except _NoBiography:
                _remove(folder, JOURNAL, RECORD)
                raise
        else:
            yield None
        # A complete data set is never written again, so it needs no list of what may be replaced.
        _remove(folder, LEDGER, JOURNAL)


class _NoBiography(InputError):
    """The source is a mistake, so `out` stays free for the right one."""


class Writer:
    def __init__(self, folder: Path, journal: Journal, record: Record) -> None:
        self._folder, self._journal, self._record = folder, journal, record
        self._unsaved: dict[str, bytes] = {}
        self.position = journal.position
        output = Output(folder)
        output.check([FACES, SKIPPED, CARD])
        uncounted = [file for file in output.files() - {RECORD} if not journal.hash_of(file)]
        output.write({}, remove=uncounted)

    def write(self, harvests: Harvests, limit: int | None) -> None:
        """Add pages until there are no more, or ``limit`` of them have a face. Then finish."""
        journal, saved_at = self._journal, time.monotonic()
        while journal.pages_with_faces != limit and (part := next(harvests, None)):
            self.position, pages = part
            for page in pages:
                if journal.pages_with_faces != limit:
                    self._unsaved |= journal.add(page)
            if time.monotonic() - saved_at > _SAVE_EVERY_SECONDS:
                self._save()
                saved_at = time.monotonic()
        harvests.close()
        self._save()
        self._finish()

    def _save(self) -> None:
        Output(self._folder).write(self._unsaved)
        self._journal.commit(self.position)
        _remove(self._folder, LEDGER)
        self._unsaved = {}

    def _finish(self) -> None:
        journal, output = self._journal, Output(self._folder)
        if not journal.counts()["biographies"]:
            skipped = next(journal.table("skipped", SKIPPED_COLUMNS)).head(3)
            reasons = "".join(f". {page}: {why}" for page, _, why in skipped.to_numpy())
            raise _NoBiography(f"no biography could be read from {self._record.source}{reasons}")
        for file in journal.contested():
            self._withdraw(
                output, file, "no crop, since another person's page claims the same face"
            )
        for file in [file for file in journal.files() if not os.path.lexists(output.path(file))]:
            self._withdraw(output, file, "its crop was deleted during the run")
        journal.commit(self.position)

        record = replace(self._record, counts=journal.counts())
        counted = statistics(pd.concat(journal.table("faces", COUNTED), ignore_index=True))
        output.adopt([RECORD])  # The run has read it, so it is the one that a run wrote.
        tables = {
            FACES: partial(_write_table, journal.table("faces", COLUMNS)),
            SKIPPED: partial(_write_table, journal.table("skipped", SKIPPED_COLUMNS)),
        }
        output.write({**tables, CARD: card(record, counted).encode(), RECORD: record.to_bytes()})

    def _withdraw(self, output: Output, file: str, reason: str) -> None:
        """A crop that the user has changed leaves the tables, and stays on the disk."""
        path = output.path(file)
        if not os.path.lexists(path) or sha256_of(path) == self._journal.hash_of(file):
            output.adopt([file])
            output.write({}, remove=[file])
        self._journal.withdraw(file, reason)


def _write_table(pieces: Iterator[pd.DataFrame], path: Path) -> None:
    with path.open("w", encoding="utf-8", newline="") as stream:
        for number, piece in enumerate(pieces):
            write_csv(piece, stream, header=number == 0)


def _remove(folder: Path, *names: str) -> None:
    for name in names:
        (folder / name).unlink(missing_ok=True)
